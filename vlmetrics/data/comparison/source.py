"""Finds each model's columns, whether the models stand side by side or are stacked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vlmetrics.classes import label_text
from vlmetrics.data.roles import Needs, Roles, find_column
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError, unknown

MOST_MODELS = 50
_OUTPUTS = ("predicted", "score")


def output_field(role: str, place: int) -> str:
    """The field of a model's `predicted` or `score`. The baseline has place 0."""
    return f"rival_{role}_{place}" if place else role


class ComparisonSource(Source):
    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        given = {role: _by_model(options.get(role), data is not None) for role in _OUTPUTS}
        given = {role: outputs for role, outputs in given.items() if outputs}
        self.models = [*next(iter(given.values()), ())]
        """Their names. `roles` puts the baseline first."""
        if any(len(outputs) != len(self.models) for outputs in given.values()):
            raise InputError("predicted and score must each have one column for every model.")
        if any(
            not isinstance(each, str) for outputs in given.values() for each in outputs.values()
        ):
            if data is not None:
                raise InputError("With data, give each model's output as a column name.")
            data = {f"{name} {role}": each for role in given for name, each in given[role].items()}
            given = {role: {name: f"{name} {role}" for name in given[role]} for role in given}
        self._outputs = {
            # Two mappings match by name; two lists by position.
            role: outputs
            if outputs.keys() == {*self.models}
            else dict(zip(self.models, outputs.values(), strict=True))
            for role, outputs in given.items()
        }
        if given:
            firsts = {role: columns[self.models[0]] for role, columns in self._outputs.items()}
            options = {**options, **dict.fromkeys((*_OUTPUTS, "model"), False), **firsts}
        super().__init__(data, options)

    def roles(self, needs: Needs) -> Roles:
        roles = super().roles(needs)
        if len(roles.scores) > 1:
            raise InputError(
                "Comparing scores needs one score per row and model, that of the positive class. "
                "With many classes, compare accuracy from predicted."
            )
        used = {role: column for role, column in roles.columns.items() if role in _OUTPUTS}
        outputs = self._outputs or self._side_by_side(roles, used)
        self._put_baseline_first()
        classes, numbers = dict(roles.classes), dict(roles.numbers)
        for role in used:
            for place, model in enumerate(self.models):
                column = outputs[role][model]
                found = find_column(column, self.table.columns, role) if self.table else column
                (classes if role in roles.classes else numbers)[output_field(role, place)] = found
        groups = {role: column for role, column in roles.groups.items() if role != "model"}
        return replace(roles, classes=classes, numbers=numbers, groups=groups)

    def _side_by_side(self, roles: Roles, used: Mapping[str, str]) -> dict[str, dict[str, str]]:
        if self.table is None:
            raise InputError(
                "With live data, give compare_models one column per model: a list in predicted "
                "or in score."
            )
        if "model" not in roles.groups:
            raise InputError(
                "There is one model only. Name the column of models with model, or give one "
                "column per model: a list in predicted or in score."
            )
        from vlmetrics.data.comparison.stacked import PairedTable

        paired = self.table = PairedTable(self.table, roles, self._id_columns(), [*used.values()])
        self.models = paired.models
        return {role: paired.outputs[column] for role, column in used.items()}

    def _id_columns(self) -> list[str]:
        assert self.table is not None
        given = self.options.get("id")
        names = [given] if isinstance(given, str) else list(given or ())
        if not names:
            names = [column for column in self.table.columns if column.strip().lower() == "id"]
            if not names:
                raise InputError(
                    "Stacked models need a column that pairs their rows. Name it with id."
                )
            self.note(f"Using {names[0]!r} as id.")
        return [find_column(name, self.table.columns, "id") for name in names]

    def _put_baseline_first(self) -> None:
        if len(self.models) > MOST_MODELS:
            raise InputError(f"At most {MOST_MODELS} models can be compared at once.")
        if self.options.get("baseline") is not None:
            baseline = label_text(self.options["baseline"])
            if baseline not in self.models:
                raise unknown("baseline", baseline, self.models)
            self.models.sort(key=lambda name: name != baseline)


def _by_model(outputs: Any, has_data: bool) -> dict[str, Any]:
    """Each model's column or array; nothing where the keyword holds only one."""
    if isinstance(outputs, list | tuple) and len(outputs) > 1:
        if has_data and all(isinstance(each, str) for each in outputs):
            if len(set(outputs)) < len(outputs):
                raise InputError("A column is listed twice. Give each model its own.")
            return {column: column for column in outputs}
        if all(hasattr(each, "__len__") and not isinstance(each, str) for each in outputs):
            return {f"model {place}": each for place, each in enumerate(outputs, 1)}
    if not isinstance(outputs, Mapping):
        return {}
    if len(outputs) < 2:
        raise InputError("A comparison needs two models or more.")
    return {label_text(name) or "": each for name, each in outputs.items()}
