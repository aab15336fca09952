"""Time and memory on many rows, and at the limits: python -m benchmarks.scale [SECTION ...]"""

import os
import subprocess
import sys
import time

import pyarrow as pa
import pyarrow.parquet as pq

import vlmetrics as vm
from benchmarks import shapes
from benchmarks.clock import COMMAND, milliseconds, print_table, run_sections

MILLION = 1_000_000
# A child that is forked from this process would start with its memory on record.
_MEASURED = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
assert b"Traceback" not in done.stderr, done.stderr.decode()
print(done.returncode, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(*arguments):
    """How the command ended, its seconds, and its peak resident memory in GB."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _MEASURED, COMMAND, *map(str, arguments)]
    status, peak = map(int, subprocess.check_output(command).split())
    gigabytes = peak / 1e9 * (1 if sys.platform == "darwin" else 1024)
    outcome = {0: "written", 1: "refused"}.get(status, f"status {status}")
    return outcome, f"{time.perf_counter() - start:.1f}", f"{gigabytes:.2f}"


def memory(rng, folder):
    def rows():
        for name, make, target in (
            ("confusion-matrix", lambda: shapes.labels(rng, MILLION, 10, text=True), "2"),
            ("roc-curve", lambda: shapes.scores(rng, MILLION), "4"),
        ):
            path = folder / "rows.parquet"
            tables = (pa.Table.from_pandas(make()) for _ in range(100))
            first = next(tables)
            with pq.ParquetWriter(path, first.schema) as writer:
                writer.write_table(first)
                for table in tables:
                    writer.write_table(table)
            yield f"`{name}`", *measured(name, path), target
            os.remove(path)

    header = ("Command", "Outcome", "Seconds", "Peak GB", "Target, GB")
    print_table("100,000,000 rows of Parquet", header, rows())


def growth(rng, folder):
    def rows():
        for name, shape, make, keywords in shapes.CHARTS:
            chart = getattr(vm, name)
            small, large = (
                milliseconds(chart, make(rng, size), **keywords) for size in (MILLION, 10 * MILLION)
            )
            ratio = f"{large / small:.1f}×" + " (missed)" * (large > 12 * small)
            yield f"`{name}`" + f", {shape}" * bool(shape), small, large, ratio

    header = ("Chart", "1,000,000 rows, ms", "10,000,000 rows, ms", "Growth (target: 12×)")
    print_table("Growth, from a frame in memory to a spec", header, rows())


def limits(rng, folder):
    def sliced(count):
        return shapes.with_groups(rng, shapes.scores(rng, MILLION), region=count)

    by_region = ("metric-table", "--by", "region")
    cases = [
        ("5,000 classes", shapes.labels(rng, MILLION, 5_000), ("classification-report",)),
        ("5,001 classes", shapes.labels(rng, MILLION, 5_001), ("classification-report",)),
        ("10,000 groups", sliced(10_000), by_region),
        ("10,001 groups", sliced(10_001), by_region),
        ("45 MB of rows", shapes.scores(rng, 850_000), ("roc-curve", "--embed", "rows")),
        ("500 MB of rows", shapes.scores(rng, 10 * MILLION), ("roc-curve", "--embed", "rows")),
    ]

    def rows():
        for name, frame, arguments in cases:
            frame.to_parquet(folder / "rows.parquet")
            yield name, *measured(*arguments, folder / "rows.parquet")

    print_table("At and past the limits", ("Input", "Outcome", "Seconds", "Peak GB"), rows())


if __name__ == "__main__":
    run_sections(memory, growth, limits)
