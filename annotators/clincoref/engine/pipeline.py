"""A checked sequence of annotators, and the one path from XMI to XMI."""

import gc
import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Protocol, runtime_checkable

from cassis import Cas, TypeSystem

from clincoref.cas import types
from clincoref.cas.memo import forget, remembering
from clincoref.cas.typesystem import load_typesystem
from clincoref.cas.uima_xml import Element
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.cas.xmi.writer import Writer
from clincoref.engine.descriptor import PIPELINES, Descriptor, Place, PlacedError, Step
from clincoref.engine.piper import read_piper
from clincoref.engine.registry import find_annotator, registered
from clincoref.engine.uima_descriptor import read_uima_descriptor
from clincoref.errors import NoteError, SetupError, unknown
from clincoref.limits import MAX_CHARACTERS

# Text that lacks one of these was never given it. Any other layer may be empty for good reason.
_NEVER_EMPTY = (types.SENTENCE, types.TOKEN, types.DEPENDENCY_NODE)

log = logging.getLogger(__name__)


@dataclass
class Statistics:
    """What processing one note, or many, came to."""

    tokens: int
    chains: int
    replaced_characters: int
    replaced: Counter[str]
    undeclared: set[str]
    seconds: dict[str, float]
    has_text: bool


@runtime_checkable
class _Lazy(Protocol):
    """An annotator with a model that only raw text needs."""

    def prepare_for_text(self) -> None: ...


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A note's structures all live until it is done, so looking for garbage among them only costs time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def read_pipeline(name_or_file: str | Path, options: Mapping[str, str] | None = None) -> Descriptor:
    """Read a shipped pipeline or a single annotator by name, or a piper or UIMA XML file."""
    try:
        return _read_pipeline(name_or_file, options)
    except OSError as error:  # pathlib raises for a name that is too long, or a folder that may not be entered
        raise SetupError(f"{name_or_file}: {error.filename}: {error.strerror}") from None


def _read_pipeline(name_or_file: str | Path, options: Mapping[str, str] | None) -> Descriptor:
    shipped = {path.stem: path for path in PIPELINES.glob("*.piper")}
    given = Path(name_or_file)
    paths = [shipped.get(str(name_or_file), given), Path(f"{given}.piper"), PIPELINES / given]
    path = next(filter(Path.is_file, paths), None)
    if path is None and (name := str(name_or_file)) in registered() and not options:
        return Descriptor([Step.of(name, find_annotator(name), {}, Place(given, 1))])
    if path is None:
        raise SetupError(f"no such file, and an {unknown('pipeline', str(name_or_file), [*shipped, *registered()])}")
    if path.suffix.lower() != ".xml":
        descriptor = read_piper(path, options or {})
    elif options:
        raise SetupError(f"unknown option '{min(options)}'")
    else:
        descriptor = read_uima_descriptor(path, read_pipeline)
    if not descriptor.steps:
        raise SetupError(f"{path}: the pipeline has no annotators")
    return descriptor


def check_order(steps: list[Step]) -> dict[str, Step]:
    """Refuse a step that comes before one it depends on. Return the types that only the input can supply."""
    made: set[str] = set()
    needs: dict[str, Step] = {}
    for index, step in enumerate(steps):
        for name in (name for name in step.annotator.reads + step.annotator.uses if name not in made):
            for later in (later for later in steps[index + 1 :] if name in later.annotator.writes):
                raise PlacedError(
                    f"{step.place}: '{step.name}' reads {types.short(name)}, which '{later.name}' writes "
                    f"only later ({later.place}). Put '{later.name}' first"
                )
            if name in step.annotator.reads:
                needs.setdefault(name, step)
        made.update(step.annotator.writes)
    return needs


class Pipeline:
    def __init__(
        self, descriptor: Descriptor, typesystem: TypeSystem | None = None, max_characters: int = MAX_CHARACTERS
    ) -> None:
        self.descriptor = descriptor
        self.typesystem = typesystem or load_typesystem()
        self.max_characters = max_characters
        self._needs = check_order(descriptor.steps)
        self.types: set[str] = set()
        for step in descriptor.steps:
            kind = step.annotator
            for name in (name.partition(":")[0] for name in kind.reads + kind.uses + kind.writes + kind.updates):
                if not self.typesystem.contains_type(name, True):
                    raise PlacedError(f"{step.place}: '{step.name}' needs the type {name}; supply it with --typesystem")
                self.types.add(name)
        os.environ.update(descriptor.environment)
        self.annotators = [step.build() for step in descriptor.steps]

    def prepare_for_text(self) -> None:
        """Load now what the first raw text would otherwise wait for."""
        for annotator in self.annotators:
            if isinstance(annotator, _Lazy):
                annotator.prepare_for_text()

    @_collector_paused()
    def process(self, note: str | Cas) -> Cas:
        """Annotate a CAS in place, or make one from text."""
        if isinstance(note, str):
            self._check_text(note)
            cas = Reader(markup.from_text(note)[0], self.typesystem, ["uima.cas.TOP"]).cas
        elif not isinstance(note, Cas):
            raise TypeError(f"process takes text or a cassis CAS, not {type(note).__name__}; XMI goes to process_xmi")
        else:
            cas = note
            for name in sorted(name for name in self.types if not cas.typesystem.contains_type(name, True)):
                raise SetupError(f"the CAS's type system lacks {name}; build it with clincoref.load_typesystem")
        self._annotate(cas)
        return cas

    @_collector_paused()
    def process_xmi(self, xmi: bytes) -> tuple[bytes, Statistics]:
        """Annotate XMI. Whatever the annotators do not change comes back as it was."""
        started = perf_counter()
        return self._process_document(*markup.parse(xmi), started)

    @_collector_paused()
    def process_text(self, text: str, name: str = "", patient: str = "", date: str = "") -> tuple[bytes, Statistics]:
        """Annotate text, giving XMI whose DocumentID is `name`, and whose Metadata holds `patient` and `date`."""
        started = perf_counter()
        self._check_text(text)
        return self._process_document(*markup.from_text(text, name, patient, date), started)

    @_collector_paused()
    def process_delta(self, xmi: bytes, typesystem: TypeSystem, view: str = markup.INITIAL_VIEW) -> bytes:
        """Annotate one view of a live Java CAS, giving only what changed."""
        reader = self._read(markup.parse(xmi)[0], typesystem)
        if view not in (names := [sofa.sofaID for sofa in reader.cas.sofas]):
            raise NoteError(unknown("view", view, names))
        self._annotate(reader.cas.get_view(view))
        return Writer(reader).delta()

    def _read(self, root: Element, typesystem: TypeSystem) -> Reader:
        for sofa in root.iterchildren(markup.SOFA):
            self._check_length(sofa.get("sofaString", ""))
        return Reader(root, typesystem, self.types)

    def _process_document(self, root: Element, replaced_characters: int, started: float) -> tuple[bytes, Statistics]:
        reader = self._read(root, self.typesystem)
        undeclared = reader.undeclared()
        read = perf_counter()
        views = self._annotate(reader.cas)
        analysed = perf_counter()
        writer = Writer(reader)
        xmi = writer.document()
        tokens = sum(len(view.select(types.TOKEN)) - len(view.select(types.NEWLINE_TOKEN)) for view in views)
        chains = sum(len(view.select(types.CHAIN)) for view in views)
        seconds = {"reading": read - started, "analysis": analysed - read, "writing": perf_counter() - analysed}
        return xmi, Statistics(tokens, chains, replaced_characters, writer.removed, undeclared, seconds, bool(views))

    @remembering()
    def _annotate(self, cas: Cas) -> list[Cas]:
        """Run every step, and return the views that had text to run on."""
        # The default is the CAS as given, which its owner may have opened at another view.
        views = {markup.INITIAL_VIEW: cas}
        for step, annotator in zip(self.descriptor.steps, self.annotators, strict=True):
            for name in step.views:
                if name not in views:
                    if name not in (names := [sofa.sofaID for sofa in cas.sofas]):
                        raise NoteError(unknown("view", name, names))
                    views[name] = cas.get_view(name)
                if (view := views[name]).sofa_string is not None:
                    self._check_layers(view, step)
                    started = perf_counter()
                    annotator.process(view)
                    forget(view, annotator.writes + annotator.updates)
                    if step.logged:
                        log.info("%s took %.3f s", step.name, perf_counter() - started)
        return [view for view in views.values() if view.sofa_string is not None]

    def _check_length(self, text: str) -> None:
        if len(text) > self.max_characters:
            raise NoteError(
                f"the text has {len(text):,} characters, and the limit is {self.max_characters:,}; "
                f"--max-characters {len(text)} admits it"
            )

    def _check_text(self, text: str) -> None:
        self._check_length(text)
        for name, step in self._needs.items():
            raise NoteError(lacks(name, step))

    def _check_layers(self, view: Cas, step: Step) -> None:
        self._check_length(view.sofa_string)
        for name in _NEVER_EMPTY:
            if self._needs.get(name) is step and not view.select(name) and view.sofa_string.strip():
                raise NoteError(lacks(name, step))


def lacks(name: str, step: Step) -> str:
    return f"'{step.name}' reads {types.short(name)}, which the note lacks and no earlier annotator writes"
