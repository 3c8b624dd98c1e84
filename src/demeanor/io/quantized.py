"""Downloaded networks, prepared and turned to int8 on first use."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from demeanor.io.atomic import write_shared
from demeanor.io.homes import derived_home
from demeanor.io.networks import Download, Network, in_int8

if TYPE_CHECKING:
    from onnx import ModelProto


def quantized(
    download: Download, load: Callable[[Path], "ModelProto"], *, operator: str, name: str = "int8"
) -> Network:
    """The graph that `load` makes of the downloaded file, with the weights of each `operator` in int8."""
    return Network(
        derived(download, f"{name}.onnx", lambda path: in_int8(load(path), operator=operator).graph)
    )


def derived(download: Download, name: str, make: Callable[[Path], bytes]) -> bytes:
    """What `make` makes of the downloaded file. It is kept by `name`, which must change when `make` does."""
    source = download.require()
    return kept(source.with_name(f"{download.sha256[:16]}-{name}"), lambda: make(source)).read_bytes()


def kept(path: Path, make: Callable[[], bytes]) -> Path:
    """The file of what `make` makes, which is at `path` if that can be written."""
    # A cluster's shared models are often read-only.
    if not path.exists() and not os.access(path.parent, os.W_OK):
        path = derived_home() / path.name
    if not path.exists():
        write_shared(path, make())
    return path
