"""Controls in a real browser, offline: the page must print scikit-learn's numbers."""

from collections import Counter
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from sklearn import metrics

import vlmetrics as vm
from tests import predictions

RARE = (
    predictions.binary(3_000, share=0.03, decimals=3).query("model == 'new'").drop(columns="model")
)
every_embedding = pytest.mark.parametrize("embed", ["rows", "summary"])


@pytest.fixture
def show(browser, tmp_path):
    pages = []

    def opened(spec):
        spec.save(tmp_path / "chart.html")
        pages.append(browser.open(tmp_path / "chart.html"))
        return pages[-1]

    yield opened
    assert [problem for page in pages for problem in page.problems] == []


def three(value):
    """JavaScript rounds an exact half up, and Python to even."""
    return str(Decimal(value).quantize(Decimal("0.001"), ROUND_HALF_UP))


def assert_printed(page, expected):
    assert Counter(expected) - Counter(page.texts()) == {}


def at_threshold(rows, threshold, cost_fn):
    actual, alerts = rows["actual"], rows["score"] >= threshold
    tn, fp, fn, tp = metrics.confusion_matrix(actual, alerts).ravel()
    rates = metrics.precision_recall_fscore_support(actual, alerts, average="binary")[:3]
    counts = (tn, fp, fn, tp, tp + fp, fp + cost_fn * fn)
    return [*map(three, rates), *(f"{count:,}" for count in counts)]


def cheapest(rows, cost_fn):
    fpr, tpr, thresholds = metrics.roc_curve(rows["actual"], rows["score"], drop_intermediate=False)
    positives = rows["actual"].sum()
    costs = np.round(fpr * (len(rows) - positives) + cost_fn * (1 - tpr) * positives)
    return f"cheapest at {thresholds[costs.argmin()]:g}: cost {costs.min():,.0f}"


@every_embedding
def test_the_explorer_follows_its_threshold_and_its_costs(embed, show):
    page = show(vm.threshold_explorer(RARE, embed=embed))
    for threshold, cost_fn in ((0.017, 60), (0.07, 60), (0.35, 8)):
        page.set("threshold", threshold)
        page.set("cost_fn", cost_fn)
        assert_printed(page, [*at_threshold(RARE, threshold, cost_fn), cheapest(RARE, cost_fn)])


@every_embedding
def test_every_control_of_the_report_changes_every_panel(embed, show):
    page = show(vm.report(RARE, filters=["region"], embed=embed, cost_fn=20))
    for region, threshold in (("north", 0.1), ("x|y", 0.041), ("All", 0.2)):
        page.set("filter_1", region)
        page.set("threshold", threshold)
        rows = RARE if region == "All" else RARE[RARE["region"] == region]
        pair = (rows["actual"], rows["score"])
        auc, ap = metrics.roc_auc_score(*pair), metrics.average_precision_score(*pair)
        headline = (auc, ap, metrics.matthews_corrcoef(pair[0], pair[1] >= threshold))
        legends = [
            f"AUC {auc:.3f}",
            f"AP {ap:.3f}",
            f"Brier score {metrics.brier_score_loss(*pair):.3f}",
        ]
        expected = [*at_threshold(rows, threshold, 20), cheapest(rows, 20), *legends]
        assert_printed(page, [*expected, *map(three, headline)])


@every_embedding
@pytest.mark.parametrize("region", ["calm", "north"])
def test_a_filter_gives_the_numbers_of_a_fresh_chart_on_those_rows(region, embed, show):
    def numbers(page):
        return sorted(line for line in page.texts() if "region" not in line and "bold" not in line)

    frame = predictions.binary()
    filtered = show(vm.metric_table(frame, filters=["region"], embed=embed))
    filtered.set("filter_1", region)
    fresh = show(vm.metric_table(frame[frame["region"] == region], labels=[0, 1]))
    assert numbers(filtered) == numbers(fresh)
    assert ("no positives" in filtered.texts()) == (region == "calm")


def test_markup_in_a_report_stays_text(show):
    names = ["</script><script>document.title='ran'</script>", "<b>bold</b>", "<img src=x>"]
    frame = predictions.multiclass()[["actual", "predicted"]].map(names.__getitem__)
    page = show(vm.report(frame.assign(kind=frame["actual"]), filters=["kind"], title=names[0]))
    page.set("filter_1", names[2])
    page.raw.locator("g.mark-rect.role-mark path").last.hover(force=True)
    assert names[2] in page.raw.inner_text("#vg-tooltip-element")
    assert set(names) <= set(page.texts())
    assert page.raw.title() == names[0]
    assert page.raw.locator("b, img").count() == 0


def test_the_page_makes_room_for_the_longer_text_that_a_filter_brings(show):
    page = show(vm.roc_curve(predictions.binary(), filters=["region"]))
    page.set("filter_1", "calm")
    chart = page.raw.locator("svg.marks").bounding_box()
    entry = page.raw.get_by_text("new: AUC n/a: no positives").bounding_box()
    assert entry["x"] + entry["width"] <= chart["x"] + chart["width"]
