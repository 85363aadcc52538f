"""One queue of an Artemis broker, over STOMP."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Self

import stomp
from stomp.exception import StompException
from stomp.utils import Frame

from clincoref.errors import SetupError

# Artemis drops a silent client after a minute, and a note may take longer than that.
_HEARTBEAT_MILLISECONDS = 20_000
_ANSWER_SECONDS = 60
_RETRY_SECONDS = 0.5
# Left to itself, STOMP makes a topic. That forgets what is sent before someone listens, and JMS cannot read it.
_QUEUE = "ANYCAST"


@dataclass(frozen=True)
class Address:
    queue: str
    host: str
    port: int
    user: str
    password: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.queue} at {self.host}:{self.port}"


class ConnectionLostError(Exception):
    """The broker keeps whatever was not acknowledged, so connecting again is safe."""


class Queue(stomp.ConnectionListener):  # type: ignore[misc]
    """A connection whose every call waits for the broker to confirm it."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._messages: SimpleQueue[Frame | None] = SimpleQueue()
        self._answers: SimpleQueue[Frame | None] = SimpleQueue()
        self._connection = stomp.Connection12(
            [(address.host, address.port)],
            reconnect_attempts_max=1,
            heartbeats=(_HEARTBEAT_MILLISECONDS, _HEARTBEAT_MILLISECONDS),
            auto_decode=False,
            auto_content_length=False,  # with a length, JMS gets bytes instead of text
        )
        self._connection.set_listener("queue", self)
        with self._confirmed("the login"):
            self._connection.connect(address.user, address.password)

    @classmethod
    def connect(cls, address: Address, patience: float) -> Self:
        """Keep trying, since the broker may still be starting."""
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            with suppress(ConnectionLostError):
                return cls(address)
            time.sleep(_RETRY_SECONDS)
        raise SetupError(f"no STOMP broker at {address.host}:{address.port} within {patience:g} s; --wait sets that")

    def subscribe(self) -> None:
        headers = {"subscription-type": _QUEUE, "receipt": "subscribed"}
        with self._confirmed("the subscription"):
            self._connection.subscribe(self._address.queue, "0", "client-individual", headers)

    def receive(self) -> Frame:
        if (message := self._messages.get()) is None:
            raise ConnectionLostError(self._address)
        return message

    def acknowledge(self, message: Frame) -> None:
        with self._confirmed("an acknowledgement"):
            self._connection.ack(message.headers["ack"], receipt="acknowledged")

    def send(self, body: bytes, headers: Mapping[str, str]) -> None:
        headers = {**headers, "destination-type": _QUEUE, "receipt": "sent"}
        with self._confirmed("a message"):
            self._connection.send(self._address.queue, body, headers=headers)

    def close(self) -> None:
        with suppress(StompException, OSError):
            self._connection.disconnect()
        self._connection.transport.disconnect_socket()

    @contextmanager
    def _confirmed(self, request: str) -> Iterator[None]:
        try:
            yield
            answer = self._answers.get(timeout=_ANSWER_SECONDS)
        except (StompException, OSError, Empty):
            answer = None
        if answer is None:
            self.close()
            raise ConnectionLostError(self._address)
        if answer.cmd == "ERROR":
            self.close()
            # The broker's own words may quote a message or a login, so only its codes are given.
            codes = "".join(f" ({code})" for code in re.findall(r"AMQ\d{6}", answer.headers.get("message", "")))
            raise SetupError(f"the broker refused {request} from '{self._address.user}' for {self._address}{codes}")

    # The connection's own thread calls these.

    def on_message(self, frame: Frame) -> None:
        self._messages.put(frame)

    def on_receipt(self, frame: Frame) -> None:
        self._answers.put(frame)

    on_connected = on_error = on_receipt

    def on_disconnected(self) -> None:
        self._messages.put(None)
        self._answers.put(None)
