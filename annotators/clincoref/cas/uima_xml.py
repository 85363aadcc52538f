"""What all of UIMA's XML descriptors share: the namespace, and imports."""

from pathlib import Path
from typing import TypeAlias

from lxml import etree

from clincoref.errors import SetupError

Element: TypeAlias = etree._Element

NAMESPACE = "http://uima.apache.org/resourceSpecifier"


def read_descriptor(path: Path, *root_names: str) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(path.read_bytes().lstrip(b" \t\r\n"), parser)
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except etree.XMLSyntaxError as error:
        raise SetupError(f"{path}:{error.lineno}: not well-formed XML: {error.msg}") from None
    if (found := etree.QName(root).localname) not in root_names:
        raise SetupError(f"{path}:{root.sourceline}: the root element is {found}, not {root_names[0]}")
    return root


def text_of(parent: Element, name: str) -> str:
    return parent.findtext("{*}" + name, "").strip()


def import_path(reference: Element, importer: Path, *search: Path) -> Path:
    """The file that an <import> names. The importer's folders, then `search`, stand in for Java's classpath."""
    if location := reference.get("location"):
        wanted, folders = location.removeprefix("file:"), [importer.parent]
    else:
        wanted, folders = reference.get("name", "").replace(".", "/") + ".xml", [*importer.resolve().parents, *search]
    for folder in folders:
        if (folder / wanted).is_file():
            return folder / wanted
    raise SetupError(f"{importer}:{reference.sourceline}: the import {wanted} was not found")
