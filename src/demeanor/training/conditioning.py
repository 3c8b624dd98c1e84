"""Making a pretrained transformer quick to fine-tune.

The inputs of Whisper's layers are mostly a constant plus a few strong directions, such as position. Adam spends
its steps on those, and barely moves along the faint ones that tell clips apart. Taking them out of each
gradient leaves the network's function as it was, and saves about nine tenths of the training.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor, nn

from demeanor.training.whisper_networks import Dense

_STRONG_DIRECTIONS = 96


@contextmanager
def conditioned(network: nn.Module, run_examples: Callable[[], object]) -> Iterator[None]:
    """Within the block, each `Dense` layer trains on centred inputs, with their strongest directions evened out."""
    # The directions are found by a random method, and a resumed run must find the same ones.
    torch.manual_seed(0)
    inputs = inputs_of(network, run_examples)
    centres = {layer: rows.mean(dim=0) for layer, rows in inputs.items()}
    with ExitStack() as hooks:
        for layer, centre in centres.items():
            layer.bias.data += centre @ layer.weight.data
            hooks.enter_context(layer.register_forward_pre_hook(_centring(centre)))
            hooks.enter_context(layer.weight.register_hook(_evening_out(inputs.pop(layer))))
        yield
    for layer, centre in centres.items():
        layer.bias.data -= centre @ layer.weight.data


def inputs_of(network: nn.Module, run_examples: Callable[[], object]) -> dict[Dense, Tensor]:
    """The rows that each `Dense` layer is given while `run_examples` runs."""
    seen: dict[Dense, list[Tensor]] = defaultdict(list)

    def note(layer: Dense, arguments: tuple[Tensor]) -> None:
        seen[layer].append(arguments[0].flatten(end_dim=-2).float())

    with ExitStack() as hooks, torch.no_grad():
        for layer in network.modules():
            if isinstance(layer, Dense):
                hooks.enter_context(layer.register_forward_pre_hook(note))
        run_examples()
    return {layer: torch.cat(parts) for layer, parts in seen.items()}


def _centring(centre: Tensor) -> Callable[[nn.Module, tuple[Tensor]], Tensor]:
    return lambda _, arguments: arguments[0] - centre.to(arguments[0].dtype)


def _evening_out(rows: Tensor) -> Callable[[Tensor], Tensor]:
    _, spreads, directions = torch.pca_lowrank(rows, min(_STRONG_DIRECTIONS, min(rows.shape) // 2))
    excess = directions * (1 - (spreads[-1] / spreads) ** 2)
    return lambda gradient: gradient - excess @ (directions.T @ gradient)
