"""Finding each gold note's counterpart in a system's output, and putting both on the same offsets."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

from clincoref.corpora.notes import CHARACTER, WORD, GoldMention, Note, check_ids_differ, some_of
from clincoref.errors import SetupError

Unpaired = Literal["refuse", "skip", "empty"]

log = logging.getLogger(__name__)


def pair_notes(gold: Sequence[Note], system: Sequence[Note], unpaired: Unpaired = "refuse") -> list[tuple[Note, Note]]:
    """Pairs in the gold's order. The system's note comes with the gold's text and offsets."""
    for side, notes in (("the gold", gold), ("the system output", system)):
        check_ids_differ(notes, side)
        if raw := [note.id for note in notes if note.chains is None]:
            raise SetupError(f"{side} has notes with no labels: {some_of(raw)}")
    partners: dict[str, Note] = {}
    lone_gold, lone_system = list(gold), list(system)
    for key in (_id, _file_name, _characters):
        these, those = _unique_by(key, lone_gold), _unique_by(key, lone_system)
        partners |= {these[value].id: those[value] for value in these.keys() & those.keys()}
        taken = {note.id for note in partners.values()}
        lone_gold = [note for note in lone_gold if note.id not in partners]
        lone_system = [note for note in lone_system if note.id not in taken]
    _report_unpaired(lone_gold, lone_system, unpaired)
    if not partners:
        raise SetupError("the gold and the system output have no note in common")
    if unpaired == "empty":
        partners |= {note.id: note._replace(chains=[]) for note in lone_gold}
    return [(note, _on_text_of(note, partners[note.id])) for note in gold if note.id in partners]


def _id(note: Note) -> str:
    return note.id


def _file_name(note: Note) -> str:
    return note.id.rpartition("/")[2].removesuffix(".txt")


def _characters(note: Note) -> str:
    return "".join(WORD.findall(note.text))


def _unique_by(key: Callable[[Note], str], notes: list[Note]) -> dict[str, Note]:
    groups = defaultdict(list)
    for note in notes:
        groups[key(note)].append(note)
    return {value: group[0] for value, group in groups.items() if len(group) == 1}


def _report_unpaired(gold: list[Note], system: list[Note], unpaired: Unpaired) -> None:
    sides = (
        ("the gold", gold, "scored as having no chains" if unpaired == "empty" else "left out"),
        ("the system output", system, "left out"),
    )
    findings = [
        (f"notes only in {side}: {some_of([note.id for note in notes])}", fate) for side, notes, fate in sides if notes
    ]
    if findings and unpaired == "refuse":
        raise SetupError(
            f"{'; '.join(finding for finding, _ in findings)}. `--unpaired skip` leaves them out, and "
            "`--unpaired empty` scores a note that the system lacks as having no chains"
        )
    for finding, fate in findings:
        log.warning("warning: %s, %s", finding, fate)


def _on_text_of(gold: Note, system: Note) -> Note:
    if gold.text == system.text:
        return system
    if _characters(gold) == _characters(system):
        unit = CHARACTER
    elif gold.from_columns and system.from_columns and len(WORD.findall(gold.text)) == len(WORD.findall(system.text)):
        log.warning("warning: note %r: the words differ, so they are paired by their position", gold.id)
        unit = WORD
    else:
        raise SetupError(f"note {gold.id!r}: the system's text differs from the gold's, at {_difference(gold, system)}")
    starts = [match.start() for match in unit.finditer(system.text)]
    targets = [match.span() for match in unit.finditer(gold.text)]

    def move(begin: int, end: int) -> tuple[int, int]:
        covered = targets[bisect_left(starts, begin) : bisect_left(starts, end)] or [(0, 0)]
        return covered[0][0], covered[-1][1]

    chains = [
        chain._replace(mentions=[GoldMention(*move(*m.span), *move(m.head_begin, m.head_end)) for m in chain.mentions])
        for chain in system.chains or []
    ]
    return system._replace(text=gold.text, chains=chains)


def _difference(gold: Note, system: Note) -> str:
    pairs = zip(CHARACTER.finditer(gold.text), _characters(system), strict=False)
    return next((f"offset {ours.start():,}" for ours, theirs in pairs if ours[0] != theirs), "its end")
