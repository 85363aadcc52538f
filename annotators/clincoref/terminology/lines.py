"""Reading a source line by line, so that any fault names its file and line."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from clincoref.errors import SetupError

T = TypeVar("T")


def parse_lines(path: Path, lines: Iterable[str], parse: Callable[[str], Iterable[T]]) -> Iterator[T]:
    """What `parse` makes of each line that is not blank. It raises ValueError for a bad one."""
    for number, line in enumerate(lines, 1):
        if content := line.strip():
            try:
                yield from parse(content)
            except ValueError as error:
                raise SetupError(f"{path}:{number}: {error}") from None


def stream(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file that may be larger than memory."""
    number = 0
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):  # noqa: B007
                yield line.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise SetupError(f"{path}:{number}: not UTF-8; save the file in that encoding") from None
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
