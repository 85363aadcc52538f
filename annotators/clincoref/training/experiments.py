"""The three experiments of Miller et al. 2017, on any training, test and new-domain corpora."""

import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.chains import chain_members, select_chains
from clincoref.coref.context import Context
from clincoref.corpora.notes import GoldChain, GoldMention, Note
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.pipeline import Pipeline, read_pipeline
from clincoref.evaluation.matching import Match
from clincoref.evaluation.scoring import Evaluation, evaluate
from clincoref.evaluation.significance import wilcoxon
from clincoref.stages.resolver import Resolver
from clincoref.stages.salience import Salience
from clincoref.training.folder import PIPER, staged
from clincoref.training.model import Trainer
from clincoref.training.recipe import Recipe

# The published CoNLL scores: on THYME, and for the new domain on DeepPhe.
_END_TO_END = {"pair": 54.7, "synchronous": 55.3}
_NEW_DOMAIN = {"pair": 30.4, "synchronous": 52.5}
_CONTEXTS: dict[Context, tuple[float, float]] = {
    "none": (59.7, 54.2),
    "words": (62.9, 52.6),
    "tags": (61.8, 56.2),
    "vectors": (51.8, 51.9),
}
_NAMES = {"pair": "mention-pair", "synchronous": "mention-synchronous"}

log = logging.getLogger(__name__)


class Corpora(NamedTuple):
    train: Sequence[Note]
    dev: Sequence[Note]
    test: Sequence[Note]
    new_domain: Sequence[Note]


class Row(NamedTuple):
    name: str
    evaluation: Evaluation
    published: float


class Table(NamedTuple):
    """Its first row is the baseline."""

    title: str
    rows: list[Row]

    def __str__(self) -> str:
        lines = [self.title, "", "| System | MUC | B-cubed | CEAF-e | CoNLL | Without people | p | Published |"]
        lines.append("| --- " * 8 + "|")
        for row in self.rows:
            scores = [row.evaluation.scores[metric] for metric in ("muc", "bcub", "ceafe", "conll")]
            cells = [f"{100 * score.f1:.1f}" for score in (*scores, row.evaluation.without_people()["conll"])]
            p = "" if row is self.rows[0] else f"{wilcoxon(row.evaluation, self.rows[0].evaluation).p:.2g}"
            lines.append(f"| {' | '.join([row.name, *cells, p, f'{row.published:.1f}'])} |")
        return "\n".join(lines)


def run_experiments(
    descriptor: Descriptor, corpora: Corpora, xmi: Mapping[str, Path], folder: Path, match: Match
) -> Iterator[Table]:
    """Each table as soon as it is known. The models are left in `folder`."""
    bench = _Bench(Trainer(descriptor), corpora, xmi, folder, match)
    rows = [Row(_NAMES[m], bench.score(m, "words", corpora.test), figure) for m, figure in _END_TO_END.items()]
    yield Table("1. End to end, on the test notes", rows)

    corpora = Corpora(*([_without_singletons(note) for note in notes] for notes in corpora))
    steps = [step for step in descriptor.steps if types.MARKABLE not in step.annotator.writes]
    bench = _Bench(Trainer(dataclasses.replace(descriptor, steps=steps)), corpora, xmi, folder, match)
    rows = [Row(_NAMES[m], bench.score(m, "words", corpora.new_domain), figure) for m, figure in _NEW_DOMAIN.items()]
    yield Table("2. In the new domain, given the gold markables that are in chains", rows)

    for place, (name, notes) in enumerate((("test notes", corpora.test), ("new domain", corpora.new_domain))):
        rows = [Row(kind, bench.score("synchronous", kind, notes), both[place]) for kind, both in _CONTEXTS.items()]
        yield Table(f"3. Context features of the mention-synchronous resolver, on gold markables: {name}", rows)


class _Bench:
    """Annotates each note once, and trains each model once, for one source of markables."""

    def __init__(self, trainer: Trainer, corpora: Corpora, xmi: Mapping[str, Path], folder: Path, match: Match) -> None:
        self._trainer, self._xmi, self._folder, self._match = trainer, xmi, folder, match
        self._train = trainer.examples(corpora.train, xmi)
        self._dev = trainer.examples(corpora.dev, xmi) if corpora.dev else []
        self._annotated: dict[int, list[Cas]] = {}
        self._trained: set[Path] = set()

    def score(self, method: str, context: Context, notes: Sequence[Note]) -> Evaluation:
        model = self._folder / f"{method}-{context}{'-gold' * self._trainer.gold_markables}"
        if model not in self._trained:
            log.info("training %s", model.name)
            decoder = "best_first" if method == "pair" else "greedy"
            with staged(model) as folder:
                self._trainer.fit(folder, self._train, Recipe(method, decoder, context=context), self._dev)
            self._trained.add(model)
        if id(notes) not in self._annotated:
            self._annotated[id(notes)] = [self._trainer.annotate(note, self._xmi.get(note.text)) for note in notes]
        rest = from_salience_on(read_pipeline(model / PIPER))
        found = [
            chains_found(note, rest.process(cas)) for note, cas in zip(notes, self._annotated[id(notes)], strict=True)
        ]
        return evaluate(notes, found, self._match)


def from_salience_on(descriptor: Descriptor) -> Pipeline:
    """What is left of a pipeline after `Trainer.annotate`. It replaces its own results, so a CAS can be used again."""
    first = next(n for n, step in enumerate(descriptor.steps) if issubclass(step.annotator, Salience | Resolver))
    return Pipeline(dataclasses.replace(descriptor, steps=descriptor.steps[first:]))


def chains_found(note: Note, cas: Cas) -> Note:
    """The note, with the chains in its CAS in place of the gold ones."""
    spans = [[(member.begin, member.end) for member in chain_members(chain)] for chain in select_chains(cas)]
    return note._replace(chains=[GoldChain("", [GoldMention(*span, *span) for span in chain]) for chain in spans])


def _without_singletons(note: Note) -> Note:
    return note._replace(chains=[chain for chain in note.chains or [] if len(chain.mentions) > 1])
