import io
import json
import random
import zipfile
from datetime import date

import polars as pl
import pytest

from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.input import EDITS, Cleaning
from kgguard.formats.tables import (
    SUFFIXES,
    read_frame,
    read_table,
    write_for_spreadsheet,
    write_frame,
    write_table,
)

CLOSED = {"status": "superseded", "valid_to": "2024-03-01", "closed": True}


def cleaning(table, *edits):
    """As an audit's folder gives it back: through Parquet and JSON."""
    saved = io.BytesIO()
    table.original.write_parquet(saved)
    rows = [{"drop": False, "closed": False} | edit for edit in edits]
    layout = json.loads(json.dumps(table.layout))
    return Cleaning(pl.read_parquet(saved.getvalue()), layout, pl.DataFrame(rows, EDITS))


@pytest.fixture
def given(tmp_path):
    def given(text, *edits, name="in.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return cleaning(read_table(tmp_path / name, Config()), *edits)

    return given


@pytest.fixture
def export(tmp_path):
    def export(*cleanings, name="out.csv"):
        write_table(cleanings, tmp_path / name)
        return (tmp_path / name).read_bytes().decode()

    return export


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".csv", ';Subject;predicate;object;x;x;validFrom\r\n0; a ;b;"1;2";=1;;13/04/2011\r\n'),
        (".csv", "\ufeffsubject,predicate,object,^x$,*\nZoë,b,,1,2\n"),
        (".txt", 'a\tb\t"Weird Al" Yankovic\n'),
        (".jsonl", '{"subject":7,"predicate":"é","object":1.10,"x":{"y":[1.0,null,"2"]}}\n'),
        (".jsonl", '{"subject":"a","predicate":"b","object":null,"x":true}\n' * 2),
    ],
)
def test_without_edits_nothing_changes(given, export, suffix, text):
    assert export(given(text, name="in" + suffix), name="out" + suffix) == text


@pytest.mark.parametrize("name", [f"t{suffix}{gz}" for suffix in SUFFIXES for gz in ("", ".gz")])
def test_any_text_reads_back(tmp_path, name):
    pieces = [*"\"',;|\t\n\r `=é北\\", "co-gründer_für", r"\u0060", "_x0041_", "<r>", "</r>", "01"]
    choose = random.Random(name).choices
    texts = ["".join(choose(pieces, k=length % 5)) for length in range(200)]
    texts += ["<r><t>_x0041_\r&</t></r>", "=1+1", "http://example.org", "1e5"]
    records = [{"subject": "a", "predicate": f"p{text}p", "object": text} for text in texts]
    table = read_frame(records, Config())
    write_table([cleaning(table)], tmp_path / name)
    assert read_table(tmp_path / name, Config()).claims.rows() == table.claims.rows()


def test_edits_are_applied_and_later_cleared(given, export, tmp_path):
    text = "subject,predicate,object\na,p,1\n\nb,p,2\nc,p,3\nd,p,x; y\n"
    edits = [{"row": 1, **CLOSED}, {"row": 2, "drop": True}, {"row": 3, "status": "disputed"}]
    assert export(given(text, *edits, {"row": 4, "object": "x"})) == (
        "subject,predicate,object,valid_to,kgguard_status,kgguard_inferred_end\n"
        "a,p,1,2024-03-01,superseded,2024-03-01\nc,p,3,,disputed,\nd,p,x,,,\n"
    )
    again = read_table(tmp_path / "out.csv", Config())
    assert again.notes == ()
    assert again.claims.select("valid_to", "cleaned").rows() == [
        (None, False),
        (None, True),
        (None, False),
    ]
    assert export(cleaning(again)) == "subject,predicate,object,valid_to\na,p,1,\nc,p,3,\nd,p,x,\n"


def test_an_inferred_end_that_a_person_changed_is_a_claim(given, export):
    text = "subject,predicate,object,valid_to,kgguard_inferred_end\na,p,1,2023,2024\n"
    assert export(given(text)) == "subject,predicate,object,valid_to\na,p,1,2023\n"


def test_a_headerless_file_gets_a_header_only_when_it_needs_one(given, export):
    text = "a,p,1\nsource,type,target\n"
    assert export(given(text, {"row": 2, "drop": True})) == "a,p,1\n"
    assert export(given(text, {"row": 1, "drop": True})).startswith("subject,")
    assert export(given(text, {"row": 1, "status": "disputed"})).startswith("subject,")


def test_json_keeps_its_types_and_its_absent_keys(given, export):
    first = '{"subject":"a","predicate":"p","object":1.50,"valid_to":%s}\n'
    second = '{"subject":"b","predicate":"p","object":"2"%s}\n'
    edits = [{"row": 1, "valid_to": "2014"}, {"row": 2, "status": "disputed"}]
    source = given(first % 2015 + second % "", *edits, name="in.jsonl")
    assert (
        export(source, name="out.jsonl") == first % 2014 + second % ',"kgguard_status":"disputed"'
    )


@pytest.mark.parametrize(("end", "cell"), [("2024-03-01", date(2024, 3, 1)), ("2024", "2024")])
def test_parquet_keeps_a_type_that_the_new_cell_fits(tmp_path, end, cell):
    frame = pl.DataFrame({"subject": 7, "predicate": "p", "object": 1.5, "tags": [["x"]]})
    path = tmp_path / "t.parquet"
    frame.with_columns(valid_to=pl.lit(None, pl.Date)).write_parquet(path)
    write_table([cleaning(read_table(path, Config()), {"row": 1, **CLOSED, "valid_to": end})], path)
    assert pl.read_parquet(path).row(0) == (7, "p", 1.5, ["x"], cell, "superseded", end)
    assert read_table(path, Config()).claims["valid_to"].to_list() == [None]


def test_inputs_are_joined_on_their_claim_columns(given, export):
    first = given("Subject;Predicate;Object;x\na;p;1;y\n")
    second = given('{"object":2,"source":"s","subject":"b","predicate":"p"}', name="in.jsonl")
    assert export(first, second) == "Subject,Predicate,Object,x,source\na,p,1,y,\nb,p,2,,s\n"


@pytest.mark.parametrize(
    ("objects", "exported"),
    [
        (["13/04/2011", "03/04/2011"], ["2011-04-03"]),
        (["13/04/2011", "03/04/2011", "14/04/2011"], ["03/04/2011", "14/04/2011"]),
        (["2,5", "1,234", "1.234"], ["1.234", "1234"]),
        (["2.5", "1,234"], ["1234"]),
    ],
)
def test_cells_are_respelled_when_the_row_that_showed_their_reading_goes(
    given, export, objects, exported
):
    source = given("".join(f"a;p;{text}\n" for text in objects), {"row": 1, "drop": True})
    assert export(source) == "".join(f"a;p;{text}\n" for text in exported)


def test_inputs_with_opposite_conventions_keep_their_meanings(given, export):
    first = given("a;p;13/04/2011\na;p;03/04/2011\na;q;2,5\na;q;1,234\n")
    second = given("b;p;04/13/2011\nb;p;03/04/2011\nb;q;1.234\nb;q;2.5\n")
    assert [line[4:] for line in export(first, second).splitlines()] == [
        *("13/04/2011", "2011-04-03", "2,5", "01.234"),
        *("04/13/2011", "2011-03-04", "01.234", "2.5"),
    ]


def test_xlsx_has_no_formulas_and_refuses_what_does_not_fit(tmp_path):
    path = tmp_path / "t.xlsx"
    write_frame(pl.DataFrame({"=a": ["=1+1", "{=1+1}"]}), path)
    with zipfile.ZipFile(path) as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
    for frame in (pl.DataFrame({"a": ["x" * 40_000]}), pl.select(a=pl.repeat("x", 2**20))):
        with pytest.raises(InputError, match="fit an xlsx"):
            write_frame(frame, path)


def test_a_spreadsheet_runs_nothing(tmp_path):
    formulas = ["=1+1", "+1", "@SUM(A1)", "-1+cmd", " =1", "\tx", "-"]
    harmless = ["-1.5", "-0043-03-15", "--06-04", "a=b", None]
    path = tmp_path / "t.csv"
    write_for_spreadsheet(pl.DataFrame({"=a": formulas + harmless, "n": -1}), path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf'=a,n\n'=1+1,-1\n")
    assert pl.read_csv(path)["'=a"].to_list() == ["'" + text for text in formulas] + harmless
