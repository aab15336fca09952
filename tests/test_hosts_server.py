"""Our queries against a real OpenSearch server, which this file starts on loopback.

It is collected only where VLMETRICS_OPENSEARCH names an installation:

    micromamba create -y -p ./opensearch -c conda-forge opensearch
    VLMETRICS_OPENSEARCH=./opensearch pytest tests/test_hosts_server.py
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import vlmetrics as vm
from tests.engines import hosts
from vlmetrics.hosts import OpenSearch

__test__ = "VLMETRICS_OPENSEARCH" in os.environ

ROWS = 30_000
_rng = np.random.default_rng(0)
_actual = _rng.random(ROWS) < 0.3
_fine = 1 / (1 + np.exp(1 - 2 * _actual - _rng.normal(size=ROWS)))
FRAME = pd.DataFrame(
    {
        "@timestamp": pd.date_range("2026-01-01", periods=ROWS, freq="5min").strftime("%FT%TZ"),
        "actual": _actual,
        "score": _fine.round(2),
        "fine": np.where(np.arange(ROWS) % 10, _fine.round(6), _fine.round(1)),
        "truth": _rng.choice(["cat", "dog", "x|y"], ROWS),
        "guess": _rng.choice(["cat", "dog", "x|y", None], ROWS),
        "amount": _rng.integers(0, 8, ROWS) / 4,
        "price": _rng.integers(1, 40, ROWS) / 10,
        "estimate": _rng.integers(1, 40, ROWS) / 10,
    }
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def call(url, body=None):
    data = None if body is None else body.encode()
    request = Request(url, data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as answer:
        return json.load(answer)


@pytest.fixture(scope="module")
def server():
    prefix = Path(os.environ["VLMETRICS_OPENSEARCH"]).resolve()
    # Not under pytest's own folder, which no other account may enter.
    home, port = Path(tempfile.mkdtemp(prefix="opensearch-"), "home"), free_port()
    shutil.copytree(prefix / "libexec" / "opensearch", home)
    (home / "plugins").mkdir(exist_ok=True)
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    # The server refuses to run as root.
    account = {"user": "nobody"} if os.geteuid() == 0 else {}
    if account:
        for path in (home.parent, home, *home.rglob("*")):
            shutil.chown(path, "nobody")
    java = {
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
        "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m",
    }
    command = [
        home / "bin" / "opensearch",
        *(f"-E{key}={value}" for key, value in settings.items()),
    ]
    process = subprocess.Popen(command, cwd=home, env={"PATH": os.defpath, **java}, **account)
    url = f"http://127.0.0.1:{port}"
    try:
        wait_for(url, process)
        # No mapping is given, so fractions land in 32-bit fields, as they do for most users.
        lines = "".join(f'{{"index": {{}}}}\n{json.dumps(row)}\n' for row in hosts.records(FRAME))
        assert not call(f"{url}/predictions/_bulk?refresh=true", lines)["errors"]
        yield url
    finally:
        process.kill()
        process.wait()
        shutil.rmtree(home.parent)


def wait_for(url, process):
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return call(f"{url}/_cluster/health?wait_for_status=yellow")
        except OSError:
            time.sleep(0.5)
    raise AssertionError("OpenSearch did not start")


@pytest.fixture
def show(server, engines):
    """A chart's values and its text, once the dashboard has added its filters and time range."""

    def shown(spec, filters=(), since="2000-01-01"):
        def search(url):
            query = {"bool": {"must": [*filters, {"range": {url["%timefield%"]: {"gte": since}}}]}}
            return call(
                f"{server}/{url['index']}/_search", json.dumps(url["body"] | {"query": query})
            )

        drawn = hosts.dashboard(spec.to_json(), search)
        [render] = engines.run(drawn, "5.23", interpreter=True)
        assert render.warnings == []
        return spec.values([drawn["data"]["values"]]), "\n".join(render.texts)

    return shown


def close(expected, within=1e-12):
    return pytest.approx(expected, abs=within)


def test_labels_follow_filters_and_time_and_count_what_is_missing(show):
    spec = vm.confusion_matrix(OpenSearch(), actual="truth.keyword", predicted="guess.keyword")
    cells, text = show(spec, [{"term": {"actual": True}}], since="2026-02-01")
    chosen = FRAME[FRAME["actual"] & (FRAME["@timestamp"] >= "2026-02-01")]
    whole = chosen.dropna()
    expected = sk.confusion_matrix(whole["truth"], whole["guess"])
    assert [cell["count"] for cell in cells] == expected.ravel().tolist()
    assert f"n = {len(whole):,} · {len(chosen) - len(whole):,} left out" in text


@pytest.mark.parametrize("weight", [None, "amount"])
@pytest.mark.parametrize(("score", "within"), [("score", 1e-12), ("fine", 1e-4)])
def test_scores_are_exact_or_said_to_be_grouped(score, within, weight, show):
    names = ["f1", "roc_auc", "brier_score_loss"]
    spec = vm.metric_table(OpenSearch(), score=score, threshold=0.7, weight=weight, metrics=names)
    values, text = show(spec)
    true, scores, weights = FRAME["actual"], FRAME[score], FRAME[weight] if weight else None
    assert [row["value"] for row in values] == [
        close(sk.f1_score(true, scores >= 0.7, sample_weight=weights)),
        close(sk.roc_auc_score(true, scores, sample_weight=weights), within),
        close(sk.brier_score_loss(true, scores, sample_weight=weights), within),
    ]
    assert ("Approximate" in text) == (score == "fine")
    assert "cut short" not in text


def test_regression_by_week(show):
    roles = {"actual": "price", "predicted": "estimate", "by": "@timestamp", "unit": "week"}
    values, _ = show(vm.metric_table(OpenSearch(buckets=30_000), **roles, metrics=["mae"]))
    weeks = pd.to_datetime(FRAME["@timestamp"].str[:10]).dt.to_period("W").dt.start_time
    expected = (FRAME["price"] - FRAME["estimate"]).abs().groupby(weeks.dt.strftime("%F")).mean()
    assert {row["by"]: row["value"] for row in values} == close(expected.to_dict())


def test_a_response_that_was_cut_short_says_so(show):
    _, text = show(vm.roc_curve(OpenSearch(buckets=50)))
    assert "The response was cut short: " in text
    assert " of 30,000 documents" in text


@pytest.mark.parametrize(
    ("index", "since"), [("predictions", "2030-01-01"), ("no-*", "2000-01-01")]
)
def test_no_documents_say_so(index, since, show):
    assert "n = 0 · no rows" in show(vm.roc_curve(OpenSearch(index)), since=since)[1]
