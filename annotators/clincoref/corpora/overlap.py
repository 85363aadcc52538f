"""Keeping held-out notes, and text cut from them, out of training."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from clincoref.corpora.formats import read_corpus
from clincoref.corpora.notes import Note

_RUN_LENGTH = 8
# Reports share boilerplate, so a few runs in common prove nothing.
_SHARED_PART = 0.2

log = logging.getLogger(__name__)


def read_without(paths: Iterable[Path], held_out: Iterable[Path]) -> list[Note]:
    """The notes in `paths`, less those that overlap a note in `held_out`."""
    held = [_word_runs(note.text) for path in held_out for note in read_corpus(path)]
    holders = defaultdict(list)
    for index, runs in enumerate(held):
        for run in runs:
            holders[run].append(index)

    def overlaps(note: Note) -> bool:
        runs = _word_runs(note.text)
        shared = Counter(index for run in runs if run in holders for index in holders[run])
        return any(count >= _SHARED_PART * min(len(runs), len(held[index])) for index, count in shared.items())

    notes = [note for path in paths for note in read_corpus(path)]
    kept = [note for note in notes if not (held and overlaps(note))]
    log.info("read %d notes, and left out %d that overlap held-out ones", len(notes), len(notes) - len(kept))
    return kept


def _word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + _RUN_LENGTH]) for start in range(max(len(words) - _RUN_LENGTH, 0) + 1)}
