"""Tagging and parsing given tokens with a spaCy pipeline."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import use_ops

from clincoref.errors import SetupError

# spaCy advances all of a batch's passages together, so many short ones parse faster than one long one.
_PASSAGE_TOKENS = 30
_BATCH_PASSAGES = 64
# Longer sentences are parsed in pieces, to bound memory.
_PIECE_TOKENS = 200
# spaCy keeps every word that it meets, so it is loaded afresh after this many. Its memory zones would free
# them too, but grow slower with each note.
_NEW_STRINGS = 200_000
_COLUMNS: list[int | str] = ["TAG", "DEP", "LEMMA", "HEAD"]


class Analysis(NamedTuple):
    """One place a token. `step` leads from a token to its governor, and is 0 for a top word."""

    tag: list[str]
    label: list[str]
    lemma: list[str]
    step: list[int]


class Parser:
    def __init__(self, folder: Path) -> None:
        # A packaged pipeline lies one folder down.
        self._model = next((config.parent for config in folder.glob("*/config.cfg")), folder)
        self._load()

    def analyse(self, sentences: Sequence[Sequence[str]]) -> Analysis:
        if len(self._nlp.vocab.strings) > self._most_strings:
            self._load()
        analysis = Analysis([], [], [], [])
        strings = self._nlp.vocab.strings
        for doc in self._nlp.pipe(_passages(self._nlp, sentences), batch_size=_BATCH_PASSAGES):
            table = doc.to_array(_COLUMNS)
            for names, column in zip(analysis[:3], table.T[:3].tolist(), strict=True):
                names.extend([strings[key] for key in column])
            analysis.step.extend(table[:, 3].astype("int64").tolist())
        return analysis

    def _load(self) -> None:
        try:
            # At these sizes numpy's matrix products are a third faster than those of spaCy's default, BLIS.
            with use_ops("numpy", use_blis=False):
                nlp = self._nlp = spacy.load(self._model, exclude=["ner", "senter"])
        except (OSError, ValueError) as error:
            raise SetupError(f"spaCy cannot load '{self._model}': {error}") from None
        assigned = {name for pipe in nlp.pipe_names for name in nlp.get_pipe_meta(pipe).assigns}
        if not {"token.tag", "token.dep"} <= assigned:
            raise SetupError(f"the spaCy pipeline '{self._model}' needs a tagger and a parser")
        self._most_strings = len(nlp.vocab.strings) + _NEW_STRINGS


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
