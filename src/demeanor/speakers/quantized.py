"""Downloaded networks, turned to int8 on first use, which a CPU runs much faster."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from demeanor.io.atomic import replacing
from demeanor.io.networks import Download, Network

if TYPE_CHECKING:
    from onnx import ModelProto


def quantized(download: Download, load: Callable[[Path], "ModelProto | Path"], *, operator: str) -> Network:
    """The graph that `load` makes of the downloaded file, with the weights of each `operator` in int8."""
    from platformdirs import user_cache_path

    source = download.require()
    home = Path(os.environ.get("DEMEANOR_CACHE") or user_cache_path("demeanor", appauthor=False))
    path = home / "networks" / f"{download.sha256[:16]}-int8.onnx"
    if not path.exists():
        from onnxruntime.quantization import quantize_dynamic

        # The quantizer gives advice to developers on the root logger.
        logging.disable(logging.WARNING)
        try:
            with replacing(path) as draft:
                # Seven bits, because sums of eight-bit products overflow on processors without VNNI.
                quantize_dynamic(load(source), draft, [operator], per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
    return Network(path.read_bytes())
