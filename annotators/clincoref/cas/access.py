"""Access to a cassis CAS without its traps: text order, lists and arrays.

cassis holds any two feature structures of one type equal. Compare them with `is`, and key them by `id`.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from cassis import Cas

# Feature structures have classes made at run time from the type system.
FS: TypeAlias = Any

_OPAQUE = ("uima.cas.NULL", "uima.cas.TOP")


def select(cas: Cas, *type_names: str) -> list[FS]:
    """The annotations of these types and their subtypes in Java UIMA's order: by begin, longest first."""
    found = [annotation for name in type_names for annotation in cas.select(name)]
    found.sort(key=lambda annotation: (annotation.begin, -annotation.end, annotation.xmiID))
    return found


def select_unordered(cas: Cas, type_name: str) -> list[FS]:
    """Structures that have no place in the text, oldest first."""
    return sorted(cas.select(type_name), key=lambda structure: structure.xmiID)


def group_by(containers: Sequence[FS], annotations: Sequence[FS]) -> list[Sequence[FS]]:
    """For each container, the annotations that begin inside it. Both are in text order."""
    begins = [annotation.begin for annotation in annotations]
    return [annotations[bisect_left(begins, outer.begin) : bisect_left(begins, outer.end)] for outer in containers]


def create(cas: Cas, type_name: str, **features: Any) -> FS:
    """A structure that is not indexed, and so is saved only if something refers to it."""
    return cas.typesystem.get_type(type_name)(**features)


def add(cas: Cas, type_name: str, **features: Any) -> FS:
    structure = create(cas, type_name, **features)
    cas.add(structure)
    return structure


def remove(cas: Cas, structures: Iterable[FS]) -> None:
    for structure in structures:
        cas.remove(structure)


def make_array(cas: Cas, structures: Iterable[FS]) -> FS:
    return create(cas, "uima.cas.FSArray", elements=list(structures))


def make_list(cas: Cas, values: Sequence[Any], kind: str = "FS") -> FS:
    """A UIMA linked list. cassis would save a Python list as empty."""
    cell = create(cas, f"uima.cas.Empty{kind}List")
    for value in reversed(values):
        cell = create(cas, f"uima.cas.NonEmpty{kind}List", head=value, tail=cell)
    return cell


def values_of(collection: FS) -> list[Any]:
    """All that a UIMA array or list holds, nulls included."""
    if hasattr(collection, "elements"):
        return list(collection.elements or ())
    values, seen = [], set()
    while hasattr(collection, "head") and id(collection) not in seen:
        seen.add(id(collection))
        values.append(collection.head)
        collection = collection.tail
    return values


def members_of(collection: FS) -> list[FS]:
    """The structures in an FSArray or FSList, which may be unset, or hold nulls and undeclared types."""
    return [member for member in values_of(collection) if member is not None and member.type.name not in _OPAQUE]
