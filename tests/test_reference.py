"""The reference evaluator agrees with direct calculation, and with Vega on awkward input."""

import math

import numpy as np
import pytest

from tests import engines
from tests.reference import evaluate


def chart(rows, *transform):
    view = {"name": "values_1", "transform": list(transform), "layer": [{"mark": "point"}]}
    return {"data": {"values": rows}, "layer": [view]}


def run(rows, *transform):
    return evaluate(chart(rows, *transform))["values_1"]


def outputs(rows, *transform):
    return [row["out"] for row in run(rows, *transform)]


def entry(op, field="x", **options):
    return [{"op": op, "field": field, "as": "out", **options}]


def same(left, right):
    """Equal as JavaScript values: NaN is NaN, true is not 1, and an absent field is null."""
    if isinstance(left, dict) and isinstance(right, dict):
        # Vega marks the rows that it imputes.
        return all(same(left.get(key), right.get(key)) for key in {*left, *right} - {"_impute"})
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if {type(left), type(right)} <= {int, float}:
        return left == pytest.approx(right, rel=1e-12, abs=1e-14, nan_ok=True)
    return type(left) is type(right) and left == right


EXPRESSIONS = {
    "1 + 2 * 3 - 8 / 4 / 2": 6,
    "-7 % 3": -1,
    "[3 - null, null >= 0, null == 0, datum.absent + 1]": [3, True, False, math.nan],
    "[0 / 0, -1 / 0, sqrt(-1), log(0)]": [math.nan, -math.inf, math.nan, -math.inf],
    "['9' + 1, '9' > '10', '9' > 10]": ["91", True, False],
    "['01' == 1, '01' === 1, true === 1]": [True, False, False],
    "'' + [1, 0.5, 1e21, 1e-7, 0.000001, null, true]": "1,0.5,1e+21,1e-7,0.000001,,true",
    "[0 || 'a', '' && 1, !(0 / 0), [] ? 1 : 2]": ["a", "", True, 1],
    "datum.none ? length(datum.none) : datum['a b'][1]": 5,
    "{a: 1, 'b c': [2]}['b c'][0]": 2,
    "[toNumber(''), toNumber(' '), toNumber('1_0'), toString('')]": [None, 0, math.nan, None],
    "[isFinite('1'), isNaN('a'), isValid(0 / 0), isNumber(true)]": [False] * 4,
    "[round(2.5), round(-2.5), clamp(5, 0, 1), max(1, null, 3)]": [3, -2, 1, 3],
    r"[length('\ud83d\ude00'), slice('😀:a', indexof('😀:a', ':') + 1)]": [2, "a"],
    "[substring('abcd', 3, 1), peek(split('a|b', '|')), join([1, 2], '-')]": ["bc", "b", "1-2"],
    "[pad(7, 3, '0', 'left'), truncate('abcdef', 4), upper(trim(' a '))]": ["007", "abc…", "A"],
    "[replace('a.a', '.', '$&$&'), replace('aba', regexp('a', 'g'), '')]": ["a..a", "b"],
    r"[test(regexp('^a$'), 'a\n'), test(regexp('^A', 'i'), 'ab')]": [False, True],
    "[sequence(3), sequence(1, 2, 0.5), inrange(2, [3, 1])]": [[0, 1, 2], [1, 1.5], True],
    "[format(1234.5, ','), format(2.5, ',.0f'), format(0.1234, '.1%')]": ["1,234.5", "3", "12.3%"],
    "[format(-0.5, '+.3f'), format(-0.0001, '.3f')]": ["−0.500", "0.000"],
    "[format(123456, '.4~g'), format(1000.5, ',.2~f')]": ["1.235e+5", "1,000.5"],
    "[parseInt('12/3:a'), parseInt(' -2.9'), parseInt('*')]": [12, -2, math.nan],
    "[format(7, '04d'), format(-1.5, '07.2f')]": ["0007", "−001.50"],
    "[cumulativeNormal(0), quantileNormal(0.975)]": [0.5, 1.959963984540054],
    "utcFormat(toDate('2024-02-29T23:30:00-01:00'), '%Y-%m-%d %H:%M')": "2024-03-01 00:30",
    "[utcyear(utc(2023, 12, 1)), utcmonth(0), utcdate(0), utcday(0)]": [2024, 0, 1, 4],
}
EXPRESSION_ROWS = [{"none": None, "a b": [4, 5]}]


@pytest.mark.parametrize(("source", "expected"), EXPRESSIONS.items(), ids=range(len(EXPRESSIONS)))
def test_expressions_follow_javascript(source, expected):
    [value] = outputs(EXPRESSION_ROWS, {"calculate": source, "as": "out"})
    assert same(value, expected), f"{source} gave {value}"


AGGREGATES = {
    "count": 6,
    "valid": 4,
    "missing": 1,
    "distinct": 6,
    "sum": 17,
    "mean": 4.25,
    "median": 3,
    "min": 1,
    "max": 10,
    "variance": 48.75 / 3,
    "variancep": 48.75 / 4,
    "stdev": math.sqrt(48.75 / 3),
    "stdevp": math.sqrt(48.75 / 4),
    "argmin": {"x": 1},
    "argmax": {"x": 10},
}


@pytest.mark.parametrize(("op", "expected"), AGGREGATES.items())
def test_aggregates_skip_invalid_values(op, expected):
    rows = [{"x": x} for x in (4, None, 1, 10, math.nan, 2)]
    assert same(outputs(rows, {"aggregate": entry(op)}), [expected])
    assert same(outputs(rows, {"joinaggregate": entry(op)}), [expected] * 6)
    assert run([], {"aggregate": entry(op)}) == []


WINDOWS = [
    ("sum", {}, [8, 1, 5, 5]),
    ("sum", {"ignorePeers": True}, [8, 1, 3, 5]),
    ("sum", {"frame": [None, None]}, [8, 8, 8, 8]),
    ("count", {"frame": [0, None]}, [1, 4, 3, 3]),
    ("max", {}, [3, 1, 2, 2]),
    ("row_number", {}, [4, 1, 2, 3]),
    ("rank", {}, [4, 1, 2, 2]),
    ("dense_rank", {}, [3, 1, 2, 2]),
    ("lag", {}, [2, None, 1, 2]),
    ("lead", {}, [None, 2, 2, 3]),
    ("first_value", {}, [1, 1, 1, 1]),
    ("last_value", {}, [3, 1, 2, 2]),
]


@pytest.mark.parametrize(("op", "options", "expected"), WINDOWS)
def test_windows_respect_ties_and_keep_row_order(op, options, expected):
    step = {"window": entry(op), "sort": [{"field": "x"}], **options}
    assert outputs([{"x": x} for x in (3, 1, 2, 2)], step) == expected


def test_flatten_pads_the_shorter_array():
    rows = run([{"a": [1, 2], "b": ["x"]}], {"flatten": ["a", "b"], "as": ["p", "q"]})
    assert [(row["p"], row["q"]) for row in rows] == [(1, "x"), (2, None)]


def test_fold_stacks_columns():
    rows = run([{"a": 1, "b": "x"}], {"fold": ["a", "b"]})
    assert [(row["key"], row["value"]) for row in rows] == [("a", 1), ("b", "x")]


def test_impute_crosses_groups_with_keys():
    rows = [{"g": "a", "k": 1, "x": 5}, {"g": "b", "k": 2, "x": None}]
    step = {"impute": "x", "key": "k", "groupby": ["g"], "value": 0, "keyvals": [3]}
    cells = {(row["g"], row["k"]): row["x"] for row in run(rows, step)}
    assert cells == {(g, k): 0 for g in "ab" for k in (1, 2, 3)} | {("a", 1): 5, ("b", 2): None}


def test_auc_equals_the_share_of_ordered_pairs():
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 5000)
    score = (random.normal(size=5000) + y).round(2)
    sums = [{"op": "sum", "field": name, "as": name + "s"} for name in ("pos", "neg")]
    [row] = run(
        [{"pos": a, "score": b} for a, b in zip(y.tolist(), score.tolist(), strict=True)],
        {"calculate": "1 - datum.pos", "as": "neg"},
        {"aggregate": sums, "groupby": ["score"]},
        {"window": entry("sum", "poss"), "sort": [{"field": "score", "order": "descending"}]},
        {"calculate": "datum.negs * (datum.out - datum.poss / 2)", "as": "pairs"},
        {"aggregate": entry("sum", "pairs")},
    )
    gaps = score[y == 1, None] - score[y == 0]
    assert row["out"] == (gaps > 0).sum() + (gaps == 0).sum() / 2


def test_views_inherit_from_the_nearest_data():
    spec = {
        "data": {"name": "rows"},
        "datasets": {"rows": [{"x": 1}]},
        "params": [{"name": "k", "value": 2}, {"name": "twice", "expr": "2 * k"}],
        "transform": [{"calculate": "datum.x * twice", "as": "y"}],
        "vconcat": [
            {"facet": {"field": "x"}, "spec": {"name": "values_1", "layer": []}},
            {"name": "values_2", "data": {"values": [{"x": 9}]}, "layer": []},
        ],
    }
    assert evaluate(spec) == {"values_1": [{"x": 1, "y": 4}], "values_2": [{"x": 9}]}
    changed = evaluate(spec, datasets={"rows": [{"x": 5}]}, params={"k": 3})
    assert changed["values_1"] == [{"x": 5, "y": 30}]


@pytest.mark.parametrize(
    "step",
    [
        {"pivot": "x", "value": "x"},
        {"filter": {"field": "x", "equal": 1}},
        {"filter": "hypot(3, 4)"},
        {"filter": "2 ** 3"},
        {"filter": "undeclared"},
        {"filter": "format(1, '$.2s')"},
        {"aggregate": entry("ci0")},
        {"aggregate": entry("sum", "a.b")},
        {"window": entry("sum"), "frame": [None, -1]},
        {"fold": ["x"], "unknown": True},
    ],
)
def test_what_is_not_implemented_raises(step):
    with pytest.raises(NotImplementedError):
        run([{"x": 1}], step)


def test_vega_agrees():
    if reason := engines.missing():
        pytest.skip(reason)
    random = np.random.default_rng(1)
    groups, values = ["a", 1, "1", None], [None, -1.5, 0, 2, 2, 7]
    rows = [
        {"g": groups[random.integers(4)], "x": values[random.integers(6)], "i": i % 7}
        for i in range(40)
    ]
    grouped = {"groupby": ["g"]}
    ordered = grouped | {"sort": [{"field": "i", "order": "descending"}]}
    steps = [
        *({"aggregate": entry(op), **grouped} for op in AGGREGATES),
        *({"window": entry(op), **ordered, **options} for op, options, _ in WINDOWS),
        {"impute": "x", "key": "i", "value": 0, "keyvals": [9], **grouped},
        {"fold": ["x", "g"]},
    ]
    specs = [chart(rows, step) for step in steps]
    specs += [chart(EXPRESSION_ROWS, {"calculate": source, "as": "out"}) for source in EXPRESSIONS]
    with engines.Engines() as node:
        for spec in specs:
            [render] = node.run(spec, "5.23")
            assert same(evaluate(spec), render.views), spec["layer"][0]["transform"]
