"""Each host's contract, played by the stand-ins in `tests.engines.hosts`."""

import json
import os
import re
import subprocess
import sys
import uuid

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import vlmetrics as vm
from tests import predictions
from tests.engines import ENGINES, hosts
from vlmetrics.charts.declare import keywords
from vlmetrics.hosts import Databricks, Deneb, Dvc, Kibana, OpenSearch, Wandb

STACKED = predictions.binary(120).drop(columns="id")
BINARY = STACKED.query("model == 'new'").drop(columns="model")
OLD = STACKED.query("model == 'old'").drop(columns="model")
MULTICLASS = predictions.multiclass(60).round(4)
REGRESSION = predictions.regression(40).query("model == 'new'").drop(columns=["id", "model"])
REGRESSION = REGRESSION.round(2)
SCORE = {"score": "score"}
CASES = [
    (vm.class_metrics, MULTICLASS, {}),
    (vm.classification_report, MULTICLASS, {"filters": ["region"]}),
    (vm.confusion_matrix, BINARY, {**SCORE, "threshold": 0.35}),
    (vm.metric_table, BINARY, {**SCORE, "by": "day", "unit": "week", "metrics": ["recall"]}),
    (vm.roc_curve, BINARY, {"fold": "fold"}),
    (vm.pr_curve, MULTICLASS, {"score": "proba_*", "labels": [0, 1, 2]}),
    (vm.det_curve, BINARY, {}),
    (vm.gain_curve, BINARY, {"by": "fold"}),
    (vm.lift_curve, BINARY, {}),
    (vm.calibration_curve, BINARY, {}),
    (vm.decision_curve, BINARY, {}),
    (vm.threshold_explorer, BINARY, {}),
    (vm.prediction_error, REGRESSION, {}),
    (vm.residuals, REGRESSION, {}),
    (vm.compare_models, BINARY.assign(old=OLD["score"].to_numpy()), {"score": ["old", "score"]}),
    (vm.cv_scores, BINARY, {**SCORE, "metrics": ["roc_auc"]}),
    (vm.report, MULTICLASS, {}),
]
# The oldest Vega-Lite that a supported release of each host is likely to have.
HOST_ENGINES = {
    Deneb: "5.2",
    Dvc: "5.2",
    Kibana: "5.23",
    OpenSearch: "6",
    Wandb: "5.23",
    Databricks: "6",
}
every_host = pytest.mark.parametrize("host", HOST_ENGINES, ids=lambda host: host.__name__)
every_dashboard = pytest.mark.parametrize("host", [Kibana, OpenSearch])


def shown_in(host, spec, frame):
    """The spec as the host would draw it over this one table, run or revision."""
    text, note = spec.to_json(), spec.notes[-1]
    if host is Dvc:
        x = re.search(r"-x (\w+)|$", note)[1] or "step"
        return hosts.dvc(text, x, "actual", {"first": frame})
    if host is Wandb:
        return hosts.wandb(text, json.loads(note[note.index("{") :]), {("a1", "first"): frame})
    if host in (Kibana, OpenSearch):
        return hosts.dashboard(text, hosts.index_of(frame))
    return (hosts.power_bi if host is Deneb else hosts.databricks)(text, frame)


def texts(engines, spec, engine="5.23", **settings):
    [render] = engines.run(spec, engine, **settings)
    assert render.warnings == []
    return render.texts


def three(number):
    return f"{number:.3f}"


def test_every_host_and_every_chart_with_rows_is_tested():
    assert {host.__name__ for host in HOST_ENGINES} == set(vm.hosts.__all__)
    charts = [each for each in vars(vm).values() if getattr(each, "is_chart", False)]
    assert {each for each in charts if "embed" in keywords(each)} <= {case[0] for case in CASES}


@pytest.mark.parametrize(("chart", "frame", "options"), CASES, ids=[c[0].__name__ for c in CASES])
def test_every_host_prints_what_the_plain_rows_give(chart, frame, options, engines):
    def figures(spec, *engine, **settings):
        # Only the line breaks of the subtitle depend on the chart's size.
        lines = texts(engines, spec, *engine, **settings)
        parts = (part for line in lines for part in line.split(" · "))
        return {re.sub("per (run|revision)", "per model", part) for part in parts}

    def plain(**group):
        spec = chart(vm.Dataset(), **options, **group).to_dict()
        return figures(spec, datasets={"dataset": hosts.records(frame.assign(run="first"))})

    whole, by_run = plain(), plain(**{"by" if chart is vm.compare_models else "model": "run"})
    for host, engine in HOST_ENGINES.items():
        spec = chart(host(), **options)
        drawn = shown_in(host, spec, frame)
        # A small container hides some of an axis's labels.
        sized = drawn | {
            side: 1200 for side in ("width", "height") if drawn.get(side) == "container"
        }
        found = figures(sized, engine, interpreter=host in (Kibana, OpenSearch))
        assert found == (by_run if host in (Dvc, Wandb) else whole), host.__name__
        if host is OpenSearch:
            assert engines.refused_expressions(spec.to_dict()) == []


@every_host
@pytest.mark.parametrize("chart", [vm.confusion_matrix, vm.roc_curve])
def test_no_rows_give_no_warning_and_say_so(host, chart, engines):
    spec = chart(host(), score="score")
    spec.validate()
    drawn = shown_in(host, spec, BINARY.head(0))
    for engine in ENGINES:
        assert "n = 0 · no rows" in texts(engines, drawn, engine)
    assert engines.schema_errors(drawn | {"data": {"name": "any"}}, "5.2") == []


@every_host
def test_a_single_plot_fills_its_panel_on_any_background(host):
    spec = vm.confusion_matrix(host(), by="region").to_dict()
    assert "layer" in spec
    assert spec["config"]["background"] == "transparent"
    # DVC's page gives a chart no height to fill.
    assert (spec["width"] == spec["height"] == "container") == (host is not Dvc)


@every_host
def test_a_template_is_not_drawn_without_its_host(host, tmp_path):
    spec = vm.roc_curve(host())
    refused = [lambda end=end: spec.save(tmp_path / f"a.{end}") for end in ("html", "png", "csv")]
    for attempt in (*refused, spec.to_altair, spec.editor_url):
        with pytest.raises(vm.InputError, match=f"Only {host.host} can draw"):
            attempt()
    assert [*spec._repr_mimebundle_()] == ["text/plain"]
    assert not [*tmp_path.iterdir()]


def test_templates_are_the_same_bytes_in_every_process():
    script = (
        "import runpy; charts = runpy.run_path('examples/host_templates.py')['charts']()\n"
        "print(ascii({key: spec.to_json() for key, spec in charts.items()}))"
    )
    root = os.path.dirname(os.path.dirname(__file__))
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=root, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert b"'deneb/confusion_matrix'" in first


@pytest.mark.parametrize("source", [vm.Dataset("databricks_query"), Databricks()])
def test_models_are_not_pooled_in_silence(source, engines):
    def cautioned(frame, **options):
        drawn = hosts.databricks(vm.roc_curve(source, **options).to_json(), frame)
        return any("models are pooled" in line for line in texts(engines, drawn, "5.2"))

    assert cautioned(STACKED)
    assert not cautioned(STACKED, model="model")
    assert not cautioned(STACKED, model=False)
    assert not cautioned(BINARY.assign(model="new"))
    assert not cautioned(BINARY)


class TestDeneb:
    def test_merged_rows_count_as_many_as_they_were(self, engines):
        # Names with an apostrophe, and each bearing the name of the other's field.
        frame = MULTICLASS.rename(columns={"actual": "Driver's class", "predicted": "actual"})
        spec = vm.metric_table(Deneb(), actual="Driver's class", predicted="actual")
        drawn = hosts.power_bi(spec.to_json(), frame)
        assert len(drawn["datasets"]["dataset"]) <= 9
        true, predicted = MULTICLASS["actual"], MULTICLASS["predicted"]
        expected = {
            three(sk.accuracy_score(true, predicted)),
            three(sk.f1_score(true, predicted, average="macro")),
            three(sk.matthews_corrcoef(true, predicted)),
        }
        lines = texts(engines, drawn)
        assert expected <= {*lines}
        assert any(line.startswith("n = 60") for line in lines)

    def test_a_weight_is_the_measure(self):
        frame = BINARY.assign(amount=np.arange(len(BINARY)) % 5 / 2)
        spec = vm.roc_curve(Deneb(), weight="amount")
        rows = hosts.power_bi(spec.to_json(), frame)["datasets"]["dataset"]
        area = sk.roc_auc_score(frame["actual"], frame["score"], sample_weight=frame["amount"])
        assert spec.values(rows)[0]["value"] == pytest.approx(area, abs=1e-12)

    def test_the_metadata_is_what_the_importer_accepts(self):
        spec = vm.roc_curve(Deneb(), by="a long name " * 5, title="A long title " * 20)
        usermeta = spec.to_dict()["usermeta"]
        fields, about = usermeta["dataset"], usermeta["information"]
        assert [field["key"] for field in fields] == ["__0__", "__1__", "__2__", "__3__"]
        assert [field["kind"] for field in fields] == ["column"] * 3 + ["measure"]
        assert all(
            len(field["name"]) <= 30 and len(field["description"]) <= 300 for field in fields
        )
        assert usermeta["deneb"]["metaVersion"] == 1
        assert len(about["name"]) <= 100
        assert uuid.UUID(about["uuid"]).version == 4
        assert about["uuid"] not in vm.roc_curve(Deneb()).to_json()


@pytest.mark.parametrize(
    ("host", "rows", "cut"),
    [
        (Deneb, 9_999, False),
        (Deneb, 10_000, True),
        (Deneb, 10_500, False),
        (Deneb, 30_500, True),
        (Wandb, 9_999, False),
        (Wandb, 10_500, True),
        (Databricks, 9_999, False),
        (Databricks, 10_000, True),
    ],
)
def test_the_chart_says_when_the_rows_hit_the_limit(host, rows, cut, engines):
    frame = pd.DataFrame({"actual": np.arange(rows), "predicted": 0})
    drawn = shown_in(host, vm.metric_table(host(), metrics=["mae"]), frame)
    assert any("data may be cut" in line for line in texts(engines, drawn)) == cut


def legend_of(frames):
    return {
        f"{name}: AUC {three(sk.roc_auc_score(frame['actual'], frame['score']))}"
        for name, frame in frames.items()
    }


def areas(engines, drawn):
    return {line for line in texts(engines, drawn, "5.2") if "AUC" in line}


class TestExperiments:
    @pytest.mark.parametrize("options", [{}, {"model": "model"}])
    def test_revisions_and_their_models_stay_apart(self, options, engines):
        revisions = {"v1": STACKED, "v2": OLD}
        drawn = hosts.dvc(vm.roc_curve(Dvc(), **options).to_json(), "score", "actual", revisions)
        assert areas(engines, drawn) == legend_of({"v1 · new": BINARY, "v1 · old": OLD, "v2": OLD})

    def test_pooling_models_does_not_pool_revisions(self, engines):
        revisions = {"v1": STACKED, "v2": OLD}
        drawn = hosts.dvc(vm.roc_curve(Dvc(), model=False).to_json(), "score", "actual", revisions)
        assert areas(engines, drawn) == legend_of(revisions)

    def test_the_files_of_one_plot_stay_apart(self, engines):
        files = {"test.csv": BINARY, "train.csv": OLD}
        frame = pd.concat(table.assign(filename=name) for name, table in files.items())
        drawn = hosts.dvc(vm.roc_curve(Dvc()).to_json(), "score", "actual", {"v1": frame})
        assert areas(engines, drawn) == legend_of({f"v1 · {k}": v for k, v in files.items()})

    def test_runs_stay_apart_even_under_one_name(self, engines):
        runs = {("a1", "base"): BINARY, ("b2", "base"): OLD, ("c3", "both"): STACKED}
        runs = {run: table.rename(columns={"score": "p 1"}) for run, table in runs.items()}
        drawn = hosts.wandb(
            vm.roc_curve(Wandb()).to_json(), {"actual": "actual", "score": "p 1"}, runs
        )
        assert areas(engines, drawn) == legend_of(
            {"base (a1)": BINARY, "base (b2)": OLD, "both · new": BINARY, "both · old": OLD}
        )

    def test_the_row_limit_is_for_each_run(self, engines):
        table = pd.DataFrame({"actual": [0, 1] * 3_000, "score": 0.5})
        fields, runs = (
            {"actual": "actual", "score": "score"},
            {("a", "a"): table, ("b", "b"): table},
        )
        lines = texts(engines, hosts.wandb(vm.roc_curve(Wandb()).to_json(), fields, runs))
        assert not any("cut" in line for line in lines)

    def test_a_column_that_the_run_would_hide_is_refused(self):
        with pytest.raises(vm.InputError, match="another name"):
            vm.roc_curve(Wandb(), by="name")


def response_for(spec, frame):
    return hosts.index_of(frame)(spec.to_dict()["data"]["url"])


class TestSearch:
    @every_dashboard
    def test_the_query_follows_the_dashboard(self, host):
        url = vm.confusion_matrix(host("scored-*", "when")).to_dict()["data"]["url"]
        assert (url["%context%"], url["%timefield%"], url["index"]) == (True, "when", "scored-*")
        assert "%timefield%" not in vm.confusion_matrix(host(time_field=None)).to_json()

    @pytest.mark.parametrize("threshold", [0.9, 0.7, 0.35, 0.01, -0.1, 0.1234567, 1e-5, 250.7])
    def test_a_score_on_the_threshold_is_positive_despite_its_float_field(self, threshold):
        below = threshold - abs(threshold) * 1e-6
        frame = pd.DataFrame({"actual": [1, 1, 0], "score": [threshold, threshold, below]})
        spec = vm.metric_table(Kibana(), score="score", threshold=threshold, metrics=["accuracy"])
        assert spec.values([response_for(spec, frame)])[0]["value"] == 1

    def test_doubles_and_large_whole_numbers_stay_as_they_are(self):
        spec = vm.metric_table(Kibana(), metrics=["mae"])
        for value in (0.90000001, 1_234_567_040, 0):
            response = response_for(spec, pd.DataFrame({"actual": [0], "predicted": [0]}))
            response["aggregations"]["exact"]["buckets"][0]["key"]["actual"] = value
            assert spec.values([response])[0]["value"] == value

    def test_too_many_scores_are_grouped_and_thresholds_stay_exact(self, engines):
        frame = predictions.binary(3_000, decimals=4)
        spec = vm.metric_table(
            Kibana(buckets=2_100), score="score", threshold=0.35, metrics=["f1", "roc_auc"]
        )
        f1, area = (row["value"] for row in spec.values([response_for(spec, frame)]))
        assert f1 == pytest.approx(sk.f1_score(frame["actual"], frame["score"] >= 0.35), abs=1e-12)
        assert area == pytest.approx(sk.roc_auc_score(frame["actual"], frame["score"]), abs=1e-4)
        lines = texts(engines, shown_in(Kibana, spec, frame))
        assert "Approximate: values grouped in steps of 0.001" in lines
        assert not any("cut short" in line for line in lines)

    @pytest.mark.parametrize(("buckets", "cut"), [(3, True), (4, False)])
    def test_a_response_that_was_cut_short_says_so(self, buckets, cut, engines):
        frame = pd.DataFrame({"actual": [0, 0, 1, 1, 1], "predicted": [0, 1, 0, 1, 1]})
        lines = texts(
            engines, shown_in(Kibana, vm.confusion_matrix(Kibana(buckets=buckets)), frame)
        )
        assert ("The response was cut short: 3 of 5 documents" in lines) == cut

    @pytest.mark.parametrize("fault", [{"timed_out": True}, {"_shards": {"failed": 1}}])
    def test_a_partial_search_says_so(self, fault, engines):
        drawn = shown_in(Kibana, vm.roc_curve(Kibana()), BINARY)
        drawn["data"]["values"] |= fault
        assert any("data is missing" in line for line in texts(engines, drawn))

    def test_a_pattern_that_matches_no_index_is_empty(self, engines):
        drawn = hosts.dashboard(vm.roc_curve(Kibana()).to_json(), lambda _: {"_shards": {}})
        assert "n = 0 · no rows" in texts(engines, drawn, interpreter=True)

    def test_documents_that_lack_a_value_are_counted(self, engines):
        frame = pd.DataFrame({"actual": [*"aab", None], "predicted": "a", "w": [2, None, 1.5, 1]})
        lines = texts(engines, shown_in(Kibana, vm.confusion_matrix(Kibana(), weight="w"), frame))
        assert "n = 3.5 · 1 left out for missing values" in lines
        assert "Documents left out for missing or negative weights: 1" in lines

    def test_only_a_page_of_plots_hides_warnings(self):
        assert "hideWarnings" in vm.report(OpenSearch()).to_json()
        assert "hideWarnings" not in vm.roc_curve(OpenSearch()).to_json()
        vm.report(OpenSearch()).validate()

    def test_no_column_name_reaches_an_expression(self, engines):
        spec = vm.confusion_matrix(OpenSearch(), actual="view", predicted="constructor")
        assert engines.refused_expressions(spec.to_dict()) == []
        refused = ["datum.view", "[1, 2][datum.i]", "top + 1"]
        assert engines.refused_expressions([{"expr": each} for each in refused]) == refused

    @pytest.mark.parametrize("settings", [{"index": ""}, {"buckets": 70_000}, {"step": 0}])
    def test_bad_settings_are_refused(self, settings):
        with pytest.raises(vm.InputError, match=next(iter(settings))):
            Kibana(**settings)

    @every_dashboard
    def test_a_size_that_the_host_would_ignore_is_refused(self, host):
        with pytest.raises(vm.InputError, match="Leave width and height out"):
            vm.roc_curve(host(), width=400)
