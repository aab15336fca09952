"""Metrics of predicted numbers. An error is actual minus predicted."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from vlmetrics.metrics.distributions import log_factorial
from vlmetrics.metrics.fields import actual, error, fractional, n, order, predicted, weight
from vlmetrics.metrics.metric import Metric, declare, require, require_flag, require_whole
from vlmetrics.metrics.notation import written
from vlmetrics.metrics.statistics import (
    Estimate,
    comoment,
    covariance,
    deviation,
    estimate,
    interpolated_quantile,
    largest,
    mean,
    median,
    quantile,
    smallest,
    total,
    variance,
)
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import Expr, Field, greatest, is_valid, least, log, op, sqrt, where

_LOSS: dict[str, Any] = {"direction": "minimize", "range": (0, math.inf)}
_CONSTANT_ACTUAL = "actual is constant"
_SKILL: dict[str, Any] = {"range": (-math.inf, 1), "undefined": _CONSTANT_ACTUAL}
_ZERO_ACTUAL = "an actual value is 0"
_NOT_POSITIVE = "a value is 0 or negative"

# Weights count rows, so shares that add up to 1 leave nothing for an n - 1 to divide by.
_TWO_ROWS = n >= 2
_FEWER_THAN_TWO = "fewer than two rows"

_absolute_error = Named("absolute_error", abs(error))
_mse = mean(error**2, "squared_error")
_mae = mean(_absolute_error)


def _root(loss: Estimate) -> Estimate:
    return estimate(sqrt(loss), (sqrt(greatest(bound, 0)) for bound in loss.interval))


def _varies(field: Field) -> Expr:
    """Exact, where a sum of squares might be a rounding error away from zero."""
    return largest(field) > smallest(field)


def _skill(loss: Expr, loss_of_constant: Expr) -> Expr:
    return where(_varies(actual), 1 - loss / loss_of_constant)


_actual_squares = comoment(actual, actual)
_correlation = Named(
    "correlation",
    where(
        _varies(actual) & _varies(predicted),
        written(
            comoment(actual, predicted) / sqrt(_actual_squares * comoment(predicted, predicted)),
            op("cor", actual, predicted),
        ),
    ),
)
_SOMETHING_CONSTANT = where(_varies(actual), "predicted is constant", _CONSTANT_ACTUAL)

mse = Metric("mse", _mse, title="MSE", aliases={"mean_squared_error": ""}, **_LOSS)
rmse = Metric("rmse", _root(_mse), title="RMSE", aliases={"root_mean_squared_error": ""}, **_LOSS)
mae = Metric("mae", _mae, title="MAE", aliases={"mean_absolute_error": ""}, **_LOSS)
msd = Metric("msd", mean(error), title="Mean error", direction="zero")
median_absolute_error = Metric(
    "median_absolute_error", median(_absolute_error), title="Median absolute error", **_LOSS
)
max_error = Metric("max_error", largest(_absolute_error), title="Max error", **_LOSS)
mape = Metric(
    "mape",
    mean(100 * abs(error / actual), "absolute_percent"),
    title="MAPE (%)",
    undefined=_ZERO_ACTUAL,
    **_LOSS,
)
mean_absolute_percentage_error = replace(
    mape,
    name="mean_absolute_percentage_error",
    formula=mean(abs(error / actual), "absolute_fraction"),
    title="MAPE (fraction)",
)
mpe = Metric(
    "mpe",
    mean(100 * error / actual, "percent_error"),
    title="MPE (%)",
    direction="zero",
    undefined=_ZERO_ACTUAL,
)
smape = Metric(
    "smape",
    mean(200 * _absolute_error / (abs(actual) + abs(predicted)), "symmetric_percent"),
    title="SMAPE (%)",
    direction="minimize",
    range=(0, 200),
    undefined="a row has two zeros",
)
rmse_relative = Metric(
    "rmse_relative",
    sqrt(_mse) / (largest(actual) - smallest(actual)),
    title="Relative RMSE",
    undefined=_CONSTANT_ACTUAL,
    **_LOSS,
)


@declare("mase", title="MASE", undefined="no naive error to scale by", **_LOSS)
def mase(m: int = 1, mae_train: float | None = None) -> Expr:
    """Scaled by `mae_train`, or else by the error of repeating the value `m` rows earlier."""
    if mae_train is not None:
        require(mae_train > 0, "mae_train must be positive.")
        return _mae / float(mae_train)
    require_whole("m", m)
    earlier = Running("earlier_actual", actual, order, op="lag", lag=int(m))
    change = abs(actual - earlier)
    changes = Total("naive_error_sum", where(is_valid(earlier), change, 0))
    naive = written(changes / (n - m), op("mean", change))
    # Repeating a row adds no change from one row to the next, but does shift any longer lag.
    unweighted = largest(weight).eq(1) & smallest(weight).eq(1)
    return where((fractional.eq(0) if m == 1 else unweighted) & (n > m), _mae / naive)


r2 = Metric(
    "r2",
    _skill(total(error**2, "squared_error"), _actual_squares),
    title="R²",
    aliases={"rsq_trad": ""},
    **_SKILL,
)
explained_variance = Metric(
    "explained_variance",
    _skill(comoment(error, error), _actual_squares),
    title="Explained variance",
    **_SKILL,
)
rsq = Metric(
    "rsq", _correlation**2, title="Squared correlation", range=(0, 1), undefined=_SOMETHING_CONSTANT
)


@declare(
    "ccc",
    title="Concordance",
    range=(-1, 1),
    undefined=where(_TWO_ROWS, "nothing varies", _FEWER_THAN_TWO),
)
def ccc(bias: bool = False) -> Expr:
    """With `bias`, variances divide by n and not by n - 1."""
    require_flag("bias", bias)
    offset = mean(error) ** 2 * (n / (n - 1) if bias else 1)
    value = 2 * covariance(actual, predicted) / (variance(actual) + variance(predicted) + offset)
    return where(_TWO_ROWS & (_varies(actual) | _varies(predicted) | (_mse > 0)), value)


def _mae_where(side: Expr, name: str) -> Expr:
    errors = total(where(side, _absolute_error, 0), f"{name}_error")
    return written(errors / total(side, name), Field(f"mae_{name}"))


_mae_over, _mae_under = _mae_where(error < 0, "over"), _mae_where(error >= 0, "under")
iic = Metric(
    "iic",
    _correlation * least(_mae_over, _mae_under) / greatest(_mae_over, _mae_under),
    title="Ideality of correlation",
    range=(-1, 1),
    undefined=where(
        _varies(actual) & _varies(predicted), "errors of one sign", _SOMETHING_CONSTANT
    ),
)
_RATIO: dict[str, Any] = {
    "range": (0, math.inf),
    "undefined": where(_TWO_ROWS, "no error", _FEWER_THAN_TWO),
}
_interquartile = interpolated_quantile(actual, 0.75) - interpolated_quantile(actual, 0.25)
rpd = Metric("rpd", where(_TWO_ROWS, sqrt(variance(actual) / _mse)), title="RPD", **_RATIO)
rpiq = Metric("rpiq", where(_TWO_ROWS, _interquartile / sqrt(_mse)), title="RPIQ", **_RATIO)


def _gini(ranked_by: Field) -> Total:
    # The weight below a row less the weight above it: tied rows share a rank.
    below = Running(f"{ranked_by.name}_rank", weight, ranked_by)
    above = Running(f"{ranked_by.name}_rank_down", weight, ranked_by, descending=True)
    return Total(f"{ranked_by.name}_gini", weight * deviation(actual) * (below - above))


gini_coef = Metric(
    "gini_coef",
    where(
        _varies(actual),
        written(
            _gini(predicted) / _gini(actual),
            op("cov", actual, op("rank", predicted)) / op("cov", actual, op("rank", actual)),
        ),
    ),
    title="Normalised Gini",
    range=(-1, 1),
    undefined=_CONSTANT_ACTUAL,
)


@declare("huber_loss", title="Huber loss", **_LOSS)
def huber_loss(delta: float = 1) -> Expr:
    require(delta > 0, "delta must be positive.")
    linear = delta * (_absolute_error - delta / 2)
    return mean(where(_absolute_error <= delta, error**2 / 2, linear), "huber")


@declare("huber_loss_pseudo", title="Pseudo-Huber loss", **_LOSS)
def huber_loss_pseudo(delta: float = 1) -> Expr:
    require(delta > 0, "delta must be positive.")
    root = sqrt(1 + (error / delta) ** 2)
    # Subtracting 1 from the root, as the definition does, would lose small errors.
    return mean(written(error**2 / (root + 1), delta**2 * (root - 1)), "pseudo_huber")


_msle = mean((log(1 + actual) - log(1 + predicted)) ** 2, "squared_log_error")
msle = Metric(
    "msle",
    _msle,
    title="MSLE",
    undefined="a value is −1 or less",
    aliases={"mean_squared_log_error": ""},
    **_LOSS,
)
rmsle = replace(
    msle,
    name="rmsle",
    formula=_root(_msle),
    title="RMSLE",
    aliases={"root_mean_squared_log_error": ""},
)
_poisson = log_factorial(actual) + predicted - where(actual > 0, actual * log(predicted), 0)
poisson_log_loss = Metric(
    "poisson_log_loss",
    mean(where((actual >= 0) & (predicted >= 0), _poisson), "poisson"),
    title="Poisson log loss",
    undefined=_NOT_POSITIVE,
    **_LOSS,
)


def _pinball(miss: Expr, alpha: float, name: str) -> Estimate:
    require(0 <= alpha <= 1, "alpha must be between 0 and 1.")
    return mean(greatest(alpha * miss, (alpha - 1) * miss), name)


@declare("mean_pinball_loss", title="Pinball loss", aliases={"pinball_loss": ""}, **_LOSS)
def mean_pinball_loss(alpha: float = 0.5) -> Expr:
    return _pinball(error, alpha, "pinball")


@declare("d2_pinball", title="D² pinball", **_SKILL)
def d2_pinball(alpha: float = 0.5) -> Expr:
    require(0 < alpha < 1, "alpha must be between 0 and 1.")
    baseline = _pinball(actual - quantile(actual, alpha), alpha, "baseline_pinball")
    return _skill(_pinball(error, alpha, "pinball"), baseline)


d2_absolute_error = Metric(
    "d2_absolute_error",
    _skill(_mae, mean(abs(actual - median(actual)), "baseline_error")),
    title="D² absolute error",
    **_SKILL,
)


def _deviance(guess: Expr, power: float, name: str = "deviance") -> Estimate:
    require(not 0 < power < 1, "power must be at most 0 or at least 1.")
    if power == 0:
        return mean((actual - guess) ** 2, name)
    if power == 1:
        half = where(actual > 0, actual * log(actual / guess), 0) + (guess - actual)
    elif power == 2:
        half = log(guess / actual) + (actual - guess) / guess
    else:
        half = (
            greatest(actual, 0) ** (2 - power) / ((1 - power) * (2 - power))
            - actual * guess ** (1 - power) / (1 - power)
            + guess ** (2 - power) / (2 - power)
        )
    domain = guess > 0
    if power >= 1:
        domain &= actual > 0 if power >= 2 else actual >= 0
    return mean(where(domain, 2 * half), name)


@declare("mean_tweedie_deviance", title="Tweedie deviance", undefined=_NOT_POSITIVE, **_LOSS)
def mean_tweedie_deviance(power: float = 0) -> Expr:
    return _deviance(predicted, power)


mean_poisson_deviance = replace(
    mean_tweedie_deviance,
    name="mean_poisson_deviance",
    formula=_deviance(predicted, 1),
    title="Poisson deviance",
)
mean_gamma_deviance = replace(
    mean_tweedie_deviance,
    name="mean_gamma_deviance",
    formula=_deviance(predicted, 2),
    title="Gamma deviance",
)


@declare(
    "d2_tweedie",
    title="D² Tweedie",
    range=(-math.inf, 1),
    undefined=where(_varies(actual), _NOT_POSITIVE, _CONSTANT_ACTUAL),
)
def d2_tweedie(power: float = 0) -> Expr:
    if power == 0:
        return r2.expr
    baseline = _deviance(Named("actual_mean", total(actual) / n), power, "baseline_deviance")
    return _skill(_deviance(predicted, power), baseline)
