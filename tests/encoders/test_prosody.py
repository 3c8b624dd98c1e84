import media
import numpy as np
import pandas as pd
import parselmouth
import pytest

from demeanor.core.emotions import PROSODY as COLUMNS
from demeanor.core.frames import Frames
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.encoders.encoder import find_encoders
from demeanor.encoders.prosody import prosody, summarise, timeline
from demeanor.encoders.speech import Speech
from demeanor.encoders.tone import tone
from demeanor.io.audio import read_samples
from demeanor.speakers.activity import detect_activity

(PROSODY,) = find_encoders(["prosody"])
SAMPLES, SPANS = media.speech(12), Spans([(1, 4.5), (6, 11)])


def heard(samples):
    return PROSODY(Speech(samples, detect_activity(samples).speech))


def test_it_has_the_rows_of_tone_and_the_network_runs_once():
    windows = []

    def network(mel):
        windows.append(mel)
        return PROSODY.network(mel)

    speech = Speech(SAMPLES, SPANS)
    emotions, count = tone(speech, network), len(windows)
    frames = prosody(speech, network)
    assert len(windows) == count > 0
    np.testing.assert_array_equal([frames.start, frames.end], [emotions.start, emotions.end])


@pytest.mark.parametrize("gain", [0.01, 10])
def test_gain_changes_nothing(gain):
    plain, scaled = (PROSODY(Speech(SAMPLES * each, SPANS)).values for each in (1, gain))
    np.testing.assert_allclose(scaled, plain, atol=0.01, rtol=0.02)


def test_each_row_has_its_own_pitch_and_noise_has_none():
    seconds = np.arange(RATE) / RATE
    buzzes = [
        sum(np.sin(2 * np.pi * hertz * k * seconds) / k for k in range(1, 9)) for hertz in (100, 150, 200)
    ]
    hiss = np.random.default_rng(0).normal(size=RATE)
    sound = np.concatenate([buzzes[0], hiss, hiss, buzzes[1], buzzes[2]]).astype(np.float32)
    frames = PROSODY(Speech(sound, Spans([(0, 1), (2, 5)])))
    _, hertz, semitones, _ = timeline(frames).T
    np.testing.assert_allclose(hertz, [100, np.nan, 150, 200], rtol=0.01)
    np.testing.assert_allclose(semitones, [-7.02, np.nan, 0, 4.98], atol=0.2)
    assert np.isfinite(frames.values).all()


def test_a_summary_worked_out_by_hand():
    values = [[0.2, 4, 1, 100, 90, 110], [0.8, 7, 0.5, 200, 190, 210], [0.2, 1, 0, 200, 190, 210]]
    frames = Frames(np.array(values), np.array([0, 2, 3.0]), np.array([2, 3, 4.0]), COLUMNS)
    # The first row holds four fifths of the voiced time.
    assert summarise(frames) == pytest.approx((0.35, 100, 200 - 90, 4))
    assert np.isnan(summarise(frames[:0])).all() and np.isnan(summarise(frames[2:]).pitch_hz)


@pytest.mark.parametrize("file", ["multicast/audio/persian_g1-f-01.opus", "multicast/audio/sanzhi_tape.opus"])
def test_pitch_agrees_with_praat(shared, file):
    samples = read_samples(shared / "data" / file)[: 40 * RATE]
    frames, praat = heard(samples), parselmouth.Sound(samples, RATE).to_pitch(0.01, 60, 600)
    theirs = pd.Series(praat.selected_array["frequency"], praat.xs()).replace(0, np.nan)
    by_row = [theirs.loc[start:end] for start, end in zip(frames.start, frames.end, strict=True)]
    errors = 12 * np.log2(timeline(frames)[:, 1] / [row.median() for row in by_row])
    assert np.mean(abs(errors) < 1) > 0.85 and np.nanmedian(abs(errors)) < 0.2
    low, median, high = pd.concat(by_row).quantile([0.1, 0.5, 0.9])
    assert summarise(frames).pitch_hz == pytest.approx(median, rel=0.02)
    assert summarise(frames).pitch_range_hz == pytest.approx(high - low, rel=0.15)


def test_anger_is_more_aroused_and_sadness_slower_in_an_unseen_corpus(shared):
    clips = pd.read_csv(shared / "data/emodb/clips.csv").groupby("emotion").head(5)
    found = pd.DataFrame(
        [summarise(heard(read_samples(shared / "data/emodb" / file))) for file in clips["file"]]
    )
    angry, neutral, sad = (
        found[clips["emotion"].to_numpy() == each] for each in ("anger", "neutral", "sadness")
    )
    assert angry["arousal"].min() > 0.5 > pd.concat([sad, neutral])["arousal"].max()
    assert 3 < sad["speech_rate"].mean() < neutral["speech_rate"].mean() < 7
