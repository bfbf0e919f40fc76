"""A statistic of each group that is spread over the group's rows, with `transform`."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.fixes.draft import Draft
from splitlint.fixes.nodes import (
    callee,
    indices,
    listed,
    name_of,
    positional,
    receiver,
    snake_case,
    string,
)
from splitlint.fixes.preconditions import Declined, as_a, known, require, single
from splitlint.fixes.script import Script

_AVERAGES = ("mean", "median")


class GroupStatistic(NamedTuple):
    call: cst.Call  # `table.groupby(key)[column].transform(...)`
    table: cst.Name
    key: str
    column: str
    kind: str
    fills: bool  # Only the gaps get the group's figure.

    def take_from(self, draft: Draft, training_rows: str) -> None:
        """Looks each row's group up among the figures of the training rows."""
        script, table = draft.script, self.table.value
        key, column = script.quoted(self.key), script.quoted(self.column)
        stem = f"{snake_case(self.column)}_{self.kind}"
        figures = script.new_name(f"{stem}_by_{snake_case(self.key)}", self.call)
        spread = script.new_name(f"group_{stem}", self.call)
        require(not draft.outline.is_deferred(self.call))
        lines = [
            f"{figures} = {training_rows}.groupby({key})[{column}].{self.kind}()",
            # A categorical key maps to categories, and a group may have no training rows.
            f"{spread} = {table}[{key}].map({figures}).astype(float)",
            f"{spread} = {spread}.fillna({figures}.{self.kind}())",
        ]
        draft.insert_into(draft.outline.statement(self.call), lines)
        draft.replace(self.call, f"{table}[{column}].fillna({spread})" if self.fills else spread)
        draft.is_safe = False


def read_group_statistic(script: Script, node: object) -> GroupStatistic:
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
    return GroupStatistic(call, table, known(key), known(column), known(kind), function is not None)
