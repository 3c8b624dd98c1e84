"""Downloaded networks, turned to int8 on first use."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from demeanor.io.atomic import write_shared
from demeanor.io.homes import cache_home
from demeanor.io.networks import Download, Network, in_int8

if TYPE_CHECKING:
    from onnx import ModelProto


def quantized(download: Download, load: Callable[[Path], "ModelProto | Path"], *, operator: str) -> Network:
    """The graph that `load` makes of the downloaded file, with the weights of each `operator` in int8."""
    source = download.require()
    path = cache_home() / "networks" / f"{download.sha256[:16]}-int8.onnx"
    if not path.exists():
        write_shared(path, in_int8(load(source), operator=operator).graph)
    return Network(path.read_bytes())
