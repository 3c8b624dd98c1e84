"""A model on disk: JSON for its structure, safetensors for its arrays and ONNX for its networks. No pickle."""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import numpy as safetensors

from demeanor.core.components import package_of
from demeanor.core.errors import ModelError
from demeanor.core.keys import key_of
from demeanor.core.stored import Stored
from demeanor.encoders.encoder import ENCODERS, Encoder
from demeanor.io.networks import Network
from demeanor.models.migration import from_format_1
from demeanor.models.recipes import RECIPES

FORMAT = "demeanor-model"
FORMAT_VERSION = 2
MAX_GIGABYTES = 4
FILES = _INDEX, _ARRAYS = "model.json", "arrays.safetensors"
_AGAIN = "Copy the whole folder again, or train the model again."


def write_model(value: object, folder: Path) -> None:
    """`value` is `Stored`, and may hold encoders."""
    kinds = {cls: kind for kind, cls in Stored.kinds.items()}
    arrays: dict[str, Any] = {}
    files: dict[str, bytes] = {}

    def pack(part: Any) -> Any:
        if isinstance(part, Network):
            files[name := f"network-{part.fingerprint}.onnx"] = part.graph
            return {"$network": name}
        if isinstance(part, np.ndarray):
            arrays[name := str(len(arrays))] = np.ascontiguousarray(part)
            return {"$array": name}
        if isinstance(part, Encoder):
            named = {"$encoder": part.name, "version": part.version, "network": pack(part.network)}
            return named | _origin(getattr(part.encode, "func", part.encode))
        if isinstance(part, Stored):
            if type(part) not in kinds or not dataclasses.is_dataclass(part):
                raise ModelError(
                    f"{type(part).__name__} cannot be saved, as a model folder holds no pickles.",
                    "Use `evaluate` with this recipe, or give it a model that declares a kind: see docs/python.md.",
                )
            fields = {field.name: pack(getattr(part, field.name)) for field in dataclasses.fields(part)}
            return {"$kind": kinds[type(part)], **fields} | _origin(type(part))
        return list(map(pack, part)) if isinstance(part, tuple) else part

    content = pack(value)
    files[_ARRAYS] = safetensors.save(arrays)
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    index = {"format": FORMAT, "format_version": FORMAT_VERSION, "files": hashes}
    index |= {"checksum": key_of(content), "content": content}
    for name, data in (files | {_INDEX: json.dumps(index, indent=1).encode()}).items():
        (folder / name).write_bytes(data)


def read_model(folder: Path) -> Any:
    """What `write_model` was given. Only classes that declare a kind are ever built."""

    def unpack(part: Any) -> Any:
        match part:
            case {"$package": package, **own}:
                _require(package, own, folder)
                return unpack(own)
            case {"$encoder": name, "version": version, "network": network}:
                return dataclasses.replace(ENCODERS.find(name, version), network=unpack(network))
            case {"$network": name}:
                return Network(files[name])
            case {"$array": name}:
                return arrays[name]
            case {"$kind": name, **fields}:
                return Stored.kinds[name](**{str(field): unpack(value) for field, value in fields.items()})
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
        # The checksum is optional in format 1.
        if index.get("checksum") not in (None, key_of(index["content"])):
            raise ValueError("The content has changed.")
        files = {name: _verified(folder / Path(name).name, digest) for name, digest in index["files"].items()}
        arrays = safetensors.load(files[_ARRAYS])
        content = index["content"]
        return unpack(from_format_1(content, arrays) if index["format_version"] == 1 else content)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{folder / _INDEX} is damaged.", _AGAIN) from error


def model_key(folder: Path) -> str:
    """Changes with anything in a model, as its index holds the hash of every other file."""
    return hashlib.sha256((folder / _INDEX).read_bytes()).hexdigest()


def _origin(part: Any) -> dict[str, str]:
    return {} if part.__module__.startswith("demeanor.") else {"$package": package_of(part.__module__)}


def _require(package: str, part: Any, folder: Path) -> None:
    ENCODERS.load_plugins()
    RECIPES.load_plugins()
    if part.get("$kind") not in Stored.kinds and part.get("$encoder") not in ENCODERS:
        raise ModelError(
            f"The model in {folder} needs the package {package}.", "Install it, and run this again."
        )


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
