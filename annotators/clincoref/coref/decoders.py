"""Left-to-right decoders: from the scores of a markable's candidates to its link."""

import heapq
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from clincoref.coref.linear import Scored, Scorer
from clincoref.coref.links import Link
from clincoref.coref.weights import Array

_BEAM_WIDTH = 5
# A hypothesis that is this far behind the best, in log probability, is dropped though there is room for it.
_BEAM_DEPTH = 3.0

Pick = Callable[[Scored], Link | None]


def first_accepted(scored: Scored) -> Link | None:
    accepted = np.flatnonzero(scored.gains > 0)
    return scored.link(int(accepted[0])) if len(accepted) else None


def best_accepted(scored: Scored) -> Link | None:
    return scored.link(int(scored.gains.argmax())) if (scored.gains > 0).any() else None


def link_mentions(pick: Pick, scorer: Scorer) -> Iterator[Link]:
    return filter(None, map(pick, scorer.against_mentions()))


def join_chains(pick: Pick, scorer: Scorer) -> Iterator[Link]:
    """Mention-synchronous, with one hypothesis: each markable meets the chains that earlier decisions built."""
    firsts = np.arange(scorer.count)
    for comparison in scorer.comparisons():
        if link := pick(scorer.score(comparison.chains(firsts[: comparison.anaphor]))):
            firsts[link.anaphor] = firsts[link.antecedent]
            yield link


class _Hypothesis(NamedTuple):
    log_probability: float
    firsts: Array
    links: tuple[Link, ...]


def search_bell_tree(scorer: Scorer) -> tuple[Link, ...]:
    """Beam search as in Luo et al. 2004, where starting a chain is as probable as the best link is not."""
    beam = [_Hypothesis(0.0, np.arange(0), ())]
    for comparison in scorer.comparisons():
        children = (child for old in beam for child in _children(old, scorer.score(comparison.chains(old.firsts))))
        beam = heapq.nlargest(_BEAM_WIDTH, children, key=lambda child: child.log_probability)
        beam = [kept for kept in beam if kept.log_probability > beam[0].log_probability - _BEAM_DEPTH]
    return beam[0].links


def _children(parent: _Hypothesis, scored: Scored) -> Iterator[_Hypothesis]:
    so_far, firsts, links = parent
    starting = -np.logaddexp(0, scored.gains.max(initial=-np.inf))
    yield _Hypothesis(so_far + starting, np.append(firsts, scored.anaphor), links)
    for place in np.argsort(-scored.gains, kind="stable")[:_BEAM_WIDTH].tolist():
        if scored.gains[place] > -_BEAM_DEPTH:
            link, joining = scored.link(place), -np.logaddexp(0, -scored.gains[place])
            yield _Hypothesis(so_far + joining, np.append(firsts, firsts[link.antecedent]), (*links, link))
