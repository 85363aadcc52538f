"""The `sections` annotator."""

from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import add, remove, select
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES, read_rules
from clincoref.text.headings import HeadingFinder
from clincoref.text.sentences import paragraphs

UNTITLED = "SIMPLE_SEGMENT"


class Sections(Annotator):
    """Divides a note into sections at its headings, and into paragraphs at its blank lines."""

    writes = (types.SEGMENT, types.PARAGRAPH)

    rules: Path = parameter(default=RESOURCES / "rules/sections.toml", help="the headings of each kind of section")
    overwrite: bool = parameter(default=False, help="replace the sections and paragraphs that the input has")

    def initialize(self) -> None:
        self._headings = HeadingFinder(read_rules(self.rules))

    def process(self, cas: Cas) -> None:
        if self.overwrite:
            remove(cas, select(cas, types.SEGMENT, types.PARAGRAPH))
        segments = select(cas, types.SEGMENT)
        if not segments:
            self._add_sections(cas, 0, len(cas.sofa_string), covered=False)
        elif [segment.id for segment in segments] == [UNTITLED]:
            # Text that the input left outside its segment stays outside.
            self._add_sections(cas, segments[0].begin, segments[0].end, covered=True)
        if not cas.select(types.PARAGRAPH):
            for begin, end in paragraphs(cas.sofa_string):
                add(cas, types.PARAGRAPH, begin=begin, end=end)

    def _add_sections(self, cas: Cas, start: int, stop: int, covered: bool) -> None:
        text = cas.sofa_string
        headings = [heading for heading in self._headings.find(text) if start <= heading.begin and heading.end <= stop]
        cuts = [*(heading.begin for heading in headings), stop]
        if not covered and (text[: cuts[0]].strip() or not headings):
            add(cas, types.SEGMENT, begin=0, end=cuts[0], id=UNTITLED)
        # Not tagText: cTAKES 4 lacks that feature, and would refuse the file.
        for (begin, heading_end, section), end in zip(headings, cuts[1:], strict=True):
            add(cas, types.SEGMENT, begin=begin, end=end, id=section, preferredText=text[begin:heading_end])
