"""Copy XMI for viewing in UIMA's CAS Editor, with each chain in a colour of its own."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="an XMI file with chains, or a folder tree of them")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the folder to open as an Eclipse project")
    parser.add_argument("--typesystem", type=Path, metavar="FILE", help="the type system of the input XMI")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.review.highlights import export_highlights

    summary = export_highlights(arguments.input, arguments.output, arguments.typesystem)
    for name, cause in sorted(summary.failures.items()):
        print(f"failed: {name}: {cause}", file=sys.stderr)
    if summary.undeclared:
        print(
            f"warning: the type system does not declare {', '.join(sorted(summary.undeclared))}, so the CAS Editor "
            "will refuse the notes that have them. Give the site's type system with --typesystem FILE.",
            file=sys.stderr,
        )
    print(f"notes: {summary.notes:,}, chains: {summary.chains:,}, failures: {len(summary.failures):,}")
    return 1 if summary.failures else 0
