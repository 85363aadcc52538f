"""Which semantic group each UMLS semantic type belongs to."""

import re
from collections.abc import Iterable
from pathlib import Path

from clincoref.cas.concepts import GROUPS
from clincoref.errors import SetupError, unknown
from clincoref.files import read_rules
from clincoref.terminology.dictionary import FOLDER

GROUP_RULES = FOLDER / "groups.toml"


class SemanticGroups:
    def __init__(self, path: Path = GROUP_RULES) -> None:
        self.by_tui: dict[str, str] = {}
        self.heads: dict[str, str] = {}
        for group, rule in read_rules(path).items():
            if group not in GROUPS:
                raise SetupError(f"{path}: {unknown('group', group, GROUPS)}")
            try:
                self.by_tui |= dict.fromkeys(map(as_tui, rule["types"]), group)
                self.heads[group] = rule["head"]
            except (KeyError, TypeError, ValueError):
                raise SetupError(f"{path}: [{group}] needs a `head` and `types`, a list of TUIs") from None

    def of(self, tuis: Iterable[str]) -> str:
        """The group of the first type that has one, or ""."""
        return next((self.by_tui[tui] for tui in tuis if tui in self.by_tui), "")


def as_tui(text: str) -> str:
    """`T047` for `T047`, `t47` or `47`."""
    if not (found := re.fullmatch(r"[Tt]?([0-9]{1,3})", text.strip())):
        raise ValueError(f"'{text[:40]}' is not a semantic type such as T047")
    return f"T{found[1]:0>3}"
