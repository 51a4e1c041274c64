"""report.html, as a real browser shows it."""

import re
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import kgguard
from kgguard.cli.main import main
from kgguard.evidence.signals import SIGNALS
from kgguard.web.report import LONGEST_EVIDENCE, MEANINGS, MOST_CLAIMS

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
CONFIG = {
    "predicates": {
        "birthDate": {"values": "one", "type": "date", "before": ["deathDate"]},
        "worksAt": {"values": "one-at-a-time"},
        "staff": {"values": "one", "type": "number"},
        "motto": {"values": "one", "type": "text"},
    },
    "sources": {"registry": {"trust": 0.99}, "blog": {"trust": 0.6}},
}
COLUMNS = ("subject", "predicate", "object", "source", "valid_from", "valid_to", "evidence")


def claim(*cells, **more):
    return dict.fromkeys((*COLUMNS, "confidence")) | dict(zip(COLUMNS, cells, strict=False)) | more


ADA = "http://example.org/people/Ada_Sørli"
PEOPLE = [
    claim(ADA, "birthDate", "1971-04-18", "registry", evidence="Board filing"),
    claim(ADA, "birthDate", "18 April 1971", "press"),
    claim(ADA, "birthDate", "1977-04-18", "blog", confidence=0.3),
    claim("Bo", "worksAt", "Acme", "press", "2011"),
    claim("Bo", "worksAt", "Birch", "registry", "2015-06-01"),
    claim("Cléo", "worksAt", "Acme", "blog", "2000", "2012"),
    claim("Cléo", "worksAt", "Birch", "registry", "2008", "2016"),
    claim("Dag", "birthDate", "1990", "press"),
    claim("Dag", "deathDate", "1950-02-01", "press"),
    claim("Acme", "staff", "1200", "press"),
    claim("Acme", "staff", "1900", "press"),
]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "these tests need Chromium; `make test` installs it"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def show(tab):
    """Opens an audit's report. The test fails if the page asks for anything or logs an error."""
    opened, requested, errors = set(), set(), []
    listeners = {
        "request": lambda request: requested.add(request.url),
        "console": lambda message: errors.append(message.text),
        "pageerror": lambda error: errors.append(error),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(folder, fragment="", width=1366):
        url = (folder / "report.html").as_uri()
        opened.add(url)
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(url + fragment)
        tab.locator("#opening").wait_for(state="detached")
        return tab

    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not errors
    assert requested == opened


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    return audited(PEOPLE, tmp_path_factory.mktemp("an audit's home"))


def audited(records, parent, config=CONFIG):
    kgguard.audit(records, config=config, out=parent / "audit")
    return parent / "audit"


def find(page, query):
    page.get_by_label("Search conflicts").fill(query)


def edges(locator):
    box = locator.bounding_box()
    return box["x"], box["x"] + box["width"]


def near(pixels):
    return pytest.approx(pixels, abs=1.5)


def test_every_signal_has_a_meaning():
    assert set(MEANINGS) == set(SIGNALS)


def test_it_shows_counts_rules_and_sources(show, people):
    page, summary = show(people), kgguard.Audit.open(people).summary
    for status, facts in summary["facts"].items():
        expect(page.locator(f".tile.{status} b")).to_have_text(str(facts))
    expect(page.locator("#totals")).to_contain_text(f"model {summary['model']}")
    expect(page.locator("#found")).to_have_text("4 conflicts, 1 change")
    expect(page.locator("#rules")).to_contain_text("birthDate before deathDate")
    expect(page.locator("#rules")).to_contain_text("motto: one value")
    expect(page.locator("#notices")).to_contain_text("1 unmatched rule")
    registry = page.locator("#sources tr", has_text="registry").locator("td")
    expect(registry).to_have_text(["registry", "3", "0.99", "declared"])


def test_facts_stand_side_by_side_with_their_claims(show, people):
    page = show(people)
    find(page, "ada")
    expect(page.locator("#detail h2")).to_have_text("Ada_Sørli birthDate")
    expect(page.locator("#detail h2").get_by_title(ADA)).to_be_visible()
    winner, loser = page.locator(".fact").all()
    assert edges(winner)[1] < edges(loser)[0]
    expect(winner.locator(".badge")).to_have_text(["accepted", "★ best"])
    expect(winner.locator(".confidence")).to_have_text(">99.9%")
    expect(winner.locator(".claim")).to_have_text(
        [
            re.compile("registry.*trust 0.99.*1971-04-18.*Board filing.*records, row 1"),
            re.compile("press.*18 April 1971.*records, row 2"),
        ]
    )
    expect(loser.locator(".badge")).to_have_text(["rejected"])
    expect(loser.locator(".reason")).to_contain_text("outweighed by 1971-04-18")


def test_the_waterfall_adds_the_signals_up(show, people):
    page = show(people)
    find(page, "ada")
    (why,) = kgguard.Audit.open(people).why(ADA, "birthDate", "1977-04-18")
    shares = {name: share for name, share in why["signals"].items() if share}
    shares["total"] = sum(shares.values())
    steps = page.locator(".fact.rejected .step:not(.axis)")
    written = [f"{name}{share:+.2f}".replace("-", "\u2212") for name, share in shares.items()]
    expect(steps).to_have_text(written)
    bars = [edges(bar) for bar in steps.locator(".bar").all()]
    prior, sources, confidence, _ = bars
    assert sources[0] == near(prior[1])
    assert confidence[1] == near(sources[1])  # it speaks against, so it runs back
    scale = (prior[1] - prior[0]) / shares["prior"]
    assert [end - start for start, end in bars] == near([abs(s) * scale for s in shares.values()])
    expect(page.locator(".signals")).to_contain_text(MEANINGS["confidence"])


def test_filters_and_search_narrow_the_list(show, people):
    page = show(people)
    titles = page.locator(".entry .title")
    page.locator("#bars").get_by_role("button", name="staff: one value").click()
    expect(titles).to_have_text(["Acme staff"])
    expect(page.get_by_label("Rule", exact=True)).to_have_value("staff: one value")
    page.get_by_role("button", name="Clear filters").click()
    page.locator(".tile.superseded").click()
    expect(titles).to_have_text(["Cléo worksAt", "Bo worksAt"])
    find(page, "birch CLEO")
    expect(titles).to_have_text(["Cléo worksAt"])
    page.get_by_label("Status").select_option("rejected")
    expect(page.locator("#detail")).to_contain_text("Nothing matches")


def test_the_timeline_shows_vague_open_closed_and_trimmed_ends(show, people):
    page = show(people, "#change-1")
    old, new = page.locator(".lane.superseded"), page.locator(".lane.accepted")
    expect(old).to_contain_text("2011 to 2015-06-01 · stated from 2011")
    years = [edges(page.locator(".timeline .tick", has_text=y))[0] for y in ("2011", "2012")]
    assert edges(old.locator(".vague:not(.sharp)")) == near(years)
    assert edges(old.locator(".lost"))[0] == near(edges(new.locator(".open"))[0])
    find(page, "cleo")
    expect(old).to_contain_text("2000 to 2008 · stated 2000 to 2012")
    assert edges(old.locator(".lost"))[0] == near(edges(new.locator(".held"))[0])


def test_dates_are_points_and_numbers_are_not(show, people):
    page = show(people)
    find(page, "dag")
    expect(page.locator(".lane:has(.point)")).to_contain_text(["1950-02-01", "1990"])
    find(page, "staff")
    expect(page.locator(".fact")).to_have_count(2)
    expect(page.locator(".timeline")).to_have_count(0)


def test_odd_dates_stay_on_the_timeline(show, tmp_path):
    periods = {
        "ancient": ("-0500", "-0044-03-15"),
        "reversed": ("2020", "1990"),
        "impossible": ("2001", "2021-02-30"),
        "brief": ("2020-01-01T10:00:05Z", "2020-01-01T10:00:01Z"),
    }
    records = [claim(name, "worksAt", "A", "s", *period) for name, period in periods.items()]
    page = show(audited([*records, claim("ancient", "worksAt", "B", "s", "-0100")], tmp_path))
    for name, (start, _) in periods.items():
        find(page, name)
        expect(page.locator(".timeline")).to_contain_text(start)
        left, right = edges(page.locator(".lane .track").first)
        marks = [edges(mark) for mark in page.locator(".lane .mark").all()]
        assert marks
        assert all(left - 1 <= begin < end <= right + 1 for begin, end in marks)
    expect(page.locator(".lane .reversed")).to_be_visible()
    find(page, "impossible")
    expect(page.locator(".timeline")).to_contain_text("cannot place 2021-02-30")


def test_it_works_by_keyboard(show, people):
    page = show(people)
    page.keyboard.press("/")
    page.keyboard.type("worksat")
    for subject in ("Cléo", "Bo"):
        page.keyboard.press("ArrowDown")
        expect(page.locator("#detail h2")).to_have_text(f"{subject} worksAt")
        expect(page.locator(".entry", has_text=subject)).to_be_focused()
    assert page.url.endswith("#change-1")


def test_its_commands_run(show, people, tmp_path, monkeypatch, capsys):
    page = show(people, "#change-1")
    monkeypatch.chdir(tmp_path)
    for command in page.locator(".command code").all_text_contents():
        assert main(shlex.split(command.replace("SUBJECT", "Dag"))[1:]) == 0
    assert "closed at 2015-06-01" in capsys.readouterr().out
    assert (tmp_path / "cleaned.csv").exists()


def test_graph_text_is_only_text_and_fits_a_phone(show, tmp_path):
    markup = "</script><!--<img src=x onerror=console.error(1)><b>$style"
    records = [
        claim(markup, markup, markup, markup, evidence=markup),
        claim(markup, markup, "w" * 5000, "blog", evidence="e" * 5000),
    ]
    folder = audited(records, tmp_path, {"predicates": {markup: {"values": "one"}}})
    page = show(folder, width=360)
    for place in ("#detail h2", ".fact h3", ".source", "blockquote", "#bars", "#sources"):
        expect(page.locator(place, has_text=markup)).to_have_count(1)
    expect(page.locator("blockquote").last).to_have_text("e" * LONGEST_EVIDENCE + "…")
    expect(page.locator("img")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert "default-src 'none'" in html
    assert "unsafe-" not in html


def test_the_document_stays_small_for_a_large_audit(show, tmp_path):
    records = [
        *(claim(f"firm {n:04}", "staff", v, f"s{n}") for n in range(3000) for v in ("1", "2")),
        *(claim("hub", "birthDate", f"{1000 + n}-01-01", f"s{n}") for n in range(500)),
        *(claim("popular", "staff", str(max(n, 39)), f"s{n}") for n in range(41)),
    ]
    page = show(audited(records, tmp_path))
    expect(page.locator("#found")).to_have_text("3,002 conflicts")
    page.get_by_label("Page of conflicts").fill("300")
    page.keyboard.press("Enter")
    expect(page.locator(".entry").last).to_contain_text("firm 2999")
    find(page, "hub 1357")
    expect(page.locator(".fact h3").first).to_have_text("1357-01-01")
    page.get_by_label("Next facts").click()
    expect(page.locator("#detail")).to_contain_text("7 to 12 of 500")
    assert page.locator("*").count() < 2000
    find(page, "popular")
    claims = page.locator(".claims").first
    expect(claims).to_contain_text("40 claims")
    expect(claims).to_contain_text(f"Only the {MOST_CLAIMS} most trusted")
    claims.locator("summary").click()
    expect(claims.locator(".claim")).to_have_count(MOST_CLAIMS)
    page.get_by_label("Search sources").fill("s2999")
    expect(page.locator("#sources tbody tr")).to_have_count(1)


def test_a_clean_graph_says_so(show, tmp_path):
    page = show(audited(PEOPLE[:2], tmp_path))
    expect(page.locator("#detail")).to_contain_text("No conflicts")
    expect(page.get_by_label("Search conflicts")).to_be_hidden()


def test_suggested_rules_are_shown_as_such(show, tmp_path):
    records = [claim(f"p{n % 100}", "birthDate", f"{1800 + n}-01-01") for n in range(101)]
    page = show(audited(records, tmp_path, config=None))
    expect(page.locator("#notices")).to_contain_text("they reject nothing")
    expect(page.locator("#rules pre")).to_contain_text('values = "one"')
    expect(page.locator("#next")).to_contain_text("--config kgguard.toml")
