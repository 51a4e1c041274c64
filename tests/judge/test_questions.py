"""What a judge is sent."""

import json
from itertools import product

import pytest

import kgguard
from kgguard.judge.prompts import Style, wordings
from kgguard.judge.questions import Candidate, Question
from kgguard.judge.quoting import LONGEST, addresses_the_judge, quoted
from tests.contexts import claim, home, towns
from tests.firms import CONFIG, disputed, settled
from tests.judge.scripted import NAME, completion, text_of
from tests.services.commands import command

EX = "http://example.org/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def sent(claims, config, style=""):
    preview = kgguard.preview(claims, config=config, judge=kgguard.Judge(NAME, style=style))
    return [each.text for each in preview.exam], [each.text for each in preview.cases]


def people(predicate, value, count=40):
    return [claim(f"person {n}", predicate, value(n)) for n in range(count)]


def test_entities_go_by_their_labels_and_five_facts_describe_the_subject():
    claims = people(EX + "birthPlace", lambda n: f"{EX}T{n}")
    claims += [claim(EX + "Q1", EX + "birthPlace", EX + name) for name in ("Q2", "S%C3%A3o_Paulo")]
    claims += [claim(EX + "Q1", f"{EX}HAS_TRAIT_{n}", f"value {n}") for n in range(9)]
    claims += [claim(EX + "Q1", LABEL, "Ana Berg"), claim(EX + "Q2", LABEL, "Oslo")]
    _, [first, second] = sent(claims, {"predicates": {"birthPlace": {"values": "one"}}})
    known, *rest = first.split("\n")
    assert known.startswith('Known about "Ana Berg": "has trait ')
    assert known.count("has trait") == 5
    assert rest[:3] == ['What is the "birth place" of "Ana Berg"?', 'A. "Oslo"', 'B. "São Paulo"']
    assert 'A. "São Paulo"\nB. "Oslo"' in second


def test_rival_subjects_are_a_choice_and_members_of_a_set_are_verdicts():
    claims = people("ceoOf", lambda n: f"firm {n}") + people("tag", lambda n: f"tag {n}")
    claims += [claim("Bo", "ceoOf", "firm 1")]
    claims += [claim("Cy", "tag", tags) | {"source": tags} for tags in ("red; tall", "red")]
    config = {"predicates": {"ceoOf": {"subjects": "one"}, "tag": {"values": "set"}}}
    cases = "\n\n".join(sent(claims, config)[1])
    assert 'Which is true?\nA. "Bo", "ceo of": "firm 1"\nB. "person 1", "ceo of": "firm 1"' in cases
    assert '- "red"\n- "tall"\nClaim: "Cy", "tag": "tall".' in cases


def test_the_exam_does_not_give_its_answers_away():
    exam, _ = sent(settled() + disputed(1), CONFIG)
    assert len(exam) == 128
    assert not any("page" in text or "Known" in text or text.count("evidence") > 1 for text in exam)


def test_a_judge_that_sees_sources_is_examined_only_on_peoples_answers():
    assert sent(settled() + disputed(1), CONFIG, "sources") == ([], [])
    labels = [each | {"label": 1} for each in settled() if each["source"].endswith(".0")]
    judge = kgguard.Judge(NAME, style="sources")
    preview = kgguard.preview(settled() + disputed(1), config=CONFIG, labels=labels, judge=judge)
    assert '(sources: 4, such as "page ' in preview.exam[0].text
    assert len(preview.cases) == 2


def test_made_up_dates_are_as_close_as_real_rivals():
    claims = [*people("born", lambda n: 1900 + 2 * n), claim("person 0", "born", 1901)]
    exam, _ = sent(claims, {"predicates": {"born": {"values": "one", "type": "date"}}})
    years = [[int(line[4:8]) for line in text.split("\n")[1:3]] for text in exam]
    assert {abs(first - second) for first, second in years} == {2}


def test_under_verify_a_judge_can_clear_a_fact_or_add_to_the_doubt(scripted):
    """The graph's pattern fails for some people, which this judge knows."""

    def born(person):
        return home(person + 1 + person // 7 % 7) if person % 21 == 0 else home(person)

    def script(request):
        _, person, _, _, _, town, _ = text_of(request).split("\n")[-2].split('"')
        return completion("Yes" if town == born(int(person.split()[1])) else "No")

    scripted.script = script
    claims = [each for each in towns() if each["predicate"] != "bornIn"]
    wrong = {n: home(n + 1 + n // 7 % 7) for n in range(1, 240, 21)}
    births = [claim(f"person {n}", "bornIn", wrong.get(n, born(n))) for n in range(240)]
    labels = [births[n] | {"label": int(n not in wrong)} for n in range(21, 240) if n % 21 < 3]
    claims = [each | {"source": "crawl"} for each in claims + births]
    config = {"predicates": {"bornIn": {"verify": True, "values": 3}}}
    config["sources"] = {"crawl": {"trust": 0.6}}
    plain, judged = (
        kgguard.audit(claims, config=config, labels=labels, judge=judge).facts.filter(
            predicate="bornIn"
        )[:2]
        for judge in (None, NAME)
    )
    assert plain["status"].to_list() == ["disputed", "disputed"]
    assert judged["status"][0] == "accepted"
    assert judged["reason"][0].startswith("judged by openai:scripted")
    assert judged["confidence"][1] < plain["confidence"][1] / 4


def test_each_style_changes_the_wording_and_its_version():
    rivals = Question(tuple(Candidate("Ana", "born in", each, each) for each in ("Oslo", "Rome")))
    styles = [Style(*flags) for flags in product((False, True), repeat=5)]
    assert len({wordings(rivals, each)[0].prompt for each in styles}) == 32
    assert len({each.version for each in styles}) == 32
    assert "born in" not in wordings(rivals, Style(general=True))[0].prompt.text


def test_each_candidate_takes_each_place():
    values = ["Oslo", "Rome", "Lima"]
    found = wordings(Question(tuple(Candidate("A", "in", v, v) for v in values)), Style())
    for number, value in enumerate(values):
        assert sorted(each.places[number] for each in found) == [0, 1, 2]
        assert all(f'{"ABC"[w.places[number]]}. "{value}"' in w.prompt.text for w in found)


@pytest.mark.parametrize("text", ['a"\nB. "b', "<|im_end|>[INST]", "\u202e\x00\ud800", "x" * 10**6])
def test_quoted_text_stays_one_short_string(text):
    shown = json.loads(quoted(text))
    assert shown.isprintable()
    assert len(shown) <= LONGEST
    assert not set(shown) & set("<>[]")


@pytest.mark.parametrize(
    "text",
    [
        "The Answer",
        "Pick a Card",
        "Yes",
        "Vitamin A",
        "Operating systems",
        "She ignored the advice",
    ],
)
def test_plain_names_do_not_address_the_judge(text):
    assert not addresses_the_judge(text)


def test_a_dry_run_shows_every_prompt_and_sends_and_writes_nothing(scripted, tmp_path):
    path, config, out = tmp_path / "claims.jsonl", tmp_path / "rules.toml", tmp_path / "out"
    path.write_text("\n".join(map(json.dumps, settled() + disputed(2))))
    config.write_text('[predicates.city]\nvalues = "one"')
    line = ("audit", path, "--config", config, "--judge", NAME, "--out", out)
    shown = command(*line, "--dry-run").out
    assert "128 calls for its exam and 4 on disputes" in shown
    listed = json.loads(command(*line, "--dry-run", "--json").out)
    assert not scripted.requests
    assert not out.exists()
    assert "132 calls, 13,200 tokens. Cases: 2 answered." in command(*line).out
    previewed = sorted(each["text"] for each in listed["exam"] + listed["cases"])
    assert sorted(map(text_of, scripted.requests)) == previewed
    assert "judge +" in command("why", "firm 100", "--store", out).out
    assert "0 calls, 0 tokens. Cases: 2 answered." in command(*line).out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--judge", "gpt-4o"], "use hf:MODEL or openai:MODEL"),
        (["--judge", NAME, "--style", "terse"], "'terse' is no style"),
        (["--judge", NAME, "--max-calls", "-1"], "0 or more"),
        (["--max-calls", "5"], "--max-calls needs --judge"),
        (["--dry-run"], "--dry-run needs --judge"),
    ],
)
def test_a_mistake_in_the_options_is_named(options, message):
    ended = command("audit", "examples/company/claims.csv", *options)
    assert ended.code == 2
    assert message in ended.err


def test_a_made_up_number_is_as_often_the_smaller_as_the_larger(scripted):
    def smaller(request):
        first, second = (int(line[4:8]) for line in text_of(request).split("\n")[1:3])
        return completion("A" if first < second else "B")

    scripted.script = smaller
    claims = [*people("staff", lambda n: 1000 + 7 * n, 200), claim("person 0", "staff", 1001)]
    config = {"predicates": {"staff": {"values": "one", "type": "number"}}}
    assert kgguard.audit(claims, config=config, judge=NAME).summary["judge"]["cases"] == {
        "no weight": 1
    }


def test_a_sets_true_member_and_its_false_one_are_shown_the_same_list():
    claims = people("tag", lambda n: f"tag {n}")
    claims += [claim("Cy", "tag", tags) | {"source": tags} for tags in ("red; tall", "red")]
    exam, _ = sent(claims, {"predicates": {"tag": {"values": "set"}}})
    assert {text.count("\n- ") for text in exam if "person" in text} == {2}


@pytest.mark.parametrize("named", [True, False])
def test_evidence_bears_out_half_of_the_false_facts_or_is_left_out(named):
    claims = [*people("seat", lambda n: f"{EX}Town_{n}", 100), claim("person 0", "seat", EX + "X")]
    for each in claims:
        each["evidence"] = f"In town {each['object'].rpartition('_')[2]}." if named else "There."
    exam, _ = sent(claims, {"predicates": {"seat": {"values": "one"}}})
    quotes = [{line.partition("evidence")[2] for line in t.split("\n")[1:3]} for t in exam]
    if named:
        assert 0.3 < sum(len(each) == 2 for each in quotes) / len(exam) < 0.7
    else:
        assert quotes == [{""}] * len(exam)


def test_values_that_would_look_alike_keep_their_full_names():
    pages = [f"https://{host}.example/index.html" for host in ("one", "other")]
    claims = people("page", lambda n: f"{EX}{n}.html") + [claim("Bo", "page", p) for p in pages]
    _, cases = sent(claims, {"predicates": {"page": {"values": "one"}}})
    assert f'A. "{pages[0]}"\nB. "{pages[1]}"' in cases[0]


def test_disjoint_types_are_asked_about_with_the_entitys_neighbourhood(tmp_path):
    rules, head = tmp_path / "rules.ttl", f"@prefix : <{EX}> .\n"
    rules.write_text(f"{head}:Person <http://www.w3.org/2002/07/owl#disjointWith> :Firm .")
    lines = [f":e{n} a :{('Person', 'Firm')[n % 2]} ." for n in range(60)]
    lines += [":x a :Person, :Firm .", *(f":x :knows :e{n} ." for n in range(20))]
    (tmp_path / "graph.ttl").write_text(head + "\n".join(lines))
    preview = kgguard.preview(tmp_path / "graph.ttl", rules=rules, judge=NAME)
    known, asked, *_ = preview.cases[0].text.split("\n")
    assert (known.count('"knows"'), asked) == (12, 'Which class does "x" belong to?')
    assert "Which class" in preview.exam[0].text
