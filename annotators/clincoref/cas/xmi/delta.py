"""UIMA's delta XMI: only what changed, for Java to merge into the CAS that it sent."""

from lxml import etree

from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi.markup import ID, NULL, ROOT, VIEW


class Delta:
    def __init__(self) -> None:
        self.elements: list[Element] = []
        """Those that were parsed and have changed, and new sofas."""
        self.members: dict[int, tuple[list[int], list[int]]] = {}
        """For each sofa, the ids that its view gained, and those that it lost."""

    def extract(self, document: Element) -> Element:
        """Move the changes out of the document that they were written to."""
        root = etree.Element(ROOT, dict(document.attrib), nsmap=document.nsmap)
        etree.SubElement(root, NULL, {ID: "0"})
        root.extend(self.elements)
        for sofa, changes in self.members.items():
            view = etree.SubElement(root, VIEW, {"sofa": str(sofa)})
            for attribute, ids in zip(("added_members", "deleted_members"), changes, strict=True):
                if ids:
                    view.set(attribute, " ".join(map(str, ids)))
        return root
