"""How `evaluate` grows with the study, once primitives are cached: python -m benchmarks.scale 400 4000

The studies are synthetic. Each recording has two speakers and lasts 10 minutes; its primitives are random, of the
true size, and read from one of a hundred real cache files.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from demeanor.commands.validation import validate
from demeanor.core.conversation import Conversation, Status, Voice
from demeanor.core.frames import Frames, numbered
from demeanor.core.recording import Recording
from demeanor.core.spans import Spans
from demeanor.core.subject import Subject
from demeanor.core.turns import Turns
from demeanor.evaluation.protocols import Protocol
from demeanor.io.cache import Cache, StoredFrames
from demeanor.models.recipes import RECIPES
from demeanor.study.codes import Code, Scale
from demeanor.study.study import Study

_SHAPES = {
    "tone": (300, 775, np.float16),
    "whisper": (300, 1536, np.float16),
    "lld420-5s": (296, 420, np.float32),
    "words": (60, 384, np.float16),
}
_CODES, _RATERS = 5, 3
rng = np.random.default_rng(0)


def random_primitives(cache: Cache, name: str) -> StoredFrames:
    def frames(rows: int, width: int, kind: type) -> Frames:
        times = np.linspace(0, 600, rows + 1)
        return Frames(
            rng.normal(size=(rows, width)).astype(kind), times[:-1], times[1:], numbered("x", width)
        )

    for encoder, shape in _SHAPES.items():
        cache.put_frames(name + encoder, frames(*shape))
    return StoredFrames(cache, {encoder: name + encoder for encoder in _SHAPES})


def made_up_study(n_recordings: int, stored: list[StoredFrames]) -> Study:
    starts = np.arange(0, 600, 10)
    speech = {who: Spans(np.column_stack([starts, starts + 4.8]) + 5 * i) for i, who in enumerate("AB")}
    subjects = []
    for name in map(str, range(n_recordings)):
        voices = {
            who: Voice(speech[who], 30, -25, Status.OK, stored[rng.integers(len(stored))]) for who in speech
        }
        recording = Recording(name, (Path(name),))
        conversation = Conversation(recording, name, 600, Turns.from_spans(speech), "made up", True, voices)
        subjects += [Subject(conversation, who) for who in speech]
    ratings = rng.normal(size=(len(subjects), _CODES, 1)) + rng.normal(size=(len(subjects), _CODES, _RATERS))
    return Study(
        tuple(subjects),
        tuple(Code(name, Scale(-9, 9)) for name in numbered("code", _CODES)),
        ratings,
        np.arange(len(subjects)) // 2,
    )


def main() -> None:
    with TemporaryDirectory() as os.environ["DEMEANOR_CACHE"]:
        stored = [random_primitives(Cache.open(), str(index)) for index in range(100)]
        for size in map(int, sys.argv[1:]):
            study = made_up_study(size, stored)
            start = time.process_time()
            validate(study, {"auto": RECIPES["auto"]}, Protocol(), {}, curves=True)
            print(f"{size} synthetic recordings: {time.process_time() - start:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
