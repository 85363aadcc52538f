"""How each feature of a type is spelled in XMI, worked out once a type."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, Self

from cassis import TypeSystem
from cassis.typesystem import Feature, Type

from clincoref.cas.xmi.markup import ID, tag_of, type_name_of


def _spell_float(value: float) -> str:
    return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(text := repr(float(value)), text)


def _spell_boolean(value: bool) -> str:
    return "true" if value else "false"


def _read_boolean(text: str) -> bool:
    return text.lower() == "true"


_PRIMITIVES: dict[str, tuple[Callable[[str], Any], Callable[[Any], str]]] = {
    "String": (str, str),
    "FS": (int, str),
    "Boolean": (_read_boolean, _spell_boolean),
    **dict.fromkeys(["Byte", "Short", "Integer", "Long"], (int, str)),
    **dict.fromkeys(["Float", "Double"], (float, _spell_float)),
}


@dataclass(frozen=True, slots=True)
class Slot:
    """One feature."""

    attribute: str
    name: str
    """cassis' name for it, which differs for `type` and `self`."""
    item: str
    """What it holds one or many of: a primitive's name, or "FS"."""
    holder: str
    """ "Array" or "List" when written inline, "Elements" for an array's own content, "" for a single value."""
    read: Callable[[str], Any]
    spell: Callable[[Any], str]

    @classmethod
    def of(cls, feature: Feature, item: str, holder: str) -> Self:
        attribute = feature.name[:-1] if feature.name in ("type_", "self_") else feature.name
        return cls(attribute, feature.name, item, holder, *_PRIMITIVES[item])


class Layout:
    def __init__(self, type_: Type) -> None:
        self.type = type_
        self.tag = tag_of(type_.name)
        self.slots = [_slot(type_, feature) for feature in type_.all_features]
        self.attributes = {ID, *(slot.attribute for slot in self.slots)}
        self.is_annotation = type_.typesystem.is_instance_of(type_, "uima.tcas.Annotation")
        self.primitives = {slot.attribute for slot in self.slots if slot.item != "FS" and not slot.holder}
        self.make = type(type_())
        # Two more names make attrgetter return a tuple even for a type with no features.
        self.values: Callable[[Any], tuple[Any, ...]] = attrgetter(*(slot.name for slot in self.slots), "type", "type")


class Layouts:
    """The layouts of one type system, made as they are needed."""

    def __init__(self, typesystem: TypeSystem) -> None:
        self.typesystem = typesystem
        self.of_type = cache(self._of_type)
        self.of_tag = cache(self._of_tag)
        self.tags_below = cache(self._tags_below)

    def _of_type(self, type_name: str) -> Layout:
        return Layout(self.typesystem.get_type(type_name, True))

    def _of_tag(self, tag: str) -> Layout | None:
        name = type_name_of(tag)
        return self.of_type(name) if self.typesystem.contains_type(name, True) else None

    def _tags_below(self, type_names: frozenset[str]) -> frozenset[str]:
        return frozenset(tag_of(t.name) for name in type_names for t in self.typesystem.get_type(name).descendants)


@lru_cache(16)
def layouts_of(typesystem: TypeSystem) -> Layouts:
    return Layouts(typesystem)


def _slot(owner: Type, feature: Feature) -> Slot:
    if feature.name == "elements" and owner.typesystem.is_array(owner):
        return Slot.of(feature, owner.short_name.removesuffix("Array"), "Elements")
    kind = feature.rangeType
    while kind.supertype and not kind.name.startswith("uima.cas."):
        kind = kind.supertype
    for holder in ("Array", "List"):
        item = kind.short_name.removesuffix(holder)
        if item != kind.short_name and item in _PRIMITIVES and not feature.multipleReferencesAllowed:
            return Slot.of(feature, item, holder)
    return Slot.of(feature, kind.short_name if kind.short_name in _PRIMITIVES else "FS", "")
