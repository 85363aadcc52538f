"""Which mention each size in a note belongs to."""

import re
from collections import defaultdict
from collections.abc import Sequence

from clincoref.coref.mention import Mention
from clincoref.patients.rules import RULES

_RULES = RULES["sizes"]
_NUMBER, _UNIT = r"(?:\d{1,3}(?:\.\d+)?|\.\d+)", rf"[-\s]?(?:{'|'.join(_RULES['units'])})\b"
_SIZE = re.compile(
    rf"(?<![\w./]){_NUMBER}(?:(?:{_UNIT})?\s?(?:x|by|\u00d7)\s?{_NUMBER}|-{_NUMBER}){{0,2}}{_UNIT}"
    rf"(?!/|\s+(?:{'|'.join(_RULES['not_after'])})\b)",
    re.IGNORECASE,
)
_FARTHEST_OWNER = 20


def sizes_of(text: str, mentions: Sequence[Mention]) -> dict[Mention, list[str]]:
    """As they are written: "a 4 cm mass", "it measures 12 x 8 mm"."""
    by_sentence = defaultdict(list)
    for mention in mentions:
        if not mention.person and mention.form != "time":
            by_sentence[mention.sentence].append(mention)
    sizes: dict[Mention, list[str]] = defaultdict(list)
    for match in _SIZE.finditer(text) if mentions else ():
        words = mentions[0].words
        if span := words.within(*match.span()):
            near = [m for m in by_sentence[words.sentence[span.start]] if m.head_index not in span]
            owner = _described(span, near)
            if not owner and set(words.lower[max(span.start - 2, 0) : span.start]).isdisjoint(_RULES["not_before"]):
                owner = _measured(span, near)
                if owner in sizes:  # a second size is a comparison, or something else's
                    continue
            if owner:
                sizes[owner].append(" ".join(re.sub("-(?=[a-z])", " ", match[0].lower()).split()))
    return dict(sizes)


def without_size(phrase: str) -> str:
    return _SIZE.sub("", phrase).strip() or phrase


def _described(size: range, mentions: Sequence[Mention]) -> Mention | None:
    """The phrase that the size opens. In "a 2 cm liver mass" that is the mass, not the liver."""
    # The parser may leave the side out of the phrase.
    phrases = [m for m in mentions if m.span.start - bool(m.side) <= size.stop <= m.head_index and m.label != "nn"]
    phrases = [m for m in phrases if m.span.start < size.stop or m.determiner == "none"]
    return min(phrases, key=lambda mention: mention.head_index, default=None)


def _measured(size: range, mentions: Sequence[Mention]) -> Mention | None:
    """The nearest subject or problem before the size."""
    before = [m for m in mentions if 0 < size.start - m.head_index <= _FARTHEST_OWNER and not m.negated]
    likely = [m for m in before if m.label.startswith("nsubj") or m.group in ("disorder", "finding")]
    outer = [m for m in likely if not any(other is not m and m.head_index in other.span for other in likely)]
    return max(outer, key=lambda mention: mention.head_index, default=None)
