"""Loading chosen types from parsed XMI into a cassis CAS."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from cassis import Cas, TypeSystem
from cassis.cas import IdGenerator

from clincoref.cas.access import FS, adopt, create, index_all, make_list, values_of
from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi.layout import Layout, Slot, layouts_of
from clincoref.cas.xmi.markup import ID, INITIAL_VIEW, NULL, SOFA, VIEW, type_name_of
from clincoref.cas.xmi.offsets import Offsets
from clincoref.errors import NoteError


class Loaded(NamedTuple):
    """Structures of one type with their values as read, against which changes are found."""

    layout: Layout
    structures: list[FS]
    rows: list[tuple[Any, ...]]


class Collection(NamedTuple):
    """What an array or list held when it was read."""

    owner: FS
    layout: Layout
    slot: Slot
    items: list[Any]


class Reader:
    """Loads the indexed structures of some types, and all that they refer to."""

    def __init__(self, root: Element, typesystem: TypeSystem, type_names: Iterable[str]) -> None:
        self.root = root
        self.layouts = layouts_of(typesystem)
        # Apart, as in cassis: some writers give a sofa the id of an annotation.
        self.sofas = _by_id(list(root.iterchildren(SOFA)))
        self.elements = _by_id([element for element in root.iterchildren("*") if element.tag != SOFA])
        self.cas = Cas(typesystem)
        # cassis has no public way to say where new ids start. Every view shares this generator.
        self.ids = self.cas._xmi_id_generator = IdGenerator(max(chain(self.elements, self.sofas), default=0) + 1)
        self.loaded: list[Loaded] = []
        self.collections: list[Collection] = []
        self.members: dict[int, list[int]] = {}
        """For each sofa, the ids that its view lists."""
        self.indexed: dict[int, set[int]] = {}
        """Those of them that are in the CAS."""

        self._structures: dict[int, FS] = {0: None}
        self._blank: defaultdict[Layout, list[FS]] = defaultdict(list)
        self._offsets: dict[int, Offsets] = {}
        self._features = _features_by_tag(list(self.elements.values()))
        views = self._load_sofas()
        self._sofas = {number: view.get_sofa() for number, view in views.items()}
        for view in root.iterchildren(VIEW):
            self._list_members(view)
        wanted = self.layouts.tags_below(frozenset(type_names))
        for sofa, members in self.members.items():
            self.indexed[sofa] = {number for number in members if self.elements[number].tag in wanted}
        chosen = {sofa: list(map(self._structure, sorted(numbers))) for sofa, numbers in self.indexed.items()}
        for sofa, structures in chosen.items():
            adopt(views[sofa], structures)
        while self._blank:
            self._fill(*self._blank.popitem())
        for sofa, structures in chosen.items():
            index_all(views[sofa], structures)

    def undeclared(self) -> set[str]:
        """The types, and the features as `Type:feature`, that the file has and the type system lacks."""
        names = set()
        for tag, features in self._features.items():
            if (layout := self.layouts.of_tag(tag)) is None:
                names.add(type_name_of(tag))
            elif tag != NULL:
                names.update(f"{layout.type.name}:{name}" for name in features - layout.attributes)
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
            text, sofa.mimeType, sofa.sofaURI = map(element.get, ("sofaString", "mimeType", "sofaURI"))
            views[sofa.xmiID] = view
            if sofa.xmiID not in self.elements:
                self._structures[sofa.xmiID] = sofa
            self.members[sofa.xmiID] = []
            if text is not None:
                offsets = self._offsets[sofa.xmiID] = Offsets(text)
                # cassis' setter builds two tables with an entry a character, which most texts do not need.
                setattr(sofa, "sofaString" if offsets.differ else "_sofaString", text)
        return views

    def _list_members(self, view: Element) -> None:
        sofa = _number(view.get("sofa"), view)
        members = _numbers(view.get("members", "").split(), repeat(view))
        if sofa not in self.members:
            raise NoteError(f"a view belongs to the sofa {sofa}, which does not exist")
        if missing := set(members) - self.elements.keys():
            raise NoteError(f"a view lists the id {min(missing)}, which does not exist")
        self.members[sofa] += members

    def _structure(self, number: int) -> FS:
        """The structure with this id. It is blank until `_fill` comes to it."""
        if number in self._structures:
            return self._structures[number]
        layout = self.layouts.of_tag(str(self.elements[number].tag))
        structure = self._structures[number] = layout.make() if layout else create(self.cas, "uima.cas.TOP")
        structure.xmiID = number
        if layout:
            self._blank[layout].append(structure)
        return structure

    def _fill(self, layout: Layout, structures: list[FS]) -> None:
        """A feature at a time, and only those that the file uses: most of a cTAKES type's are never set."""
        pairs = [(structure, self.elements[structure.xmiID]) for structure in structures]
        for slot in layout.slots:
            if slot.attribute in self._features[layout.tag]:
                self._fill_feature(layout, slot, pairs)
        if layout.is_annotation:
            self._convert_offsets(structures)
        self.loaded.append(Loaded(layout, structures, list(map(layout.values, structures))))

    def _fill_feature(self, layout: Layout, slot: Slot, pairs: list[tuple[FS, Element]]) -> None:
        name, attribute = slot.name, slot.attribute.encode()
        try:
            if slot.holder:
                for structure, element in pairs:
                    if (collection := self._collection(element, slot)) is not None:
                        setattr(structure, name, collection)
                        self.collections.append(Collection(structure, layout, slot, items_in(collection)))
            elif slot.item == "FS":
                find = self._sofas.__getitem__ if name == "sofa" else self._structure
                for structure, element in pairs:
                    if text := element.get(attribute):
                        setattr(structure, name, find(int(text)))
            else:
                read = slot.read
                for structure, element in pairs:
                    if (text := element.get(attribute)) is not None:
                        setattr(structure, name, read(text))
        except KeyError as error:
            raise NoteError(f"{_describe(element)}: it refers to the id {error}, which does not exist") from None
        except ValueError:
            fault = "not a number" if slot.attribute in layout.primitives else "malformed"
            raise NoteError(f"{_describe(element)}: the feature '{slot.attribute}' is {fault}") from None

    def _convert_offsets(self, annotations: list[FS]) -> None:
        for annotation in annotations:
            if annotation.sofa is not None and (offsets := self._offsets.get(annotation.sofa.xmiID)):
                if not 0 <= annotation.begin <= annotation.end <= offsets.length:
                    where = _describe(self.elements[annotation.xmiID])
                    raise NoteError(f"{where}: its offsets are reversed or outside the text")
                if offsets.differ:
                    annotation.begin, annotation.end = offsets.to_points(annotation.begin, annotation.end)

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


def items_in(collection: Any) -> list[Any]:
    """What a slot with many values holds. An array's own content is a plain list."""
    return [] if collection is None else list(collection) if isinstance(collection, list) else values_of(collection)


def _by_id(children: list[Element]) -> dict[int, Element]:
    texts = [element.get(ID) for element in children]
    named = [element for element, text in zip(children, texts, strict=True) if text is not None]
    numbers = _numbers([text for text in texts if text is not None], named)
    elements = dict(zip(numbers, named, strict=True))
    if len(elements) < len(numbers):
        raise NoteError(f"two elements have the id {Counter(numbers).most_common(1)[0][0]}")
    return elements


def _features_by_tag(elements: list[Element]) -> dict[str, set[str]]:
    """The attributes and child elements that occur under each tag."""
    shapes = {(element.tag, *element.keys()) for element in elements}
    shapes |= {(element.tag, part.tag) for element in filter(len, elements) for part in element.iterchildren("*")}
    features: dict[str, set[str]] = defaultdict(set)
    for tag, *names in shapes:
        features[str(tag)].update(map(str, names))
    return features


def _numbers(texts: Sequence[str], elements: Iterable[Element]) -> list[int]:
    try:
        return list(map(int, texts))
    except ValueError:  # again, slowly, to say where
        return list(map(_number, texts, elements))


def _number(text: str | None, element: Element) -> int:
    try:
        return int(text or "")
    except ValueError:
        raise NoteError(f"line {element.sourceline}: an id is missing or is not a number") from None


def _describe(element: Element) -> str:
    return f"{type_name_of(str(element.tag))} with id {element.get(ID)}"
