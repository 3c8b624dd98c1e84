"""Real Kaldi, run as the first paper ran it."""

import wave
from pathlib import Path

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE


def commands(wav: Path, folder: Path) -> list[list[str]]:
    """Run in `folder` one after another, these leave the features in `kaldi84.ark`."""
    (folder / "wav.scp").write_text(f"u {wav.resolve()}\n")
    mel = "--dither=0 --num-mel-bins=40"
    lines = [
        "compute-and-process-kaldi-pitch-feats --delta-pitch-noise-stddev=0 scp:wav.scp ark:pitch.ark",
        f"compute-fbank-feats {mel} --use-energy=true scp:wav.scp ark:fbank.raw",
        f"compute-mfcc-feats {mel} --num-ceps=40 scp:wav.scp ark:mfcc.raw",
    ]
    for name in "fbank", "mfcc":
        lines.append(f"compute-cmvn-stats ark:{name}.raw ark:{name}.stats")
        lines.append(f"apply-cmvn ark:{name}.stats ark:{name}.raw ark:{name}.ark")
    lines.append("paste-feats --length-tolerance=2 ark:pitch.ark ark:fbank.ark ark:mfcc.ark ark:kaldi84.ark")
    return [line.split() for line in lines]


def result(folder: Path) -> Floats:
    header = len(b"u \0BFM \4rows\4cols")
    return np.fromfile(folder / "kaldi84.ark", "<f4", offset=header).reshape(-1, 84)


def write_wav(path: Path, samples: Floats) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 32768).round().clip(-32768, 32767).astype("<i2").tobytes())
