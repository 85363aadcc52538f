"""CoNLL-2012: a word a line, with coreference brackets in the last column."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from clincoref.corpora.brackets import Bracketed, Brackets, spell_brackets
from clincoref.corpora.draft import Draft, malformed, numbered_lines
from clincoref.corpora.notes import Note, Span
from clincoref.corpora.tokenised import Tokenised

_BEGIN, _END = re.compile(r"#\s*begin document\s*(.*)"), re.compile(r"#\s*end document.*")
_TITLE = re.compile(r"\((.*)\);?(?:\s*part\s+0*(\d*))?")
_TREEBANK_SPELLINGS = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"/.": ".", "/?": "?"},
}
_WORD_COLUMN = 3


def read_conll(path: Path, name: str) -> Iterator[Note]:
    document = None
    for number, line in numbered_lines(path):
        if begin := _BEGIN.fullmatch(line):
            if document:
                break
            document = _Document(path, number, _note_id(begin[1]) or name)
        elif document and _END.fullmatch(line):
            yield document.note()
            document = None
        elif not line.startswith("#"):
            if document:
                document.read_row(line.split(), number)
            elif line:
                raise malformed(path, number, "expected `#begin document (NAME); part 000` before the first word")
    if document:
        raise malformed(path, document.first_line, "this document has no `#end document`")


def write_conll(notes: Iterable[Note]) -> Iterator[str]:
    for note in notes:
        words = Tokenised(note)
        mentions = [
            Bracketed(str(number), [str(number)], words.within(*mention.span))
            for number, chain in enumerate(note.chains or [])
            for mention in chain.mentions
        ]
        cells = spell_brackets(mentions, "|", note.id)
        # A row that began with # would be a comment.
        name = re.sub(r"[\s#]", "_", note.id)
        yield f"#begin document ({' '.join(note.id.splitlines())}); part 000"
        for sentence in words.sentences:
            for number, index in enumerate(sentence):
                word = note.text[slice(*words.tokens[index])]
                yield f"{name}\t0\t{number}\t{word}\t-\t*\t-\t-\t-\t-\t*\t{cells.get(index, '-')}"
            yield ""
        yield "#end document"


def _note_id(title: str) -> str:
    """Chains do not cross from one part of a document to the next, so each part is a note."""
    if not (match := _TITLE.fullmatch(title)):
        return title
    return f"{match[1]}-part{match[2]}" if match[2] else match[1]


class _Document:
    def __init__(self, path: Path, first_line: int, name: str) -> None:
        self.first_line = first_line
        self._name = name
        self._brackets = Brackets(path)
        self._text: list[str] = []
        self._spans: list[Span] = []
        self._gap = ""

    def read_row(self, cells: list[str], line: int) -> None:
        if not cells:
            self._gap = "\n" if self._text else ""
            return
        if cells[-1] not in ("-", "_"):
            self._brackets.read(cells[-1], len(self._spans), line)
        # Files cut down for the scorer have fewer columns.
        word = cells[min(_WORD_COLUMN, len(cells) - 2)] if len(cells) > 1 else "_"
        word = _TREEBANK_SPELLINGS.get(word, word)
        begin = (self._spans[-1][1] if self._spans else 0) + len(self._gap)
        self._spans.append((begin, begin + len(word)))
        self._text.append(self._gap + word)
        self._gap = " "

    def note(self) -> Note:
        draft = Draft(self._name, "".join(self._text))
        chains = defaultdict(list)
        for label, _, words in self._brackets.finish():
            chains[label].append(draft.mention([(self._spans[words[0]][0], self._spans[words[-1]][1])]))
        for mentions in chains.values():
            draft.add_chain(mentions)
        return draft.note()._replace(from_columns=True)
