"""The styles and scripts of a page, and what it says about each signal."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from string import Template

from kgguard.evidence.signals import SIGNALS

MEANINGS = {
    "prior": "A head start for each fact in a conflict, since usually not all of them are wrong.",
    "sources": "The sources that state the fact, each weighed by its trust.",
    "confidence": "How sure the sources said they were, beyond their usual trust.",
    "copies": "What changes once sources that copy each other count as one.",
    "recency": "What changes once older observations, and those since taken back, count for less.",
    "near": "How much further the value lies from what the sources say than its best rival does.",
    "omissions": "The sources that list the whole set and leave this member out.",
    "spelling": "What it shares with other ways to write the same thing, or loses to them.",
    "counts": "How many such facts its subject and object have already, and how many others.",
    "types": "Whether entities like its subject and object have this predicate at all.",
    "neighbours": "Whether entities that share their neighbours have this very fact.",
    "paths": "The chains of other facts that lead from its subject to its object.",
    "embedding": "How well the fact fits the rest of the graph, by the model's embedding.",
    "dates": "How usual its dates and its duration are for the predicate.",
    "ages": "How usual its distance is from the other dates of its subject and object.",
    "numbers": "How usual its number is for the predicate, and for a subject like this.",
    "labels": "How often people found facts of this predicate and object to be true.",
    "transe": "How well the fact fits the rest of the graph, by TransE embeddings.",
    "judge": "A language model's opinion, weighed by how well it did on cases with known answers.",
    "answer": "A person said that the fact is true or false, which outranks the rest.",
}
"""A line on each of `SIGNALS`."""

SIGNALS_SHOWN = [{"name": name, "meaning": MEANINGS.get(name, "")} for name in SIGNALS]


def assemble(
    name: str, styles: Iterable[str], scripts: Iterable[str], data: str
) -> tuple[str, str]:
    """A page with everything in it, and the content security policy that allows only that. The
    scripts are joined into one module, in their order."""
    style = "\n".join(_asset(f"{each}.css") for each in styles)
    script = "\n".join(_asset(f"{each}.js") for each in scripts)
    policy = (
        f"default-src 'none'; script-src 'sha256-{_digest(script)}'; "
        f"style-src 'sha256-{_digest(style)}'; base-uri 'none'; form-action 'none'"
    )
    template = Template(_asset(f"{name}.html"))
    return template.substitute(style=style, script=script, policy=policy, data=data), policy


def _asset(name: str) -> str:
    return files("kgguard.web").joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()
