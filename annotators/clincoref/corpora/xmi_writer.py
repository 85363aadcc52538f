"""A labelled note as XMI: for cTAKES, for a run on gold markables, or for correcting in INCEpTION."""

from collections.abc import Callable

from cassis import Cas
from lxml import etree

from clincoref.cas import types
from clincoref.cas.access import add
from clincoref.cas.chains import add_chain
from clincoref.cas.typesystem import parse_typesystem
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.cas.xmi.writer import Writer
from clincoref.corpora import dkpro
from clincoref.corpora.notes import Note, text_order
from clincoref.corpora.tokenised import Tokenised

_GROUPS = {"problem": "disorder", "procedure": "procedure", "test": "procedure", "drug": "drug", "anatomy": "anatomy"}


def to_xmi(note: Note, typesystem: bytes, annotate: Callable[[Cas, Note], None]) -> bytes:
    declared = parse_typesystem(typesystem)
    root, _ = markup.from_text(note.text, note.id if declared.contains_type(types.DOCUMENT_ID, True) else "")
    reader = Reader(root, declared, [])
    annotate(reader.cas, note)
    Writer(reader).write()
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def add_markables(cas: Cas, note: Note) -> None:
    """In text order, so that not even their ids give the chains away."""
    for begin, end in sorted((m.span for chain in note.chains or [] for m in chain.mentions), key=text_order):
        add(cas, types.MARKABLE, begin=begin, end=end)


def add_ctakes_chains(cas: Cas, note: Note) -> None:
    for chain in note.chains or []:
        markables = [add(cas, types.MARKABLE, begin=mention.begin, end=mention.end) for mention in chain.mentions]
        if len(markables) > 1:
            add_chain(cas, markables, [1.0] * (len(markables) - 1), [_GROUPS.get(chain.kind, "")])


def add_dkpro_chains(cas: Cas, note: Note) -> None:
    """With tokens and sentences, or INCEpTION would cut its own, and they might not fit the mentions."""
    words = Tokenised(note)
    for sentence in words.sentences:
        add(cas, dkpro.SENTENCE, begin=words.tokens[sentence[0]][0], end=words.tokens[sentence[-1]][1])
    for begin, end in words.tokens:
        add(cas, dkpro.TOKEN, begin=begin, end=end)
    for chain in note.chains or []:
        link = None
        kind = "".join(filter(str.isprintable, chain.kind)) or None
        for begin, end, *_ in reversed(chain.mentions):
            link = add(cas, dkpro.link_type(dkpro.CHAIN), begin=begin, end=end, next=link, referenceType=kind)
        add(cas, dkpro.CHAIN, first=link)
