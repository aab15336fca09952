"""Reduces splits to runs of rows and to counts, whose size does not grow with the rows."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from vlmetrics.data.selection.splits import Coded, Splits
from vlmetrics.data.selection.splitters import Indices

_MOST_RUNS = 6_000
_MOST_BLOCKS = 300
_MOST_NAMED_GROUPS = 3_000
_SUBSETS = (None, "train", "test", "both")


def split_records(splits: Splits) -> tuple[list[dict[str, Any]], int]:
    """Records of each `part`, and the size of the blocks within which rows have lost their order.

    `runs` and `class_runs` are stretches of rows. `sizes`, `classes` and `groups` are counts.
    """
    lanes = len(splits.pairs) + (len(splits.classes.texts) if splits.classes else 0)
    block = math.ceil(splits.count / min(_MOST_BLOCKS, max(_MOST_RUNS // lanes, 20)))
    records: list[dict[str, Any]] = []
    blurred = False

    def runs(codes: Indices) -> list[tuple[int, int, int]]:
        nonlocal blurred
        if np.count_nonzero(np.diff(codes)) > splits.count / block:
            blurred = True
            kinds = int(codes.max()) + 1
            codes = np.sort(np.arange(len(codes)) // block * kinds + codes) % kinds
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        lengths = np.diff(starts, append=len(codes))
        return list(zip(codes[starts].tolist(), starts.tolist(), lengths.tolist(), strict=True))

    if splits.classes:
        records += [
            {"part": "class_runs", "class": splits.classes.texts[code], "start": start, "rows": n}
            for code, start, n in runs(splits.classes.codes)
        ]
    for name, (train, test) in splits.pairs.items():
        sides = np.zeros(splits.count, np.intp)
        sides[train] |= 1
        sides[test] |= 2
        both = int(np.count_nonzero(sides == 3))
        sizes = {"train": len(train), "test": len(test), "both": both}
        records.append({"part": "sizes", "split": name, **sizes})
        records += [
            {"part": "runs", "split": name, "subset": _SUBSETS[code], "start": start, "rows": n}
            for code, start, n in runs(sides)
            if code
        ]
        if splits.classes:
            counts = zip(splits.classes.texts, *_counts(splits.classes, train, test), strict=True)
            records += [
                {"part": "classes", "split": name, "class": text, "train": a, "test": b}
                for text, a, b in counts
            ]
        if splits.groups:
            room = max(_MOST_NAMED_GROUPS // len(splits.pairs) // 3, 3)
            found = _groups(splits.groups, train, test, room)
            records += [{"part": "groups", "split": name, **record} for record in found]
    return records, block if blurred else 1


def _counts(labels: Coded, *sides: Indices) -> list[list[int]]:
    return [np.bincount(labels.codes[rows], minlength=len(labels.texts)).tolist() for rows in sides]


def _groups(groups: Coded, train: Indices, test: Indices, room: int) -> list[dict[str, Any]]:
    """Of the groups that lie on the same sides, those beyond `room` share one record."""
    trained, tested = map(np.array, _counts(groups, train, test))
    sides = (trained > 0) + 2 * (tested > 0)
    records = []
    for side in (1, 2, 3):
        alike = np.flatnonzero(sides == side)
        for members in (*alike[:room, None], alike[room:]):
            if members.size:
                records.append(
                    {
                        "group": groups.texts[members[0]],
                        "place": int(members[0]),
                        "groups": len(members),
                        "train": int(trained[members].sum()),
                        "test": int(tested[members].sum()),
                    }
                )
    return records
