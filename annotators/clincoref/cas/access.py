"""Access to a cassis CAS without its traps: text order, lists and arrays.

cassis holds any two feature structures of one type equal. Compare them with `is`, and key them by `id`.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, TypeAlias

from cassis import Cas
from cassis.typesystem import Annotation, AnnotationBase
from sortedcontainers import SortedKeyList

# Feature structures have classes made at run time from the type system.
FS: TypeAlias = Any

_OPAQUE = ("uima.cas.NULL", "uima.cas.TOP")
# cassis' own order, without its call into Python for each key.
_INDEX_ORDER = attrgetter("begin", "end", "xmiID")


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


def maker(cas: Cas, type_name: str) -> Callable[..., FS]:
    """`create` for a loop."""
    return type(create(cas, type_name))


def add(cas: Cas, type_name: str, **features: Any) -> FS:
    structure = create(cas, type_name, **features)
    cas.add(structure)
    return structure


def add_all(cas: Cas, structures: Sequence[FS]) -> None:
    """`add` for many new structures, in a third of the time. cassis has no public way to sort only once."""
    next_id = cas._xmi_id_generator.generate_id
    for structure in structures:
        structure.xmiID = next_id()
    adopt(cas, structures)
    index_all(cas, structures)


def adopt(cas: Cas, structures: Iterable[FS]) -> None:
    """Give annotations the view's sofa."""
    sofa = cas.get_sofa()
    for structure in structures:
        if isinstance(structure, AnnotationBase):
            structure.sofa = sofa


def index_all(cas: Cas, structures: Iterable[FS]) -> None:
    """Index structures that have their ids and sofas."""
    indexes = cas._current_view.type_index
    for type_name, group in by_type(structures).items():
        if isinstance(group[0], Annotation):
            indexes[type_name] = SortedKeyList([*indexes.get(type_name, ()), *group], key=_INDEX_ORDER)
        else:
            indexes[type_name].update(group)


def by_type(structures: Iterable[FS]) -> dict[str, list[FS]]:
    groups = defaultdict(list)
    for structure in structures:
        groups[structure.type.name].append(structure)
    return groups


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
