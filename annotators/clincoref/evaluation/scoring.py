"""Scoring one list of notes against another."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from clincoref.corpora.notes import Note, Span
from clincoref.evaluation.matching import Comparison, Match, compare
from clincoref.evaluation.metrics import METRICS, Score, count, divide, scores
from clincoref.evaluation.pairing import Unpaired, pair_notes

PERSON, NO_KIND = "person", "(none)"


class Evaluation:
    """Scores are fractions, by the names in METRICS."""

    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        self.comparisons = comparisons
        self.counts = np.array([count(*comparison.chains) for comparison in comparisons])
        self.scores = scores(self.counts)

    @property
    def conll(self) -> float:
        return self.scores["conll"].f1

    def by_note(self) -> dict[str, dict[str, Score]]:
        return {
            comparison.note.id: {metric: Score(*row) for metric, row in zip(METRICS, table, strict=True)}
            for comparison, table in zip(self.comparisons, divide(self.counts).tolist(), strict=True)
        }

    def by_kind(self) -> dict[str, dict[str, Score]]:
        """A system chain has the gold kind of most of its mentions or, if none is in the gold, its own kind."""
        kinds = {entity.kind for comparison in self.comparisons for entity in comparison.gold} - {""}
        counts = defaultdict(list)
        for comparison in self.comparisons if kinds else ():
            kind_of = {span: kind for kind, spans in comparison.gold for span in spans}
            groups: dict[str, tuple[list[list[Span]], list[list[Span]]]] = defaultdict(lambda: ([], []))
            for kind, spans in comparison.gold:
                groups[kind][0].append(spans)
            for own, spans in comparison.system:
                votes = Counter(kind_of[span] for span in spans if span in kind_of)
                groups[max(votes, key=votes.__getitem__, default=own if own in kinds else "")][1].append(spans)
            for kind, (key, response) in groups.items():
                counts[kind or NO_KIND].append(count(key, response))
        return {kind: scores(counts[kind]) for kind in sorted(counts)}

    def without_people(self) -> dict[str, Score]:
        """The patient's long, easy chain hides how the rest is resolved."""
        return scores(count(*_things(comparison)) for comparison in self.comparisons)


def evaluate(
    gold: Sequence[Note],
    system: Sequence[Note],
    match: Match = "exact",
    singletons: bool = False,
    unpaired: Unpaired = "refuse",
) -> Evaluation:
    return Evaluation([compare(*pair, match, singletons) for pair in pair_notes(gold, system, unpaired)])


def _things(comparison: Comparison) -> tuple[list[list[Span]], list[list[Span]]]:
    """A system chain goes if half of it is people. The others lose their people."""
    people = {m.span for chain in comparison.note.chains or [] if chain.kind == PERSON for m in chain.mentions}
    response = []
    for _, spans in comparison.system:
        rest = [span for span in spans if span not in people]
        if len(rest) > len(spans) / 2:
            response.append(rest)
    return [spans for kind, spans in comparison.gold if kind != PERSON], response
