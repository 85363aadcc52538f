"""From a CAS to the mention table: all that is known of each markable, whether or not cTAKES' types can hold it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, select
from clincoref.cas.memo import remembered
from clincoref.cas.records import read_record
from clincoref.cas.syntax import syntax_of
from clincoref.coref.mention import Mention
from clincoref.coref.persons import PersonFinder
from clincoref.coref.surroundings import add_surroundings
from clincoref.coref.wording import Wording
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES, read_rules
from clincoref.stages.mention_concepts import add_terms, annotated_terms, looked_up_terms
from clincoref.terminology.dictionary import BUILT_IN, Dictionary
from clincoref.terminology.matcher import LOOKUP_RULES, Matcher
from clincoref.text.words import Words

TABLE_READS = (types.SENTENCE, types.DEPENDENCY_NODE, types.MARKABLE)
TABLE_USES = (
    *(types.SEGMENT, types.PARAGRAPH, *types.CONCEPT_MENTIONS, types.TIME_MENTION),
    *(types.MARKABLE_ATTRIBUTES, types.PAIRS),
)

_SOURCES = {name.partition(":")[0] for name in TABLE_READS + TABLE_USES} - {types.PAIRS}
_ITEM = re.compile(r"(?i:specimen|part|container)\s+#?([A-Z]|\d\d?)\b|\(?([A-Z]|\d\d?)[.):](?!\d)")


class MentionStage(Annotator):
    """An annotator that works from the mention table."""

    mention_rules: Path = parameter(default=RESOURCES / "rules/mentions.toml", help="word lists that describe mentions")
    person_rules: Path = parameter(default=RESOURCES / "rules/people.toml", help="the words by which people are found")
    dictionary: Path = parameter(
        default=BUILT_IN,
        help="for IsA ancestry, and consulted beside another tool's concepts",
        built_by="clincoref dictionary",
    )

    def initialize(self) -> None:
        self.terminology = Dictionary(self.dictionary)
        self._matcher = Matcher(self.terminology, LOOKUP_RULES)
        self.wording = Wording(read_rules(self.mention_rules))
        self.persons = PersonFinder(read_rules(self.person_rules))

    def process(self, cas: Cas) -> None:
        """Alone, it changes nothing: training and reports use it only to read the table."""

    def mention_table(self, cas: Cas) -> list[Mention]:
        """A row for each markable that covers a word, in text order. A repeated span has one row."""
        key = "mentions", self.mention_rules, self.person_rules, self.dictionary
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
        # Another tool's concepts have ids that our ancestry may not know, and groups that the models did not learn.
        sites = {} if read_record(cas, "concepts") else add_terms(mentions, looked_up_terms(cas, words, self._matcher))
        annotated_sites = add_terms(mentions, annotated_terms(cas, words))
        self.persons.identify(mentions)
        add_surroundings(words, mentions, sites or annotated_sites, self.wording)
        return mentions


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
