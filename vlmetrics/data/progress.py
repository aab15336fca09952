"""Tells a terminal what long work is going on."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

TICK = 1.0
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress(work: str) -> Iterator[None]:
    """One line that counts the seconds, and goes when the work is done. Quick work shows none."""
    terminal = sys.stderr
    if terminal is None or not terminal.isatty():
        yield
        return
    done = threading.Event()

    def tick() -> None:
        for ticks in count():
            if done.wait(TICK):
                print(_CLEAR_LINE * bool(ticks), end="", file=terminal, flush=True)
                return
            print(f"{_CLEAR_LINE}{work}: {ticks + 1} s", end="", file=terminal, flush=True)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
