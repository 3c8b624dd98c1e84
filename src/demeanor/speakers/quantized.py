"""Downloaded networks, prepared and turned to int8 on first use."""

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
    """What `make` makes of the downloaded file. It is cached by `name`, which must change when `make` does."""
    source = download.require()
    path = derived_home() / f"{download.sha256[:16]}-{name}"
    if not path.exists():
        write_shared(path, make(source))
    return path.read_bytes()
