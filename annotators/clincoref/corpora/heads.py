"""The head word of a mention, for formats that mark none."""

import re

from clincoref.corpora.notes import Span

_WORD = re.compile(r"\w+(?:[-'\u2019]\w+)*")
_POSSESSIVE = re.compile(r"['\u2019]s$")
_LINKING_WORDS = (
    "about|above|across|after|against|along|around|as|at|before|behind|below|between|by|during|for|from|in|into|near|"
    "of|on|over|since|that|through|to|under|when|where|which|who|whom|whose|with|within|without"
)
_AFTER_HEAD = re.compile(rf"\s(?:{_LINKING_WORDS})\s|[,;:]\s|\s[(\[]", re.IGNORECASE)


def guess_head(text: str, begin: int, end: int) -> Span:
    """The last word before the first preposition, relative pronoun, comma or bracket that follows a word."""
    if not (first := _WORD.search(text, begin, end)):
        return begin, end
    stop = _AFTER_HEAD.search(text, first.end(), end)
    *_, last = _WORD.finditer(text, begin, stop.start() if stop else end)
    return last.start(), last.start() + len(_POSSESSIVE.sub("", last[0]))
