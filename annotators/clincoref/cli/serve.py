"""Serve a pipeline over HTTP."""

import argparse
import os
import re
import sys
import threading
from pathlib import Path

from clincoref.cli.options import add_note_options, add_pipeline_options, chosen_pipeline, positive
from clincoref.engine.bridge import PORT
from clincoref.errors import SetupError
from clincoref.limits import MAX_MEGABYTES

_TOKEN = re.compile(r"[!-~]{16,}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Or `--token SECRET` would pass for `--token-file SECRET`, and the error would print it.
    parser.allow_abbrev = False
    parser.add_argument("--port", type=int, default=PORT, metavar="N", help="0 takes any free one (%(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="any but a loopback address needs a token (%(default)s)")
    parser.add_argument("--token-file", type=Path, metavar="FILE", help="the bearer token, instead of CLINCOREF_TOKEN")
    add_pipeline_options(parser)
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter, such as resolver.threshold=0.7"
    )
    parser.add_argument("--workers", type=positive, metavar="N", help="processes, each on one note at a time (1)")
    add_note_options(parser)
    parser.add_argument(
        "--max-megabytes", type=positive, default=MAX_MEGABYTES, metavar="N", help="the largest body (%(default)s)"
    )
    parser.add_argument("--exit-with-stdin", action="store_true", help="stop when the starting program closes stdin")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.cas.typesystem import typesystem_xml
    from clincoref.serving.app import Settings
    from clincoref.serving.server import serve

    if arguments.exit_with_stdin:
        threading.Thread(target=_exit_with_stdin, daemon=True).start()
    descriptor = chosen_pipeline(arguments)
    for setting in arguments.set:
        descriptor.set(*setting.partition("=")[::2])
    settings = Settings(
        descriptor=descriptor,
        typesystem=typesystem_xml(arguments.typesystem),
        token=_token(arguments.token_file),
        workers=arguments.workers or descriptor.workers or 1,
        max_characters=arguments.max_characters,
        max_megabytes=arguments.max_megabytes,
        time_limit=arguments.time_limit,
    )
    serve(settings, arguments.host, arguments.port)
    return 0


def _token(file: Path | None) -> str | None:
    """Never an argument, which other users of the machine can see."""
    from clincoref.files import read_text

    token = read_text(file) if file else os.environ.get("CLINCOREF_TOKEN") or None
    if token is not None and not _TOKEN.fullmatch(token := token.strip()):
        raise SetupError("a token needs 16 or more ASCII characters and no spaces; `openssl rand -hex 32` makes one")
    return token


def _exit_with_stdin() -> None:
    """The pipe closes however the starting program ends. The workers follow this process in turn."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)
