import json

import numpy as np
import pytest
from media import speech, write

from demeanor.core.errors import ModelError, RecordingError, StudyError
from demeanor.core.signal import RATE
from demeanor.core.turns import Turn
from demeanor.io.cache import Cache
from demeanor.io.recordings import find_recordings
from demeanor.listening.sound import Sound
from demeanor.listening.turns import Speakers, find_speakers
from demeanor.speakers import segmentation


def find(folder, speakers=None):
    (recording,) = find_recordings([folder])
    with Sound(recording, Cache.open()) as sound:
        return find_speakers(sound, {"speakers": speakers})


def with_subtitles(folder, *cues):
    write(folder / "c.wav", speech(8))
    blocks = [f"00:00:{start:02}.000 --> 00:00:{end:02}.000\n{text}" for start, end, text in cues]
    (folder / "c.vtt").write_text("\n\n".join(["WEBVTT", *blocks]))
    return folder


def test_a_turn_file_wins_over_one_speaker_and_stops_with_the_sound(tmp_path):
    found = find(with_subtitles(tmp_path, (0, 4, "<v Ann>Hi"), (3, 12, "<v Bo>Ho"), (20, 21, "<v Cy>Hm")), 1)
    assert list(found.turns) == [Turn(0, 4, "Ann", "Hi"), Turn(3, 8, "Bo", "Ho")]
    assert found.named
    assert "up to 21.0 s" in found.warnings[0][0]
    again = Speakers.from_dict(json.loads(json.dumps(found.to_dict())))
    assert (again.to_dict(), again.warnings) == (found.to_dict(), found.warnings)


def test_turns_wholly_past_the_end_are_refused(tmp_path):
    with pytest.raises(RecordingError, match=r"the sound ends at 8\.0 s"):
        find(with_subtitles(tmp_path, (20, 21, "<v Cy>Hm")))


def test_subtitles_that_name_nobody_give_only_their_words(tmp_path):
    found = find(with_subtitles(tmp_path, (0, 4, "Good morning"), (4, 8, "and good night")), 1)
    assert (found.turns.speakers, found.named) == (["speaker 1"], False)
    assert " ".join(turn.text for turn in found.turns if turn.text) == "Good morning and good night"


def test_files_name_their_people(tmp_path):
    (folder := tmp_path / "c.speakers").mkdir()
    write(folder / "wife.wav", speech(4))
    write(folder / "husband.wav", np.pad(speech(4), (5 * RATE, 0)))
    found = find(tmp_path)
    assert (found.turns.speakers, found.named) == (["wife", "husband"], True)
    assert found.channels == {"husband": 0, "wife": 1}


def test_files_that_hear_alike_name_nobody(tmp_path):
    (folder := tmp_path / "c.speakers").mkdir()
    write(folder / "wife.wav", speech(4))
    write(folder / "husband.wav", speech(4) / 2)
    found = find(tmp_path, 1)
    assert not found.named
    assert "do not each favour one person" in found.warnings[0][0]


def test_without_the_model_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("DEMEANOR_MODELS", str(tmp_path))
    segmentation._network.cache_clear()
    write(tmp_path / "c.wav", speech(4))
    with pytest.raises(ModelError, match="demeanor download"):
        find(tmp_path)


def test_a_kaldi_directory_gives_its_ids_and_turns(tmp_path):
    write(tmp_path / "sound.wav", speech(4))
    for name, text in {"wav.scp": "0042 sound.wav", "segments": "u 0042 1 3", "utt2spk": "u Ann"}.items():
        (tmp_path / name).write_text(text)
    assert find_recordings([tmp_path])[0].id == "0042"
    assert list(find(tmp_path).turns) == [Turn(1, 3, "Ann")]
    for name, text in {"wav.scp": "../0042 sound.wav", "segments": "u ../0042 1 3"}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(StudyError, match="cannot be the name"):
        find(tmp_path)
