"""The `crossnorm` command. Each module of `commands` is one subcommand."""

import argparse
import logging
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from crossnorm import commands
from crossnorm.errors import UserError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="crossnorm", description=sys.modules["crossnorm"].__doc__)
    parser.add_argument("--version", action="version", version=version("crossnorm"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{found.name}")
        about = command.__doc__ or ""
        subparser = subparsers.add_parser(found.name, help=about.split("\n")[0], description=about)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    parsed = parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    try:
        parsed.run(parsed)
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
