"""Times vlmetrics beside its peers: python -m benchmarks.run [SECTION ...]"""

import itertools
import statistics
import sys
from functools import partial

import vlmetrics as vm
from benchmarks import peers, shapes
from benchmarks.clock import (
    COMMAND,
    against,
    median_of,
    milliseconds,
    print_table,
    process_milliseconds,
    run_sections,
    within,
)
from tests.browser import Browser
from tests.engines import Engines

SIZES = (1_000, 100_000, 1_000_000)
MILLION = SIZES[-1]
VERSUS = ("Work", "vlmetrics, ms", "Peer, ms", "Speed-up", "Target")

# Dispatches the event that a reader's move would, and waits until the page is laid out again.
_TIMED_MOVE = """async (input, value) => {
    const start = performance.now();
    input.value = value;
    input.dispatchEvent(new Event(input.tagName === "SELECT" ? "change" : "input"));
    await new Promise(done => {
        const channel = new MessageChannel();
        channel.port1.onmessage = done;
        channel.port2.postMessage(0);
    });
    document.body.offsetHeight;
    return performance.now() - start;
}"""


def in_vega(engines, text):
    return median_of(lambda: engines.svg(text)[1])


def vega(rng, folder):
    def rows(engines):
        for classes in (2, 10):
            frame = shapes.labels(rng, 100_000, classes)
            for chart, name, peer, targets in (
                (vm.class_metrics, "the naive recipe", peers.naive_recipe, (20, 100)),
                (vm.confusion_matrix, "dvc-render", peers.dvc_confusion, (2, 5)),
            ):
                theirs = in_vega(engines, peer(frame))
                for embed, target in zip(("rows", "auto"), targets, strict=True):
                    ours = in_vega(engines, chart(frame, embed=embed).to_json())
                    work = f"`{chart.__name__}`, {classes} classes, embed {embed}, against {name}"
                    yield against(work, ours, theirs, target)

    with Engines() as engines:
        print_table("Spec text to SVG, 100,000 rows", VERSUS, rows(engines))


def displays(rng, folder):
    cases = [
        ("confusion_matrix", "5 integer classes", shapes.labels),
        ("confusion_matrix", "10 text classes", partial(shapes.labels, classes=10, text=True)),
        *(
            (
                name,
                "tied scores" if tied else "continuous scores",
                partial(shapes.scores, tied=tied),
            )
            for name in ("roc_curve", "pr_curve", "det_curve", "calibration_curve")
            for tied in (False, True)
        ),
        ("prediction_error", "all rows", shapes.numbers),
        ("residuals", "all rows", shapes.numbers),
    ]

    def rows():
        for (name, shape, make), size in itertools.product(cases, SIZES):
            frame, chart = make(rng, size), getattr(vm, name)
            ours = milliseconds(lambda chart=chart, frame=frame: chart(frame).render("svg"))
            theirs = milliseconds(getattr(peers, name), frame)
            yield against(
                f"`{name}`, {shape}, {size:,} rows", ours, theirs, 2 if size == MILLION else None
            )

    print_table("Rows in memory to SVG, against scikit-learn's displays", VERSUS, rows())


def jobs(rng, folder):
    def regression_summary(frame):
        vm.metric_table(frame, metrics=["rmse", "mae", "r2", "median_absolute_error"]).render("svg")
        vm.prediction_error(frame).render("svg")

    def sliced_metrics(frame):
        names = ["accuracy", "precision", "recall", "f1", "roc_auc"]
        return vm.metric_table(frame, metrics=names, by="region")

    def rows():
        frame = shapes.labels(rng, 100_000, 100)
        ours = milliseconds(lambda: vm.confusion_matrix(frame).render("png"))
        theirs = milliseconds(peers.confusion_matrix, frame, "png")
        yield against("100 classes to PNG", ours, theirs, 10)
        ours = milliseconds(lambda: vm.confusion_matrix(frame, view="matrix").render("png"))
        yield against("The same, as the full matrix", ours, theirs, None)

        frame = shapes.numbers(rng, MILLION)
        times = (milliseconds(job, frame) for job in (regression_summary, peers.regression_summary))
        yield against("RMSE, MAE, R², median error and `prediction_error` to SVG", *times, 2)

        frame = shapes.with_groups(rng, shapes.scores(rng, MILLION), model=3, region=20)
        theirs = milliseconds(peers.sliced_metrics, frame)
        ours = milliseconds(lambda: sliced_metrics(frame).to_json())
        yield against("Five metrics of 3 models × 20 slices, to a spec", ours, theirs, 5)
        ours = milliseconds(lambda: sliced_metrics(frame).values())
        yield against("The same, to `values()`", ours, theirs, 5)

        for text in (False, True):
            path = folder / "labels.csv"
            shapes.labels(rng, MILLION, text=text).to_csv(path, index=False)
            ours = process_milliseconds(COMMAND, "classification-report", path)
            theirs = process_milliseconds(sys.executable, "-c", peers.REPORT_SCRIPT, path)
            yield against(
                f"CSV of {'text' if text else 'integer'} labels to a spec, whole process",
                ours,
                theirs,
                2,
            )

    print_table("Whole jobs, on 1,000,000 rows (100 classes: 100,000)", VERSUS, rows())


def latency(rng, folder):
    frame = shapes.with_groups(rng, shapes.scores(rng, MILLION), region=5)
    thresholds = [round(0.3 + step / 1000, 3) for step in range(40)]
    regions = [f"region {step % 5}" for step in range(15)]

    def moves(browser, spec, name, values):
        spec.save(folder / "page.html")
        control = browser.open(folder / "page.html").raw.locator(f"[name={name}]")
        return statistics.median(control.evaluate(_TIMED_MOVE, value) for value in values)

    def rows(browser):
        explorer, report = vm.threshold_explorer(frame), vm.report(frame, filters=["region"])
        yield within(
            "A slider step in the explorer", moves(browser, explorer, "threshold", thresholds), 16
        )
        yield within(
            "A slider step in the report", moves(browser, report, "threshold", thresholds), 16
        )
        yield within(
            "A filter change in the report", moves(browser, report, "filter_1", regions), 100
        )
        small = shapes.labels(rng, 1_000)
        yield within(
            "Building `class_metrics` on 1,000 rows",
            milliseconds(lambda: vm.class_metrics(small).to_json()),
            25,
        )
        yield within("`vlmetrics --help`", process_milliseconds(COMMAND, "--help"), 150)

    with Browser() as browser:
        print_table(
            "Waiting times (controls: Chromium, 1,000,000 rows)",
            ("Work", "ms", "Target, ms"),
            rows(browser),
        )


def charts(rng, folder):
    def times(engines, name, frame, keywords):
        chart, path = getattr(vm, name), folder / "rows.parquet"
        frame.to_parquet(path)
        flags = [
            part
            for key, values in keywords.items()
            for value in values
            for part in (f"--{key}", value)
        ]
        return (
            milliseconds(lambda: chart(frame, **keywords).to_json()),
            process_milliseconds(COMMAND, name.replace("_", "-"), path, *flags),
            in_vega(engines, chart(frame, **keywords).to_json()),
        )

    def rows(engines):
        for name, shape, make, keywords in shapes.CHARTS:
            by_size = [times(engines, name, make(rng, size), keywords) for size in SIZES]
            cells = (" / ".join(f"{ms:,.0f}" for ms in each) for each in zip(*by_size, strict=True))
            yield (f"`{name}`" + f", {shape}" * bool(shape), *cells)

    header = ("Chart", "Python to JSON", "Command, from Parquet", "Vega, text to SVG")
    with Engines() as engines:
        print_table("Every chart, in ms at 1,000 / 100,000 / 1,000,000 rows", header, rows(engines))


if __name__ == "__main__":
    run_sections(vega, displays, jobs, latency, charts)
