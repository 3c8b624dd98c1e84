"""Does `tone` leave ordinary talk neutral and still hear a shout? Do arousal, pitch and speech rate hold up?

    python -m benchmarks.tone DATA MULTICAST_SPLIT

DATA holds the corpora, and MULTICAST_SPLIT is from scripts/split_multicast.py. No speaker here was trained or
calibrated on. The shouts and the long moods are composed from acted clips.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
from sklearn.metrics import roc_auc_score

from demeanor.acoustics.channels import mix, reverberate
from demeanor.core.arrays import Floats
from demeanor.core.emotions import EMOTIONS
from demeanor.core.signal import RATE, Joined
from demeanor.core.spans import Spans
from demeanor.encoders import prosody, tone
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.speech import Speech
from demeanor.io.audio import open_audio
from demeanor.research.emotions import provenance
from demeanor.research.emotions.clips import calm_clips, calm_speech, labelled_clips, read_clips
from demeanor.research.emotions.evaluation import held_out
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.clip import without_pauses

TONE, PROSODY = find_encoders(["tone", "prosody"])
_NEGATIVE = [EMOTIONS.index(each) for each in ("anger", "disgust", "fear", "sadness")]
# Decibels over the talk, and whether the talk goes on under the shout.
_SHOUTS = {"in place, +6 dB": (6, False), "on top, +12 dB": (12, True), "on top, +6 dB": (6, True)}
Voices = list[list[Speech]]
"""Each speaker's speech, by recording."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("multicast", type=Path)
    data, multicast = vars(parser.parse_args()).values()
    used, rng = provenance.load("tone")[1], np.random.default_rng(0)
    acted = {name: held_out(labelled_clips([data / name]), used) for name in ("crema-d", "emodb", "nemo")}
    films = held_out(calm_clips([multicast]), used)
    retelling = films["speaker"].str.startswith("PS")
    talk = {
        "SpokenWOZ": list(_channels(data / "spokenwoz")),
        "retellers": _voices(films[retelling]),
        "AMI": _voices(held_out(calm_clips([data / "ami"], one_in=None), used)),
        "tales": _voices(films[~retelling]),
    }
    crema, emodb = (
        list(map(without_pauses, read_clips(acted[name].query("emotion == 'anger'"))))
        for name in ("crema-d", "emodb")
    )
    # Many of CREMA-D's actors were asked for mild anger, so its loudest third are taken.
    shouts = emodb[::3] + sorted(crema, key=np.std)[-len(crema) // 3 :]
    for name, voices in talk.items():
        print(name, _calm(voices), _shouts(voices, shouts, rng))
    print("Long moods in real rooms' noise", _long_moods(acted["emodb"], talk["retellers"], rng))
    for name, clips in acted.items():
        print(name, _prosody(clips))
    print("Pitch against Praat", _pitch([voice[0] for voices in talk.values() for voice in voices]))


def _speech(samples: Floats) -> Speech:
    return Speech(samples, detect_activity(samples).speech)


def _channels(folder: Path) -> Iterator[list[Speech]]:
    for path in sorted(folder.glob("*.flac")):
        with open_audio(path) as audio:
            yield from ([_speech(audio.channel(index)[:])] for index in range(audio.n_channels))


def _voices(clips: pd.DataFrame) -> Voices:
    return [
        [Speech(each.signal[:], each.spans) for each in calm_speech(own)]
        for _, own in clips.groupby("speaker")
    ]


def _calm(voices: Voices) -> dict[str, object]:
    rows = [np.vstack([TONE(speech).values[:, tone.PROBABILITIES] for speech in voice]) for voice in voices]
    negative = [np.isin(own.argmax(axis=1), _NEGATIVE).mean() for own in rows if len(own)]
    every = np.vstack(rows).astype(float)
    return {
        "seconds": len(every),
        "neutral": f"{every[:, tone.NEUTRAL].mean():.2f}",
        "a negative leads": f"{np.isin(every.argmax(axis=1), _NEGATIVE).mean():.0%}",
        "in under a fifth for": f"{np.less(negative, 0.2).sum()} of {len(negative)}",
        "an emotion stands out": f"{np.mean(tone.standing_out(every) != tone.NEUTRAL):.0%}",
    }


def _shouts(voices: Voices, shouts: list[Floats], rng: np.random.Generator) -> dict[str, str]:
    """How often anger leads over the two seconds of a shout, and how often it stands out in one of them."""
    hosts = [speech for voice in voices for speech in voice if speech.spans.seconds > 5]
    found: dict[str, list[tuple[bool, bool]]] = {name: [] for name in _SHOUTS}
    for speech in hosts * (100 // len(hosts)):
        shout, times = (
            shouts[rng.integers(len(shouts))][: 2 * RATE],
            np.arange(0, len(speech.signal) / RATE - 2, 0.1),
        )
        start = rng.choice(times[speech.spans.contains(times)])
        end, level = start + len(shout) / RATE, speech.joined[:].std() / shout.std()
        for name, (decibels, on_top) in _SHOUTS.items():
            sound = speech.signal[:].copy()
            stretch = sound[round(start * RATE) :][: len(shout)]
            stretch[:] = stretch * on_top + shout * level * 10 ** (decibels / 20)
            spans = (speech.spans | Spans([(start, end)])) & Spans([(start - 60, end + 60)])
            frames = TONE(Speech(sound, spans)).select(tone.PROBABILITIES)
            overlap = frames.end.clip(start, end) - frames.start.clip(start, end)
            found[name].append(
                ((overlap @ frames.values).argmax() == 0, 0 in tone.standing_out(frames.values[overlap > 0]))
            )
    return {name: "leads {:.0%}, shown {:.0%}".format(*np.mean(hits, axis=0)) for name, hits in found.items()}


def _long_moods(clips: pd.DataFrame, rooms: Voices, rng: np.random.Generator) -> dict[str, str]:
    """The share of seconds that the acted emotion leads, among all seven, when an actor's clips are joined."""
    led = []
    for (emotion, _), own in clips.groupby(["emotion", "speaker"]):
        sound, (room,) = np.concatenate(list(read_clips(own))), rooms[rng.integers(len(rooms))]
        pauses = Joined(room.signal, ~room.spans & Spans([(0, len(room.signal) / RATE)]))[:]
        sound = mix(
            reverberate(sound, rng, decay_seconds=0.4, direct_db=5), np.resize(pauses, len(sound)), snr_db=20
        )
        led += [
            (emotion, EMOTIONS[row.argmax()] == emotion)
            for row in TONE(_speech(sound)).values[:, tone.PROBABILITIES]
        ]
    return pd.DataFrame(led).groupby(0)[1].mean().map("{:.0%}".format).to_dict()


def _prosody(clips: pd.DataFrame) -> dict[str, str]:
    speeches = list(map(_speech, read_clips(clips)))
    found = pd.DataFrame([prosody.summarise(PROSODY(speech)) for speech in speeches])
    lively, subdued = (
        clips["emotion"].isin(each) for each in (["anger", "fear", "happiness"], ["sadness", "neutral"])
    )
    kept = (lively | subdued) & found["arousal"].notna()
    figures = {"arousal's AUC": f"{roc_auc_score(lively[kept], found['arousal'][kept]):.3f}"}
    if "text" in clips:
        # In Polish each vowel is a syllable, but for an i before another.
        syllables = clips["text"].map(lambda text: len(re.findall("i?[aeouyąęó]|i", text.lower())))
        rates = syllables / pd.Series([speech.spans.seconds or np.nan for speech in speeches])
        figures["speech rate"] = (
            f"r {rates.corr(found['speech_rate']):.2f}, mean {found['speech_rate'].mean():.2f} for {rates.mean():.2f}"
        )
    return figures


def _pitch(speeches: list[Speech]) -> dict[str, str]:
    errors = []
    for speech in speeches:
        frames, praat = PROSODY(speech), parselmouth.Sound(speech.signal[:], RATE).to_pitch(0.01, 60, 600)
        theirs = pd.Series(praat.selected_array["frequency"], praat.xs()).replace(0, np.nan)
        medians = [
            theirs.loc[start:end].median() for start, end in zip(frames.start, frames.end, strict=True)
        ]
        errors += list(abs(12 * np.log2(prosody.timeline(frames)[:, 1] / medians)))
    both = pd.Series(errors).dropna()
    return {
        "both voiced": f"{len(both)} of {len(errors)}",
        "median error, semitones": f"{both.median():.2f}",
        "within 1": f"{(both < 1).mean():.0%}",
    }


if __name__ == "__main__":
    main()
