"""A study composed from CREMA-D's acted clips, in which much differs between recordings besides behaviour."""

import media
import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, sosfilt

from demeanor.acoustics.channels import mix, noise, reverberate
from demeanor.core.signal import RATE
from demeanor.encoders.text import text_encoders
from demeanor.io.audio import read_samples

COUPLES, SESSIONS = 20, 3


def degraded(sound, rng, *, muffled, echoing, noisy, gain_db):
    sound = reverberate(sound, rng, decay_seconds=0.6, direct_db=3) if echoing else sound
    sound = mix(sound, noise(len(sound), rng, slope=1), snr_db=18 if noisy else 40)
    sound = sosfilt(butter(6, 4000, fs=RATE, output="sos"), sound) if muffled else sound
    return (sound / sound.std() * 0.02 * 10 ** (gain_db / 20)).astype(np.float32)


@pytest.fixture(scope="session")
def composed(shared, tmp_path_factory):
    """The folder of recordings, and the truth about each speaker in each. No file's name says who is in it."""
    corpus, folder, rng = (
        shared / "data" / "crema-d",
        tmp_path_factory.mktemp("composed"),
        np.random.default_rng(0),
    )
    clips = pd.read_csv(corpus / "clips.csv")
    actors = [group["speaker"].unique()[:COUPLES] for _, group in clips.groupby("sex")]
    lines, truth = clips.groupby(["speaker", "emotion"])["file"].agg(list), []
    for number, place in enumerate(rng.permutation(COUPLES * SESSIONS)):
        couple, name = place % COUPLES, f"r{number:02}"
        channel = {flag: rng.random() < 0.5 for flag in ("muffled", "echoing", "noisy")} | {
            "gain_db": rng.uniform(-12, 6)
        }
        count = rng.integers(7, 13)
        talkers = rng.permutation(np.arange(count) < rng.integers(3, count - 2)).astype(int)
        anger = rng.random(2)
        angry = rng.random(count) < anger[talkers]
        files = [
            rng.choice(lines[actors[who][couple], "anger" if a else "neutral"])
            for who, a in zip(talkers, angry, strict=True)
        ]
        parts = [read_samples(corpus / file) for file in files]
        ends = np.cumsum([len(part) for part in parts]) / RATE
        media.write(folder / f"{name}.wav", degraded(np.concatenate(parts), rng, **channel))
        roles = np.array(["wife", "husband"])
        pd.DataFrame({"speaker": roles[talkers], "start": np.r_[0, ends[:-1]], "end": ends}).to_csv(
            folder / f"{name}.csv", index=False
        )
        for who, role in enumerate(roles):
            own = {
                "anger": angry[talkers == who].mean(),
                "talk": np.mean(talkers == who),
                "actor": actors[who][couple],
            }
            truth.append(
                {"recording": name, "speaker": role, "couple": couple, "seconds": ends[-1], **channel, **own}
            )
    return folder, pd.DataFrame(truth)


@pytest.fixture
def english(downloaded):
    for encoder in text_encoders("en"):
        for download in encoder.downloads:
            downloaded(download)
