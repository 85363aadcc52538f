"""The contract between an annotator and the engine."""

import dataclasses
import inspect
import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar, dataclass_transform, get_type_hints

from cassis import Cas

from clincoref.engine.parameters import Parameter, parameter
from clincoref.errors import SetupError


@dataclass_transform(kw_only_default=True, field_specifiers=(parameter,))
class Annotator(ABC):
    """One step of a pipeline. Subclasses declare their parameters as fields, and their types by full name.

    An entry `Type:feature` stands for one feature of a type that another annotator makes.
    """

    reads: ClassVar[tuple[str, ...]] = ()
    """Types that an earlier annotator, or the input, must supply."""
    uses: ClassVar[tuple[str, ...]] = ()
    """Types that help when they are there."""
    writes: ClassVar[tuple[str, ...]] = ()
    """The layers that this annotator makes. It must come before whatever reads or uses them."""
    updates: ClassVar[tuple[str, ...]] = ()
    """Types that it changes or adds to, without being their source."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(kw_only=True, eq=False)(cls)

    def __post_init__(self) -> None:
        for declared in self.parameters().values():
            setattr(self, declared.name, declared.accept(getattr(self, declared.name)))
        try:
            self.initialize()
        except (KeyError, TypeError, AttributeError, re.error) as error:
            files = ", ".join(str(getattr(self, p.name)) for p in self.parameters().values() if p.is_path)
            raise SetupError(f"an entry is missing or malformed ({error!r}) in one of: {files}") from error

    def initialize(self) -> None:  # noqa: B027
        """Load rules and models. Runs once, before the first note."""

    @abstractmethod
    def process(self, cas: Cas) -> None:
        """Annotate the CAS's current view."""

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """The class's own before those that it inherits, which is the order of `addDescription`'s values."""
        hints, own = get_type_hints(cls), inspect.get_annotations(cls)
        fields: tuple[dataclasses.Field[Any], ...] = dataclasses.fields(cls)  # type: ignore[arg-type]
        ordered = sorted(fields, key=lambda field: field.name not in own)
        return {field.name: Parameter.of(field, hints[field.name]) for field in ordered if field.init}

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")
