"""XMI as XML: names, parsing, and the characters that XML 1.0 cannot hold."""

import re
from collections.abc import Iterable
from uuid import uuid4

from lxml import etree

from clincoref.cas import types
from clincoref.cas.uima_xml import Element
from clincoref.errors import NoteError

XMI = "http://www.omg.org/XMI"
CAS = "http:///uima/cas.ecore"
ROOT, ID = f"{{{XMI}}}XMI", f"{{{XMI}}}id"
NULL, SOFA, VIEW = f"{{{CAS}}}NULL", f"{{{CAS}}}Sofa", f"{{{CAS}}}View"
INITIAL_VIEW = "_InitialView"
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_NO_NAMESPACE = "uima.noNamespace."
_CHARACTER_REFERENCE = re.compile(rb"&#(?:0*(\d{1,5})|x0*([0-9a-fA-F]{1,4}));")


def tag_of(type_name: str) -> str:
    package, _, name = (type_name if "." in type_name else _NO_NAMESPACE + type_name).rpartition(".")
    return f"{{http:///{package.replace('.', '/')}.ecore}}{name}"


def type_name_of(tag: str) -> str:
    return tag.removeprefix("{http:///").replace(".ecore}", ".").replace("/", ".").removeprefix(_NO_NAMESPACE)


def parse(data: bytes) -> tuple[Element, int]:
    """The root element, and the number of forbidden characters that became spaces. Java writes those in XML 1.1."""
    replaced = 0

    def permitted(reference: re.Match[bytes]) -> bytes:
        nonlocal replaced
        if FORBIDDEN.match(chr(int(reference[1]) if reference[1] else int(reference[2], 16))):
            replaced += 1
            return b" "
        return reference[0]

    # Callers limit the size, which makes libxml2's own limit on a long text needless.
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, collect_ids=False)
    try:
        root = etree.fromstring(_CHARACTER_REFERENCE.sub(permitted, data.lstrip(b" \t\r\n")), parser)
    except etree.XMLSyntaxError as error:
        # libxml2's own message may quote the note.
        cause = next((entry.type_name for entry in parser.error_log.filter_from_errors()), "").removeprefix("ERR_")
        line, column = error.position
        raise NoteError(
            f"not well-formed XML at line {line}, column {column}: {cause.lower().replace('_', ' ')}"
        ) from None
    if root.getroottree().docinfo.doctype:
        raise NoteError("the XML has a DOCTYPE, which XMI does not use and which could declare entities")
    if root.tag != ROOT:
        raise NoteError("not XMI: the root element is not xmi:XMI")
    return root, replaced


def serialize(root: Element, additions: list[bytes]) -> bytes:
    """The document with `additions`, which are XML already, after its structures and before its views."""
    place = etree.Comment(uuid4().hex)
    root.extend([place, *root.findall(VIEW)])
    xml = etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8")
    before, _, after = xml.rpartition(etree.tostring(place))
    root.remove(place)
    return b"".join([before, *additions, after])


def from_text(text: str, name: str = "", patient: str = "", date: str = "") -> tuple[Element, int]:
    """The XMI of a bare note, and the number of forbidden characters that became spaces."""
    text, replaced = FORBIDDEN.subn(" ", text)
    root = etree.Element(ROOT, {f"{{{XMI}}}version": "2.0"}, nsmap={"xmi": XMI, "cas": CAS})
    structures = {"uima.tcas.DocumentAnnotation": {"sofa": "1", "begin": "0", "end": _units(text), "language": "en"}}
    if name:
        structures[types.DOCUMENT_ID] = {"documentID": name}
    if patient or date:
        structures[types.METADATA] = {"patientIdentifier": patient, "sourceData": date and str(len(structures) + 3)}
    members = " ".join(str(number + 2) for number in range(len(structures)))
    if date:
        structures[types.SOURCE_DATA] = {"sourceOriginalDate": date}
    declare_namespaces(root, map(tag_of, structures))
    etree.SubElement(root, NULL, {ID: "0"})
    for number, (type_name, features) in enumerate(structures.items(), 2):
        values = {feature: FORBIDDEN.sub(" ", value) for feature, value in features.items() if value}
        etree.SubElement(root, tag_of(type_name), {ID: str(number), **values})
    sofa = {ID: "1", "sofaNum": "1", "sofaID": INITIAL_VIEW, "mimeType": "text", "sofaString": text}
    etree.SubElement(root, SOFA, sofa)
    etree.SubElement(root, VIEW, {"sofa": "1", "members": members})
    return root, replaced


def declare_namespaces(root: Element, tags: Iterable[str]) -> dict[str, str]:
    """Declare the tags' namespaces on the root, as UIMA would, and give each tag's prefixed name."""
    declared = {prefix: namespace for prefix, namespace in root.nsmap.items() if prefix}
    prefixes = {namespace: prefix for prefix, namespace in declared.items()}
    names = {}
    for tag in tags:
        namespace, _, name = tag[1:].partition("}")
        if namespace not in prefixes:
            stem = namespace.removesuffix(".ecore").rpartition("/")[2]
            numbered = (f"{stem}{number}" for number in range(2, len(declared) + 3))
            prefixes[namespace] = next(prefix for prefix in (stem, *numbered) if prefix not in declared)
            declared[prefixes[namespace]] = namespace
        names[tag] = f"{prefixes[namespace]}:{name}"
    if not declared.keys() <= root.nsmap.keys():
        etree.cleanup_namespaces(root, top_nsmap=declared, keep_ns_prefixes=list(declared))
    return names


def _units(text: str) -> str:
    return str(len(text.encode("utf-16-le")) // 2)
