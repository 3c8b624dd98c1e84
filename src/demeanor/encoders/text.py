"""What was said, and how it was put: the inner and last layers of a sentence encoder, for each turn."""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from demeanor.core.arrays import Floats
from demeanor.core.components import Citation
from demeanor.core.frames import Frames, numbered
from demeanor.encoders.bert import Bert
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.encoders.plain_text import is_english, plain_text
from demeanor.encoders.speech import Speech
from demeanor.encoders.words import SENTENCE_BERT
from demeanor.io.networks import Download

# The models were trained on up to 128 tokens, with the marks of start and end.
_TOKENS_AT_A_TIME = 126


def _files(
    name: str, revision: str, weights: str, vocabulary: str, option: str = ""
) -> tuple[Download, Download]:
    file = partial(Download, f"sentence-transformers/{name}", revision=revision, option=option)
    return file("model.safetensors", weights), file("tokenizer.json", vocabulary)


DISTILROBERTA = Bert(
    *_files(
        "all-distilroberta-v1",
        revision="842eaed40bee4d61673a81c92d5689a8fed7a09f",
        weights="3c739fad12f3f12428a677cfcc73391a5860a8bad0ff7a971fd67e6065201fc2",
        vocabulary="7a6751507c44ab383cc8ba8ab97cd857d35025ff1b29162b1690cc5e0c6030e9",
    ),
    n_layers=6,
    width=768,
    epsilon=1e-5,
    first_position=2,
)
# Its last two layers keep the topic, which the larger model has already.
MINILM = Bert(
    *_files(
        "all-MiniLM-L6-v2",
        revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        weights="53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        vocabulary="be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    ),
    n_layers=4,
    width=384,
    epsilon=1e-12,
)
MULTILINGUAL_MINILM = Bert(
    *_files(
        "paraphrase-multilingual-MiniLM-L12-v2",
        revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        weights="eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        vocabulary="2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        option=" --language CODE",
    ),
    n_layers=12,
    width=384,
    epsilon=1e-12,
)


def read_turns(speech: Speech, *, bert: Bert, english: bool) -> Frames:
    """A row for each turn that has words, or for each equal part of a long one: its manner, then its meaning.

    If no turn has words there are no rows, and no model is needed.
    """
    rows, times = list[Floats](), list[tuple[float, float]]()
    for turn in speech.turns:
        if text := plain_text(turn.text, english=english):
            opening, *tokens, closing = bert.tokens(text)
            parts = np.array_split(tokens, -(-len(tokens) // _TOKENS_AT_A_TIME) or 1)
            rows += [_row(bert, opening, *part, closing) for part in parts]
            times += pairwise(np.linspace(turn.start, turn.end, len(parts) + 1))
    columns = numbered("manner", bert.width) + numbered("meaning", bert.width)
    start, end = np.reshape(times, (-1, 2)).T
    return Frames(np.array(rows, np.float16).reshape(-1, len(columns)), start, end, columns)


# A quarter of the turns in a conversation are one of a few, such as "yeah".
@lru_cache(maxsize=1024)
def _row(bert: Bert, *tokens: int) -> Floats:
    """The last layer, which is the published embedding, keeps the topic. The others keep how it was put."""
    layers = bert(list(tokens))
    return np.concatenate([layers[:-1].mean(axis=0), layers[-1] / np.linalg.norm(layers[-1])])


ENGLISH = Encoder(
    "english",
    partial(read_turns, bert=DISTILROBERTA, english=True),
    "embeddings of each turn's words, from all-distilroberta-v1",
    citation=SENTENCE_BERT,
    downloads=(DISTILROBERTA.weights, DISTILROBERTA.vocabulary),
    reads_words=True,
)
ENGLISH_SMALL = replace(
    ENGLISH,
    name="english-small",
    encode=partial(read_turns, bert=MINILM, english=True),
    description="embeddings from all-MiniLM-L6-v2",
    downloads=(MINILM.weights, MINILM.vocabulary),
)
MULTILINGUAL = Encoder(
    "multilingual",
    partial(read_turns, bert=MULTILINGUAL_MINILM, english=False),
    "embeddings of each turn's words, from paraphrase-multilingual-MiniLM-L12-v2",
    citation=Citation(
        "Reimers & Gurevych, 2020",
        "Reimers, N., & Gurevych, I. (2020). Making monolingual sentence embeddings multilingual using "
        "knowledge distillation. EMNLP.",
    ),
    downloads=(MULTILINGUAL_MINILM.weights, MULTILINGUAL_MINILM.vocabulary),
    reads_words=True,
)
TEXT_ENCODERS = ENGLISH, ENGLISH_SMALL, MULTILINGUAL
for _encoder in TEXT_ENCODERS:
    ENCODERS.register(_encoder)


def text_encoders(language: str, text: str = "") -> tuple[Encoder, ...]:
    """Those for a language's code, or if that is "", for the language of `text`.

    Choose once for a whole study, as different encoders' rows cannot be compared.
    """
    return (
        (ENGLISH, ENGLISH_SMALL) if (language == "en" if language else is_english(text)) else (MULTILINGUAL,)
    )
