"""Sentences and tokens under one rule file, for parsing and for teaching the parser alike."""

from pathlib import Path

from clincoref.files import RESOURCES, read_rules
from clincoref.text.sentences import SentenceSplitter
from clincoref.text.tokens import Tokenizer

RULES = RESOURCES / "rules/sentences.toml"


class Segmenter:
    def __init__(self, path: Path = RULES) -> None:
        rules = read_rules(path)
        lists = (rules[name] for name in ("abbreviations", "unfinished", "openers", "answers"))
        self.sentences = SentenceSplitter(*lists).split
        self.tokens = Tokenizer(rules["abbreviations"]).split
