"""`demeanor cache`: what is kept from the recordings between runs."""

from demeanor.io.cache import Cache, CacheUsage


def cache(*, clear: bool = False) -> CacheUsage:
    """Where the cache is and how large, after emptying it if `clear`."""
    store = Cache.open()
    if clear:
        store.trim(used_before=float("inf"), limit=0)
    return store.usage()
