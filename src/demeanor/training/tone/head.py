"""Fitting the tone network's head, with its states held still."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from demeanor.core.emotions import EMOTIONS
from demeanor.core.progress import progress
from demeanor.training.loop import DEVICE, tensor
from demeanor.training.tone.examples import Examples, altered, masked_cross_entropy
from demeanor.training.tone.networks import ToneNetwork

_PENALTY, _REMINDING = 0.06, 4
_MOST_CALM_CLIPS = 0.75


def refit_head(network: ToneNetwork, examples: Examples, epochs: int) -> None:
    """A small head, fitted to the finished states, carries to other corpora better than one that grew with them."""
    states, targets = _heard(network, examples, epochs)
    network.reset_head(states)
    _fit(network, lambda: masked_cross_entropy(network.head(states), targets))


def adapt_head(network: ToneNetwork, examples: Examples, epochs: int) -> None:
    """Learn another corpus, without forgetting the rest or spreading its moods over calm speech."""
    states, targets = _heard(network, examples, epochs)
    before = network.head(network.reminders).softmax(dim=1).detach()
    calm_before = _over_neutral(network)

    def loss() -> Tensor:
        forgotten = F.cross_entropy(network.head(network.reminders), before)
        return masked_cross_entropy(network.head(states), targets) + _REMINDING * forgotten

    _fit(network, loss)
    # The fit has not seen the calm reminders, so they show how far each emotion has crept into other rooms.
    with torch.no_grad():
        crept = (_over_neutral(network) - calm_before).quantile(_MOST_CALM_CLIPS, dim=0)
        network.head.get_parameter("1.bias").sub_(crept.clamp(min=0))


@torch.no_grad()
def _over_neutral(network: ToneNetwork) -> Tensor:
    logits: Tensor = network.head(network.calm_reminders)
    return logits - logits[:, [EMOTIONS.index("neutral")]]


@torch.no_grad()
def _heard(network: ToneNetwork, examples: Examples, epochs: int) -> tuple[Tensor, Tensor]:
    """Each example's mean state and target, through a new channel in each epoch."""
    network.to(DEVICE).eval()
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    batches = [batch for _ in range(epochs) for batch in examples.batches(64, rng)]
    heard = (altered(examples.cut(batch, rng)) for batch in progress(batches, "Listening"))
    states = torch.cat([network.states(mels).mean(dim=1) for mels in heard])
    return states, tensor(examples.targets[np.concatenate(batches)[:, 0]])


def _fit(network: ToneNetwork, loss: Callable[[], Tensor]) -> None:
    """The weights are held near where they start."""
    start = network.head_weights.detach().clone()
    optimizer = torch.optim.LBFGS(network.head[1].parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        network.head.zero_grad()
        total = loss() + _PENALTY * (network.head_weights - start).square().sum()
        total.backward()
        return total

    optimizer.step(step)
