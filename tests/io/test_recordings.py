import numpy as np
import pytest
from media import speech, write

from demeanor.core.errors import RecordingError, StudyError
from demeanor.core.recording import Recording
from demeanor.core.signal import RATE
from demeanor.io.channels import Audio
from demeanor.io.microphones import open_recording
from demeanor.io.recordings import find_recordings


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_folder_gives_each_playable_file_with_its_most_trusted_transcript(tmp_path):
    touch(tmp_path, "0042.WAV", "0042.vtt", "0042.TextGrid", "day 2/b.1.mp4", "b.1.rttm", "ratings.csv")
    touch(tmp_path, "._0042.WAV", ".trash/old.wav")
    assert find_recordings([tmp_path, tmp_path / "0042.WAV"]) == [
        Recording(
            "0042", (tmp_path / "0042.WAV",), tmp_path / "0042.TextGrid", others=(tmp_path / "0042.vtt",)
        ),
        Recording("b.1", (tmp_path / "day 2" / "b.1.mp4",), None),
    ]


def test_only_a_marked_folder_is_a_file_per_person(tmp_path):
    touch(tmp_path, "c1.speakers/wife.wav", "c1.speakers/husband.wav", "c1.eaf", "c2/her.wav", "c2/him.wav")
    found = find_recordings([tmp_path])
    assert [(recording.id, len(recording.paths)) for recording in found] == [
        ("c1", 2),
        ("her", 1),
        ("him", 1),
    ]
    assert found[0].transcript == tmp_path / "c1.eaf"


def test_a_file_named_outright_needs_no_known_suffix(tmp_path):
    touch(tmp_path, "a.dat")
    assert find_recordings([tmp_path / "a.dat"])[0].id == "a"
    with pytest.raises(StudyError, match="no recordings"):
        find_recordings([tmp_path])


def test_one_id_twice_and_a_missing_path_are_refused(tmp_path):
    touch(tmp_path, "a.wav", "more/a.mp3")
    with pytest.raises(StudyError, match="would both be the recording 'a'"):
        find_recordings([tmp_path])
    with pytest.raises(StudyError, match="does not exist"):
        find_recordings([tmp_path / "b.wav"])


def test_ids_mean_the_same_on_every_system(tmp_path):
    touch(tmp_path, "mac/se\u0301ance.wav", "mac/s\u00e9ance.vtt", "case/a.wav", "case/A.mp3")
    (recording,) = find_recordings([tmp_path / "mac"])
    assert (recording.id, recording.transcript.suffix) == ("s\u00e9ance", ".vtt")
    with pytest.raises(StudyError, match="would both be"):
        find_recordings([tmp_path / "case"])
    for name in ("nul", "a?b", "../up"):
        (tmp_path / "wav.scp").write_text(f"{name} a.wav\n")
        (tmp_path / "segments").write_text(f"u {name} 0 1\n")
        with pytest.raises(StudyError, match="cannot be the name"):
            find_recordings([tmp_path])


def test_files_become_channels_as_long_as_the_longest(tmp_path):
    paths = write(tmp_path / "a.wav", speech(1)), write(tmp_path / "b.wav", speech(11))
    with open_recording(Recording("c", paths)) as audio:
        np.testing.assert_allclose(audio.channel(0)[:], np.pad(speech(1), (0, 10 * RATE)), atol=1e-4)
        np.testing.assert_allclose(audio.channel(1)[:], speech(11), atol=1e-4)
    with pytest.raises(RecordingError, match="holds 0 audio files"):
        open_recording(Recording("c", ()))


@pytest.mark.parametrize(("second", "mixed"), [(0.5, 0.75), (0, 1), (-0.5, 0.75), (-1, 1)])
def test_a_dead_or_inverted_channel_takes_nothing_from_the_mix(second, mixed):
    with Audio(2) as audio:
        audio.append(speech(2)[:, None] * np.float32([1, second]))
        np.testing.assert_allclose(audio[:], mixed * speech(2), atol=1e-6)
