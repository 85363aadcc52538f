"""Type systems: ours, and a site's with ours added.

They are merged as XML. cassis' own merge fails even on differing descriptions, and it ignores imports.
"""

import copy
import warnings
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import cassis
from cassis import TypeSystem
from lxml import etree

from clincoref.cas.uima_xml import NAMESPACE, Element, import_path, read_descriptor, text_of
from clincoref.errors import SetupError

OURS = Path(str(files("clincoref.typesystems") / "TypeSystem.xml"))
_CTAKES_CORE = "org.apache.ctakes.typesystem.types.TypeSystem"
_RECEIVED = Path("the type system that was sent")
_FEATURES = "{*}features/{*}featureDescription"


def load_typesystem(path: Path | str | None = None) -> TypeSystem:
    """The type system in `path` plus what it lacks of ours; without a path, ours."""
    return parse_typesystem(typesystem_xml(Path(path) if path else None))


@lru_cache(16)
def parse_typesystem(xml: bytes) -> TypeSystem:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about features named `type` or `self`, which it handles
        return cassis.load_typesystem(xml.decode())


def typesystem_xml(source: Path | bytes | None = None) -> bytes:
    """One flat descriptor, as the CAS Editor needs. Where the two disagree, the site's declaration stands."""
    if source is None:
        return OURS.read_bytes()
    path = source if isinstance(source, Path) else _RECEIVED
    theirs = _declarations(source, set()) if isinstance(source, Path) else _received(source)
    merged: dict[str, Element] = {}
    ranks: dict[Element, int] = {}
    for rank, declaration in enumerate([*theirs, *_declarations(OURS, set())]):
        target = merged.setdefault(text_of(declaration, "name"), declaration)
        for feature in declaration.findall(_FEATURES):
            ranks[feature] = rank
            if target is not declaration:
                _features_of(target).append(feature)
    _drop_repeated_features(merged, ranks)
    root = etree.Element(f"{{{NAMESPACE}}}typeSystemDescription", nsmap={None: NAMESPACE})
    etree.SubElement(root, f"{{{NAMESPACE}}}types").extend(merged.values())
    etree.indent(root)
    xml = etree.tostring(root, xml_declaration=True, encoding="UTF-8")
    try:
        parse_typesystem(xml)
    except KeyError as error:
        raise SetupError(f"{path}: the type {error} is used but not declared") from None
    except Exception as error:
        raise SetupError(f"{path}: not a valid type system: {error}") from None
    return xml


def declared_types(xml: bytes) -> set[str]:
    return {text_of(declaration, "name") for declaration in _received(xml)}


def _received(xml: bytes) -> list[Element]:
    """A type system that another program sent is flat: its imports, which would name files here, are not followed."""
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
    except etree.XMLSyntaxError:
        # libxml2's own message would quote a note that was sent by mistake.
        raise SetupError(f"{_RECEIVED}: not well-formed XML") from None
    return root.findall("{*}types/{*}typeDescription")


def _declarations(path: Path, seen: set[Path]) -> Iterator[Element]:
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    root = read_descriptor(path, "typeSystemDescription")
    yield from map(copy.deepcopy, root.iterfind("{*}types/{*}typeDescription"))
    for reference in root.iterfind("{*}imports/{*}import"):
        if reference.get("name") != _CTAKES_CORE:
            yield from _declarations(import_path(reference, path), seen)


def _features_of(declaration: Element) -> Element:
    features = declaration.find("{*}features")
    return etree.SubElement(declaration, f"{{{NAMESPACE}}}features") if features is None else features


def _drop_repeated_features(merged: dict[str, Element], ranks: dict[Element, int]) -> None:
    """Keep one declaration of a feature along each line of descent: the highest, unless the range differs."""
    for name in merged:
        line: list[str] = []
        while name in merged and name not in line:
            line.insert(0, name)
            name = text_of(merged[name], "supertypeName")
        kept: dict[str, Element] = {}
        for feature in [feature for ancestor in line for feature in merged[ancestor].findall(_FEATURES)]:
            first = kept.setdefault(text_of(feature, "name"), feature)
            if first is not feature:
                conflict = text_of(first, "rangeTypeName") != text_of(feature, "rangeTypeName")
                keep, drop = (feature, first) if conflict and ranks[feature] < ranks[first] else (first, feature)
                kept[text_of(feature, "name")] = keep
                next(drop.iterancestors()).remove(drop)
