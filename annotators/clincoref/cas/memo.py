"""What several stages would each derive from the same CAS, kept until a stage changes the types it came from."""

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeVar

from cassis import Cas, TypeSystem

Derived = TypeVar("Derived")

_entries: ContextVar[dict[Hashable, tuple[Collection[str], Collection[str], Any]] | None] = ContextVar(
    "memo", default=None
)


@contextmanager
def remembering() -> Iterator[None]:
    """Only a pipeline knows when its CAS changes, so nothing is kept outside this block."""
    token = _entries.set({})
    try:
        yield
    finally:
        _entries.reset(token)


def remembered(
    cas: Cas, key: Hashable, sources: Collection[str], derive: Callable[[], Derived], ignoring: Collection[str] = ()
) -> Derived:
    """`sources` are the types that `derive` reads, and `ignoring` those of their features that it does not."""
    entries = _entries.get()
    if entries is None:
        return derive()
    if (id(cas), key) not in entries:
        entries[id(cas), key] = sources, ignoring, derive()
    return entries[id(cas), key][2]


def forget(cas: Cas, changed: Collection[str]) -> None:
    """Drop all that came from these types or features, or from a type above or below them."""
    entries = _entries.get() or {}
    for key, (sources, ignoring, _) in list(entries.items()):
        if _related(cas.typesystem, tuple(name for name in changed if name not in ignoring), tuple(sources)):
            del entries[key]


@lru_cache(1024)
def _related(typesystem: TypeSystem, changed: tuple[str, ...], sources: tuple[str, ...]) -> bool:
    names = {name.partition(":")[0] for name in changed}
    return any(typesystem.subsumes(a, b) or typesystem.subsumes(b, a) for a in names for b in sources)
