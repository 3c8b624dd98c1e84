"""What an encoder declares, and finding one with its weights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path

from demeanor.core.components import Citation, Registry
from demeanor.core.errors import ModelError
from demeanor.core.frames import Frames
from demeanor.encoders.speech import Speech
from demeanor.io.networks import SHIPPED, Download, Network


@dataclass(frozen=True)
class Encoder:
    """Turns one speaker's `Speech` into primitives, about a row a second.

    One that names a file of `weights` is given that network too, and a model folder carries a copy of it.
    """

    name: str
    encode: Callable[..., Frames]
    description: str
    """For a methods section: "Speech was represented by ..."."""
    _: KW_ONLY
    version: int = 1
    citation: Citation | None = None
    downloads: tuple[Download, ...] = ()
    weights: str | None = None
    outputs: tuple[str, ...] = ()
    """Those of its network's outputs that an earlier version's network lacks."""
    reads_words: bool = False
    """Whether it reads the turns' words. If so it is given no sound, and if not, no words."""
    network: Network | None = field(default=None, repr=False)

    def __call__(self, speech: Speech) -> Frames:
        return self.encode(speech, self.network) if self.network else self.encode(speech)

    @property
    def fingerprint(self) -> str:
        return f"{self.name}/{self.version}/{self.network.fingerprint if self.network else ''}"

    @property
    def downloaded(self) -> bool:
        return all(download.path().exists() for download in self.downloads)


ENCODERS = Registry[Encoder]("encoder")


def find_encoders(names: Iterable[str], folders: Sequence[Path] = ()) -> tuple[Encoder, ...]:
    """Each takes its weights from the first of `folders` that has them, or else from the package.

    Weights that were made for an earlier version are run by that version.
    """
    for folder in folders:
        if not any((folder / each.weights).exists() for each in ENCODERS.values() if each.weights):
            raise ModelError(
                f"{folder} holds no encoder.",
                "Name a folder written by `emotions train` or `manifold train`.",
            )
    return tuple(_with_network(ENCODERS.versions(name), folders) for name in dict.fromkeys(names))


def _with_network(versions: Sequence[Encoder], folders: Sequence[Path]) -> Encoder:
    newest = versions[0]
    if newest.weights is None:
        return newest
    for path in filter(Path.exists, (folder / newest.weights for folder in folders)):
        network = Network(path.read_bytes())
        for encoder in versions:
            if all(name in network.outputs for name in encoder.outputs):
                return replace(encoder, network=network)
    return replace(newest, network=Network((SHIPPED / newest.weights).read_bytes()))
