"""report.html, as a real browser shows it."""

import csv
import re
import shlex
import shutil

import polars as pl
import pytest
from playwright.sync_api import expect

import kgguard
from benchmarks.fusion.worlds import WORLDS
from kgguard.audits.folder import read_folder
from kgguard.cli.main import main
from kgguard.evidence.signals import SIGNALS
from kgguard.web.assets import MEANINGS
from kgguard.web.report import LONGEST_EVIDENCE, MOST_CLAIMS, write_report
from tests.contexts import towns

CONFIG = {
    "predicates": {
        "birthDate": {"values": "one", "type": "date", "before": ["deathDate"]},
        "worksAt": {"values": "one-at-a-time"},
        "staff": {"values": "one", "type": "number"},
        "motto": {"values": "one", "type": "text"},
    },
    "sources": {"registry": {"trust": 0.99}, "blog": {"trust": 0.6}},
}
RULES = """
[predicates]
worksAt = { values = "one-at-a-time" }
birthDate = { values = "one", type = "date", before = ["deathDate"] }
staff = { values = "one", type = "number" }
"""
HEADINGS = ["Source", "Claims", "Trust", "Basis"]
DAY = 86400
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


def source(name, copies=(), biases=(), **more):
    return {
        "source": name,
        "claims": 1,
        "trust": 0.8,
        "basis": "learned",
        "coverage": None,
        "completeness": None,
        "copies": [{"source": other, "rate": rate} for other, rate in copies],
        "biases": [{"predicate": about, "kind": kind, "by": by} for about, kind, by in biases],
    } | more


def with_sources(sources, folder, parent):
    """The folder of a report on the same facts, and other sources."""
    summary, tables = read_folder(folder)
    write_report(parent / "report.html", summary | {"sources": sources}, tables)
    return parent


def source_row(page, name):
    return page.locator("#sources tbody tr", has=page.locator(f'.name [title="{name}"]'))


def answer_first(folder, answers):
    """Say that the first row of disputes.csv is true."""
    with (folder / "disputes.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows[0]["label"] = "1"
    pl.DataFrame(rows).write_csv(answers)
    return rows[0]


def run_commands(page, **placeholders):
    for command in page.locator(".command code").all_text_contents():
        assert main([placeholders.get(word, word) for word in shlex.split(command)[1:]]) == 0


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
    expect(registry).to_have_text(["registry", "3", "0.99", "declared", "50.0%"])
    expect(page.locator("#sources th")).to_have_text([*HEADINGS, "Coverage"])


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


def test_a_fact_shows_what_the_graph_around_it_says(show, tmp_path):
    claims = [*towns(), claim("person 20", "bornIn", "Alder")]
    page = show(audited(claims, tmp_path, {"predicates": {"bornIn": {"values": "one"}}}))
    expect(page.locator(".grounds").first).to_contain_text("a path supports it: person 20")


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
    folder = shutil.copytree(people, tmp_path / "an audit's home")
    page = show(folder, "#change-1")
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(PEOPLE).write_csv("people.csv")
    (tmp_path / "rules.toml").write_text(RULES, encoding="utf-8")
    first = answer_first(folder, "answers.csv")
    expect(page.locator("#next")).to_contain_text("copy disputes.csv to answers.csv")
    run_commands(page, SUBJECT="Dag", INPUT="people.csv", CONFIG="rules.toml")
    assert "closed at 2015-06-01" in capsys.readouterr().out
    assert (tmp_path / "cleaned.csv").exists()
    facts = kgguard.Audit.open(folder).facts
    assert facts.filter(subject=first["subject"], object=first["object"])["status"][0] == "accepted"


def test_its_commands_answer_the_disputes_of_a_store(show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(PEOPLE[-2:]).write_csv("people.csv")
    (tmp_path / "rules.toml").write_text(RULES, encoding="utf-8")
    assert main(["ingest", "people.csv", "--store", "g.db", "--config", "rules.toml"]) == 0
    assert main(["audit", "g.db", "--out", "audit"]) == 0
    page = show(tmp_path / "audit")
    commands = page.locator("#next code").all_text_contents()
    assert [shlex.split(each)[1] for each in commands[:3]] == ["decide", "audit", "apply"]
    first = answer_first(tmp_path / "audit", "answers.csv")
    run_commands(page, SUBJECT="Acme")
    facts = kgguard.Audit.open(tmp_path / "audit").facts
    assert facts.filter(status="accepted")["object"].to_list() == [first["object"]]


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
    expect(page.locator("#next")).not_to_contain_text("answers.csv")


def test_suggested_rules_are_shown_as_such(show, tmp_path):
    records = [claim(f"p{n % 100}", "birthDate", f"{1800 + n}-01-01") for n in range(101)]
    page = show(audited(records, tmp_path, config=None))
    expect(page.locator("#notices")).to_contain_text("they reject nothing")
    expect(page.locator("#rules pre")).to_contain_text('values = "one"')
    expect(page.locator("#next")).to_contain_text("--config kgguard.toml")


def test_the_most_informative_disputes_come_first(show, tmp_path):
    world = WORLDS["independent"](1, slots=150)
    audit = kgguard.audit(world.claims, config=world.config, out=tmp_path / "audit")
    ranked = audit.disputes["subject"].unique(maintain_order=True).to_list()[:10]
    assert ranked != sorted(ranked)
    page = show(tmp_path / "audit")
    expect(page.locator(".entry .subject")).to_have_text(ranked)
    expect(page.locator("#detail header").first).to_contain_text("dispute 1 in disputes.csv")
    page.get_by_label("Order of conflicts").select_option("number")
    expect(page.locator(".entry > :last-child")).to_have_text([f"#{n}" for n in range(1, 11)])


def test_copiers_are_named_and_lead_to_each_other(show, tmp_path):
    world = WORLDS["copiers"](1, slots=300)
    folder = audited(world.claims, tmp_path, world.config)
    sources = kgguard.Audit.open(folder).summary["sources"]
    most = max(sources, key=lambda each: sum(copy["rate"] for copy in each["copies"]))
    page = show(folder)
    page.get_by_label("Order of sources").select_option("Most shared errors")
    row = page.locator("#sources tbody tr").first
    expect(row.locator(".name")).to_have_text(most["source"])
    expect(row.locator(".number").last).to_have_text(f"{most['claims'] / 300:.1%}")
    row.get_by_role("button", name="5 more").click()
    expect(row.locator(".partners li")).to_have_text(
        [f"{copy['source']}{copy['rate']:.1%}" for copy in most["copies"]]
    )
    row.locator(".partner").last.click()
    expect(source_row(page, most["copies"][-1]["source"])).to_be_focused()
    expect(page.locator("#sources > p")).to_contain_text("cannot tell which is the original")


def test_biases_are_in_words_and_in_their_own_units(show, tmp_path):
    values = {
        "leaves": ("time", "10:00", "10:19"),
        "born": ("date", "1990", "1991"),
        "staff": ("number", "1200", "1900"),
    }
    records = [claim("a", name, v, "s") for name, (_, *both) in values.items() for v in both]
    rules = {name: {"values": "one", "type": kind} for name, (kind, *_) in values.items()}
    biases = {
        ("leaves", "offset", -1140): "leaves 19 minutes early",
        ("born", "offset", 365 * DAY): "born 1 year late",
        ("staff", "offset", -1140): "staff 1,140 too low",
        ("staff", "factor", 1.609344): "staff \u00d71.609",
        ("staff", "lag", 45 * DAY): "staff 45 days out of date",
        ("born", "lag", 1280 * DAY): "born 3.5 years out of date",
    }
    sources = [source("s", biases=biases), source("t", completeness=0.625)]
    page = show(with_sources(sources, audited(records, tmp_path, {"predicates": rules}), tmp_path))
    expect(page.locator("#sources th")).to_have_text([*HEADINGS, "Completeness", "Biases"])
    page.get_by_role("button", name="3 more").click()
    expect(page.locator(".biases li")).to_have_text(list(biases.values()))
    expect(page.locator("[data-heading=Completeness]")).to_have_text(["", "62.5%"])


@pytest.mark.parametrize("width", [360, 900, 1024, 1366])
def test_many_sources_with_odd_names_stay_text_and_fit(show, people, tmp_path, width):
    markup = "<img src=x onerror=console.error(1)>"
    names = [markup, "w" * 5000, "", *(f"s{n}" for n in range(9996, 0, -1)), "s"]
    partners = [(name, 0.5) for name in (*names[:9], "s", "one without claims")]
    more = {"coverage": 0.25, "completeness": 1.0}
    sources = [source(name, partners, [(markup, "offset", 2)], **more) for name in names]
    page = show(with_sources(sources, people, tmp_path), width=width)
    row = page.locator("#sources tbody tr").first
    row.get_by_role("button", name="7 more").click()
    expect(row.locator(".partner").first).to_have_text(markup)
    expect(row.locator(".biases")).to_have_text(f"{markup} 2 too high")
    expect(page.locator("img")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("#sources *").count() < 1000
    assert row.locator(".partners").bounding_box()["width"] > 180
    row.get_by_role("button", name="s", exact=True).click()
    expect(page.get_by_label("Page of sources")).to_have_value("1000")
    expect(source_row(page, "s")).to_be_focused()
    expect(source_row(page, "s")).to_be_in_viewport()


def test_a_waterfall_of_every_signal_stays_readable(show, people, tmp_path):
    summary, tables = read_folder(people)
    shares = {name: (-1) ** n * (n + 1) * 10.25 for n, name in enumerate(SIGNALS)}
    facts = tables["facts"].with_columns(**{f"signal_{name}": s for name, s in shares.items()})
    write_report(tmp_path / "report.html", summary, tables | {"facts": facts})
    steps = show(tmp_path, width=360).locator(".fact").first.locator(".step.for, .step.against")
    written = [f"{name}{share:+.2f}".replace("-", "\u2212") for name, share in shares.items()]
    expect(steps).to_have_text(written)
    assert {step.bounding_box()["height"] for step in steps.all()} == {24}  # nothing wraps
