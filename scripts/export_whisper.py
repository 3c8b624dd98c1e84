"""Write weights/whisper.onnx: Whisper-tiny's encoder, in int8. Run `demeanor download --training` first."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from demeanor.acoustics.logmel import N_BANDS
from demeanor.encoders.whisper import WHISPER_TINY
from demeanor.io.networks import SHIPPED, in_int8
from demeanor.training.export import to_onnx
from demeanor.training.whisper_networks import TINY, Trunk


class FrozenWhisper(nn.Module):
    """Whisper-tiny's encoder as published. One clip to the states of its last three layers, by token."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.trunk = Trunk(TINY, 4)
        self.trunk.load_whisper(weights)

    def forward(self, mel: Tensor) -> Tensor:
        return torch.cat(self.trunk(mel, (1, 2, 3)), dim=2)[0]


network = FrozenWhisper(WHISPER_TINY.require())
graph = to_onnx(network, torch.zeros(1, 200, N_BANDS), outputs=["layers"], free_axes={1: "frames"})
(SHIPPED / "whisper.onnx").write_bytes(in_int8(onnx.load_from_string(graph), operator="MatMul").graph)
