"""Keys, by which a result is known to have been made from the same things, by the same code."""

import hashlib
import json
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:32]


def file_key(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def source_key(*layers: str) -> str:
    """Changes with the code of these layers or, by default, of any. That is what retires cached results."""
    patterns = [f"{layer}/**/*.py" for layer in layers] or ["**/*.py", "report/templates/*"]
    files = sorted(path for pattern in patterns for path in _PACKAGE.glob(pattern))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:32]
