"""The errors that users see. Their messages never hold note text, so they are safe to log."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class ClincorefError(Exception):
    """A fault with a known cause."""


class SetupError(ClincorefError):
    """A wrong call, descriptor, rule file or model: no note can be processed."""


class NoteError(ClincorefError):
    """One note cannot be processed."""


class TimeLimitError(NoteError):
    """One note took too long."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Say that `name` is not one of `choices`."""
    valid = sorted(choices)
    guess = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, valid, n=1))
    return f"unknown {what} '{name}'.{guess} Valid choices: {', '.join(valid) or 'none'}"


def safe_cause(error: Exception) -> str:
    """Describe any exception. A foreign one's message may quote the note, so only its class and place are given."""
    if isinstance(error, ClincorefError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.name} ({Path(frame.filename).name}, line {frame.lineno})"
