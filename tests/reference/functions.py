"""Vega's expression functions."""

import math
import re
from functools import reduce
from statistics import NormalDist

import numpy as np

from . import dates
from . import javascript as js
from .formats import format_number


def _round(x):
    # Halves go up, where numpy's go to the even neighbour.
    return np.floor(x) + (x - np.floor(x) >= 0.5)


def _power(base, exponent):
    # C makes 1 of these; JavaScript does not.
    return np.where((np.abs(base) == 1) & ~np.isfinite(exponent), np.nan, base**exponent)


def _cumulative_normal(x, mean=0.0, deviation=1.0):
    return math.erfc((js.number(mean) - js.number(x)) / js.number(deviation) / math.sqrt(2)) / 2


def _quantile_normal(p, mean=0.0, deviation=1.0):
    p = js.number(p)
    if p in (0, 1):
        return math.copysign(math.inf, p - 0.5)
    return NormalDist(js.number(mean), js.number(deviation)).inv_cdf(p) if 0 < p < 1 else math.nan


def _unless_empty(convert):
    return lambda value: None if js.is_nullish(value) or value == "" else convert(value)


def _items(sequence):
    if not isinstance(sequence, str | list):
        raise TypeError(f"{sequence!r} is neither text nor an array")
    return js.to_units(sequence) if isinstance(sequence, str) else sequence


def _units(value):
    return js.to_units(js.string(value))


def _integer(value):
    value = js.number(value)
    return 0 if math.isnan(value) else int(max(-(2**53), min(value, 2**53)))


def _parse_int(text):
    digits = re.match(r"[+-]?\d+", js.string(text).lstrip(js.WHITESPACE), re.ASCII)
    return float(digits[0]) if digits else math.nan


def _indexof(sequence, wanted):
    items = _items(sequence)
    if isinstance(items, str):
        return float(items.find(_units(wanted)))
    return float(next((i for i, item in enumerate(items) if js.strictly_equal(item, wanted)), -1))


def _slice(sequence, start=0.0, stop=math.inf):
    part = _items(sequence)[_integer(start) : _integer(stop)]
    return js.from_units(part) if isinstance(part, str) else part


def _substring(text, start=0.0, stop=math.inf):
    start, stop = sorted(max(0, _integer(bound)) for bound in (start, stop))
    return js.from_units(_units(text)[start:stop])


def _split(text, separator, limit=math.inf):
    if isinstance(separator, re.Pattern):
        raise NotImplementedError("split on a regular expression")
    parts = js.string(text).split(js.string(separator)) if separator != "" else list(_units(text))
    return parts[: _integer(limit)]


def _pad(text, length, character=" ", align="right"):
    gap = max(0, _integer(length) - len(_units(text)))
    before = {"left": gap, "center": gap // 2}.get(align, 0)
    character = character or " "
    return character * before + js.string(text) + character * (gap - before)


def _truncate(text, length, align="right", ellipsis="…"):
    units = _units(text)
    if len(units) <= length:
        return js.string(text)
    kept = max(0, _integer(length) - len(_units(ellipsis)))
    tail = {"left": kept, "center": kept // 2}.get(align, 0)
    return js.from_units(units[: kept - tail] + ellipsis + units[len(units) - tail :])


_GLOBAL = "(?#g)"  # Python has no such flag, so it travels in the pattern as a comment.


def _regexp(pattern, flags=""):
    if set(flags) - set("gi"):
        raise NotImplementedError(f"the regular expression flags {flags!r}")

    def translate(match):
        # Python's `$` also matches before a last newline, and its ASCII `\s` is narrower.
        return {"$": r"\Z", r"\s": f"[{js.WHITESPACE}]"}.get(match[0], match[0])

    pattern = re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|\$", translate, pattern)
    options = re.ASCII | (re.IGNORECASE if "i" in flags else 0)
    return re.compile((_GLOBAL if "g" in flags else "") + pattern, options)


def _test(pattern, text):
    pattern = _regexp(pattern) if isinstance(pattern, str) else pattern
    return pattern.search(js.string(text)) is not None


def _replace(text, pattern, replacement):
    if not isinstance(pattern, re.Pattern):
        pattern = re.compile(re.escape(js.string(pattern)))

    def expand(match):
        def reference(found):
            code = found[1]
            if code in "`'":
                raise NotImplementedError(f"the replacement {found[0]}")
            if code.isdigit():
                return (match[int(code)] or "") if int(code) <= pattern.groups else found[0]
            return match[0] if code == "&" else "$"

        return re.sub(r"\$([$&`'1-9])", reference, js.string(replacement))

    return pattern.sub(expand, js.string(text), 0 if pattern.pattern.startswith(_GLOBAL) else 1)


def _sequence(*bounds):
    bounds = [js.number(bound) for bound in bounds]
    start, stop, step = [0.0, *bounds, 1.0] if len(bounds) == 1 else [*bounds, 1.0][:3]
    count = (stop - start) / step if step else 0
    return [start + i * step for i in range(math.ceil(count) if math.isfinite(count) else 0)]


def _inrange(value, bounds):
    low, high = sorted((js.number(bounds[0]), js.number(bounds[-1])))
    return low <= js.number(value) <= high


# These take whole columns, already coerced to numbers.
NUMERIC = {
    "abs": np.abs,
    "atan": np.arctan,
    "ceil": np.ceil,
    "clamp": lambda x, low, high: np.maximum(low, np.minimum(high, x)),
    "cos": np.cos,
    "exp": np.exp,
    "floor": np.floor,
    "log": np.log,
    "max": lambda *columns: reduce(np.maximum, columns),
    "min": lambda *columns: reduce(np.minimum, columns),
    "pow": _power,
    "round": _round,
    "sin": np.sin,
    "sqrt": np.sqrt,
    "tan": np.tan,
}

ROW_BY_ROW = {
    "cumulativeNormal": _cumulative_normal,
    "format": format_number,
    "indexof": _indexof,
    "inrange": _inrange,
    "isArray": lambda value: isinstance(value, list),
    "isBoolean": lambda value: isinstance(value, bool),
    # Neither JSON nor any function here makes a Date object: toDate and utc give numbers.
    "isDate": lambda value: False,
    "isFinite": lambda value: isinstance(value, float) and math.isfinite(value),
    "isNaN": lambda value: isinstance(value, float) and math.isnan(value),
    "isNumber": lambda value: isinstance(value, float),
    "isString": lambda value: isinstance(value, str),
    "isValid": js.is_valid,
    "join": js.join,
    "length": lambda value: js.member(value, "length"),
    "lower": lambda text: js.string(text).lower(),
    "pad": _pad,
    "parseInt": _parse_int,
    "peek": lambda sequence: (_items(sequence) or [js.UNDEFINED])[-1],
    "quantileNormal": _quantile_normal,
    "regexp": _regexp,
    "replace": _replace,
    "sequence": _sequence,
    "slice": _slice,
    "split": _split,
    "substring": _substring,
    "test": _test,
    "time": dates.time,
    "toDate": _unless_empty(lambda value: value if isinstance(value, float) else dates.time(value)),
    "toNumber": _unless_empty(js.number),
    "toString": _unless_empty(js.string),
    "trim": lambda text: js.string(text).strip(js.WHITESPACE),
    "truncate": _truncate,
    "upper": lambda text: js.string(text).upper(),
    "utc": dates.utc,
    "utcFormat": dates.utc_format,
    "utcdate": dates.part(lambda moment: moment.day),
    "utcday": dates.part(lambda moment: moment.isoweekday() % 7),
    "utcmonth": dates.part(lambda moment: moment.month - 1),
    "utcyear": dates.part(lambda moment: moment.year),
}
