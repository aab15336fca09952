"""A file and the options for reading it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Literal

from vlmetrics.errors import InputError, check_choice


@dataclass(frozen=True)
class File:
    """A file, a glob of parts, or "-" for standard input, with what cannot be told from it.

    `encoding` and `separator` override detection. `sheet` picks one of a workbook's sheets.
    `decimal` is "." or ",", and settles numbers such as 1,234. `label_case` keeps or folds
    labels that differ only in letter case, in width or in a final full stop.
    """

    path: str | os.PathLike[str]
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    label_case: Literal["keep", "fold"] | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))
        if self.label_case is not None:
            check_choice("label_case", self.label_case, ("keep", "fold"))
        # A real tab is hard to type in a shell.
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise InputError(f"`separator` must be one character such as ';', or 'tab': {mark!r}.")
