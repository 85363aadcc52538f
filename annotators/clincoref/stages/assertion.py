"""The `assertion` annotator."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, add, create, select, select_unordered
from clincoref.cas.concepts import group_of
from clincoref.cas.syntax import syntax_of
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES
from clincoref.text import scopes
from clincoref.text.plain_words import PlainWords
from clincoref.text.segmenter import Segmenter
from clincoref.text.sides import SideFinder

_PROBLEMS = ("disorder", "finding")


class _Concept(NamedTuple):
    mention: FS
    group: str
    positions: range


class Assertion(Annotator):
    """Marks concepts and markables as negated, uncertain, conditional, generic, past or about someone else.

    It also gives problems and procedures their side and body site, and body sites their side.
    """

    uses = (types.SEGMENT, types.DEPENDENCY_NODE, types.MARKABLE, *types.CONCEPT_MENTIONS)
    writes = (types.MARKABLE_ATTRIBUTES,)
    updates = (*types.CONCEPT_MENTIONS, types.SIDE_MODIFIER, types.LOCATION_OF)

    rules: Path = parameter(default=RESOURCES / "rules/assertion.toml", help="the cues and their scopes")
    side_rules: Path = parameter(default=RESOURCES / "rules/sides.toml", help="the words for side and body site")
    overwrite: bool = parameter(default=False, help="judge again the concepts whose polarity the input has")

    def initialize(self) -> None:
        self._scopes = scopes.ScopeFinder(self.rules)
        self._sides = SideFinder(self.side_rules)
        self._sentences = Segmenter().sentences

    def process(self, cas: Cas) -> None:
        # Not the CAS's sentences and tokens: cTAKES cuts them otherwise, and the result must not depend on that.
        text = cas.sofa_string
        words = PlainWords(text, self._sentences(text, 0, len(text)))
        sections = [
            (words.within(segment.begin, segment.end), (segment.id or "", segment.preferredText or ""))
            for segment in select(cas, types.SEGMENT)
        ]
        states = self._scopes.states(words.lower, sections)
        concepts = [
            _Concept(mention, group_of(mention), words.within(mention.begin, mention.end))
            for mention in select(cas, *types.CONCEPT_MENTIONS)
        ]
        self._judge_concepts(concepts, words.lower, states)
        self._judge_markables(cas, concepts, words, states)
        self._locate(cas, [concept for concept in concepts if concept.positions], words)

    def _judge_concepts(self, concepts: Sequence[_Concept], words: Sequence[str], states: bytearray) -> None:
        for mention, group, positions in concepts:
            if self.overwrite or not mention.polarity:
                state = states[self._scopes.head_of(words, positions)] if positions else 0
                if group == "anatomy":
                    state &= scopes.SUBJECTS
                elif group in _PROBLEMS and state & scopes.RULED_OUT:
                    state |= scopes.NEGATED
                _set_attributes(mention, state)

    def _judge_markables(self, cas: Cas, concepts: Sequence[_Concept], words: PlainWords, states: bytearray) -> None:
        if not (markables := select(cas, types.MARKABLE)):
            return
        syntax = syntax_of(cas)
        # The longest concept decides: "sore throat" is a finding, though it ends in a site.
        groups = {concept.positions.stop - 1: concept.group for concept in reversed(concepts)}
        for markable in markables:
            positions = words.within(markable.begin, markable.end)
            state = 0
            if any(states[positions.start : positions.stop]):
                node = syntax.head_of(markable.begin, markable.end)
                token = positions if node is None else words.within(syntax.begin[node], syntax.end[node])
                head = self._scopes.head_of(words.lower, token or positions)
                state = self._scopes.narrow(states[head], words.lower[positions.start], words.lower[head])
                # "No tumor necrosis" says nothing against the tumor.
                modifies = node is not None and syntax.label[node] == "nn" and syntax.governor[node] == node + 1
                if modifies or groups.get(head) == "anatomy":
                    state &= scopes.SUBJECTS
            _set_attributes(markable, state)

    def _locate(self, cas: Cas, concepts: Sequence[_Concept], words: PlainWords) -> None:
        sides = self._sides.sides(words.lower)
        sites = {site.positions[-1]: site for site in reversed(concepts) if site.group == "anatomy"}
        modifiers = {(modifier.begin, modifier.end): modifier for modifier in select(cas, types.SIDE_MODIFIER)}
        located = {id(relation.arg1.argument): relation for relation in _locations(cas)}
        for mention, _, positions in concepts:
            # Which types have these features is for the type system to say. Left and right are cTAKES' `bodySide`;
            # its `bodyLaterality` means distal, superior and the like.
            if _lacks(mention, "bodySide") and (side := self._sides.side_of(words.lower, positions, sides)):
                span = words.span(side.positions.start, side.positions.stop)
                if span not in modifiers:
                    form = create(cas, types.SIDE, value=side.value)
                    modifiers[span] = add(cas, types.SIDE_MODIFIER, begin=span[0], end=span[1], normalizedForm=form)
                mention.bodySide = modifiers[span]
            if _lacks(mention, "bodyLocation"):
                if id(mention) in located:
                    mention.bodyLocation = located[id(mention)]
                elif site := self._sides.site_of(words.lower, positions, sites):
                    mention.bodyLocation = _add_location(cas, mention, site.mention)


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


def _lacks(mention: FS, feature: str) -> bool:
    return getattr(mention, feature, False) is None


def _locations(cas: Cas) -> list[FS]:
    """The input's own relations, which cTAKES' relation extractor leaves unattached to their mentions."""
    return [relation for relation in reversed(select_unordered(cas, types.LOCATION_OF)) if relation.arg1 is not None]


def _add_location(cas: Cas, mention: FS, site: FS) -> FS:
    return add(
        cas,
        types.LOCATION_OF,
        category="location_of",
        arg1=create(cas, types.RELATION_ARGUMENT, argument=mention, role="Argument"),
        arg2=create(cas, types.RELATION_ARGUMENT, argument=site, role="Related_to"),
    )
