"""A static site to review: an index, a page for each note, and a timeline for each patient."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from clincoref.coref.mention import Mention
from clincoref.errors import SetupError
from clincoref.evaluation.mistakes import Mistake
from clincoref.files import write_atomically
from clincoref.patients.joining import Entity
from clincoref.patients.notes import KINDS, ResolvedNote, Tie
from clincoref.patients.rows import EntityRow, MentionRow, Patient, mention_row
from clincoref.review.gold import Gold
from clincoref.review.nesting import nest
from clincoref.review.templates import render

_PAGES = ("note-*.html", "patient-*.html")


class _Followed(NamedTuple):
    """The entity on the patient's timeline that a mention belongs to."""

    row: EntityRow
    number: int
    join: Tie | None


@dataclass(eq=False)
class _Mark:
    """A mention, an error, or both."""

    begin: int
    end: int
    row: MentionRow | None = None
    chain: int = 0
    """0 for a mention that is alone in its note."""
    followed: _Followed | None = None
    mistake: Mistake | None = None


class _NoteEntry(NamedTuple):
    name: str
    day: str
    chains: int
    errors: int | None


def write_report(patients: Iterable[Patient], output: Path, gold: Gold | None = None) -> Counter[str]:
    """Returns how many patients and notes there are and, with gold, how many errors of each class."""
    counts: Counter[str] = Counter(patients=0, notes=0)
    index, written = [], set()

    def write(name: str, template: str, **values: object) -> None:
        write_atomically(output / name, render(template, page=page_name, kinds=KINDS, **values).encode())
        written.add(name)

    try:
        for patient in patients:
            timeline = _timeline(patient)
            followed = dict(_followed(timeline))
            entries = []
            for number, note in enumerate(patient.notes):
                errors = gold.mistakes_in(note) if gold else None
                marks, chains = _marks(note, followed, errors or [])
                values = {"note": note, "marks": marks, "chains": chains, "errors": errors, "position": number}
                write(
                    page_name("note", note.name), "note.html", patient=patient, pieces=nest(note.text, marks), **values
                )
                entries.append(_NoteEntry(note.name, note.day, len(chains), None if errors is None else len(errors)))
                counts.update(mistake.error.replace("_", " ") for mistake in errors or ())
                counts.update(["notes", *["notes without gold"] * (bool(gold) and errors is None)])
            if patient.name:
                values = {"timeline": timeline, "places": _places(patient.notes)}
                write(page_name("patient", patient.name), "patient.html", patient=patient, **values)
                counts["patients"] += 1
            index.append((patient.name, entries))
        write("index.html", "index.html", index=index, counts=counts, gold=gold)
        # The page of a note that has since been withdrawn must not stay behind.
        for stale in (path for pattern in _PAGES for path in output.glob(pattern) if _is_stale(path, written)):
            stale.unlink()
    except OSError as error:
        raise SetupError(f"cannot write to {output}: {error.strerror}") from None
    return counts


def page_name(kind: str, name: str) -> str:
    """The same in every run, whatever characters the name has. A browser's history then holds no patient's id."""
    return f"{kind}-{sha256(name.encode()).hexdigest()[:16]}.html"


def _is_stale(path: Path, written: set[str]) -> bool:
    if path.name in written:
        return False
    with path.open("rb") as page:
        return b'<meta name="generator" content="clincoref">' in page.read(200)


def _timeline(patient: Patient) -> list[tuple[EntityRow, Entity]]:
    """What is mentioned twice, and every problem that is not denied. The most persistent of each kind come first."""
    shown = [
        (row, entity)
        for row, entity in zip(patient.entities, patient.things, strict=True)
        if patient.name and (row.mentions > 1 or (row.kind == "problem" and row.assertion != "negated"))
    ]
    return sorted(shown, key=lambda pair: (KINDS.index(pair[0].kind), -pair[0].notes, -pair[0].mentions))


def _followed(timeline: list[tuple[EntityRow, Entity]]) -> Iterator[tuple[Mention, _Followed]]:
    for row, entity in timeline:
        for _, chain, join in entity.appearances:
            for mention in chain.mentions:
                yield mention, _Followed(row, entity.number, join if mention is chain.mentions[0] else None)


def _marks(
    note: ResolvedNote, followed: dict[Mention, _Followed], errors: list[Mistake]
) -> tuple[list[_Mark], list[list[_Mark]]]:
    """All marks, and those of each chain."""
    marks: dict[tuple[int, int], _Mark] = {}
    chains: list[list[_Mark]] = []
    for chain in note.chains:
        number = len(chains) + 1 if len(chain.mentions) > 1 else 0
        members = [
            _Mark(m.begin, m.end, mention_row(note, m, chain.kind, note.ties.get(m)), number, followed.get(m))
            for m in chain.mentions
            if number or m in followed
        ]
        marks |= {(mark.begin, mark.end): mark for mark in members}
        if number:
            chains.append(members)
    for mistake in errors:
        marks.setdefault(mistake.span, _Mark(*mistake.span)).mistake = mistake
    return sorted(marks.values(), key=lambda mark: (mark.begin, -mark.end)), chains


def _places(notes: list[ResolvedNote]) -> dict[str, float]:
    """Where each dated note lies between the first and the last, from 0 to 1."""
    days = {note.name: note.date.day for note in notes if note.date.day}
    first, last = min(days.values(), default=date.min), max(days.values(), default=date.min)
    return {name: (day - first).days / max((last - first).days, 1) for name, day in days.items()}
