"""Transcription beside faster-whisper: `python -m benchmarks.transcription JOB DATA WORK PEER_PYTHON [NAME]`.

JOB is `errors`, `speed` or `memory`. WORK keeps the peer's model and its transcripts between runs. PEER_PYTHON is the
interpreter of an environment with faster-whisper and safetensors, as they need an older tokenizers than demeanor.
"""

import json
import os
import re
import subprocess
import sys
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import demeanor
from benchmarks.harness import Cost, demeanor_command, peer_module, process_cost
from benchmarks.kaldi import write_wav
from benchmarks.spoken import CORPORA, conversations
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.words.recognisers import RECOGNISERS


def errors(data: Path, work: Path, peer: list[str], name: str) -> None:
    """Ours are counted for each speaker, so a word that goes to the wrong person is two errors."""
    for corpus in CORPORA:
        counts = np.zeros(3)
        for index, (samples, script, _) in enumerate(conversations(data, corpus, "test")):
            write_wav(wav := work / f"{corpus}-{index}.wav", samples)
            if not (kept := wav.with_suffix(f".{name}-peer")).exists():
                kept.write_bytes(subprocess.check_output([*peer, "default", wav]))
            demeanor.analyze(wav, speakers=2, transcribe=name, out=work / "results")
            turns = pd.read_csv(work / "results/turns.csv", keep_default_na=False)
            truth = " ".join(said for _, said in script)
            own = by_speaker(script, list(zip(turns.speaker, turns.text, strict=True)))
            counts += len(_words(truth)), own, _edits(truth, json.loads(kept.read_bytes()))
        ours, theirs = counts[1:] / counts[0]
        print(
            f"{corpus}, {counts[0]:.0f} words: {ours:.1%} by speaker; faster-whisper {theirs:.1%} with none"
        )


def speed(data: Path, work: Path, peer: list[str], name: str) -> None:
    write_wav(wav := work / "ten-minutes.wav", _calls(data, 10))
    subprocess.run([*peer, "default"], check=True)
    print("demeanor analyze", ours := _analyze(wav, name))
    for compute_type in ("default", "int8"):
        theirs = process_cost([[*peer, compute_type, str(wav)]])
        print(
            f"faster-whisper, {compute_type}",
            theirs,
            f"{theirs.cpu_seconds / ours.cpu_seconds:.1f} times ours",
        )


def memory(data: Path, work: Path, peer: list[str], name: str) -> None:
    write_wav(wav := work / "three-hours.wav", _calls(data, 180))
    print("Three hours", _analyze(wav, name))


def by_speaker(truth: list[tuple[str, str]], heard: list[tuple[str, str]]) -> int:
    """The fewest edits over all ways to pair the speakers, each with their words joined (cpWER's count)."""
    written, found = (
        [" ".join(said for speaker, said in lines if speaker == name) for name in dict(lines)]
        for lines in (truth, heard)
    )
    found += [""] * (len(written) - len(found))
    return min(sum(map(_edits, written, order)) for order in permutations(found))


def _edits(truth: str, heard: str) -> int:
    return int(peer_module("rapidfuzz").distance.Levenshtein.distance(_words(truth), _words(heard)))


def _words(text: str) -> list[str]:
    """With no case or punctuation. Each digit is a word."""
    return re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?|\d", text.lower().replace("ё", "е"))  # noqa: RUF001


def _calls(data: Path, minutes: int) -> Floats:
    """Real calls end to end, repeated as needed."""
    calls = [
        each.samples for part in ("test", "validation") for each in conversations(data, "spokenwoz", part)
    ]
    return np.resize(np.concatenate(calls), minutes * 60 * RATE)


def _analyze(wav: Path, name: str) -> Cost:
    with TemporaryDirectory() as folder:
        os.environ["DEMEANOR_CACHE"] = folder
        options = ["--speakers", 2, "--transcribe", name, "--jobs", 1, "--out", Path(folder, "results")]
        return process_cost([demeanor_command("analyze", wav, *options)])


def main(job: str, data: str, work: str, peer_python: str, name: str = "small") -> None:
    Path(work).mkdir(exist_ok=True)
    weights = RECOGNISERS[name].downloads[0].path().parent
    peer = [peer_python, Path(__file__).with_name("whisper_peer.py"), weights, Path(work, f"peer-{name}")]
    {"errors": errors, "speed": speed, "memory": memory}[job](
        Path(data), Path(work), list(map(str, peer)), name
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
