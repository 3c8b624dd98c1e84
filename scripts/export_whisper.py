"""Write weights/whisper.onnx: Whisper-tiny's encoder, in int8. Run `demeanor download --training` first."""

import onnx
import torch

from demeanor.acoustics.logmel import N_BANDS
from demeanor.encoders.whisper import WHISPER_TINY
from demeanor.io.networks import SHIPPED, in_int8
from demeanor.training.export import to_onnx
from demeanor.training.whisper_networks import FrozenWhisper

network = FrozenWhisper(WHISPER_TINY.require())
graph = to_onnx(network, torch.zeros(1, 200, N_BANDS), outputs=["states"], free_axes={1: "frames"})
(SHIPPED / "whisper.onnx").write_bytes(in_int8(onnx.load_from_string(graph), operator="MatMul").graph)
