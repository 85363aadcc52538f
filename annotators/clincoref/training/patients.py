"""Fitting the scorer that joins chains across notes: python -m clincoref.training.patients GOLD... OUTPUT

GOLD is JSON Lines whose notes have a `patient` and a `date`, and whose chains keep their `name` from note to note.
"""

import argparse
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from clincoref.coref.knowledge import Knowledge
from clincoref.coref.mention import Mention
from clincoref.coref.weights import DEFAULT_MODEL, Array, Weights, save_weights
from clincoref.corpora.jsonl import read_notes
from clincoref.corpora.notes import Note
from clincoref.engine.pipeline import Pipeline, read_pipeline
from clincoref.patients.dates import note_date
from clincoref.patients.features import FEATURES, Candidate, candidate_features
from clincoref.patients.joining import Joiner
from clincoref.patients.mending import mend
from clincoref.patients.notes import ResolvedNote, read_note
from clincoref.patients.scorer import WEIGHTS_NAME
from clincoref.patients.settings import Settings
from clincoref.stages.mention_table import MentionStage
from clincoref.training.examples import NO_CHAIN, label

_NETWORKS, _WIDTH, _EPOCHS, _DECAY = 5, 32, 35, 0.2


class LabelledPatient(NamedTuple):
    gold: list[Note]
    notes: list[ResolvedNote]
    names: dict[Mention, str]
    """For each mention, the gold entity that most of its chain belongs to."""


class Lesson(NamedTuple):
    features: Array
    right: Array


def resolve_patients(gold: Iterable[Note], stage: MentionStage) -> Iterator[LabelledPatient]:
    """The scorer learns from the chains that it will be given: the pipeline's own, mistakes included."""
    pipeline = Pipeline(read_pipeline("default"))
    patients = defaultdict(list)
    for note in sorted(gold, key=lambda note: (note.date, note.id)):
        patients[note.patient or note.id].append(note)
    for golds in patients.values():
        notes = [read_note(pipeline.process(n.text), stage, n.id, note_date(n.date, "", "", None)) for n in golds]
        names = {mention: name for pair in zip(golds, notes, strict=True) for mention, name in _gold_names(*pair)}
        yield LabelledPatient(golds, notes, names)


def _gold_names(gold: Note, note: ResolvedNote) -> Iterator[tuple[Mention, str]]:
    # Doubled, since `label` takes a lone mention for one in no chain, and here its chain may go on in another note.
    chains = [chain._replace(mentions=chain.mentions * 2) for chain in gold.chains or []]
    example = label([mention for chain in note.chains for mention in chain.mentions], chains)
    numbers = dict(zip(example.mentions, example.entities.tolist(), strict=True))
    for chain in mend(note, Settings().split_below).chains:
        votes = Counter(chains[numbers[m]].name for m in chain.mentions if numbers[m] != NO_CHAIN)
        yield from ((mention, name) for name, _ in votes.most_common(1) for mention in chain.mentions)


def lesson_of(patient: LabelledPatient, stage: MentionStage, knowledge: Knowledge) -> Lesson:
    """Every candidate that is met when the joins are made as the gold has them."""
    features, right = [np.zeros((0, len(FEATURES)), np.float32)], []

    def teach(candidates: Sequence[Candidate]) -> Array:
        names = [(patient.names.get(c.chain.wordings[0]), patient.names.get(c.entity.wordings[0])) for c in candidates]
        answers = [bool(own) and own == theirs for own, theirs in names]
        features.append(candidate_features(candidates, knowledge))
        right.extend(answers)
        return np.array(answers, float)

    Joiner(teach, stage.persons, Settings()).follow(patient.notes)
    return Lesson(np.vstack(features), np.array(right, bool))


def fit_joiner(lessons: Sequence[Lesson]) -> Weights:
    """Networks whose scores are averaged make one network, with their hidden layers side by side."""
    features, right = (np.concatenate(part) for part in zip(*lessons, strict=True))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
        networks = [
            MLPClassifier((_WIDTH,), alpha=_DECAY, max_iter=_EPOCHS, random_state=seed).fit(features, right)
            for seed in range(_NETWORKS)
        ]
    arrays = {
        "hidden": np.hstack([network.coefs_[0] for network in networks]),
        "hidden_bias": np.concatenate([network.intercepts_[0] for network in networks]),
        "score": np.concatenate([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS,
        "score_bias": np.mean([network.intercepts_[1] for network in networks], axis=0),
    }
    return Weights({"features": list(FEATURES)}, {name: array.astype(np.float16) for name, array in arrays.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+", metavar="GOLD")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the model's folder")
    arguments = parser.parse_args()
    stage = MentionStage()
    knowledge = Knowledge(DEFAULT_MODEL, stage.terminology.ancestors)
    patients = resolve_patients((note for path in arguments.gold for note in read_notes(path)), stage)
    lessons = [lesson_of(patient, stage, knowledge) for patient in patients]
    save_weights(arguments.output, WEIGHTS_NAME, *fit_joiner(lessons))
    print(f"learned from {sum(len(lesson.right) for lesson in lessons):,} candidates of {len(lessons)} patients")


if __name__ == "__main__":
    main()
