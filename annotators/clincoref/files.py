"""Reading and writing files, and finding those that ship with the package."""

import os
import tomllib
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from clincoref.errors import ClincorefError, SetupError

RESOURCES = Path(__file__).parent / "resources"


def decode(data: bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, with its line ends as they are."""
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise ClincorefError("not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)


def read_text(path: Path) -> str:
    """The text of a descriptor, rule file or other part of the set-up."""
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except ClincorefError as error:
        raise SetupError(f"{path}: {error}") from None


def read_rules(path: Path) -> dict[str, Any]:
    """The content of a rule file in TOML."""
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path}: not valid TOML: {error}") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that a reader sees all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".clincoref-{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
