"""Fitting the tone network's heads, with its states held still."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demeanor.core.arrays import Floats, Ints
from demeanor.core.emotions import EMOTIONS
from demeanor.core.progress import progress
from demeanor.core.signal import RATE
from demeanor.encoders.tone import NEUTRAL, TOKEN, WINDOW_SECONDS
from demeanor.training.loop import DEVICE, tensor
from demeanor.training.tone.examples import Examples, altered, masked_cross_entropy
from demeanor.training.tone.networks import ToneNetwork

_REFIT_PENALTY, _ADAPT_PENALTY, _AROUSAL_PENALTY, _RATE_PENALTY = 0.2, 0.06, 0.15, 0.1
_REPLAY_WEIGHT, _CALM_QUANTILE = 4, 0.75
_RATE_SPEEDS = (0.85, 1, 1.15)
# In unseen corpora these two lose to neutral and anger. And the training actors often weep, where others' sadness
# is subdued, so its logit falls as arousal's rises.
_BIASES, _SADNESS_BY_AROUSAL = {"happiness": 0.25, "sadness": 0.15}, -0.2


def refit_heads(
    network: ToneNetwork, examples: Examples, epochs: int, *, weights: Floats, aroused: Floats, rates: Floats
) -> None:
    """Small heads, fitted to the finished states, carry to other corpora better than one that grew with them.

    By clip, `weights` scale the emotion loss. `aroused` (0 or 1) and `rates` (syllables a second) may be NaN.
    """
    states, clips = _segment_states(network, examples, epochs)
    network.reset_head(states)
    targets = tensor(examples.targets[clips] * weights[clips, None] / weights[clips].mean())
    _fit(network.head[1], _standardised(network, states), targets, masked_cross_entropy, _REFIT_PENALTY)

    known = np.flatnonzero(~np.isnan(aroused[clips]))
    inputs, targets = _standardised(network, states[known]), tensor(aroused[clips[known], None])
    _fit(network.arousal, inputs, targets, F.binary_cross_entropy_with_logits, _AROUSAL_PENALTY)
    _correct_for_acting(network)

    # A rate is known only for a whole clip.
    timed = list(product(np.flatnonzero(~np.isnan(rates)).tolist(), _RATE_SPEEDS))
    states = torch.stack([_clip_state(network, examples, *each) for each in progress(timed, "Listening")])
    targets = tensor([[rates[clip] * speed] for clip, speed in timed])
    _fit(network.rate, _standardised(network, states), targets, F.mse_loss, _RATE_PENALTY)


def adapt_head(network: ToneNetwork, examples: Examples, epochs: int) -> None:
    """Learn another corpus, without forgetting the rest or spreading its moods over calm speech."""
    states, clips = _segment_states(network, examples, epochs)
    before, calm_before = network.head(network.replay_states).softmax(dim=1).detach(), _calm_leads(network)

    def loss(logits: Tensor, targets: Tensor) -> Tensor:
        forgotten = F.cross_entropy(network.head(network.replay_states), before)
        return masked_cross_entropy(logits, targets) + _REPLAY_WEIGHT * forgotten

    _fit(
        network.head[1], _standardised(network, states), tensor(examples.targets[clips]), loss, _ADAPT_PENALTY
    )
    # The fit has not seen the calm states, so they show how far each emotion has drifted up in other rooms.
    with torch.no_grad():
        drift = (_calm_leads(network) - calm_before).quantile(_CALM_QUANTILE, dim=0)
        network.head.get_parameter("1.bias").sub_(drift.clamp(min=0))


@torch.no_grad()
def _correct_for_acting(network: ToneNetwork) -> None:
    bias, sadness = network.head.get_parameter("1.bias"), EMOTIONS.index("sadness")
    bias.add_(tensor([_BIASES.get(emotion, 0) for emotion in EMOTIONS]))
    bias[sadness] += _SADNESS_BY_AROUSAL * network.arousal.bias[0]
    network.head_weights[:, sadness] += _SADNESS_BY_AROUSAL * network.arousal.weight[:, 0]


@torch.no_grad()
def _calm_leads(network: ToneNetwork) -> Tensor:
    logits: Tensor = network.head(network.calm_states)
    return logits - logits[:, [NEUTRAL]]


@torch.no_grad()
def _segment_states(network: ToneNetwork, examples: Examples, epochs: int) -> tuple[Tensor, Ints]:
    """Each segment's mean state and its clip, through new channels in each epoch."""
    network.to(DEVICE).eval()
    torch.manual_seed(0)
    rng, states, clips = np.random.default_rng(0), [], []
    for batch in progress([each for _ in range(epochs) for each in examples.batches(64, rng)], "Listening"):
        speech = examples.cut(batch, rng)
        mixture = examples.mixture(batch, speech, rng)
        means, sources = mixture.segments(network.states(altered(mixture.sound(speech))))
        states.append(means)
        clips.append(batch[sources, 0])
    return torch.cat(states), np.concatenate(clips)


@torch.no_grad()
def _clip_state(network: ToneNetwork, examples: Examples, clip: int, speed: float) -> Tensor:
    length = examples.speech.lengths[clip] / speed
    n_windows = math.ceil(length / (WINDOW_SECONDS * RATE))
    length = int(length / n_windows) // TOKEN * TOKEN * n_windows
    speech = examples.speech.cut(np.array([clip]), length, np.array([speed]), np.random.default_rng(0))
    return network.states(altered(speech.reshape(n_windows, -1))).mean(dim=(0, 1))


@torch.no_grad()
def _standardised(network: ToneNetwork, states: Tensor) -> Tensor:
    return network.head[0](states)  # type: ignore[no-any-return]


def _fit(
    layer: nn.Module,
    inputs: Tensor,
    targets: Tensor,
    loss: Callable[[Tensor, Tensor], Tensor],
    penalty: float,
) -> None:
    """The weights are held near where they start."""
    weight = layer.get_parameter("weight")
    start = weight.detach().clone()
    optimizer = torch.optim.LBFGS(layer.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        layer.zero_grad()
        total = loss(layer(inputs), targets) + penalty * (weight - start).square().sum()
        total.backward()
        return total

    optimizer.step(step)
