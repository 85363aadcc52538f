"""The `markables` annotator."""

from itertools import chain
from pathlib import Path
from typing import Literal

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import add, remove, select
from clincoref.cas.concepts import concept_mentions, group_of
from clincoref.cas.syntax import syntax_of
from clincoref.coref.spans import TrimmedPhrases, dominated_phrases
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES, read_rules


class Markables(Annotator):
    """Marks every phrase that could corefer: nouns, pronouns and times. It replaces the input's Markables."""

    reads = (types.SENTENCE, types.DEPENDENCY_NODE)
    uses = (*types.CONCEPT_MENTIONS, types.TIME_MENTION)
    writes = (types.MARKABLE,)

    spans: Literal["trimmed", "dominated"] = parameter(
        default="trimmed", help="noun phrases without their clauses, or as published: all that each noun dominates"
    )
    rules: Path = parameter(default=RESOURCES / "rules/markables.toml", help="word lists for trimmed spans")

    def initialize(self) -> None:
        self._trimmed = TrimmedPhrases(read_rules(self.rules))

    def process(self, cas: Cas) -> None:
        remove(cas, select(cas, types.MARKABLE))
        words = syntax_of(cas)
        times = [span for time in select(cas, types.TIME_MENTION) if (span := words.within(time.begin, time.end))]
        if self.spans == "dominated":
            phrases = list(dominated_phrases(words))
        else:
            found = [(span, m) for m in concept_mentions(cas) if (span := words.within(m.begin, m.end))]
            terms = {span[-1]: span[0] for span, _ in reversed(found)}
            sites = {span[-1] for span, mention in found if group_of(mention) == "anatomy"}
            in_time = set(chain.from_iterable(times))
            phrases = [
                span for span in self._trimmed.find(words, terms, sites) if words.head_among(span) not in in_time
            ]
        spans = {(words.begin[span[0]], words.end[span[-1]]) for span in chain(phrases, times)}
        for begin, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            add(cas, types.MARKABLE, begin=begin, end=end)
