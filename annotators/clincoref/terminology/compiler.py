"""Compiling facts into a dictionary file. SQLite does the sorting on disk, so memory does not grow with the source."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from clincoref.errors import SetupError
from clincoref.terminology.dictionary import FORMAT
from clincoref.terminology.facts import Code, Fact, IsA, Name, SemanticType, Term
from clincoref.terminology.groups import SemanticGroups
from clincoref.terminology.prefixes import make_filter
from clincoref.terminology.words import LONGEST_TERM, key_of

_BATCH = 50_000
_SCHEMA = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
    PRAGMA staged.journal_mode = OFF; PRAGMA staged.synchronous = OFF; PRAGMA staged.cache_size = -200000;
    CREATE TABLE about(format INTEGER, release TEXT);
    CREATE TABLE prefixes(bits BLOB);
    CREATE TABLE concepts(number INTEGER PRIMARY KEY, id TEXT UNIQUE, code, name, tuis, semantic_group);
    -- The text is empty where it equals the key.
    CREATE TABLE terms(key TEXT, concept INTEGER, text TEXT, PRIMARY KEY (key, concept, text)) WITHOUT ROWID;
    CREATE TABLE parents(child INTEGER, parent INTEGER, PRIMARY KEY (child, parent)) WITHOUT ROWID;
    CREATE TABLE staged.known(id TEXT PRIMARY KEY, code DEFAULT '', name DEFAULT '', tuis DEFAULT '') WITHOUT ROWID;
    CREATE TABLE staged.spellings(id TEXT, text TEXT, key TEXT, layer INTEGER);
    CREATE TABLE staged.links(child TEXT, parent TEXT);
"""
_STAGE = {
    Term: "INSERT INTO spellings VALUES (?, ?, ?, ?)",
    Name: "INSERT INTO known(id, name) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET name = ?2",
    Code: "INSERT INTO known(id, code) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET code = ?2",
    # The latest type comes first, and so decides the group.
    SemanticType: """INSERT INTO known(id, tuis) VALUES (?1, ?2)
        ON CONFLICT DO UPDATE SET tuis = ?2 || replace(' ' || tuis, ' ' || ?2, '')""",
    IsA: "INSERT INTO links VALUES (?, ?)",
}
_NAME_THE_UNNAMED = """
    INSERT INTO known(id, name) SELECT id, text FROM spellings WHERE true ORDER BY rowid
    ON CONFLICT DO UPDATE SET name = excluded.name WHERE name = ''"""
_COMPILE = """
    INSERT INTO concepts(id, code, name, tuis, semantic_group)
        SELECT id, code, name, tuis, group_of(tuis) FROM known WHERE name != '' ORDER BY id;
    INSERT OR IGNORE INTO terms
        SELECT key, number, iif(lower(text) = key, '', lower(text)) FROM (
            SELECT key, number, text, layer, max(layer) OVER (PARTITION BY key) AS top
            FROM spellings JOIN concepts USING (id) WHERE semantic_group != '')
        WHERE layer = top ORDER BY 1, 2, 3;
    INSERT OR IGNORE INTO parents
        SELECT c.number, p.number FROM links JOIN concepts c ON c.id = child JOIN concepts p ON p.id = parent
        WHERE child != parent ORDER BY 1, 2;
"""
_HEAD = "SELECT min(number) FROM terms JOIN concepts ON number = concept WHERE key = ? AND semantic_group = ?"
_ADOPT_ORPHANS = """
    INSERT OR IGNORE INTO parents SELECT number, ?1 FROM concepts c WHERE semantic_group = ?2 AND number != ?1
    AND NOT EXISTS (SELECT 1 FROM parents JOIN concepts p ON p.number = parent
                    WHERE child = c.number AND p.semantic_group = ?2)"""
_WORD_COUNT = "SELECT sum(1 + length(key) - length(replace(key, ' ', ''))) FROM terms"
_COUNTS = """SELECT
    (SELECT count(*) FROM concepts WHERE semantic_group != ''), (SELECT count(*) FROM terms),
    (SELECT count(*) FROM parents), (SELECT count(*) FROM concepts WHERE semantic_group = '')"""
_ADDS_TERMS = "SELECT 1 FROM spellings JOIN concepts USING (id) WHERE layer = 1 AND semantic_group != '' LIMIT 1"


class Counts(NamedTuple):
    concepts: int
    terms: int
    links: int
    ungrouped: int
    """Concepts with no type in any group. They carry ancestry, but their terms are left out."""


def compile_dictionary(
    path: Path,
    facts: Iterable[Fact],
    release: str,
    *,
    base: Iterable[Fact] = (),
    groups: SemanticGroups | None = None,
    default_tui: str = "",
) -> Counts:
    """Write a dictionary, whole or not at all. A term in `facts` loses the meanings that it has in `base`."""
    groups = groups or SemanticGroups()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".clincoref-") as scratch:
            draft = Path(scratch, "draft")
            with closing(sqlite3.connect(draft)) as db:
                db.execute("ATTACH ? AS staged", (str(Path(scratch, "staged")),))
                db.executescript(_SCHEMA)
                db.execute("INSERT INTO about VALUES (?, ?)", (FORMAT, release))
                for layer, source in enumerate((base, facts)):
                    _stage(db, iter(source), layer)
                _compile(db, groups, default_tui)
                counts = Counts(*db.execute(_COUNTS).fetchone())
                db.commit()
                db.execute("VACUUM")
            draft.replace(path)
    except (OSError, sqlite3.OperationalError) as error:
        raise SetupError(f"{path}: cannot be written: {getattr(error, 'strerror', None) or error}") from None
    return counts


def _stage(db: sqlite3.Connection, facts: Iterator[Fact], layer: int) -> None:
    while batch := list(islice(facts, _BATCH)):
        rows: dict[type[Fact], list[Any]] = defaultdict(list)
        for fact in batch:
            if not isinstance(fact, Term):
                rows[type(fact)].append(fact)
            elif (key := key_of(fact.text)) and key.count(" ") < LONGEST_TERM:
                rows[Term].append((*fact, key, layer))
        for kind, values in rows.items():
            db.executemany(_STAGE[kind], values)


def _compile(db: sqlite3.Connection, groups: SemanticGroups, default_tui: str) -> None:
    db.create_function("group_of", 1, lambda tuis: groups.of(tuis.split()))
    db.execute(_NAME_THE_UNNAMED)
    if default_tui:
        db.execute("UPDATE known SET tuis = trim(? || ' ' || tuis) WHERE group_of(tuis) = ''", (default_tui,))
    db.executescript(_COMPILE)
    if not db.execute(_ADDS_TERMS).fetchone():
        raise SetupError(
            "the sources hold no term whose semantic type is in a group. "
            "Check the filters, or give untyped concepts a type with --default-type (T047 disease, T121 drug)"
        )
    for group, term in groups.heads.items():
        if head := db.execute(_HEAD, (key_of(term), group)).fetchone()[0]:
            db.execute(_ADOPT_ORPHANS, (head, group))
    bits = make_filter((key for (key,) in db.execute("SELECT key FROM terms")), db.execute(_WORD_COUNT).fetchone()[0])
    db.execute("INSERT INTO prefixes VALUES (?)", (bits,))
