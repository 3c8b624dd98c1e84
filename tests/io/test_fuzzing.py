"""A damaged file is read soundly, or refused with a remedy. test_turn_files.py does the same for turn files."""

import json
from contextlib import suppress
from dataclasses import dataclass

import media
import numpy as np
import pytest
from fuzzing import damages
from hypothesis import given

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import DemeanorError, ModelError, RecordingError, StudyError
from demeanor.core.stored import Stored
from demeanor.io.audio import read_samples
from demeanor.io.networks import Network
from demeanor.io.ratings import read_attributes, read_ratings
from demeanor.io.turns import read_kaldi
from demeanor.models.folder import read_model, write_model
from demeanor.research.corpora import read_corpus
from demeanor.speakers.roles import read_roles


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.fixture(scope="module")
def sounds(scratch):
    codecs = {"wav": "pcm_s16le", "flac": "flac", "mp3": "mp3", "ogg": "libopus", "wma": "wmav2"}
    codecs |= dict.fromkeys(("m4a", "aac", "mts"), "aac")
    return [media.write(scratch / f"a.{suffix}", media.speech(1), codec=codecs[suffix]) for suffix in codecs]


def put(path, content):
    path.write_bytes(content)
    return path


@given(damages)
def test_sound(sounds, damage):
    for path in sounds:
        content = path.read_bytes()
        for damaged in (damage(content), damage(content[:100]) + content[100:]):
            with suppress(RecordingError):
                assert np.isfinite(read_samples(put(path.with_stem("damaged"), damaged))).all()


@given(damages)
def test_ratings(shared, scratch, damage):
    for example in shared.glob("formats/ratings.[qrsw]*.csv"):
        with suppress(StudyError):
            rows = read_ratings(put(scratch / example.name, damage(example.read_bytes()))).rows
            assert not rows.drop(columns=["value", "line"]).duplicated().any()
            assert not np.isinf(rows["value"]).any()


@given(damages)
def test_people_and_roles(scratch, damage):
    sheet = b"recording,speaker,role,stretches,age\n01,A,wife,1s-2.5s 4s-6s,31\n01,B,husband,,40\n02,A,,,\n"
    path = put(scratch / "people.csv", damage(sheet))
    with suppress(StudyError):
        assert not read_attributes(path).duplicated(["recording", "speaker"]).any()
    with suppress(StudyError):
        assert all(role.name for given in read_roles(path).values() for role in given)


@pytest.mark.filterwarnings("ignore:.*lacks the audio")
@given(damages)
def test_a_corpus_listing(scratch, sounds, damage):
    listing = b"file,speaker,emotion,split,start,end,votes_anger,votes_sad\na.wav,1,angry,train,0,1,3,1\n"
    with suppress(StudyError):
        clips = read_corpus(put(scratch / "clips.csv", damage(listing + b"a.mp3,2,sad,test,,,0,2\n")))
        values = clips[list(EMOTIONS)]
        assert not ((values < 0) | (values > 1)).any(axis=None)


@given(damages)
def test_a_kaldi_directory(scratch, sounds, damage):
    files = {"wav.scp": b"r a.wav\n", "segments": b"u r 0.1 0.5\nv r 0.5 -1\n", "utt2spk": b"u A\nv B\n"}
    for harmed in files:
        for name, content in files.items():
            put(scratch / name, damage(content) if name == harmed else content)
        with suppress(DemeanorError):
            assert all(0 <= t.start <= t.end for _, turns in read_kaldi(scratch).values() for t in turns)


@dataclass
class Saved(Stored, kind="fuzzed"):
    weights: object
    parts: tuple


@given(damages)
def test_a_model_index(scratch, damage):
    (folder := scratch / "model").mkdir(exist_ok=True)
    write_model(Saved(np.arange(3.0), (Network(b"graph"), "warmth", 0.25)), folder)
    index = folder / "model.json"
    put(index, damage(json.dumps(json.loads(index.read_bytes())).encode()))
    with suppress(ModelError):
        model = read_model(folder)
        assert (model.weights.tolist(), model.parts) == ([0, 1, 2], (Network(b"graph"), "warmth", 0.25))
