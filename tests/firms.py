"""An invented graph that even the smallest model can judge: true claims come with evidence."""

from kgguard import Judge

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = f"hf:{MODEL}"
CONFIG = {"predicates": {"city": {"values": "one"}}}
CITIES = ["Paris", "Rome", "Madrid", "Berlin", "Tokyo", "Oslo", "Lima", "Vienna"]
SETTLED = 64


def true_city(firm):
    return CITIES[firm % len(CITIES)]


def false_city(firm):
    return CITIES[(firm - 3) % len(CITIES)]


def claims(firm, agreeing=1):
    """Each claim has a source of its own, so that no trust can be learned."""
    said = {"subject": f"firm {firm}", "predicate": "city"}
    evidence = f"firm {firm} is based in {true_city(firm)}."
    return [
        said | {"object": true_city(firm), "source": f"page {firm}.{n}", "evidence": evidence}
        for n in range(agreeing)
    ] + [said | {"object": false_city(firm), "source": f"page {firm}.x", "evidence": None}]


def settled():
    return [claim for firm in range(SETTLED) for claim in claims(firm, agreeing=4)]


def disputed(count):
    """Of the firms from 100 on."""
    return [claim for firm in range(100, 100 + count) for claim in claims(firm)]


def outcomes(facts, first=100):
    """The statuses of each later firm's true city and false one."""
    status = {(s, o): each for s, o, each in facts["subject", "object", "status"].iter_rows()}
    firms = sorted({firm for s, _ in status if (firm := int(s.split()[1])) >= first})
    return [tuple(status[f"firm {n}", of(n)] for of in (true_city, false_city)) for n in firms]


_LOADED = {}


def small_judge(**options):
    """A new judge, on weights that are loaded once."""
    judge = Judge(SMALL, **options)
    judge.backend = _LOADED.setdefault(SMALL, judge.backend)
    return judge
