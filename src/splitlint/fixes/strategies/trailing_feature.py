"""Has a feature read earlier rows only."""

from __future__ import annotations

from collections.abc import Callable

import libcst as cst

from splitlint.domain.events import Training
from splitlint.domain.facts import Facts, LookAhead, Written, of_type
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    keywords,
    literal,
    positional,
    receiver,
    root,
    string,
    strings,
)
from splitlint.fixes.program.preconditions import Declined, as_a, known, require, single
from splitlint.fixes.program.statements import Statement
from splitlint.libraries.specs.roles import Role
from splitlint.syntax.descent import walk

_STEPS_BACK = ("shift", "diff", "pct_change")
_BACKWARD = ("bfill", "backfill")
_WINDOWS = ("rolling", "expanding", "ewm")
_RUNNING = ("mean", "median", "sum", "min", "max", "std")
_TAKES_GAPS = ("XGB", "LGBM", "CatBoost", "HistGradientBoosting")
_UNORDERED = "the rows are not seen to be in order of time here"


def make_trailing(draft: Draft, case: Case) -> str:
    ahead, call = case.culprit(LookAhead), as_a(cst.Call, case.node)
    draft.script.at(ahead.site)
    for each in case.assessments:
        labels = each.training.labels
        built = of_type(LookAhead, labels.facts) if labels else []
        is_label = any(other.site.node is call for other in built)
        require(not is_label, "the label is made by this call too, and would change with it")
    draft.is_safe, draft.reach = False, Reach.NUMBERS
    draft.edited.append(call)
    name, how = callee(call), string(argument(call, None, "method"))
    if name in _STEPS_BACK:
        periods = as_a(cst.UnaryOperation, argument(call, 0, "periods"))
        require(isinstance(periods.operator, cst.Minus))
        draft.splice(*draft.script.span(periods), draft.script.code(periods.expression))
    elif ahead.how == "window":
        windows = (n for n in walk(call) if isinstance(n, cst.Call) and "center" in keywords(n))
        draft.set_arguments(known(next(windows, None)), center=None)
    elif name == "merge_asof":
        draft.set_arguments(call, direction=draft.script.quoted("backward"))
    elif name in (*_BACKWARD, "interpolate") or (name == "fillna" and how in _BACKWARD):
        require(callee(receiver(call)) != "ffill", "it fills only the first rows: drop those")
        require(
            not _fills_across_entities(draft, case, call),
            "a gap would be filled from another entity's row: fill within each group",
        )
        if name != "interpolate" or "limit_direction" in keywords(call):
            _require_gaps_allowed(
                draft,
                case,
                lambda facts: any(e.site.node is call for e in of_type(LookAhead, facts)),
            )
        draft.replace_method(call, "ffill")
        kept = ("inplace", "limit", "axis")
        draft.remove_items(
            call.args, [a for a in call.args if not a.keyword or a.keyword.value not in kept]
        )
    else:
        raise Declined
    return "Read earlier rows only"


def _fills_across_entities(draft: Draft, case: Case, call: cst.Call) -> bool:
    tables = draft.script.seen.tables(known(receiver(call)))
    if _is_per_group(draft, call) or any(each.by for each in tables):
        return False
    has_entities = any(e.about == "entity" and e.column for t in tables for e in t.evidence)
    is_declared = bool(case.analysis.study.task.entity_columns)
    return has_entities or is_declared or _is_joined_by_more_than_date(draft, case, call)


def _is_joined_by_more_than_date(draft: Draft, case: Case, call: cst.Call) -> bool:
    """`df = pd.merge(a, b, on=["date", "site"])` shows that a date has several rows."""
    made = draft.outline.value(root(call))
    if not isinstance(made, cst.Call) or draft.script.seen.role(made) is not Role.JOIN:
        return False
    keys = set(strings(argument(made, None, "on")) or ())
    signs = (e for each in case.spoiled for e in each.training.features.evidence)
    dates = {each.column for each in signs if each.about == "time"}
    return bool(keys & dates and keys - dates)


def lag_window(draft: Draft, case: Case) -> str:
    """`df["mean"] = df.y.rolling(7).mean()` takes in the row's own label."""
    script, statement = draft.script, draft.script.at(case.diagnosis.site)
    value = as_a(cst.Call, statement.value)
    require(not any(each.site.node is case.node for each in _label_writes(case)))
    calls = [each for each in walk(value) if callee(each) in (*_WINDOWS, "diff", "pct_change")]
    window = as_a(cst.Call, single(calls))
    source = known(receiver(window))
    tables = script.seen.tables(source)
    require(tables and all(each.form == "series" for each in tables))
    require(window is value or window in _chain(value) or _is_per_group(draft, window))
    # After `groupby(k).y.shift(1)`, the window would run across the groups.
    require(_is_per_group(draft, window) or not any(each.by for each in tables))
    require(all(e.order.kind in ("as-read", "ascending", "other-key") for e in tables), _UNORDERED)
    has_gaps = callee(window) not in _WINDOWS or (
        callee(window) == "rolling" and literal(argument(window, 1, "min_periods")) is None
    )
    if not has_gaps:
        _require_gaps_allowed(draft, case, _written_by(draft, statement))
    draft.append(source, ".shift(1)")
    draft.is_safe, draft.reach = False, Reach.NUMBERS
    return "Compute it from earlier rows only"


def make_running(draft: Draft, case: Case) -> str:
    """`df.groupby(["team", "season"]).goals.transform("mean")` takes in the season's later rows."""
    script, call = draft.script, as_a(cst.Call, case.node)
    require(callee(call) == "transform" and len(call.args) == 1)
    kind = string(single(positional(call)))
    require(kind in _RUNNING)
    tables = script.seen.tables(known(receiver(call)))
    require(tables and all(e.order.kind in ("ascending", "other-key") for e in tables), _UNORDERED)
    _require_gaps_allowed(draft, case, _written_by(draft, script.at(case.diagnosis.site)))
    draft.edited.append(call)
    draft.splice(*script.span(call.args[0].value), f"lambda s: s.shift(1).expanding().{kind}()")
    draft.is_safe, draft.reach = False, Reach.NUMBERS
    return "Use a running figure of the earlier rows"


def _chain(node: Expression) -> list[Expression]:
    inner = receiver(node)
    return [inner, *_chain(inner)] if inner else []


def _is_per_group(draft: Draft, window: cst.Call) -> bool:
    """For the window in `transform(lambda s: s.rolling(3).mean())`."""
    return any(isinstance(each, cst.Lambda) for each in draft.outline.above(window))


def _label_writes(case: Case) -> list[Written]:
    labels = filter(None, (each.labels for each in case.events(Training)))
    return [write for each in labels for write in of_type(Written, each.facts)]


def _written_by(draft: Draft, statement: Statement) -> Callable[[Facts], bool]:
    nodes = set(walk(statement.node))
    return lambda facts: any(each.site.node in nodes for each in of_type(Written, facts))


def _require_gaps_allowed(draft: Draft, case: Case, holds: Callable[[Facts], bool]) -> None:
    """`holds` tells the facts of a table that has the feature."""
    seen = draft.script.seen
    closers = seen.calls(Role.DROP_MISSING, Role.FILL)
    is_closed = any(
        holds(table.facts)
        for call in closers
        if call.name != "ffill" and "subset" not in keywords(call.node)
        for table in seen.subjects(call)
    )
    is_taken = all(each.training.name.startswith(_TAKES_GAPS) for each in case.spoiled)
    require(is_closed or is_taken, "the first rows would get gaps, which nothing drops or fills")
