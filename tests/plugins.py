"""Annotators as a third party would write them."""

import os
import time
from pathlib import Path

from clincoref import Annotator, parameter
from clincoref.cas import types
from clincoref.cas.access import add


class Tagger(Annotator):
    """Adds a paragraph over the first characters."""

    writes = (types.PARAGRAPH,)

    length: int = parameter(default=1, help="how many characters")
    scale: float = parameter(default=1.0, help="unused")
    words: tuple[str, ...] = parameter(default=(), help="unused")
    title: str = parameter(default="", help="unused")
    file: Path | None = parameter(default=None, help="unused")

    def process(self, cas):
        add(cas, types.PARAGRAPH, begin=0, end=self.length)


class Fragile(Annotator):
    """Fails in the way that the note's first word says."""

    def process(self, cas):
        if cas.sofa_string.startswith("raise"):
            raise ValueError(cas.sofa_string)
        if cas.sofa_string.startswith("crash"):
            os._exit(9)
        if cas.sofa_string.startswith("hang"):
            time.sleep(60)
