"""Worker processes. One that dies or hangs is replaced, and costs only the note it was on."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import BufferingHandler
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, Generic, ParamSpec, Self, TypeVar

from threadpoolctl import threadpool_limits

from clincoref.errors import ClincorefError, NoteError, SetupError, TimeLimitError, safe_cause

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Pool(Generic[Arguments, Result]):
    """Each process calls `factory` once, and then what it returned for every `call`. Both must be picklable."""

    def __init__(self, factory: Callable[[], Callable[Arguments, Result]], size: int, time_limit: float) -> None:
        self._factory = factory
        self._time_limit = time_limit
        self._closed = False
        self._idle: SimpleQueue[int] = SimpleQueue()
        self._children = [_Child(factory) for _ in range(size)]
        try:
            for place, child in enumerate(self._children):
                child.await_start(quietly=place > 0)
                self._idle.put(place)
        except BaseException:
            self.close()
            raise

    def call(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        """Wait for a free process and run one task on it. Any thread may call. It raises only ClincorefErrors."""
        place = self._idle.get()
        try:
            if not self._closed and not self._children[place].process.is_alive():
                self._children[place] = _Child(self._factory)
                self._children[place].await_start(quietly=True)
            return self._children[place].run((arguments, keywords), self._time_limit)
        finally:
            self._idle.put(place)

    def close(self) -> None:
        self._closed = True
        for child in self._children:
            child.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Child:
    def __init__(self, factory: Callable[[], Any]) -> None:
        # Spawned, since a fork would inherit locks and database handles.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(factory, theirs), daemon=True)
        with _interrupts_held():
            self.process.start()
        theirs.close()

    def await_start(self, quietly: bool) -> None:
        try:
            self._receive(quietly)
        except (EOFError, OSError):
            raise SetupError(f"{self._death()} while starting") from None

    def run(self, task: Any, time_limit: float) -> Any:
        try:
            self._pipe.send(task)
            if self._pipe.poll(time_limit):
                return self._receive(quietly=False)
        except (EOFError, OSError):
            raise NoteError(self._death()) from None
        self.stop()
        raise TimeLimitError(f"not done within the limit of {time_limit:g} s; --time-limit sets it")

    def stop(self) -> None:
        self.process.kill()
        self.process.join()

    def _receive(self, quietly: bool) -> Any:
        answer, messages = self._pipe.recv()
        for name, level, message in () if quietly else messages:
            logging.getLogger(name).log(level, "%s", message)
        if isinstance(answer, ClincorefError):
            raise answer
        return answer

    def _death(self) -> str:
        self.process.join(1)
        self.stop()
        return f"the worker process died with exit code {self.process.exitcode}"


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot make it print a traceback while it is still importing."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # starting it would undo the hold
            held = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, held)
        yield


def _serve(factory: Callable[[], Callable[..., Any]], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    log, records = logging.getLogger("clincoref"), BufferingHandler(capacity=10_000)
    log.handlers, log.propagate = [records], False
    log.setLevel(logging.INFO)

    def send(answer: Any) -> None:
        pipe.send((answer, [(record.name, record.levelno, record.getMessage()) for record in records.buffer]))
        records.flush()

    with suppress(EOFError, OSError):
        try:
            work = factory()
        except Exception as error:
            return send(SetupError(safe_cause(error)))
        gc.freeze()
        # The matrices are too small to share out, and sums in one order give the same bytes every time.
        threadpool_limits(1)
        send(None)
        while True:
            arguments, keywords = pipe.recv()
            try:
                answer = work(*arguments, **keywords)
            except Exception as error:
                answer = error if isinstance(error, ClincorefError) else NoteError(safe_cause(error))
            send(answer)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
