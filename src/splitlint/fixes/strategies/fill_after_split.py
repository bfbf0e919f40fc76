"""Moves `df["a"] = df["a"].fillna(df["a"].mean())` from above `train_test_split` to below it."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Learn
from splitlint.domain.facts import of_type
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.split_calls import SplitCall, split_call
from splitlint.fixes.patterns.statistics import read_statistic
from splitlint.fixes.program.column_access import columns_of, may_touch
from splitlint.fixes.program.expressions import (
    Expression,
    attribute_of,
    callee,
    is_across_columns,
    keywords,
    name_of,
    positional,
    receiver,
    shape,
    string,
)
from splitlint.fixes.program.preconditions import as_a, because, known, require, single
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement

_IGNORE_VALUES = ("shape", "columns", "index", "dtypes", "head", "info")


def fill_after_split(draft: Draft, case: Case) -> str:
    script, outline = draft.script, draft.outline
    statistic = read_statistic(script, case.node)
    made, filled = outline.statement(statistic.call), statistic.operand
    fill = as_a(cst.Call, made.value)
    require(callee(fill) == "fillna" and positional(fill) == [statistic.value])
    require(_place(known(receiver(fill))) == _place(filled) == _place(made.target or filled))
    require(keywords(fill).keys() == (set() if made.target else {"inplace"}))
    is_whole = filled is statistic.table
    column = "" if is_whole else known(string(single(known(columns_of(filled)))))
    require(is_whole or getattr(filled, "value", None) is statistic.table)
    split = split_call(script, single(case.splits))
    require(split.statement.parent is made.parent and made.precedes(split.statement))
    table = single([t for t in split.tables if _has_learned(script, t, case.culprit(Learn))])
    require(script.form(table) == "pandas")
    require(
        all(e.form == "frame" and e.may_have(column) for e in script.seen.tables(table) if column)
    )
    with because("other code uses the filled values before the split, or apart from it"):
        _require_only_split(script, made, filled, split, table)
    train, test = (as_a(cst.Name, part).value for part in split.parts(table))
    require("_" not in (train, test))
    name = script.new_name(statistic.title, statistic.call)
    given = f"{{{script.quoted(column)}: {name}}}" if column else name
    above, remark = draft.take(made)
    figure = script.rewritten(statistic.value, {statistic.table: train})
    filling = (f"{part} = {part}.fillna({given})" for part in (train, test))
    draft.insert_after(split.statement, [*above, f"{name} = {figure}{remark}", *filling])
    draft.narrowed.append(statistic.call)
    draft.reach = Reach.VARIABLES
    return f"Fill the gaps after the split, from `{train}`"


def _place(node: Expression) -> object:
    """Equal for `df["a"]` and `df.a`."""
    table = getattr(node, "value", None)
    if isinstance(table, cst.Name) and (columns := columns_of(node)):
        return table.value, [*map(string, columns)]
    return shape(node)


def _has_learned(script: Script, table: Expression, step: Learn) -> bool:
    steps = (each for data in script.seen.tables(table) for each in of_type(Learn, data.facts))
    return any(each.site.node is step.site.node for each in steps)


def _require_only_split(
    script: Script, made: Statement, filled: Expression, split: SplitCall, table: Expression
) -> None:
    """The filled values go to the split as they are, and nowhere else."""
    outline, path = script.outline, script.lineage(table).path
    path = [each for each in path if outline.statement(each).index > made.index]
    source = known(next(script.lineage(filled).names, None))
    require(path and name_of(path[-1]) == source.value)
    for node in path:
        is_drop = isinstance(node, cst.Call) and callee(node) == "drop" and is_across_columns(node)
        is_choice = isinstance(node, cst.Subscript) and filled is not source
        require(
            name_of(node)
            or callee(node) == "copy"
            or is_choice
            or (is_drop and filled is not source)
        )
    require(made.scope is None or outline.bindings(source.value, made)[0])
    for name in (each for each in path if isinstance(each, cst.Name)):
        require(outline.aliases(name.value) == [name.value])
        since = outline.bindings(name.value, outline.statement(name))[0]
        since = since if since and since.index > made.index else made
        for read in outline.uses(name.value, since):
            user = known(outline.parent(read))
            if (
                read in path
                or outline.statement(read) is made
                or attribute_of(user) in _IGNORE_VALUES
            ):
                continue
            is_method = (
                isinstance(user, cst.Attribute)
                and isinstance(outer := outline.parent(user), cst.Call)
                and outer.func is user
            )
            require(isinstance(user, cst.Subscript | cst.Attribute) and not is_method)
            require(not may_touch(filled, user))
