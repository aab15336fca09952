"""Dates, as milliseconds since 1970. Text without a zone is read as UTC."""

import math
import re
from datetime import datetime, timedelta

from . import javascript as js

_EPOCH = datetime(1970, 1, 1)
_ISO = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)"
    r"(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:Z|([+-])(\d\d):?(\d\d))?)?)?)?"
)


def utc(year, month=0.0, day=1.0, hours=0.0, minutes=0.0, seconds=0.0, milliseconds=0.0):
    parts = [js.number(x) for x in (year, month, day, hours, minutes, seconds, milliseconds)]
    if not all(map(math.isfinite, parts)):
        return math.nan
    year, month, day, hours, minutes, seconds, milliseconds = map(int, parts)
    year += 1900 if 0 <= year <= 99 else 0
    days = (datetime(year + month // 12, month % 12 + 1, 1) - _EPOCH).days + day - 1
    return float((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 + milliseconds)


def time(value):
    if not isinstance(value, str):
        value = js.number(value)
        return float(math.trunc(value)) if math.isfinite(value) else math.nan
    match = _ISO.fullmatch(value)
    if not match:
        if re.search(r"\d", value):
            raise NotImplementedError(f"the date {value!r}, which each browser reads its own way")
        return math.nan
    year, month, day, hours, minutes, seconds, fraction, sign, *zone = match.groups()
    month, day = int(month or 1), int(day or 1)
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return math.nan
    milliseconds = (fraction or "").ljust(3, "0")[:3]
    offset = (int(sign + zone[0]) * 60 + int(sign + zone[1])) * 60_000 if sign else 0
    return utc(year, float(month - 1), float(day), hours, minutes, seconds, milliseconds) - offset


def part(read):
    def function(value):
        stamp = time(value)
        return stamp if math.isnan(stamp) else float(read(_EPOCH + timedelta(milliseconds=stamp)))

    return function


def utc_format(value, specifier):
    if value is None:
        return "null"
    stamp = time(js.number(value))
    if math.isnan(stamp):
        raise NotImplementedError(f"utcFormat of the invalid date {value!r}")
    moment = _EPOCH + timedelta(milliseconds=stamp)
    own = {"L": f"{moment.microsecond // 1000:03}", "q": str((moment.month + 2) // 3)}

    def directive(match):
        if match[1] not in "aAbBdGHIjLmMpqSuUVwWyY%":
            raise NotImplementedError(f"the time format {specifier!r}")
        return own.get(match[1]) or moment.strftime(match[0])

    return re.sub(r"%(.)", directive, specifier)
