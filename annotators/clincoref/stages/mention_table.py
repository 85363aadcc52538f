"""From a CAS to the mention table: all that is known of each markable, whether or not cTAKES' types can hold it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, select
from clincoref.cas.concepts import concept_ids, group_of, semantic_types
from clincoref.cas.memo import remembered
from clincoref.cas.syntax import syntax_of
from clincoref.coref.mention import Mention
from clincoref.coref.persons import PersonFinder
from clincoref.coref.wording import Wording
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES, read_rules
from clincoref.text.words import Words

TABLE_READS = (types.SENTENCE, types.DEPENDENCY_NODE, types.MARKABLE)
TABLE_USES = (types.SEGMENT, types.PARAGRAPH, *types.CONCEPT_MENTIONS, types.TIME_MENTION, types.MARKABLE_ATTRIBUTES)

_SOURCES = {name.partition(":")[0] for name in TABLE_READS + TABLE_USES}
_ITEM = re.compile(r"(?i:specimen|part|container)\s+#?([A-Z]|\d\d?)\b|\(?([A-Z]|\d\d?)[.):](?!\d)")
_FARTHEST_SIDE = 60
_NEARBY_WORDS = 12


class MentionStage(Annotator):
    """An annotator that works from the mention table."""

    mention_rules: Path = parameter(default=RESOURCES / "rules/mentions.toml", help="word lists that describe mentions")
    person_rules: Path = parameter(default=RESOURCES / "rules/people.toml", help="the words by which people are found")

    def initialize(self) -> None:
        self.wording = Wording(read_rules(self.mention_rules))
        self.persons = PersonFinder(read_rules(self.person_rules))

    def process(self, cas: Cas) -> None:
        """Alone, it changes nothing: training and reports use it only to read the table."""

    def mention_table(self, cas: Cas) -> list[Mention]:
        """A row for each markable that covers a word, in text order. A repeated span has one row."""
        key = "mentions", self.mention_rules, self.person_rules
        mentions = remembered(cas, key, _SOURCES, lambda: self._describe(cas), ignoring=[types.MARKABLE_SALIENCE])
        for mention in mentions:
            # Java keeps only 32 bits of it.
            mention.salience = round(mention.source.confidence or 0.0, 4)
        return mentions

    def _describe(self, cas: Cas) -> list[Mention]:
        words = syntax_of(cas)
        mentions = []
        times = {(time.begin, time.end) for time in cas.select(types.TIME_MENTION)}
        for (begin, end), markable in _by_span(select(cas, types.MARKABLE)).items():
            span = words.within(begin, end)
            if (head := words.head_among(span)) is not None:
                mention = Mention(begin, end, words, span, head, source=markable)
                self.wording.describe(mention)
                if (begin, end) in times:
                    mention.form = "time"
                _read_attributes(mention, markable)
                mentions.append(mention)
        mentions = _place(cas, words, mentions)
        _add_concepts(cas, words, mentions)
        _add_nearby_sides(words, mentions, self.wording.sides)
        self.persons.identify(mentions)
        return mentions


class _Concept(NamedTuple):
    span: range
    group: str
    ids: frozenset[str]
    semantic_types: frozenset[str]


def _by_span(markables: Sequence[FS]) -> dict[tuple[int, int], FS]:
    first: dict[tuple[int, int], FS] = {}
    for markable in markables:
        first.setdefault((markable.begin, markable.end), markable)
    return first


def _read_attributes(mention: Mention, markable: FS) -> None:
    mention.negated = markable.polarity == -1
    mention.uncertain = bool(markable.uncertainty)
    mention.conditional = bool(markable.conditional)
    mention.generic = bool(markable.generic)
    mention.historical = bool(markable.historyOf)
    mention.subject = markable.subject or "patient"


def _place(cas: Cas, words: Words, mentions: list[Mention]) -> list[Mention]:
    """Place each mention in its sentence, paragraph and section. Text outside every section is not resolved."""
    text = cas.sofa_string
    sentences = [sentence.begin for sentence in select(cas, types.SENTENCE)]
    paragraphs = [paragraph.begin for paragraph in select(cas, types.PARAGRAPH)]
    first_sentences = [0, *(bisect_left(sentences, begin) for begin in paragraphs), len(sentences)]
    segments = select(cas, types.SEGMENT)
    segment_begins = [segment.begin for segment in segments]
    items, item = [], ""
    for begin in sentences:
        item = (marker[1] or marker[2]) if (marker := _ITEM.match(text, begin)) else item
        items.append(item)
    placed = []
    for mention in mentions:
        if segments:
            mention.section = bisect_right(segment_begins, mention.begin) - 1
            while mention.section >= 0 and segments[mention.section].end <= mention.begin:
                mention.section -= 1
            if mention.section < 0:
                continue
            segment = segments[mention.section]
            heading = segment.preferredText or ""
            mention.section_id = segment.id or ""
            mention.in_heading = mention.begin < segment.begin + len(heading) and text.startswith(
                heading, segment.begin
            )
        sentence = mention.sentence = words.sentence[mention.head_index]
        mention.sentence_span = range(bisect_left(words.sentence, sentence), bisect_right(words.sentence, sentence))
        paragraph = mention.paragraph = bisect_right(paragraphs, mention.begin)
        mention.paragraph_sentences = range(first_sentences[paragraph], first_sentences[paragraph + 1])
        mention.item = items[sentence] if sentence >= 0 else ""
        placed.append(mention)
    return placed


def _add_concepts(cas: Cas, words: Words, mentions: Sequence[Mention]) -> None:
    covering: dict[int, list[_Concept]] = defaultdict(list)
    sites: dict[int, frozenset[str]] = {}
    for annotation in select(cas, *types.CONCEPT_MENTIONS):
        if (group := group_of(annotation)) and (span := words.within(annotation.begin, annotation.end)):
            concept = _Concept(span, group, frozenset(concept_ids(annotation)), frozenset(semantic_types(annotation)))
            for index in span:
                covering[index].append(concept)
            if group == "anatomy":
                sites[span[-1]] = sites.get(span[-1], frozenset()) | concept.ids
    site_places = sorted(sites)

    def sites_in(start: int, stop: int, head: int) -> frozenset[str]:
        places = site_places[bisect_left(site_places, start) : bisect_left(site_places, stop)]
        return frozenset().union(*(sites[place] for place in places if place != head))

    for mention in mentions:
        head, span, sentence = mention.head_index, mention.span, mention.sentence_span
        if at_head := covering.get(head):
            # "colon" in "colon cancer" is a body site, though a disease covers it too.
            own = [concept for concept in at_head if concept.span.stop <= max(span.stop, head + 1)]
            own = [concept for concept in own if concept.span[-1] == head] or own
            if own:
                longest = max(own, key=lambda concept: len(concept.span))
                mention.group, mention.concepts = longest.group, longest.ids
                mention.all_concepts = frozenset().union(*(concept.ids for concept in own))
                mention.groups = frozenset(concept.group for concept in own)
                mention.semantic_types = frozenset().union(*(concept.semantic_types for concept in own))
        if site_places:
            mention.sites = sites_in(span.start, span.stop, head)
            nearby = max(head - _NEARBY_WORDS, sentence.start), min(head + _NEARBY_WORDS, sentence.stop)
            mention.nearby_sites = mention.sites or sites_in(*nearby, head)


def _add_nearby_sides(words: Words, mentions: Sequence[Mention], sides: dict[str, str]) -> None:
    """The side last named, or one named just after the mention in its sentence."""
    places = [index for index, word in enumerate(words.lower) if word in sides]
    for mention in mentions if places else ():
        following = bisect_left(places, mention.span.stop)
        near = [place for place in places[following : following + 1] if place < mention.sentence_span.stop]
        near = [place for place in near if place < mention.span.stop + 4]
        near += [
            place for place in places[max(following - 1, 0) : following] if mention.head_index - place < _FARTHEST_SIDE
        ]
        mention.nearby_side = mention.side or (sides[words.lower[near[0]]] if near else "")
