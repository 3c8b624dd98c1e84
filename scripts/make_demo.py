"""Write the synthetic study that `demeanor demo` uses: python scripts/make_demo.py

Needs piper-tts and praat-parselmouth, and downloads three Piper voices. It takes a few minutes.
"""

import csv
import itertools
import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import parselmouth
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice

from demeanor.core.arrays import Floats
from demeanor.core.progress import progress
from demeanor.core.signal import RATE
from demeanor.io.encoding import encode
from demeanor.io.turns import read_turns

STUDY = Path(__file__).parents[1] / "src" / "demeanor" / "demo_study"
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)
SPEAKERS = ("Partner_A", "Partner_B")
MANNERS = ("subdued", "even", "lively")
RATER_BIASES = {"sim1": 0.0, "sim2": 0.4, "sim3": -0.4}
RATER_NOISE = 0.9
N_RATED = 24
SECONDS = 28
EXCHANGES = (
    ("What should we do about the car this month?", "The garage can take it on Thursday morning."),
    ("Your sister called while you were out.", "I will ring her back after we have eaten."),
    ("Do we have any plans for the weekend?", "I thought we might walk down to the market."),
    ("The electricity bill arrived this morning.", "Leave it on the table and I will look at it."),
    ("Who is collecting the children tomorrow?", "I can do it if the meeting ends by four."),
    ("We still have to choose a colour for the hall.", "There are some samples in the kitchen drawer."),
    ("How long does the train take from here?", "About two hours, with one change on the way."),
    ("I moved the boxes into the spare room.", "Then we can sort through them on Sunday."),
    ("Did you speak to the neighbours about the fence?", "They said they would measure it next week."),
    ("There is not much left in the fridge.", "I pass the shop on my way home from work."),
    ("When are your parents coming to stay?", "Some time in the second half of June."),
    ("I may have to work late on Monday.", "In that case we could have dinner at eight."),
    ("Where did we put the papers for the bank?", "They should be in the folder by the window."),
    ("The grass will need cutting again soon.", "The forecast says it will be dry until Friday."),
    ("Shall we drive there or take the bus?", "It depends on how much we have to carry."),
    ("We talked about changing the morning routine.", "We could try it for a week and then decide."),
)


class Person(NamedTuple):
    voice: str
    animation: float


def main() -> None:
    onnxruntime.set_seed(0)
    random = np.random.default_rng(0)
    # Every voice gets the same spread of levels, so the voice says nothing about the code.
    spread = np.linspace(1.5, 8.5, 2 * N_RATED // len(VOICES))
    levels = {voice: iter(random.permutation(spread)) for voice in VOICES}
    pairs = itertools.cycle(itertools.permutations(VOICES, 2))
    ratings, planted = [], {}
    for number in progress(range(1, N_RATED + 1), "Speaking"):
        name, people = f"synthetic_{number:02}", [Person(voice, next(levels[voice])) for voice in next(pairs)]
        write_conversation(STUDY / "rated" / name, people, random)
        for speaker, person in zip(SPEAKERS, people, strict=True):
            planted[name, speaker] = person.animation
            for rater, bias in RATER_BIASES.items():
                rating = round(random.normal(person.animation + bias, RATER_NOISE))
                ratings.append((name, speaker, rater, min(max(rating, 1), 9)))
    write_table(STUDY / "ratings.csv", ("recording", "speaker", "rater", "animation"), ratings)
    write_boris_export(planted)

    name, people = f"synthetic_{N_RATED + 1}", [Person(VOICES[1], 8), Person(VOICES[0], 2)]
    write_conversation(STUDY / "new" / name, people, random)
    truth = [(name, speaker, person.animation) for speaker, person in zip(SPEAKERS, people, strict=True)]
    write_table(STUDY / "truth.csv", ("recording", "speaker", "animation"), truth)


def write_boris_export(planted: dict[tuple[str, str], float]) -> None:
    """Two simulated coders label each turn by its speaker's level, and mark its bounds a little off."""
    random, rows = np.random.default_rng(1), []
    for path, coder in itertools.product(sorted(STUDY.glob("rated/*.rttm")), list(RATER_BIASES)[:2]):
        for turn in read_turns(path, path.stem):
            label = MANNERS[
                np.digitize(random.normal(planted[path.stem, turn.speaker], RATER_NOISE), [3.8, 6.2])
            ]
            start, stop = random.normal(turn[:2], 0.2).clip(0).round(2)
            rows.append(
                (
                    f"{path.stem}_{coder}",
                    f"{path.stem}.opus",
                    coder,
                    turn.speaker,
                    label,
                    "STATE",
                    start,
                    stop,
                )
            )
    header = "Observation id,Media file,Coder,Subject,Behavior,Behavior type,Start (s),Stop (s)"
    write_table(STUDY / "boris.csv", header.split(","), rows)


def write_conversation(stem: Path, people: Sequence[Person], random: np.random.Generator) -> None:
    # Loudness follows the distance to the microphone, not the code.
    loudness = 0.04 * 10 ** (random.uniform(-3, 3, 2) / 20)
    parts, turns, talker = [np.zeros(RATE // 2)], [], random.integers(2)
    for exchange in random.permutation(len(EXCHANGES)):
        for line in EXCHANGES[exchange]:
            voice, animation = people[talker]
            speech = animate(say(voice, line), animation + random.normal(0, 0.5))
            times = f"{sum(map(len, parts)) / RATE:.3f} {len(speech) / RATE:.3f}"
            turns.append(f"SPEAKER {stem.name} 1 {times} <NA> <NA> {SPEAKERS[talker]} <NA> <NA>\n")
            parts += [
                speech * loudness[talker] / speech.std(),
                np.zeros(int(random.uniform(0.25, 0.8) * RATE)),
            ]
            talker = 1 - talker
        if random.random() < 0.3:
            talker = 1 - talker
        if sum(map(len, parts)) > SECONDS * RATE:
            break
    sound = np.concatenate(parts)
    room = tilted(random.normal(size=len(sound)), -4)
    stem.parent.mkdir(parents=True, exist_ok=True)
    sound += room * 0.0008 / room.std()
    encode(sound, stem.with_suffix(".opus"), container="opus", codec="libopus", bit_rate=24_000)
    stem.with_suffix(".rttm").write_text("".join(turns), newline="\n")


def animate(speech: Floats, animation: float) -> Floats:
    """From slow, low, flat and soft-voiced at 1 to quick, high, varied and pressed at 9."""
    amount = (animation - 5) / 4
    sound = parselmouth.Sound(speech, RATE)
    median = parselmouth.praat.call(sound.to_pitch(), "Get quantile", 0, 0, 0.5, "Hertz")
    # With a formant ratio of 1, this Praat command changes only pitch height, pitch range and duration.
    changed = parselmouth.praat.call(
        sound, "Change gender", 60, 500, 1.0, median * 1.25**amount, 0.85 * 1.9**amount, 1.22**-amount
    )
    return tilted(changed.values[0], 3 * amount)


def tilted(samples: Floats, decibels_per_octave: float) -> Floats:
    """Tilt the spectrum between 400 Hz and 3.2 kHz."""
    octaves = np.log2(np.fft.rfftfreq(len(samples), 1 / RATE).clip(400, 3200) / 400)
    return np.fft.irfft(np.fft.rfft(samples) * 10 ** (decibels_per_octave * octaves / 20), len(samples))


@cache
def say(voice: str, line: str) -> Floats:
    """One sentence at `RATE`, with no silence around it."""
    (chunk,) = load_voice(voice).synthesize(line)
    speech = soxr.resample(chunk.audio_float_array, chunk.sample_rate, RATE)
    audible = np.flatnonzero(abs(speech) > 0.02)
    return np.asarray(speech[max(audible[0] - RATE // 50, 0) : audible[-1] + RATE // 25], float)


@cache
def load_voice(voice: str) -> PiperVoice:
    weights, config = (
        hf_hub_download("rhasspy/piper-voices", voice + end) for end in (".onnx", ".onnx.json")
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options)
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    main()
