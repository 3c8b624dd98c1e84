"""Keys, by which a result is known to have been made from the same things as before."""

import hashlib
import json
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:32]


@cache
def source_key() -> str:
    """Changes with any of demeanor's code. It goes into the keys of what is cheap to make again."""
    files = sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.glob("report/templates/*")])
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:32]
