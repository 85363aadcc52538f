"""Writing a CAS's additions, changes and removals back into the XMI it was loaded from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from operator import attrgetter, is_
from typing import Any

from cassis.cas import View
from lxml import etree

from clincoref.cas.access import FS, by_type
from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.delta import Delta
from clincoref.cas.xmi.layout import Layout, Slot
from clincoref.cas.xmi.markup import ID, SOFA, VIEW, type_name_of
from clincoref.cas.xmi.offsets import Offsets
from clincoref.cas.xmi.reader import Reader, items_in
from clincoref.cas.xmi.spelling import Column, set_feature, spell_elements
from clincoref.cas.xmi.sweep import delete_unreferenced
from clincoref.errors import NoteError

# Spelling takes several times the memory of its result, so a long note is spelled in parts.
_BATCH = 20_000


class Writer:
    """Changes and removals go into the parsed document. Additions, the bulk of the work, are spliced in as text."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._root = reader.root
        self._known = {*reader.elements, *reader.sofas}
        self._new: list[FS] = []
        self._offsets: dict[int, Offsets] = {}
        self._delta = Delta()

        views = [view for view in reader.cas.views if view.sofa.xmiID or view.sofa.sofaString is not None]
        for view in views:
            self._write_sofa(view.sofa)
        removed = [number for view in views for number in self._write_members(view)]
        self._write_changes()
        batches = self._new_batches()
        prefixes = markup.declare_namespaces(self._root, [layout.tag for layout, _ in batches] + [ID])
        self._additions = [spell_elements(layout, columns, prefixes).encode() for layout, columns in batches]
        if removed:
            delete_unreferenced(self._root, removed, reader.layouts, _references(batches))
        self.removed = Counter(type_name_of(str(reader.elements[number].tag)) for number in removed)

    def document(self) -> bytes:
        return markup.serialize(self._root, self._additions)

    def delta(self) -> bytes:
        """Only what changed. The changed elements leave the parsed document."""
        return markup.serialize(self._delta.extract(self._root), self._additions)

    def write(self) -> None:
        """Put the additions into the parsed document too, for a caller that goes on working on it."""
        self._root[:] = list(markup.parse(self.document())[0])

    def _write_sofa(self, sofa: Any) -> None:
        element = self._reader.sofas.get(sofa.xmiID)
        if element is None:
            sofa.xmiID = sofa.xmiID or self._reader.ids.generate_id()
            number = 1 + max((int(other.get("sofaNum", 1)) for other in self._root.iterchildren(SOFA)), default=0)
            identity = {ID: str(sofa.xmiID), "sofaNum": str(number), "sofaID": sofa.sofaID}
            element = etree.SubElement(self._root, SOFA, identity)
            self._delta.elements.append(element)
            self._known.add(sofa.xmiID)
        for attribute in ("mimeType", "sofaURI", "sofaString"):
            if (value := getattr(sofa, attribute)) is not None and value != element.get(attribute):
                element.set(attribute, value)
        self._offsets[sofa.xmiID] = Offsets(sofa.sofaString or "")

    def _write_members(self, view: View) -> list[int]:
        sofa = view.sofa.xmiID
        before = self._reader.indexed.get(sofa, set())
        now = {structure.xmiID: structure for structure in view.get_all_fs()}
        added, removed = sorted(now.keys() - before), before - now.keys()
        if added or removed:
            unknown = [number for number in added if number not in self._known]
            self._known.update(unknown)
            self._new += map(now.__getitem__, unknown)
            self._delta.members[sofa] = (added, sorted(removed))
            kept = [number for number in self._reader.members.get(sofa, []) if number not in removed]
            elements = [element for element in self._root.iterchildren(VIEW) if int(element.attrib["sofa"]) == sofa]
            for repeated in elements[1:]:
                self._root.remove(repeated)
            element = elements[0] if elements else etree.SubElement(self._root, VIEW, {"sofa": str(sofa)})
            element.set("members", " ".join(map(str, kept + added)))
        return sorted(removed)

    def _write_changes(self) -> None:
        changed: dict[int, tuple[FS, Layout, list[Slot]]] = {}
        for layout, structures, old_rows in self._reader.loaded:
            rows = list(map(layout.values, structures))
            if not _same(chain.from_iterable(rows), chain.from_iterable(old_rows)):
                for structure, row, old_row in zip(structures, rows, old_rows, strict=True):
                    if slots := [s for s, new, old in zip(layout.slots, row, old_row, strict=False) if new is not old]:
                        changed[structure.xmiID] = structure, layout, slots
        for structure, layout, slot, old_items in self._reader.collections:
            items = items_in(getattr(structure, slot.name))
            if len(items) != len(old_items) or not _same(items, old_items):
                changed.setdefault(structure.xmiID, (structure, layout, []))[2].append(slot)
        for number, (structure, layout, slots) in changed.items():
            element: Element = self._reader.elements[number]
            self._delta.elements.append(element)
            for slot in slots:
                [value] = self._column(layout, slot, [structure], [getattr(structure, slot.name)])
                set_feature(element, slot, value)

    def _new_batches(self) -> list[tuple[Layout, list[Column]]]:
        """The new structures, a type at a time: a whole column is spelled much faster than its cells one by one."""
        batches = []
        while self._new:  # what they refer to is queued in turn
            waiting, self._new = self._new[:_BATCH], self._new[_BATCH:]
            for type_name, structures in by_type(waiting).items():
                layout = self._reader.layouts.of_type(type_name)
                columns: list[Column] = [(None, list(map(attrgetter("xmiID"), structures)))]
                for slot, values in zip(layout.slots, zip(*map(layout.values, structures), strict=True), strict=False):
                    if slot.name == "sofa" or not _same(values, repeat(None)):
                        columns.append((slot, self._column(layout, slot, structures, values)))
                batches.append((layout, columns))
        return batches

    def _column(self, layout: Layout, slot: Slot, structures: Sequence[FS], values: Sequence[Any]) -> Sequence[Any]:
        """A feature's values as XMI holds them: ids for structures, and offsets in UTF-16 units."""
        if slot.holder:
            items = (None if value is None else items_in(value) for value in values)
            return [many and self._ids(many, 0) for many in items] if slot.item == "FS" else list(items)
        if layout.is_annotation and slot.name in ("sofa", "begin", "end"):
            if slot.name == "sofa" and any(map(is_, values, repeat(None))):
                raise NoteError(f"an annotator referred to a {layout.type.name} that it did not add to the CAS")
            if slot.name != "sofa" and any(offsets.differ for offsets in self._offsets.values()):
                return [self._offsets[s.sofa.xmiID].to_units(getattr(s, slot.name)) for s in structures]
        return self._ids(values, None) if slot.item == "FS" else values

    def _ids(self, structures: Iterable[FS], null: int | None) -> list[int | None]:
        known = self._known
        return [null if s is None else s.xmiID if s.xmiID in known else self._queue(s) for s in structures]

    def _queue(self, structure: FS) -> int:
        if structure.xmiID is None:
            structure.xmiID = self._reader.ids.generate_id()
        self._known.add(structure.xmiID)
        self._new.append(structure)
        return structure.xmiID


def _same(new: Iterable[Any], old: Iterable[Any]) -> bool:
    return all(map(is_, new, old))


def _references(batches: list[tuple[Layout, list[Column]]]) -> list[int]:
    columns = [(slot, values) for _, columns in batches for slot, values in columns if slot and slot.item == "FS"]
    return [n for slot, values in columns for value in values if value for n in (value if slot.holder else [value])]
