"""Writing a CAS's additions, changes and removals back into the XMI it was loaded from."""

from collections import Counter
from operator import is_
from typing import Any

from cassis.cas import View
from lxml import etree

from clincoref.cas.access import FS
from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi.delta import Delta
from clincoref.cas.xmi.layout import Layout, Slot
from clincoref.cas.xmi.markup import ID, SOFA, VIEW, declare_namespaces, type_name_of
from clincoref.cas.xmi.offsets import Offsets
from clincoref.cas.xmi.reader import Loaded, Reader, contents_of, items_in
from clincoref.cas.xmi.sweep import delete_unreferenced
from clincoref.errors import NoteError

Spelling = str | list[str]


class Writer:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._root = reader.root
        self._new: list[FS] = []
        self._queued: set[int] = set()
        self._offsets: dict[int, Offsets] = {}
        self.delta = Delta()

    def write(self) -> Counter[str]:
        """Bring the document up to date, and count by type what was removed."""
        reader = self._reader
        views = [view for view in reader.cas.views if view.sofa.xmiID or view.sofa.sofaString is not None]
        for view in views:
            self._write_sofa(view.sofa)
        removed = [number for view in views for number in self._write_members(view)]
        for loaded in reader.loaded:
            self._write_changes(loaded)
        self._append_new()
        self._root.extend(self._root.findall(VIEW))
        if removed:
            delete_unreferenced(self._root, removed, reader.layouts)
        return Counter(type_name_of(str(reader.elements[number].tag)) for number in removed)

    def _write_sofa(self, sofa: Any) -> None:
        element = self._reader.sofas.get(sofa.xmiID)
        if element is None:
            sofa.xmiID = sofa.xmiID or self._reader.ids.generate_id()
            number = 1 + max((int(other.get("sofaNum", 1)) for other in self._root.iterchildren(SOFA)), default=0)
            identity = {ID: str(sofa.xmiID), "sofaNum": str(number), "sofaID": sofa.sofaID}
            element = etree.SubElement(self._root, SOFA, identity)
            self.delta.elements.append(element)
        for attribute in ("mimeType", "sofaURI", "sofaString"):
            if (value := getattr(sofa, attribute)) is not None and value != element.get(attribute):
                element.set(attribute, value)
        self._offsets[sofa.xmiID] = Offsets(sofa.sofaString or "")

    def _write_members(self, view: View) -> list[int]:
        sofa = view.sofa.xmiID
        before = self._reader.indexed.get(sofa, set())
        now = {int(self._id(structure)) for structure in sorted(view.get_all_fs(), key=lambda fs: fs.xmiID)}
        removed = before - now
        if now != before:
            self.delta.members[sofa] = (now - before, removed)
            kept = [number for number in self._reader.members.get(sofa, []) if number not in removed]
            elements = [element for element in self._root.iterchildren(VIEW) if int(element.attrib["sofa"]) == sofa]
            for repeated in elements[1:]:
                self._root.remove(repeated)
            element = elements[0] if elements else etree.SubElement(self._root, VIEW, {"sofa": str(sofa)})
            element.set("members", " ".join(map(str, [*kept, *sorted(now.difference(kept))])))
        return sorted(removed)

    def _write_changes(self, loaded: Loaded) -> None:
        structure, element, layout, old_values, old_contents = loaded
        values = layout.values(structure)
        changed = []
        if not all(map(is_, values, old_values)):
            changed = [slot for slot, new, old in zip(layout.slots, values, old_values, strict=False) if new is not old]
        if layout.collections:
            for slot, new, old in zip(layout.collections, contents_of(structure, layout), old_contents, strict=True):
                if len(new) != len(old) or not all(map(is_, new, old)):
                    changed.append(slot)
        if changed:
            self.delta.elements.append(element)
            spellings = self._spell(structure, layout)
            for slot in changed:
                _set(element, slot.attribute, spellings.get(slot.attribute))

    def _append_new(self) -> None:
        rows = []
        for structure in self._new:  # spelling one may queue more
            layout = self._reader.layouts.of_type(structure.type.name)
            rows.append((layout, self._spell(structure, layout)))
        declare_namespaces(self._root, list(dict.fromkeys(layout.tag for layout, _ in rows)))
        for layout, spellings in rows:
            strings = {s.attribute: spellings.pop(s.attribute, None) for s in layout.collections if s.item == "String"}
            element = etree.SubElement(self._root, layout.tag, spellings)
            self.delta.elements.append(element)
            for attribute, spelling in strings.items():
                _set(element, attribute, spelling)

    def _spell(self, structure: FS, layout: Layout) -> dict[str, Any]:
        spellings: dict[str, Spelling] = {ID: str(structure.xmiID)}
        for slot, speller, value in zip(layout.slots, layout.spellers, layout.values(structure), strict=False):
            if value is not None:
                if speller:
                    spellings[slot.attribute] = speller(value)
                else:
                    spellings[slot.attribute] = self._spell_many(slot, value) if slot.holder else self._id(value)
        if layout.is_annotation:
            if structure.sofa is None:
                raise NoteError(f"an annotator referred to a {layout.type.name} that it did not add to the CAS")
            if (offsets := self._offsets[structure.sofa.xmiID]).differ:
                spellings["begin"] = str(offsets.to_units(structure.begin))
                spellings["end"] = str(offsets.to_units(structure.end))
        return spellings

    def _spell_many(self, slot: Slot, collection: Any) -> Spelling:
        items = items_in(collection)
        if slot.item == "String":
            return items or ""
        if slot.item == "Byte":
            return bytes(item % 256 for item in items).hex().upper()
        return " ".join(map(self._id if slot.item == "FS" else slot.spell, items))

    def _id(self, structure: FS) -> str:
        """The id to refer to a structure by. A new structure is queued to be written."""
        if structure is None:
            return "0"
        number = structure.xmiID
        if number is None:
            number = structure.xmiID = self._reader.ids.generate_id()
        if number not in self._queued and number not in self._reader.elements and number not in self._offsets:
            self._queued.add(number)
            self._new.append(structure)
        return str(number)


def _set(element: Element, attribute: str, spelling: Spelling | None) -> None:
    for part in element.findall(attribute):
        element.remove(part)
    if isinstance(spelling, str):
        element.set(attribute, spelling)
    else:
        element.attrib.pop(attribute, None)
        for text in spelling or ():
            etree.SubElement(element, attribute).text = text
