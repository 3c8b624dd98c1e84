"""Making a transformer round well to int8, as in SmoothQuant (Xiao et al. 2023)."""

from collections.abc import Callable

import torch

from demeanor.training.conditioning import inputs_of
from demeanor.training.whisper_networks import Trunk

_MOVED = 0.6


@torch.no_grad()
def even_out(trunk: Trunk, run_examples: Callable[[], object]) -> None:
    """Move most of each normed input's range into the weights that read it. The function stays as it was.

    All of an input's channels are rounded on one scale, so a few wide ones make the rest coarse, and then the
    faintest change in the sound can change which class leads.
    """
    inputs = inputs_of(trunk, run_examples)
    for layer in trunk.layers:
        for norm, readers in layer.normed_inputs():  # type: ignore[operator]
            centre = inputs[readers[0]].mean(dim=0)
            scale = (inputs[readers[0]] - centre).abs().amax(dim=0) ** _MOVED
            norm.bias.sub_(centre).div_(scale)
            norm.weight.div_(scale)
            for reader in readers:
                reader.bias.add_(centre @ reader.weight)
                reader.weight.mul_(scale[:, None])
