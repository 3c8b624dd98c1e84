"""SYNTHETIC conversations, spoken by Piper's voices: `python -m benchmarks.speak SESSIONS OUT [MINUTES]`.

Each CSV file in SESSIONS has a speaker and a text for each turn. OUT/recordings gains its sound, up to MINUTES of it,
and OUT/turns the true times, with each turn's `row` in the session. Sessions that are already there are skipped. It
needs `pip install piper-tts`, and fetches the voices once.
"""

import re
import sys
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soxr
from numpy.random import Generator

from benchmarks.harness import peer_module
from benchmarks.kaldi import write_wav
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE

VOICES = ("ljspeech", "john")
_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"


def speak(
    lines: Iterable[tuple[str, str]], rng: Generator, minutes: float = np.inf
) -> tuple[Floats, pd.DataFrame]:
    """Two people's sound and turns. Their voices, paces and pitches are drawn at random, so they tell nothing."""
    voices, people = rng.permutation(VOICES).tolist(), {}
    parts, turns, clock = [], [], 0
    for row, (speaker, text) in enumerate(lines):
        if speaker not in people:
            people[speaker] = voices.pop(), rng.uniform(0.9, 1.15), rng.uniform(0.93, 1.07)
        if clock > minutes * 60 * RATE:
            break
        if re.search(r"\w", spoken := re.sub(r"\[.*?\]", "", text)):
            parts += [
                np.zeros(round(rng.uniform(0.2, 0.8) * RATE), np.float32),
                _say(spoken, *people[speaker]),
            ]
            start, clock = clock + len(parts[-2]), clock + len(parts[-2]) + len(parts[-1])
            turns.append((speaker, round(start / RATE, 3), round(clock / RATE, 3), text, row))
    samples = np.concatenate([*parts, np.zeros(RATE // 2, np.float32)])
    hiss = rng.standard_normal(len(samples), np.float32) * 0.001
    return samples + hiss, pd.DataFrame(turns, columns=["speaker", "start", "end", "text", "row"])


def _say(text: str, voice: str, slowness: float, pitch: float) -> Floats:
    """From the first sound to the last."""
    piper = _voice(voice)
    sentences = piper.synthesize(text, peer_module("piper").SynthesisConfig(length_scale=slowness))
    samples = np.concatenate([sentence.audio_float_array for sentence in sentences])
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    return soxr.resample(samples[loud[0] : loud[-1]], piper.config.sample_rate * pitch, RATE) * 0.3


@cache
def _voice(name: str) -> Any:
    from huggingface_hub import hf_hub_download

    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    paths = [hf_hub_download("rhasspy/piper-voices", file + end, revision=_REVISION) for end in ("", ".json")]
    return peer_module("piper").PiperVoice.load(*paths)


def main(sessions: str, out: str, minutes: str = "inf") -> None:
    for folder in ("recordings", "turns"):
        Path(out, folder).mkdir(parents=True, exist_ok=True)
    Path(out, "README.txt").write_text(
        "Synthetic: these conversations were spoken by text-to-speech voices.\n"
    )
    for file in sorted(Path(sessions).glob("*.csv")):
        if not (target := Path(out, "turns", file.name)).exists():
            rows, rng = (
                pd.read_csv(file, keep_default_na=False),
                np.random.default_rng(zlib.crc32(file.stem.encode())),
            )
            samples, turns = speak(zip(rows.speaker, rows.text, strict=True), rng, float(minutes))
            write_wav(Path(out, "recordings", f"{file.stem}.wav"), samples)
            turns.to_csv(target, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
