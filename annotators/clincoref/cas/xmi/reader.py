"""Loading chosen types from parsed XMI into a cassis CAS."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from cassis import Cas, TypeSystem
from cassis.cas import IdGenerator

from clincoref.cas.access import FS, create, make_list, values_of
from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi.layout import Layout, Slot, layouts_of
from clincoref.cas.xmi.markup import ID, INITIAL_VIEW, NULL, SOFA, VIEW, type_name_of
from clincoref.cas.xmi.offsets import Offsets
from clincoref.errors import NoteError


class Loaded(NamedTuple):
    """A structure as it was read, against which changes are found."""

    structure: FS
    element: Element
    layout: Layout
    values: tuple[Any, ...]
    contents: list[list[Any]]


class Reader:
    """Loads the indexed structures of some types, and all that they refer to."""

    def __init__(self, root: Element, typesystem: TypeSystem, type_names: Iterable[str]) -> None:
        self.root = root
        self.layouts = layouts_of(typesystem)
        # Apart, as in cassis: some writers give a sofa the id of an annotation.
        self.sofas = _by_id(root.iterchildren(SOFA))
        self.elements = _by_id(element for element in root.iterchildren("*") if element.tag != SOFA)
        self.cas = Cas(typesystem)
        # cassis has no public way to say where new ids start. Every view shares this generator.
        self.ids = self.cas._xmi_id_generator = IdGenerator(max(chain(self.elements, self.sofas), default=0) + 1)
        self.loaded: list[Loaded] = []
        self.members: dict[int, list[int]] = {}
        """For each sofa, the ids that its view lists."""
        self.indexed: dict[int, set[int]] = {}
        """Those of them that are in the CAS."""

        self._structures: dict[int, FS] = {0: None}
        self._unlinked: list[tuple[FS, Element, Layout]] = []
        self._offsets: dict[int, Offsets] = {}
        self._views = views = self._load_sofas()
        for view in root.iterchildren(VIEW):
            self._list_members(view)
        wanted = self.layouts.tags_below(frozenset(type_names))
        for sofa, members in self.members.items():
            chosen = [number for number in dict.fromkeys(members) if self.elements[number].tag in wanted]
            self.indexed[sofa] = set(chosen)
            views[sofa].add_all([self._structure(number) for number in chosen])
        while self._unlinked:
            self._link(*self._unlinked.pop())

    def undeclared(self) -> set[str]:
        """The types, and the features as `Type:feature`, that the file has and the type system lacks."""
        shapes = {(element.tag, *element.keys()) for element in self.elements.values()}
        shapes |= {(element.tag, part.tag) for element in self.elements.values() for part in element.iterchildren("*")}
        names = set()
        for tag, *attributes in (map(str, shape) for shape in shapes):
            if (layout := self.layouts.of_tag(tag)) is None:
                names.add(type_name_of(tag))
            elif tag != NULL:
                names.update(f"{layout.type.name}:{name}" for name in attributes if name not in layout.attributes)
        return names

    def _load_sofas(self) -> dict[int, Cas]:
        views = {}
        elements = {element.get("sofaID", INITIAL_VIEW): element for element in self.root.iterchildren(SOFA)}
        if len(elements) < len(self.root.findall(SOFA)):
            raise NoteError("two sofas have the same name")
        self.cas.get_sofa().xmiID = 0
        for name, element in elements.items():
            view = self.cas if name == INITIAL_VIEW else self.cas.create_view(name, xmiID=0)
            sofa = view.get_sofa()
            sofa.xmiID, sofa.sofaNum = _number(element.get(ID), element), _number(element.get("sofaNum", "1"), element)
            sofa.sofaString, sofa.mimeType, sofa.sofaURI = map(element.get, ("sofaString", "mimeType", "sofaURI"))
            views[sofa.xmiID] = view
            if sofa.xmiID not in self.elements:
                self._structures[sofa.xmiID] = sofa
            self.members[sofa.xmiID] = []
            if sofa.sofaString is not None:
                self._offsets[sofa.xmiID] = Offsets(sofa.sofaString)
        return views

    def _list_members(self, view: Element) -> None:
        sofa = _number(view.get("sofa"), view)
        members = [_number(member, view) for member in view.get("members", "").split()]
        if sofa not in self.members:
            raise NoteError(f"a view belongs to the sofa {sofa}, which does not exist")
        if missing := set(members) - self.elements.keys():
            raise NoteError(f"a view lists the id {min(missing)}, which does not exist")
        self.members[sofa] += members

    def _structure(self, number: int) -> FS:
        """The structure with this id, with its plain values. Its references are filled in later."""
        if number in self._structures:
            return self._structures[number]
        element = self.elements[number]
        layout = self.layouts.of_tag(str(element.tag))
        if layout is None:
            return self._structures.setdefault(number, create(self.cas, "uima.cas.TOP", xmiID=number))
        features = {}
        readers = layout.readers
        for attribute, text in element.items():
            if reader := readers.get(attribute):
                try:
                    features[reader[0]] = reader[1](text)
                except ValueError:
                    raise NoteError(f"{_describe(element)}: the feature '{attribute}' is not a number") from None
        structure = self._structures[number] = layout.type(xmiID=number, **features)
        if layout.is_annotation and (offsets := self._offsets.get(_number(element.get("sofa", "0"), element))):
            if not 0 <= structure.begin <= structure.end <= offsets.length:
                raise NoteError(f"{_describe(element)}: its offsets are reversed or outside the text")
            if offsets.differ:
                structure.begin, structure.end = offsets.to_points(structure.begin, structure.end)
        self._unlinked.append((structure, element, layout))
        return structure

    def _link(self, structure: FS, element: Element, layout: Layout) -> None:
        try:
            for slot in layout.references:
                if text := element.get(slot.attribute):
                    target = self._views[int(text)].get_sofa() if slot.name == "sofa" else self._structure(int(text))
                    setattr(structure, slot.name, target)
            for slot in layout.collections:
                setattr(structure, slot.name, self._collection(element, slot))
        except KeyError as error:
            raise NoteError(f"{_describe(element)}: it refers to the id {error}, which does not exist") from None
        except ValueError:
            raise NoteError(f"{_describe(element)}: the feature '{slot.attribute}' is malformed") from None
        self.loaded.append(Loaded(structure, element, layout, layout.values(structure), contents_of(structure, layout)))

    def _collection(self, element: Element, slot: Slot) -> Any:
        text = element.get(slot.attribute)
        if len(element) and (parts := element.findall(slot.attribute)):
            words = [part.get("href", part.text or "").lstrip("#" if slot.item == "FS" else "") for part in parts]
        elif text is None:
            return None
        else:
            words = text.split()
        if slot.item == "FS":
            values = [self._structure(int(word)) for word in words]
        else:
            values = list(bytes.fromhex("".join(words)) if slot.item == "Byte" else map(slot.read, words))
        if slot.holder == "List":
            return make_list(self.cas, values, slot.item)
        return values if slot.holder == "Elements" else create(self.cas, f"uima.cas.{slot.item}Array", elements=values)


def contents_of(structure: FS, layout: Layout) -> list[list[Any]]:
    return [items_in(getattr(structure, slot.name)) for slot in layout.collections]


def items_in(collection: Any) -> list[Any]:
    """What a slot with many values holds. An array's own content is a plain list."""
    return [] if collection is None else list(collection) if isinstance(collection, list) else values_of(collection)


def _by_id(children: Iterable[Element]) -> dict[int, Element]:
    elements: dict[int, Element] = {}
    for element in children:
        if (text := element.get(ID)) is not None and elements.setdefault(
            _number(text, element), element
        ) is not element:
            raise NoteError(f"two elements have the id {int(text)}")
    return elements


def _number(text: str | None, element: Element) -> int:
    try:
        return int(text or "")
    except ValueError:
        raise NoteError(f"line {element.sourceline}: an id is missing or is not a number") from None


def _describe(element: Element) -> str:
    return f"{type_name_of(str(element.tag))} with id {element.get(ID)}"
