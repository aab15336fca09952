"""The window transform. Rows keep their order: a sort only decides what each frame holds."""

from dataclasses import dataclass

import numpy as np

from .measures import measure, sort_ranks
from .table import column

POSITIONAL = ("row_number", "rank", "dense_rank", "first_value", "last_value", "lag", "lead")


@dataclass(frozen=True)
class _Partition:
    """One group in sorted order. Row i's frame is positions[starts[i]:stops[i]]."""

    positions: np.ndarray
    peers: np.ndarray  # Rows that tie share a number, counted from 1.
    starts: np.ndarray
    stops: np.ndarray


def window(table, step):
    keys = [
        sort_ranks(table.field(key["field"])) * (-1 if key.get("order") == "descending" else 1)
        for key in step.get("sort", [])
    ]
    partitions = [_partition(group, keys, step) for group in table.groups(step.get("groupby", []))]
    outputs = {}
    for entry in step["window"]:
        operation = _operation(table, entry)
        results = np.empty(table.size, object)
        for partition in partitions:
            results[partition.positions] = operation(partition)
        outputs[entry["as"]] = column(results.tolist())
    return table.assign(outputs)


def _partition(positions, keys, step):
    size = len(positions)
    index = np.arange(size)
    peers = index + 1
    if keys:
        positions = positions[np.lexsort([key[positions] for key in reversed(keys)])]
        changes = np.any([np.diff(key[positions]) != 0 for key in keys], axis=0)
        peers = np.concatenate([[1], 1 + np.cumsum(changes)])
    before, after = step.get("frame", [None, 0])
    if (before or 0) > 0 or (after or 0) < 0:
        raise NotImplementedError("a frame without its own row, on which engines disagree")
    starts = np.maximum(0, index + (-size if before is None else before))
    stops = np.minimum(size, index + 1 + (size if after is None else after))
    if not step.get("ignorePeers"):
        starts = np.searchsorted(peers, peers[starts], "left")
        stops = np.searchsorted(peers, peers[stops - 1], "right")
    return _Partition(positions, peers, starts, stops)


def _operation(table, entry):
    """A function from a partition to one result per row."""
    op, field = entry["op"], entry.get("field", "")
    values = table.field(field)
    match op:
        case "row_number":
            return lambda part: np.arange(len(part.positions)) + 1.0
        case "rank":
            return lambda part: np.searchsorted(part.peers, part.peers) + 1.0
        case "dense_rank":
            return lambda part: part.peers.astype(float)
        case "first_value":
            return lambda part: values[part.positions[part.starts]]
        case "last_value":
            return lambda part: values[part.positions[part.stops - 1]]
        case "lag" | "lead":
            offset = (entry.get("param") or 1) * (-1 if op == "lag" else 1)
            return lambda part: _shifted(values[part.positions].tolist(), offset)
    reduce = measure(table, op, field)
    plain_sum = op == "sum" and values.dtype == float and not np.isnan(values).any()

    def over_frames(part):
        # A running total is the common case, and frame by frame it would be quadratic.
        if plain_sum and not part.starts.any():
            return np.cumsum(values[part.positions])[part.stops - 1]
        frames = list(zip(part.starts.tolist(), part.stops.tolist(), strict=True))
        results = {frame: reduce(part.positions[slice(*frame)]) for frame in set(frames)}
        return column([results[frame] for frame in frames])

    return over_frames


def _shifted(items, offset):
    size = len(items)
    return column([items[i] if 0 <= i < size else None for i in range(offset, size + offset)])
