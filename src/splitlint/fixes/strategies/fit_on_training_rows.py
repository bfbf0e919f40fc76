"""Leaves a step where it stands, and lets it learn from the training rows alone."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Learn
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.encoders import with_open_encoders
from splitlint.fixes.patterns.statistics import applied_to, read_statistic
from splitlint.fixes.patterns.training_rows import TrainingRows
from splitlint.fixes.patterns.transformer_chains import (
    is_cross_fitted,
    is_plain,
    takes_new_rows,
)
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    name_of,
    root,
)
from splitlint.fixes.program.preconditions import as_a, require
from splitlint.fixes.program.statements import inner_binder

_FIT_TITLE = "Fit on the training rows only"
_STATISTIC_TITLE = "Compute it on the training rows only"


def narrow_statistic(draft: Draft, case: Case) -> str:
    statistic = read_statistic(draft.script, case.node)
    table = applied_to(draft.script, statistic) or statistic.operand
    draft.append(statistic.operand, TrainingRows(draft, case, table).selection(table))
    draft.narrowed.append(statistic.call)
    draft.reach = Reach.VARIABLES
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
    draft.narrowed.append(call)
    draft.reach = Reach.VARIABLES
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
    rows = TrainingRows(draft, case, given[0])
    return [draft.script.atom(each) + rows.selection(each) for each in given]
