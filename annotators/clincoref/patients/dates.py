"""Reading dates: a note's own, and those that its text gives for things. Day and month are never told by guessing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from clincoref.patients.rules import RULES
from clincoref.patients.settings import DateOrder

_RULES = RULES["dates"]
_MONTHS = {name[:3]: number for number, name in enumerate(_RULES["months"], 1)}
_MONTH = rf"(?<![a-z])(?:{'|'.join([*_RULES['months'], 'sept', *_MONTHS])})(?![a-z])"
_YEAR, _NTH = r"(?:19|2[01])\d\d", "(?:st|nd|rd|th)?"
# `a` and `b` are the day and the month, in an order that the date alone may not show.
_WHOLE = (
    rf"(?P<y>{_YEAR})[-/._](?P<m>\d\d?)[-/._](?P<d>\d\d?)",
    rf"(?P<a>\d\d?)[-/._](?P<b>\d\d?)[-/._](?P<y>{_YEAR})",
    r"(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<y>\d\d)",
    rf"(?P<m>{_MONTH})\.?[-_ ]*(?P<d>\d\d?){_NTH}[-_, ]+(?P<y>{_YEAR})",
    rf"(?P<d>\d\d?){_NTH}(?: of)?[-_/ ]*(?P<m>{_MONTH})[-_/., ]*(?P<y>{_YEAR}|(?<=[-/])\d\d)",
)
_COMPACT = rf"(?P<y>{_YEAR})(?P<m>\d\d)(?P<d>\d\d)(?:\d{{4}}|\d{{6}})?"
_PARTS = (
    rf"(?P<m>\d\d?)/(?P<y>{_YEAR})",
    r"(?P<a>\d\d?)/(?P<b>\d\d?)",
    rf"(?P<m>{_MONTH})\.?\s(?P<d>\d\d?){_NTH}",
    rf"(?P<d>\d\d?){_NTH}\s(?:of\s)?(?P<m>{_MONTH})",
    rf"(?-i:(?=[A-Z]))(?P<m>{_MONTH})(?:,?\s(?:of\s)?(?P<y>{_YEAR}))?",
    rf"(?P<y>{_YEAR})",
)
_RELATIVE = re.compile(rf"\b(?:{'|'.join(_RULES['relative'])})\b", re.IGNORECASE)
_LABELS = [re.compile(rf"(?<!\w){re.escape(label)}(/time)?\W*$") for label in _RULES["labels"]]
_HEADING_LINES, _HEADING_CHARACTERS, _LONGEST_TITLE = 12, 1000, 80


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE | re.ASCII) for pattern in patterns]


_IN_HEADINGS, _IN_NAMES, _IN_TEXT = _compiled(*_WHOLE), _compiled(*_WHOLE, _COMPACT), _compiled(*_WHOLE, *_PARTS)


class Written(NamedTuple):
    """A date as it is written, with each (year, month, day) that it may mean. A part that is not given is 0."""

    begin: int
    end: int
    readings: frozenset[tuple[int, int, int]]


class NoteDate(NamedTuple):
    day: date | None
    source: str
    """metadata, name or heading; or why there is no day: ambiguous or none."""


def note_date(stamp: str, file_name: str, text: str, order: DateOrder | None) -> NoteDate:
    """From the first source that has a date. Where that may be read two ways, a later source may settle it."""
    sources = {
        "metadata": next(_find(_IN_NAMES, stamp, order), None),
        "name": next(_find(_IN_NAMES, file_name, order), None),
        "heading": _heading_date(text, order or _order_shown(text)),
    }
    possible: frozenset[tuple[int, int, int]] = frozenset()
    for source, written in sources.items():
        if written:
            possible = (possible & written.readings) or possible or written.readings
            if len(possible) == 1:
                return NoteDate(date(*min(possible)), source)
    return NoteDate(None, "ambiguous" if possible else "none")


def dates_in(text: str, today: date | None, order: DateOrder | None) -> list[Written]:
    """Whole dates, parts of dates, and words such as "today", in text order."""
    found = list(_find(_IN_TEXT, text, order))
    for match in _RELATIVE.finditer(text) if today else ():
        day = (today or date.min) + timedelta(_RULES["relative"].get(match[0].lower(), 0))
        found.append(Written(*match.span(), frozenset({(day.year, day.month, day.day)})))
    return sorted(found, key=lambda written: written.begin)


def _find(patterns: list[re.Pattern[str]], text: str, order: DateOrder | None) -> Iterator[Written]:
    matches = (match for pattern in patterns for match in pattern.finditer(text))
    end = 0
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if match.start() >= end:
            end = match.end()
            if readings := frozenset(_readings(match.groupdict(), order)):
                yield Written(*match.span(), readings)


def _readings(parts: dict[str, str | None], order: DateOrder | None) -> Iterator[tuple[int, int, int]]:
    numbers = {name: _MONTHS.get(part[:3].lower()) or int(part) for name, part in parts.items() if part}
    year = numbers.get("y", 0)
    if "y" in numbers and year < 100:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    both = {"mdy": ("a", "b"), "dmy": ("b", "a")}
    for month, day in ([both[order]] if order else both.values()) if "a" in numbers else [("m", "d")]:
        with suppress(ValueError):
            date(year or 2000, numbers.get(month, 1), numbers.get(day, 1))
            yield year, numbers.get(month, 0), numbers.get(day, 0)


def _order_shown(text: str) -> DateOrder | None:
    """The order of a note whose other dates, such as 03/22/2021, can be read in that one only."""
    dates = [match.groupdict() for pattern in _IN_HEADINGS[1:3] for match in pattern.finditer(text)]
    orders: list[DateOrder] = ["mdy", "dmy"]
    fitting = [order for order in orders if all(any(_readings(parts, order)) for parts in dates)]
    return fitting[0] if len(fitting) == 1 else None


def _heading_date(text: str, order: DateOrder | None) -> Written | None:
    """The best labelled date in the first lines, else one that ends a title or stands alone on its line."""
    lines = [line for line in text[:_HEADING_CHARACTERS].lower().splitlines() if line.strip()][:_HEADING_LINES]
    ranked = []
    for number, line in enumerate(lines):
        field_begin = 0
        for written in _find(_IN_HEADINGS, line, order):
            before, field_begin = re.split(r"(?<=[^:\s])\s{2,}", line[field_begin : written.begin])[-1], written.end
            words = re.findall(r"\w(?:[\w/.]*\w)?", before)
            if set(words[-3:]).isdisjoint(_RULES["not_the_notes"]):
                ranked += [(rank, written) for rank, label in enumerate(_LABELS) if label.search(before)]
                ends_line = not re.search(r"[a-z]{3}", line[written.end :])
                in_title = number == 0 and len(line) <= _LONGEST_TITLE and (ends_line or not words)
                if in_title or (ends_line and not line[: written.begin].strip()):
                    ranked.append((len(_LABELS), written))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None
