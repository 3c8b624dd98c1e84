"""Where demeanor keeps things between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from demeanor.core.errors import DemeanorError


def derived_home() -> Path:
    """Always a folder of our own, so clearing it harms nothing else, and only its owner can open it."""
    home = os.environ.get("DEMEANOR_CACHE") or user_cache_path("demeanor", appauthor=False)
    folder = Path(home).absolute() / "demeanor-derived"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise DemeanorError(
            f"The cache cannot be kept in {home}: {error.strerror}.",
            "Set DEMEANOR_CACHE to a private folder that you can write to.",
        ) from error
    return folder


def models_home() -> Path:
    return Path(os.environ.get("DEMEANOR_MODELS") or user_data_path("demeanor", appauthor=False))
