"""What a descriptor of either kind comes to: steps, each an annotator with checked parameter values."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, Self

from clincoref.cas.xmi.markup import INITIAL_VIEW
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import REQUIRED, Parameter
from clincoref.errors import SetupError, unknown

PIPELINES = Path(str(files("clincoref.pipelines")))

# cTAKES' name for the views that a component runs on. Every annotator takes it.
VIEWS = "AeViews"


class Place(NamedTuple):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class PlacedError(SetupError):
    """An error whose message already starts with its file and line."""


@contextmanager
def at(place: Place) -> Iterator[None]:
    """Give any set-up error in the block its file and line."""
    try:
        yield
    except PlacedError:
        raise
    except SetupError as error:
        raise PlacedError(f"{place}: {error}") from None


class Setting(NamedTuple):
    """A parameter's value as a descriptor gave it."""

    value: str
    place: Place


@dataclass(frozen=True)
class Step:
    name: str
    annotator: type[Annotator]
    values: dict[str, Any]
    place: Place
    views: tuple[str, ...] = (INITIAL_VIEW,)
    logged: bool = False

    @classmethod
    def of(cls, name: str, annotator: type[Annotator], settings: Mapping[str, Setting], place: Place) -> Self:
        parameters = annotator.parameters()
        values = {}
        for key, (value, origin) in settings.items():
            with at(origin):
                if key in parameters:
                    values[key] = parameters[key].accept(value, origin.path.parent)
                elif key != VIEWS:
                    raise SetupError(f"'{name}' has an {unknown('parameter', key, [*parameters, VIEWS])}")
        for key, declared in parameters.items():
            if declared.default is REQUIRED and key not in values:
                raise PlacedError(f"{place}: '{name}' needs the parameter '{key}': {declared.help}")
        views = settings[VIEWS].value if VIEWS in settings else INITIAL_VIEW
        return cls(name, annotator, values, place, tuple(views.split(",")))

    def build(self) -> Annotator:
        with at(self.place):
            return self.annotator(**self.values)


@dataclass
class Descriptor:
    """Plain data, so that it can be sent to a worker process."""

    steps: list[Step] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    workers: int | None = None

    def set(self, name: str, value: str, folder: Path = Path()) -> None:
        """Set `step.parameter`, or a plain `parameter` in every step that takes it."""
        targets: dict[str, list[tuple[Step, Parameter]]] = {}
        for step in self.steps:
            for key, declared in step.annotator.parameters().items():
                for spelling in (key, f"{step.name}.{key}"):
                    targets.setdefault(spelling, []).append((step, declared))
        if name not in targets:
            raise SetupError(unknown("parameter", name, (spelling for spelling in targets if "." in spelling)))
        for step, declared in targets[name]:
            step.values[declared.name] = declared.accept(value, folder)
