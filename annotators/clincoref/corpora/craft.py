"""CRAFT in JSON: `X.json` beside `X.txt`, with `chains` of mentions, each a list of character ranges."""

import json
from collections.abc import Iterator
from operator import index
from pathlib import Path

from clincoref.corpora.draft import Draft, find_text, malformed
from clincoref.corpora.notes import Note
from clincoref.files import read_text


def read_craft(path: Path, name: str) -> Iterator[Note]:
    draft = Draft(name, read_text(find_text(path, path.with_suffix(".txt"))))
    try:
        labels = json.loads(read_text(path))
        for chain in [*labels["chains"], *([phrase] for phrase in labels.get("other_noun_phrases", []))]:
            draft.add_chain(draft.mention([(index(begin), index(end)) for begin, end in ranges]) for ranges in chain)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        expected = "expected a JSON object with `chains` of mentions, each a list of [begin, end]"
        raise malformed(path, getattr(error, "lineno", None), expected) from None
    yield draft.note()
