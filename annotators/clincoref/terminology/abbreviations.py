"""Abbreviations that a note defines, tested letter by letter after Schwartz and Hearst (2003)."""

import re

_SHORT = r"[A-Za-z][a-z]{0,2}[A-Z][A-Za-z0-9]{0,6}"
_BRACKETS = re.compile(r"\(\s{0,3}([^()]{2,100}?)\s{0,3}\)")
_ONLY_SHORT = re.compile(_SHORT)
_SHORT_AT_END = re.compile(rf"\b{_SHORT}$")
_WORD = re.compile(r"[^\W_]+")
_PHRASE_BREAK = re.compile(r"[.,;:()]")
_REACH = 120


def definitions(text: str) -> dict[str, int]:
    """For each `long form (SHORT)` and `SHORT (long form)`, the short form and where the long form ends."""
    found: dict[str, int] = {}
    for brackets in _BRACKETS.finditer(text):
        start = max(brackets.start() - _REACH, 0)
        before, inside = text[start : brackets.start()].rstrip(), brackets[1]
        if _ONLY_SHORT.fullmatch(inside):
            short = inside.removesuffix("s")
            if _abbreviates(short, _PHRASE_BREAK.split(before)[-1], anchored=False):
                found.setdefault(short, start + len(before))
        elif (word := _SHORT_AT_END.search(before[-12:])) and not _PHRASE_BREAK.search(inside):
            short = word[0].removesuffix("s")
            if _abbreviates(short, inside, anchored=True):
                found.setdefault(short, brackets.end(1))
    return found


def _abbreviates(short: str, phrase: str, *, anchored: bool) -> bool:
    """Whether the letters occur in order from the start of a word (the first, if anchored) into the last word."""
    words, letters = _WORD.findall(phrase.lower()), short.lower()
    starts = range(1) if anchored else range(max(len(words) - len(letters) - 2, 0), len(words))
    return any(
        _spells(letters, words[start:]) for start in starts if start < len(words) and words[start][0] == letters[0]
    )


def _spells(letters: str, words: list[str]) -> bool:
    remaining = iter("".join(words))
    return letters not in words and words[-1][0] in letters and all(letter in remaining for letter in letters)
