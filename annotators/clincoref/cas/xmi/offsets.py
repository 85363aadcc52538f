"""XMI counts UTF-16 units, and Python counts code points."""

import re
from bisect import bisect_left

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Offsets:
    def __init__(self, text: str) -> None:
        self._points = [] if text.isascii() else [match.start() for match in _TWO_UNITS.finditer(text)]
        self._units = [point + earlier for earlier, point in enumerate(self._points)]
        self.length = len(text) + len(self._points)
        self.differ = bool(self._points)

    def to_units(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def to_points(self, begin: int, end: int) -> tuple[int, int]:
        """A span that cuts a character in half takes in all of it."""
        return begin - bisect_left(self._units, begin), end - bisect_left(self._units, end - 1)
