"""Cutting one clip into another, so that a network learns where an emotion starts and ends.

An acted voice is then heard in the very rooms of the calm speech, which stops being a cue.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from demeanor.core.arrays import Bools, Ints
from demeanor.encoders.tone import TOKEN
from demeanor.training.channels import between, chance
from demeanor.training.loop import tensor

FEWEST_TOKENS = 4
_GUEST_DB = (-3, 12)


@dataclass(frozen=True, eq=False)
class Mixture:
    """`sources`, shape (clips, tokens), says which row of the batch is heard in each token.

    A segment is the tokens that one row takes from one source.
    """

    sources: Ints

    @staticmethod
    def draw(is_host: Bools, n_tokens: int, rng: Generator) -> "Mixture":
        """Each host gives a stretch, or the whole of itself, to a guest from another row."""
        rows, tokens = np.arange(len(is_host))[:, None], np.arange(n_tokens)
        length = rng.integers(FEWEST_TOKENS, n_tokens + FEWEST_TOKENS, rows.shape).clip(max=n_tokens)
        start = rng.integers(-FEWEST_TOKENS, n_tokens - length + FEWEST_TOKENS).clip(0, n_tokens - length)
        taken = is_host[:, None] & (tokens >= start) & (tokens < start + length)
        return Mixture(np.where(taken, rng.permutation(rows), rows))

    def sound(self, speech: Tensor) -> Tensor:
        """From and to (clips, samples). Half of the hosts go on talking under their guests."""
        n, tokens = len(speech), speech.unflatten(1, (-1, TOKEN))
        gain = 10 ** (between(n, *_GUEST_DB) / 20)
        under = (chance(n, 0.5) * (gain / 1.4).clamp(max=1))[..., None]
        mixed = gain[..., None] * self.arranged(tokens) + under * tokens
        return torch.where(tensor(self._taken, bool)[..., None], mixed, tokens).flatten(1)

    def arranged(self, values: Tensor) -> Tensor:
        """`values` by clip and token, moved as the sound is."""
        return values[tensor(self.sources, int), tensor(np.arange(self.sources.shape[1]), int)]

    def segments(self, states: Tensor) -> tuple[Tensor, Ints]:
        """Each segment's mean of `states` (clips, tokens, width), and its source. Very short ones are left out."""
        masks = np.concatenate([~self._taken, self._taken])
        kept = np.flatnonzero(masks.sum(axis=1) >= FEWEST_TOKENS)
        masks, rows = masks[kept], kept % len(self.sources)
        weights = tensor(masks / masks.sum(axis=1, keepdims=True))[..., None]
        return (states[tensor(rows, int)] * weights).sum(dim=1), self.sources[rows, masks.argmax(axis=1)]

    @property
    def _taken(self) -> Bools:
        return np.asarray(self.sources != np.arange(len(self.sources))[:, None])
