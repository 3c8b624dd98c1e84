"""Model folders of format 1, whose parts were known by the names of their classes."""

from typing import Any

import numpy as np

_KINDS = {
    "BlendModel": "blend",
    "Familiarity": "familiarity",
    "LinearModel": "linear",
    "NeighbourModel": "neighbours",
    "Pooled": "pooled",
    "Reading": "reading",
    "SequenceModel": "sequence",
    "Space": "space",
    "Timing": "timing",
}


def from_format_1(part: Any, arrays: dict[str, Any]) -> Any:
    """The content of model.json, as format 2 has it."""
    match part:
        case list():
            return [from_format_1(each, arrays) for each in part]
        case {"$kind": "Encoder", "name": name, "network": network}:
            return {"$encoder": name, "version": 1, "network": network}
        case {"$kind": kind, **stored}:
            fields = {name: from_format_1(value, arrays) for name, value in stored.items()}
            return _scorer(fields, arrays) if kind == "Scorer" else {"$kind": _KINDS[kind], **fields}
    return part


def _scorer(fields: dict[Any, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    unit = "stretch" if fields["stretch_seconds"] else "speaker" if fields["per_speaker"] else "recording"
    limits = np.transpose(arrays[fields.pop("limits")["$array"]]).tolist()
    codes = [
        {"$kind": "code", "name": name, "kind": {"$kind": "scale", "low": low, "high": high}, "unit": unit}
        for name, (low, high) in zip(fields.pop("codes"), limits, strict=True)
    ]
    return {"$kind": "scorer", "codes": codes, **fields}
