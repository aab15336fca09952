"""Untidy files give the clean file's result, or an error that names the cause."""

import gzip
import io
import json
import sys

import polars as pl
import pytest
import xlsxwriter

from vlmetrics.data.file import File
from vlmetrics.data.files import delimited, open_table
from vlmetrics.errors import InputError

CLEAN = "y,group,p\ncat,01,0.25\ndog,NA,0.5\ncat,,1\n"
ROWS = [("cat", "01", 0.25), ("dog", "NA", 0.5), ("cat", None, 1.0)]
FRAME = pl.DataFrame(ROWS, schema=["y", "group", "p"], orient="row")
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def write(tmp_path):
    def write(content, name="preds.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def load(path, labels=("y", "group"), numbers=("p",), **options):
    return open_table(File(path, **options)).load(labels, numbers).collect().rows()


def scores(path, **options):
    return [p for (p,) in load(path, labels=[], **options)]


def saved(method, frame=FRAME):
    buffer = io.BytesIO()
    getattr(frame, method)(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return buffer.getvalue()


UNTIDY = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"').replace("0.5", '"0,5"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no final line end": CLEAN.strip(),
    "empty lines": "\n\n" + CLEAN.replace("\n", "\n\n"),
    "line of spaces": CLEAN.replace("dog", "   \ndog"),
    "bare separators": ";;\n" + SEMICOLONS + ";;\n;;;;\n",
    "title": "Predictions\n" + CLEAN,
    "title with a comma": "Predictions, March\n\n" + SEMICOLONS,
    "padded title": "Predictions,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-03-01\nBy,Ann\n" + CLEAN,
    "group names": "Labels,,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "index": ",y,group,p\n0,cat,01,0.25\n1,dog,NA,0.5\n2,cat,,1\n",
    "two indexes": ",,y,group,p\n0,0,cat,01,0.25\n0,1,dog,NA,0.5\n1,0,cat,,1\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace("y,group,p", " y ,group\u00a0, p").replace("0.5", " 0.5 "),
    "all quoted": '"y","group","p"\n"cat","01","0.25"\n"dog","NA","0.5"\n"cat","","1"\n',
    "spaces round quotes": 'y, "group", p\n"cat" , "01", 0.25\ndog, "NA", 0.5\ncat, "", 1\n',
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_text_gives_the_clean_result(write, kind):
    path = write(UNTIDY[kind])
    assert open_table(File(path)).columns == ["y", "group", "p"]
    assert load(path) == ROWS


FORMATS = {
    "a.CSV": CLEAN.encode(),
    "a.parquet": saved("write_parquet"),
    "a.parquet.gz": gzip.compress(saved("write_parquet")),
    "a.arrow": saved("write_ipc"),
    "a.arrows": saved("write_ipc_stream"),
    "a.json": saved("write_json"),
    "a.jsonl": saved("write_ndjson"),
    "columns.json": json.dumps(FRAME.to_dict(as_series=False)).encode("utf-16"),
    "indexed.json": json.dumps({c.name: dict(enumerate(c)) for c in FRAME}).encode(),
    "split.json": json.dumps({"columns": FRAME.columns, "data": ROWS}).encode(),
    "wrapped.json": json.dumps({"run": 1, "data": FRAME.to_dicts()}, indent=2).encode(),
    "a.xlsx": workbook(data=[["Title"], [], ["y ", "group", "p"], ROWS[0], [], *ROWS[1:]], b=[]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_from_a_file_a_glob_and_standard_input(write, monkeypatch, name):
    path = write(FORMATS[name], f"run [1]/1-{name}")
    assert load(path) == ROWS
    write(FORMATS[name], f"run [1]/2-{name}")
    assert load(path.with_name(f"*-{name}")) == ROWS * 2
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMATS[name])))
    assert load("-") == ROWS


@pytest.mark.parametrize(("encoding", "label"), [("cp1252", "très négatif"), ("shift_jis", "陽性")])
def test_a_legacy_encoding_is_detected_and_noted(write, encoding, label):
    table = open_table(File(write(CLEAN.replace("cat", label).encode(encoding))))
    assert table.load(["y"], []).collect()["y"][0] == label
    assert "`encoding`" in table.notes[0]


def test_the_only_accent_may_be_in_the_last_row(write):
    assert load(write(CLEAN + "cat,1,0.5\n" * 30_000 + "bénin,1,0.5\n"))[-1][0] == "bénin"


def test_options_override_detection(write):
    path = write("y:p\n犬:1,234\n".encode("shift_jis"))
    assert load(path, ["y"], encoding="shift_jis", separator=":", decimal=",") == [("犬", 1.234)]
    assert load(write(UNTIDY["tabs"]), separator="tab") == ROWS


@pytest.mark.parametrize(
    ("cell", "label"),
    [('5" disk', '5" disk'), ('"a\nb"', "a\nb"), ('"a,""b"""', 'a,"b"'), ('"1,2"', "1,2")],
)
def test_labels_stay_as_typed(write, cell, label):
    assert load(write(f"y,p\n{cell},1\nb,\n"), ["y"]) == [(label, 1), ("b", None)]


def test_labels_in_a_decimal_comma_file_get_points(write):
    path = write("y;p\n1,0;0,5\na,b;1,234\n")
    assert load(path, ["y"]) == [("1.0", 0.5), ("a,b", 1.234)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["", "NA", "n/a", "NaN", "null", "#N/A", "None", " "], [None] * 8),
        (["1E-3", "+2", ".5", "−1", "\uff11\uff12", "inf"], [0.001, 2, 0.5, -1, 12, float("inf")]),
        (["1,234.5", "1,234", "1,234,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "1,5E-1"], [1234.5, 1234, 0.15]),
        (["1\u00a0234,5", "1'234"], [1234.5, 1234]),
        (["1.234", "5"], [1.234, 5]),
    ],
)
def test_spellings_of_numbers(write, cells, expected):
    assert scores(write("y\tp\n" + "".join(f"a\t{cell}\n" for cell in cells))) == expected


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ('y,p\na,"1,234"\n', 1234, 1.234),
        ("y;p\na;1.234\n", 1.234, 1234),
        ("y;p\n0,5;1.234\n", 1.234, 1234),
    ],
)
def test_an_ambiguous_number_needs_the_option(write, text, point, comma):
    path = write(text)
    with pytest.raises(InputError, match=r"line 2: '1.234' in column 'p'.*`decimal`"):
        scores(path)
    assert (scores(path, decimal="."), scores(path, decimal=",")) == ([point], [comma])


FAULTS = [
    ("a.csv", CLEAN + "cat,1\n", "line 5: the row has 2 cells"),
    ("a.csv", CLEAN + "cat,1,2,3\n", "line 5: the row has 4 cells"),
    ("a.csv", CLEAN + '"a,b",1\n', "line 5: the row has 2 cells"),
    ("a.csv", "y,group,p\n1,cat,a,0.5\n2,dog,a,0.5\n", "line 2: the row has 4 cells"),
    ("a.csv", CLEAN + 'cat,1,"2\ndog,1,3\n', "line 5: .*quotation mark"),
    ("a.csv", "Title\n\ny,p, p\na,1,2\n", "line 3: .* 2 columns called 'p'"),
    ("a.csv", CLEAN + CLEAN, "line 5: the header appears again"),
    ("a.csv", CLEAN + "Total,,1.75\n", "line 5: .*totals"),
    ("a.csv", f'Title\n{CLEAN}\n"a\nb",1,2\na,1,about 3\n', "line 9: 'about 3' in column 'p'"),
    ("a.csv", f"sep=;\n{SEMICOLONS}a;1;#DIV/0!\n", "line 6: '#DIV/0!' in column 'p'"),
    ("a.csv", CLEAN + "a,1,35%\n", "'35%' in column 'p' is not a number"),
    ("a.csv", CLEAN + "a,1,1.2.3\n", "'1.2.3' in column 'p' is not a number"),
    ("a.csv", "", "is empty"),
    ("a.csv", " \n\n", "is empty"),
    ("a.csv", ",,\n,,\n", "is empty"),
    ("a.csv", bytes(range(256)), "is not CSV"),
    ("a.csv.gz", UNTIDY["gzip"][:-9], "damaged gzip"),
    ("a.parquet", FORMATS["a.parquet"][:-9], "damaged"),
    ("a.parquet", CLEAN, "another format"),
    ("a.parquet", saved("write_parquet", FRAME.with_columns(p="y")), "row 1: 'cat' in column 'p'"),
    ("a.arrow", FORMATS["a.arrow"][:-9], "damaged"),
    ("a.xlsx", FORMATS["a.xlsx"][:-99], "not a readable workbook"),
    ("a.xlsx", workbook(a=[]), "is empty"),
    ("a.xlsx", workbook(a=[[], FRAME.columns, [], ["a", 1, "x"]]), "row 4: 'x' in column 'p'"),
    ("a.xlsx", workbook(a=[["y", "y"], [1, 2]]), "row 1: .* 2 columns called 'y'"),
    ("a.json", '[{"y": 1},\n{"y": }]', "line 2: not valid JSON"),
    ("a.json", r'[{"y": "\ud800"}]', "half of a Unicode escape"),
    ("a.json", "[]", "no records"),
    ("a.json", "[1]", "record 1: expected a record"),
    ("a.json", '{"y": [1], "p": [1, 2]}', "differ in length"),
    ("a.jsonl", '{"y": 1}\n{"y": 1, "y": 2}', "line 2: .*'y' more than once"),
    ("a.jsonl", '{"y": 1, "group": 1}\n\n{"p": "x"}', "line 3: 'x' in column 'p'"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_a_fault_is_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        load(write(content, name))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "Unknown `encoding`"),
        ({"encoding": "ascii"}, "line 3: the text is not ascii"),
        ({"separator": ";;"}, "`separator` must be one character"),
        ({"decimal": "x"}, "Unknown decimal"),
    ],
)
def test_a_wrong_option_is_named(write, options, message):
    with pytest.raises(InputError, match=message):
        load(write(CLEAN.replace("dog", "é")), **options)


@pytest.mark.parametrize(
    ("name", "message"), [("a.csv", "does not exist"), ("*.csv", "No file"), ("", "directory")]
)
def test_a_wrong_path_is_named(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path / name)


@pytest.mark.parametrize(("text", "expected"), [("y,p\n", []), ("p\n1\n\n2\n", [1, 2])])
def test_no_rows_or_one_column(write, text, expected):
    assert scores(write(text)) == expected


def test_parts_may_differ_in_order_and_type_but_not_in_columns(write):
    parts = write('[{"y": true, "p": 1}]', "1.json").with_name("*.json")
    write('[{"p": 0.5, "y": 2}]', "2.json")
    assert load(parts, ["y"]) == [("true", 1), ("2", 0.5)]
    write('[{"y": 1, "q": 1}]', "3.json")
    with pytest.raises(InputError, match=r"3\.json differ .* 'p', 'q'"):
        load(parts, ["y"])


def test_sheets(write):
    path = write(workbook(notes=[["Read me"]], test=[FRAME.columns, *ROWS]), "a.xlsx")
    assert load(path, sheet="test") == ROWS
    with pytest.raises(InputError, match=r"'notes', 'test'.*`sheet`"):
        load(path)
    with pytest.raises(InputError, match="Did you mean 'test'"):
        load(path, sheet="Test")


def test_a_workbook_keeps_every_digit(write):
    rows = [["y", "p"], [1, 0.1234567890123456], [True, 1e-12], [1e-12, 1.234], ["01", "0,5"]]
    assert load(write(workbook(a=rows), "a.xlsx"), ["y"], decimal=",") == [
        ("1", 0.1234567890123456),
        ("true", 1e-12),
        ("1e-12", 1.234),
        ("01", 0.5),
    ]


def test_json_keeps_types_unless_they_mix(write):
    text = '{"a": 1, "b": true, "c": 1, "p": NaN}\n{"a": 2, "b": false, "c": "x", "p": "0.5"}'
    assert load(write(text, "a.jsonl"), "abc") == [(1, True, "1", None), (2, False, "x", 0.5)]


@pytest.mark.parametrize("method", ["write_parquet", "write_ipc"])
def test_columnar_files_stay_lazy_and_typed(write, method):
    content = saved(method, pl.DataFrame({"y": [1, 2], "p": [float("nan"), 1], "w": ["1", "NA"]}))
    write(content, "1.data")
    frame = open_table(File(write(content, "2.data").with_name("*"))).load(["y"], ["p", "w"])
    assert "SCAN" in frame.explain()
    assert frame.collect().rows() == [(1, None, 1), (2, 1, None)] * 2


@pytest.mark.parametrize("kind", ["clean", "all quoted", "trailing separator", "empty lines"])
def test_regular_files_are_not_read_row_by_row(write, monkeypatch, kind):
    monkeypatch.delattr(delimited, "_parse_by_row")
    assert load(write(UNTIDY[kind])) == ROWS


def test_a_file_is_parsed_once(write):
    path = write(CLEAN)
    table = open_table(File(path))
    path.unlink()
    with pytest.raises(InputError):
        table.load([], ["y"])
    assert table.load(["y", "group"], ["p"]).collect().rows() == ROWS
