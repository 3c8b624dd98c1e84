"""Running ONNX networks: our own, which ship in the package, and others', which are downloaded once."""

import hashlib
import logging
import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from demeanor.core.arrays import Floats
from demeanor.core.errors import ModelError
from demeanor.core.keys import file_key
from demeanor.io.homes import models_home

SHIPPED = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True)
class Network:
    """An ONNX graph, started on first use. It runs on one thread, as batches spread recordings over cores."""

    graph: bytes

    def __call__(self, *inputs: Any) -> list[Floats]:
        session = _session(self.graph)
        names = [node.name for node in session.get_inputs()]
        return list(session.run(None, dict(zip(names, inputs, strict=True))))

    @property
    def outputs(self) -> set[str]:
        return {node.name for node in _session(self.graph).get_outputs()}

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.graph).hexdigest()[:16]


@lru_cache(maxsize=8)
def _session(graph: bytes) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    offered = onnxruntime.get_available_providers()
    providers = [name for name in ("CUDAExecutionProvider", "CPUExecutionProvider") if name in offered]
    try:
        return onnxruntime.InferenceSession(graph, options, providers=providers)
    except Exception as error:  # Its errors share no other base.
        raise ModelError(
            f"A network's file is damaged, or is too new for ONNX Runtime: {error}",
            "Copy the folder of weights again, or upgrade onnxruntime.",
        ) from error


def in_int8(model: Any, *, operator: str) -> Network:
    """An ONNX model, or the path of one, with the weights of each `operator` in int8, which a CPU runs faster."""
    from onnxruntime.quantization import quantize_dynamic

    # The quantizer gives advice to developers on the root logger.
    logging.disable(logging.WARNING)
    try:
        with TemporaryDirectory() as folder:
            # Seven bits, because sums of eight-bit products overflow on processors without VNNI.
            quantize_dynamic(
                model, path := Path(folder, "int8.onnx"), [operator], per_channel=True, reduce_range=True
            )
            return Network(path.read_bytes())
    finally:
        logging.disable(logging.NOTSET)


@dataclass(frozen=True)
class Download:
    """A file on Hugging Face, pinned by its hash, and by the repository's `revision` so that it stays there."""

    repository: str
    file: str
    sha256: str
    option: str = ""
    """What `demeanor download` needs to fetch it, such as " --training"."""
    revision: str | None = None

    def path(self) -> Path:
        """Where it lies on this computer: under DEMEANOR_MODELS if that is set. Never uses the network."""
        return models_home() / self.repository / self.file

    def require(self) -> Path:
        if not self.path().exists():
            raise ModelError(
                f"The model {self.repository} is not on this computer.",
                f"Run `demeanor download{self.option}` once, on a network.",
            )
        return self.path()

    def fetch(self) -> Path:
        """Download it, unless it is here already. This is the only code that uses the network."""
        if self.path().exists():
            return self.path()
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from urllib.request import getproxies

        from huggingface_hub import constants, hf_hub_download

        self.path().parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.path().parent) as folder:
            try:
                draft = Path(
                    hf_hub_download(
                        self.repository, self.file, revision=self.revision, local_dir=folder, token=False
                    )
                )
            except Exception as error:
                remedy = "Check the network"
                if constants.HF_HUB_OFFLINE:
                    remedy = "HF_HUB_OFFLINE is set, which forbids downloads. Unset it"
                elif getproxies().keys() & {"https", "all"}:
                    remedy = (
                        "This computer is set to use a proxy (HTTPS_PROXY). Check that it lets you through"
                    )
                raise ModelError(
                    f"{self.repository}/{self.file} could not be downloaded from huggingface.co.",
                    f"{remedy}, or copy the file from another computer to {self.path()}.",
                ) from error
            if file_key(draft) != self.sha256:
                raise ModelError(
                    f"{self.repository}/{self.file} is not the file that demeanor was tested with.",
                    "Download it again; if this repeats, upgrade demeanor.",
                )
            return draft.replace(self.path())
