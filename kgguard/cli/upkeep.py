"""`kgguard install`, `uninstall`, `doctor`, `status` and `runs`."""

from argparse import Namespace

from kgguard.cli.reading import guard_of
from kgguard.cli.terminal import columns, say, say_json
from kgguard.stores.address import is_endpoint


def install(arguments: Namespace) -> int:
    """Create the indexes and the trigger."""
    with guard_of(arguments, create=True) as guard:
        if guard.install():
            say("The indexes and the trigger are in place.")
        elif is_endpoint(arguments.store):
            say("An endpoint needs nothing installed. watch reads its inbox and scans for changes.")
        else:
            say("The indexes are in place. Without APOC's triggers, watch scans for changes.")
        ruled = guard.keeper.layout().config.rules
    say(f"Next: kgguard watch --store {guard.keeper.store.name}{'' if ruled else ' --config FILE'}")
    return 0


def uninstall(arguments: Namespace) -> int:
    """Remove them."""
    with guard_of(arguments) as guard:
        guard.uninstall()
        if is_endpoint(arguments.store):
            guard.status()  # a wrong address is an error, as on any other store
    done = "The trigger, the outbox and the indexes are gone."
    if is_endpoint(arguments.store):
        done = "An endpoint has nothing installed."
    say(f"{done} The graph and its ledger are as before.")
    return 0


def doctor(arguments: Namespace) -> int:
    """The exit code is 1 if anything is amiss."""
    with guard_of(arguments) as guard:
        findings = guard.doctor()
    if arguments.json:
        say_json([finding._asdict() for finding in findings])
    else:
        say(
            *(f"ok    {text}" if ok else f"mend  {text}: {remedy}" for ok, text, remedy in findings)
        )
    return int(not all(finding.ok for finding in findings))


def status(arguments: Namespace) -> int:
    """Print the store's counts."""
    with guard_of(arguments) as guard:
        found = guard.status()
    if arguments.json:
        say_json(found)
    else:
        facts = ", ".join(f"{number:,} {name}" for name, number in found["facts"].items())
        lag = f", the oldest for {found['lag']:.0f} s" if found["lag"] else ""
        say(f"Facts: {facts}.", f"Events that wait for watch: {found['waiting']:,}{lag}.")
    return 0


def runs(arguments: Namespace) -> int:
    """List the runs."""
    with guard_of(arguments) as guard:
        found = guard.runs()
    if arguments.json:
        say_json(found)
    else:
        rows = [
            (str(r["run"]), r["at"], r["command"], r["note"], "undone" * r["undone"]) for r in found
        ]
        say(*columns(rows) or ["No runs yet."])
    return 0
