"""Apache cTAKES' example notes with their gold concept mentions, which are for measuring only."""

from pathlib import Path
from typing import NamedTuple

from lxml import etree

from clincoref.corpora.jsonl import read_notes

FOLDER = Path(__file__).resolve().parents[2] / "shared/data/stages/ctakes-anafora"
GROUPS = {
    "Anatomical_site": "anatomy",
    "Disease_Disorder": "disorder",
    "Medications/Drugs": "drug",
    "Procedure": "procedure",
    "Sign_symptom": "finding",
}


class GoldConcept(NamedTuple):
    """Offsets in code points. A mention in several pieces runs from its first to its last."""

    begin: int
    end: int
    group: str
    cui: str
    negated: bool
    uncertain: bool
    conditional: bool
    generic: bool
    historical: bool
    subject: str


class GoldNote(NamedTuple):
    id: str
    text: str
    mentions: list[GoldConcept]


def read_gold(folder: Path = FOLDER) -> list[GoldNote]:
    notes = read_notes(folder / "aligned_texts.jsonl")
    return [GoldNote(note.id, note.text, _mentions(next((folder / note.id).glob("*.xml")))) for note in notes]


def _mentions(path: Path) -> list[GoldConcept]:
    entities = {entity.findtext("id"): entity for entity in etree.parse(path).iterfind("annotations/entity")}
    mentions = []
    for entity in entities.values():
        if group := GROUPS.get(entity.findtext("type", "")):
            offsets = [int(offset) for offset in entity.findtext("span", "").replace(";", ",").split(",")]
            # An attribute holds the id of its cue, or nothing.
            value = {field.tag: field.text or "" for field in entity.iterfind("properties/*")}
            subject = entities.get(value.get("subject"))
            mentions.append(
                GoldConcept(
                    min(offsets),
                    max(offsets),
                    group,
                    cui=value.get("associatedCode", "").strip(),
                    negated=bool(value.get("negation_indicator")),
                    uncertain=bool(value.get("uncertainty_indicator")),
                    conditional=bool(value.get("conditional")),
                    generic=bool(value.get("generic")),
                    historical=bool(value.get("historyOf")),
                    subject="patient" if subject is None else subject.findtext("properties/subject_normalization", ""),
                )
            )
    return sorted(mentions)
