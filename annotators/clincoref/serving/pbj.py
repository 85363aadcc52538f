"""A worker for cTAKES' Python bridge, PBJ. Java waits for ever for each reply, so every message gets one."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable
from contextlib import closing

from lxml import etree
from stomp.utils import Frame

from clincoref.cas import types
from clincoref.cas.records import write_record
from clincoref.cas.typesystem import load_typesystem, parse_typesystem
from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.cas.xmi.writer import Writer
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.pipeline import Pipeline
from clincoref.errors import ClincorefError
from clincoref.serving.broker import Address, ConnectionLostError, Queue

STOP = b"Apache cTAKES PBJ Stop Message."

log = logging.getLogger(__name__)


class Annotate:
    """What the worker process does with a message."""

    def __init__(self, descriptor: Descriptor, typesystem: bytes, max_characters: int) -> None:
        self._pipeline = Pipeline(descriptor, parse_typesystem(typesystem), max_characters)

    def __call__(self, xmi: bytes) -> bytes:
        return self._pipeline.process_xmi(xmi)[0]


def work(annotate: Callable[[bytes], bytes], source: Address, target: Address, patience: float) -> Counter[str]:
    """Answer each message until the stop message comes. Return how many were `answered`, and how many `failed`."""
    counts: Counter[str] = Counter()
    while True:
        try:
            with closing(Queue.connect(source, patience)) as notes, closing(Queue.connect(target, patience)) as replies:
                notes.subscribe()
                log.info("reading %s, replying to %s", source, target)
                while (message := notes.receive()).body != STOP:
                    xmi, failure = reply_to(message.body, annotate)
                    if failure:
                        log.error("message %d failed: %s", counts["answered"] + 1, failure)
                    replies.send(xmi, {**identity(message), "persistent": message.headers.get("persistent", "false")})
                    notes.acknowledge(message)
                    counts.update(answered=1, failed=bool(failure))
                # Not persistent: PbjReceiverAE leaves it unread, and it must not meet the next run's first note.
                replies.send(STOP, identity(message))
                notes.acknowledge(message)
                return counts
        except ConnectionLostError as error:
            log.warning("lost the connection to %s; connecting again", error)


def reply_to(xmi: bytes, annotate: Callable[[bytes], bytes]) -> tuple[bytes, str]:
    """The reply, and the cause if the note failed. It is ASCII, since Java reads it in its platform's charset."""
    try:
        reply, failure = annotate(xmi), ""
    except ClincorefError as error:
        reply, failure = _marked_as_failed(xmi, str(error)), str(error)
    return reply.decode().encode("ascii", "xmlcharrefreplace"), failure


def identity(message: Frame) -> dict[str, str]:
    """A crash between reply and acknowledgement brings a message back. By this header Artemis drops a second reply."""
    number = message.headers["message-id"].rpartition(",")[2]  # what comes before it numbers the connection
    origin = f"{number} {message.headers.get('timestamp')} ".encode()
    return {"_AMQ_DUPL_ID": hashlib.sha256(origin + message.body).hexdigest()}


def _marked_as_failed(xmi: bytes, cause: str) -> bytes:
    """The note as it came, or an empty one if Java could not load that, with a record of the cause."""
    try:
        return _with_failure(markup.parse(xmi)[0], cause)
    except Exception:
        return _with_failure(markup.from_text("")[0], cause)


def _with_failure(root: Element, cause: str) -> bytes:
    reader = Reader(root, load_typesystem(), [types.PAIRS])
    write_record(reader.cas, "pbj", {"failure": cause})
    Writer(reader).write()
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8")
