"""ELAN's annotation format."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from demeanor.core.errors import RecordingError
from demeanor.core.turns import Turn
from demeanor.io.cells import to_number
from demeanor.io.text import parse_xml, read_text
from demeanor.io.turns.source import checked
from demeanor.io.turns.tiers import Tier, from_tier

_SAVE_AGAIN = "Open it in ELAN and save it again."
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Not the system's own table, so that the same turns give the same file anywhere.
_MEDIA_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime", ".mpg": "video/mpeg"}
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def read_eaf(path: Path, recording: str) -> list[Turn]:
    try:
        root = parse_xml(read_text(path, RecordingError).lstrip())
    except (SyntaxError, ValueError) as error:
        raise RecordingError(f"{path.name} is not valid XML: {error}.", _SAVE_AGAIN) from error
    if root.tag != "ANNOTATION_DOCUMENT":
        raise RecordingError(f"{path.name} is not an ELAN file.", _SAVE_AGAIN)
    origin = _origin(root, recording)
    times = {
        slot.get("TIME_SLOT_ID", ""): (to_number(value) + origin) / 1000
        for slot in root.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    turns = []
    for tier in root.iter("TIER"):
        if not tier.get("PARENT_REF"):
            name = tier.get("TIER_ID", "")
            labels = _labels(tier, times, f"{path.name}, tier {name!r}")
            turns += from_tier(name, labels, speaker=tier.get("PARTICIPANT", ""))
    return turns


def _origin(root: Element, recording: str) -> float:
    """The millisecond of this recording at which ELAN's clock starts."""
    media = list(root.iter("MEDIA_DESCRIPTOR"))
    ours = [link for link in media if PurePosixPath(unquote(link.get("MEDIA_URL", ""))).stem == recording]
    return next((to_number(link.get("TIME_ORIGIN") or "0") for link in ours + media), 0.0)


def _labels(tier: Element, times: dict[str, float], place: str) -> Iterator[Turn]:
    """Annotations that meet at an unaligned slot make one turn."""
    start, said = None, []
    for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
        opening, closing = (times.get(annotation.get(f"TIME_SLOT_REF{n}", "")) for n in (1, 2))
        if (opening is None) == (start is None):
            break
        start = opening if start is None else start
        said.append(annotation.findtext("ANNOTATION_VALUE", ""))
        if start is not None and closing is not None:
            yield checked(place, start, closing, "", " ".join(said))
            start, said = None, []
    else:
        if start is None:
            return
    raise RecordingError(f"{place}: an annotation is not aligned with the audio.", "Give it times in ELAN.")


def format_eaf(tiers: list[Tier], media: Path, folder: Path) -> str:
    """`folder` is where the file will lie; ELAN finds media that moved along with it."""
    # The recording's date, so that the same turns give the same file.
    date = datetime.fromtimestamp(media.stat().st_mtime if media.exists() else 0, UTC).isoformat(
        timespec="seconds"
    )
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="demeanor", DATE=date, FORMAT="3.0", VERSION="3.0")
    root.set(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    kind = _MEDIA_TYPES.get(media.suffix.lower(), "unknown")
    link = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=media.resolve().as_uri(), MIME_TYPE=kind)
    with suppress(ValueError):  # On Windows there is no relative path to another drive.
        link.set("RELATIVE_MEDIA_URL", "./" + Path(os.path.relpath(media, folder)).as_posix())
    order = SubElement(root, "TIME_ORDER")

    def slot(seconds: float) -> str:
        name = f"ts{len(order) + 1}"
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(seconds * 1000)))
        return name

    for name, speaker, labels in tiers:
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="speech", PARTICIPANT=speaker, TIER_ID=name)
        for start, end, _, text in labels:
            slots = {"TIME_SLOT_REF1": slot(start), "TIME_SLOT_REF2": slot(end)}
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                slots,
                ANNOTATION_ID=f"a{len(order) // 2}",
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = text
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(order) // 2)
    order[:] = sorted(order, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="speech", TIME_ALIGNABLE="true")
    ElementTree.indent(root)
    document = _NOT_IN_XML.sub(" ", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'
