"""List the annotators with their parameters and types."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clincoref.engine.annotator import Annotator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these annotators")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.engine.registry import find_annotator, registered

    print("\n\n".join("\n".join(_describe(name, find_annotator(name))) for name in arguments.names or registered()))
    return 0


def _describe(name: str, annotator: "type[Annotator]") -> Iterator[str]:
    """In Markdown, which reads well enough in a terminal and is also the reference page."""
    from clincoref.cas.types import PREFIX
    from clincoref.engine.parameters import REQUIRED

    yield f"## {name}\n\n{annotator.summary()}\n"
    for role in ("reads", "uses", "writes", "updates"):
        if names := getattr(annotator, role):
            yield f"- {role}: {', '.join(type_name.removeprefix(PREFIX) for type_name in names)}"
    for declared in annotator.parameters().values():
        default = declared.default
        value = "required" if default is REQUIRED else "unset" if default is None else f"`{declared.spell(default)}`"
        yield f"- parameter `{declared.name}` ({declared.kind}; {value}): {declared.help}"
