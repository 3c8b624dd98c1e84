"""ELAN's annotation format."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from demeanor.core.errors import RecordingError
from demeanor.core.recording import Stretch
from demeanor.core.turns import Turn
from demeanor.io.cells import to_number
from demeanor.io.text import parse_xml, read_text
from demeanor.io.turns.source import TurnFile
from demeanor.io.turns.tiers import Tier

_SAVE_AGAIN = "Open it in ELAN and save it again."
_MOST_GENERATIONS = 8
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Not the system's own table, so that the same turns give the same file anywhere.
_MEDIA_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime", ".mpg": "video/mpeg"}
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def read_eaf(file: TurnFile) -> list[Tier]:
    """If the file has no `recording`, it gains that of its media."""
    name = file.path.name
    try:
        root = parse_xml(read_text(file.path, RecordingError).lstrip())
    except (SyntaxError, ValueError) as error:
        raise RecordingError(f"{name} is not valid XML: {error}.", _SAVE_AGAIN) from error
    if root.tag != "ANNOTATION_DOCUMENT":
        raise RecordingError(f"{name} is not an ELAN file.", _SAVE_AGAIN)
    links = root.iter("MEDIA_DESCRIPTOR")
    origins = {
        PurePosixPath(unquote(link.get("MEDIA_URL", ""))).stem: link.get("TIME_ORIGIN") for link in links
    }
    file.recording = file.recording or max(filter(file.path.stem.__contains__, origins), key=len, default="")
    # The millisecond of this recording at which ELAN's clock starts.
    origin = to_number(origins.get(file.recording, next(iter(origins.values()), None)) or "0")
    times = {
        slot.get("TIME_SLOT_ID", ""): (to_number(value) + origin) / 1000
        for slot in root.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    spans: dict[str, Stretch] = {}
    tiers = [
        Tier(
            " ".join(tier.get("TIER_ID", "").split()),
            " ".join(tier.get("PARTICIPANT", "").split()),
            _aligned(file, tier, times, spans),
            parent=tier.get("PARENT_REF", ""),
            rater=tier.get("ANNOTATOR", ""),
        )
        for tier in root.findall("TIER")
    ]
    parents = {
        ref.get("ANNOTATION_ID", ""): ref.get("ANNOTATION_REF", "") for ref in root.iter("REF_ANNOTATION")
    }
    for tier, element in zip(tiers, root.findall("TIER"), strict=True):
        tier.labels.extend(_referring(element, parents, spans))
    speakers = {tier.name: tier.speaker for tier in tiers}
    return [tier._replace(speaker=tier.speaker or speakers.get(tier.parent, "")) for tier in tiers]


def _aligned(file: TurnFile, tier: Element, times: dict[str, float], spans: dict[str, Stretch]) -> list[Turn]:
    """Annotations that meet at an unaligned slot make one label. `spans` gains their times by id."""
    place = f"{file.path.name}, tier {tier.get('TIER_ID', '')!r}"
    labels, run, start, unaligned = [], list[Element](), None, False
    for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
        opening, closing = (times.get(annotation.get(f"TIME_SLOT_REF{n}", "")) for n in (1, 2))
        unaligned |= (opening is None) == (start is None)
        start, run = (start, run) if opening is None else (opening, [])
        run.append(annotation)
        if start is not None and closing is not None:
            said = " ".join(part.findtext("ANNOTATION_VALUE", "") for part in run)
            for label in file.turn(place, start, closing, "", said):
                labels.append(label)
                spans |= {part.get("ANNOTATION_ID", ""): label[:2] for part in run}
            start, run = None, []
    if (unaligned or start is not None) and not tier.get("PARENT_REF"):
        file.fault(f"{place}: an annotation is not aligned with the audio.", "Give it times in ELAN.")
    return labels


def _referring(tier: Element, parents: dict[str, str], spans: dict[str, Stretch]) -> list[Turn]:
    """Annotations that take their times from a parent, which may take them from its own."""
    texts = defaultdict(list)
    for ref in tier.iter("REF_ANNOTATION"):
        parent = ref.get("ANNOTATION_REF", "")
        for _ in range(_MOST_GENERATIONS):
            parent = parents.get(parent, parent)
        texts[parent].append(ref.findtext("ANNOTATION_VALUE", ""))
    timed = (key for key in texts if key in spans)
    return [Turn(*spans[key], "", " ".join(" ".join(texts[key]).split())) for key in timed]


def format_eaf(tiers: list[Tier], media: Path | None, folder: Path) -> str:
    """`folder` is where the file will lie; ELAN finds media that moved along with it."""
    # The recording's date, so that the same turns give the same file.
    modified = media.stat().st_mtime if media and media.exists() else 0
    date = datetime.fromtimestamp(modified, UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="demeanor", DATE=date, FORMAT="3.0", VERSION="3.0")
    root.set(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media:
        kind = _MEDIA_TYPES.get(media.suffix.lower(), "unknown")
        link = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=media.resolve().as_uri(), MIME_TYPE=kind)
        with suppress(ValueError):  # On Windows there is no relative path to another drive.
            link.set("RELATIVE_MEDIA_URL", "./" + Path(os.path.relpath(media, folder)).as_posix())
    order = SubElement(root, "TIME_ORDER")

    def slot(seconds: float) -> str:
        name = f"ts{len(order) + 1}"
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(seconds * 1000)))
        return name

    for name, speaker, labels, *_ in tiers:
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="speech", PARTICIPANT=speaker, TIER_ID=name)
        for start, end, _, text in labels:
            slots = {"TIME_SLOT_REF1": slot(start), "TIME_SLOT_REF2": slot(end)}
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", slots)
            annotation.set("ANNOTATION_ID", f"a{len(order) // 2}")
            SubElement(annotation, "ANNOTATION_VALUE").text = text
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(order) // 2)
    order[:] = sorted(order, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="speech", TIME_ALIGNABLE="true")
    ElementTree.indent(root)
    document = _NOT_IN_XML.sub(" ", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'
