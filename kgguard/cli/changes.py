"""The commands that change a store: `ingest`, `apply`, `decide`, `retract`, `undo` and `erase`."""

from argparse import Namespace

from kgguard.audits.plan import audited_store
from kgguard.audits.result import Audit
from kgguard.cli.reading import guard_of
from kgguard.cli.terminal import count, listing, say, say_json
from kgguard.formats.paths import legible
from kgguard.formats.spelling import quoted
from kgguard.guard.runs import Outcome

_STATUSES = ("accepted", "superseded", "rejected", "disputed", "withdrawn", "ignored", "muted")


def ingest(arguments: Namespace) -> int:
    """Decide the files' claims, and write those that stand."""
    with guard_of(arguments, create=True) as guard:
        done = guard.ingest(*arguments.inputs, yes=arguments.yes)
    if arguments.json:
        say_json(done.as_json() | {"notes": done.notes, "claims": done.claims.to_dicts()})
        return 0
    say(*(f"Note: {note}" for note in done.notes))
    statuses = dict(done.claims["status"].value_counts().iter_rows())
    say(": ".join(filter(None, [count(done.claims.height, "claim"), _tally(statuses)])) + ".")
    return _report(arguments, done)


def apply(arguments: Namespace) -> int:
    """Carry out an audit on the store that it read, unless `--store` names its new address."""
    audit = Audit.open(arguments.folder)
    arguments.store = arguments.store or audited_store(audit.summary)["name"]
    with guard_of(arguments) as guard:
        return _report(arguments, guard.apply(audit, yes=arguments.yes))


def decide(arguments: Namespace) -> int:
    """Record people's answers."""
    with guard_of(arguments) as guard:
        done = guard.decide(arguments.labels, yes=arguments.yes)
    _report(arguments, done)
    if done.run and not arguments.json:
        say("Next: audit the store and apply that, so that the answers correct its sources' trust.")
    return 0


def retract(arguments: Namespace) -> int:
    """Mute a source."""
    with guard_of(arguments) as guard:
        return _report(arguments, guard.retract(legible(arguments.source), yes=arguments.yes))


def undo(arguments: Namespace) -> int:
    """Take a run back."""
    with guard_of(arguments) as guard:
        return _report(arguments, guard.undo(arguments.run))


def erase(arguments: Namespace) -> int:
    """Destroy an entity."""
    with guard_of(arguments) as guard:
        done = guard.erase(subject := legible(arguments.subject))
    if arguments.json:
        say_json(done.as_json())
    else:
        say(f"Erased {quoted(subject)}.", in_words(done, "Rest of the graph"))
    return 0


def in_words(outcome: Outcome, part: str = "Graph") -> str:
    """A run on one line."""
    if outcome.run is None:
        return "Nothing to change."
    edits = {"added": outcome.added, "removed": outcome.removed, "marked": outcome.marked}
    graph = ", ".join(f"{number:,} {name}" for name, number in edits.items() if number)
    return (
        f"Run {outcome.run}. New decisions: {_tally(outcome.decisions) or 'none'}. "
        f"{part}: {graph or 'unchanged'}."
    )


def _tally(statuses: dict[str, int]) -> str:
    return ", ".join(f"{statuses[name]:,} {name}" for name in _STATUSES if name in statuses)


def _report(arguments: Namespace, outcome: Outcome) -> int:
    if arguments.json:
        say_json(outcome.as_json())
        return 0
    title = (
        f"Left alone, as they changed or hold blank nodes: {count(len(outcome.skipped), 'slot')}."
    )
    say(in_words(outcome), *listing(title, ["  ".join(slot) for slot in outcome.skipped]))
    return 0
