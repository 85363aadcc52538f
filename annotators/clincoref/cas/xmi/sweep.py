"""Deleting what an annotator removed, where nothing else in the file needs it."""

from collections.abc import Iterable

from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi.layout import Layouts
from clincoref.cas.xmi.markup import ID, NULL, SOFA, VIEW

_NEVER_REFERENCES = frozenset({ID, "begin", "end", "sofa", "sofaNum", "sofaString"})


def delete_unreferenced(root: Element, removed: Iterable[int], layouts: Layouts, referred_to: Iterable[int]) -> None:
    """Delete the removed structures, and their unindexed parts, unless something that stays refers to them.

    `referred_to` are the ids that new structures hold, which are not in the document yet.
    """
    structures = (element for element in root.iterchildren("*") if element.tag not in (NULL, SOFA))
    elements = {int(text): element for element in structures if (text := element.get(ID))}
    references = {number: _references(element, layouts) for number, element in elements.items()}
    indexed = {int(member) for view in root.iterchildren(VIEW) for member in view.get("members", "").split()}
    doomed = _reachable(removed, references, elements.keys() - indexed)
    staying = (target for number in elements.keys() - doomed for target in references[number])
    needed = _reachable([*referred_to, *staying], references, doomed)
    for number in doomed - needed:
        root.remove(elements[number])


def _references(element: Element, layouts: Layouts) -> list[int]:
    """Any number in an undeclared feature may be an id, and counts as one."""
    layout = layouts.of_tag(str(element.tag))
    plain = layout.primitives if layout else ()
    texts = [text for name, text in element.items() if name not in plain and name not in _NEVER_REFERENCES]
    texts += [part.get("href", "").lstrip("#") for part in element.iterchildren("*")]
    return [int(word) for text in texts for word in text.split() if word.isdecimal() and len(word) < 20]


def _reachable(starts: Iterable[int], references: dict[int, list[int]], within: set[int]) -> set[int]:
    found: set[int] = set()
    waiting = list(starts)
    while waiting:
        number = waiting.pop()
        if number in within and number not in found:
            found.add(number)
            waiting += references[number]
    return found
