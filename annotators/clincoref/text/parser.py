"""Tagging and parsing given tokens with a spaCy pipeline."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from clincoref.errors import SetupError

# spaCy advances all of a batch's passages together, so many short ones parse faster than one long one.
_PASSAGE_TOKENS = 30
_BATCH_PASSAGES = 64
# Longer sentences are parsed in pieces, to bound memory.
_PIECE_TOKENS = 200
_COLUMNS: list[int | str] = ["TAG", "DEP", "LEMMA", "HEAD"]


class Analysis(NamedTuple):
    """One place a token. `step` leads from a token to its governor, and is 0 for a top word."""

    tag: list[str]
    label: list[str]
    lemma: list[str]
    step: list[int]


@cache
def load_model(model: str) -> Language:
    try:
        nlp = spacy.load(model, exclude=["ner", "senter"])
    except (OSError, ValueError) as error:
        raise SetupError(f"spaCy cannot load '{model}': {error}") from None
    if not {"token.tag", "token.dep"} <= {name for pipe in nlp.pipe_names for name in nlp.get_pipe_meta(pipe).assigns}:
        raise SetupError(f"the spaCy pipeline '{model}' needs a tagger and a parser")
    return nlp


def analyse(nlp: Language, sentences: Sequence[Sequence[str]]) -> Analysis:
    analysis = Analysis([], [], [], [])
    strings = nlp.vocab.strings
    # Without the zone, the vocabulary would keep every word of every note.
    with nlp.memory_zone():
        for doc in nlp.pipe(_passages(nlp, sentences), batch_size=_BATCH_PASSAGES):
            table = doc.to_array(_COLUMNS)
            for names, column in zip(analysis[:3], table.T[:3].tolist(), strict=True):
                names.extend([strings[key] for key in column])
            analysis.step.extend(table[:, 3].astype("int64").tolist())
    return analysis


def _passages(nlp: Language, sentences: Sequence[Sequence[str]]) -> Iterator[Doc]:
    words: list[str] = []
    starts: list[bool | int | None] = []
    for sentence in sentences:
        for first in range(0, len(sentence), _PIECE_TOKENS):
            piece = sentence[first : first + _PIECE_TOKENS]
            words += piece
            starts += [True] + [False] * (len(piece) - 1)
            if len(words) >= _PASSAGE_TOKENS:
                yield Doc(nlp.vocab, words, sent_starts=starts)
                words, starts = [], []
    if words:
        yield Doc(nlp.vocab, words, sent_starts=starts)
