"""What makes two labels the same class, and which class is the positive one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from vlmetrics.errors import unknown

_WHOLE_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_AS_DIGIT = {"true": "1", "false": "0"}
_OPPOSITES = {"1": ("0", "-1"), "yes": ("no",), "positive": ("negative",)}


def label_text(value: object) -> str | None:
    """A label's one spelling, or None where it is missing: `1.0` is `1` and `TRUE` is `true`."""
    # The name test is for pandas.NA and NaT, which have no truth value to test.
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = str(value).strip()
    if text.lower() in _AS_DIGIT:
        return text.lower()
    whole = _WHOLE_DECIMAL.fullmatch(text)
    return whole[1] if whole else text or None


def identity(text: str) -> str:
    """The same for any two labels of one class: `true` is `1`."""
    return _AS_DIGIT.get(text, text)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def looks_continuous(texts: Collection[str]) -> bool:
    """Whether these distinct values are measurements: mostly numbers, and not all whole."""
    numbers = [float(text) for text in texts if is_number(text)]
    fractions = sum(not number.is_integer() for number in numbers)
    return fractions > 0 and (len(numbers) == len(texts) or fractions > len(texts) / 2)


def natural_order(texts: Iterable[str]) -> list[str]:
    """Numbers by value, then text with its runs of digits by value: 2 before 10."""

    def rank(text: str) -> tuple[bool, float, str, str]:
        if is_number(text):
            return False, float(text), "", text
        return True, 0, re.sub(r"\d+", lambda run: run[0].zfill(12), text.lower()), text

    return sorted(texts, key=rank)


def conventional_positive(texts: Iterable[str]) -> str | None:
    """1, true, yes or positive, where the only other class is its opposite."""
    present = {identity(text).lower(): text for text in texts}
    for positive, negatives in _OPPOSITES.items():
        for negative in negatives:
            if present and set(present) <= {positive, negative}:
                return present.get(positive, "true" if "false" in present.values() else positive)
    return None


@dataclass(frozen=True)
class Classes:
    """What is known of the classes when a chart is built."""

    known: tuple[str, ...] = ()
    """In display order. With live data, only those that the user named."""
    declared: tuple[str, ...] = ()
    """The user's `labels`: they count and show even where no row has them."""
    positive: str | None = None
    scored: tuple[str, ...] = ()
    """The class of each score column, where there are several."""
    complete: bool = True
    """False with live data, where the chart may meet other classes."""

    @property
    def negative(self) -> str:
        """The name of everything that is not the positive class."""
        others = [text for text in self.known if text != self.positive]
        if len(others) == 1:
            return others[0]
        opposite = {"1": "0", "true": "false", "yes": "no", "positive": "negative"}
        rest = f"not {self.positive}"
        return rest if others else opposite.get(self.positive or "", rest)

    def find(self, label: object, keyword: str = "class") -> str:
        """The chart's spelling of a class that the user names."""
        text = label_text(label) or ""
        for candidate in self.known:
            if identity(candidate) == identity(text):
                return candidate
        if self.complete:
            raise unknown(keyword, label, self.known)
        return identity(text)
