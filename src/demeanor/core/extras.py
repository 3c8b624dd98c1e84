"""Optional parts of the installation."""

from importlib import import_module
from types import ModuleType

from demeanor.core.errors import DemeanorError


def require(module: str, *, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise DemeanorError(
            f"This needs {module}, which is not installed.",
            f'In demeanor\'s folder, run: pip install ".[{extra}]"',
        ) from error


def require_torch(jobs: int | None) -> None:
    """Load torch, and hold it to `jobs` threads."""
    torch = require("torch", extra="train")
    if jobs:
        torch.set_num_threads(jobs)
