import gzip
import re
from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest
from xlsxwriter import Workbook

from kgguard.claims import SCHEMA
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.tables import read_frame, read_table

HEADER = "subject,predicate,object\n"
CLEAN = [(1, "Zoë", "livesIn", "A Coruña", "2011-04-13"), (2, "Bo", "postcode", "02134", None)]
ROWS = [
    ["subject", "predicate", "object", "valid_from"],
    ["Zoë", "livesIn", "A Coruña", "2011-04-13"],
    ["Bo", "postcode", "02134", ""],
]


def text(separator=",", newline="\n"):
    return "".join(separator.join(row) + newline for row in ROWS)


def claims(table, *more):
    assert table.claims.schema == SCHEMA
    return table.claims.select("row", "subject", "predicate", "object", *more).rows()


@pytest.fixture
def read(tmp_path):
    def read(data, name="t.csv", **settings):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_table(tmp_path / name, Config(**settings))

    return read


SAVED_AS = {
    "plain": text(),
    "semicolons": text(";", "\r\n"),
    "tabs": text("\t", "\r"),
    "pipes": text("|"),
    "padded": text(", "),
    "declared": "sep=:\n" + text(":"),
    "title": "People, places, and more\n\n" + text(";"),
    "empty rows": "\n" + text(",", "\n,,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in text().splitlines()),
    "headers": text().replace("subject", " SUBJECT ").replace("valid_from", "validFrom"),
    "header twice": text().replace("Bo,", "subject,predicate,object,valid_from\n Bo ,"),
    "short row": text().replace("02134,", "02134"),
    "day first": text().replace("2011-04-13", "13/04/2011"),
    "gzip": gzip.compress(text().encode()),
    **{name: text().encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    assert claims(read(SAVED_AS[way]), "valid_from") == CLEAN


@pytest.mark.parametrize(
    ("before", "word", "encoding"),
    [
        (0, "北京", "utf-8"),
        (30_000, "é", "utf-8"),
        (30_000, "café crème", "cp1252"),
        (0, "“Søren” €5", "cp1252"),
        (0, "Москва столица России", "cp1251"),
    ],
)
def test_encodings(read, before, word, encoding):
    table = read((HEADER + "ana,likes,tea\n" * before + f"a,b,{word}\n").encode(encoding))
    assert table.claims["object"][-1] == word
    assert bool(table.notes) == (encoding != "utf-8")


def test_cells_are_text_as_written(read):
    cells = ["02134", "2134", "NA", "1.10", "", " x ", '5" disk', '6" disk', "x" * 200_000]
    table = read(HEADER + "".join(f"a,b,{cell}\n" for cell in cells))
    assert table.claims["object"].to_list() == cells


def test_quotes_in_tsv_are_text_where_they_cannot_be_quoting(read):
    table = read('a\tb\t"Weird Al" Yankovic\nc\td\t"Heroes\ne\tf\tg"\n', "t.tsv")
    assert table.claims["object"].to_list() == ['"Weird Al" Yankovic', '"Heroes', 'g"']


def test_whatever_is_skipped_or_merged_is_in_a_note(read):
    notes = read('My data\nsubject,predicate,object,colour\na,b,"c\nd,e,f",red\n').notes
    assert [re.search("My data|colour|stray quote", note)[0] for note in notes] == [
        "My data",
        "colour",
        "stray quote",
    ]


def test_a_header_alone_has_a_note(read):
    [note] = read(HEADER).notes
    assert note.endswith("t.csv: it has no data rows.")


def test_three_columns_need_no_header(read):
    table = read("a\tb\tParis, Texas, USA\ne1\ttype\t\n", "t.txt")
    assert claims(table) == [(1, "a", "b", "Paris, Texas, USA"), (2, "e1", "type", "")]
    assert "no header" in table.notes[0]


def test_mapped_headers_outrank_the_usual_ones(read):
    columns = {"subject": "source", "predicate": "Relation", "object": "target"}
    table = read("source,relation,target\na,b,c\n", columns=columns)
    assert claims(table, "source") == [(1, "a", "b", "c", None)]
    with pytest.raises(InputError, match=r"t\.csv:1: no column is headed 'since'"):
        read(HEADER + "a,b,c\n", columns={"valid_from": "since"})


RECORD = '{"subject": "a", "predicate": "b", "object": "c"}\n'


@pytest.mark.parametrize(
    ("name", "data", "line", "cause"),
    [
        ("t.csv", "", 1, "empty"),
        ("t.csv", "\ufeff", 1, "empty"),
        ("t.csv", ",,\n", 1, "empty"),
        ("t.csv", "a b c\n", 1, "separated by"),
        ("t.csv", "head,relation,tail\na,b,c\n", 1, "--column subject=NAME"),
        ("t.csv", "Title\nEntity ID;Attribute;Value\na;b;c\n", 2, "--column subject=NAME"),
        ("t.csv", "id,valid_from,valid_to\na,1990,1991\n", 1, "--column subject=NAME"),
        ("t.csv", "subject,predicate,value\na,b,c\n", 1, "--column object=NAME"),
        ("t.csv", "a,b,c,d\n", 1, "--column"),
        ("t.csv", "subject,predicate,object,Object\n", 1, "more than one column"),
        ("t.csv", HEADER + 'a,b,"two\nlines"\n\n ,b,c\n', 5, "no subject"),
        ("t.csv", HEADER + "a,,c\n", 2, "no predicate"),
        ("t.csv", "sep=,\n" + HEADER + "a,b\n", 3, "lacks a cell"),
        ("t.csv", HEADER + "a,b,c\na,b,Paris, Texas\n", 3, "' Texas' is outside"),
        ("t.csv", HEADER + 'a,b,"open\na,b,c\n', 2, "quote"),
        ("t.csv", HEADER + 'a,b,"open\na,b,"c"\n', 2, "quote"),
        ("t.csv", text() + "\na,b,c,soon\n", 5, "valid_from 'soon'"),
        ("t.csv.gz", gzip.compress(HEADER.encode(), mtime=0)[:-6], 2, "gzip"),
        ("t.jsonl", RECORD + "\n" + RECORD[:20], 3, "broken JSON"),
        ("t.jsonl", RECORD + RECORD.replace('"c"', '["c"]'), 2, "list or a mapping"),
        ("t.jsonl", RECORD + RECORD.replace('"c"', '1, "object": 2'), 2, "twice"),
        ("t.jsonl", RECORD + RECORD.replace(', "object": "c"', ""), 2, "lacks a cell"),
        ("t.jsonl", RECORD.replace('"c"', r'"\ud800"'), 1, "half of a character"),
        ("t.jsonl", f"[{RECORD.strip()}]", 1, "one object"),
        ("t.jsonl", f"[\n{RECORD}]", 1, "one object"),
        ("t.xlsx", HEADER, 1, "not a readable xlsx"),
        ("t.parquet", HEADER, 1, "not a readable Parquet"),
    ],
)
def test_a_bad_table_gives_its_file_and_line(read, name, data, line, cause):
    with pytest.raises(InputError, match=rf"\A\S*{re.escape(name)}:{line}: .*{cause}.*\Z"):
        read(data, name)


def test_json_numbers_stay_as_written(read):
    values = ["1.10", "12345678901234567890123", "1e3", "true", "null", '"null"']
    table = read("".join(RECORD.replace('"c"', value) for value in values), "t.ndjson")
    assert table.claims["object"].to_list() == [*values[:4], "", "null"]


def test_a_workbook_gives_every_sheet_that_has_the_header(tmp_path):
    path = tmp_path / "t.xlsx"
    with Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("About").write_row(0, 0, ["Made", "by", "us"])
        first, second = book.add_worksheet("First"), book.add_worksheet("Second")
        first.write_row(2, 1, ROWS[0])
        first.merge_range(3, 1, 4, 1, "Ana")
        first.write_row(3, 2, ["born", datetime(1990, 6, 4), 1990.0])
        first.write_row(4, 2, ["height", 1.7, datetime(2011, 4, 3, 18, 20)])
        second.write_row(0, 0, ["Object", "Predicate", "Subject"])
        second.write_row(1, 0, ["02134", "postcode", 7])
    table = read_table(path, Config())
    assert claims(table, "valid_from") == [
        (1, "Ana", "born", "1990-06-04", "1990"),
        (2, "Ana", "height", "1.7", "2011-04-03T18:20:00"),
        (3, "7", "postcode", "02134", None),
    ]
    assert "'About'" in table.notes[0]


TYPED = {
    "subject": [7, 8],
    "predicate": ["born", "born"],
    "object": [1990.0, float("nan")],
    "valid_from": [datetime(2011, 4, 3), datetime(2011, 4, 3, 18, 20)],
    "valid_to": [date(2012, 1, 1), None],
    "confidence": [0.9, None],
}


@pytest.mark.parametrize(
    "make",
    [
        pl.DataFrame,
        pl.LazyFrame,
        pd.DataFrame,
        lambda data: pd.DataFrame(data).convert_dtypes(),
        lambda data: pd.DataFrame(data).astype({"predicate": "category"}).set_index("subject"),
        lambda data: pl.DataFrame(data).to_dicts(),
    ],
)
def test_typed_cells_become_text(make):
    assert claims(read_frame(make(TYPED), Config()), "valid_from", "valid_to", "confidence") == [
        (1, "7", "born", "1990", "2011-04-03", "2012-01-01", 0.9),
        (2, "8", "born", "", "2011-04-03T18:20:00", None, None),
    ]


def test_frames_with_mixed_types_no_header_or_no_rows():
    mixed = pd.DataFrame([("a", "b", 1990.0), ("a", "b", "x"), ("a", "b", date(1990, 6, 4))])
    assert read_frame(mixed, Config()).claims["object"].to_list() == ["1990", "x", "1990-06-04"]
    assert claims(read_frame([], Config())) == []


def test_a_nested_cell_in_a_frame_is_refused():
    frame = pl.DataFrame({"subject": "a", "predicate": "b", "object": [None, ["c"]]})
    with pytest.raises(InputError, match=r"^data frame:2: the object is a list"):
        read_frame(frame, Config())
