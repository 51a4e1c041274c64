"""Small random graphs, crowded enough that every kind of rule is broken, often several at once."""

from random import Random

PEOPLE = ["Ana", "Bo", "Cy"]
FIRMS = ["Oak", "Elm", "Fir", "Oak Ltd"]
PLACES = ["Oslo", "Bergen", "Norway", "Rome"]
NAMES = ["Lee, Ann", "A. Lee", "Ann B. Lee", "Ek, Jo", "Ann Lee; Jo Ek", "Max Roth and J. Ek"]

RULES = {
    "born": {"values": "one", "type": "date", "before": ["died", "job"]},
    "died": {"values": "one", "type": "date"},
    "job": {"values": "one-at-a-time", "before": ["died"], "excludes": ["retired"]},
    "leads": {"values": "one-at-a-time", "subjects": "one-at-a-time"},
    "desk": {"values": "one-at-a-time", "latest_wins": True},
    "owns": {"values": 2, "subjects": "one", "except": ["Fir"]},
    "from": {"values": "one", "within": "in"},
    "height": {"values": "one", "type": "number", "tolerance": "1%", "min": 1},
    "friends": {"values": "set", "type": "person"},
}
CONFIG = {"predicates": RULES, "sources": {"good": {"trust": 0.999}, "bad": {"trust": 0.4}}}
SOURCES = ["good", "good", "bad", "bad", "s1", "s2", "s3", ""]


def date(random, first=2000, last=2008):
    year = random.randint(first, last)
    return random.choice([f"{year}", f"{year}", f"{year}-06", f"{year}-06-15", f"{year}-02-01"])


def claim(random, predicates):
    predicate = random.choice(predicates)
    value = {
        "born": lambda: date(random, 2000, 2002),
        "died": lambda: date(random, 2002, 2006),
        "from": lambda: random.choice(PLACES),
        "height": lambda: random.choice(["1.80", "1.8", "1.81", "1.83", "0.5", "tall", "N/A"]),
        "friends": lambda: random.choice(NAMES),
    }.get(predicate, lambda: random.choice(FIRMS))()
    dated = predicate in ("job", "leads", "retired", "likes") or random.random() < 0.1
    start, end = sorted([date(random), date(random)], reverse=random.random() < 0.03)
    return {
        "subject": random.choice(PEOPLE),
        "predicate": predicate,
        "object": value,
        "valid_from": start if dated and random.random() < 0.9 else "",
        "valid_to": end if dated and random.random() < 0.5 else "",
        "source": random.choice(SOURCES),
        "confidence": random.choice(["", "", "", "", "0.3", "0.95"]),
        "observed_at": date(random)
        if random.random() < (0.9 if predicate == "desk" else 0.1)
        else "",
    }


def random_claims(seed):
    random = Random(seed)
    predicates = random.sample([*RULES, "retired", "likes"], random.randint(1, 4))
    predicates += ["job", "died"] if "born" in predicates else []
    predicates += ["job"] if "retired" in predicates else []
    claims = [claim(random, predicates) for _ in range(random.randint(4, 24))]
    blank = dict.fromkeys(claims[0], "")
    towns = [blank | {"subject": t, "predicate": "in", "object": "Norway"} for t in PLACES[:2]]
    return claims + towns
