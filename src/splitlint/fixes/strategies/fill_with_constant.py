"""Gaps that are filled with a statistic of their own column."""

from __future__ import annotations

import re

import libcst as cst

from splitlint.domain.events import Learn, in_order
from splitlint.domain.row_relations import contains
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.patterns.statistics import Statistic, read_statistic
from splitlint.fixes.patterns.transformer_chains import constructor
from splitlint.fixes.program.column_access import columns_of
from splitlint.fixes.program.expressions import (
    argument,
    attribute_of,
    callee,
    elements,
    name_of,
    positional,
    receiver,
    string,
)
from splitlint.fixes.program.preconditions import as_a, known, require, single
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement
from splitlint.syntax.descent import walk

_MARK = "missing"
_LOOKUPS = ("map", "replace", "apply")
_TITLE = "Make the gaps a category of their own"
_CHOOSES_TEXT = re.compile(
    r"""select_dtypes\((include ?= ?)?\[?['"]?(object|O)\b['"]?\]?\)$"""
    r"|select_dtypes\(exclude.*(number|int.*float|float.*int)[^(]*$"
)


def column_names(node: object) -> list[str] | None:
    """None stands for the whole table."""
    columns = columns_of(node)
    return None if columns is None else [known(string(each)) for each in columns]


def fills_with(script: Script, statistic: Statistic) -> list[cst.Call]:
    """The calls of `fillna` that are given the statistic. Declines if it has any other use."""
    outline, values = script.outline, [statistic.value]
    if made := holder_of(script, statistic):
        values = [*outline.uses(name_of(made.target), made)]
        require(all(outline.value(each) is statistic.value for each in values))
    fills = [as_a(cst.Call, outline.parent(known(outline.parent(each)))) for each in values]
    for fill, value in zip(fills, values, strict=True):
        require(callee(fill) == "fillna" and argument(fill, 0, "value") is value)
        require(column_names(receiver(fill)) == column_names(statistic.operand))
    require(fills)
    return fills


def holder_of(script: Script, statistic: Statistic) -> Statement | None:
    """The statement that does nothing but give the statistic a name."""
    statement = script.outline.statement(statistic.call)
    return statement if statement.value is statistic.value and name_of(statement.target) else None


def mark_gaps(draft: Draft, case: Case) -> str:
    """A constant learns nothing from any row, so it serves holdouts and folds alike."""
    script = draft.script
    statistic = read_statistic(script, case.node)
    require(callee(statistic.call) in ("mode", "value_counts"))
    require(statistic.value is not statistic.call and not script.has_category_type)
    column, fills = single(known(column_names(statistic.operand))), fills_with(script, statistic)
    later = script.outline.statements[script.outline.statement(statistic.call).index :]
    _require_open_encoding(case, later)
    if not _is_encoded_by_name(script, column, fills, later):
        # To use the mode here and an average elsewhere is a sign that this column is text.
        require(any(each.name in ("mean", "median") for each in case.events(Learn)))
    for fill in fills:
        draft.replace(known(argument(fill, 0, "value")), script.quoted(_MARK))
    if made := holder_of(script, statistic):
        draft.remove(made)
    draft.is_safe = False
    return _TITLE


def impute_mark(draft: Draft, case: Case) -> str:
    """For `SimpleImputer(strategy="most_frequent")` on the columns that hold text."""
    script, fit = draft.script, as_a(cst.Call, case.node)
    made = known(constructor(script, known(receiver(fit))))
    require(callee(made) == "SimpleImputer" and not positional(made))
    require(string(argument(made, None, "strategy")) == "most_frequent")
    fits = (each for each in case.events(Learn) if each.made_at and each.made_at.node is made)
    require(all(each.site.node is fit for each in fits))
    path = script.lineage(known(argument(fit, 0, "X"))).path
    choices = (script.code(each) for each in path if callee(each) == "select_dtypes")
    require(any(map(_CHOOSES_TEXT.search, choices)) and not script.has_category_type)
    later = script.outline.statements[script.outline.statement(fit).index :]
    require(not _is_called(later, *_LOOKUPS))
    _require_open_encoding(case, later)
    draft.set_arguments(made, strategy=script.quoted("constant"), fill_value=script.quoted(_MARK))
    draft.is_safe = False
    return _TITLE


def _is_called(statements: list[Statement], *names: str) -> bool:
    kept = (each for each in statements if each.binds or each.changes)
    return any(callee(node) in names for each in kept for node in walk(each.node))


def _require_open_encoding(case: Case, later: list[Statement]) -> None:
    """The categories must be listed after the fill, from all the rows that a model is given."""
    step = case.culprit(Learn)
    is_aligned = _is_called(later, "align", "reindex")
    for each in case.assessments:
        if step in each.trained_on | each.given:
            encoders = [
                encoder
                for encoder in in_order(Learn, each.trained_on | each.given)
                if encoder.kind == "categories" and step in encoder.data.facts
            ]
            covers = (
                contains(encoder.rows, each.rows) and contains(encoder.rows, each.training.rows)
                for encoder in encoders
            )
            require(encoders and (is_aligned or all(covers)))


def _is_encoded_by_name(
    script: Script, column: str, fills: list[cst.Call], later: list[Statement]
) -> bool:
    """Declines if the column is put to a use that may count on its values, such as a mapping."""
    own, is_encoded = set(map(script.outline.statement, fills)) | {later[0]}, False
    for statement in later:
        nodes = walk(statement.node)
        if statement in own or not any(column in (string(n), attribute_of(n)) for n in nodes):
            continue
        calls = set(map(callee, nodes)) - {""}
        if calls & {"get_dummies", "fit_transform", "factorize"}:
            is_encoded = True
        else:
            is_look = isinstance(statement.small, cst.Expr) and not statement.changes
            is_listed = bool(elements(statement.value)) and not _is_called(later, *_LOOKUPS)
            require(is_look or is_listed or calls in ({"drop"}, {"fillna"}))
    return is_encoded
