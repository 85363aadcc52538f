"""Weights on disk: NAME.json describes them and NAME.npz holds the arrays. Neither can run code."""

import hashlib
import io
import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from clincoref.errors import SetupError
from clincoref.files import RESOURCES, read_text, write_atomically

Array: TypeAlias = NDArray[Any]

FORMAT = 1
DEFAULT_MODEL = RESOURCES / "models/default"


class Weights(NamedTuple):
    description: dict[str, Any]
    arrays: dict[str, Array]


def save_weights(folder: Path, name: str, description: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)  # type: ignore[arg-type]
    write_atomically(folder / f"{name}.npz", packed.getvalue())
    header = {"format": FORMAT, "version": _version(packed.getvalue()), **description}
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in header.items())
    write_atomically(folder / f"{name}.json", f"{{\n{lines}\n}}\n".encode())


def load_weights(folder: Path, name: str) -> Weights:
    path = folder / f"{name}.json"
    if not path.is_file():
        raise SetupError(f"{folder} is not a model: it has no {path.name}. Build one with `clincoref train`")
    try:
        description = json.loads(read_text(path))
        if (found := description.get("format")) != FORMAT:
            raise SetupError(f"{path} has format {found}, and this release of clincoref reads format {FORMAT}")
        packed = path.with_suffix(".npz").read_bytes()
        if _version(packed) != description["version"]:
            raise SetupError(f"{path.with_suffix('.npz')} is damaged, or is not the one that {path.name} describes")
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            return Weights(description, dict(arrays))
    except (OSError, ValueError, BadZipFile) as error:
        raise SetupError(f"{path}: the model cannot be read: {error}") from None


def require_features(folder: Path, needed: Iterable[str], known: Collection[str]) -> None:
    if missing := [name for name in needed if name not in known]:
        raise SetupError(f"{folder}: the model uses features that this release lacks: {', '.join(missing)}")


def _version(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:12]
