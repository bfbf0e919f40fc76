"""`GROUP BY`, and the aggregates that sum up each group."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from splitlint.domain.facts import NO_FACTS, UNNAMED, Facts, Origin, Period, of_type, only
from splitlint.domain.table import DATES, Data
from splitlint.hints.column_names import is_id, is_time
from splitlint.hints.periods import unit_days
from splitlint.interpreter.values import Const, Seq, Table
from splitlint.libraries.sql.links import Link, Reach, reached
from splitlint.libraries.sql.parsing import bare
from splitlint.libraries.sql.scopes import TRUNCATIONS, Scope
from splitlint.libraries.table_calls.groupby import aggregated
from splitlint.libraries.table_calls.statistics import learn
from splitlint.libraries.tables.coercion import influences

# The pandas methods that say the same. Any other aggregate learns as a mean does.
_METHODS: dict[type, str] = {
    exp.Sum: "sum",
    exp.Count: "size",
    exp.CountIf: "sum",
    exp.Min: "min",
    exp.Max: "max",
    exp.Stddev: "std",
    exp.StddevPop: "std",
    exp.StddevSamp: "std",
    exp.Variance: "var",
    exp.Median: "median",
    exp.PercentileCont: "quantile",
    exp.PercentileDisc: "quantile",
    exp.ApproxQuantile: "quantile",
    exp.First: "first",
    exp.AnyValue: "first",
    **dict.fromkeys((exp.Rank, exp.DenseRank, exp.PercentRank, exp.CumeDist, exp.Ntile), "rank"),
}
_PERIOD_FORMATS = {"%Y": "year", "%Y-%m": "month", "%Y%m": "month", "%Y-%W": "week"}
Keys = dict[str, exp.Expr]


def function_of(node: exp.Expr) -> exp.Expr:
    """Without its `FILTER`, `WITHIN GROUP` or `IGNORE NULLS`."""
    return node.find(exp.Func, bfs=False) or node


def argument(scope: Scope, aggregate: exp.Expr) -> Data:
    """All that an aggregate reads, as one column."""
    function = function_of(aggregate)
    inputs = list(function.iter_expressions())
    while function is not aggregate and function.parent:
        inputs += (each for each in function.parent.iter_expressions() if each is not function)
        function = function.parent
    columns = [value.content for value in map(scope.value, inputs) if isinstance(value, Table)]
    facts = NO_FACTS.union(*(each.facts for each in columns)) or frozenset({UNNAMED})
    return scope.data.series(facts, columns[0].name if columns else "")._replace(column_doubt=None)


def grouped(scope: Scope, keys: Keys, node: exp.Expr) -> Data:
    """As `df.groupby(keys)` gives it."""
    data, site, periods = scope.data, scope.query.site(node), set()
    for name, key in keys.items():
        data = data.setting(name, scope.column(key).facts)
        if days := _period_days(bare(key)):
            periods.add(Period(site, data.rows, days, "keys", (name,)))
    if keys:
        data = scope.query.apply("groupby", data, site, by=Seq(map(Const, keys)))
    listed = set(keys).difference(deciding(scope, keys))
    along = {each for each in of_type(Origin, data.by_facts) if each.column in listed}
    return data._replace(by_facts=data.by_facts - along | periods)


def named_keys(scope: Scope, keys: list[exp.Expr]) -> Keys:
    def name_of(key: exp.Expr) -> str:
        if isinstance(bare(key), exp.Column) and not key.alias:
            return scope.column(key).name or key.name
        return key.alias or key.sql(comments=False)

    return {name_of(key): key for key in keys}


def deciding(scope: Scope, keys: Keys) -> tuple[str, ...]:
    """`GROUP BY id, age, outcome` lists all that it selects, and has a group for each `id`."""
    # Rows that share a month share their time, as those of one date do.
    names = [DATES if _period_days(bare(key)) else name for name, key in keys.items()]
    ids = [name for name in names if is_id(name) or name.lower() == "id"]
    task = scope.query.context.task
    return tuple(e for e in names if not ids or e in ids or is_time(e) or e == task.time_column)


def _period_days(key: exp.Expr) -> float | None:
    """For `date_trunc('month', day)` and `strftime('%Y-%m', day)`."""
    if isinstance(key, TRUNCATIONS):
        return unit_days(key.text("unit").lower())
    units = (_PERIOD_FORMATS.get(each.name) for each in key.find_all(exp.Literal))
    return unit_days(next(filter(None, units), ""))


def statistic(scope: Scope, node: exp.Expr, column: Data) -> Facts:
    """Records that the aggregate or window at `node` learns from a column."""
    method = _METHODS.get(type(function_of(node)), "mean")
    return learn(scope.query.invocation(method, column, scope.query.site(node)), column)


def summarised(scope: Scope, keys: Keys, aggregates: list[exp.Expr], node: exp.Expr) -> Scope:
    """The scope in which there is a row for each group."""
    query, groups = scope.query, grouped(scope, keys, node)
    figures = {}
    for each in aggregates:
        column = argument(scope, each)._replace(by=groups.by, by_facts=groups.by_facts)
        steps = statistic(scope, each, column._replace(by=deciding(scope, keys)))
        invocation = query.invocation("mean", column, query.site(each))
        figures[id(each)] = aggregated(invocation, column, steps).facts
    invocation = query.invocation("mean", groups, query.site(node))
    data = aggregated(invocation, groups.selecting(keys), NO_FACTS)._replace(column_doubt=None)
    data = data.changing(lambda facts: facts - only(facts, Period))
    if len(scope.sides) > 1 and len(ids := deciding(scope, keys)) == 1:
        data = data._replace(unique_by=data.unique_by.union(ids))
    plain = {id(bare(key)): data.column_facts(name) for name, key in keys.items()}
    sides = dict.fromkeys(scope.sides, data)
    return replace(scope, data=data, sides=sides, computed=plain | figures, aliases={})


def looked_up(scope: Scope, aggregate: exp.Expr, link: Link) -> Facts:
    """An aggregate of those of the scope's rows that `link` ties to a row of another table."""
    column = argument(scope, aggregate)
    if link.reach not in (Reach.ALL, Reach.OPEN):
        return reached(scope, column, link).facts
    column = column._replace(by=tuple(theirs for _, theirs in link.keys) or None)
    return influences(column.facts) | statistic(scope, aggregate, column)
