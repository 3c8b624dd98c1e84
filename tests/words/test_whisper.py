import shutil

import numpy as np
import pandas as pd
import pytest
from media import write

import demeanor
from demeanor.core.errors import DemeanorError, ModelError
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples
from demeanor.speakers.segmentation import SEGMENTATION
from demeanor.words import networks
from demeanor.words.recognisers import RECOGNISERS, find_recogniser
from demeanor.words.runtime import start
from demeanor.words.whisper import FILES, spectrum


@pytest.fixture
def tiny(downloaded):
    for download in (SEGMENTATION, *RECOGNISERS["tiny"].downloads):
        downloaded(download)
    return RECOGNISERS["tiny"]


@pytest.fixture
def call(shared, tiny):
    """The two microphones of a real call, on one clock."""
    folder = shared / "data/harper-valley"
    agent = np.pad(read_samples(folder / "agent.flac"), (round(2.051 * RATE), 0))
    return {"agent": agent[: 50 * RATE], "caller": read_samples(folder / "caller.flac")[: 50 * RATE]}


def said(folder, **options):
    """Each speaker's words."""
    demeanor.analyze(folder, out=folder / "results", **{"transcribe": "tiny"} | options)
    turns = pd.read_csv(folder / "results/turns.csv", keep_default_na=False)
    return turns.groupby("speaker", sort=False).text.agg(" ".join).str.lower().to_dict()


@pytest.mark.parametrize("source", ["diarization", "microphones", "turn file", "script"])
def test_each_person_gets_their_own_words(call, source, tmp_path):
    if source == "microphones":
        (tmp_path / "c.speakers").mkdir()
        for name, samples in call.items():
            write(tmp_path / f"c.speakers/{name}.wav", samples)
    else:
        write(tmp_path / "c.wav", sum(call.values()) / 2)
    if source == "turn file":
        (tmp_path / "c.csv").write_text("speaker,start,end\nagent,3.7,9.8\ncaller,12.9,20")
    if source == "script":
        agent = "Agent: Hello, this is Harper Valley National Bank. My name is Elizabeth. How can I help you today?"
        (tmp_path / "c.txt").write_text(
            f"{agent}\nCaller: Hi, my name is Patricia Brown. I lost my debit card."
        )
    agent, caller = said(tmp_path, speakers=2).values()
    assert ("help you today" in agent, "patricia" in agent) == (True, False)
    assert ("my name is patricia" in caller, "today" in caller) == (True, False)


def test_a_labs_own_transcript_comes_first(call, tmp_path):
    write(tmp_path / "c.wav", call["agent"])
    (tmp_path / "c.csv").write_text("speaker,start,end,text\nagent,3.7,9.8,As typed")
    assert said(tmp_path) == {"agent": "as typed"}


def test_silence_noise_and_a_tune_have_no_words_even_inside_a_turn(tiny, tmp_path):
    rng, time = np.random.default_rng(0), np.arange(10 * RATE) / RATE
    phase = 2 * np.pi * np.cumsum(np.repeat(220 * 2 ** (rng.integers(0, 12, 25) / 12), 6400)) / RATE
    tune = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 8)) * np.exp(-5 * (time % 0.4))
    sounds = [0 * time, rng.normal(size=len(time)) * (np.sin(5 * time) > 0), tune]
    write(tmp_path / "c.wav", np.concatenate(sounds, dtype=np.float32) / 10)
    (tmp_path / "c.csv").write_text("speaker,start,end\nAnn,0,30")
    assert said(tmp_path) == {"Ann": ""}
    # Nor if the segmentation lets them through.
    assert tiny.load()([sound.astype(np.float32) for sound in sounds], "en").words == [[], [], []]


def test_the_language_is_detected_and_gain_changes_nothing(shared, tiny):
    samples = read_samples(shared / "data/resd/audio/02_anger_sadness_a_011.opus")
    language, (loud, faint) = tiny.load()([samples, samples / 1024], None)
    assert (language, loud) == ("ru", faint)
    assert "документы" in "".join(word.text for word in loud)
    with pytest.raises(ModelError, match="knows no language 'russian'"):
        tiny.load()([samples], "russian")


def test_the_graph_for_a_gpu_hears_what_the_one_for_a_cpu_does(call, tiny, tmp_path):
    keys = []
    for half in (False, True):
        (graph := tmp_path / f"{half}.onnx").write_bytes(
            networks.encoder(tiny.downloads[0].path(), half=half)
        )
        levels, scales, *_ = start(graph)(spectrum(call["agent"][: 30 * RATE], 80)[None])
        keys.append((levels * scales.swapaxes(2, 3)).ravel())
    assert np.corrcoef(keys)[0, 1] > 0.99


def test_a_folder_is_a_recogniser_and_a_bad_one_says_why(call, tiny, tmp_path):
    for file in tiny.downloads:
        shutil.copy(file.path(), tmp_path)
    words = find_recogniser(tmp_path).load()([call["caller"][: 30 * RATE]], "en").words[0]
    assert "Patricia" in "".join(word.text for word in words)
    (tmp_path / FILES[0]).write_text("cut short")
    with pytest.raises(ModelError, match="cannot be run as a Whisper model"):
        find_recogniser(tmp_path).load()
    (tmp_path / FILES[3]).unlink()
    with pytest.raises(ModelError, match=r"has no tokenizer\.json"):
        find_recogniser(tmp_path)


def test_an_unknown_or_missing_recogniser_has_a_remedy(tmp_path, monkeypatch):
    with pytest.raises(DemeanorError, match="tiny, base, small, turbo"):
        find_recogniser("smal")
    monkeypatch.setenv("DEMEANOR_MODELS", str(tmp_path))
    with pytest.raises(ModelError, match="demeanor download --transcribe small"):
        find_recogniser("small").load()
