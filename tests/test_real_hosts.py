"""DVC and Streamlit themselves, on loopback and with telemetry off, read in Chromium."""

import os
import socket
import subprocess
import sys
import time

import pytest
from sklearn.metrics import roc_auc_score

import vlmetrics as vm
from tests import predictions
from tests.engines import HERE

ROWS = predictions.binary(120)
MODULES = HERE / "node_modules"
QUIET = os.environ | {"DVC_NO_ANALYTICS": "1", "DVC_TEST": "1"}


def legend(name, rows):
    return f"{name}: AUC {roc_auc_score(rows['actual'], rows['score']):.3f}"


def test_dvc_compares_two_revisions(browser, engines, tmp_path):
    pytest.importorskip("dvc")

    def run(*command):
        environment = QUIET | {"DVC_SITE_CACHE_DIR": str(tmp_path / ".git" / "site")}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)

    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    dvc = (sys.executable, "-m", "dvc")
    run(*git, "init")
    run(*dvc, "init")
    (tmp_path / ".dvc" / "config").write_text("[core]\nanalytics = false\ncheck_update = false\n")
    vm.roc_curve(vm.hosts.Dvc()).save(tmp_path / "template.json")
    revisions = dict(list(ROWS.groupby("model")))
    for name, rows in revisions.items():
        table = rows[["actual", "score"]].set_axis(["y.true", "p hat"], axis=1)
        table.to_csv(tmp_path / "rows.csv", index=False)
        run(*git, "add", ".")
        run(*git, "commit", "-m", name)
        run(*git, "tag", name)

    # The page names these releases on a CDN.
    routes = {
        "**/vega@5.20.2": MODULES / "vega-5.20/build/vega.min.js",
        "**/vega-lite@5.2.0": MODULES / "vega-lite-5.2/build/vega-lite.min.js",
        "**/vega-embed@6.18.2": MODULES / "vega-embed/build/vega-embed.min.js",
    }
    plot = ("-t", "template.json", "-x", "p hat", "-y", "y.true")
    for command, wanted in (
        (("show", "rows.csv"), {legend("workspace", revisions["old"])}),
        (
            ("diff", *revisions, "--targets", "rows.csv"),
            {*map(legend, revisions, revisions.values())},
        ),
    ):
        run(*dvc, "plots", *command, *plot)
        index = tmp_path / "dvc_plots" / "index.html"
        # The page draws on a canvas, whose text cannot be read.
        text = index.read_text(encoding="utf-8")
        index.write_text(text.replace(", spec)", ", spec, {renderer: 'svg'})"), encoding="utf-8")
        page = browser.open(index, routes=routes)
        assert {line for line in page.texts() if "AUC" in line} == wanted
        # This vega-embed complains of any schema "v5", that of DVC's own templates included.
        assert [each for each in page.problems if " spec uses Vega" not in each] == []


APP = """
import streamlit as st
import vlmetrics as vm

for embed in ("rows", "summary"):
    spec = vm.report("rows.csv", filters=["region"], embed=embed)
    st.vega_lite_chart(spec.to_dict(), theme=None, width="content")
"""


@pytest.fixture
def app(tmp_path):
    pytest.importorskip("streamlit")
    ROWS.to_csv(tmp_path / "rows.csv")
    (tmp_path / "app.py").write_text(APP)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    settings = {
        "server.address": address[0],
        "server.port": address[1],
        "server.headless": "true",
        "server.fileWatcherType": "none",
        "browser.gatherUsageStats": "false",
    }
    flags = [f"--{name}={value}" for name, value in settings.items()]
    server = subprocess.Popen(
        [sys.executable, "-m", "streamlit", "run", "app.py", *flags], cwd=tmp_path
    )
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(address) == 0:
                break
        time.sleep(0.1)
    yield "http://{}:{}".format(*address)
    server.kill()
    server.wait()


def test_streamlit_draws_rows_and_summaries_and_follows_a_filter(browser, app):
    page = browser.open(app, timeout=90)
    for place in range(2):
        chart = page.raw.get_by_test_id("stVegaLiteChart").nth(place)
        for region, rows in (("", ROWS), ("north", ROWS[ROWS["region"] == "north"])):
            chart.locator("select").select_option(region)
            for name, own in rows.groupby("model"):
                chart.get_by_text(legend(name, own)).wait_for()
    assert page.blocked == []
    assert not [line for line in page.texts() if "NaN" in line or "null" in line]
