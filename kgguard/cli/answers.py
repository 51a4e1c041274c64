"""`kgguard why`, `facts` and `export`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from kgguard.audits.explain import Explanation
from kgguard.audits.result import Audit
from kgguard.cli.terminal import columns, period, printable, say, say_json
from kgguard.formats.paths import legible


def export(arguments: Namespace) -> int:
    """Write the cleaned graph."""
    Audit.open(arguments.folder).export(arguments.out, best=arguments.best, wide=arguments.wide)
    say(f"Wrote {arguments.out}")
    return 0


def facts(arguments: Namespace) -> int:
    """List facts."""
    found = Audit.open(arguments.store).select(_text(arguments.subject), at=arguments.at)
    if arguments.json:
        say_json(found.to_dicts())
    else:
        say(*columns(map(_cells, found.iter_rows(named=True))) or ["No facts match."])
    return 0


def why(arguments: Namespace) -> int:
    """Explain facts. The exit code is 1 if none matches."""
    asked = (legible(arguments.subject), _text(arguments.predicate), _text(arguments.object))
    explanations = Audit.open(arguments.store).why(*asked)
    if arguments.json:
        say_json(explanations)
    elif not explanations:
        print(printable(f"No fact matches {' '.join(filter(None, asked))}."), file=sys.stderr)
    else:
        for explanation in explanations:
            say(*_in_words(explanation), "")
    return int(not explanations)


def _text(argument: str | None) -> str | None:
    return argument and legible(argument)


def _cells(fact: Mapping[str, Any]) -> tuple[str, ...]:
    names = (fact[name].strip() for name in ("subject", "predicate", "object"))
    when = period(fact["valid_from"], fact["valid_to"])
    return *names, when, fact["status"], f"{fact['confidence']:.2f}"


def _in_words(fact: Explanation) -> Iterator[str]:
    *what, status, confidence = _cells(fact)
    best = ", best guess" if fact["best"] and status == "disputed" else ""
    yield "  ".join(filter(None, what))
    yield f"  {status} (confidence {confidence}{best}): {fact['reason']}"
    if status == "superseded":
        yield f"  stated   {period(fact['stated_from'], fact['stated_to']) or 'without dates'}"
    yield from columns(map(_cells, fact["rivals"]), "  rival    ")
    yield from columns(map(_claim_cells, fact["claims"]), "  claim    ")
    shares = ", ".join(f"{name} {share:+.2f}" for name, share in fact["signals"].items() if share)
    yield f"  signals  {shares or 'none'} (log-odds; model {fact['model']})"


def _claim_cells(claim: Mapping[str, Any]) -> tuple[str, ...]:
    stated = claim["stated_confidence"]
    return (
        f"{claim['source'] or 'no source'} (trust {claim['trust']:.2f})",
        claim["object"].strip(),
        period(claim["valid_from"], claim["valid_to"]),
        "" if stated is None else f"stated {stated:g}",
        f"{claim['input']} row {claim['row']}",
        f'"{claim["evidence"]}"' if claim["evidence"] else "",
    )
