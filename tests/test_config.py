import pytest

from kgguard import ConfigError
from kgguard.config_file import read_config
from kgguard.rulebook import match_rules


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text):
        (tmp_path / "k.toml").write_text(text, encoding="utf-8")
        return read_config((tmp_path / "k.toml").relative_to(tmp_path))

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("treshold = 0.9", "k.toml:1: treshold is not a known key; did you mean threshold?"),
        ("# type = 1\n[predicates.a]\ntype = 'date'\n[predicates.b]\ntype = 'x'", "k.toml:5: "),
        ("[predicates.a]\r\nvalues = 'two'", "k.toml:2: predicates.a.values must be one of"),
        ("[predicates.a]\nvalues = 0", "must be one of"),
        ("[predicates.a]\nvalues = true", "must be one of"),
        ("[predicates.a]\nbefore = [1]", "must be a list of texts"),
        ("[predicates.a]\nbefore = ['a']", "names the predicate itself"),
        ("[predicates.a]\nlatest_wins = true", 'needs values or subjects = "one-at-a-time"'),
        ("[predicates.a]\ntype = 'number'\ntolerance = '5m'", "k.toml:3: "),
        ("[predicates.a]\nmin = 3\nmax = 2", "is above max"),
        ("[predicates.a]\ntype = 'date'\nmin = 'soon'", "must be a date, not 'soon'"),
        ("[sources.a]\ntrust = 99", "k.toml:2: sources.a.trust must be a number above 0"),
        ("threshold = 0.5", "must be a number above 0.5"),
        ("predicates = 3", "must be a table"),
        ("[aliases]\na = ['x']\nb = ['x']", "an alias of both"),
        ("\n[predicates.a\n", "k.toml:2: "),
    ],
)
def test_mistakes_name_their_line(config, text, message):
    with pytest.raises(ConfigError) as error:
        config(text)
    assert message in str(error.value)


def test_a_predicate_is_named_in_full_by_prefix_or_by_its_end(config):
    text = """\ufeff
        prefixes.ex = "http://example.org/"
        predicates."ex:a".values = "one"
        predicates."http://example.org/b".values = 2
        predicates.c.subjects = "one"
        predicates."ex:d".values = "one"
    """
    predicates = [f"http://example.org/{name}" for name in "abc"] + ["http://other.org/x#d"]
    rulebook = match_rules(config(text), predicates)
    assert [(rule.predicate, rule.text) for rule in rulebook.rules] == [
        ("http://example.org/a", "a: one value"),
        ("http://example.org/b", "b: at most 2 values"),
        ("http://example.org/c", "c: one subject"),
    ]
    assert [rule.text for rule in rulebook.unmatched] == ["ex:d: one value"]
