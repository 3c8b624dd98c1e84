"""Where demeanor keeps things between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_home() -> Path:
    return Path(os.environ.get("DEMEANOR_CACHE") or user_cache_path("demeanor", appauthor=False)).absolute()


def models_home() -> Path:
    return Path(os.environ.get("DEMEANOR_MODELS") or user_data_path("demeanor", appauthor=False))
