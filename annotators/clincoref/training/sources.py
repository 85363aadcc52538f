"""What a corpus brings besides its texts and chains: layers in its XMI, markables, and its own way with people."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import add, remove, select
from clincoref.cas.xmi import markup
from clincoref.coref.person_chains import chain_people
from clincoref.coref.persons import PersonFinder
from clincoref.corpora.notes import Note, some_of, text_order
from clincoref.errors import NoteError, SetupError
from clincoref.evaluation.metrics import conll_score
from clincoref.training.examples import NO_CHAIN, Example

# On the project's clinical notes the patterns score far above this, and on general English below it.
_PATTERNS_FIT = 0.75
_FEWEST_PEOPLE = 100

log = logging.getLogger(__name__)


def xmi_by_text(corpora: Iterable[Path]) -> dict[str, Path]:
    """The XMI file, if any, that each note came from."""
    found = {}
    for path in (path for corpus in corpora for path in (corpus, *sorted(corpus.rglob("*")))):
        if path.suffix.lower() in (".xmi", ".xml") and path.is_file():
            with suppress(NoteError):  # other XML, such as a type system
                for sofa in markup.parse(path.read_bytes())[0].iterchildren(markup.SOFA):
                    if sofa.get("sofaID", markup.INITIAL_VIEW) == markup.INITIAL_VIEW:
                        found[sofa.get("sofaString", "")] = path
    if found:
        log.info("%d notes are in XMI, so the layers that they have are reused, as in a run", len(found))
    return found


def mark_gold_mentions(cas: Cas, note: Note) -> None:
    """Leave exactly the note's mentions as Markables. Those that its XMI has keep their attributes."""
    gold = {mention.span for chain in note.chains or [] for mention in chain.mentions}
    present = select(cas, types.MARKABLE)
    remove(cas, [markable for markable in present if (markable.begin, markable.end) not in gold])
    for begin, end in sorted(gold - {(markable.begin, markable.end) for markable in present}, key=text_order):
        add(cas, types.MARKABLE, begin=begin, end=end)


def require_labels(notes: Sequence[Note]) -> list[Note]:
    if unlabelled := [note.id for note in notes if note.chains is None]:
        raise SetupError(f"notes with no labels: {some_of(unlabelled)}. Raw notes can only be `train`'s --text")
    return list(notes)


def without_texts_of(held_out: Sequence[Note], notes: Sequence[Note]) -> list[Note]:
    texts = {note.text for note in held_out}
    kept = [note for note in notes if note.text not in texts]
    if not kept:
        raise SetupError("every training note is also one to tune or test on")
    if len(kept) < len(notes):
        log.warning("warning: %d training notes are also tuned or tested on, and are left out", len(notes) - len(kept))
    return kept


def patterns_fail(examples: Sequence[Example], finder: PersonFinder) -> bool:
    """Whether the corpus chains people, and not as the patterns for clinical notes would."""
    people = [entity for e in examples for mention, entity in zip(*e, strict=True) if mention.person]
    if sum(entity != NO_CHAIN for entity in people) < max(_FEWEST_PEOPLE, len(people) / 2):
        return False
    notes = []
    for example in examples:
        chains = [[example.mentions[index] for index in chain] for chain in example.chains()]
        key = [chain for chain in chains if any(mention.person for mention in chain)]
        notes.append((key, chain_people(example.mentions, finder)))
    score = conll_score(notes)
    log.info("the patterns for people score %.1f on this corpus", 100 * score)
    return score < _PATTERNS_FIT
