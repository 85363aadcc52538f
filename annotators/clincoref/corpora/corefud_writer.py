"""Writing CorefUD. White space goes into the last column, so that offsets survive."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from clincoref.corpora.brackets import Bracketed, spell_brackets
from clincoref.corpora.corefud import FIELDS, SPACES
from clincoref.corpora.notes import WORD, Note
from clincoref.corpora.tokenised import Tokenised


def write_corefud(notes: Iterable[Note]) -> Iterator[str]:
    # Both must be unique in the whole file.
    entity_numbers, sentence_numbers = count(1), count(1)
    for note in notes:
        words = Tokenised(note)
        cells = spell_brackets(list(_mentions(note, words, entity_numbers)), "", note.id)
        next_begins = [*(begin for begin, _ in words.tokens[1:]), len(note.text)]
        yield f"# newdoc id = {' '.join(note.id.splitlines())}"
        yield f"# global.Entity = {FIELDS}"
        for sentence in words.sentences:
            text = note.text[words.tokens[sentence[0]][0] : words.tokens[sentence[-1]][1]]
            yield f"# sent_id = {next(sentence_numbers)}"
            yield f"# text = {' '.join(WORD.findall(text))}"
            for number, index in enumerate(sentence, 1):
                begin, end = words.tokens[index]
                misc = [f"Entity={cells[index]}"] if index in cells else []
                gap = note.text[end : next_begins[index]]
                if gap != " " or index == sentence[-1]:
                    misc.append(f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No")
                if begin and not index:
                    misc.append(f"SpacesBefore={_escaped(note.text[:begin])}")
                yield "\t".join([str(number), note.text[begin:end], *"_" * 7, "|".join(misc) or "_"])
            yield ""


def _mentions(note: Note, words: Tokenised, numbers: Iterator[int]) -> Iterator[Bracketed]:
    for chain in note.chains or []:
        label, kind = f"e{next(numbers)}", re.sub(r"\W", "_", chain.kind)
        for mention in chain.mentions:
            covered = words.within(*mention.span)
            head = words.at(mention.head_end - 1) - covered.start + 1
            yield Bracketed(label, [label, kind, str(head)], covered)


def _escaped(gap: str) -> str:
    return "".join(SPACES.get(character, SPACES[" "]) for character in gap)
