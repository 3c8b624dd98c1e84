"""Whether scores move when a model of typed words is given automatic ones.

`python -m benchmarks.transcript_shift ANNOMI OUT [NAME]`, where OUT holds some of AnnoMI's sessions as
`benchmarks.speak` spoke them, so the sound is SYNTHETIC. Ridge regression learns the quality of counselling from the
other groups' typed sessions, and scores the spoken ones twice: as typed, and as the recogniser NAME heard them.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from demeanor.core.arrays import Floats
from demeanor.core.spans import Spans
from demeanor.core.turns import Turn, Turns
from demeanor.encoders.encoder import ENCODERS
from demeanor.encoders.speech import Speech
from demeanor.io.audio import read_samples
from demeanor.io.turns import read_turns
from demeanor.words.recognisers import find_recogniser
from demeanor.words.sharing import share_out
from demeanor.words.transcription import transcribe


def heard(out: Path, session: str, recogniser: str) -> Turns:
    """The session's true turns with the recogniser's words, which are kept in OUT."""
    if not (path := out / recogniser / f"{session}.csv").exists():
        turns = read_turns(out / "turns" / path.name, session).without_words()
        samples, speech = read_samples(out / "recordings" / f"{session}.wav"), Spans([t[:2] for t in turns])
        words = transcribe(samples, speech, find_recogniser(recogniser).load(), language="en").words
        path.parent.mkdir(exist_ok=True)
        pd.DataFrame(share_out(words, turns)).to_csv(path, index=False)
    return read_turns(path, session)


def pooled(encoder: str, turns: Iterable[Turn]) -> Floats:
    """The therapist's mean row, weighted by time."""
    own = tuple(turn for turn in turns if turn.speaker == "therapist")
    frames = ENCODERS[encoder](Speech(np.empty(0), Spans(), own))
    return np.average(frames.values.astype(float), axis=0, weights=frames.end - frames.start)


def main(annomi: str, out: str, recogniser: str = "base") -> None:
    ratings = pd.read_csv(Path(annomi, "quality.csv"), index_col="recording")
    spoken = {path.stem: read_turns(path, path.stem) for path in sorted(Path(out, "turns").glob("*.csv"))}
    automatic = [heard(Path(out), session, recogniser) for session in spoken]
    quality = ratings.loc[~ratings["group"].isin(ratings.loc[list(spoken), "group"]), "quality"]
    training = [read_turns(Path(annomi, "sessions", f"{session}.csv"), session) for session in quality.index]
    for encoder in ("words", "english"):
        model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(0, 5, 11)))
        model.fit([pooled(encoder, turns) for turns in training], quality)
        before, after = (
            model.predict([pooled(encoder, turns) for turns in each]) for each in (spoken.values(), automatic)
        )
        shifts = (after - before) / before.std(ddof=1)
        print(
            f"Synthetic, {encoder}: {len(spoken)} scores move by {shifts.mean():+.2f} SD on average "
            f"(standard error {shifts.std(ddof=1) / len(shifts) ** 0.5:.2f}), r {np.corrcoef(before, after)[0, 1]:.3f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
