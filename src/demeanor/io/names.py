"""The names of recordings and people, however they are written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

from demeanor.core.names import spelled

_SOUND = (
    ".aac .ac3 .aif .aifc .aiff .amr .au .caf .dss .flac .m4a .m4b .mka .mp2 .mp3 .oga .ogg .opus .qta .sph "
    ".w64 .wav .wma"
)
_VIDEO = ".3gp .asf .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv"
CLOSED = frozenset({".ds2", ".dvf", ".msv"})
"""Dictation formats that only their makers' programs decode."""
MEDIA = frozenset(f"{_SOUND} {_VIDEO}".split()) | CLOSED
NOT_A_FILE_NAME = re.compile(r'[/\\:*?"<>|\0-\x1f]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
"""As Windows has it, since results are passed from one system to another."""
PER_PERSON = ".speakers"
"""A folder named `c012.speakers` is the recording `c012`, with a file per person, named for that person."""
ROLES_FILE = "roles.csv"
_OF_FILES = MEDIA | {".eaf", ".textgrid", ".opf", PER_PERSON}


def is_hidden(name: str) -> bool:
    """Whether the file is the system's, or the lock that Office keeps beside an open one."""
    return name.startswith((".", "~$"))


def recording_id(written: str) -> str:
    r"""`D:\study\c01.wav` is the recording `c01`, while `12/3` and `c01.pre` are ids as they stand."""
    written = unquote(written) if "://" in written else written.strip('"')
    name = re.split(r"[/\\]", written)[-1]
    stem, dot, suffix = name.rpartition(".")
    if stem and dot + suffix.lower() in _OF_FILES:
        return stem
    return name if name and re.match(r"([A-Za-z]:|\.\.?|~)?[/\\]|.*\\", written) else written


def one_spelling(names: Sequence[str]) -> list[str]:
    """Names that differ only in case, spacing or a full stop all take their commonest form."""
    usual: dict[str, str] = {}
    forms = {name: " ".join(name.split()) for name, _ in Counter(names).most_common()}
    forms = {
        name: usual.setdefault(spelled(unicodedata.normalize("NFKC", form)).rstrip(".") or form, form)
        for name, form in forms.items()
    }
    return [forms[name] for name in names]
