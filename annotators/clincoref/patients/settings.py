"""What a user may choose about joining."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from clincoref.errors import SetupError, unknown

DateOrder = Literal["mdy", "dmy"]


@dataclass(frozen=True)
class Settings:
    date_order: DateOrder | None = None
    """How to read a date such as 01/02/2024."""
    threshold: float = 0.3
    """The confidence that a join needs."""
    problem_threshold: float = 0.7
    """The confidence that a problem's join needs."""
    split_below: float = 0.7
    """A link between problems within a note is undone if it has less confidence than this."""
    dictionary: str | Path | None = None
    model: str | Path | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, "mdy", "dmy"):
            raise SetupError(unknown("date order", self.date_order, ["mdy", "dmy"]))
        for threshold in (self.threshold, self.problem_threshold, self.split_below):
            if not 0 <= threshold <= 1:
                raise SetupError(f"a threshold is a number from 0 to 1, not {threshold}")
