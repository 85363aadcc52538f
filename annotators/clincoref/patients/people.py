"""Who a chain of people is, in terms that hold from note to note."""

from collections.abc import Iterator

from clincoref.coref import persons
from clincoref.coref.persons import PersonFinder
from clincoref.patients.notes import NoteChain, ResolvedNote

_NEVER_THE_PATIENT = (persons.CLINICIAN, persons.OTHER, persons.AUTHOR, persons.TEAM)


def people_of(note: ResolvedNote, finder: PersonFinder) -> Iterator[tuple[NoteChain, str]]:
    """The patient, clinicians by surname, and the patient's own relatives and carers. Others stay in their note."""
    people = [chain for chain in note.chains if chain.kind == "person"]
    possible = [chain for chain in people if not any(m.person in _NEVER_THE_PATIENT for m in chain.mentions)]
    if patient := max(possible, key=_patient_rank, default=None):
        yield patient, persons.PATIENT
    for chain in people:
        if chain is not patient and (who := _named(chain, finder) or _related(chain, finder)):
            yield chain, who


def _patient_rank(chain: NoteChain) -> tuple[bool, int]:
    is_called_so = len(chain.mentions) > 1 and any(m.person == persons.PATIENT for m in chain.mentions)
    return is_called_so, len(chain.mentions)


def _named(chain: NoteChain, finder: PersonFinder) -> str:
    names = (finder.name_of(mention) for mention in chain.mentions if mention.person == persons.CLINICIAN)
    return next((f"{persons.CLINICIAN} {name[-1]}" for name in names if name), "")


def _related(chain: NoteChain, finder: PersonFinder) -> str:
    m = next((mention for mention in chain.mentions if mention.person == persons.OTHER), None)
    if m is None or m.negated or m.generic or m.determiner == "indefinite" or m.ordinal == "other":
        return ""
    if not (m.gender or m.determiner == "possessive"):
        return ""
    return " ".join([*sorted(m.modifiers), finder.synonyms.get(m.head, m.head), "s" * m.plural])
