"""Starting Whisper's graphs. They are far larger than our others, so they load from a file and use every core."""

import os
from collections.abc import Callable
from pathlib import Path

from demeanor.core.arrays import Floats
from demeanor.io.graph import Graph

Run = Callable[..., list[Floats]]
_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def start(graph: Path, *, gpu: bool = False) -> Run:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = _threads(), 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The shapes change at every step, so memory that is kept for one is of no use to the next.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    session = onnxruntime.InferenceSession(graph, options, providers=[_GPU] * gpu + [_CPU])
    names = [node.name for node in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def has_gpu() -> bool:
    """onnxruntime-gpu offers CUDA even where there is no card or driver, so it is tried."""
    import onnxruntime

    if _GPU not in onnxruntime.get_available_providers():
        return False
    graph = Graph()
    trial = graph.serialized(graph.op("Abs", graph.input("values")))
    return _GPU in onnxruntime.InferenceSession(trial, providers=[_GPU, _CPU]).get_providers()


def _threads() -> int:
    """As many as NumPy may use, which `jobs` and a batch's workers limit. 0 is every core."""
    from threadpoolctl import threadpool_info

    allowed = os.environ.get("OMP_NUM_THREADS", "0").partition(",")[0]
    return int(min((pool["num_threads"] for pool in threadpool_info()), default=allowed))
