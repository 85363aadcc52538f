"""The rule sieve: passes from the most precise to the least, each building on the chains so far, then pronouns."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from clincoref.coref.candidates import NOT_A_CANDIDATE, candidate_blocks
from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.conflicts import Entity
from clincoref.coref.links import Link
from clincoref.coref.mention import Mention
from clincoref.coref.pair_features import PAIR_FEATURES
from clincoref.coref.pronouns import Rule
from clincoref.coref.weights import Array
from clincoref.errors import SetupError, unknown

_ANAPHOR_TESTS = {
    "anaphor_definite": lambda p: p.anaphor("is_definite") | p.anaphor("is_demonstrative"),
    "anaphor_time": lambda p: p.anaphor("is_time"),
    "heading": lambda p: p.anaphor("in_heading") | p.antecedent("in_heading"),
}
_TESTS = PAIR_FEATURES | _ANAPHOR_TESTS


class _Pass(NamedTuple):
    name: str
    confidence: float
    needs: list[str]
    unless: list[str]

    def accepts(self, pairs: Pairs) -> Array:
        found = ~pairs.anaphor("is_pronoun") & np.ones(pairs.antecedents.shape, bool)
        for name in self.needs + self.unless:
            found &= (_TESTS[name](pairs) > 0) == (name in self.needs)
        return found


class Sieve:
    def __init__(self, rules: dict[str, Any], pronoun_rule: Rule) -> None:
        self._passes = [
            _Pass(name, float(rule["confidence"]), rule["needs"], rule.get("unless", []) + rules["never"])
            for name, rule in rules["passes"].items()
        ]
        for name in (name for rule in self._passes for name in rule.needs + rule.unless if name not in _TESTS):
            raise SetupError(f"the sieve's rules have an {unknown('feature', name, _TESTS)}")
        self._pronouns = frozenset(rules["pronouns"]["words"])
        self._pronoun_confidence = float(rules["pronouns"]["confidence"])
        self._weights = rules["salience"]
        self._pronoun_rule = pronoun_rule

    def resolve(self, columns: Columns, threshold: float) -> list[Link]:
        chains = _Chains(columns.mentions)
        for rule, anaphor, antecedents in sorted(self._matches(columns, threshold)):
            chains.link(anaphor, antecedents, self._passes[rule].confidence, self._passes[rule].name)
        for anaphor, mention in enumerate(columns.mentions if self._pronoun_confidence > threshold else ()):
            if mention.form == "pronoun" and mention.head in self._pronouns:
                antecedents = self._pronoun_rule(columns.mentions, anaphor, chains.firsts.__getitem__, self._weights)
                chains.link(anaphor, antecedents, self._pronoun_confidence, "pronoun")
        return sorted(chains.links)

    def _matches(self, columns: Columns, threshold: float) -> Iterator[tuple[int, int, list[int]]]:
        """The number of a pass, a markable, and the antecedents that the pass accepts for it, the nearest first."""
        for anaphors, antecedents in candidate_blocks(columns):
            pairs = Pairs(columns, anaphors, antecedents.clip(0))
            for number, rule in enumerate(self._passes):
                accepted = rule.accepts(pairs) & (antecedents != NOT_A_CANDIDATE) & (rule.confidence > threshold)
                for row in np.flatnonzero(accepted.any(axis=1)):
                    yield number, int(anaphors[row, 0]), sorted(antecedents[row, accepted[row]].tolist(), reverse=True)


class _Chains:
    def __init__(self, mentions: Sequence[Mention]) -> None:
        self.links: list[Link] = []
        self.firsts = list(range(len(mentions)))
        self._mentions = mentions
        self._members = [[index] for index in self.firsts]
        self._entities = [Entity(mention) for mention in mentions]

    def link(self, anaphor: int, antecedents: list[int], confidence: float, reason: str) -> None:
        """If the markable starts a chain, join all of that to the first of the antecedents that none conflicts with."""
        members = self._members[anaphor]
        for antecedent in antecedents if self.firsts[anaphor] == anaphor else ():
            entity = self._entities[first := self.firsts[antecedent]]
            if not any(entity.refusal(self._mentions[member]) for member in members):
                for member in members:
                    entity.add(self._mentions[member])
                    self.firsts[member] = first
                self._members[first] += members
                self.links.append(Link(anaphor, antecedent, confidence, (reason,)))
                return
