"""Gives held-out rows the statistic of the training rows, in place of their own."""

from __future__ import annotations

import re
from contextlib import suppress

import libcst as cst

from splitlint.domain.events import Learn, in_order
from splitlint.domain.row_relations import overlap
from splitlint.domain.rows import Piece, Rows
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.split_calls import is_split_call
from splitlint.fixes.patterns.statistics import Statistic, read_statistic
from splitlint.fixes.program.column_access import columns_of, may_touch
from splitlint.fixes.program.def_use import assigned
from splitlint.fixes.program.expressions import (
    Expression,
    callee,
    indexed,
    is_across_columns,
    name_of,
    receiver,
    root,
    shape,
)
from splitlint.fixes.program.preconditions import Declined, known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement, inner_binder
from splitlint.syntax.descent import walk

_TITLE = "Use the statistic of the training rows"
_HELD_OUT_WORDS = re.compile(r"test|valid(ation)?|val|holdout", re.IGNORECASE)


def share_statistic(draft: Draft, case: Case) -> str:
    """Where the training table has the same statement, its figure is kept in a variable."""
    script, outline = draft.script, draft.outline
    own = _own_statistic(script, case)
    twin, rows = known(next(iter(_twins(script, case, own)), None))
    _require_no_leak(case, rows)
    first, second = outline.statement(twin.call), outline.statement(own.call)
    require(first.precedes(second) and first.small)
    require(not outline.is_deferred(twin.call))
    others = [read for read in second.reads if own.value in outline.above(read)]
    require(all(outline.is_steady(n.value, first, second) for n in others if n is not own.table))
    name = name_of(first.target)
    if first.value is not twin.value or not name or outline.definition(name, second) is not first:
        name = script.new_name(twin.title, twin.call)
        draft.insert_into(first, [f"{name} = {script.code(twin.value)}"])
        draft.replace(twin.value, name)
    else:
        require(not outline.changes(name, first, second))
    draft.replace(own.value, name)
    draft.reach = Reach.VARIABLES
    return _TITLE


def borrow_statistic(draft: Draft, case: Case) -> str:
    """Where the training table still has the same values, the statistic is taken from it."""
    own = _own_statistic(draft.script, case)
    name = _training_table(draft.script, case, own.table, own.operand)
    for node in walk(own.operand):
        if name_of(node) == own.table.value:
            draft.replace(node, name)
    draft.narrowed.append(own.call)
    draft.reach = Reach.VARIABLES
    return _TITLE


def _own_statistic(script: Script, case: Case) -> Statistic:
    own = read_statistic(script, case.node)
    require(not inner_binder(own.table, script.outline.parents))
    return own


def _twins(script: Script, case: Case, own: Statistic) -> list[tuple[Statistic, Rows]]:
    """The same statistic of the training rows, latest first."""
    found = []
    for step in reversed(in_order(Learn, case.spoiled[0].trained_on)):
        if step.site.file is script.file and callee(step.site.node) == callee(own.call):
            with suppress(Declined):
                twin = read_statistic(script, step.site.node)
                is_alike = shape(twin.value, twin.table.value) == shape(own.value, own.table.value)
                if is_alike and twin.call is not own.call:
                    found.append((twin, step.rows))
    # With several, each held-out one belongs to the one at the same stage, which we cannot tell.
    return found if len({twin.call for twin, _ in found}) == 1 else []


def _require_no_leak(case: Case, rows: Rows) -> None:
    """The code runs on held-out rows only, and what replaces it has seen none that are scored."""
    runs = case.steps_at(case.node)
    require(not any(overlap(run.rows, rows) for run in runs))
    for each in case.assessments:
        facts = each.trained_on | each.data.facts
        if each.assesses and any(run in facts for run in runs):
            require(not overlap(rows, each.rows))


def _training_table(script: Script, case: Case, table: cst.Name, read: Expression) -> str:
    """The variable that holds the training rows as `table` holds the held-out ones."""
    step, assessment = case.culprit(Learn), case.spoiled[0]
    source, parts = assessment.training.rows.pieces[0]
    own_source, own_parts = step.rows.pieces[0]
    require(len(step.rows.pieces) == 1 and len(own_parts) <= len(parts))
    parts = parts[: len(own_parts)]
    names = parts[-1].names if parts else source.names
    own_names = own_parts[-1].names if parts else own_source.names
    mirrored = _HELD_OUT_WORDS.sub("train", table.value).lower()
    name = next((each for each in names if each.lower() == mirrored), None)
    if name is None:
        require(names and own_names[:1] == [table.value])
        name = names[0]
    _require_no_leak(case, Rows((Piece(source, parts),)))
    at = script.outline.statement(table)
    require(all(_is_as_read(script, each, at, read) for each in (name, table.value)))
    return name


def _is_as_read(script: Script, name: str, at: Statement, read: Expression) -> bool:
    """Whether no more than the filling of gaps has happened to the columns that are read."""
    outline = script.outline
    made, others = outline.bindings(name, at)
    if made is None or others:
        return False
    for statement, change in outline.changes(name, made, at):
        if may_touch(change, read) and not _only_fills(statement, change):
            return False
    node = assigned(made, name)
    if node is None or callee(node).startswith("read_"):
        return node is not None or is_split_call(script, made.value)
    while not isinstance(node, cst.Name):
        if isinstance(node, cst.Subscript):
            node = indexed(node)
        elif callee(node) in ("copy", "fillna", "dropna") or _drops_others(node, read):
            node = receiver(node)
        else:
            return False
    return _is_as_read(script, node.value, made, read)


def _drops_others(node: object, read: Expression) -> bool:
    is_drop = isinstance(node, cst.Call) and callee(node) == "drop" and is_across_columns(node)
    return is_drop and not may_touch(known(node if isinstance(node, cst.Call) else None), read)


def _only_fills(statement: Statement, change: cst.CSTNode) -> bool:
    if callee(change) in ("fillna", "dropna"):
        return True
    if isinstance(change, cst.Call):
        return False
    value = statement.value
    if callee(value) == "fillna":
        filled = known(receiver(value))
        same_columns = list(map(shape, columns_of(filled) or ())) == list(
            map(shape, columns_of(change) or ())
        )
        return same_columns and name_of(root(filled)) == name_of(root(change))
    fills = any(callee(each) == "fillna" for each in walk(value)) if value else False
    is_at_gaps = any(callee(each) in ("isnull", "isna") for each in walk(change))
    return is_at_gaps or (fills and callee(value) == "transform")
