"""What the tone networks are shown: clips cut, sped up or slowed, and heard through random channels."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from torch import Tensor

from demeanor.core.arrays import Floats, Ints
from demeanor.core.signal import RATE
from demeanor.encoders.tone import FLOOR, NEUTRAL, TOKEN, WINDOW_SECONDS
from demeanor.training.bank import Bank
from demeanor.training.channels import Channels
from demeanor.training.mels import log_mels, masked
from demeanor.training.tone.mixing import FEWEST_TOKENS, Mixture

_CHANNELS = Channels(echoing=0.5, telephones=0.2, colour_db=3.5, worst_snr_db=4)
_SPEED_RANGE = 0.2
# The share of the neutral clips into which another is cut.
_HOSTS = 0.6


@dataclass(frozen=True, eq=False)
class Examples:
    """`targets` is (n, 7), NaN where a class is unknown; `draws` is how often an epoch sees each clip."""

    speech: Bank
    targets: Floats
    draws: Floats

    def batches(self, size: int, rng: Generator) -> list[Ints]:
        """An epoch's, as rows of clip and length. Clips of like length share one, and need no padding."""
        lengths, longest = self.speech.lengths, 1.15 * WINDOW_SECONDS * RATE
        drawn = np.repeat(np.arange(len(lengths)), (self.draws + rng.random(len(lengths))).astype(int))
        # Long clips are cut to the lengths of the short ones, or length alone would tell the corpora apart.
        short = rng.choice(np.append(lengths[lengths <= longest], longest), len(drawn))
        wanted = np.where(lengths[drawn] > longest, short, lengths[drawn]) * rng.uniform(
            0.7, 1.05, len(drawn)
        )
        rows = np.column_stack([drawn, wanted.astype(int)])[np.argsort(wanted)]
        groups = np.array_split(rows, max(len(rows) // size, 1))
        return [groups[index] for index in rng.permutation(len(groups))]

    def cut(self, batch: Ints, rng: Generator) -> Tensor:
        """A batch's clean speech, shape (clips, samples)."""
        clips, lengths = batch.T
        speeds = np.exp(rng.uniform(-_SPEED_RANGE, _SPEED_RANGE, len(clips)))
        return self.speech.cut(clips, max(int(lengths.mean()) // TOKEN, FEWEST_TOKENS) * TOKEN, speeds, rng)

    def mixture(self, batch: Ints, speech: Tensor, rng: Generator) -> Mixture:
        is_neutral = np.nan_to_num(self.targets[batch[:, 0], NEUTRAL]) > 0.5
        return Mixture.draw(is_neutral & (rng.random(len(batch)) < _HOSTS), speech.shape[1] // TOKEN, rng)


def altered(speech: Tensor, floor: Floats = FLOOR) -> Tensor:
    """As log mel. Emotional and calm clips go through the same channels."""
    return masked(log_mels(_CHANNELS(speech), floor=floor))


def masked_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """A class whose target is NaN is left out of the softmax, so it is neither rewarded nor punished."""
    log_probabilities = logits.masked_fill(targets.isnan(), -1e4).log_softmax(dim=1)
    return -(targets.nan_to_num() * log_probabilities).sum(dim=1).mean()
