"""The `assertion` annotator."""

from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, select
from clincoref.cas.concepts import group_of
from clincoref.cas.syntax import Syntax
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES
from clincoref.text import scopes
from clincoref.text.plain_words import PlainWords
from clincoref.text.segmenter import Segmenter

_PROBLEMS = ("disorder", "finding")


class Assertion(Annotator):
    """Marks concepts and markables as negated, uncertain, conditional, generic, past or about someone else."""

    uses = (types.SEGMENT, types.DEPENDENCY_NODE, types.MARKABLE, *types.CONCEPT_MENTIONS)
    writes = (types.MARKABLE_ATTRIBUTES,)
    updates = types.CONCEPT_MENTIONS

    rules: Path = parameter(default=RESOURCES / "rules/assertion.toml", help="The cues and their scopes.")
    overwrite: bool = parameter(default=False, help="Judge concepts again even where the input has their polarity.")

    def initialize(self) -> None:
        self._scopes = scopes.ScopeFinder(self.rules)
        self._sentences = Segmenter().sentences

    def process(self, cas: Cas) -> None:
        text = cas.sofa_string
        words = PlainWords(text, self._sentences(text, 0, len(text)))
        sections = [
            (words.within(segment.begin, segment.end), (segment.id or "", segment.preferredText or ""))
            for segment in select(cas, types.SEGMENT)
        ]
        states = self._scopes.states(words, sections)
        concepts = select(cas, *types.CONCEPT_MENTIONS)
        sites = set()
        for concept in concepts:
            head, group = self._head(words, concept), group_of(concept)
            if group == "anatomy":
                sites.add(head)
            if self.overwrite or not concept.polarity:
                state = states[head] if head is not None else 0
                if group in _PROBLEMS and state & scopes.RULED_OUT:
                    state |= scopes.NEGATED
                _set_attributes(concept, state & ~scopes.NEGATED if group == "anatomy" else state)
        syntax = Syntax(cas)
        for markable in select(cas, types.MARKABLE):
            node = syntax.head_of(markable.begin, markable.end)
            positions = words.within(syntax.begin[node], syntax.end[node]) if node is not None else None
            head = positions[-1] if positions else self._head(words, markable)
            state = states[head] if head is not None else 0
            if state and head is not None:
                first = words.lower[words.within(markable.begin, markable.end).start]
                if words.lower[head] in self._scopes.people:
                    state = 0
                elif head in sites or first in self._scopes.definite or words.lower[head] in self._scopes.pronouns:
                    state &= ~scopes.NEGATED
            _set_attributes(markable, state)

    def _head(self, words: PlainWords, mention: FS) -> int | None:
        """By word order alone: the last word before any preposition."""
        head = None
        for position in words.within(mention.begin, mention.end):
            if head is not None and words.lower[position] in self._scopes.prepositions:
                break
            if words.lower[position].isalnum():
                head = position
        return head


def _set_attributes(mention: FS, state: int) -> None:
    negated = state & scopes.NEGATED
    mention.polarity = -1 if negated else 1
    mention.uncertainty = 1 if state & scopes.UNCERTAIN and not negated else 0
    mention.conditional = bool(state & scopes.CONDITIONAL)
    mention.generic = bool(state & scopes.GENERIC)
    mention.historyOf = 1 if state & scopes.HISTORICAL else 0
    mention.subject = (
        "family_member" if state & scopes.FAMILY else "other" if state & scopes.OTHER_PERSON else "patient"
    )
