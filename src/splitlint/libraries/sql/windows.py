"""Window functions: shifts, moving figures, and statistics that each row of a partition gets."""

from __future__ import annotations

from math import inf

from sqlglot import exp

from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import UNNAMED, Facts, LookAhead, Period, RowNumber, only, without
from splitlint.domain.table import AS_READ, Data, Order
from splitlint.hints.column_names import is_id, is_time
from splitlint.interpreter.values import Const, constant
from splitlint.libraries.sql.groups import (
    argument,
    deciding,
    function_of,
    grouped,
    named_keys,
    statistic,
)
from splitlint.libraries.sql.scopes import Scope
from splitlint.libraries.table_calls.periods import on_own_rows, summed_up
from splitlint.libraries.tables.coercion import influences
from splitlint.libraries.tables.look_ahead import FAR, looking_ahead, moved
from splitlint.libraries.tables.masks import holds_time

_RANKS = (exp.Rank, exp.DenseRank, exp.PercentRank, exp.CumeDist, exp.Ntile)
_SOME_ROWS = 0.5  # A bound that is an interval, or a number that we do not know.


def windowed(scope: Scope, node: exp.Window) -> Facts:
    function, site = function_of(node.this), scope.query.site(node)
    partition, order, frame = (_clause(node, each) for each in ("partition_by", "order", "spec"))
    keys = named_keys(scope, partition)
    groups = grouped(scope, keys, node)._replace(by=deciding(scope, keys) or None)
    first = order[0].expressions[0] if order else None
    key = scope.column(first) if first else None
    is_timed = key is None or _may_be_time(scope, key)
    is_descending = bool(first and first.args.get("desc"))
    column = argument(scope, node.this)
    if isinstance(function, exp.RowNumber):
        return frozenset({UNNAMED, RowNumber(tuple(keys))})
    if isinstance(function, (exp.Lag, exp.Lead)):
        column = scope.column(function.this)
        if not is_timed:
            return influences(column.facts) | {UNNAMED}
        steps = function.args.get("offset")
        return _shifted(scope, node, column, steps, isinstance(function, exp.Lead) != is_descending)
    if isinstance(function, _RANKS):
        if key is None or holds_time(scope.query.context, key):
            return frozenset({UNNAMED})  # A count of dates.
        return key.facts | _of_partition(scope, node, key, groups)
    start, end = _bounds(scope, frame[0]) if frame else (-inf, 0 if order else inf)
    if isinstance(function, (exp.FirstValue, exp.First, exp.NthValue)):
        end = start
    elif isinstance(function, (exp.LastValue, exp.Last)):
        start = end if key else start
    if is_descending:
        start, end = -end, -start
    if not is_timed or (start, end) == (-inf, inf):
        return influences(column.facts) | _of_partition(scope, node, column, groups)
    skips_row = bool(frame) and frame[0].text("exclude").upper() in ("CURRENT ROW", "GROUP")
    facts = _between(scope, node, column, start, end, skips_row=skips_row)
    if start == -inf or start == inf:
        return facts
    sign = TimeSign.CENTRED_WINDOW if end > 0 else TimeSign.MOVING_WINDOW
    return facts | {Evidence(sign, site, "a moving window runs over the rows")}


def _clause(node: exp.Window, name: str) -> list[exp.Expr]:
    """Its own, or that of the window which `WINDOW w AS (...)` names."""
    select = node.find_ancestor(exp.Select)
    named = {e.name.lower(): e for e in (select and select.args.get("windows")) or ()}
    window: exp.Expr | None = node
    while window is not None and not window.args.get(name):
        window = named.pop(window.alias.lower(), None)
    found = window.args[name] if window else []
    return found if isinstance(found, list) else [found]


def _may_be_time(scope: Scope, key: Data) -> bool:
    """`ORDER BY step` may be by time, unless the table is known to have another column for that."""
    context = scope.query.context
    if holds_time(context, key) or is_id(key.name) or key.name.lower() in ("id", "rowid"):
        return True
    named = (name for source in key.rows.sources for name in source.mentions)
    return bool(key.name) and not context.task.time_column and not any(map(is_time, named))


def _shifted(
    scope: Scope, node: exp.Window, column: Data, steps: exp.Expr | None, is_ahead: bool
) -> Facts:
    site = scope.query.site(node)
    # `LEAD(x, n)` is `LAG(x, n)` over the rows in reverse.
    column = column._replace(order=Order("descending") if is_ahead else AS_READ).as_item(False)
    periods = scope.value(steps) if steps else Const(1)
    return scope.query.apply("shift", column, site, periods=periods).facts


def _of_partition(scope: Scope, node: exp.Window, column: Data, groups: Data) -> Facts:
    steps = statistic(scope, node, column._replace(by=groups.by))
    return steps | only(summed_up(on_own_rows(groups.by_facts), steps), Period)


def _bounds(scope: Scope, frame: exp.Expr) -> tuple[float, float]:
    """Counted from the row."""

    def bound(name: str) -> float:
        size, side = frame.args.get(name), str(frame.args.get(f"{name}_side")).lower()
        if isinstance(size, exp.Expr):
            rows = constant(scope.value(size))
            distance = rows if isinstance(rows, int) else _SOME_ROWS
        else:
            distance = inf if str(size).lower() == "unbounded" else 0
        return distance if side == "following" else -distance

    return bound("start"), bound("end")


def _between(
    scope: Scope, node: exp.Window, column: Data, start: float, end: float, *, skips_row: bool
) -> Facts:
    """The facts of a figure of the rows from `start` to `end`."""
    steps = end if isinstance(end, int) else None
    if end < 0:
        return moved(column.facts, -steps if steps else FAR if end == -_SOME_ROWS else 1)
    facts = column.facts if start <= 0 and not skips_row else frozenset()
    if start < 0:
        facts |= without(moved(column.facts, 1), LookAhead)
    if end > 0:
        ahead = LookAhead(scope.query.site(node), "window", steps)
        marked = looking_ahead(scope.query.context.task, column, ahead)
        facts |= moved(column.facts, -(steps or 1)) | (marked.facts - column.facts)
    return facts
