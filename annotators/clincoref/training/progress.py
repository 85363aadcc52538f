"""Progress bars, shown only on a terminal. The log names each step wherever it goes."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(notes: Iterable[Item], doing: str) -> Iterable[Item]:
    return tqdm(notes, desc=doing, unit="note", leave=False, disable=None)
