"""The dependency parse of a CAS."""

from bisect import bisect_right

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import select
from clincoref.cas.memo import remembered
from clincoref.errors import NoteError
from clincoref.text.words import TOP, Words


def syntax_of(cas: Cas) -> Words:
    return remembered(cas, "syntax", (types.SENTENCE, types.DEPENDENCY_NODE), lambda: _read(cas))


def _read(cas: Cas) -> Words:
    text = cas.sofa_string
    nodes = [node for node in select(cas, types.DEPENDENCY_NODE) if node.id or node.head is not None]
    # Where a parser ran twice, its later trees count.
    nodes = list({(node.begin, node.end): node for node in nodes if node.end > node.begin}.values())
    places = {id(node): index for index, node in enumerate(nodes)}
    starts = [sentence.begin for sentence in select(cas, types.SENTENCE)]
    word = [text[node.begin : node.end] for node in nodes]
    lower = [spelling.lower() for spelling in word]
    words = Words(
        begin=[node.begin for node in nodes],
        end=[node.end for node in nodes],
        word=word,
        lower=lower,
        lemma=[node.lemma or plain for node, plain in zip(nodes, lower, strict=True)],
        tag=[node.postag or node.cpostag or "" for node in nodes],
        label=[node.deprel or "" for node in nodes],
        governor=[TOP if node.head is node else places.get(id(node.head), TOP) for node in nodes],
        sentence=[bisect_right(starts, node.begin) - 1 for node in nodes],
    )
    reached = list(words.children[TOP])
    for index in reached:
        reached += words.children[index]
    if len(reached) < len(nodes):
        stray = nodes[min(set(range(len(nodes))).difference(reached))]
        raise NoteError(f"{types.DEPENDENCY_NODE} with id {stray.xmiID}: its heads lead into a cycle")
    return words
