"""What a recogniser declares, the Whisper models that OpenAI publishes, and finding one by name or folder."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache, partial
from pathlib import Path

from demeanor.core.citations import WHISPER
from demeanor.core.components import Citation, Registry
from demeanor.core.errors import ModelError
from demeanor.core.keys import key_of
from demeanor.core.options import AnyPath
from demeanor.io.homes import derived_home
from demeanor.io.networks import Download
from demeanor.words.whisper import FILES, Whisper
from demeanor.words.word import Hear


@dataclass(frozen=True)
class Recogniser:
    """Finds the words in speech. `load` is called before each batch of clips, so it should keep what it loads."""

    name: str
    load: Callable[[], Hear]
    description: str
    _: KW_ONLY
    version: int = 1
    citation: Citation | None = None
    downloads: tuple[Download, ...] = ()
    weights_key: str = ""
    """Changes with the weights, where the name and version do not fix them."""

    @property
    def fingerprint(self) -> str:
        return f"{self.name}/{self.version}/{self.weights_key}"


RECOGNISERS = Registry[Recogniser]("recogniser")


def find_recogniser(name: AnyPath) -> Recogniser:
    """A registered name comes before a folder of the same name, which `./small` reaches."""
    folder = Path(name).expanduser().resolve()
    if str(name) in RECOGNISERS or not folder.is_dir():
        return RECOGNISERS.find(str(name))
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise ModelError(
            f"{name} has no {' or '.join(missing)}.",
            "Name a folder that holds a Whisper model as Hugging Face's Transformers saves it.",
        )
    key = key_of(folder, [(stat.st_size, stat.st_mtime_ns) for stat in ((folder / f).stat() for f in FILES)])
    load = partial(_whisper, folder, derived_home() / key)
    return Recogniser(
        folder.name, load, f"the Whisper model {folder.name}", citation=WHISPER, weights_key=key
    )


@lru_cache(maxsize=1)
def _whisper(folder: Path, graphs: Path) -> Whisper:
    try:
        return Whisper(folder, graphs)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # Those of safetensors, tokenizers and ONNX Runtime share no other base.
        raise ModelError(
            f"{folder} cannot be run as a Whisper model: {error!r}.",
            "Delete the folder, and download or copy it again.",
        ) from error


def _publish(name: str, size: str, revision: str, *hashes: str) -> None:
    """`hashes` are those of `FILES`."""
    downloads = tuple(
        Download(f"openai/whisper-{size}", file, sha256, revision=revision)
        for file, sha256 in zip(FILES, hashes, strict=True)
    )

    def load() -> Whisper:
        if not all(download.path().exists() for download in downloads):
            raise ModelError(
                f"The recogniser {name} is not on this computer.",
                f"Run `demeanor download --transcribe {name}` once, on a network.",
            )
        folder = downloads[0].path().parent
        return _whisper(folder, folder / hashes[0][:16])

    RECOGNISERS.register(Recogniser(name, load, f"Whisper {size}", citation=WHISPER, downloads=downloads))


_publish(
    "tiny",
    "tiny",
    "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
    "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
    "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
)
_publish(
    "base",
    "base",
    "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
    "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
    "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
)
_publish(
    "small",
    "small",
    "973afd24965f72e36ca33b3055d56a652f456b4d",
    "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
    "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
    "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
)
_publish(
    "turbo",
    "large-v3-turbo",
    "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
    "c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a",
    "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c",
    "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd",
)
