"""Store real Kaldi's features for a little of the demo audio: python -m scripts.make_kaldi_reference

Needs Kaldi's programs on PATH.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import kaldi
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "acoustics" / "kaldi_reference"


def main() -> None:
    # The samples are stored too, as Opus decoders differ in their last bits.
    wav = REFERENCE.with_suffix(".wav")
    kaldi.write_wav(wav, read_samples(ROOT / "src/demeanor/demo_study/new/synthetic_25.opus")[: 5 * RATE])
    with TemporaryDirectory() as scratch:
        for command in kaldi.commands(wav, Path(scratch)):
            subprocess.run(command, cwd=scratch, check=True)
        np.save(REFERENCE.with_suffix(".npy"), kaldi.result(Path(scratch)))


if __name__ == "__main__":
    main()
