"""What the service's worker processes do with the body of a request."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

from cassis import TypeSystem

from clincoref.cas import types
from clincoref.cas.plain_chains import chains
from clincoref.cas.typesystem import declared_types, parse_typesystem, typesystem_xml
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.pipeline import Pipeline
from clincoref.errors import ClincorefError, NoteError
from clincoref.files import decode

JSON, TEXT, XML = "application/json", "text/plain", "application/xml"


class Note(NamedTuple):
    """A body as it arrived. Decoding it is left to a worker, where it is under the time limit."""

    data: bytes
    media_type: str
    charset: str | None = None

    def text(self) -> str:
        if self.media_type == JSON:
            try:
                text = json.loads(self.data)["text"]
            except (ValueError, LookupError, TypeError, RecursionError):
                text = None
            if not isinstance(text, str):
                raise NoteError('the JSON must be an object with the string "text"')
            return text
        try:
            return self.data.decode(self.charset) if self.charset else decode(self.data)
        except (ValueError, LookupError):
            raise NoteError("the body is not text in the charset that its Content-Type names") from None


class Refusal(NamedTuple):
    """The request's own fault. It is returned, so that whatever the pool raises is the service's."""

    cause: str


class Tasks:
    def __init__(self, descriptor: Descriptor, typesystem: bytes, max_characters: int) -> None:
        self._pipeline = Pipeline(descriptor, parse_typesystem(typesystem), max_characters)
        self._live_typesystem = lru_cache(8)(self._read_live_typesystem)

    def __call__(self, task: Callable[..., bytes], *arguments: Any) -> bytes | Refusal:
        try:
            return task(self, *arguments)
        except ClincorefError as error:
            return Refusal(str(error))

    def xmi(self, note: Note) -> bytes:
        if note.media_type == XML:
            return self._pipeline.process_xmi(note.data)[0]
        return self._pipeline.process_text(note.text())[0]

    def chains(self, note: Note) -> bytes:
        if note.media_type == XML:
            cas = Reader(markup.parse(self.xmi(note))[0], self._pipeline.typesystem, (types.CHAIN, types.LINK)).cas
        else:
            cas = self._pipeline.process(note.text())
        return json.dumps({"chains": [asdict(chain) for chain in chains(cas)], "offsets": "code points"}).encode()

    def delta(self, typesystem: bytes, xmi: bytes, view: str) -> bytes:
        return self._pipeline.process_delta(xmi, self._live_typesystem(typesystem), view)

    def _read_live_typesystem(self, xml: bytes) -> TypeSystem:
        """A running JVM's types are fixed. It can do without a newer cTAKES' features, but not without a type."""
        if missing := self._pipeline.types - declared_types(xml):
            raise NoteError(
                f"the CAS's type system lacks {min(missing)} and {len(missing) - 1} more that the pipeline needs. "
                "Import cTAKES' type system, or the TypeSystem.xml that `clincoref descriptors` writes"
            )
        return parse_typesystem(typesystem_xml(xml))
