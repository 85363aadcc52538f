"""Chains against a patient's earlier entities: the resolver's pair features, and what only holds across notes."""

from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

import numpy as np

from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.pair_features import pair_matrix
from clincoref.coref.weights import Array
from clincoref.patients.profiles import TRAITS, Profile

# None of these needs the two mentions to be in one text, or the word vectors, which are retrained apart from this.
PAIR_FEATURES = (
    *("same_string", "same_bare_string", "same_first_word", "substring", "same_head", "acronym", "agree_plural"),
    *("shared_concept", "shared_semantic_type", "anaphor_is_broader", "anaphor_is_narrower", "other_concept"),
    *("shared_modifiers", "new_modifiers", "dropped_modifiers", "no_new_words", "no_dropped_words"),
    *("disjoint_modifiers", "head_was_modifier", "modifier_was_head", "same_group", "other_group"),
    *("same_side", "same_nearby_side", "other_nearby_side", "same_site", "other_site", "same_nearby_site"),
    *("other_nearby_site", "same_size", "same_ordinal", "same_word_before", "same_word_after"),
    "same_head_start",
)
# A facet of the chain, and the one of the entity that it is held against.
_FACET_PAIRS = (
    *((name, name) for name in ("string", "head", "word", "concept", "family", "kind", "site", "size", "label")),
    *((name, name) for name in ("setting", "day", "month", "year")),
    *(("word", "setting"), ("setting", "word"), ("day", "note_day"), ("month", "note_month"), ("year", "note_year")),
    ("note_day", "day"),
)
_FACET_NAMES = [own if own == theirs else f"{own}_{theirs}" for own, theirs in _FACET_PAIRS]
_HISTORY = ("affinity", "behind_best", "rank", "behind_rival", "notes_between", "days_between", "notes")
FEATURES = (
    *PAIR_FEATURES,
    *(f"mean_{name}" for name in PAIR_FEATURES),
    *(f"{relation}_{name}" for relation in ("common", "apart") for name in _FACET_NAMES),
    *_HISTORY,
    *(f"{side}_{name}" for side in ("chain", "entity") for name in TRAITS),
)

_USUAL_DAYS = 30


class Candidate(NamedTuple):
    chain: Profile
    entity: Profile
    affinity: float
    behind_best: float
    """How much more affinity the chain has for another entity. Negative for its best."""
    rank: int
    behind_rival: float = 0.0
    """How much more affinity another chain of the note has for the entity."""


def candidate_features(candidates: Sequence[Candidate], knowledge: Knowledge) -> Array:
    """A row for each candidate, in the order of FEATURES."""
    parts = [*_lifted(candidates, knowledge), *_overlaps(candidates), np.array(list(map(_history, candidates)))]
    parts += [np.array([c.chain.traits for c in candidates]), np.array([c.entity.traits for c in candidates])]
    return np.hstack(parts, dtype=np.float32)


def _lifted(candidates: Sequence[Candidate], knowledge: Knowledge) -> tuple[Array, Array]:
    """The greatest and the mean value of each pair feature, over the members of the two sides."""
    profiles = dict.fromkeys(profile for candidate in candidates for profile in candidate[:2])
    mentions = [mention for profile in profiles for mention in profile.wordings]
    place = {mention: index for index, mention in enumerate(mentions)}
    pairs = np.array([(place[a], place[b]) for c in candidates for a in c.chain.wordings for b in c.entity.wordings])
    counts = np.array([len(c.chain.wordings) * len(c.entity.wordings) for c in candidates])
    rows = pair_matrix(Pairs(Columns(mentions, knowledge), pairs[:, :1], pairs[:, 1:]), PAIR_FEATURES)[:, :, 0]
    starts = counts.cumsum() - counts
    return np.maximum.reduceat(rows, starts, axis=1).T, (np.add.reduceat(rows, starts, axis=1) / counts).T


def _overlaps(candidates: Sequence[Candidate]) -> tuple[Array, Array]:
    """How much each pair of facets has in common, and whether both are set and have nothing."""
    sides = [(c.chain.facets, c.entity.facets) for c in candidates]
    common = np.array(
        [[len(own[a] & theirs[b]) if own[a] and theirs[b] else -1 for own, theirs in sides] for a, b in _FACET_PAIRS]
    ).T
    return np.log2(1 + common.clip(0, 4)), common == 0


def _history(candidate: Candidate) -> tuple[float, ...]:
    """Capped, so that a long record looks like the short ones that the model learned from."""
    chain, entity = candidate.chain, candidate.entity
    days = abs(chain.day - entity.day).days if chain.day and entity.day else _USUAL_DAYS
    return (
        min(candidate.affinity, 12) / 4,
        max(min(candidate.behind_best, 4), -4) / 2,
        log1p(candidate.rank),
        min(candidate.behind_rival, 4) / 2,
        min(chain.note_number - entity.note_number, 3) / 3,
        log1p(min(days, 700)) / 4,
        min(entity.notes, 3) / 2,
    )
