"""What was said: a sentence embedding of each turn, from all-MiniLM-L6-v2."""

from functools import cache
from typing import Any

import numpy as np

from demeanor.core.components import Citation
from demeanor.core.frames import Frames, numbered
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.speech import Speech
from demeanor.io.networks import Download, Network

_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
DOWNLOADS = (
    Download(
        _REPOSITORY,
        "onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        revision=_REVISION,
    ),
    Download(
        _REPOSITORY,
        "tokenizer.json",
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        revision=_REVISION,
    ),
)
_WIDTH = 384
# The model was trained on up to 128 tokens, so a longer turn is read in parts.
_WORDS_AT_A_TIME = 80


def words(speech: Speech) -> Frames:
    """A unit vector for each turn that has words. No rows, and no model needed, if none has."""
    rows, times = [], []
    for turn in speech.turns:
        spoken = turn.text.split()
        for first in range(0, len(spoken), _WORDS_AT_A_TIME):
            part = spoken[first : first + _WORDS_AT_A_TIME]
            rows.append(_embed(" ".join(part)))
            times.append(np.interp([first, first + len(part)], [0, len(spoken)], turn[:2]))
    start, end = np.reshape(times, (-1, 2)).T
    return Frames(np.array(rows, np.float16).reshape(-1, _WIDTH), start, end, numbered("word", _WIDTH))


def _embed(text: str) -> Any:
    network, tokenizer = _model()
    ids = np.array([tokenizer.encode(text).ids], np.int64)
    mean = network(ids, np.ones_like(ids), np.zeros_like(ids))[0][0].mean(axis=0)
    return mean / np.linalg.norm(mean)


@cache
def _model() -> tuple[Network, Any]:
    from tokenizers import Tokenizer

    graph, vocabulary = (download.require() for download in DOWNLOADS)
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.padding = None
    return Network(graph.read_bytes()), tokenizer.compile()


SENTENCE_BERT = Citation(
    "Reimers & Gurevych, 2019",
    "Reimers, N., & Gurevych, I. (2019). Sentence-BERT: Sentence embeddings using Siamese BERT-networks. EMNLP.",
)
ENCODERS.register(
    Encoder(
        "words",
        words,
        "sentence embeddings of the transcript",
        citation=SENTENCE_BERT,
        downloads=DOWNLOADS,
        reads_words=True,
    )
)
