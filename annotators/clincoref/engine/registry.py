"""Finding an annotator by the name that a descriptor gives it."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from clincoref.engine.annotator import Annotator
from clincoref.errors import SetupError, unknown
from clincoref.files import RESOURCES, read_rules

ENTRY_POINT_GROUP = "clincoref.annotators"
_JAVA_PACKAGES = ("org.apache.", "org.cleartk.", "org.dkpro.", "de.tudarmstadt.")


@cache
def registered() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def find_annotator(name: str, packages: Iterable[str] = ()) -> type[Annotator]:
    """A registered annotator, or a class by its dotted name, whole or below one of `packages`."""
    if name in registered():
        return _checked(name, registered()[name].load())
    for candidate in [name] * ("." in name) + [f"{package}.{name}" for package in packages]:
        try:
            return _checked(name, pkgutil.resolve_name(candidate))
        except ImportError as error:
            if not f"{candidate}.".startswith(f"{error.name}."):
                raise SetupError(f"'{name}' cannot be imported: {error}") from None
        except (AttributeError, ValueError):
            continue
    refuse_java(name)
    raise SetupError(unknown("annotator", name, registered()))


def refuse_java(name: str) -> None:
    """Raise an error if `name` is a component or pipeline that only cTAKES' Java can run."""
    short = name.removesuffix(".piper").removesuffix(".xml").replace("/", ".").rpartition(".")[2]
    replacements = {java: ours for ours, names in _java_names().items() for java in names}
    if short in replacements or name.startswith(_JAVA_PACKAGES):
        ours = replacements.get(short, "none")
        advice = "Run it in cTAKES, and give clincoref the XMI" if ours == "none" else f"Its counterpart is `{ours}`"
        choices = ", ".join(sorted(registered()))
        raise SetupError(f"'{name}' is a Java-only cTAKES or UIMA component. {advice}. Valid choices: {choices}")


def _java_names() -> dict[str, list[str]]:
    return read_rules(RESOURCES / "rules/java-components.toml")


def _checked(name: str, found: object) -> type[Annotator]:
    if not (isinstance(found, type) and issubclass(found, Annotator)):
        raise SetupError(f"'{name}' is not a subclass of clincoref.Annotator")
    return found
