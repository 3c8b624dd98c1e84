"""Beam search over Whisper's decoder, for several clips in step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.words.networks import HEAD_WIDTH
from demeanor.words.runtime import Run

# The decoder has 448 positions, and the prompt takes a few.
_MOST_TOKENS = 440
# Each hypothesis has a past of its own, so beyond this length only the best goes on, which bounds the memory.
_WIDE_TOKENS = 150
# A run of tokens that comes this often in a row, and fills this many places, is the decoder's and not a person's.
_LOOP_REPEATS, _LOOP_TOKENS = 3, 24
# In nats. A hypothesis that falls so far behind the best is given up.
_MARGIN = 7.0


class Decoder:
    """The decoder's state. `heard` is the encoder's outputs, with a row for each clip."""

    def __init__(self, network: Run, heard: Sequence[Floats]) -> None:
        self._network, self._heard = network, heard
        self.n_clips, n_heads = heard[0].shape[:2]
        self._past: list[Any] = [np.empty((self.n_clips, n_heads, 0, HEAD_WIDTH), np.float32)] * (
            len(heard) // 2
        )

    def step(self, tokens: Any, parents: Any) -> tuple[Floats, Floats]:
        """Each of `tokens` (clips, hypotheses) follows the last step's row that `parents` gives.

        Returns log probabilities (clips, hypotheses, vocabulary) and attention (clips, hypotheses, frames).
        """
        position = np.array([self._past[0].shape[2]], np.int64)
        logits, attention, *self._past = self._network(
            np.array(tokens, np.int64),
            position,
            np.array(parents, np.int64).ravel(),
            *self._heard,
            *self._past,
        )
        logits -= logits.max(axis=2, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=2, keepdims=True))
        return logits, attention.mean(axis=1)

    def force(self, token: int) -> Floats:
        """Give every clip the same token. Returns log probabilities (clips, vocabulary)."""
        return self.step([[token]] * self.n_clips, range(self.n_clips))[0][:, 0]

    def keep(self, clips: list[int]) -> None:
        self.n_clips, self._heard = len(clips), [part[clips] for part in self._heard]


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """For each token: where the decoder listened as it wrote it, and the log probability of all so far."""

    tokens: tuple[int, ...] = ()
    attention: tuple[Floats, ...] = ()
    totals: tuple[float, ...] = (0.0,)
    parent: int = 0

    def without_loop(self) -> "Hypothesis":
        """Up to the token that begins a loop's second round, which stands in for the end."""
        n = (loop_start(self.tokens) or len(self.tokens)) + 1
        return Hypothesis(self.tokens[:n], self.attention[:n], self.totals[: n + 1])


def search(
    decoder: Decoder, *, first: int, end: int, forbidden: Sequence[int], width: int
) -> list[Hypothesis]:
    """The best reading of each clip, after the prompt's last token, `first`, with the token that ends it."""
    live = {clip: [Hypothesis(parent=clip)] for clip in range(decoder.n_clips)}
    ended: dict[int, Hypothesis] = {}

    def is_over(tokens: Sequence[int]) -> bool:
        return tokens[-1] == end or len(tokens) == _MOST_TOKENS or loop_start(tokens) is not None

    # A clip ends when its best hypothesis does. One that ends sooner has often skipped a sentence.
    while live:
        n = max(map(len, live.values()))
        rows = [beam + beam[:1] * (n - len(beam)) for beam in live.values()]
        scores, attention = decoder.step(
            [[each.tokens[-1] if each.tokens else first for each in row] for row in rows],
            [[each.parent for each in row] for row in rows],
        )
        scores = scores[..., : end + 1]
        scores[..., forbidden] = -np.inf
        for row, (clip, beam) in enumerate(live.items()):
            longer = list(
                _extended(
                    beam,
                    scores[row],
                    attention[row],
                    row * n,
                    width if len(beam[0].tokens) < _WIDE_TOKENS else 1,
                )
            )
            live[clip] = [each for each in longer if not is_over(each.tokens)]
            if is_over(longer[0].tokens):
                ended[clip], live[clip] = longer[0].without_loop(), []
        if not all(live.values()):
            decoder.keep([row for row, beam in enumerate(live.values()) if beam])
            live = {clip: beam for clip, beam in live.items() if beam}
    return [ended[clip] for clip in sorted(ended)]


def _extended(
    beam: list[Hypothesis], scores: Floats, attention: Floats, first_row: int, width: int
) -> Iterator[Hypothesis]:
    totals = (scores[: len(beam)] + np.array([[each.totals[-1]] for each in beam], np.float32)).ravel()
    near = np.flatnonzero(totals >= totals.max() - _MARGIN)
    for index in near[np.argsort(-totals[near])[:width]].tolist():
        row, token = divmod(index, scores.shape[1])
        yield Hypothesis(
            (*beam[row].tokens, token),
            (*beam[row].attention, attention[row]),
            (*beam[row].totals, float(totals[index])),
            first_row + row,
        )


def loop_start(tokens: Sequence[int]) -> int | None:
    """If the tokens end by going round and round, where the second round begins."""
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        length = max(period * _LOOP_REPEATS, _LOOP_TOKENS)
        if (
            tokens[-1] == tokens[-1 - period]
            and len(tokens) >= length
            and tokens[period - length :] == tokens[-length:-period]
        ):
            return len(tokens) - length + period
    return None
