"""Finds the built-in metrics by name, and turns what users pass as `metrics` into a set."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from vlmetrics.errors import InputError, unknown
from vlmetrics.metrics import labels, probabilities, ranking, regression
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.statistics import negated

BUILT_IN: tuple[Metric, ...] = tuple(
    value
    for module in (labels, ranking, probabilities, regression)
    for value in vars(module).values()
    if isinstance(value, Metric)
)
_BY_NAME: Mapping[str, Metric] = MappingProxyType(
    {name: each for each in BUILT_IN for name in (each.name, *each.aliases)}
)
# scikit-learn's scorer names that settle the averaging.
AVERAGED: Mapping[str, tuple[str, str]] = MappingProxyType(
    {
        **{
            f"{name}_{average}": (name, average)
            for name in ("precision", "recall", "f1", "jaccard")
            for average in ("macro", "weighted", "micro")
        },
        "roc_auc_ovr": ("roc_auc", "macro"),
        "roc_auc_ovr_weighted": ("roc_auc", "weighted"),
        "roc_auc_ovo": ("roc_auc", "hand_till"),
    }
)
# The nearest name to each of these would be another number.
_NOT_OFFERED = {
    "roc_auc_ovo_weighted": "roc_auc_ovo weighs every pair of classes equally.",
    **dict.fromkeys(
        ("precision_samples", "recall_samples", "f1_samples", "jaccard_samples"),
        "A row has one label here, not several.",
    ),
}
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_PAIRS = {"class_likelihood_ratios": ("positive_likelihood_ratio", "negative_likelihood_ratio")}
_CALL = re.compile(r"(?:(?P<name>[^=()]+)=)?\s*(?P<metric>\w+)\s*(?P<arguments>\(.*\))?", re.DOTALL)


def metric(metric: str, /, *, name: str | None = None, **parameters: Any) -> Metric:
    """A built-in metric, with parameters and a new name: `metric("f_meas", beta=2, name="F2")`."""
    plain = metric.lower().removeprefix("neg_")
    if plain in _NOT_OFFERED:
        raise InputError(f"{metric!r} is not offered. {_NOT_OFFERED[plain]}")
    known, average = AVERAGED.get(plain, (plain, None))
    if known not in _BY_NAME:
        known = known.removesuffix("_score")
    if known not in _BY_NAME:
        raise unknown("metric", metric, _BY_NAME)
    found = _BY_NAME[known]
    title = found.aliases.get(known) or found.title
    spelled = replace(found, name=metric, title=title, average=average or found.average)
    if plain != metric.lower():
        spelled = _as_scorer(spelled)
    return spelled.tweak(name, **parameters) if name or parameters else spelled


def _as_scorer(loss: Metric) -> Metric:
    """A loss with its sign turned, as scikit-learn's `neg_` scorers have it."""
    if loss.direction != "minimize":
        raise InputError(f"Only a loss takes neg_. Write {loss.name[len('neg_') :]!r}.")
    low, high = loss.range
    return replace(
        loss,
        formula=negated(loss.expr),
        title=f"Negated {loss.title}",
        direction="maximize",
        range=(-high, -low),
    )


def metric_set(metrics: str | Metric | Iterable[str | Metric]) -> list[Metric]:
    """The metrics as objects, once they are known to share their input."""
    given = [metrics] if isinstance(metrics, str | Metric) else metrics
    members = [
        each if isinstance(each, Metric) else _parse(each)
        for item in given
        for each in _PAIRS.get(str(item) if isinstance(item, str) else "", (item,))
    ]
    if not members:
        raise InputError("metrics is empty. Name at least one, or leave it out for the defaults.")
    [(name, times)] = Counter(member.name for member in members).most_common(1)
    if times > 1:
        raise InputError(f"The metric {name!r} is listed twice. Rename one: other_name={name}.")
    numeric = [member.name for member in members if member.family is Family.REGRESSION]
    others = [member.name for member in members if member.family is not Family.REGRESSION]
    if numeric and others:
        raise InputError(
            f"{numeric[0]!r} is a regression metric and {others[0]!r} a classification metric, "
            "so they cannot share their input. Make one chart for each."
        )
    return members


def _parse(text: object) -> Metric:
    """A name, or a call with an optional new name: `F2=f_meas(beta=2)`."""
    if not isinstance(text, str):
        raise InputError(f"A metric is a name or a vlmetrics.Metric, not {text!r}.")
    match = _CALL.fullmatch(text.strip())
    if not match:
        raise unknown("metric", text, _BY_NAME)
    name = match["name"] and match["name"].strip()
    found = metric(match["metric"], name=name, **_arguments(match["arguments"] or "()", text))
    return found if name else replace(found, name=text)


def _arguments(call: str, text: str) -> dict[str, Any]:
    try:
        parsed = ast.parse(f"metric{call}", mode="eval").body
        if isinstance(parsed, ast.Call) and not parsed.args:
            return {
                str(each.arg): _WORDS.get(each.value.id.lower(), each.value.id)
                if isinstance(each.value, ast.Name)
                else ast.literal_eval(each.value)
                for each in parsed.keywords
            }
    except (SyntaxError, ValueError):
        pass
    raise InputError(f"Cannot read the metric {text!r}. Write it like f_meas(beta=2).")
