"""Labelled notes that can be checked by eye: `[A polyp]1 was seen. [It]1 was removed.`"""

import re

from clincoref.corpora.draft import Draft


def marked(markup, name="note", kinds=None):
    text, open_at, chains = "", [], {}
    for piece in re.split(r"(\[|\]\d+)", markup):
        if piece == "[":
            open_at.append(len(text))
        elif piece.startswith("]"):
            chains.setdefault(int(piece[1:]), []).append((open_at.pop(), len(text)))
        else:
            text += piece
    draft = Draft(name, text)
    for number, spans in sorted(chains.items()):
        draft.add_chain([draft.mention([span]) for span in spans], (kinds or {}).get(number, ""))
    return draft.note()


def words_of(note):
    return [[note.text[mention.begin : mention.end] for mention in chain.mentions] for chain in note.chains]


def heads_of(note):
    return [[note.text[m.head_begin : m.head_end] for m in chain.mentions] for chain in note.chains]
