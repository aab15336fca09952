"""Every kind of data frame gives the numbers that scikit-learn gives."""

import os
import shutil
import tempfile

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import vlmetrics as vm
from tests import predictions
from tests.metrics import samples
from tests.metrics.answers import expected
from tests.metrics.reading import Chart, assert_close
from vlmetrics.data import progress, tables
from vlmetrics.data.runners import streamed

LAZY = ["streamed", "duckdb", pytest.param("spark", marks=pytest.mark.spark)]
ENGINES = ["pandas", "polars", "lazy", "pyarrow", *LAZY]
every_engine = pytest.mark.parametrize("convert", ENGINES, indirect=True)
every_lazy_engine = pytest.mark.parametrize("convert", LAZY, indirect=True)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Java is not on PATH")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def convert(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(tables, "IN_MEMORY_CELLS", 0)
        monkeypatch.setattr(streamed, "BATCH_CELLS", 300)
    if request.param == "spark":
        session = request.getfixturevalue("spark")
        return lambda frame: session.createDataFrame(pa.Table.from_pandas(frame))
    return {
        "pandas": lambda frame: frame,
        "polars": pl.from_pandas,
        "lazy": lambda frame: pl.from_pandas(frame).lazy(),
        "streamed": lambda frame: pl.from_pandas(frame).lazy(),
        "pyarrow": pa.Table.from_pandas,
        "duckdb": duckdb.connect().from_df,
    }[request.param]


def values(spec):
    return Chart(spec, None).values()


@every_engine
def test_binary_metrics_by_slice(convert):
    frame, names = samples.binary(), ["f1", "mcc", "roc_auc", "average_precision", "log_loss"]
    spec = vm.metric_table(
        convert(frame), metrics=names, by="region", weight="weight", embed="summary"
    )
    assert_close(values(spec), expected(frame, names, groups=["region"]))


@every_engine
def test_multiclass_metrics(convert):
    frame, names = samples.multiclass(classes=4), ["kap", "recall", "roc_auc", "brier_class"]
    spec = vm.metric_table(
        convert(frame), metrics=names, average="micro", weight="weight", embed="summary"
    )
    assert_close(values(spec), expected(frame, names, "micro"))


@every_engine
def test_regression_metrics_that_need_an_order(convert):
    frame = samples.unweighted(samples.regression())
    names = ["rmse", "r2", "median_absolute_error", "gini_coef", "mase"]
    dated = frame.assign(time=pd.date_range("2026-01-01", periods=len(frame)).date)
    shuffled = convert(dated.sample(frac=1, random_state=0).reset_index(drop=True))
    spec = vm.metric_table(shuffled, metrics=names, model="method", order="time", embed="summary")
    assert_close(values(spec), expected(frame, names, groups=["method"]))


@every_engine
@pytest.mark.parametrize("embed", ["rows", "summary"])
def test_awkward_columns_and_missing_values(convert, embed):
    columns = {"y.true": [True, False, True, None, True], "p hat": [1.0, 0.0, 0.0, 1.0, np.nan]}
    spec = vm.confusion_matrix(
        convert(pd.DataFrame(columns)), actual="y.true", predicted="p hat", embed=embed
    )
    counts = [(cell["actual"], cell["predicted"], cell["count"]) for cell in spec.values()]
    assert counts == [("0", "0", 1), ("0", "1", 0), ("1", "0", 1), ("1", "1", 1)]


@every_lazy_engine
@pytest.mark.parametrize(
    ("chart", "frame", "options"),
    [
        (vm.threshold_explorer, predictions.binary(decimals=6), {"cost_fn": 3}),
        (vm.calibration_curve, predictions.binary(), {"strategy": "quantile"}),
        (vm.residuals, predictions.regression(), {}),
        (vm.compare_models, predictions.binary(), {"metrics": ["accuracy", "roc_auc"]}),
    ],
    ids=["explorer", "calibration", "residuals", "comparison"],
)
def test_a_lazy_summary_draws_what_one_in_memory_draws(convert, chart, frame, options):
    in_memory = chart(frame, embed="summary", **options).to_dict()["data"]["values"]
    lazy = chart(convert(frame), embed="summary", **options).to_dict()["data"]["values"]
    pd.testing.assert_frame_equal(
        pd.DataFrame(lazy), pd.DataFrame(in_memory), check_dtype=False, rtol=1e-9, atol=1e-9
    )


@every_lazy_engine
def test_a_tie_in_the_order_of_lazy_rows_is_refused(convert):
    frame = pd.DataFrame({"actual": [1.5, 2, 4], "predicted": [1.0, 2, 3], "day": [1, 1, 2]})
    with pytest.raises(vm.InputError, match="repeats a value"):
        vm.metric_table(convert(frame), metrics=["mase"], order="day")


@pytest.mark.spark
def test_spark_sends_only_summaries_and_keeps_rows_spread(spark, monkeypatch):
    frame = spark.createDataFrame(predictions.binary(4_000, decimals=9).query("model == 'new'"))
    collected, fetch = [], type(frame).toArrow

    def watched(query):
        table = fetch(query)
        collected.append((len(table), query._jdf.queryExecution().executedPlan().toString()))
        return table

    monkeypatch.setattr(type(frame), "toArrow", watched)
    vm.threshold_explorer(frame, embed="summary")
    assert any("Window" in plan for _, plan in collected)
    assert max(rows for rows, _ in collected) < 1_100
    for _, plan in collected:
        lines = plan.splitlines()
        gathered = [lines[at + 1] for at, line in enumerate(lines) if "SinglePartition" in line]
        assert all("partial_" in source or "LocalLimit" in source for source in gathered)


@pytest.mark.parametrize("convert", ["streamed"], indirect=True)
def test_temporary_files_are_used_and_then_removed(convert, tmp_path, monkeypatch):
    made, make = [], tempfile.mkdtemp
    monkeypatch.setattr(
        tempfile, "mkdtemp", lambda prefix: made.append(make(dir=tmp_path)) or made[-1]
    )
    vm.roc_curve(convert(predictions.binary(decimals=6)), embed="summary")
    assert made
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("dtype", ["category", "string[python]", "string[pyarrow]", "object"])
def test_pandas_text_columns(dtype):
    frame = pd.DataFrame({"actual": [*"aab", None], "predicted": [*"abbb"]}, dtype=dtype)
    assert values(vm.metric_table(frame, metrics=["accuracy"])) == {"accuracy": 2 / 3}


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "boolean", "int64[pyarrow]"])
def test_pandas_nullable_columns(dtype):
    frame = pd.DataFrame({"actual": [1, 1, 0, None], "predicted": [1, 0, 0, 0]}, dtype=dtype)
    assert values(vm.metric_table(frame, metrics=["recall"])) == {"recall": 0.5}


@pytest.mark.parametrize("is_terminal", [True, False])
def test_long_work_shows_on_a_terminal_only(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "TICK", 0.0001)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    vm.roc_curve(predictions.binary(20_000, decimals=6))
    shown = capsys.readouterr().err
    assert ("Summarising 40,000 rows" in shown) == is_terminal
    assert shown.rpartition("\x1b[K")[2] == ""
