"""The errors in a resolved note, against gold chains for the same text."""

from collections import defaultdict
from collections.abc import Iterable

from clincoref.corpora.notes import WORD, GoldChain, GoldMention, Note
from clincoref.errors import SetupError
from clincoref.evaluation.matching import Match, compare
from clincoref.evaluation.mistakes import Mistake, mistakes
from clincoref.evaluation.pairing import pair_notes
from clincoref.patients.notes import ResolvedNote


class Gold:
    def __init__(self, notes: Iterable[Note], match: Match) -> None:
        self.match = match
        self._by_text = defaultdict(list)
        for note in notes:
            if note.chains is not None:
                self._by_text[_characters(note.text)].append(note)
        if not self._by_text:
            raise SetupError("the gold has no labelled notes")

    def mistakes_in(self, note: ResolvedNote) -> list[Mistake] | None:
        """Offsets are the note's own. None if the gold lacks its text."""
        name = note.name[: -len(".xmi")].removesuffix(".txt")
        twins = self._by_text.get(_characters(note.text))
        if not twins:
            return None
        gold = max(twins, key=lambda twin: (twin.id == name, _file(twin.id) == _file(name)))
        chains = [[GoldMention(m.begin, m.end, m.begin, m.end) for m in chain.mentions] for chain in note.chains]
        ours = Note(gold.id, note.text, [GoldChain("", mentions) for mentions in chains])
        # Pairing moves the second side on to the first one's white space, and the page shows ours.
        [(_, gold)] = pair_notes([ours], [gold])
        return mistakes(compare(gold, ours, self.match))


def _file(name: str) -> str:
    return name.rpartition("/")[2]


def _characters(text: str) -> str:
    return "".join(WORD.findall(text))
