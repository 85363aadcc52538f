"""The compiled dictionary: one SQLite file, mapped into memory and never written."""

import sqlite3
import weakref
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from clincoref.errors import SetupError
from clincoref.files import RESOURCES
from clincoref.terminology.facts import Code, Fact, IsA, Name, SemanticType, Term
from clincoref.terminology.prefixes import may_start_term

FOLDER = RESOURCES / "dictionary"
BUILT_IN = FOLDER / "built-in.sqlite"
FORMAT = 2

_REMEDY = "Build it with `clincoref dictionary OUTPUT ...`"
_COLUMNS = "id, code, name, tuis, semantic_group"
# A space sorts before any word, so the terms that go on from a key come straight after it.
_FROM_KEY = "SELECT key, concept FROM terms WHERE key >= ?1 AND key < ?1 || '!' ORDER BY key, concept"
# UNION visits a concept once, which ends any cycle.
_ANCESTORS = """
    WITH RECURSIVE line(number) AS (
        SELECT number FROM concepts WHERE id = ?1
        UNION SELECT parent FROM parents JOIN line ON child = number)
    SELECT id FROM line JOIN concepts USING (number) WHERE id != ?1"""


class Concept(NamedTuple):
    id: str
    cui: str
    """Empty where no source gives one."""
    scheme: str
    code: str
    name: str
    tuis: tuple[str, ...]
    group: str


class Entry(NamedTuple):
    concepts: tuple[Concept, ...]
    continues: bool
    """Whether a longer term starts with these words."""


_NOTHING = Entry((), False)


class Dictionary:
    """Terms, concepts and their IsA ancestry. `entry` and `ancestors` remember their latest answers."""

    def __init__(self, path: Path = BUILT_IN) -> None:
        self.path = Path(path).resolve()
        if not self.path.is_file():
            raise SetupError(f"{path}: no such dictionary file. {_REMEDY}")
        try:
            # As an immutable file it needs no lock or journal, and so no folder to write in.
            self._db = sqlite3.connect(f"{self.path.as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False)
            weakref.finalize(self, self._db.close)
            self._db.execute(f"PRAGMA mmap_size = {self.path.stat().st_size}")
            version, release = self._db.execute("SELECT format, release FROM about").fetchone()
            if version != FORMAT:
                raise SetupError(f"{path}: has format {version}, but this version reads format {FORMAT}. {_REMEDY}")
            self._prefixes: Any = self._db.blobopen("prefixes", "bits", 1, readonly=True)
        except sqlite3.Error as error:
            raise SetupError(f"{path}: not a compiled dictionary ({error}). {_REMEDY}") from None
        self.release: str = release
        self.entry = lru_cache(maxsize=1 << 17)(self._entry)
        self.ancestors = lru_cache(maxsize=1 << 13)(self._ancestors)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dictionary, (self.path,)

    def terms(self) -> Iterator[tuple[str, Concept]]:
        """Every term as its source spells it, in lower case, with its concept."""
        query = f"SELECT iif(text = '', key, text), {_COLUMNS} FROM terms JOIN concepts ON number = concept"
        return ((text, _concept(*row)) for text, *row in self._db.execute(query))

    def facts(self) -> Iterator[Fact]:
        """All that the dictionary holds, as a source for another."""
        for concept_id, code, name, tuis, _ in self._db.execute(f"SELECT {_COLUMNS} FROM concepts"):
            yield from (Name(concept_id, name), Code(concept_id, code))
            yield from (SemanticType(concept_id, tui) for tui in reversed(tuis.split()))
        yield from (Term(concept.id, text) for text, concept in self.terms())
        links = (
            "SELECT c.id, p.id FROM parents JOIN concepts c ON c.number = child JOIN concepts p ON p.number = parent"
        )
        yield from map(IsA._make, self._db.execute(links))

    def _entry(self, key: str) -> Entry:
        """What the dictionary has for a key made by `words.key_of`."""
        if not may_start_term(self._prefixes, key):
            return _NOTHING
        concepts: dict[int, Concept] = {}
        for found, number in self._db.execute(_FROM_KEY, (key,)):
            if found != key:
                return Entry(tuple(concepts.values()), True)
            if number not in concepts:
                concepts[number] = self._numbered(number)
        return Entry(tuple(concepts.values()), False) if concepts else _NOTHING

    def _numbered(self, number: int) -> Concept:
        return _concept(*self._db.execute(f"SELECT {_COLUMNS} FROM concepts WHERE number = ?", (number,)).fetchone())

    def _ancestors(self, concept_id: str) -> frozenset[str]:
        """The ids of all that the concept is a kind of, itself apart."""
        return frozenset(ancestor for (ancestor,) in self._db.execute(_ANCESTORS, (concept_id,)))


def _concept(concept_id: str, code: str, name: str, tuis: str, group: str) -> Concept:
    cui = "" if ":" in concept_id else concept_id
    scheme, _, code = (code if cui else concept_id).partition(":")
    return Concept(concept_id, cui, scheme, code, name, tuple(tuis.split()), group)
