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


def _scorer(old: dict[Any, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    unit = "stretch" if old["stretch_seconds"] else "speaker" if old["per_speaker"] else "recording"
    limits = np.transpose(arrays[old.pop("limits")["$array"]]).tolist()
    codes = [
        {"$kind": "code", "name": name, "kind": {"$kind": "scale", "low": low, "high": high}, "unit": unit}
        for name, (low, high) in zip(old.pop("codes"), limits, strict=True)
    ]
    widths = old.pop("half_widths")
    scope = {name: old.pop(name) for name in ("least_speech_seconds", "needs_words")}
    return {
        "$kind": "scorer",
        "options": {},
        "codes": codes,
        "reasons": ["It was judged by demeanor 0.1.0, which did not allow for confounds."] * len(codes),
        "column_verdicts": old["verdicts"],
        "calibration": {"$kind": "calibration", "below": widths, "above": widths, "leanings": widths},
        "scope": {"$kind": "scope", "familiarity": [old.pop("familiarity")], **scope},
        **old,
    }
