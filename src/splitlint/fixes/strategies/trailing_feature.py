"""Turns a feature that reads later rows into its trailing form."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.facts import LookAhead, of_type
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.program.expressions import argument, callee, keywords, string
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.syntax.descent import walk

_STEPS_BACK = ("shift", "diff", "pct_change")


def make_trailing(draft: Draft, case: Case) -> str:
    ahead, call = case.culprit(LookAhead), as_a(cst.Call, case.node)
    draft.script.at(ahead.site)
    for each in case.assessments:  # A label is right to look ahead.
        labels = each.training.labels
        built = of_type(LookAhead, labels.facts) if labels else []
        require(all(other.site.node is not call for other in built))
    draft.is_safe = False
    draft.edited.append(call)
    name = callee(call)
    if name in _STEPS_BACK:
        periods = as_a(cst.UnaryOperation, argument(call, 0, "periods"))
        require(isinstance(periods.operator, cst.Minus))
        draft.splice(*draft.script.span(periods), draft.script.code(periods.expression))
    elif ahead.how == "window":
        windows = (n for n in walk(call) if isinstance(n, cst.Call) and "center" in keywords(n))
        draft.set_arguments(known(next(windows, None)), center=None)
    elif name == "merge_asof":
        draft.set_arguments(call, direction=draft.script.quoted("backward"))
    elif name in ("bfill", "backfill", "interpolate", "fillna"):
        how = string(argument(call, None, "method"))
        require(name != "fillna" or how in ("bfill", "backfill"))
        draft.replace_method(call, "ffill")
        kept = ("inplace", "limit", "axis")
        draft.remove_items(
            call.args, [a for a in call.args if not a.keyword or a.keyword.value not in kept]
        )
    return "Read earlier rows only"
