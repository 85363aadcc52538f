r"""The phrase patterns of the rule files, and a matcher whose time is linear in the text.

A pattern is words, `(one | or another)`, `optional?` and `<name>`, which stands for any pattern of that list under
`[lists]`, or for a word that fits that regular expression under `[shapes]`. `<break>` is the end of a sentence.
A backslash makes the next sign an ordinary word. Nothing repeats, so a match has a bounded length.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress, count
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from clincoref.errors import SetupError, unknown
from clincoref.files import read_rules
from clincoref.text.plain_words import BREAK, words_of

Label = TypeVar("Label")

_PIECE = re.compile(r"<\w+>|[()|?]|\\.|[^\s()|?<\\]+|\S")
_REMEMBERED_WORDS = 50_000


class _Choice:
    def __init__(self, options: Iterable["_Pattern"]) -> None:
        self.options = tuple(options)


_Pattern: TypeAlias = tuple[str | _Choice, ...]
_Remainder: TypeAlias = tuple[int, _Pattern]  # a rule's rank, and what it has still to match
_Readings: TypeAlias = frozenset[str]  # a word as patterns know it: itself, and its shapes


class RuleFile:
    """A TOML file of patterns. Whatever is wrong with it is a SetupError that names it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = read_rules(path)
        self._lists: dict[str, _Choice | None] = {}
        self.vocabulary = {BREAK}
        self.shapes = {f"<{name}>": self._shape(name, shape) for name, shape in self.table("shapes").items()}

    def error(self, message: str) -> SetupError:
        return SetupError(f"{self._path}: {message}")

    def table(self, *keys: str, allowed: Iterable[str] | None = None) -> Mapping[str, Any]:
        """The table under these keys, which is empty if left out."""
        table = self._content
        for key in keys:
            if not isinstance(table := table.get(key, {}), dict):
                raise self.error(f"'{'.'.join(keys)}' must be a table")
        if allowed is not None and (strays := sorted(table.keys() - set(allowed))):
            raise self.error(unknown(f"entry in [{'.'.join(keys)}]" if keys else "entry", strays[0], allowed))
        return table

    def strings(self, *keys: str) -> list[str]:
        """The list under these keys, which is empty if left out."""
        strings = self.table(*keys[:-1]).get(keys[-1], [])
        if not isinstance(strings, list) or not all(isinstance(string, str) for string in strings):
            raise self.error(f"'{'.'.join(keys)}' must be a list of strings")
        return strings

    def patterns(self, *keys: str) -> _Choice:
        return _Choice(map(self._parse, self.strings(*keys)))

    def words(self, *keys: str) -> frozenset[str]:
        """The words of a list whose patterns are each one word long."""
        moves = _State([(0, (self.patterns(*keys),))], {}).moves
        if any(rest or word in self.shapes for word, remainders in moves.items() for _, rest in remainders):
            raise self.error(f"'{'.'.join(keys)}' takes single words only")
        return frozenset(moves)

    def _shape(self, name: str, shape: Any) -> re.Pattern[str]:
        try:
            return re.compile(shape)
        except (re.error, TypeError):
            raise self.error(f"the shape '{name}' is not a regular expression") from None

    def _parse(self, pattern: str) -> _Pattern:
        groups: list[list[list[str | _Choice]]] = [[[]]]  # for each open bracket, its options so far
        for piece in _PIECE.findall(pattern):
            option = groups[-1][-1]
            if piece == "(":
                groups.append([[]])
            elif piece == "|":
                groups[-1].append([])
            elif piece == ")" and len(groups) > 1:
                closed = _Choice(map(tuple, groups.pop()))
                groups[-1][-1].append(closed)
            elif piece == "?" and option:
                option[-1] = _Choice([(option[-1],), ()])
            elif piece in (")", "?", "<", "\\"):
                raise self.error(f"stray '{piece}' in the pattern '{pattern}'")
            else:
                option.append(self._element(piece))
        if len(groups) > 1:
            raise self.error(f"unclosed '(' in the pattern '{pattern}'")
        return (_Choice(map(tuple, groups[0])),)

    def _element(self, piece: str) -> str | _Choice:
        if not piece.startswith("<"):
            words = words_of(piece.removeprefix("\\") or piece)
            self.vocabulary.update(words)
            return _Choice([tuple(words)])
        if piece == "<break>":
            return BREAK
        return piece if piece in self.shapes else self._list(piece[1:-1])

    def _list(self, name: str) -> _Choice:
        if name not in self.table("lists"):
            raise self.error(unknown("list or shape", name, [*self.table("lists"), *self.table("shapes"), "break"]))
        if name not in self._lists:
            self._lists[name] = None
            self._lists[name] = self.patterns("lists", name)
        if (choice := self._lists[name]) is None:
            raise self.error(f"the list '{name}' refers to itself")
        return choice


class _State(dict[_Readings, "_State | None"]):
    """A state of a deterministic automaton, whose transitions are worked out when first taken."""

    def __init__(self, remainders: Iterable[_Remainder], known: dict[frozenset[_Remainder], "_State"]) -> None:
        self._known = known
        self.moves: dict[str, list[_Remainder]] = defaultdict(list)
        finished = []
        pending = list(remainders)
        while pending:
            rank, pattern = pending.pop()
            if not pattern:
                finished.append(rank)
            elif isinstance(head := pattern[0], str):
                self.moves[head].append((rank, pattern[1:]))
            else:
                pending += [(rank, option + pattern[1:]) for option in head.options]
        self.rank = min(finished, default=None)

    def __missing__(self, readings: _Readings) -> "_State | None":
        remainders = frozenset(remainder for reading in readings for remainder in self.moves.get(reading, ()))
        if remainders and remainders not in self._known:
            self._known[remainders] = _State(remainders, self._known)
        self[readings] = following = self._known.get(remainders)
        return following


class Phrases(Generic[Label]):
    """Finds phrases from left to right. The longest wins, and of equals the one listed first."""

    def __init__(self, rules: RuleFile, places: Iterable[tuple[Label, Sequence[str]]]) -> None:
        """Each place is a label, and the keys of the list of patterns that get it."""
        labelled = [(label, rules.patterns(*keys)) for label, keys in places]
        self._labels = [label for label, _ in labelled]
        self._start = _State([(rank, (choice,)) for rank, (_, choice) in enumerate(labelled)], {})
        self._rules = rules
        self._readings = lru_cache(_REMEMBERED_WORDS)(self._read)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, Label]]:
        """Each phrase's first position, the position after its last, and its label."""
        readings = [*map(self._readings, words), frozenset()]
        opened = list(map(self._start.__getitem__, readings))
        stop = 0
        for first in compress(count(), [state is not None for state in opened]):
            if first < stop:
                continue
            state, position, rank = opened[first], first, None
            while state is not None:
                position += 1
                if state.rank is not None:
                    rank, stop = state.rank, position
                state = state[readings[position]]
            if rank is not None:
                yield first, stop, self._labels[rank]

    def _read(self, word: str) -> _Readings:
        shapes = [name for name, shape in self._rules.shapes.items() if shape.fullmatch(word)]
        return frozenset([word, *shapes] if word in self._rules.vocabulary else shapes)
