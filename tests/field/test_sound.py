"""Recordings as labs make them: tracks, files that start apart, odd suffixes, and parts."""

import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from media import speech, write

import demeanor
from demeanor.core.errors import RecordingError, StudyError
from demeanor.core.signal import RATE
from demeanor.core.spans import Spans
from demeanor.io.audio import open_audio
from demeanor.io.cache import Cache
from demeanor.io.microphones import find_starts
from demeanor.io.parts import kept
from demeanor.io.recordings import find_recordings, passed_over
from demeanor.listening.keeping import Muted, only
from demeanor.listening.sound import Sound
from demeanor.listening.turns import find_speakers

FILES = Path(__file__).with_name("files")
TIMES = [(0.5, 3.5), (4.5, 7.7), (8.5, 11.6), (12.5, 16.0)]


def voices():
    """Ana and Ben take turns at `TIMES`, each with a little hiss."""
    said, people = speech(20), np.random.default_rng(0).normal(0, 1e-4, (2, 17 * RATE)).astype(np.float32)
    for turn, (start, end) in enumerate(TIMES):
        first, last = round(start * RATE), round(end * RATE)
        people[turn % 2, first:last] += said[first:last]
    return people


ANA, BEN = voices()


def find(recording, **options):
    [recording] = find_recordings([recording]) if isinstance(recording, Path) else [recording]
    with Sound(recording, Cache.open()) as sound:
        return find_speakers(sound, options)


def assert_right_turns(found):
    for speaker, own in zip(found.turns.speakers, (TIMES[::2], TIMES[1::2]), strict=True):
        assert (found.turns.of(speaker) - Spans(own).widened(0.15)).seconds == 0
        assert found.turns.of(speaker).seconds > 0.7 * Spans(own).seconds


def with_tracks(path, *tracks):
    with av.open(path, "w") as file:
        streams = [file.add_stream(codec, rate=RATE, layout="stereo") for codec, _ in tracks]
        for stream, (_, samples) in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples.repeat(2)[None], format="flt", layout="stereo")
            frame.rate, frame.pts = RATE, 0
            file.mux(stream.encode(frame) + stream.encode(None))
    return path


def test_a_track_for_each_person_beside_their_mix_and_an_unused_one(tmp_path):
    tracks = [("flac", samples) for samples in (ANA + BEN, ANA, 0 * ANA, BEN)]
    found = find(with_tracks(tmp_path / "c01.mkv", *tracks), speakers=2)
    assert_right_turns(found)
    assert found.notes == ["Of the 4 audio tracks in c01.mkv, 3 with sound of their own were used."]


def test_the_same_sound_in_a_second_codec_is_not_mixed_in(tmp_path):
    with open_audio(with_tracks(tmp_path / "a.mkv", ("flac", ANA), ("aac", ANA))) as audio:
        np.testing.assert_allclose(audio[:], ANA, atol=1e-4)


def per_person(tmp_path, ana, ben):
    (folder := tmp_path / "c01.speakers").mkdir()
    write(folder / "Ana.wav", ana), write(folder / "Ben.wav", ben)
    return folder


def test_a_late_file_is_lined_up_by_its_bleed(tmp_path):
    found = find(per_person(tmp_path, ANA + 0.05 * BEN, (BEN + 0.05 * ANA)[4 * RATE :]))
    assert_right_turns(found)
    assert (found.notes[0][:29], found.warnings) == ("'Ben.wav' starts 4.00 s late,", [])


def test_a_late_file_without_bleed_is_a_problem(tmp_path):
    [(problem, _)] = find(per_person(tmp_path, ANA, BEN[4 * RATE :])).warnings
    assert "differ in length by 4.0 s and may not start together" in problem


def test_a_real_call_whose_channels_start_apart(shared, tmp_path):
    shutil.copytree(shared / "data/harper-valley", tmp_path / "call.speakers")
    found = find(tmp_path)
    assert "differ in length by 2.0 s" in found.warnings[0][0]


def test_the_time_that_sound_takes_to_cross_a_room_is_no_late_start():
    assert find_starts([ANA + 0.1 * np.roll(BEN, 80), BEN + 0.1 * np.roll(ANA, 80)]) == {0: 0, 1: 0}


def test_any_media_is_found_and_the_rest_is_listed(tmp_path):
    write(tmp_path / "c01.wav", ANA)
    for name in ("c01.lrf", "c02.xyz"):
        write(tmp_path / name, ANA, codec="aac", container="mov")
    shutil.copy(tmp_path / "c01.wav", tmp_path / "c03.DS2")
    for name in ("c02.rtf", "ratings.csv", "roles.csv", "noise.bin"):
        (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(5000))
    found = find_recordings([tmp_path])
    assert [recording.paths[0].name for recording in found] == ["c01.wav", "c02.xyz", "c03.DS2"]
    assert passed_over([tmp_path], found, [tmp_path / "ratings.csv"])[0].endswith(
        ": c01.lrf, c02.rtf, noise.bin."
    )
    with pytest.raises(RecordingError, match=r"c03\.DS2 is in a dictation format"):
        open_audio(found[2].paths[0])


@pytest.mark.parametrize(
    "name", ["c01.transcript.vtt", "c01.wav.vtt", "C01.en-US.vtt", "c01 - Transcript.vtt"]
)
def test_a_transcript_may_add_to_the_name(tmp_path, name):
    for file in ("c01.wav", "c01.cc.vtt", "c01_2.vtt", name):
        (tmp_path / file).touch()
    [recording] = find_recordings([tmp_path])
    assert [file.name for file in recording.files] == ["c01.wav", name, "c01.cc.vtt"]


def test_without_audio_each_turn_file_is_a_recording(tmp_path):
    write(tmp_path / "c00.wav", ANA)
    shutil.copy(FILES / "datavyu-turns.csv", tmp_path / "c01.csv")
    shutil.copy(FILES / "vtc-rttm.rttm", tmp_path / "c01.rttm")
    shutil.copy(FILES / "f4-start.txt", tmp_path / "c02.txt")
    shutil.copy(FILES / "ratings-in-milliseconds.csv", tmp_path / "codes.csv")
    (tmp_path / "roles.csv").write_text("recording,speaker,role\nc01,FEM,wife\n")
    first, second = find_recordings([tmp_path], audio=False)
    assert (first.id, first.paths, second.id) == ("c01", (), "c02")
    assert next(iter(find(first).turns)) == (0.5, 3.5, "FEM", "Why are we to be denied each other's society?")
    assert [turn.start for turn in find(second).turns] == [0.5, 4.5, 8.5, 12.5]


@pytest.fixture
def beside(tmp_path):
    def beside(text, suffix=".csv"):
        (tmp_path / f"c01{suffix}").write_text(text)
        return write(tmp_path / "c01.wav", ANA + BEN)

    return beside


def test_stamps_in_whole_seconds_are_fitted_to_the_speech(beside):
    found = find(beside((FILES / "atrain-txt.txt").read_text().replace("00:04", "00:03"), ".txt"))
    assert_right_turns(found)
    assert not found.warnings


def test_a_coders_file_gives_way_to_one_with_speech(beside):
    beside((FILES / "elan-coding-tier.eaf").read_text().replace('TIER_ID="', 'TIER_ID="notes '), ".eaf")
    found = find(beside((FILES / "datavyu-turns.csv").read_text()))
    assert (found.file, found.turns.speakers) == ("c01.csv", ["Ana", "Ben"])


def test_times_far_past_the_end_are_refused_and_one_slip_is_left_out(beside):
    with pytest.raises(RecordingError, match="0:04:00 means 4 s"):
        find(
            beside("speaker,start,end\n" + "".join(f"A,0:{m:02}:00,0:{m + 4:02}:00\n" for m in (0, 4, 8, 12)))
        )
    found = find(beside("speaker,start,end\nA,0.5,350\nB,4.5,7.7\nA,8.5,11.6\n"))
    assert ([turn.start for turn in found.turns], "up to 350.0 s" in found.warnings[0][0]) == (
        [4.5, 8.5],
        True,
    )


def test_a_range_is_kept_with_its_words(beside):
    recordings = find_recordings([beside("speaker,start,end,text\nA,0,4,a b c d\nB,4,8,e\nA,12,16,f\n")])
    [recording] = kept(recordings, "0:02-10")
    assert list(find(recording).turns) == [(2, 4, "A", "c d"), (4, 8, "B", "e")]
    np.testing.assert_array_equal(Muted(np.ones(4 * RATE), Spans(recording.kept))[2 * RATE - 1 :][:2], [0, 1])
    with pytest.raises(StudyError, match="neither a range"):
        kept(recordings, "10-2")


def test_a_sheet_divides_a_recording_into_parts(beside, tmp_path):
    recordings = find_recordings([beside((FILES / "datavyu-turns.csv").read_text())])
    (sheet := tmp_path / "parts.csv").write_text(
        "recording,start,end,part\nc01.wav,4,12,money\nc01,0:12,,in-laws\n"
    )
    found = {part.id: only(find(part), part.part) for part in kept(recordings, sheet)}
    starts = {name: [turn.start for turn in speakers.turns] for name, speakers in found.items()}
    assert starts == {"c01_in-laws": [12.5], "c01_money": [4.5, 8.5]}
    sheet.write_text("recording,start,end\nc1,4,12\n")
    with pytest.raises(StudyError, match="Write 'c01'"):
        kept(recordings, sheet)


def test_each_part_is_analysed_with_the_roles_of_the_whole(beside, tmp_path):
    beside((FILES / "datavyu-turns.csv").read_text())
    (tmp_path / "parts.csv").write_text("recording,start,end,part\nc01,0,8,money\nc01,8,,kids\n")
    (tmp_path / "roles.csv").write_text("recording,speaker,role,stretches\nc01,,wife,1s-3s\n")
    result = demeanor.analyze(tmp_path, keep=tmp_path / "parts.csv", jobs=1)
    assert result.turns[["recording", "speaker", "start"]].values.tolist() == [
        ["c01_kids", "wife", 8.5],
        ["c01_kids", "Ben", 12.5],
        ["c01_money", "wife", 0.5],
        ["c01_money", "Ben", 4.5],
    ]
    assert "passed over" not in " ".join(result.notes["note"])
