"""Special functions as formulas, since Vega's expression language has few."""

from __future__ import annotations

import math

from vlmetrics.metrics.notation import written
from vlmetrics.vega.expr import Expr, chain, log, op, pick, where

NORMAL_CRITICAL = 1.959963984540054
"""The 97.5th percentile of the standard normal distribution."""

# fmt: off
_T_CRITICAL = (
    12.7062047362, 4.3026527297, 3.1824463053, 2.7764451052, 2.5705818356,
    2.4469118511, 2.3646242516, 2.3060041352, 2.2621571628, 2.2281388520, 2.2009851601,
    2.1788128297, 2.1603686565, 2.1447866879, 2.1314495456, 2.1199052992, 2.1098155778,
    2.1009220402, 2.0930240544, 2.0859634473, 2.0796138447, 2.0738730679, 2.0686576104,
    2.0638985616, 2.0595385528, 2.0555294386, 2.0518305165, 2.0484071418, 2.0452296421,
    2.0422724563,
)
# fmt: on


def t_critical(freedom: Expr) -> Expr:
    """The 97.5th percentile of Student's t: a table, then Fisher's expansion (error < 1e-9)."""
    z = NORMAL_CRITICAL
    coefficients = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        (27 * z**11 + 339 * z**9 + 930 * z**7 - 1782 * z**5 - 765 * z**3 + 17955 * z) / 368640,
    )
    terms = (round(value, 12) / freedom**power for power, value in enumerate(coefficients, 1))
    tabled = where(freedom >= 1, pick(freedom - 1, _T_CRITICAL))
    return where(freedom > len(_T_CRITICAL), chain("+", [z, *terms]), tabled)


def log_factorial(value: Expr) -> Expr:
    """log Γ(value + 1) by Stirling's series, shifted up to where it is good to 1e-12."""
    shift = 10
    z = value + (shift + 1)
    series = 1 / (12 * z) - 1 / (360 * z**3) + 1 / (1260 * z**5) - 1 / (1680 * z**7)
    rising = chain("*", (value + step for step in range(1, shift + 1)))
    shifted = (z - 0.5) * log(z) - z + math.log(2 * math.pi) / 2 + series
    return written(shifted - log(rising), op("lgamma", value + 1))
