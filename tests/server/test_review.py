"""The review page, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.server.conftest import claim
from tests.services.serving import served
from tests.stores.writers import SqliteWriter, triples

CLAIMS = [
    claim("Ana", "born", "1970-01-02", "blog", evidence="Born on 2 January 1970."),
    claim("Ana", "born", "1971-01-02", "wiki"),
    claim("Bo", "livesIn", "Oslo", "blog", valid_from="2010", valid_to="2020"),
    claim("Bo", "livesIn", "Rome", "wiki", valid_from="2012", valid_to="2014"),
]
MARKUP = "<img src=x onerror=alert(1)></script><b>#/?%"


@pytest.fixture
def page(browser):
    """The test fails if the page throws, or asks another host for anything."""
    tab, faults = browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: "401" in line.text or faults.append(line.text))
    tab.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield tab
    tab.close()
    assert faults == []


def visit(page, client, claims, place=""):
    client.post("/ingest", json={"claims": claims}).raise_for_status()
    page.goto(f"{client.base_url}/#{place}")


def statuses(guard, subject):
    return guard.facts(subject)["status"].to_list()


def test_a_dispute_is_resolved_by_keyboard_and_undone(page, client, guard):
    visit(page, client, CLAIMS[:2])
    expect(page.locator("blockquote")).to_have_text("Born on 2 January 1970.")
    expect(page.locator(".fact .waterfall")).to_have_count(2)
    page.keyboard.press("2")
    page.keyboard.press("a")
    expect(page.locator("#detail")).to_contain_text("No disputes")
    assert triples(SqliteWriter(guard.keeper.store.name)) == [("Ana", "born", "1971-01-02")]
    page.keyboard.press("u")
    expect(page.locator(".fact.disputed")).to_have_count(2)
    assert statuses(guard, "Ana") == ["disputed", "disputed"]


def test_keys_in_quick_succession_each_answer_their_own_dispute(page, client, guard):
    visit(page, client, CLAIMS)
    expect(page.locator(".entry")).to_have_count(2)
    page.keyboard.type("bb")
    expect(page.locator("#detail")).to_contain_text("No disputes")
    assert statuses(guard, None) == ["accepted"] * 4


def test_a_dispute_stays_while_rejections_leave_it_open(page, client, guard):
    visit(page, client, [claim("Ana", "born", f"197{n}", f"site {n}") for n in range(3)])
    expect(page.locator(".fact")).to_have_count(3)
    page.keyboard.press("r")
    expect(page.locator(".fact.rejected")).to_have_count(1)
    expect(page.locator(".fact[aria-current=true]")).to_contain_text("disputed")
    assert statuses(guard, "Ana") == ["rejected", "disputed", "disputed"]


def test_search_narrows_the_queue_and_typing_answers_nothing(page, client, guard):
    visit(page, client, CLAIMS)
    page.get_by_label("Search disputes").press_sequentially("bo lives\n")
    expect(page.locator(".entry")).to_have_count(1)
    expect(page.locator(".timeline .lane.disputed")).to_have_count(2)
    assert len(guard.runs()) == 1


def test_a_run_is_undone_from_the_list(page, client, guard):
    visit(page, client, CLAIMS, "runs")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Undo run 1").click()
    expect(page.locator("tbody tr").last).to_contain_text("undone")
    assert set(statuses(guard, None)) == {"withdrawn"}


def test_names_with_markup_show_as_text_on_every_page(page, client):
    claims = [claim(MARKUP, "motto", MARKUP + n, MARKUP + n, evidence=MARKUP) for n in "12"]
    visit(page, client, claims)
    steps = [
        (page.locator("#detail h2 a").click, ".slot h2"),
        (page.get_by_role("link", name="Sources").click, "tbody"),
        (page.get_by_role("link", name="Disputes").click, ".fact >> nth=0"),
        (lambda: page.keyboard.press("a"), "#toast"),
    ]
    for step, place in steps:
        step()
        expect(page.locator(place)).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("place", "text"),
    [("", "No disputes"), ("entity/x", "No such"), ("sources", "No sources"), ("runs", "No runs")],
)
def test_an_empty_store_says_so(page, client, place, text):
    page.goto(f"{client.base_url}/#{place}")
    expect(page.locator("main")).to_contain_text(text)


def test_the_page_asks_for_the_token(page, guard):
    with served(guard, "a-secret-of-this-test") as client:
        page.goto(str(client.base_url))
        page.get_by_label("Token", exact=True).press_sequentially("wrong\n")
        expect(page.locator("#hint")).to_have_text("That was not it.")
        page.get_by_label("Token", exact=True).press_sequentially("a-secret-of-this-test\n")
        expect(page.locator("#detail")).to_contain_text("No disputes")
