"""The user's data together with the keywords that say how to read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from vlmetrics.classes import conventional_positive, is_number, label_text, looks_continuous
from vlmetrics.data.live import Live
from vlmetrics.data.roles import GROUPS, Needs, Roles, conventional, find_column, find_columns
from vlmetrics.errors import InputError, listing

if TYPE_CHECKING:
    from vlmetrics.data.tables import Table

Task = Literal["classification", "regression"]
_ROLES = ("actual", "predicted", "score", "weight", "order", *GROUPS)


class Source:
    """Exactly one of `table` and `live` is set."""

    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        self.options = options
        self.notes: list[str] = []
        self.live = data if isinstance(data, Live) else None
        self.table: Table | None = None
        self.scores_by_position = False
        self._named: dict[str, list[str]] = {}
        self._arrays: dict[str, Any] = {}
        for role in _ROLES:
            if options.get(role) is not None:
                self._take(role, options[role], has_data=data is not None)
        if self.live is None:
            if data is None and not self._arrays:
                raise InputError(
                    "No data. Pass a frame or a path, or arrays such as actual=y_true."
                )
            # Imported here so that help and live specs need no data frame library.
            from vlmetrics.data.tables import open_table

            self.table = open_table(data, self._arrays)
            self.notes += self.table.notes
        elif self._arrays:
            raise InputError("With live data, give each role as a column name, not an array.")

    def _take(self, role: str, value: Any, has_data: bool) -> None:
        if value is False:
            self._named[role] = []
        elif isinstance(value, str):
            self._named[role] = [value]
        elif has_data and isinstance(value, list | tuple) and self._are_names(role, value):
            self._named[role] = list(value)
        else:
            from vlmetrics.data.tables import split_columns

            # With a frame as well, the array must not hide one of its columns.
            columns, by_position = split_columns(value, f"{role} array" if has_data else role)
            self.scores_by_position |= by_position
            self._arrays.update(columns)
            self._named[role] = list(columns)
        if role != "score" and len(self._named[role]) > 1:
            raise InputError(f"{role} takes one column, not {len(self._named[role])}.")

    @staticmethod
    def _are_names(role: str, values: Sequence[Any]) -> bool:
        texts = all(isinstance(value, str) for value in values)
        return texts and (role == "score" or len(values) == 1)

    def has(self, role: str) -> bool:
        """Whether the role was given, or a column goes by one of its usual names."""
        if role in self._named or self.table is None:
            return bool(self._named.get(role))
        return bool(self._candidates(role))

    def columns(self, role: str, guess: bool = True) -> list[str]:
        """The role's columns, by keyword or else, if `guess`, by convention."""
        names = self._named.get(role)
        if self.table is None:
            return self._live_columns(role, names, guess)
        if names is not None:
            find = find_columns if role == "score" else lambda *args: [find_column(*args)]
            return [found for name in names for found in find(name, self.table.columns, role)]
        candidates = self._candidates(role) if guess else []
        if len(candidates) > 1:
            shown = listing([choice[0] for choice in candidates])
            raise InputError(f"Each of {shown} could be the {role} column. Name one with {role}.")
        if candidates:
            self.note(f"Using {listing(candidates[0], 3)} as {role}.")
        return candidates[0] if candidates else []

    def _candidates(self, role: str) -> list[list[str]]:
        assert self.table is not None
        taken = {name.casefold() for names in self._named.values() for name in names}
        return conventional(role, [c for c in self.table.columns if c.casefold() not in taken])

    def _live_columns(self, role: str, names: list[str] | None, guess: bool) -> list[str]:
        if names is None:
            return [role] if guess and role != "model" else []
        if role != "score" or not any("*" in name for name in names):
            return names
        if self.options.get("labels") is None:
            raise InputError(
                "With live data a score pattern needs labels, to know which columns it means."
            )
        return [names[0].replace("*", str(label)) for label in self.options["labels"]]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def required(self, role: str, remedy: str = "") -> list[str]:
        columns = self.columns(role)
        if not columns:
            there = f" The columns are {listing(self.table.columns, 20)}." if self.table else ""
            raise InputError(f"No {role} column. Name it with {role}{remedy}.{there}")
        return columns

    @property
    def labels_come_from_scores(self) -> bool:
        if "predicted" in self._named:
            return not self._named["predicted"]
        if self.options.get("threshold") is not None:
            return True
        return self.has("score") and not self.has("predicted")

    def roles(self, needs: Needs) -> Roles:
        """The columns that a chart with these needs reads, and no others."""
        outcomes = {"actual": self.required("actual")[0]}
        from_scores = Needs.LABELS in needs and self.labels_come_from_scores
        if Needs.NUMBERS in needs:
            outcomes["predicted"] = self.required("predicted")[0]
        elif Needs.LABELS in needs and not from_scores:
            outcomes["predicted"] = self.required("predicted", ", or give score instead")[0]
        scores: dict[str, str] = {}
        if from_scores or needs & (Needs.SCORES | Needs.PROBABILITIES):
            columns = self.required("score")
            numbered = {f"score_{index}": column for index, column in enumerate(columns)}
            scores = numbered if len(columns) > 1 else {"score": columns[0]}
        groups = {role: self.columns(role, guess=role == "model") for role in GROUPS}
        roles = Roles(
            classes={} if Needs.NUMBERS in needs else outcomes,
            numbers=outcomes if Needs.NUMBERS in needs else scores,
            groups={role: columns[0] for role, columns in groups.items() if columns},
            filters={f"filter_{i}": self._filter(name) for i, name in enumerate(self.filters, 1)},
            weight=next(iter(self.columns("weight", guess=False)), None),
            order=next(iter(self.columns("order", guess=False)), None)
            if Needs.ORDER in needs
            else None,
        )
        if "__proto__" in roles.columns.values():
            raise InputError("Vega cannot read a column called '__proto__'. Rename it.")
        return roles

    @property
    def filters(self) -> list[str]:
        given = self.options.get("filters") or ()
        return [given] if isinstance(given, str) else list(dict.fromkeys(given))

    def _filter(self, name: str) -> str:
        return find_column(name, self.table.columns, "filters") if self.table else name

    def task(self) -> Task:
        """Regression where the values look continuous; the keyword `task` overrides."""
        chosen: Task | None = self.options.get("task")
        if chosen:
            return chosen
        about_classes = any(self.options.get(key) is not None for key in ("positive", "labels"))
        if self.table is None or about_classes or "score" in self._named:
            return "classification"
        if not self.has("predicted"):
            return "classification"
        values = {
            role: [label_text(value) for value in self.table.peek(self.required(role)[0])]
            for role in ("actual", "predicted")
        }
        actual, predicted = ({text for text in values[role] if text} for role in values)
        if len(actual) == 2 and looks_continuous(predicted) and actual <= {"0", "1"}:
            raise InputError(
                "actual has two classes but predicted is continuous. Give that column as score, "
                "or ask for task 'regression'."
            )
        both = actual | predicted
        mostly_distinct = len(actual) > max(20, len(values["actual"]) / 4)
        if looks_continuous(both) or (mostly_distinct and all(map(is_number, both))):
            self.note("The values are continuous, so this is regression. task overrides that.")
            return "regression"
        return "classification"

    def has_usable_scores(self) -> bool:
        """Whether default metrics should read scores: always if given, else if it is clear how."""
        if not self.has("score") or "score" in self._named or self.labels_come_from_scores:
            return self.has("score")
        assert self.table is not None
        [first, *others] = self._candidates("score")
        classes = {label_text(value) or "" for value in self.table.peek(self.required("actual")[0])}
        known = self.options.get("positive") is not None or conventional_positive(classes - {""})
        if others or not (len(first) > 1 or known):
            self.note(f"Name score and positive to add metrics of {first[0]!r}, such as ROC AUC.")
            return False
        return True
