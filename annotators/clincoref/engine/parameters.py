"""Typed annotator parameters, and their conversion from the text of a descriptor."""

import dataclasses
from importlib.util import find_spec
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from clincoref.errors import SetupError
from clincoref.files import RESOURCES

# A path that starts so names a file inside the package, wherever that is installed.
SHIPPED = "clincoref:"
REQUIRED: Any = dataclasses.MISSING

_KINDS = {bool: "true or false", int: "integer", float: "number", str: "text", Path: "path"}


def parameter(*, default: Any = REQUIRED, help: str, built_by: str = "", or_package: bool = False) -> Any:
    """Declare a parameter.

    For a path, `built_by` is the command that makes the file, and `or_package` lets the name of an installed package
    stand for its folder.
    """
    return dataclasses.field(default=default, metadata={"help": help, "built_by": built_by, "or_package": or_package})


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    type: Any
    default: Any
    help: str = ""
    built_by: str = ""
    or_package: bool = False

    @classmethod
    def of(cls, field: dataclasses.Field[Any], hint: Any) -> Self:
        if get_origin(hint) in (Union, UnionType):
            hint = next(option for option in get_args(hint) if option is not NoneType)
        default = field.default_factory() if callable(field.default_factory) else field.default
        return cls(field.name, hint, default, **field.metadata)

    @property
    def is_path(self) -> bool:
        return self.type is Path

    @property
    def is_list(self) -> bool:
        return get_origin(self.type) in (tuple, list)

    @property
    def kind(self) -> str:
        """The values it takes, in words."""
        if get_origin(self.type) is Literal:
            return " or ".join(get_args(self.type))
        return "list of text" if self.is_list else _KINDS[self.type]

    def accept(self, value: Any, folder: Path = Path()) -> Any:
        """Check a value, converting it if it is text. A relative path is looked for in `folder`, then as given."""
        if value is None and self.default is None:
            return None
        try:
            return self._existing(str(value), folder) if self.is_path else self._convert(value)
        except (KeyError, TypeError, ValueError):
            raise SetupError(f"parameter '{self.name}' takes {self.kind}, not '{value}'") from None

    def spell(self, value: Any) -> str:
        """A value as a descriptor writes it."""
        if isinstance(value, Path) and value.is_relative_to(RESOURCES):
            return SHIPPED + value.relative_to(RESOURCES).as_posix()
        if self.is_list:
            return ",".join(value)
        return str(value).lower() if isinstance(value, bool) else str(value)

    def _convert(self, value: Any) -> Any:
        if self.is_list:
            return get_origin(self.type)(filter(None, value.split(",")) if isinstance(value, str) else value)
        if get_origin(self.type) is Literal:
            return {choice: choice for choice in get_args(self.type)}[value]
        if self.type is bool:
            return {"true": True, "false": False}[str(value).lower()]
        if isinstance(value, tuple | list):
            raise TypeError
        return self.type(str(value))

    def _existing(self, value: str, folder: Path) -> Path:
        if not value:
            raise ValueError
        given = RESOURCES / value.removeprefix(SHIPPED) if value.startswith(SHIPPED) else Path(value).expanduser()
        for path in (folder / given, given):
            if path.exists():
                return path.absolute()
        if self.or_package and value.isidentifier() and (package := find_spec(value)) and package.origin:
            return Path(package.origin).parent
        remedy = f". Build it with `{self.built_by}`" if self.built_by else ""
        raise SetupError(f"parameter '{self.name}': {folder / given} does not exist{remedy}")
