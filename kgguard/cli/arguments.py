"""The command line's grammar. It imports nothing heavy, so that `--help` is quick."""

import argparse
from typing import Any, NoReturn

from kgguard.errors import KgguardError

DEFAULT_FOLDER, DEFAULT_STORE = "kgguard-audit", "kgguard.db"

_STORE = "a Neo4j or SPARQL URL, or a file"
_ANSWERS = "subject, predicate, object, label (1 or 0)"
_MANY: dict[str, Any] = {"action": "append", "default": []}
_FLAG: dict[str, Any] = {"action": "store_true"}
_SHARED: dict[str, dict[str, Any]] = {
    "json": _FLAG | {"help": "answer in JSON"},
    "store": {"default": DEFAULT_STORE, "help": f"{_STORE} (%(default)s)"},
    "config": {"metavar": "FILE", "help": "rules and settings, in TOML"},
    "rules": _MANY | {"metavar": "FILE", "help": "SHACL or OWL; may repeat"},
    "column": _MANY
    | {
        "metavar": "NAME=HEADER",
        "help": "where a table keeps a claim column, as in subject=Person; may repeat",
    },
    "yes": _FLAG | {"help": "go on even if it removes over 5%% of a predicate's statements"},
    "broker": {"metavar": "URL", "help": "Redis, to share the work over Celery (KGGUARD_BROKER)"},
    "judge": {"help": "a language model for disputes: hf:MODEL or openai:MODEL"},
    "style": {
        "help": "variants of its questions: sources, general, example, c1, c2, described, brief"
    },
    "max-calls": {"metavar": "N", "type": int, "help": "to the judge, in a run or a day (10000)"},
    "max-tokens": {"metavar": "N", "type": int, "help": "likewise (5000000)"},
}
_JUDGE = "judge style max-calls max-tokens"
_PREVIEW = "print what the judge would be sent, and its size; send and write nothing"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise KgguardError(f"{message}; see {self.prog} --help")


class _Commands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._commands = parser.add_subparsers(metavar="COMMAND", dest="command")

    def add(self, name: str, module: str, summary: str, shared: str) -> argparse.ArgumentParser:
        """The command is the function `name` of `kgguard.cli.<module>`."""
        command = self._commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(module=module)
        for option in shared.split():
            command.add_argument(f"--{option}", **_SHARED[option])
        return command


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="kgguard",
        description="Find the contradictions in a knowledge graph, resolve them, and explain why.",
        epilog="Exit codes: 0 done; 1 conflicts found (check), no such fact (why), something to "
        "mend (doctor), no answer from the judge or no better adapter (tune); 2 bad input.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = _Commands(parser)
    for add in (_add_audits, _add_models, _add_questions, _add_changes, _add_upkeep):
        add(commands)
    return parser


def _add_audits(commands: _Commands) -> None:
    shared = "json config rules column"
    summary = "find, score and resolve conflicts, and write a report"
    audit = commands.add("audit", "audit", summary, f"{shared} broker {_JUDGE}")
    check = commands.add("check", "check", "only find conflicts; exit 1 if there are any", shared)
    for each in (audit, check):
        each.add_argument("inputs", nargs="+", metavar="INPUT", help="a table, RDF or a store")
    check.add_argument(
        "--format",
        choices=("text", "json", "shacl"),
        help="shacl is a validation report in Turtle (default: text)",
    )
    audit.add_argument("--labels", metavar="FILE", help=f"people's answers: {_ANSWERS}")
    audit.add_argument(
        "--model", metavar="MODEL", help="from kgguard learn; else a quick one is learned"
    )
    audit.add_argument("--shards", **_FLAG, help="hand a large graph's to kgguard worker --shards")
    audit.add_argument("--dry-run", **_FLAG, help=_PREVIEW)
    audit.add_argument("--out", metavar="DIR", default=DEFAULT_FOLDER, help="default: %(default)s")

    summary = "mine rules from a graph, and print them as TOML for --config"
    rules = commands.add("rules", "rules", summary, "json config column")
    rules.add_argument("inputs", nargs="+", metavar="INPUT", help="a table, RDF or a store")
    rules.add_argument(
        "--min-confidence",
        metavar="SHARE",
        type=float,
        help="the lower bound that a rule needs (default: 0.9, and down to 0.7 for dirty dates)",
    )

    export = commands.add("export", "answers", "write an audit's cleaned graph", "")
    export.add_argument("folder", metavar="DIR", help="an audit's folder")
    export.add_argument("--out", metavar="FILE", required=True, help="its ending sets the format")
    export.add_argument("--best", **_FLAG, help="settle disputes by the best guess")
    export.add_argument("--wide", **_FLAG, help="a row a subject, a column a predicate")


def _add_models(commands: _Commands) -> None:
    summary = "learn what is plausible in a graph, and save that as a model"
    learn = commands.add("learn", "models", summary, "json config rules column")
    learn.add_argument("inputs", nargs="+", metavar="INPUT", help="a table, RDF or a store")
    learn.add_argument("--labels", metavar="FILE", help=f"true and false facts: {_ANSWERS}")
    learn.add_argument(
        "--embedding",
        default="transe",
        help="transe (the default), kgedl, pykeen:MODEL, or pykeen:FOLDER with a trained one",
    )
    learn.add_argument(
        "--encoder", metavar="MODEL", help="a Hugging Face text encoder, to place entities by name"
    )
    learn.add_argument("--out", metavar="MODEL", required=True, help="the file to write")
    summary = "teach a small local judge a graph, as a LoRA adapter"
    tune = commands.add("tune", "tune", summary, "json config rules column")
    tune.add_argument("inputs", nargs="+", metavar="INPUT", help="a table, RDF or a store")
    tune.add_argument("--judge", metavar="hf:MODEL", required=True, help="the model to start from")
    tune.add_argument("--labels", metavar="FILE", help=f"true and false facts: {_ANSWERS}")
    tune.add_argument(
        "--questions", metavar="N", type=int, default=4000, help="to train on (%(default)s)"
    )
    tune.add_argument("--out", metavar="DIR", required=True, help="the adapter's folder")
    score = commands.add("score", "models", "add a model's confidence to each claim", "column")
    score.add_argument("input", metavar="FILE", help="a table or an RDF file")
    score.add_argument("--model", metavar="MODEL", required=True, help="from kgguard learn")
    score.add_argument("--out", metavar="FILE", required=True, help="a table, such as scored.csv")
    score.set_defaults(config=None, rules=())


def _add_questions(commands: _Commands) -> None:
    why = commands.add("why", "answers", "explain the decisions on a subject's facts", "json")
    why.add_argument("subject")
    why.add_argument("predicate", nargs="?")
    why.add_argument("object", nargs="?")
    facts = commands.add("facts", "answers", "list facts, with their status", "json")
    facts.add_argument("subject", nargs="?")
    facts.add_argument("--at", metavar="DATE", help="only what may have held then")
    facts.add_argument("--known-at", metavar="TIME", help="as decided then; UTC if it has no zone")
    where = f"{_STORE}, or an audit's folder ({DEFAULT_STORE}, or else {DEFAULT_FOLDER})"
    for each in (why, facts):
        each.add_argument("--store", help=where)
    commands.add("status", "upkeep", "count a store's facts, and what waits", "json store")
    commands.add("runs", "upkeep", "list the runs that changed a store", "json store")


def _add_changes(commands: _Commands) -> None:
    shared = "json store config rules"
    summary = "decide claims, and write those that stand to a store"
    ingest = commands.add("ingest", "changes", summary, f"{shared} column yes")
    ingest.add_argument("inputs", nargs="+", metavar="FILE", help="a table or an RDF file")

    summary = "decide what others write to a store"
    watch = commands.add("watch", "watch", summary, f"{shared} yes {_JUDGE}")
    watch.add_argument("--once", **_FLAG, help="stop when all is decided")
    watch.add_argument("--dry-run", **_FLAG, help="print what it would change, and write nothing")

    summary = "serve a store's review page, HTTP API and metrics"
    serve = commands.add("serve", "serve", summary, f"{shared} yes {_JUDGE}")
    serve.add_argument("--host", default="127.0.0.1", help="any but loopback needs KGGUARD_TOKEN")
    serve.add_argument("--port", metavar="N", type=int, default=8000, help="default: %(default)s")
    serve.add_argument("--watch", **_FLAG, help="run watch too, as an endpoint has only one writer")
    for each in (watch, serve):
        each.add_argument(
            "--scan-every",
            metavar="SECONDS",
            type=_seconds,
            help="the pause between scans; an hour with the trigger, and 2 seconds without",
        )

    summary = "put a store's disputes to a language model, and write back what follows"
    worker = commands.add("worker", "worker", summary, f"json store yes broker {_JUDGE}")
    worker.add_argument("--shards", **_FLAG, help="decide large audits' shards, and judge nothing")
    worker.add_argument("--once", **_FLAG, help="hear what is open now, as one run, and stop")
    worker.add_argument("--dry-run", **_FLAG, help=_PREVIEW)

    apply = commands.add("apply", "changes", "carry out the audit of a store", "json yes")
    apply.add_argument("folder", metavar="DIR", help="the audit's folder")
    apply.add_argument("--store", help="where the store is now, if it has moved")
    decide = commands.add("decide", "changes", "record people's answers", f"{shared} yes")
    decide.add_argument("labels", metavar="FILE", help=_ANSWERS)
    retract = commands.add("retract", "changes", "stop counting a source", f"{shared} yes")
    retract.add_argument("--source", required=True)
    undo = commands.add("undo", "changes", "take a run back", "json store")
    undo.add_argument("run", metavar="RUN", type=int, help="its number; kgguard runs lists them")
    erase = commands.add("erase", "changes", "destroy an entity and its records", "json store")
    erase.add_argument("subject")


def _add_upkeep(commands: _Commands) -> None:
    commands.add("install", "upkeep", "create a store's indexes and trigger", "store config rules")
    commands.add("uninstall", "upkeep", "remove them, and leave the data", "store")
    summary = "say what a store is missing, and how to mend it"
    commands.add("doctor", "upkeep", summary, "json store config rules")


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
