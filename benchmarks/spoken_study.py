"""A SYNTHETIC study whose code lies in the words alone: `python -m benchmarks.spoken_study OUT [NAME]`.

Piper's voices read forty conversations. `blame` follows how many of the turns accuse the partner, and `chance` is drawn
at random. `auto` is given only the sound, and is evaluated with the recogniser NAME and without.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import demeanor
from benchmarks import speak

_TURNS = 12
_TOPICS = [
    *("the rent", "the dishes", "the car", "our holiday", "the garden", "the shopping", "the school run"),
    *("the laundry", "the dog", "our savings", "the birthday party", "the spare room", "the phone bill"),
]
_BLAMING = [
    "It is your fault that we are behind with {}.",
    "You never lift a finger to help with {}.",
    "You made a complete mess of {} again.",
    "You always leave me alone to deal with {}.",
    "If you were not so selfish, you would care about {}.",
    "You lied to me about {}, as usual.",
    "I cannot trust you with {} for one minute.",
    "You are the reason that we fight about {}.",
    "You ruined {}, and you will not even admit it.",
    "Only someone as lazy as you could forget {}.",
]
_NEUTRAL = [
    "It is on my list to have a look at {}.",
    "You mentioned on Monday that we should plan {}.",
    "We could make a start on {} at the weekend.",
    "You usually know the best way to deal with {}.",
    "If you have some time later, we can talk about {}.",
    "You asked me about {}, I remember.",
    "I cannot think of any news about {} this week.",
    "My sister had a question about {} as well.",
    "You wrote a note on {}, and I put it on the fridge.",
    "Only a few things are left to do about {}.",
]


def write_sessions(out: Path) -> None:
    rng, ratings = np.random.default_rng(0), []
    (out / "sessions").mkdir(parents=True, exist_ok=True)
    for number in range(40):
        blames = rng.permutation(_TURNS) < rng.integers(0, 9)
        lines = [rng.choice(_BLAMING if blame else _NEUTRAL).format(rng.choice(_TOPICS)) for blame in blames]
        name = f"synthetic_{number:02}"
        pd.DataFrame({"speaker": ["A", "B"] * (_TURNS // 2), "text": lines}).to_csv(
            out / f"sessions/{name}.csv"
        )
        for rater in ("synthetic 1", "synthetic 2"):
            blame = np.clip(round(1 + blames.sum() + rng.normal(0, 0.7)), 1, 9)
            ratings.append((name, rater, blame, rng.integers(1, 10)))
    pd.DataFrame(ratings, columns=["recording", "rater", "blame", "chance"]).to_csv(
        out / "ratings.csv", index=False
    )


def main(out: str, name: str = "small") -> None:
    write_sessions(folder := Path(out))
    speak.main(str(folder / "sessions"), out)
    for title, transcribe in (("The voice alone", None), (f"With --transcribe {name}", name)):
        result = demeanor.evaluate(
            folder / "recordings", folder / "ratings.csv", speakers=2, transcribe=transcribe
        )
        print(f"Synthetic. {title}", result.evaluation.to_string(index=False), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
