"""Anafora XML in THYME's scheme. Only `Identical` relations are chains, and other Markables are singletons."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from clincoref.cas.uima_xml import Element
from clincoref.corpora.draft import Draft, find_text, malformed
from clincoref.corpora.notes import Flaw, GoldMention, Note
from clincoref.errors import SetupError
from clincoref.files import read_text


def read_anafora(path: Path, name: str) -> Iterator[Note]:
    root = _parse(path)
    entities = {_text(entity, "id"): entity for entity in root.iterfind("annotations/entity")}
    drafts = _drafts(path, name, {_note_of(entity) for entity in entities})
    shared = len(drafts) > 1

    def mention(entity: str) -> GoldMention | None:
        try:
            pieces = [piece.split(",") for piece in _text(entities[entity], "span").split(";") if piece]
            spans = [(int(begin), int(end)) for begin, end in pieces]
        except ValueError:
            raise malformed(path, entities[entity].sourceline, "expected a span such as 5,9 or 5,9;12,20") from None
        return drafts[_note_of(entity)].mention(spans)

    chained: set[str] = set()
    first = next(iter(drafts.values()))
    for relation in root.iterfind("annotations/relation"):
        if _text(relation, "type").lower() == "identical":
            members = [text for part in relation.iterfind("properties/*") if (text := (part.text or "").strip())]
            found = [member for member in members if member in entities]
            first.flaws += [Flaw.DANGLING] * (len(members) - len(found)) + [Flaw.SHORT_CHAIN] * (len(found) < 2)
            chained.update(found)
            by_note = defaultdict(list)
            for member in found:
                by_note[_note_of(member)].append(mention(member))
            for note, mentions in by_note.items():
                drafts[note].add_chain(mentions, name=_text(relation, "id") if shared else "")
    for entity, element in entities.items():
        if entity not in chained and _text(element, "type").lower() == "markable":
            drafts[_note_of(entity)].add_chain([mention(entity)])
    return (draft.note()._replace(patient=_subject(path) if shared else "") for draft in drafts.values())


def _parse(path: Path) -> Element:
    try:
        return etree.fromstring(path.read_bytes().lstrip(), etree.XMLParser(resolve_entities=False))
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except etree.XMLSyntaxError as error:
        raise malformed(path, error.lineno, "not well-formed XML") from None


def _drafts(path: Path, name: str, notes: set[str]) -> dict[str, Draft]:
    """A file labels the note that it is named after or, in cross-document THYME, several of that patient's."""
    own = _places(path, _subject(path))
    if len(notes) < 2 and (not notes or any(map(Path.is_file, own))):
        return {min(notes, default=""): Draft(_sibling(name, _subject(path)), read_text(find_text(path, *own)))}
    return {
        note: Draft(_sibling(name, note), read_text(find_text(path, *_places(path, note)))) for note in sorted(notes)
    }


def _places(path: Path, note: str) -> list[Path]:
    folders = (path.parent, path.parent / note, path.absolute().parent.parent / note)
    return [folder / f"{note}{suffix}" for folder in folders for suffix in ("", ".txt")]


def _subject(path: Path) -> str:
    """Anafora names a file NOTE.SCHEMA.ANNOTATOR.PROGRESS.xml, and a note's name may have dots of its own."""
    return path.name.rsplit(".", 4)[0]


def _sibling(name: str, note: str) -> str:
    folder, slash, _ = name.rpartition("/")
    return folder + slash + note.removesuffix(".txt")


def _note_of(entity: str) -> str:
    """An id is NUMBER@e@NOTE@ANNOTATOR. The note is a file's name, and never a path that leads elsewhere."""
    return Path("".join(entity.split("@")[2:3])).name


def _text(element: Element, child: str) -> str:
    return element.findtext(child, "").strip()
