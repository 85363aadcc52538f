"""Write UIMA XML descriptors for every installed annotator and shipped pipeline."""

import argparse
from pathlib import Path

from clincoref.errors import SetupError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "output", type=Path, metavar="OUTPUT", help="the folder to write pipelines/ and typesystems/ to"
    )


def main(arguments: argparse.Namespace) -> int:
    from clincoref.cas.typesystem import typesystem_xml
    from clincoref.engine.uima_generator import TYPESYSTEM, descriptors
    from clincoref.files import write_atomically

    for name, xml in {TYPESYSTEM: typesystem_xml(), **descriptors()}.items():
        try:
            write_atomically(arguments.output / name, xml)
        except OSError as error:
            raise SetupError(f"cannot write to {arguments.output}: {error.strerror}") from None
        print(arguments.output / name)
    return 0
