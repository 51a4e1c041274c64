"""The entry point: arguments in, an exit code out. Commands are imported only when they run."""

import gc
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from kgguard.cli.arguments import make_parser
from kgguard.errors import KgguardError

# Messages repeat arguments, and a URL may hold a password or a key.
_LOGIN, _QUERY = re.compile(r"(?<=:/)\S*@"), re.compile(r"(:/[^\s?]*)\?\S*")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command."""
    try:
        parser = make_parser()
        arguments = parser.parse_args(argv)
        if arguments.version:
            print("kgguard", import_module("importlib.metadata").version("kgguard"))
        elif not arguments.command:
            parser.print_help()
        else:
            # A run makes millions of objects and hardly a cycle; frequent collection doubles it.
            gc.set_threshold(1_000_000)
            module = import_module(f"kgguard.cli.{arguments.module}")
            return int(getattr(module, arguments.command)(arguments))
    except KgguardError as error:
        from kgguard.cli.terminal import printable

        message = _QUERY.sub(r"\1", _LOGIN.sub("/", str(error)))
        print(f"kgguard: {printable(message)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
