"""Cutting a sentence into tokens."""

import re
from collections.abc import Iterable

Span = tuple[int, int]

_TOKEN = r"""
      \[\*\*[^\n\]]{{0,80}}\*\*\]                       # [**de-identified**]
    | (?:[^\W\d_]\.){{2,}}(?!\w)                        # b.i.d.
    | (?:{abbreviations})\.(?!\d)                       # Dr.
    | (?:[a-z]/[a-z]|w/)(?![\w/])                       # s/p
    | [^\W\d_]{{1,7}}(?=n['\u2019]t\b) | n['\u2019]t\b  # does n't
    | (?<=\w)['\u2019](?:s|ll|re|ve|d|m)\b              # 's
    | \d+(?:[.,]\d+)*(?=(?:[mck]m|mc?g|kg|ml|cc|x)(?![a-z]))  # the 4 of 4cm
    | x(?=\d)
    | \d+(?:[.,:/-]\d+)+(?:-[^\W\d_]+)*                 # 3/4/21, 2.5-cm
    | [^\W_]+(?:(?:-|(?<=\bo)['\u2019])[^\W_]+)*        # x-ray, o'clock
    | (\S)\1*
"""


class Tokenizer:
    """Keeps numbers, dates, shorthand and hyphenated words whole."""

    def __init__(self, abbreviations: Iterable[str]) -> None:
        listed = "|".join(map(re.escape, abbreviations)) or "(?!)"
        self._pattern = re.compile(_TOKEN.format(abbreviations=listed), re.VERBOSE | re.IGNORECASE)

    def split(self, text: str, begin: int, end: int) -> list[Span]:
        return [match.span() for match in self._pattern.finditer(text, begin, end)]
