"""Compile a concept dictionary from UMLS, BSV, HSQLDB or OBO files, or export one as BSV for cTAKES."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from clincoref.errors import SetupError

if TYPE_CHECKING:
    from clincoref.terminology.facts import Fact

_BUILT_IN = "built-in"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the file to write")
    sources = parser.add_argument_group("sources, in any mix")
    sources.add_argument("--umls", type=Path, metavar="FOLDER", help="a UMLS release: MRCONSO, MRSTY and MRREL.RRF")
    for option, kind in (("--bsv", "cTAKES BSV"), ("--hsqldb", "cTAKES HSQLDB .script"), ("--obo", "OBO")):
        sources.add_argument(option, type=Path, action="append", default=[], metavar="FILE", help=f"{kind}; may repeat")
    sources.add_argument("--add-to", metavar="DICTIONARY", help=f"start from a compiled dictionary, or `{_BUILT_IN}`")
    options = parser.add_argument_group("filters, types and name")
    options.add_argument("--vocabularies", default="", metavar="SAB,...", help="only these UMLS vocabularies")
    options.add_argument("--types", default="", metavar="TUI,...", help="only UMLS concepts of these semantic types")
    options.add_argument("--default-type", default="", metavar="TUI", help="for concepts with no type in any group")
    options.add_argument(
        "--branch", action="append", default=[], metavar="ID=TUI", help="the type of an OBO term and all under it"
    )
    options.add_argument("--groups", type=Path, metavar="FILE", help="which semantic types make up each group")
    options.add_argument("--release", default="", help="the name that runs record (default: the sources' names)")
    other = parser.add_argument_group("instead of sources").add_mutually_exclusive_group()
    other.add_argument("--export", metavar="DICTIONARY", help=f"write a compiled dictionary, or `{_BUILT_IN}`, as BSV")
    other.add_argument("--rebuild", type=Path, metavar="WHEELS", help="make the built-in one from its sources' wheels")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.terminology.bsv import write_bsv
    from clincoref.terminology.dictionary import Dictionary

    _check(arguments)
    if arguments.export:
        rows = write_bsv(Dictionary(_compiled(arguments.export)), arguments.output)
        print(f"{arguments.output}: {rows:,} rows")
    else:
        _compile(arguments)
    return 0


def _check(arguments: argparse.Namespace) -> None:
    sources = _source_paths(arguments)
    if arguments.export or arguments.rebuild:
        if sources or arguments.add_to:
            raise SetupError("--export and --rebuild take no other source")
    elif not sources:
        raise SetupError("give a source (--umls, --bsv, --hsqldb or --obo), or --export")
    if (arguments.vocabularies or arguments.types) and not arguments.umls:
        raise SetupError("--vocabularies and --types filter only --umls")
    if arguments.branch and not arguments.obo:
        raise SetupError("--branch applies only to --obo")
    if arguments.export:
        sources.append(_compiled(arguments.export))
    if arguments.output.resolve() in [path.resolve() for path in sources]:
        raise SetupError(f"{arguments.output}: the output would replace its own source")


def _compile(arguments: argparse.Namespace) -> None:
    from clincoref.terminology.built_in import read_built_in
    from clincoref.terminology.compiler import compile_dictionary
    from clincoref.terminology.dictionary import Dictionary
    from clincoref.terminology.groups import GROUP_RULES, SemanticGroups

    groups = SemanticGroups(arguments.groups or GROUP_RULES)
    default_tui = arguments.default_type and _tui(arguments.default_type, "--default-type")
    if default_tui and not groups.of([default_tui]):
        raise SetupError(f"--default-type: {default_tui} is in no group. These are: {', '.join(sorted(groups.by_tui))}")
    base = Dictionary(_compiled(arguments.add_to)) if arguments.add_to else None
    if arguments.rebuild:
        facts, release = read_built_in(arguments.rebuild)
    else:
        names = [path.resolve().name for path in _source_paths(arguments)]
        facts, release = _read_sources(arguments), " + ".join([base.release, *names] if base else names)
    release = arguments.release or release
    counts = compile_dictionary(
        arguments.output, facts, release, base=base.facts() if base else (), groups=groups, default_tui=default_tui
    )
    print(f"{arguments.output}: {counts.concepts:,} concepts, {counts.terms:,} terms, {counts.links:,} IsA links")
    if counts.ungrouped:
        warning = f"concepts with no type in any group, which are not looked up: {counts.ungrouped:,}"
        print(f"{warning}. See --default-type and --groups", file=sys.stderr)


def _read_sources(arguments: argparse.Namespace) -> Iterator["Fact"]:
    from clincoref.terminology.bsv import read_bsv
    from clincoref.terminology.hsqldb import read_hsqldb
    from clincoref.terminology.obo import read_obo
    from clincoref.terminology.rrf import read_umls

    vocabularies = set(_listed(arguments.vocabularies))
    tuis = {_tui(tui, "--types") for tui in _listed(arguments.types)}
    branches = {root: _tui(tui, "--branch") for root, _, tui in (entry.partition("=") for entry in arguments.branch)}
    # A site's own list comes last, so that its names and types stand.
    return chain(
        read_umls(arguments.umls, vocabularies, tuis) if arguments.umls else (),
        *map(read_hsqldb, arguments.hsqldb),
        *(read_obo(path, branches) for path in arguments.obo),
        *map(read_bsv, arguments.bsv),
    )


def _source_paths(arguments: argparse.Namespace) -> list[Path]:
    return [path for path in (arguments.umls, *arguments.hsqldb, *arguments.obo, *arguments.bsv) if path]


def _compiled(name: str) -> Path:
    from clincoref.terminology.dictionary import BUILT_IN

    return BUILT_IN if name == _BUILT_IN else Path(name)


def _listed(text: str) -> list[str]:
    return text.upper().replace(",", " ").split()


def _tui(text: str, option: str) -> str:
    from clincoref.terminology.groups import as_tui

    try:
        return as_tui(text)
    except ValueError as error:
        raise SetupError(f"{option}: {error}") from None
