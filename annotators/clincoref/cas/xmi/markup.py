"""XMI as XML: names, parsing, and the characters that XML 1.0 cannot hold."""

import re

from lxml import etree

from clincoref.cas import types
from clincoref.cas.uima_xml import Element
from clincoref.errors import NoteError

XMI = "http://www.omg.org/XMI"
CAS = "http:///uima/cas.ecore"
ROOT, ID = f"{{{XMI}}}XMI", f"{{{XMI}}}id"
NULL, SOFA, VIEW = f"{{{CAS}}}NULL", f"{{{CAS}}}Sofa", f"{{{CAS}}}View"
INITIAL_VIEW = "_InitialView"

_NO_NAMESPACE = "uima.noNamespace."
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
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
        if _FORBIDDEN.match(chr(int(reference[1]) if reference[1] else int(reference[2], 16))):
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


def from_text(text: str, name: str = "") -> tuple[Element, int]:
    """The XMI of a bare note, and the number of forbidden characters that became spaces."""
    text, replaced = _FORBIDDEN.subn(" ", text)
    root = etree.Element(ROOT, {f"{{{XMI}}}version": "2.0"}, nsmap={"xmi": XMI, "cas": CAS})
    indexed = {"uima.tcas.DocumentAnnotation": {"sofa": "1", "begin": "0", "end": _units(text), "language": "en"}}
    if name:
        indexed[types.DOCUMENT_ID] = {"documentID": _FORBIDDEN.sub(" ", name)}
    declare_namespaces(root, [tag_of(type_name) for type_name in indexed])
    etree.SubElement(root, NULL, {ID: "0"})
    members = [str(number + 2) for number in range(len(indexed))]
    for number, (type_name, features) in zip(members, indexed.items(), strict=True):
        etree.SubElement(root, tag_of(type_name), {ID: number, **features})
    sofa = {ID: "1", "sofaNum": "1", "sofaID": INITIAL_VIEW, "mimeType": "text", "sofaString": text}
    etree.SubElement(root, SOFA, sofa)
    etree.SubElement(root, VIEW, {"sofa": "1", "members": " ".join(members)})
    return root, replaced


def declare_namespaces(root: Element, tags: list[str]) -> None:
    """Declare the tags' namespaces once, on the root, under the prefixes that UIMA would choose."""
    declared = {prefix: namespace for prefix, namespace in root.nsmap.items() if prefix}
    for namespace in (tag[1:].partition("}")[0] for tag in tags):
        if namespace not in declared.values():
            stem = namespace.removesuffix(".ecore").rpartition("/")[2]
            numbered = (f"{stem}{number}" for number in range(2, len(declared) + 3))
            declared[next(prefix for prefix in (stem, *numbered) if prefix not in declared)] = namespace
    if not declared.keys() <= root.nsmap.keys():
        etree.cleanup_namespaces(root, top_nsmap=declared, keep_ns_prefixes=list(declared))


def _units(text: str) -> str:
    return str(len(text.encode("utf-16-le")) // 2)
