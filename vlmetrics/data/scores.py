"""Settles the classes: their order, the positive one, and which score column is whose."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from vlmetrics.classes import Classes, conventional_positive, identity, label_text, natural_order
from vlmetrics.data.roles import Needs, Roles
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError, listing


def settle_classes(
    source: Source,
    roles: Roles,
    needs: Needs,
    actual: Sequence[str] = (),
    predicted: Collection[str] = (),
) -> tuple[Classes, Roles]:
    """The classes, and the roles with their score columns in class order.

    `actual` lists the classes that occur in that column, in scikit-learn's order.
    """
    seen = Classes(tuple(natural_order({*actual, *predicted})), complete=False)
    labels = source.options.get("labels")
    if isinstance(labels, str):
        raise InputError(f"labels takes a list of classes, not the text {labels!r}.")
    declared = tuple(
        dict.fromkeys(seen.find(label) for label in ([] if labels is None else labels))
    )
    columns = list(roles.scores.values())
    by_class: dict[str, str] = {}
    if len(columns) > 1:
        names = _scored_classes(source, columns, declared, actual)
        by_class = dict(zip(map(seen.find, names), columns, strict=True))
    others = natural_order({*seen.known, *by_class} - {*declared})
    classes = Classes((*declared, *others), declared, complete=source.live is None)
    scored = tuple(text for text in classes.known if text in by_class)

    positive = _positive(source, classes, columns)
    if positive is None and (len(columns) == 1 or Needs.POSITIVE in needs):
        if classes.complete or classes.known:
            raise InputError(
                f"Which of {listing(classes.known)} is the positive class? Name it with positive"
                + (", or give one score column per class." if len(columns) == 1 else ".")
            )
        positive = "1"
    if positive is not None and scored and positive not in scored:
        raise InputError(f"The positive class {positive!r} has no score column.")
    known = (
        classes.known if positive in (None, *classes.known) else (*classes.known, positive or "")
    )
    if scored:
        numbers = {f"score_{index}": by_class[text] for index, text in enumerate(scored)}
        roles = replace(roles, numbers=numbers)
    return replace(classes, known=known, positive=positive, scored=scored), roles


def _positive(source: Source, classes: Classes, columns: Sequence[str]) -> str | None:
    given = source.options.get("positive")
    if given is not None:
        # Data with one class only may well lack the positive one.
        lenient = replace(classes, complete=classes.complete and len(classes.known) > 1)
        return lenient.find(given, "positive class")
    if not columns and source.options.get("score") is not None and source.table is not None:
        columns = source.columns("score")
    by_convention = conventional_positive(classes.known)
    named = _named_class(columns[0], classes.known) if len(columns) == 1 else None
    if by_convention and named and named != by_convention:
        raise InputError(
            f"The score column {columns[0]!r} is named after the class {named!r}, but "
            f"{by_convention!r} is usually the positive one. Name the right one with positive."
        )
    return by_convention or named


def _named_class(column: str, known: Sequence[str]) -> str | None:
    matches = [
        text
        for text in known
        if re.search(rf"(^|[\W_]){re.escape(text)}\W?$|^{re.escape(text)}[\W_]", column, re.I)
    ]
    return max(matches, key=len, default=None)


def _scored_classes(
    source: Source, columns: Sequence[str], declared: Sequence[str], actual: Sequence[str]
) -> Sequence[str]:
    wanted = actual or declared
    if not source.scores_by_position:
        for names in _class_names(columns, whole_words=not wanted):
            by_folded = {identity(name).casefold(): name for name in names}
            spelled = {by_folded.get(identity(text).casefold()): text for text in wanted}
            if set(wanted) <= set(names):
                return names
            if None not in spelled and len(spelled) == len(wanted):
                return [spelled.get(name, name) for name in names]
    order = declared or (actual if source.scores_by_position else ())
    if len(order) != len(columns) or not set(actual) <= set(order):
        raise InputError(
            f"The {len(columns)} score columns ({listing(columns, 4)}) do not match the classes "
            f"({listing(order or actual)}). Name each column after its class, or list one class "
            "per column, in their order, in labels."
        )
    return order


def _class_names(columns: Sequence[str], whole_words: bool) -> Iterator[list[str]]:
    """The column names without more and more of what they share at either end."""
    start = os.path.commonprefix(list(columns))
    end = os.path.commonprefix([column[::-1] for column in columns])
    cuts = [(left, right) for right in range(len(end) + 1) for left in range(len(start) + 1)]
    if whole_words:
        cuts = [(len(re.sub(r"[^\W_]*$", "", start)), len(re.sub(r"[^\W_]*$", "", end)))]
    for left, right in cuts:
        names = [label_text(column[left : len(column) - right]) or "" for column in columns]
        if all(names) and len(set(names)) == len(names):
            yield names
