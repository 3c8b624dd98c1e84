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
_SHOWN = ["code", "verdict", "correlation", "correlation_low", "correlation_high"]
_TOPICS = [
    *("the rent", "the dishes", "the car", "our holiday", "the garden", "the shopping", "the school run"),
    *("the laundry", "the dog", "our savings", "the birthday party", "the spare room", "the phone bill"),
]
# Both kinds of turn share these sentences, and each adjective is rare. With whole sentences of their own, the sound
# of the words gave the code away: the voice alone reached a correlation of 0.84.
_SENTENCES = [
    "You have been so {} about {}.",
    "I think that you were {} when it came to {}.",
    "It was {} of you, what you did about {}.",
    "You are always {} when we talk about {}.",
    "Everyone saw how {} you were about {}.",
]
_BLAMING = """selfish lazy careless rude cruel childish stupid useless dishonest mean nasty thoughtless arrogant
stubborn irresponsible pathetic hateful spiteful greedy reckless sloppy hopeless awful horrible unfair cold petty
foolish bossy hostile cowardly deceitful heartless ignorant immature incompetent insulting jealous negligent obnoxious
sneaky vile terrible ungrateful unreliable vicious wasteful dreadful bitter disgraceful"""
_KIND = """generous helpful careful polite kind mature clever useful honest sweet lovely thoughtful modest flexible
responsible brilliant loving gentle unselfish sensible tidy hopeful wonderful marvellous fair warm gracious wise patient
friendly brave sincere caring attentive calm capable encouraging supportive diligent charming open decent terrific
understanding dependable considerate thrifty delightful cheerful admirable"""


def write_sessions(out: Path) -> None:
    rng, ratings = np.random.default_rng(0), []
    (out / "sessions").mkdir(parents=True, exist_ok=True)
    for number in range(40):
        blames = rng.permutation(_TURNS) < rng.integers(0, 9)
        adjectives = [rng.choice((_BLAMING if blame else _KIND).split()) for blame in blames]
        lines = [rng.choice(_SENTENCES).format(adjective, rng.choice(_TOPICS)) for adjective in adjectives]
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
        print(f"Synthetic. {title}", result.evaluation[_SHOWN].to_string(index=False), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
