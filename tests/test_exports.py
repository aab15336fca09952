"""What a spec turns into."""

import csv
import json
import logging
import subprocess
import sys
from pathlib import Path

import altair as alt
import pytest
import vl_convert

import vlmetrics as vm
from tests import predictions

ROWS = {"actual": ["=cat", "=cat", "-1", "-1"], "predicted": ["=cat", "-1", "-1", "-1"]}
EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="module")
def matrix():
    return vm.confusion_matrix({**ROWS, "secret": ["hidden"] * 4})


@pytest.mark.parametrize(
    ("extension", "start"),
    [("json", b"{"), ("HTML", b"<!DOC"), ("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")],
)
def test_the_extension_picks_the_format(extension, start, matrix, tmp_path):
    matrix.save(path := tmp_path / f"chart.{extension}")
    assert path.read_bytes().startswith(start)
    assert [*tmp_path.iterdir()] == [path]


def test_json_is_version_5_and_holds_only_the_columns_in_use(matrix):
    document = json.loads(matrix.to_json())
    assert document == matrix.to_dict()
    assert document["$schema"].endswith("/vega-lite/v5.json")
    assert [[*row] for row in document["data"]["values"]] == [["actual", "predicted"]] * 4


def test_editing_an_embedded_row_changes_the_picture():
    document = vm.metric_table(ROWS, metrics=["accuracy"]).to_dict()
    assert ">0.750<" in vl_convert.vegalite_to_svg(document)
    document["data"]["values"][0]["predicted"] = "-1"
    assert ">0.500<" in vl_convert.vegalite_to_svg(document)


def test_a_summary_is_the_same_bytes_in_every_process():
    options = {"positive": "malignant", "filters": ["segment"], "embed": "summary"}
    path = str(EXAMPLES / "binary.csv")
    script = f"import vlmetrics as vm; print(ascii(vm.report({path!r}, **{options}).to_json()))"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == ascii(vm.report(path, **options).to_json())


def test_a_curve_stays_small_at_any_size():
    frame = predictions.binary(200_000, decimals=9).query("model == 'new'")
    for chart in (vm.roc_curve, vm.pr_curve, vm.det_curve, vm.lift_curve, vm.calibration_curve):
        spec = chart(frame)
        assert len(spec.to_json()) < 200_000
        assert not spec.holds_rows


def test_labels_stay_text_in_a_spreadsheet(matrix):
    rows = list(csv.DictReader(matrix.render("csv").decode().splitlines()))
    assert [(row["actual"], row["count"]) for row in rows] == [
        ("-1", "2"),
        ("-1", "0"),
        ("'=cat", "1"),
        ("'=cat", "1"),
    ]


def test_altair_charts_compose(matrix):
    explorer = vm.threshold_explorer(predictions.binary(60)).to_altair()
    table = vm.metric_table(ROWS, metrics=["accuracy"]).to_altair()
    own = alt.Chart(alt.Data(values=[{"word": "ours"}])).mark_text().encode(text="word:N")
    page = (matrix.to_altair() | table | own) & explorer
    picture = vl_convert.vegalite_to_svg(page.to_dict(validate=False))
    for text in (">50.0%<", ">0.750<", ">ours<", "cheapest at"):
        assert text in picture
    assert "hconcat" in (table | own).to_dict()


def test_a_notebook_gets_the_spec_and_a_picture(matrix):
    bundle = matrix._repr_mimebundle_()
    assert bundle["application/vnd.vegalite.v5+json"] == matrix.to_dict()
    assert "50.0%" in bundle["image/svg+xml"]


def test_the_editor_link(matrix):
    assert matrix.editor_url().startswith("https://vega.github.io/editor/#/url/vega-lite/N4Ig")


@pytest.mark.parametrize("name", ["binary", "multiclass", "regression"])
def test_a_report_of_each_sample_is_a_small_page(name):
    options = {"positive": "malignant"} if name == "binary" else {}
    spec = vm.report(EXAMPLES / f"{name}.csv", **options)
    assert len(spec.render("html")) < 1_500_000
    assert spec.to_dict()["title"].lower().startswith(name.replace("multiclass", "classif"))


def test_values_say_which_follow_the_slider():
    frame = {"actual": [1, 1, 0], "predicted": [1, 0, 0], "score": [0.9, 0.3, 0.1]}
    rows = vm.report(frame).values(threshold=0.2)
    recalls = {row.get("threshold"): row["value"] for row in rows if row.get("metric") == "recall"}
    assert recalls == {None: 0.5, 0.2: 1}


def test_pages_and_fragments_hold_the_scripts_once(matrix, browser, tmp_path):
    table = vm.metric_table(ROWS, metrics=["accuracy"])
    vm.save_page([matrix, table], tmp_path / "page.html", title="<b>Two</b>")
    fragments = matrix.to_html(fragment=True) + table.to_html(fragment=True, scripts=False)
    (tmp_path / "own.html").write_text(f"<meta charset=utf-8>{fragments}", encoding="utf-8")
    for name in ("page.html", "own.html"):
        page = browser.open(tmp_path / name)
        page.raw.get_by_text("0.750", exact=True).wait_for()
        assert "50.0%" in page.texts()
        assert (page.problems, page.raw.locator("b").count()) == ([], 0)
        assert (tmp_path / name).stat().st_size < 1.2 * len(matrix.to_html())


@pytest.mark.parametrize(("embed", "warned"), [("auto", True), ("summary", False)])
def test_saving_says_when_a_file_holds_rows(embed, warned, tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        vm.confusion_matrix(ROWS, embed=embed).save(tmp_path / "chart.json")
    assert ("row-level data" in caplog.text) == warned
