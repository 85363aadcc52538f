"""Annotate the XMI that cTAKES' Python bridge (PBJ) sends through an Artemis broker."""

import argparse
import logging
import os
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from clincoref.cli.options import add_note_options, add_pipeline_options, chosen_pipeline, positive
from clincoref.errors import SetupError

if TYPE_CHECKING:
    from clincoref.serving.broker import Address

_PASSWORD_VARIABLE = "CLINCOREF_PBJ_PASSWORD"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for side, queue in (("receive", "JavaToPy"), ("send", "PyToJava")):
        group = parser.add_argument_group(f"where to {side}, under PBJ's own option names")
        short = f"-{side[0]}"
        group.add_argument(f"{short}q", f"--{side}_queue", default=queue, metavar="NAME", help="(%(default)s)")
        group.add_argument(f"{short}h", f"--{side}_host", default="localhost", metavar="HOST", help="(%(default)s)")
        group.add_argument(f"{short}pt", f"--{side}_port", type=_port, default=61616, metavar="N", help="(%(default)s)")
        group.add_argument(f"{short}u", f"--{side}_user", default="guest", metavar="NAME", help="(%(default)s)")
        group.add_argument(
            f"{short}p", f"--{side}_pass", metavar="PASSWORD", help=f"better given in {_PASSWORD_VARIABLE} (guest)"
        )
    parser.add_argument(
        "--wait", type=positive, default=60, metavar="SECONDS", help="for the broker to start or return (%(default)s)"
    )
    add_pipeline_options(parser)
    add_note_options(parser)


def main(arguments: argparse.Namespace) -> int:
    if not find_spec("stomp"):
        raise SetupError("this command needs the pbj extra: run `pip install '.[pbj]'` in clincoref's source folder")
    from clincoref.cas.typesystem import typesystem_xml
    from clincoref.engine.pool import Pool
    from clincoref.serving.pbj import Annotate, work

    # It repeats what the worker reports, and at its debug level it prints whole notes.
    logging.getLogger("stomp.py").disabled = True
    descriptor, typesystem = chosen_pipeline(arguments), typesystem_xml(arguments.typesystem)
    # One process, since replies carry no id and are told apart only by their order.
    with Pool(partial(Annotate, descriptor, typesystem, arguments.max_characters), 1, arguments.time_limit) as pool:
        counts = work(pool.call, _address(arguments, "receive"), _address(arguments, "send"), arguments.wait)
    print(f"{counts['answered']:,} answered, {counts['failed']:,} of them failed")
    return 1 if counts["failed"] else 0


def _port(text: str) -> int:
    if (port := positive(text)) > 65535:
        raise argparse.ArgumentTypeError(f"{port} is above the last port, 65535")
    return port


def _address(arguments: argparse.Namespace, side: str) -> "Address":
    from clincoref.serving.broker import Address

    queue, host, port, user, password = (
        getattr(arguments, f"{side}_{part}") for part in ("queue", "host", "port", "user", "pass")
    )
    return Address(queue, host, port, user, password or os.environ.get(_PASSWORD_VARIABLE) or "guest")
