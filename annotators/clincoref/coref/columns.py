"""A note's mentions as arrays, so that many pairs of them can be compared at once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import numpy as np

from clincoref.coref.knowledge import GROUPS, Knowledge, unit_length
from clincoref.coref.mention import NONE, Mention
from clincoref.coref.weights import Array

_ZEROS = repeat(0)
_LONGEST_CONTEXT = 40
_TOPIC_WIDTH = 64


def _initials(mention: Mention) -> str:
    if not mention.modifiers and "-" not in mention.head:
        return ""
    words = mention.bare_string.replace("-", " ").split()
    return "".join(word[0] for word in words if word not in ("of", "the", "and")) if len(words) > 1 else ""


def _sentence_words(mention: Mention) -> list[str]:
    """The sentence, or the part of a very long one around the mention."""
    sentence, head = mention.sentence_span, mention.head_index
    return mention.words.lower[
        max(sentence.start, head - _LONGEST_CONTEXT) : min(sentence.stop, head + _LONGEST_CONTEXT)
    ]


# Columns beyond a Mention's own attributes.
_DERIVED: dict[str, Callable[[Mention], Any]] = {
    "first": lambda m: m.span.start,
    "stop": lambda m: m.span.stop,
    "first_word": lambda m: m.string.partition(" ")[0],
    "last_word": lambda m: m.string.rpartition(" ")[2],
    "word_before": lambda m: m.before(),
    "word_after": lambda m: m.after(),
    "initials": _initials,
    "head_start": lambda m: m.head[:5],
    "is_modifier": lambda m: m.label in ("nn", "amod", "nmod"),
    "heads": lambda m: (m.head,),
    "all_words": lambda m: frozenset(m.string.split()),
    "content_words": lambda m: m.modifiers | {m.head},
    "sentence_text": lambda m: " ".join(_sentence_words(m)),
    "is_pronoun": lambda m: m.form == "pronoun",
    "is_time": lambda m: m.form == "time",
    "is_definite": lambda m: m.determiner == "definite",
    "is_demonstrative": lambda m: m.determiner == "demonstrative",
    "is_apposition": lambda m: m.label == "appos",
    "is_conjunct": lambda m: m.label == "conj",
    "is_bracketed": lambda m: m.before() == "(",
    "follows_colon": lambda m: m.before() in (":", "-"),
    "is_subject": lambda m: m.label.startswith("nsubj") or m.label == "root",
    "is_argument": lambda m: m.label in ("nsubj", "nsubjpass", "root", "dobj", "attr") and m.form != "time",
    "has_concept": lambda m: bool(m.groups),
    "group_number": lambda m: GROUPS.index(m.group) + 1 if m.group else 0,
    "group_bits": lambda m: sum(1 << GROUPS.index(group) for group in m.groups),
}


class Columns:
    """Each column is made when it is first asked for."""

    def __init__(self, mentions: Sequence[Mention], knowledge: Knowledge) -> None:
        self.mentions = mentions
        self._knowledge = knowledge
        self._made: dict[Hashable, Any] = {}
        self._codes: dict[Hashable, int] = {"": 0, NONE: 0}

    def __len__(self) -> int:
        return len(self.mentions)

    def raw(self, name: str) -> list[Any]:
        if name not in self._made:
            self._made[name] = list(map(self._getter(name), self.mentions))
        return self._made[name]

    def values(self, name: str) -> Array:
        """A column of numbers or truth values."""
        if ("values", name) not in self._made:
            self._made["values", name] = np.array(self.raw(name))
        return self._made["values", name]

    def codes(self, name: str) -> Array:
        """A column of strings or sets as numbers that are equal where those are, and 0 where empty."""
        if ("codes", name) not in self._made:
            codes = self._codes
            self._made["codes", name] = np.array([codes.setdefault(value, len(codes)) for value in self.raw(name)])
        return self._made["codes", name]

    def sizes(self, name: str) -> Array:
        if ("sizes", name) not in self._made:
            self._made["sizes", name] = np.array(list(map(len, self.raw(name))))
        return self._made["sizes", name]

    def bits(self, name: str, other: str) -> tuple[Array, Array]:
        """Two columns of sets as rows of bits, one bit for each item that two mentions could share."""
        if (name, other, "bits") not in self._made:
            counts = Counter(chain.from_iterable(self.raw(name)))
            if other == name:
                shareable = [item for item, count in counts.items() if count > 1]
            else:
                shareable = list(filter(frozenset(chain.from_iterable(self.raw(other))).__contains__, counts))
            places = {item: 1 << place for place, item in enumerate(shareable)}
            first = _packed(self.raw(name), places)
            self._made[name, other, "bits"] = first, first if other == name else _packed(self.raw(other), places)
        return self._made[name, other, "bits"]

    def previous(self, name: str) -> Array:
        """The index of the last earlier mention with the same value, or -1."""
        if ("previous", name) not in self._made:
            last: dict[Hashable, int] = {}
            earlier = []
            for index, value in enumerate(self.raw(name)):
                earlier.append(last.get(value, -1) if value else -1)
                last[value] = index
            self._made["previous", name] = np.array(earlier)
        return self._made["previous", name]

    def following(self, name: str) -> Array:
        """The index of the next mention with the same value, or the number of mentions."""
        previous = self.previous(name)
        following = np.full(len(self) + 1, len(self))
        following[previous] = np.arange(len(self))
        return following[:-1]

    @cached_property
    def head_vectors(self) -> Array:
        return self._knowledge.vectors(self.raw("head"))

    @cached_property
    def phrase_vectors(self) -> Array:
        words = [word for mention in self.mentions for word in (mention.head, *sorted(mention.modifiers))]
        starts = np.cumsum([0, *(1 + self.sizes("modifiers"))])[:-1]
        return unit_length(np.add.reduceat(self._knowledge.vectors(words), starts))

    @cached_property
    def topic_vectors(self) -> Array:
        """What the other mentions in each one's sentence are about."""
        _, starts, places = np.unique(self.values("sentence"), return_index=True, return_inverse=True)
        heads = self.head_vectors[:, :_TOPIC_WIDTH]
        return unit_length(np.add.reduceat(heads, starts)[places] - heads)

    def word_vectors(self, name: str) -> Array:
        return self._knowledge.vectors(self.raw(name))

    @cached_property
    def preferences(self) -> Array:
        return self._knowledge.preferences(self.mentions)

    @cached_property
    def group_counts(self) -> Array:
        """How many mentions of each group there are up to and including each mention."""
        return np.cumsum(self.values("group_number")[:, None] == np.arange(len(GROUPS) + 1), axis=0)

    def _getter(self, name: str) -> Callable[[Mention], Any]:
        if name == "ancestors":
            present = NONE.union(*self.raw("all_concepts"))
            above = {concept: self._knowledge.ancestors(concept) & present for concept in present}
            of_set = {ids: NONE.union(*map(above.__getitem__, ids)) for ids in dict.fromkeys(self.raw("concepts"))}
            return lambda mention: of_set[mention.concepts]
        return _DERIVED.get(name) or attrgetter(name)


def _packed(sets: Sequence[Iterable[str]], places: dict[str, int]) -> Array:
    """One row for each 64 items, and one column a set."""
    width = 8 * (len(places) // 64 + 1)
    rows = {items: sum(map(places.get, items, _ZEROS)).to_bytes(width, "little") for items in dict.fromkeys(sets)}
    return np.frombuffer(b"".join(map(rows.__getitem__, sets)), np.uint64).reshape(len(sets), -1).T.copy()


def distinct(indexes: Array) -> tuple[Array, Array]:
    """The different indexes, and the place of each index among them: as np.unique, without its sort."""
    lowest = indexes.min()
    present = np.zeros(indexes.max() - lowest + 1, bool)
    present[indexes - lowest] = True
    return np.flatnonzero(present) + lowest, (np.cumsum(present) - 1)[indexes - lowest]


class Pairs:
    """Anaphors against antecedents: `anaphors` is a column of indexes, and `antecedents` has a row for each."""

    def __init__(self, columns: Columns, anaphors: Array, antecedents: Array) -> None:
        self.columns = columns
        self.anaphors = anaphors
        self.antecedents = antecedents
        self._made: dict[Hashable, Array] = {}

    def anaphor(self, name: str) -> Array:
        return self.columns.values(name)[self.anaphors]

    def antecedent(self, name: str) -> Array:
        return self._once(("antecedent", name), lambda: self.columns.values(name)[self.antecedents])

    def gap(self, name: str) -> Array:
        return self._once(("gap", name), lambda: self.anaphor(name) - self.antecedent(name))

    def agree(self, name: str) -> Array:
        """Equal, even if both are empty."""
        codes = self.columns.codes(name)
        return self._once(("agree", name), lambda: codes[self.anaphors] == codes[self.antecedents])

    def same(self, name: str, other: str = "") -> Array:
        """The anaphor's `name` is set, and equals the antecedent's (or the antecedent's `other`)."""
        own = self.columns.codes(name)[self.anaphors]
        return (own == self.columns.codes(other)[self.antecedents] if other else self.agree(name)) & (own > 0)

    def differ(self, name: str) -> Array:
        """Both are set, and unequal."""
        codes = self.columns.codes(name)
        return ~self.agree(name) & (codes[self.anaphors] > 0) & (codes[self.antecedents] > 0)

    def shared(self, name: str, other: str = "") -> Array:
        """How many items of the anaphor's set `name` are in the antecedent's (or in its set `other`)."""

        def count() -> Array:
            antecedents = np.broadcast_to(self.antecedents, (len(self.anaphors), self.antecedents.shape[1]))
            counts = np.zeros(antecedents.shape, np.int32)
            for own, theirs in zip(*self.columns.bits(name, other or name), strict=True):
                # A long note has many words of bits, and few anaphors have a bit in any one of them.
                own = own[self.anaphors]
                if len(rows := own.nonzero()[0]):
                    counts[rows] += np.bitwise_count(own[rows] & theirs[antecedents[rows]])
            return counts

        return self._once(("shared", name, other), count)

    def only_anaphor(self, name: str) -> Array:
        """How many items of the anaphor's set the antecedent's lacks."""
        return self.columns.sizes(name)[self.anaphors] - self.shared(name)

    def only_antecedent(self, name: str) -> Array:
        return self.columns.sizes(name)[self.antecedents] - self.shared(name)

    def disjoint(self, name: str) -> Array:
        """Both sets have items, and none in common."""
        sizes = self.columns.sizes(name)
        return (self.shared(name) == 0) & (sizes[self.anaphors] > 0) & (sizes[self.antecedents] > 0)

    def cosine(self, name: str) -> Array:
        def multiply() -> Array:
            vectors = getattr(self.columns, name)
            wanted, places = self._distinct_antecedents
            return np.take_along_axis(vectors[self.anaphors[:, 0]] @ vectors[wanted].T, places, axis=1)

        return self._once(("cosine", name), multiply)

    @cached_property
    def _distinct_antecedents(self) -> tuple[Array, Array]:
        return distinct(self.antecedents)

    def _once(self, key: Hashable, make: Callable[[], Array]) -> Array:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]
