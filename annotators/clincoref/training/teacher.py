"""Parses of clinical text by a general-English spaCy pipeline, helped where notes differ from its own training."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import spacy
from spacy.tokens import Doc, Token

# Without an article, the teacher reads "Left shoulder pain" as someone leaving.
_WANTS_ARTICLE = frozenset({"left", "right", "ascending", "descending", "lower", "upper", "back", "frozen"})
_BEFORE_PHRASE = frozenset({*":;,-.)", "has", "have", "had", "having", "and", "or", "with", "for", "of", "reports"})
_AFTER_VERB = frozenset({"the", "a", "an", "his", "her", "in", "to", "with", "for", "open", "intact", "against", "ama"})
# It takes these nouns for adjectives, so it is shown one that it knows in their place.
_STAND_INS = {"patient": "woman", "pt": "woman"} | dict.fromkeys(
    ["ovary", "fossa", "pelvis", "apex", "cervix"], "organ"
)
_INNER_HYPHEN = re.compile(r"(?<=\w)(-)(?=[^\W\d])")

Sentence = list[str]


class Parsed(NamedTuple):
    """One token. `governor` counts from the start of its sentence; the top word governs itself."""

    word: str
    tag: str
    label: str
    governor: int
    lemma: str


class Teacher:
    def __init__(self, model: str, corpus: Iterable[Sentence]) -> None:
        self._nlp = spacy.load(model, exclude=["ner"])
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in corpus:
            for before, word in pairwise(sentence):
                if before.islower():
                    spellings[word.lower()][word] += 1
        self._usual_spelling = {lower: counts.most_common(1)[0][0] for lower, counts in spellings.items()}

    def parse(self, sentences: Sequence[Sentence]) -> Iterator[list[Parsed]]:
        shown = [self._reword(sentence) for sentence in sentences]
        docs = (
            Doc(self._nlp.vocab, [word for word, _ in pieces], spaces, sent_starts=[not n for n in range(len(pieces))])
            for pieces in shown
            for spaces in [spacing([word for word, _ in pieces])]
        )
        for sentence, pieces, doc in zip(sentences, shown, self._nlp.pipe(docs, batch_size=128), strict=True):
            yield _merge(sentence, [owner for _, owner in pieces], doc)

    def _reword(self, sentence: Sentence) -> list[tuple[str, int]]:
        """The words that the teacher sees, each with the token it stands for: in usual case, cut at hyphens."""
        pieces = []
        for index, word in enumerate(sentence):
            if _wants_article(sentence, index):
                pieces.append(("the", index))
            usual = self._usual_spelling.get(word.lower(), word.lower() if len(word) > 5 and word.isupper() else word)
            shown = _STAND_INS.get(word.lower(), word if word.islower() else usual)
            pieces += [(piece, index) for piece in split_hyphens(shown)]
        first, owner = pieces[0]
        return [(first[0].upper() + first[1:], owner), *pieces[1:]]


def _wants_article(sentence: Sentence, index: int) -> bool:
    before, word, after = (sentence[i].lower() if 0 <= i < len(sentence) else "." for i in range(index - 1, index + 2))
    return word in _WANTS_ARTICLE and before in _BEFORE_PHRASE and after not in _AFTER_VERB


def split_hyphens(word: str) -> list[str]:
    return _INNER_HYPHEN.split(word)


def spacing(words: Sequence[str]) -> list[bool]:
    """Whether ordinary typing puts a space after each word."""
    tight_before = {".", ",", ":", ";", ")", "%", "'s", "n't", "-", "/"}
    return [word not in {"(", "-", "/"} and after not in tight_before for word, after in pairwise([*words, "."])]


def _merge(sentence: Sentence, owners: list[int], doc: Doc) -> list[Parsed]:
    """Each token takes the analysis of its piece that is nearest the top of the tree."""
    tops: dict[int, Token] = {}
    for piece in sorted(doc, key=lambda piece: (sum(1 for _ in piece.ancestors), -piece.i)):
        tops.setdefault(owners[piece.i], piece)
    root = next(iter(tops))
    parsed = []
    for index, word in enumerate(sentence):
        top = tops[index]
        label, governor = ("dep", root) if top.dep_ == "ROOT" and index != root else (top.dep_, owners[top.head.i])
        tag = "JJ" if "-" in word and label == "amod" else top.tag_.replace("_SP", "XX")
        lemma = top.lemma_.lower() if top.lower_ == word.lower() else word.lower()
        parsed.append(Parsed(word, tag, label, governor, lemma))
    return parsed
