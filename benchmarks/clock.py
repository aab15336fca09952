"""Times work and prints the results as Markdown tables."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

COMMAND = shutil.which("vlmetrics", path=Path(sys.executable).parent)
REPEATS = 9
PATIENCE = 6
"""Seconds after which one piece of work is not repeated further."""


def median_of(measure):
    """The median of the milliseconds that `measure` reports, after one run to warm up."""
    start = time.perf_counter()
    times = [measure()]
    while len(times) <= REPEATS and time.perf_counter() - start < PATIENCE:
        times.append(measure())
    return statistics.median(times[1:] or times)


def milliseconds(work, *arguments, **keywords):
    def measure():
        start = time.perf_counter()
        work(*arguments, **keywords)
        return (time.perf_counter() - start) * 1000

    return median_of(measure)


def process_milliseconds(*command):
    return milliseconds(subprocess.run, list(map(str, command)), check=True, capture_output=True)


def print_table(title, header, rows):
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:,.0f}" if isinstance(cell, int | float) else cell for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def against(work, ours, theirs, target):
    """A row that compares two times with the ratio that we aim for."""
    ratio = theirs / ours
    verdict = "" if target is None else f"{target}×" + " (missed)" * (ratio < target)
    return work, ours, theirs, f"{ratio:.1f}×", verdict


def within(work, ours, most):
    return work, ours, f"{most}" + " (missed)" * (ours > most)


def run_sections(*sections):
    """Those that the command line names, or all of them, on a fresh seed."""
    by_name, seed = {section.__name__: section for section in sections}, np.random.SeedSequence()
    print(f"Seed {seed.entropy}")
    with tempfile.TemporaryDirectory() as temporary:
        for name in sys.argv[1:] or by_name:
            by_name[name](np.random.default_rng(seed), Path(temporary))
