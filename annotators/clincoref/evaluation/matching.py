"""Which of a system's mentions stand for which gold ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from clincoref.corpora.notes import GoldMention, Note, Span, text_order

Match = Literal["exact", "head"]

# How far a mention may reach beyond the gold one, in characters: about a determiner, and a trailing phrase.
_REACH_BEFORE, _REACH_AFTER = 12, 60


class Entity(NamedTuple):
    kind: str
    spans: list[Span]
    """In text order."""


class Comparison(NamedTuple):
    """One note's two labellings. A system mention that stands for a gold one has taken that one's span."""

    note: Note
    gold: list[Entity]
    system: list[Entity]

    @property
    def chains(self) -> tuple[list[list[Span]], list[list[Span]]]:
        return [entity.spans for entity in self.gold], [entity.spans for entity in self.system]


def compare(gold: Note, system: Note, match: Match = "exact", singletons: bool = False) -> Comparison:
    """Compare two labellings of the same text."""
    key, response = _entities(gold, singletons), _entities(system, singletons)
    if match == "head":
        # Gold singletons take part even when they are not scored, or a neighbour would get the credit.
        mentions = (mention for chain in gold.chains or [] for mention in chain.mentions)
        stands_for = _match_heads(mentions, sorted(span for entity in response for span in entity.spans))
        response = [
            Entity(kind, sorted((stands_for.get(span, span) for span in spans), key=text_order))
            for kind, spans in response
        ]
    return Comparison(gold, key, response)


def _entities(note: Note, singletons: bool) -> list[Entity]:
    """Readers leave no span in two chains, but notes made in Python may."""
    entities = []
    seen: set[Span] = set()
    for chain in note.chains or []:
        spans = {mention.span for mention in chain.mentions} - seen
        seen |= spans
        if len(spans) >= (1 if singletons else 2):
            entities.append(Entity(chain.kind, sorted(spans, key=text_order)))
    return entities


def _match_heads(gold: Iterable[GoldMention], spans: list[Span]) -> dict[Span, Span]:
    """One to one, the closest pairs first."""
    stands_for: dict[Span, Span] = {}
    used: set[Span] = set()
    for _, target, span in sorted((pair for mention in gold for pair in _candidates(mention, spans)), reverse=True):
        if target not in used and stands_for.setdefault(span, target) == target:
            used.add(target)
    return stands_for


def _candidates(gold: GoldMention, spans: list[Span]) -> Iterator[tuple[float, Span, Span]]:
    middle = (gold.head_begin + gold.head_end) // 2
    first, last = bisect_left(spans, (gold.begin - _REACH_BEFORE,)), bisect_right(spans, (middle + 1,))
    for span in spans[first:last]:
        if middle < span[1] <= gold.end + _REACH_AFTER:
            outer_begin, inner_begin, inner_end, outer_end = sorted((*span, *gold.span))
            yield (inner_end - inner_begin) / (outer_end - outer_begin), gold.span, span
