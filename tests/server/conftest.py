import pytest

from kgguard import Guard
from tests.services.serving import served

CONFIG = {
    "predicates": {
        "born": {"values": "one", "type": "date"},
        "livesIn": {"values": "one-at-a-time"},
        "motto": {"values": "one"},
    },
    "sources": {"registry": {"trust": 0.99}},
    "columns": {"subject": "Person"},
}


def claim(subject, predicate, value, source=None, **more):
    return {"subject": subject, "predicate": predicate, "object": value, "source": source} | more


@pytest.fixture
def guard(tmp_path):
    with Guard(tmp_path / "graph.db", CONFIG) as guard:
        yield guard


@pytest.fixture
def client(guard):
    with served(guard) as client:
        yield client
