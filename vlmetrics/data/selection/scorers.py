"""What scikit-learn's scores are called, and which of them are losses with the sign changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vlmetrics.errors import InputError, unknown

UNNAMED = "score"


@dataclass(frozen=True)
class Scorer:
    key: str
    """What follows `test_` in scikit-learn's results."""
    name: str
    measures: str
    """The metric's name, without `neg_`."""
    negated: bool


def chosen_scorers(keys: Sequence[str], scoring: Any = None, metrics: Any = None) -> list[Scorer]:
    """The scorers among `keys` that the user asks for. A name also labels a lone `score`."""
    if metrics is None and not isinstance(scoring, Mapping) and not callable(scoring):
        metrics, scoring = scoring, None
    if metrics is None:
        return [_scorer(key, scoring) for key in keys]
    given = metrics if isinstance(metrics, list | tuple | set) else [metrics]
    names = list(dict.fromkeys(str(getattr(each, "name", each)) for each in given))
    if not names:
        raise InputError("metrics is empty. Name at least one, or leave it out for every score.")
    if list(keys) == [UNNAMED] and len(names) == 1:
        own = _scorer(UNNAMED, scoring)
        if own.name == UNNAMED and not own.negated:
            return [_scorer(UNNAMED, names[0])]
    known = [_scorer(key, scoring) for key in keys]
    by_name = {
        name: each for each in known for name in (each.name.removeprefix("neg_"), each.name)
    } | {each.key: each for each in known}
    for name in names:
        if name not in by_name:
            raise unknown("score in these results", name, [each.name for each in known])
    return list(dict.fromkeys(by_name[name] for name in names))


def _scorer(key: str, scoring: Any) -> Scorer:
    if isinstance(scoring, Mapping):
        scoring = scoring.get(key)
    elif key != UNNAMED:
        scoring = None
    spelled = scoring if isinstance(scoring, str) else key
    # make_scorer(greater_is_better=False) tells of its sign in no public way.
    negated = spelled.startswith("neg_") or getattr(scoring, "_sign", 1) == -1
    name = spelled if key == UNNAMED else key
    return Scorer(key, name, spelled.removeprefix("neg_"), negated)
