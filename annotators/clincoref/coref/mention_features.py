"""Features of one mention alone. Each gives a value, or a tuple of values, that a vocabulary turns into rows."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import repeat, zip_longest
from operator import attrgetter
from typing import Any, Self

import numpy as np

from clincoref.coref.mention import Mention
from clincoref.coref.weights import Array

_ROLES = {"nsubj": "subject", "nsubjpass": "subject", "dobj": "object", "iobj": "object"}
_ROLES |= {label: label for label in ("nn", "root", "conj")}
_MOST_WORDS = 12


def _third(index: int, span: range) -> int:
    return 3 * (index - span.start) // max(len(span), 1)


def _edge(m: Mention) -> str:
    return (
        "first" if m.head_index == m.sentence_span.start else "last" if m.head_index >= m.sentence_span.stop - 2 else ""
    )


def _under_modal(m: Mention) -> bool:
    return m.governor >= 0 and any(m.words.tag[child] == "MD" for child in m.words.children[m.governor][:4])


def _modifier_count(m: Mention) -> int:
    return min(len(m.modifiers), 4)


def _grandparent(m: Mention) -> str:
    """The preposition with the word that it hangs from, or the verb with the relation."""
    words, governor = m.words, m.governor
    if m.label == "pobj" and governor >= 0 and (above := words.governor[governor]) >= 0:
        return f"{words.lemma[above]} {words.lower[governor]}"
    return f"{m.governor_lemma} {m.label}"


def _complement(m: Mention) -> str:
    """What is said of a subject, which shows up a dummy "it": "it was decided", "it is important"."""
    words = m.words
    siblings = words.children[m.governor][:6] if m.governor >= 0 and m.label.startswith("nsubj") else []
    return " ".join(words.label[i] for i in siblings if words.label[i] in ("ccomp", "xcomp", "acomp", "attr"))


_ATTRIBUTES = (
    *("head", "form", "determiner", "plural", "gender", "tag", "label", "governor_lemma", "group", "side", "ordinal"),
    *("negated", "uncertain", "conditional", "generic", "historical", "subject", "under_attitude"),
    *("in_header", "in_heading", "section_id", "inside_term", "dummy"),
)

MENTION_FEATURES: dict[str, Callable[[Mention], Hashable]] = {
    **{name: attrgetter(name) for name in _ATTRIBUTES},
    "is_time": lambda m: m.form == "time",
    "groups": lambda m: tuple(sorted(m.groups)),
    "semantic_type": lambda m: min(m.semantic_types, default=""),
    "has_number": lambda m: bool(m.sizes or m.labels),
    "has_size": lambda m: bool(m.sizes),
    "has_site": lambda m: bool(m.sites),
    "modifier_count": _modifier_count,
    "modifiers": lambda m: tuple(sorted(m.modifiers)[:_MOST_WORDS]),
    "first_word": lambda m: m.words.lower[m.span.start],
    "sentence_edge": _edge,
    "sentence_third": lambda m: _third(m.head_index, m.sentence_span),
    "sentence_length": lambda m: min(len(m.sentence_span).bit_length(), 6),
    "paragraph_third": lambda m: _third(m.sentence, m.paragraph_sentences),
    "role": lambda m: _ROLES.get(m.label, "other"),
    "compound": lambda m: f"{m.head} {m.governor_lemma}" if m.label in ("nn", "amod") else "",
    "head_ending": lambda m: m.head[-3:],
    "grandparent": _grandparent,
    "complement": _complement,
    "negated_form": lambda m: m.negated and m.form,
    "modal_form": lambda m: _under_modal(m) and m.form,
    "attitude_form": lambda m: m.under_attitude and m.form,
    "negated_determiner": lambda m: m.negated and m.determiner,
    "negated_modifier_count": lambda m: _modifier_count(m) + 1 if m.negated else 0,
    "own_words": lambda m: tuple(dict.fromkeys(m.words.lower[m.span.start : m.span.stop][:_MOST_WORDS])),
    **{f"word_before_{steps}": partial(Mention.before, steps=steps) for steps in (1, 2, 3)},
    **{f"word_after_{steps}": partial(Mention.after, steps=steps) for steps in (1, 2, 3)},
    "tag_after": partial(Mention.after, column="tag"),
}


class Vocabulary:
    """Numbers each feature's values from 1. Row 0 stands for padding, and for any value unseen in training."""

    def __init__(self, values: dict[str, list[Any]]) -> None:
        self.values = values
        self._rows: dict[str, dict[Hashable, int]] = {}
        self.size = 1
        for name, seen in values.items():
            self._rows[name] = {value: row for row, value in enumerate(seen, self.size)}
            self.size += len(seen)

    @classmethod
    def learn(cls, names: Sequence[str], notes: Iterable[Sequence[Mention]], fewest_notes: int) -> Self:
        """Keep the values that occur in enough notes: a word from one note alone teaches nothing, and may be a name."""
        counts: dict[str, Counter[Hashable]] = {name: Counter() for name in names}
        for mentions in notes:
            for name, counter in counts.items():
                values = map(MENTION_FEATURES[name], mentions)
                counter.update({item for value in values for item in (value if isinstance(value, tuple) else (value,))})
        kept = {name: [v for v, count in counter.items() if count >= fewest_notes] for name, counter in counts.items()}
        return cls({name: sorted(values, key=str) for name, values in kept.items()})

    def encode(self, mentions: Sequence[Mention]) -> Array:
        """For each of at least one mention, the rows of its values."""
        encoded: list[int] = []
        for name, rows in self._rows.items():
            values: list[Any] = list(map(MENTION_FEATURES[name], mentions))
            for column in zip_longest(*values) if isinstance(values[0], tuple) else [values]:
                encoded += map(rows.get, column, repeat(0))
        return np.array(encoded, np.int32).reshape(-1, len(mentions)).T
