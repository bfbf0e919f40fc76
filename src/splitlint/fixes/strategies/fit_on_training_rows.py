"""Leaves a step where it stands, and lets it learn from the training rows alone."""

from __future__ import annotations

from contextlib import suppress

import libcst as cst

from splitlint.domain.events import Learn
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import drop_if_unused
from splitlint.fixes.patterns.bins import read_bins
from splitlint.fixes.patterns.encoders import with_open_encoders
from splitlint.fixes.patterns.equivalent_transformers import function_stand_in
from splitlint.fixes.patterns.group_statistics import read_group_statistic
from splitlint.fixes.patterns.statistics import applied_to, read_statistic
from splitlint.fixes.patterns.training_rows import TrainingRows
from splitlint.fixes.patterns.transformer_chains import (
    is_cross_fitted,
    is_plain,
    stand_in_code,
    takes_new_rows,
)
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    keywords,
    name_of,
    root,
)
from splitlint.fixes.program.preconditions import Declined, as_a, known, require
from splitlint.fixes.program.statements import inner_binder

_FIT_TITLE = "Fit on the training rows only"
_STATISTIC_TITLE = "Compute it on the training rows only"


def narrow_statistic(draft: Draft, case: Case) -> str:
    statistic = read_statistic(draft.script, case.node)
    table = applied_to(draft.script, statistic) or statistic.operand
    draft.append(statistic.operand, _selection(draft, case, table))
    return _STATISTIC_TITLE


def _selection(draft: Draft, case: Case, table: Expression) -> str:
    return TrainingRows(draft, case, table).selection(table)


def narrow_bins(draft: Draft, case: Case) -> str:
    script = draft.script
    bins = read_bins(script, case.node)
    require(not draft.outline.is_deferred(bins.call))
    values, name = script.atom(bins.values), script.new_name(bins.title, bins.call)
    edges = bins.edges(values + _selection(draft, case, bins.values), script.code)
    draft.insert_into(draft.outline.statement(bins.call), [f"{name} = {edges}"])
    draft.replace(bins.call, bins.cut(draft, values, name, script.code))
    draft.is_safe &= "labels" in keywords(bins.call)  # Otherwise the bins get other names.
    return _STATISTIC_TITLE


def narrow_function(draft: Draft, case: Case) -> str:
    """For `scale(X)` and its kin."""
    script, call = draft.script, as_a(cst.Call, case.node)
    stand_in, at = known(function_stand_in(script, call)), draft.outline.statement(call)
    table = stand_in.source
    rows = script.atom(table) + _selection(draft, case, table)
    drop_if_unused(draft, call.func)
    made = stand_in_code(draft, stand_in, at)
    draft.replace(call, f"{made}.fit({rows}).transform({script.code(table)})")
    return _FIT_TITLE


def narrow_group_statistic(draft: Draft, case: Case) -> str:
    statistic = read_group_statistic(draft.script, case, case.node)
    table = statistic.table
    statistic.take_from(draft, table.value + _selection(draft, case, table))
    return _STATISTIC_TITLE


def narrow_fit(draft: Draft, case: Case) -> str:
    script, call = draft.script, as_a(cst.Call, case.node)
    require(case.culprit(Learn).kind == "transformer" and is_plain(call))
    require(callee(call) in ("fit", "fit_transform", "fit_on_texts"))
    require(takes_new_rows(script, with_open_encoders(draft, case), call))
    require(not is_cross_fitted(case, call))
    given = [each for each in (argument(call, 0, "X"), argument(call, 1, "y")) if each]
    table = root(given[0])
    require(table is None or not inner_binder(table, draft.outline.parents))
    if callee(call) == "fit_transform":
        fitted = _fit_apart(draft, call, _narrowed(draft, case, given))
        draft.replace_method(call, f"{fitted}transform")
        draft.remove_items(call.args, call.args[1:])
    else:
        for node, code in zip(given, _narrowed(draft, case, given), strict=True):
            draft.replace(node, code)
    return _FIT_TITLE


def _fit_apart(draft: Draft, call: cst.Call, arguments: list[str]) -> str:
    """Fits in a statement of its own where it can; else gives the call to put in the chain."""
    statement = draft.outline.statement(call)
    worker = name_of(as_a(cst.Attribute, call.func).value)
    is_only_use = sum(read.value == worker for read in statement.reads) == 1
    if not (statement.small and is_only_use) or draft.outline.is_deferred(call):
        return f"fit({', '.join(arguments)})."
    draft.insert_into(statement, [draft.call(statement, f"{worker}.fit", arguments)])
    return ""


def _narrowed(draft: Draft, case: Case, given: list[Expression]) -> list[str]:
    script = draft.script
    with suppress(Declined), script.attempt():
        attempt = Draft(script)
        rows = TrainingRows(attempt, case, given[0])
        require(all(script.form(each) for each in given))
        narrowed = [script.atom(each) + rows.selection(each) for each in given]
        draft.adopt(attempt)
        return narrowed
    return TrainingRows(draft, case, given[0]).parts(given)
