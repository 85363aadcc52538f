"""What is known about each markable: one row of the mention table."""

from dataclasses import dataclass
from typing import Any

from clincoref.text.words import Words

NONE: frozenset[str] = frozenset()


@dataclass(slots=True, eq=False)
class Mention:
    begin: int
    end: int
    words: Words
    span: range
    head_index: int

    # Wording. Words are in lower case, and nouns in the singular.
    head: str = ""
    form: str = "noun"
    """noun, name, pronoun or time"""
    determiner: str = ""
    """definite, demonstrative, indefinite, possessive or none"""
    string: str = ""
    bare_string: str = ""
    """The string without its determiner."""
    modifiers: frozenset[str] = NONE
    plural: bool = False
    dummy: bool = False
    """The "it" of "it is important that", which stands for nothing."""
    gender: str = ""
    under_attitude: bool = False
    """Whether a verb of belief or speech stands above it."""

    # What tells one such thing from another.
    side: str = ""
    sites: frozenset[str] = NONE
    sizes: frozenset[str] = NONE
    labels: frozenset[str] = NONE
    """Numbers and letters that name it: "specimen B", "L4"."""
    ordinal: str = ""
    nearby_side: str = ""
    nearby_sites: frozenset[str] = NONE
    nearby_sizes: frozenset[str] = NONE
    nearby_time: str = ""
    item: str = ""
    """The letter or number of the list item or specimen that it stands under."""

    # Meaning.
    group: str = ""
    """The semantic group of the longest concept at its head."""
    groups: frozenset[str] = NONE
    concepts: frozenset[str] = NONE
    """The ids of that longest concept."""
    all_concepts: frozenset[str] = NONE
    semantic_types: frozenset[str] = NONE
    inside_term: str = ""
    """The group of a term that goes on past it: "disorder" for the "heart" of "heart failure"."""
    person: str = ""
    """The role, if it is a person: see `persons`."""

    # Assertion and salience, as the Markable holds them.
    negated: bool = False
    uncertain: bool = False
    conditional: bool = False
    generic: bool = False
    historical: bool = False
    subject: str = "patient"
    salience: float = 0.0

    # Place.
    sentence: int = 0
    sentence_span: range = range(0)
    paragraph: int = 0
    paragraph_sentences: range = range(0)
    section: int = 0
    section_id: str = ""
    in_heading: bool = False

    source: Any = None
    """The Markable that it describes."""

    @property
    def tag(self) -> str:
        return self.words.tag[self.head_index]

    @property
    def label(self) -> str:
        return self.words.label[self.head_index]

    @property
    def governor(self) -> int:
        return self.words.governor[self.head_index]

    @property
    def governor_lemma(self) -> str:
        return self.words.lemma[self.governor] if self.governor >= 0 else ""

    @property
    def in_header(self) -> bool:
        """The published stand-in for a heading: a paragraph of one sentence."""
        return len(self.paragraph_sentences) == 1

    def before(self, steps: int = 1, column: str = "lower") -> str:
        """A word to its left in its sentence, or that word's tag."""
        index = self.span.start - steps
        return getattr(self.words, column)[index] if index >= self.sentence_span.start else ""

    def after(self, steps: int = 1, column: str = "lower") -> str:
        index = self.span.stop - 1 + steps
        return getattr(self.words, column)[index] if index < self.sentence_span.stop else ""
