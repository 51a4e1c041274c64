import pytest

import kgguard
from tests.cases import CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    for claims in case.orders():
        audit = kgguard.audit(claims, config=case.settings)
        case.assert_facts(audit.facts.to_dicts())
        assert audit.claims["row"].to_list() == list(range(1, len(claims) + 1))
    for date, objects in case.at.items():
        assert sorted(audit.select(at=date)["object"]) == objects
    if case.conflicts is not None:
        assert audit.summary["conflicts"] == case.conflicts
        assert kgguard.check(claims, config=case.settings).summary["conflicts"] == case.conflicts
