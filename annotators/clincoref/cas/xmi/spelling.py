"""Feature values as XML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, TypeAlias

from lxml import etree

from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi.layout import Layout, Slot
from clincoref.cas.xmi.markup import FORBIDDEN, ID
from clincoref.errors import NoteError

Column: TypeAlias = tuple[Slot | None, Sequence[Any]]
"""One feature of several structures, with ids in place of references. No slot stands for their own ids."""

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_SPECIAL = re.compile(f"[{''.join(_ESCAPES)}]|{FORBIDDEN.pattern}")


def spell_elements(layout: Layout, columns: list[Column], prefixes: Mapping[str, str]) -> str:
    """The elements of structures of one type. `prefixes` gives each tag's prefixed name."""
    tag = prefixes[layout.tag]
    attributes: list[Iterable[str]] = []
    children: list[Iterable[str]] = []
    for slot, values in columns:
        if slot is None:
            opening = f'<{tag} {prefixes[ID]}="'
            attributes.append([f'{opening}{number}"' for number in values])
        else:
            attributes.append(_attributes(slot, values))
            if slot.holder and slot.item == "String":
                name = slot.attribute
                children.append(["".join(f"<{name}>{_escape(s or '')}</{name}>" for s in v or ()) for v in values])
    endings = [repeat(">"), *children, repeat(f"</{tag}>")] if children else [repeat("/>")]
    return "".join(chain.from_iterable(zip(*attributes, *endings, strict=False)))


def set_feature(element: Element, slot: Slot, value: Any) -> None:
    """Change one feature of an element that was parsed."""
    if len(element):
        for part in element.findall(slot.attribute):
            element.remove(part)
    if (text := _text(slot, value)) is not None:
        element.set(slot.attribute, text)
    else:
        element.attrib.pop(slot.attribute, None)
        for string in value or ():
            etree.SubElement(element, slot.attribute).text = string


def _attributes(slot: Slot, values: Sequence[Any]) -> Iterable[str]:
    opening = f' {slot.attribute}="'
    if slot.holder:
        return ["" if (text := _text(slot, value)) is None else f'{opening}{text}"' for value in values]
    if slot.spell is str and slot.item != "String" and set(map(type, values)) == {int}:
        return [f'{opening}{value}"' for value in values]
    spelled = {value: "" if value is None else f'{opening}{_escape(slot.spell(value))}"' for value in set(values)}
    return map(spelled.__getitem__, values)


def _text(slot: Slot, value: Any) -> str | None:
    """The attribute's text. An unset feature has none, and neither have strings, which are elements."""
    if value is None or not slot.holder:
        return None if value is None else slot.spell(value)
    if slot.item == "String":
        return None if value else ""
    if slot.item == "Byte":
        return bytes(item % 256 for item in value).hex().upper()
    return _escape(" ".join(map(slot.spell, value)))


def _escape(text: str) -> str:
    return text if text.isalnum() else _SPECIAL.sub(_escape_one, text)


def _escape_one(special: re.Match[str]) -> str:
    if special[0] not in _ESCAPES:
        raise NoteError("an annotator set a feature to a character that XML 1.0 forbids")
    return _ESCAPES[special[0]]
