"""Measure joining across notes: python benchmarks/patients.py accuracy | folds | scale

accuracy  the shipped model on patients-dev, with each patient's notes scored as one document
folds     the same by cross-validation over the training patients, which is what choices are made by
scale     the time and memory of `clincoref patients`, for one long record and for many short ones
"""

import json
import sys
from collections import Counter
from itertools import accumulate, cycle, islice
from pathlib import Path
from subprocess import check_output
from tempfile import TemporaryDirectory
from time import perf_counter

import clincoref
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.weights import DEFAULT_MODEL
from clincoref.corpora.jsonl import read_notes
from clincoref.corpora.notes import GoldChain, GoldMention, Note
from clincoref.evaluation.scoring import evaluate
from clincoref.files import write_atomically
from clincoref.patients.joining import Joiner
from clincoref.patients.notes import kind_of
from clincoref.patients.scorer import PATIENTS_MODEL, Scorer, load_scorer
from clincoref.patients.settings import Settings
from clincoref.stages.mention_table import MentionStage
from clincoref.terminology.dictionary import Dictionary
from clincoref.training.patients import fit_joiner, lesson_of, resolve_patients

REPOSITORY = Path(__file__).resolve().parents[1]
CLINICAL = REPOSITORY.parent / "shared/data/clinical"
WRITTEN = REPOSITORY / "data/written-patients.jsonl"
FOLDS = 5
# Linux only. The peak that getrusage gives would include this process' own.
MEASURED = r"""
import pathlib, re, time
from clincoref.cli.main import main
assert main(["patients", "in", "out"]) == 0
print([time.process_time(), int(re.search(r"VmHWM:\s*(\d+)", pathlib.Path("/proc/self/status").read_text())[1])])
"""

stage, knowledge = MentionStage(), Knowledge(DEFAULT_MODEL, Dictionary().ancestors)


# A way of joining gives a patient's entities, each a list of (note, chain).
def unjoined(patient):
    return [[(note, chain)] for note in patient.notes for chain in note.chains]


def by_name_or_concept(patient):
    """A chain joins the latest entity of an earlier note with which it has a name or a concept in common."""
    entities, known = [], {}
    for note in patient.notes:
        learned = {}
        for chain in note.chains:
            keys = [key for m in chain.nouns for key in (m.bare_string, *sorted(m.concepts))]
            if (entity := next((known[key] for key in keys if key in known), None)) is None:
                entities.append(entity := [])
            entity.append((note, chain))
            learned |= dict.fromkeys(keys, entity)
        known |= learned
    return entities


def joined(patient, scorer, settings):
    entities = Joiner(scorer, stage.persons, settings).follow(patient.notes)
    return [[(note, chain) for note, chain, _ in entity.appearances] for entity in entities]


def as_documents(patient, entities):
    """The gold and the system's entities, over the patient's notes laid end to end."""
    ids = [note.id for note in patient.gold]
    start = dict(zip(ids, accumulate((len(note.text) + 1 for note in patient.gold), initial=0), strict=False))
    gold = {}
    for note in patient.gold:
        for kind, mentions, name in note.chains:
            moved = (GoldMention(*(offset + start[note.id] for offset in mention)) for mention in mentions)
            gold.setdefault(name, GoldChain(kind, [])).mentions.extend(moved)
    system = [
        GoldChain(
            kind_of([m for _, chain in entity for m in chain.mentions]),
            [GoldMention(*(start[n.name] + m.begin, start[n.name] + m.end) * 2) for n, c in entity for m in c.mentions],
        )
        for entity in entities
    ]
    text = "\n".join(note.text for note in patient.gold)
    return Note(ids[0], text, list(gold.values())), Note(ids[0], text, system)


def measure(title, patients, entities):
    """An entity merges two things when it holds mentions of two gold entities, of whatever kind."""
    golds, systems = zip(*map(as_documents, patients, entities), strict=True)
    evaluation = evaluate(golds, systems, match="head")
    merges, splits = Counter(), Counter()
    for comparison in evaluation.comparisons:
        thing = {m.span: n for n, chain in enumerate(comparison.note.chains) for m in chain.mentions}
        for kind, spans in comparison.system:
            merges[len({thing[span] for span in spans if span in thing}) > 1] += kind == "problem"
        entity = {span: n for n, (_, spans) in enumerate(comparison.system) for span in spans}
        for kind, spans in comparison.gold:
            splits[len({entity.get(span, span) for span in spans}) > 1] += kind == "problem"
    problems = sum(chain.kind == "problem" for system in systems for chain in system.chains)
    scores = evaluation.without_people()
    print(
        f"{title:24} CoNLL without people {100 * scores['conll'].f1:.1f}, with {100 * evaluation.conll:.1f}; links: "
        f"precision {100 * scores['muc'].precision:.1f}, recall {100 * scores['muc'].recall:.1f}; problems that merge "
        f"two things {merges[True]}: {merges[True] / problems:.1%} of all, "
        f"{merges[True] / merges.total():.1%} of those with two mentions or more; "
        f"gold problems not whole in one entity {splits[True] / splits.total():.0%}"
    )


def compare(patients, scorers):
    measure("unjoined", patients, map(unjoined, patients))
    measure("equal name or concept", patients, map(by_name_or_concept, patients))
    for title, settings in (("joined", Settings()), ("joined, chains whole", Settings(split_below=0))):
        entities = [joined(patient, scorer, settings) for patient, scorer in zip(patients, scorers, strict=True)]
        measure(title, patients, entities)


def accuracy():
    patients = list(resolve_patients(read_notes(CLINICAL / "patients-dev.jsonl"), stage))
    compare(patients, [load_scorer(PATIENTS_MODEL, knowledge)] * len(patients))


def folds():
    patients = list(resolve_patients([*read_notes(CLINICAL / "patients-train.jsonl"), *read_notes(WRITTEN)], stage))
    lessons = [lesson_of(patient, stage, knowledge) for patient in patients]
    others = ([lesson for n, lesson in enumerate(lessons) if n % FOLDS != fold] for fold in range(FOLDS))
    scorers = [Scorer(fit_joiner(part), knowledge) for part in others]
    compare(patients, list(islice(cycle(scorers), len(patients))))


def scale():
    pipeline = clincoref.load()
    notes = [pipeline.process_text(note.text) for note in read_notes(WRITTEN)]
    for patients, each in ((1, 500), (5, 10), (50, 10)):
        with TemporaryDirectory() as folder:
            chosen = list(islice(cycle(notes), patients * each))
            for number, (xmi, _) in enumerate(chosen):
                name = f"in/{number // each}/{1980 + number // 28}-01-{1 + number % 28:02}.xmi"
                write_atomically(Path(folder, name), xmi)
            started = perf_counter()
            seconds, kilobytes = json.loads(check_output([sys.executable, "-c", MEASURED], cwd=folder).splitlines()[-1])
            print(
                f"{patients} x {each} notes, {sum(statistics.tokens for _, statistics in chosen):,} tokens: "
                f"{perf_counter() - started:.1f} s, {seconds:.1f} s of CPU, {kilobytes / 1024:.0f} MB at most"
            )


if __name__ == "__main__":
    {"accuracy": accuracy, "folds": folds, "scale": scale}[sys.argv[1]]()
