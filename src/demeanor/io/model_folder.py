"""A model on disk: JSON for its structure, safetensors for its arrays and ONNX for its networks. No pickle."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import numpy as safetensors

from demeanor.core.errors import ModelError
from demeanor.core.keys import key_of
from demeanor.io.networks import Network

FORMAT = "demeanor-model"
FORMAT_VERSION = 1
MAX_GIGABYTES = 4
_INDEX, _ARRAYS = "model.json", "arrays.safetensors"
_AGAIN = "Copy the whole folder again, or train the model again."


def write_model(value: object, folder: Path) -> None:
    """`value` is made of dataclasses, tuples, arrays, networks and whatever JSON holds."""
    arrays: dict[str, Any] = {}
    files: dict[str, bytes] = {}

    def pack(part: Any) -> Any:
        if isinstance(part, Network):
            files[name := f"network-{part.fingerprint}.onnx"] = part.graph
            return {"$network": name}
        if isinstance(part, np.ndarray):
            arrays[name := str(len(arrays))] = np.ascontiguousarray(part)
            return {"$array": name}
        if dataclasses.is_dataclass(part):
            fields = {field.name: pack(getattr(part, field.name)) for field in dataclasses.fields(part)}
            return {"$kind": type(part).__name__, **fields}
        return list(map(pack, part)) if isinstance(part, tuple) else part

    content = pack(value)
    files[_ARRAYS] = safetensors.save(arrays)
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    index = {"format": FORMAT, "format_version": FORMAT_VERSION, "files": hashes}
    index |= {"checksum": key_of(content), "content": content}
    for name, data in (files | {_INDEX: json.dumps(index, indent=1).encode()}).items():
        (folder / name).write_bytes(data)


def read_model(folder: Path, kinds: Iterable[type]) -> Any:
    """What `write_model` was given. Only dataclasses among `kinds` are ever built."""
    classes = {kind.__name__: kind for kind in kinds}

    def unpack(part: Any) -> Any:
        match part:
            case {"$network": name}:
                return Network(files[name])
            case {"$array": name}:
                return arrays[name]
            case {"$kind": name, **fields}:
                return classes[name](**{str(field): unpack(value) for field, value in fields.items()})
            case list():
                return tuple(map(unpack, part))
        return part

    if not (folder / _INDEX).is_file():
        raise ModelError(
            f"{folder} is not a model: it has no {_INDEX}.", "Name a folder written by `demeanor train`."
        )
    if sum(path.stat().st_size for path in folder.iterdir()) > MAX_GIGABYTES * 1e9:
        raise ModelError(
            f"{folder} is over the limit of {MAX_GIGABYTES} GB for a model.", "Check the folder."
        )
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        _check_format(folder, index)
        # The checksum is optional in this format.
        if index.get("checksum") not in (None, key_of(index["content"])):
            raise ValueError("The content has changed.")
        files = {name: _verified(folder / Path(name).name, digest) for name, digest in index["files"].items()}
        arrays = safetensors.load(files[_ARRAYS])
        return unpack(index["content"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{folder / _INDEX} is damaged.", _AGAIN) from error


def model_key(folder: Path) -> str:
    """Changes with anything in a model, as its index holds the hash of every other file."""
    return hashlib.sha256((folder / _INDEX).read_bytes()).hexdigest()


def _check_format(folder: Path, index: dict[str, Any]) -> None:
    if index.get("format") != FORMAT:
        raise ModelError(
            f"{folder} holds another program's model.", "Name a folder written by `demeanor train`."
        )
    if index["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{folder} was written by a newer demeanor.", "Upgrade demeanor.")


def _verified(path: Path, digest: str) -> bytes:
    if not path.is_file() or hashlib.sha256(data := path.read_bytes()).hexdigest() != digest:
        raise ModelError(f"{path} is missing or damaged.", _AGAIN)
    return data
