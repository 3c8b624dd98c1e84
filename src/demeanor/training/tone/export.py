"""The trained tone network, as it ships."""

from collections.abc import Sequence

import onnx
import torch
from torch import Tensor

from demeanor.acoustics.logmel import N_BANDS
from demeanor.core.arrays import Bools, Floats
from demeanor.core.signal import RATE
from demeanor.encoders.tone import OUTPUTS, WINDOW_SECONDS, spectrum
from demeanor.io.networks import Network, in_int8
from demeanor.training.export import to_onnx
from demeanor.training.loop import DEVICE, tensor
from demeanor.training.tone.networks import REPLAY, ToneNetwork
from demeanor.training.tone.rounding import even_out


def ready_for_int8(network: ToneNetwork, typical: Sequence[Floats]) -> None:
    even_out(network.trunk, lambda: _mean_states(network, typical))


def store_replay_states(network: ToneNetwork, typical: Sequence[Floats], *, is_calm: Bools) -> None:
    states, calm = _mean_states(network, typical), tensor(is_calm, bool)
    network.replay_states, network.calm_states = states[~calm], states[calm]


def export_tone(network: ToneNetwork) -> Network:
    """In int8."""
    graph = to_onnx(network, torch.zeros(1, 200, N_BANDS), outputs=OUTPUTS, free_axes={1: "frames"})
    rounded = onnx.load_from_string(in_int8(onnx.load_from_string(graph), operator="MatMul").graph)
    for name in REPLAY:
        states = network.get_buffer(name).half().cpu().numpy()
        rounded.graph.initializer.append(onnx.numpy_helper.from_array(states, name))
    return Network(rounded.SerializeToString())


@torch.no_grad()
def _mean_states(network: ToneNetwork, clips: Sequence[Floats]) -> Tensor:
    network.to(DEVICE)
    mels = (tensor(spectrum(clip[: int(WINDOW_SECONDS * RATE)]))[None] for clip in clips)
    return torch.cat([network.states(mel).mean(dim=1) for mel in mels])
