"""Fitting the tone network's head, with its states held still."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from demeanor.core.arrays import Floats
from demeanor.core.progress import progress
from demeanor.primitives.tone import TOKEN
from demeanor.training.bank import Bank
from demeanor.training.loop import DEVICE, tensor
from demeanor.training.tone_examples import Examples, altered, masked_cross_entropy
from demeanor.training.tone_networks import ToneNetwork

_PENALTY, _REMINDING = 0.06, 4


def refit_head(network: ToneNetwork, examples: Examples, epochs: int) -> None:
    """A small head, fitted to the finished states, carries to other corpora better than one that grew with them."""
    states, targets = _heard(network, examples, epochs)
    network.reset_head(states)
    _fit(network, lambda: masked_cross_entropy(network.head(states), targets))


def adapt_head(network: ToneNetwork, examples: Examples, epochs: int) -> None:
    """Learn another corpus, and keep the verdicts on the reminders, or all calm speech might take one of its moods."""
    states, targets = _heard(network, examples, epochs)
    before = network.head(network.reminders).softmax(dim=1).detach()

    def loss() -> Tensor:
        forgotten = F.cross_entropy(network.head(network.reminders), before)
        return masked_cross_entropy(network.head(states), targets) + _REMINDING * forgotten

    _fit(network, loss)


def keep_reminders(network: ToneNetwork, speech: Sequence[Floats]) -> None:
    """`speech` is some typical clips."""
    rng, bank = np.random.default_rng(0), Bank(speech)
    clips = np.arange(len(network.reminders)) % len(speech)
    network.reminders.copy_(_mean_states(network, [bank.cut(clips, 24 * TOKEN, np.ones(len(clips)), rng)]))


def _heard(network: ToneNetwork, examples: Examples, epochs: int) -> tuple[Tensor, Tensor]:
    rng = np.random.default_rng(0)
    batches = [batch for _ in range(epochs) for batch in examples.batches(64, rng)]
    states = _mean_states(network, (examples.cut(batch, rng) for batch in progress(batches, "Listening")))
    return states, tensor(examples.targets[np.concatenate(batches)[:, 0]])


@torch.no_grad()
def _mean_states(network: ToneNetwork, batches: Iterable[Tensor]) -> Tensor:
    network.to(DEVICE).eval()
    torch.manual_seed(0)
    return torch.cat([network.states(altered(speech)).mean(dim=1) for speech in batches])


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
