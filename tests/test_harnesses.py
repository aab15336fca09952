"""The engine matrix and the browser report what happened, failures above all."""

import json
import math
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import vl_convert

from tests.engines import ENGINES

ROWS = [{"g": "a", "x": 1}, {"g": "a", "x": 2}, {"g": "b", "x": 4}]


def chart(formula="datum.x * factor"):
    choice = {"input": "select", "options": [1, 10], "labels": ["Once", "Tenfold"]}
    slider = {"input": "range", "min": 0, "max": 5, "step": 1}
    totals = {
        "name": "values_1",
        "transform": [
            {"filter": "datum.x >= lowest"},
            {"calculate": formula, "as": "scaled"},
            {"aggregate": [{"op": "sum", "field": "scaled", "as": "total"}], "groupby": ["g"]},
            {"calculate": "datum.g + '=' + datum.total", "as": "label"},
        ],
        "encoding": {"x": {"field": "total", "type": "quantitative"}, "text": {"field": "label"}},
        "layer": [{"name": "labels", "mark": "text"}],
    }
    return {
        "data": {"name": "rows"},
        "datasets": {"rows": ROWS},
        "params": [
            {"name": "factor", "value": 1, "bind": choice},
            {"name": "lowest", "value": 0, "bind": slider},
        ],
        "layer": [totals],
    }


def totals(render):
    return {row["g"]: row["total"] for row in render.views["values_1"]}


def test_each_engine_is_the_release_it_stands_for(engines):
    assert engines.versions("5.2") == ("5.2.0", "5.20.2")
    assert engines.versions("5.23") == ("5.23.0", "5.33.1")
    assert [version[:2] for version in engines.versions("6")] == ["6.", "6."]


def test_the_oldest_engine_has_its_own_transforms(engines):
    # Later releases leave the sum of nothing undefined.
    sums = [totals(engines.run(chart("null"), engine)[0])["a"] for engine in ENGINES]
    assert sums == [0, None, None]


@pytest.mark.parametrize("interpreter", [False, True])
@pytest.mark.parametrize("engine", ENGINES)
def test_steps_change_the_live_view(engines, engine, interpreter):
    steps = [{"params": {"factor": 10}}, {"datasets": {"rows": [{"g": "c", "x": 7}]}}]
    renders = engines.run(chart(), engine, interpreter=interpreter, steps=steps)
    assert list(map(totals, renders)) == [{"a": 3, "b": 4}, {"a": 30, "b": 40}, {"c": 70}]
    assert [render.warnings for render in renders] == [[], [], []]
    assert "c=70" in renders[-1].texts


def test_the_interpreter_is_really_used(engines):
    # It alone does not know the NaN literal.
    spec = chart("isNaN(NaN) ? 1 : 0")
    assert totals(engines.run(spec, "5.23")[0])["b"] == 1
    assert totals(engines.run(spec, "5.23", interpreter=True)[0])["b"] == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_rows_that_cannot_be_drawn_are_still_read(engines, engine):
    rows = [{"g": "a", "x": math.inf}, {"g": "b", "x": 4}]
    [render] = engines.run(chart(), engine, datasets={"rows": rows}, marks=True)
    assert totals(render) == {"a": math.inf, "b": 4}
    [mark] = render.marks
    assert (mark["name"], mark["type"]) == ("labels_marks", "text")
    assert [item["datum"]["g"] for item in mark["items"]] == ["b"]


@pytest.mark.parametrize("engine", ENGINES)
def test_rows_are_gathered_from_every_panel(engines, engine):
    spec = chart()
    panel = {"layer": spec.pop("layer")}
    spec["vconcat"] = [{"facet": {"row": {"field": "g"}}, "spec": panel}]
    [render] = engines.run(spec, engine)
    assert (totals(render), render.warnings) == ({"a": 3, "b": 4}, [])


@pytest.mark.parametrize("engine", ENGINES)
def test_warnings_and_errors_are_caught(engines, engine):
    dropped = chart()
    dropped["layer"][0]["layer"][0]["encoding"] = {"shape": {"field": "g"}}
    for spec, complaint in [
        (dropped, "shape dropped"),
        (chart("nonesuch(1)"), "Unrecognized function"),
        (chart("datum.absent.part"), "TypeError"),
    ]:
        assert complaint in " ".join(engines.run(spec, engine)[0].warnings)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_schema_accepts_and_refuses(engines, engine):
    assert engines.schema_errors(chart(), engine) == []
    assert "/width" in engines.schema_errors(chart() | {"width": "wide"}, engine)[0]


def test_svg_is_timed_only_when_the_chart_works(engines):
    svg, milliseconds = engines.svg(json.dumps(chart()))
    assert ">a=3<" in svg
    assert milliseconds > 0
    with pytest.raises(RuntimeError, match="TypeError"):
        engines.svg(json.dumps(chart("datum.absent.part")))


def page_file(folder, extra=""):
    # The bundled Vega is version 6, and the page warns about any older Vega-Lite.
    html = vl_convert.vegalite_to_html(chart(), vl_version="6.1", bundle=True, renderer="svg")
    before, _, after = html.rpartition("</body>")
    path = folder / "chart.html"
    path.write_text(f"{before}{extra}</body>{after}", encoding="utf-8")
    return path


@pytest.fixture
def server(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def outside(server, monkeypatch):
    """A URL that counts as remote, yet would reach only our own server if blocking broke."""
    monkeypatch.setattr("tests.browser._LOOPBACK", ())
    return f"{server}/remote.js"


def test_a_page_opens_from_loopback(browser, tmp_path, server):
    page = browser.open(f"{server}/{page_file(tmp_path).name}")
    assert "a=3" in page.texts()
    assert page.problems == []


def test_controls_redraw_the_page(browser, tmp_path):
    page = browser.open(page_file(tmp_path))
    assert "a=3" in page.texts()
    page.set("factor", "Tenfold")
    assert "a=30" in page.texts()
    page.set("lowest", 2)
    assert "a=20" in page.texts()
    with pytest.raises(LookupError, match="Tenfold"):
        page.set("factor", "Twice")
    page.screenshot(tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert page.problems == []


def test_page_problems_are_recorded(browser, tmp_path, outside):
    extra = f'<script src="{outside}"></script><script>console.warn("odd"); nonesuch()</script>'
    page = browser.open(page_file(tmp_path, extra))
    assert page.blocked == [outside]
    for problem in (f"blocked request: {outside}", "console warning: odd", "page error: nonesuch"):
        assert problem in "\n".join(page.problems)


def test_a_route_answers_from_a_local_file(browser, tmp_path, outside):
    script = tmp_path / "script.js"
    script.write_text("window.answered = true")
    path = page_file(tmp_path, f'<script src="{outside}"></script>')
    page = browser.open(path, routes={"**/remote.js": script})
    assert page.raw.evaluate("window.answered") is True
    assert page.problems == []
