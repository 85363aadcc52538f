"""The `parse` annotator."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, add, add_all, group_by, maker, remove, select
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.files import RESOURCES, read_rules
from clincoref.text.segmenter import RULES, Segmenter

if TYPE_CHECKING:
    from clincoref.text.parser import Parser

SHIPPED_PARSER = RESOURCES / "models/parser"

_LINE_BREAK = re.compile(r"\r\n|[\r\n]")


class Parse(Annotator):
    """Finds sentences and tokens, then tags and parses them with spaCy. Each layer that the input has is kept."""

    uses = (types.SEGMENT,)
    writes = (types.SENTENCE, types.TOKEN, types.DEPENDENCY_NODE)

    parser: Path = parameter(
        default=SHIPPED_PARSER, help="a spaCy pipeline that tags and parses: a folder or a package", or_package=True
    )
    rules: Path = parameter(default=RULES, help="abbreviations and other words that guide sentence splitting")
    labels: Path = parameter(default=RESOURCES / "rules/labels.toml", help="spaCy's dependency labels in cTAKES' terms")
    overwrite: bool = parameter(default=False, help="replace the sentences, tokens and parse that the input has")

    def initialize(self) -> None:
        self._segmenter = Segmenter(self.rules)
        self._labels = read_rules(self.labels)
        # Ours is loaded when a note first needs it, which parsed XMI never does. Any other is checked now.
        self._spacy = None if self.parser == SHIPPED_PARSER else self._load_parser()

    def prepare_for_text(self) -> None:
        self._spacy = self._spacy or self._load_parser()

    def _load_parser(self) -> "Parser":
        from clincoref.text.parser import Parser

        return Parser(self.parser)

    def process(self, cas: Cas) -> None:
        if self.overwrite:
            remove(cas, select(cas, *self.writes))
        sentences = select(cas, types.SENTENCE) or self._add_sentences(cas)
        if not cas.select(types.TOKEN):
            self._add_tokens(cas, sentences)
        if not cas.select(types.DEPENDENCY_NODE):
            self._add_trees(cas, list(_words_by_sentence(sentences, select(cas, types.TOKEN))))

    def _add_sentences(self, cas: Cas) -> list[FS]:
        text = cas.sofa_string
        segments = select(cas, types.SEGMENT)
        cuts = sorted({0, len(text)} | {cut for segment in segments for cut in (segment.begin, segment.end)})
        sentences: list[FS] = []
        waiting, around = segments[::-1], []
        for start, stop in pairwise(cuts):
            while waiting and waiting[-1].begin <= start:
                around.append(waiting.pop())
            around = [segment for segment in around if segment.end > start]
            if around or not segments:
                section = around[-1].id if around else None
                for begin, end in self._segmenter.sentences(text, start, stop):
                    number = len(sentences)
                    sentences.append(
                        add(cas, types.SENTENCE, begin=begin, end=end, sentenceNumber=number, segmentId=section)
                    )
        return sentences

    def _add_tokens(self, cas: Cas, sentences: list[FS]) -> None:
        text = cas.sofa_string
        spans = [span for sentence in sentences for span in self._segmenter.tokens(text, sentence.begin, sentence.end)]
        spans += (line_break.span() for line_break in _LINE_BREAK.finditer(text))
        makers = cache(partial(maker, cas))
        tokens = []
        for number, (begin, end) in enumerate(dict.fromkeys(sorted(spans))):
            type_name, features = _token_type(text[begin:end])
            tokens.append(makers(type_name)(begin=begin, end=end, tokenNumber=number, **features))
        add_all(cas, tokens)

    def _add_trees(self, cas: Cas, sentences: list[Sequence[FS]]) -> None:
        if not sentences:
            return
        text = cas.sofa_string
        forms = [[text[token.begin : token.end] for token in tokens] for tokens in sentences]
        self._spacy = self._spacy or self._load_parser()
        analyses = zip(*self._spacy.analyse(forms), strict=True)
        make_node = maker(cas, types.DEPENDENCY_NODE)
        trees: list[FS] = []
        for tokens, words in zip(sentences, forms, strict=True):
            root = make_node(begin=tokens[0].begin, end=tokens[-1].end, id=0)
            nodes: list[FS] = []
            steps = []
            for token, form, (tag, label, lemma, step) in zip(tokens, words, analyses, strict=False):
                token.partOfSpeech = token.partOfSpeech or tag
                node = make_node()
                node.begin, node.end, node.id, node.form = token.begin, token.end, len(nodes) + 1, form
                node.lemma, node.deprel = (lemma or form).lower(), self._labels.get(label, label)
                node.postag = node.cpostag = tag
                nodes.append(node)
                steps.append(step)
            top = nodes[steps.index(0)]
            for index, (node, step) in enumerate(zip(nodes, steps, strict=True)):
                node.head = nodes[index + step] if step else root if node is top else top
                if not step and node is not top:
                    node.deprel = "dep"
            trees += [root, *nodes]
        add_all(cas, trees)


def _words_by_sentence(sentences: Sequence[FS], tokens: Sequence[FS]) -> Iterator[Sequence[FS]]:
    """Each word once, though the input's sentences or tokens may repeat or overlap."""
    words = {(t.begin, t.end): t for t in tokens if t.end > t.begin and t.type.name != types.NEWLINE_TOKEN}
    taken_to = 0
    for sentence, group in zip(sentences, group_by(sentences, list(words.values())), strict=True):
        if fresh := [token for token in group if token.begin >= taken_to]:
            yield fresh
        taken_to = max(taken_to, sentence.end)


@lru_cache(maxsize=50_000)
def _token_type(word: str) -> tuple[str, dict[str, Any]]:
    """The kind of token, with the codes that cTAKES' tokenizer gives it."""
    if word.isspace():
        return types.NEWLINE_TOKEN, {}
    if len(word) > 1 and word.lower().replace("\u2019", "'") in {"n't", "'s", "'ll", "'re", "'ve", "'d", "'m"}:
        return types.CONTRACTION_TOKEN, {}
    if any(map(str.isalpha, word)):
        capitalization = 0 if word == word.lower() else 3 if word.isupper() else 1 if word == word.capitalize() else 2
        digit_place = 1 if word[0].isdigit() else 3 if word[-1].isdigit() else 2 if any(map(str.isdigit, word)) else 0
        return types.WORD_TOKEN, {"capitalization": capitalization, "numPosition": digit_place}
    if word[0].isdigit():
        return types.NUMBER_TOKEN, {"numType": 2 if "." in word else 1}
    return types.PUNCTUATION_TOKEN if word[0] in ".,;:?!()[]{}'\"-/\\" else types.SYMBOL_TOKEN, {}
