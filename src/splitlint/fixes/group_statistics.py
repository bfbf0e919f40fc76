"""A statistic of each group that is spread over the group's rows, with `transform`."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.fixes.draft import Draft
from splitlint.fixes.nodes import (
    Expression,
    attribute_of,
    callee,
    elements,
    indices,
    name_of,
    positional,
    receiver,
    string,
)
from splitlint.fixes.preconditions import as_a, known, require, single
from splitlint.fixes.script import Script
from splitlint.flow.words import words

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
        wanted = "_".join([*words(self.column), self.kind, "by", *words(self.key)])
        name = script.new_name(wanted, self.call)
        statement = draft.outline.statement(self.call)
        figures = f"{name} = {training_rows}.groupby({key})[{column}].{self.kind}()"
        draft.insert_before(statement, [figures])
        # A group may have no training rows, and a categorical key maps to categories.
        spread = f"{table}[{key}].map({name}).astype(float).fillna({name}.{self.kind}())"
        if self.fills:
            indent = script.indent(statement)
            spread = f"{table}[{column}].fillna(\n{indent}    {spread}\n{indent})"
        draft.replace(self.call, spread)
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
    selected = as_a(cst.Subscript | cst.Attribute, receiver(call))  # type: ignore[arg-type]
    is_attribute = isinstance(selected, cst.Attribute)
    column = attribute_of(selected) if is_attribute else string(indices(selected)[0])
    grouping = as_a(cst.Call, selected.value)
    require(callee(grouping) == "groupby" and len(grouping.args) == 1)
    by: Expression = grouping.args[0].value
    key, table = string(single(elements(by) or [by])), as_a(cst.Name, receiver(grouping))
    return GroupStatistic(call, table, known(key), known(column), known(kind), function is not None)
