"""Hearing words with Whisper, from a folder of its files as Hugging Face lays them out."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from demeanor.acoustics.logmel import HOP, filters
from demeanor.core.arrays import Floats
from demeanor.core.errors import ModelError
from demeanor.core.signal import RATE
from demeanor.io.quantized import kept
from demeanor.words import networks
from demeanor.words.runtime import has_gpu, start
from demeanor.words.search import Decoder, Hypothesis, search
from demeanor.words.timing import timed_words
from demeanor.words.word import Heard, Word

FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
# Raise it whenever `networks` builds another graph.
_GRAPHS_VERSION = 1
_BEAM = 5
# Two signs mark a reading as invented: a low mean log probability, few tokens a second, Whisper's own doubt, a loop.
_UNSURE, _FEW_TOKENS, _NO_SPEECH = -1.0, 1.5, 0.6
_LEVEL = 0.07
_UNSPACED = ("zh", "yue", "ja", "th", "lo", "my", "km", "bo")


class Whisper:
    """`graphs` is how the names of the files that are made from the weights begin, folder and all."""

    def __init__(self, folder: Path, graphs: Path) -> None:
        from tokenizers import Tokenizer

        weights = folder / FILES[0]
        config, self._generation = (json.loads((folder / name).read_bytes()) for name in FILES[1:3])
        self._n_bands = config["num_mel_bins"]
        self._tokenizer = Tokenizer.from_file(str(folder / FILES[3])).compile()
        self._vocabulary = self._tokenizer.get_vocab()
        self._end = self._token("endoftext")
        self._languages = {
            name[2:-2]: token for name, token in self._generation.get("lang_to_id", {}).items()
        }
        gpu, heads = has_gpu(), self._generation["alignment_heads"]

        def graph(name: str, make: Callable[[], bytes]) -> Path:
            return kept(graphs.with_name(f"{graphs.name}-{name}-{_GRAPHS_VERSION}.onnx"), make)

        encoder = graph("gpu-encoder" if gpu else "encoder", partial(networks.encoder, weights, half=gpu))
        decoder = graph("decoder", partial(networks.decoder, weights, heads))
        self._encoder, self._decoder = start(encoder, gpu=gpu), start(decoder)

    def __call__(self, clips: Sequence[Floats], language: str | None) -> Heard:
        if language and language not in (known := self._languages or ["en"]):
            raise ModelError(
                f"This Whisper knows no language {language!r}.", f"Choose from: {', '.join(sorted(known))}."
            )
        each = (self._encoder(spectrum(clip, self._n_bands)[None]) for clip in clips)
        decoder = Decoder(self._decoder, [np.concatenate(parts) for parts in zip(*each, strict=True)])
        opening = np.exp(decoder.force(self._token("startoftranscript")))
        if self._languages:
            votes = np.array(list(map(len, clips))) @ opening
            language = language or max(self._languages, key=lambda code: votes[self._languages[code]])
            decoder.force(self._languages[language])
            decoder.force(self._token("transcribe"))
        first = self._token("notimestamps")
        forbidden = [token for token in self._generation["suppress_tokens"] if token < self._end]
        readings = search(decoder, first=first, end=self._end, forbidden=forbidden, width=_BEAM)
        words = [
            self._words(reading, clip, no_speech, spaced=language not in _UNSPACED)
            for reading, clip, no_speech in zip(readings, clips, opening[:, first - 1], strict=True)
        ]
        return Heard(language or "en", words)

    def _words(self, reading: Hypothesis, clip: Floats, no_speech: float, *, spaced: bool) -> list[Word]:
        tokens = reading.tokens
        # Repeats come cheaply to the decoder, so they neither fill a clip nor make a reading surer.
        n_new = 1 + len(set(pairwise(tokens)))
        unsure, few = reading.totals[-1] / n_new < _UNSURE, n_new < _FEW_TOKENS * len(clip) / RATE
        if sum([unsure, few, no_speech > _NO_SPEECH, tokens[-1] != self._end]) >= 2:
            return []
        # The last token takes whatever sound was not read.
        stream = self._tokenizer.decode_stream()
        pieces = [stream.step(token) or "" for token in tokens[:-1]] + [""]
        return list(timed_words(pieces, np.array(reading.attention), clip, spaced=spaced))

    def _token(self, name: str) -> int:
        return self._vocabulary[f"<|{name}|>"]


def spectrum(samples: Floats, n_bands: int) -> Floats:
    """Whisper's log mel spectrum of 30 s, shape (n_bands, 3000). Gain does not change it."""
    window, bands = filters(n_bands)
    level = samples * np.float32(_LEVEL / (samples.std() + 1e-12))
    padded = np.pad(np.pad(level, (0, 30 * RATE - len(samples))), len(window) // 2, "reflect")
    frames = np.fft.rfft(sliding_window_view(padded, len(window))[::HOP][:-1] * window)
    # In float32 the sums would vary with the number of threads, and int8 can turn that into another word.
    decades = np.log10(np.maximum((frames.real**2 + frames.imag**2) @ bands.astype(float), 1e-10))
    return np.ascontiguousarray(np.maximum(decades, decades.max() - 8).T / 4 + 1, np.float32)
