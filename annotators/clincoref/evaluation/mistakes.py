"""A system's errors, in the classes that Miller et al. (2017) count."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from clincoref.corpora.notes import Span, text_order
from clincoref.evaluation.matching import Comparison, Entity


class ErrorClass(StrEnum):
    FALSE_NEW = "false_new"
    """The gold links the mention back, and the system starts a chain with it or lacks it."""
    FALSE_ANAPHOR = "false_anaphor"
    """The system links it back, and the gold does not."""
    WRONG_LINK = "wrong_link"
    """Both link it back, but to no mention in common."""


class Mistake(NamedTuple):
    """Offsets in the gold's text. An antecedent is the mention just before this one in its chain."""

    error: ErrorClass
    span: Span
    gold_antecedent: Span | None
    system_antecedent: Span | None


def mistakes(comparison: Comparison) -> list[Mistake]:
    """In text order. Two chains wrongly merged are one mistake, where the second begins."""
    gold, system = _antecedents(comparison.gold), _antecedents(comparison.system)
    errors = dict.fromkeys(gold.keys() - system.keys(), ErrorClass.FALSE_NEW)
    errors |= dict.fromkeys(system.keys() - gold.keys(), ErrorClass.FALSE_ANAPHOR)
    chain_of = {span: number for number, entity in enumerate(comparison.gold) for span in entity.spans}
    for entity in comparison.system:
        met: set[int | None] = set()
        for span in entity.spans:
            if met and span in gold and chain_of[span] not in met:
                errors[span] = ErrorClass.WRONG_LINK
            met.add(chain_of.get(span))
    return [Mistake(errors[span], span, gold.get(span), system.get(span)) for span in sorted(errors, key=text_order)]


def _antecedents(entities: Sequence[Entity]) -> dict[Span, Span]:
    return {later: earlier for entity in entities for earlier, later in pairwise(entity.spans)}
