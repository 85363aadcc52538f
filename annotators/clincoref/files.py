"""Reading and writing files, and finding those that ship with the package."""

import gzip
import math
import os
import re
import tomllib
import zlib
from pathlib import Path
from typing import IO, Any, cast

from charset_normalizer import from_bytes

from clincoref.errors import ClincorefError, SetupError

RESOURCES = Path(__file__).parent / "resources"
DAMAGED = (gzip.BadGzipFile, EOFError, zlib.error)
"""What reading a bad gzip file raises."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


def encoding_of(data: bytes) -> str:
    """The first of UTF-8, UTF-16 with a mark, and Windows-1252 that fits.

    Left to judge which reading looks likeliest, charset-normalizer misreads short notes and noisy scans.
    """
    matches = from_bytes(data, steps=1, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    for encoding in _ENCODINGS:
        if any(encoding in match.could_be_from_charset for match in matches):
            return encoding
    raise ClincorefError("not text in UTF-8, UTF-16 or Windows-1252")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a file, with its line ends as they are."""
    try:
        text = data.decode(encoding or encoding_of(data)).removeprefix("\ufeff")
    except UnicodeError:
        raise ClincorefError(f"not text in {encoding}") from None
    if len(_CONTROL.findall(start := text[:4096])) > max(4, len(start) // 20):
        raise ClincorefError("not text: it is binary, or UTF-16 without a byte order mark")
    return text


def unzipped_name(name: str) -> str:
    return name[:-3] if name.lower().endswith(".gz") else name


def suffix_of(name: str) -> str:
    """In lower case, and looking past .gz."""
    return Path(unzipped_name(name)).suffix.lower()


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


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


def write_atomically(path: Path, data: bytes, scratch: Path | None = None) -> None:
    """Write a file so that a reader sees all of it or none. Until it is whole, it lies in `scratch`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = (scratch or path.parent) / f".clincoref-{os.getpid()}.partial"
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
