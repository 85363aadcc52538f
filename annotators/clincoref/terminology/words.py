"""The form in which terms and notes are compared. A change here needs a new dictionary format version."""

import re
import unicodedata
from functools import lru_cache

# Group 1 is a word or a punctuation mark. A hyphen after a word and a possessive ending count as white space,
# which makes matching the same under any tokenizer.
WORD = re.compile(
    r"([^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*|(?<!\w)[-\u2010\u2011]|[^\s\u2010\u2011-])"
    r"(?:['\u2019][sS]\b|(?<=[sS])['\u2019])?"
)
LONGEST_TERM = 16

_ACCENT = re.compile(r"[\u0300-\u036f]")
_ABBREVIATION_PLURAL = re.compile(r"(?<=[A-Z]{2})s$")
_PLURAL = re.compile(r"(?:(?<=...[sx])|(?<=..[cs]h))(?:es?|is)$|(?<=..[^sui])s$")
_BRITISH = re.compile(r"[ao](?=e(?:a|[a-z]{2}))|(?<=...o)u(?=r$)")


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """A word without its case, accents, plural ending and British spelling."""
    word = _ABBREVIATION_PLURAL.sub("", word).casefold()
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFKD", word)).encode(errors="replace").decode()
    if len(word) > 5 and word.endswith("ies"):
        word = word[:-3] + "y"
    return _BRITISH.sub("", _PLURAL.sub("", word))


def key_of(term: str) -> str:
    return " ".join(map(fold, WORD.findall(term)))
