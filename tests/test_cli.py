"""The command line, as a shell sees it."""

import csv
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics

import vlmetrics as vm
from vlmetrics.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"
DIGITS = str(EXAMPLES / "multiclass.csv")


def run(*arguments, **settings):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **settings)


def test_json_goes_to_standard_output_and_notes_do_not():
    result = run("confusion-matrix", DIGITS, "--normalize", "all", "--errors-only")
    assert result.stdout == vm.confusion_matrix(DIGITS, normalize="all", errors_only=True).to_json()
    assert "as actual" in result.stderr


def test_repeated_flags_and_standard_input(tmp_path):
    flags = ["--metric", "accuracy", "--metric", "F2=f_meas(beta=2)", "--average", "weighted"]
    run("metric-table", "-", *flags, "-o", tmp_path / "out.csv", input=Path(DIGITS).read_bytes())
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    frame = pd.read_csv(DIGITS)
    pair = frame["y_true"], frame["y_pred"]
    assert {row["metric"]: float(row["value"]) for row in rows} == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(*pair),
            "F2": metrics.fbeta_score(*pair, beta=2, average="weighted"),
        }
    )


def test_every_chart_is_a_command_with_help():
    charts = [name for name, value in vars(vm).items() if hasattr(value, "is_chart")]
    listed = run("--help").stdout
    for name in (each.replace("_", "-") for each in charts):
        assert name in listed
        assert "--output" in run(name, "--help").stdout


def test_a_host_takes_its_own_flags():
    result = run("roc-curve", "--host", "kibana", "--index", "scored", "--time-field", "")
    assert json.loads(result.stdout)["data"]["url"].keys() == {"%context%", "index", "body"}


def test_list_gives_names_and_formulas():
    assert (
        "recall, sens, sensitivity  [maximize; 0 to 1]\n      tp / (tp + fn)" in run("list").stdout
    )


def test_validate(tmp_path):
    path = tmp_path / "chart.json"
    run("roc-curve", DIGITS, "-o", path)
    assert run("validate", path).exit_code == 0
    for text, complaint in (('{"mark": "pie"}', "not valid Vega-Lite"), ("{", "not JSON")):
        path.write_text(text)
        result = run("validate", path)
        assert (result.exit_code, complaint in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([DIGITS, "--actual", "y_ture"], "Did you mean 'y_true'?"),
        ([DIGITS, "--metric", "acuracy"], "Did you mean 'accuracy'?"),
        (["absent.csv"], "does not exist"),
        ([], "Give one source"),
        ([DIGITS, "--host", "dvc"], "Give one source"),
        (["--host", "dvc", "--index", "a"], "--index needs --host kibana or opensearch"),
        (["--host", "dvc", "-o", "chart.png"], "Only DVC can draw"),
        ([DIGITS, "-o", "chart.gif"], "Cannot tell the format"),
        (["old.json"], "is the input file"),
    ],
)
def test_a_mistake_is_one_message_and_changes_no_file(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.json").write_text("kept")
    result = run("metric-table", "-o", "old.json", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.json": "kept"}
