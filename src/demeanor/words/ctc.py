"""Placing a transcript's words among the letters that were heard, though some are missing, extra or wrong."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from demeanor.core.arrays import Bools, Floats, Ints

# Costs in nats: a frame of speech with no text, a letter never spoken, and the most for a misheard one.
_UNWRITTEN, _UNSPOKEN, _MISHEARD = 1.5, 2.0, 7.0
# So many letters in a row, heard just as they are written, pin the text to the sound.
_RUN = 10
_FRAMES_APART = 500
_MOST_CELLS = 100_000_000


def place_words(heard: Floats, words: Sequence[bytes]) -> Floats:
    """Each word's first frame, the frame after its last, and the share of its letters that were really heard.

    `heard` is log probabilities (frames, classes) with the blank first, and a word is its letters' classes.
    The result has shape (len(words), 3), with NaN for a word that has no place. The search runs from one
    anchor to the next, so time and memory follow the length.
    """
    places = np.full((len(words), 3), np.nan)
    cuts = [(0, 0), *_anchors(heard, words), (len(words), len(heard))]
    for (first, opens), (last, closes) in pairwise(cuts):
        if 0 < 2 * sum(map(len, words[first:last])) * (closes - opens) <= _MOST_CELLS:
            places[first:last] = _best_path(heard[opens:closes], words[first:last]) + np.array(
                [opens, opens, 0]
            )
    return places


def letter_frames(heard: Floats) -> Ints:
    """The frame in which each letter of the likeliest reading begins."""
    best = heard.argmax(axis=1)
    return np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))


def _anchors(heard: Floats, words: Sequence[bytes]) -> list[tuple[int, int]]:
    """Words, each with its first frame, that open in the middle of a run that was heard as written."""
    frames = letter_frames(heard)
    spoken, written = heard[frames].argmax(axis=1).astype(np.uint8).tobytes(), b"".join(words)
    runs = defaultdict(list)
    for word, letter in enumerate(np.cumsum([len(word) for word in words]).tolist(), 1):
        runs[written[max(letter - _RUN // 2, 0) : letter + _RUN // 2]].append(word)
    matches = [
        (word, int(frames[letter + _RUN // 2]))
        for letter in range(len(spoken) - _RUN + 1)
        if len(candidates := runs.get(spoken[letter : letter + _RUN], [])) <= 8
        for word in reversed(candidates)
    ]
    anchors = [(0, 0)]
    chain = _longest_rising(matches)
    for (word, frame), (next_word, next_frame) in pairwise(chain):
        # A stock phrase may match by chance, but then the next match does not follow at the pace of speech.
        if frame - anchors[-1][1] >= _FRAMES_APART and 3 < (next_frame - frame) / (next_word - word) < 50:
            anchors.append((word, frame))
    return anchors[1:]


def _longest_rising(matches: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most matches that keep the words in order, by patience sorting."""
    tops: list[int] = []
    before = []
    for index, (word, _) in enumerate(matches):
        pile = bisect_left(tops, word, key=lambda top: matches[top][0])
        before.append(tops[pile - 1] if pile else -1)
        tops[pile : pile + 1] = [index]
    chain, index = [], tops[-1] if tops else -1
    while index >= 0:
        chain.append(matches[index])
        index = before[index]
    return chain[::-1]


def _best_path(heard: Floats, words: Sequence[bytes]) -> Floats:
    """Viterbi search. Odd states are letters and even ones blanks; a blank between words is a gap.

    A gap takes any speech at a cost, and leads straight to the next gap at the cost of the word between.
    """
    letters = np.frombuffer(b"".join(words), np.uint8)
    gaps = 2 * np.cumsum([0, *map(len, words)])
    classes = np.zeros(2 * len(letters) + 1, int)
    classes[1::2], classes[gaps] = letters, heard.shape[1]
    scores = np.column_stack([np.maximum(heard, -_MISHEARD), np.maximum(heard[:, 0], -_UNWRITTEN)])
    leaps = np.full(len(classes) - 2, -np.inf)
    leaps[1::2][letters[1:] != letters[:-1]] = 0
    tolls = gaps * _UNSPOKEN / 2

    best, options = np.full(len(classes), -np.inf), np.full((3, len(classes)), -np.inf)
    best[gaps] = -tolls
    moves = np.empty((len(heard), len(classes)), np.int8)
    for frame, row in enumerate(scores):
        options[0], options[1, 1:], options[2, 2:] = best, best[:-1], best[:-2] + leaps
        moves[frame] = options.argmax(axis=0)
        best = options.max(axis=0) + row[classes]
        skipping = np.maximum.accumulate(best[gaps] + tolls) - tolls
        moves[frame, gaps[skipping > best[gaps] + 1e-6]] = -1
        best[gaps] = skipping

    path = np.empty(len(heard), int)
    state = len(classes) - 1
    for frame in reversed(range(len(heard))):
        while moves[frame, state] < 0:
            state = int(gaps[np.searchsorted(gaps, state) - 1])
        path[frame] = state
        state -= int(moves[frame, state])
    return _word_places(path, classes[path] == heard.argmax(axis=1), gaps)


def _word_places(path: Ints, agrees: Bools, gaps: Ints) -> Floats:
    start, end = np.searchsorted(path, gaps[:-1] + 1), np.searchsorted(path, gaps[1:])
    right = np.unique(path[agrees & (path % 2 == 1)])
    share = np.diff(np.searchsorted(right, gaps)) / (np.diff(gaps) / 2)
    return np.where((end > start)[:, None], np.column_stack([start, end, share]), np.nan)
