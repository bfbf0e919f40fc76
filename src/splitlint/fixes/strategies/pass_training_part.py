"""Hands a model or a step the training part, where it was given the table that was split."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Learn, Training
from splitlint.domain.row_relations import overlap
from splitlint.domain.rows import TRAIN, Rows, Span
from splitlint.domain.table import Data
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.split_calls import is_split_call, split_call
from splitlint.fixes.patterns.statistics import read_statistic
from splitlint.fixes.patterns.transformer_chains import is_plain, takes_new_rows
from splitlint.fixes.program.column_access import may_touch
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    indexed,
    listed,
    name_of,
    shape,
)
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.preconditions import as_a, known, require, single
from splitlint.fixes.program.row_identity import stacked_tables
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement

# By the shape of each table that is split: it, the name of its training part, and their statement.
_Parts = dict[object, tuple[Expression, str, Statement]]


def fit_on_training_part(draft: Draft, case: Case) -> str:
    training, call = case.culprit(Training), as_a(cst.Call, case.node)
    require(callee(call) == "fit" and all(each.training is training for each in case.spoiled))
    given = [known(argument(call, 0, "X", "x")), known(argument(call, 1, "y"))]
    for arg in call.args:  # Weights or groups would have to be split too.
        require(arg.value in given or name_of(arg.keyword) not in ("", "sample_weight", "groups"))
    for node, data in zip(given, (training.features, known(training.labels)), strict=True):
        _narrow(draft, case, node, data)
    # Where the same fit also serves for predictions on other rows, that may be its purpose.
    own = (each for each in case.assessments if each.training is training)
    draft.is_safe = all(each in case.spoiled or not each.is_held_out for each in own)
    return "Fit on the training part"


def learn_from_training_part(draft: Draft, case: Case) -> str:
    """For a step below the split."""
    script, step, call = draft.script, case.culprit(Learn), as_a(cst.Call, case.node)
    if step.kind == "statistic":
        given = [read_statistic(script, call).operand]
    else:
        require(step.kind == "transformer" and callee(call) in ("fit", "fit_on_texts"))
        require(is_plain(call) and takes_new_rows(script, case, call))
        given = [arg.value for arg in call.args]
    require(not draft.outline.is_deferred(call))
    for node in given:
        _narrow(draft, case, node, step.data)
    draft.narrowed.append(call)
    draft.reach = Reach.VARIABLES
    return "Learn from the training part"


def _narrow(draft: Draft, case: Case, node: Expression, data: Data) -> None:
    """Replaces the table, or the table of which `node` takes columns, by its training part."""
    script = draft.script
    lineage = script.lineage(node)
    if stack := next((each for each in _written_out(lineage.path) if stacked_tables(each)), None):
        tables, pieces = stacked_tables(stack), data.rows.pieces
        require(len(tables) == len(pieces))
        unseen = [
            table
            for table, piece in zip(tables, pieces, strict=True)
            if not any(overlap(Rows((piece,)), each.rows) for each in case.spoiled)
        ]
        draft.replace(stack, script.atom(single(unseen)))
        return
    at, parts = script.outline.statement(node), _training_parts(script, case)
    written = _written_out(lineage.path)
    whole = next((n for n in written if shape(n) in parts), written[-1])
    table, part, made = known(parts.get(shape(whole)) or parts.get(_shape_behind(script, whole)))
    require(shape(whole) == shape(table) or not name_of(table))
    require(_has_columns(script, node, made) if name_of(table) else is_unchanged(script, table, at))
    require(part not in ("", "_") and script.outline.definition(part, at) is made)
    require(not any(may_touch(c, node) for _, c in script.outline.changes(part, made, at)))
    draft.replace(whole, part)


def _shape_behind(script: Script, node: Expression) -> object:
    """For a variable that was given what is split, written out a second time."""
    value, at = known(script.outline.value(node)), script.outline.statement(node)
    require(not script.outline.changes(name_of(node), script.outline.statement(value), at))
    require(is_unchanged(script, value, at))
    return shape(value)


def _has_columns(script: Script, node: Expression, split: Statement) -> bool:
    """Whether the columns that `node` takes are as they were at the split."""
    outline, table = script.outline, _written_out(script.lineage(node).path)[-1]
    at = outline.statement(node)
    changes = outline.changes(name_of(table), split, at)
    is_same = outline.is_steady(name_of(table), split, at)
    return is_same and not any(may_touch(change, node) for _, change in changes)


def _written_out(path: list[Expression]) -> list[Expression]:
    """The start of a lineage, up to its first variable."""
    first = next((number for number, each in enumerate(path) if name_of(each)), len(path))
    return path[: first + 1]


def _training_parts(script: Script, case: Case) -> _Parts:
    split = single(case.splits)
    require(not split.is_fold)
    if is_split_call(script, split.site.node):
        sides = (known(each.part).side for each in case.spoiled)
        require(all(s.stop is None if isinstance(s, Span) else s != TRAIN for s in sides))
        call = split_call(script, split)
        return {shape(t): (t, name_of(call.parts(t)[0]), call.statement) for t in call.tables}
    training = case.spoiled[0].training
    found: _Parts = {}
    for data in filter(None, (training.features, training.labels)):
        for part in data.rows.parts:
            node = part.split.site.node
            if part.split.axis == split.axis and isinstance(node, cst.Subscript):
                made = script.at(part.split.site)
                values = listed(known(made.value))
                require(node in values and len(values) == len(listed(made.target)))
                name = name_of(listed(known(made.target))[values.index(node)])
                found[shape(indexed(node))] = (indexed(node), name, made)
    return found
