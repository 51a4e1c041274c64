"""The entry point: arguments in, an exit code out. Commands are imported only when they run."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from kgguard.errors import KgguardError

DEFAULT_FOLDER = "kgguard-audit"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise KgguardError(f"{message}; see {self.prog} --help")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="kgguard",
        description="Find the contradictions in a knowledge graph, resolve them, and explain why.",
        epilog="Exit codes: 0 done, 1 conflicts found (check) or no such fact (why), 2 bad input.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(metavar="COMMAND", dest="command")

    def command(
        name: str, module: str, summary: str, *, answers: bool = True
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(module=module)
        if answers:
            sub.add_argument("--json", action="store_true", help="answer in JSON")
        return sub

    audit = command("audit", "audit", "find, score and resolve conflicts, and write a report")
    check = command("check", "check", "only find conflicts; exit 1 if there are any")
    for sub in (audit, check):
        sub.add_argument("inputs", nargs="+", metavar="INPUT", help="a table or an RDF file")
        sub.add_argument("--config", metavar="FILE", help="rules and settings, in TOML")
        sub.add_argument(
            "--rules", metavar="FILE", action="append", default=[], help="SHACL or OWL; may repeat"
        )
        sub.add_argument(
            "--column",
            metavar="NAME=HEADER",
            action="append",
            default=[],
            help="where a table keeps a claim column, as in subject=Person; may repeat",
        )
    audit.add_argument("--out", metavar="DIR", default=DEFAULT_FOLDER, help="default: %(default)s")

    export = command("export", "answers", "write an audit's cleaned graph", answers=False)
    export.add_argument("folder", metavar="DIR", help="an audit's folder")
    export.add_argument("--out", metavar="FILE", required=True, help="its ending sets the format")
    export.add_argument("--best", action="store_true", help="settle disputes by the best guess")
    export.add_argument("--wide", action="store_true", help="a row a subject, a column a predicate")

    why = command("why", "answers", "explain the decisions on a subject's facts")
    why.add_argument("subject")
    why.add_argument("predicate", nargs="?")
    why.add_argument("object", nargs="?")
    facts = command("facts", "answers", "list facts, with their status")
    facts.add_argument("subject", nargs="?")
    facts.add_argument("--at", metavar="DATE", help="only what may have held then")
    for sub in (why, facts):
        sub.add_argument("--store", default=DEFAULT_FOLDER, help="an audit's folder (%(default)s)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command."""
    try:
        parser = _parser()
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

        print(f"kgguard: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
