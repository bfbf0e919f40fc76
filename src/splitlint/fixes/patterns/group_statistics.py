"""A statistic of each group that is spread over the group's rows, with `transform`."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.program.expressions import (
    callee,
    indices,
    listed,
    name_of,
    positional,
    receiver,
    snake_case,
    string,
)
from splitlint.fixes.program.preconditions import Declined, as_a, known, require, single
from splitlint.fixes.program.script import Script

_AVERAGES = ("mean", "median")


class GroupStatistic(NamedTuple):
    call: cst.Call  # `table.groupby(key)[column].transform(...)`
    table: cst.Name
    key: str
    column: str
    kind: str
    fills: bool  # Only the gaps get the group's figure.

    @property
    def title(self) -> str:
        return f"{snake_case(self.column)}_{self.kind}_by_{snake_case(self.key)}"

    def figures(self, script: Script, rows: str) -> str:
        key, column = script.quoted(self.key), script.quoted(self.column)
        return f"{rows}.groupby({key})[{column}].{self.kind}()"

    def _looked_up(self, script: Script, table: str, figures: str) -> str:
        """A categorical key would map to categories."""
        return f"{table}[{script.quoted(self.key)}].map({figures}).astype(float)"

    def _or_overall(self, each: str, figures: str) -> str:
        """A group may have no training rows."""
        return f"{each}.fillna({figures}.{self.kind}())"

    def _used(self, script: Script, table: str, each: str) -> str:
        return f"{table}[{script.quoted(self.column)}].fillna({each})" if self.fills else each

    def take_from(self, draft: Draft, training_rows: str) -> None:
        """Looks each row's group up among the figures of the training rows."""
        script, table = draft.script, self.table.value
        figures = script.new_name(self.title, self.call)
        each = script.new_name(f"group_{snake_case(self.column)}_{self.kind}", self.call)
        require(not draft.outline.is_deferred(self.call))
        lines = [
            f"{figures} = {self.figures(script, training_rows)}",
            f"{each} = {self._looked_up(script, table, figures)}",
            f"{each} = {self._or_overall(each, figures)}",
        ]
        draft.insert_into(draft.outline.statement(self.call), lines)
        draft.replace(self.call, self._used(script, table, each))
        draft.is_safe = False


def read_group_statistic(script: Script, case: Case, node: object) -> GroupStatistic:
    outline, call = script.outline, as_a(cst.Call, node)
    function = next((each for each in outline.above(call) if isinstance(each, cst.Lambda)), None)
    if function is None:
        kind = string(single(positional(call)))
    else:
        variable = single([param.name.value for param in function.params.params])
        fill = as_a(cst.Call, function.body)
        require(callee(fill) == "fillna" and positional(fill) == [call] and not call.args)
        require(name_of(receiver(fill)) == name_of(receiver(call)) == variable)
        kind, call = callee(call), as_a(cst.Call, outline.parent(known(outline.parent(function))))
    require(callee(call) == "transform" and len(call.args) == 1 and kind in _AVERAGES)
    selected = receiver(call)
    if not isinstance(selected, cst.Attribute | cst.Subscript):
        raise Declined
    column = (
        string(indices(selected)[0]) if isinstance(selected, cst.Subscript) else selected.attr.value
    )
    grouping = as_a(cst.Call, selected.value)
    require(callee(grouping) == "groupby" and len(grouping.args) == 1)
    key, table = string(single(listed(grouping.args[0].value))), as_a(cst.Name, receiver(grouping))
    # Where a split keeps each group on one side, no held-out group has training rows.
    splits = (part.split for each in case.assessments for part in each.rows.parts)
    entities = case.analysis.studies[0].task.entity_columns
    require(key not in entities and all(split.key != key for split in splits))
    return GroupStatistic(call, table, known(key), known(column), known(kind), function is not None)
