"""The `times` annotator."""

from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import add, remove, select
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES
from clincoref.text.times import TimeFinder


class Times(Annotator):
    """Finds dates, times of day, durations, frequencies and words like "postoperative", each with its THYME class."""

    writes = (types.TIME_MENTION,)

    rules: Path = parameter(default=RESOURCES / "rules/times.toml", help="the patterns of time expressions")
    overwrite: bool = parameter(default=False, help="replace the time mentions that the input has")

    def initialize(self) -> None:
        self._finder = TimeFinder(self.rules)

    def process(self, cas: Cas) -> None:
        existing = select(cas, types.TIME_MENTION)
        if existing and not self.overwrite:
            return
        remove(cas, existing)
        for time in self._finder.find(cas.sofa_string):
            add(cas, types.TIME_MENTION, begin=time.begin, end=time.end, timeClass=time.time_class)
