"""The table of encoders, and finding their weights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from demeanor.core.errors import ModelError
from demeanor.core.frames import Frames
from demeanor.encoders import manifold, paper, tone, whisper, words
from demeanor.encoders.speech import Speech
from demeanor.io.networks import SHIPPED, Network

VERSION = "2"
"""Changes when the same weights would give other primitives, which retires what is cached."""

# Name: the function, and the file that holds its network.
ENCODERS: dict[str, tuple[Callable[..., Frames], str | None]] = {
    "tone": (tone.tone, "tone.onnx"),
    "whisper": (whisper.whisper, "whisper.onnx"),
    **{f"er{depth}": (partial(paper.layer, depth=depth), "er.onnx") for depth in range(5)},
    "er-unbroken": (paper.unbroken, "er.onnx"),
    "ec": (paper.decisions, "er.onnx"),
    **{f"lld420-{s}s": (partial(manifold.functionals, window_seconds=s), None) for s in manifold.WINDOWS},
    **{
        f"manifold-{s}s": (partial(manifold.manifold, window_seconds=s), f"manifold-{s}s.onnx")
        for s in manifold.WINDOWS
    },
    "words": (words.words, None),
}


@dataclass(frozen=True)
class Encoder:
    """Turns one speaker's speech into primitives."""

    name: str
    network: Network | None
    version: str = "1"
    """The `VERSION` that it was made under. Model folders that do not say were made under the first."""

    def __call__(self, speech: Speech) -> Frames:
        encode, _ = ENCODERS[self.name]
        return encode(speech, self.network) if self.network else encode(speech)

    @property
    def file(self) -> str | None:
        return ENCODERS[self.name][1]

    @property
    def fingerprint(self) -> str:
        return f"{self.name}/{VERSION}/{self.network.fingerprint if self.network else ''}"


def find_encoders(names: Iterable[str], folders: Sequence[Path] = ()) -> tuple[Encoder, ...]:
    """Each takes its weights from the first of `folders` that has them, or else from the package."""
    for folder in folders:
        if not any((folder / file).exists() for _, file in ENCODERS.values() if file):
            raise ModelError(
                f"{folder} holds no encoder.",
                "Name a folder written by `emotions train` or `manifold train`.",
            )
    return tuple(_find(name, [*folders, SHIPPED]) for name in dict.fromkeys(names))


def _find(name: str, folders: Sequence[Path]) -> Encoder:
    if name not in ENCODERS:
        raise ModelError(f"There is no encoder called {name!r}.", f"Choose from: {', '.join(ENCODERS)}.")
    file = ENCODERS[name][1]
    if file is None:
        return Encoder(name, None, VERSION)
    return Encoder(
        name, Network(next(path for f in folders if (path := f / file).exists()).read_bytes()), VERSION
    )
