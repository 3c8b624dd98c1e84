import numpy as np
import pytest
from media import speech

from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.io.audio import read_samples
from demeanor.io.networks import Network
from demeanor.speakers.activity import detect_activity
from demeanor.speakers.diarization import diarize
from demeanor.speakers.filterbank import STRIDE, filterbank
from demeanor.speakers.segmentation import HOP, SEGMENTATION, segment
from demeanor.speakers.voiceprint import voiceprint, voiceprint_and_arousal
from demeanor.training.voices import list_voices


def test_the_filterbank_follows_the_published_layer():
    centres, times = np.linspace(130, 7800, 40)[:, None] / RATE, np.arange(251) - 125
    filters = np.concatenate(
        [wave(2 * np.pi * centres * times) * np.hanning(251) for wave in (np.cos, np.sin)]
    )
    samples = np.random.default_rng(0).normal(size=(1, 400, STRIDE)).astype(np.float32)
    ours = Network(filterbank(filters.astype(np.float32), 0.5).SerializeToString())(samples)[0][0]
    steps = np.abs([np.correlate(samples.ravel() + 0.5, taps)[::10] for taps in filters])
    published = steps[:, : 3 * 391].reshape(80, -1, 3).max(axis=2)
    errors = np.abs(ours[:, :391] - published).mean(axis=1) / published.mean(axis=1)
    assert errors.max() < 0.12
    assert errors[[0, 39]].max() < 1e-3


def test_the_segmentation_agrees_with_the_published_network(shared, downloaded):
    downloaded(SEGMENTATION)
    samples = read_samples(shared / "data/ami/dev00.flac")[: 10 * RATE]
    published = Network(SEGMENTATION.path().read_bytes())((samples / samples.std())[None, None])[0][0]
    ours = np.concatenate(list(segment(samples))).any(axis=1)
    assert len(ours) == len(samples) // HOP
    # A published frame sees 991 samples, and the next starts 270 later.
    nearest = np.round(((np.arange(len(ours)) + 0.5) * HOP - 495) / 270).astype(int).clip(0, 588)
    assert 0.5 < ours.mean() < 0.95
    assert np.mean(ours == (published.argmax(axis=1) > 0)[nearest]) > 0.95


def test_gain_does_not_change_a_voiceprint():
    assert voiceprint(speech(2)) @ voiceprint(speech(2) / 100) == pytest.approx(1, abs=2e-3)


def test_silence_and_a_moment_of_sound_have_no_speakers(downloaded):
    downloaded(SEGMENTATION)
    for length in 100, 2 * RATE:
        assert not len(diarize(np.zeros(length, np.float32)).turns)


def test_two_unseen_readers_are_told_apart(shared, downloaded):
    downloaded(SEGMENTATION)
    readers = [voice for voice in list_voices(shared / "data", "validation") if voice.corpus == "librispeech"]
    clips = [read_samples(readers[who].files[turn])[: 6 * RATE] for turn in (0, 1, 2) for who in (0, 2)]
    edges = np.cumsum([0, *map(len, clips)]) / RATE
    turns, spoken = diarize(np.concatenate(clips)).turns, detect_activity(np.concatenate(clips)).speech
    assert turns.speakers == ["speaker 1", "speaker 2"]
    for first, speaker in enumerate(turns.speakers):
        own = Spans(np.column_stack([edges[:-1], edges[1:]])[first::2])
        assert (turns.of(speaker) & own & spoken).seconds > 0.85 * (own & spoken).seconds
        assert (turns.of(speaker) - own).seconds < 0.05 * own.seconds


def test_an_assistant_who_reads_first_is_set_aside_from_a_moody_pair(shared, downloaded):
    downloaded(SEGMENTATION)
    voices = list_voices(shared / "data", "validation")
    pair = [voice for voice in voices if voice.corpus == "crema-d" and voice.rows[0]["sex"] == "female"][:2]
    reader = next(voice for voice in voices if voice.corpus == "librispeech")
    # Every seventh clip is in another of the six emotions.
    clips = [read_samples(voice.files[turn]) for turn in range(0, 77, 7) for voice in pair]
    clips.insert(0, np.concatenate([read_samples(file) for file in reader.files])[: 15 * RATE])
    edges = np.cumsum([0, *map(len, clips)]) / RATE
    found = diarize(np.concatenate([clip / clip.std() * 0.03 for clip in clips]), count=2)
    assert found.turns.speakers == ["speaker 1", "speaker 2"]
    assert "set aside" in found.notes[0]
    for first, speaker in enumerate(found.turns.speakers, 1):
        own = Spans(np.column_stack([edges[:-1], edges[1:]])[first::2])
        assert (found.turns.of(speaker) & own).seconds > 0.9 * found.turns.of(speaker).seconds > 10


def test_arousal_is_higher_in_anger_than_in_sadness_for_unseen_actors(shared):
    for actor in "03", "08", "13":
        angry, sad = (sorted(shared.glob(f"data/emodb/audio/{actor}???{mood}?.opus"))[:3] for mood in "WT")
        levels = [voiceprint_and_arousal(read_samples(file))[1] for file in angry + sad]
        assert np.mean(levels[:3]) > np.mean(levels[3:]) + 0.3


def test_no_voice_or_dialogue_is_in_two_parts(shared):
    parts = [list_voices(shared / "data", part) for part in ("training", "validation", "test")]
    keys = [{voice.dialogue or voice.files[0] for voice in part} for part in parts]
    assert len(set().union(*keys)) == sum(map(len, keys))
    assert not {voice.corpus for voice in parts[0]} & {"emodb", "nemo", "sspnet", "spokenwoz"}
