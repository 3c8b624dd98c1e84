import numpy as np
import pytest

from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples
from demeanor.words.alignment import align
from demeanor.words.ctc import letter_frames
from demeanor.words.wav2vec2 import LETTERS, WAV2VEC2, hear_letters

LINES = [
    ("Wife", "I waited for you outside the station until the last train had gone."),
    ("Husband", "Nobody told me that the meeting would run past midnight."),
    ("Wife", "You could have called from the office."),
]


def heard(lines):
    """Certain letters, 80 ms apart, with a second before each line. Also each line's start."""
    classes, starts = [], []
    for _, said in lines:
        classes += [0] * 50
        starts.append(len(classes) * 0.02)
        for letter in said.upper():
            classes += [LETTERS.find(letter) + 1, 0, 0, 0]
    return np.where(np.eye(28, dtype=bool)[[*classes, 0]], 0, -12).astype(np.float32), np.array(starts)


def starts_of(alignment):
    return [turn.start for turn in alignment.turns]


def test_turns_keep_their_text_and_start_on_time_despite_mistakes_and_notes():
    letters, starts = heard(LINES)
    script = [
        ("Wife", "[sighs] I waited for you the station until the last bus had"),
        ("Husband", "told me that the um meeting (inaudible) would run past 12."),
        ("Wife", "They could have called from the office."),
    ]
    found = align(script, letters)
    assert [(turn.speaker, turn.text) for turn in found.turns] == script
    np.testing.assert_allclose(starts_of(found), starts, atol=0.2)
    assert (found.lost, len(found.unwritten)) == ([], 0)


def test_a_line_never_spoken_is_lost_and_speech_never_written_goes_to_nobody():
    letters, starts = heard(LINES)
    invented = ("Child", "Quick brown foxes jump over lazy dogs by the dozen")
    found = align([invented, LINES[0], LINES[2]], letters)
    assert found.lost == [invented]
    np.testing.assert_allclose(starts_of(found), starts[[0, 2]], atol=0.2)
    np.testing.assert_allclose(found.unwritten.pairs, [[starts[1], starts[2] - 1]], atol=0.3)


def test_a_long_recording_recovers_from_a_missing_page():
    rng = np.random.default_rng(0)
    words = " ".join(said for _, said in LINES).split()
    lines = [(str(index), " ".join(rng.choice(words, 8))) for index in range(120)]
    letters, starts = heard(lines)
    found = align(lines[:30] + lines[60:], letters)
    np.testing.assert_allclose(starts_of(found), np.r_[starts[:30], starts[60:]], atol=0.2)


def test_the_network_reads_a_librispeech_clip(shared, downloaded):
    downloaded(WAV2VEC2)
    samples = read_samples(shared / "data/librispeech/audio/1089-134686-0002.opus")[: 3 * RATE]
    letters = hear_letters(samples)
    reading = "".join(LETTERS[index - 1] for index in letters[letter_frames(letters)].argmax(axis=1))
    assert reading.startswith("AFTEREARLYNIGHTFALLTHEYELLOW")
    assert np.exp(letters).sum(axis=1) == pytest.approx(1, abs=1e-4)
