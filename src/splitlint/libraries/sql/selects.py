"""A query's clauses, in the order in which they take effect."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from splitlint.domain.facts import SUMMARISED, Facts, Noise, Origin, of_type
from splitlint.domain.linear_forms import ZERO
from splitlint.domain.rows import Provenance, Source
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    Const,
    LibraryName,
    Seq,
    Table,
    Unknown,
    Value,
    amount_of,
    text_of,
)
from splitlint.libraries.sql.conditions import filtered
from splitlint.libraries.sql.groups import Keys, looked_up, named_keys, summarised
from splitlint.libraries.sql.joins import joined, with_figures
from splitlint.libraries.sql.links import Link, Reach, link_of, reached
from splitlint.libraries.sql.parsing import aggregates_in, bare, columns_in, conjuncts
from splitlint.libraries.sql.projections import projected, renamed
from splitlint.libraries.sql.query_text import HOLE
from splitlint.libraries.sql.scopes import Query, Scope, name_text
from splitlint.libraries.sql.windows import windowed
from splitlint.libraries.tables.coercion import as_data
from splitlint.libraries.tables.concatenation import row_on_row
from splitlint.libraries.tables.loaded_rows import spelling
from splitlint.libraries.tables.row_selection import exclude, shuffled, take_span, take_unknown

Views = dict[str, Data]
_READERS = {"csv": "read_csv", "tsv": "read_csv", "gz": "read_csv", "parquet": "read_parquet"}
_READERS |= {"json": "read_json", "jsonl": "read_json", "xlsx": "read_excel"}


def scope_of(query: Query, data: Data, views: Views, alias: str = "") -> Scope:
    return Scope(query, data, {alias: data}, _derived, views)


def rows_of(query: Query, node: exp.Expr, views: Views, outer: Scope | None = None) -> Data:
    """The table that a query gives, or that a name after `FROM` stands for."""
    for view in node.ctes if isinstance(node, exp.Query) else ():
        data = renamed(rows_of(query, view.this, views), view.alias_column_names)
        views = views | {view.alias.lower(): data}
    if isinstance(node, exp.Select):
        return _selected(query, node, views, outer)
    if isinstance(node, exp.SetOperation):
        data = _combined(query, node, views)
    elif isinstance(node, (exp.Subquery, exp.Lateral)):
        data = renamed(rows_of(query, node.this, views, outer), node.alias_column_names)
    elif isinstance(node, exp.Table):
        data = _table(query, node, views)
    else:  # `VALUES`, `UNNEST` or `PIVOT`.
        return _unknown_rows(query, node)
    if node.args.get("pivots"):
        return _unknown_rows(query, node)
    if HOLE.search(node.alias):  # `FROM sales {condition}`
        data = take_unknown(data, query.site(node), spelling(query.string(node.alias)))
    scope = scope_of(query, data, views)
    return _limited(scope.over(_ordered(scope.over(_sampled(scope, node)), node)), node)


def _unknown_rows(query: Query, node: exp.Expr) -> Data:
    return Data.from_source(Source(query.site(node), node.key, Provenance.UNKNOWN))


def _table(query: Query, node: exp.Table, views: Views) -> Data:
    context, site = query.context, query.site(node)
    if isinstance(node.this, exp.Func):  # `read_parquet('sales.parquet')`
        path = node.this.find(exp.Literal, exp.Column, bfs=False)
        is_reader = node.this.sql().lower().startswith(("read_", "parquet_scan"))
        return (
            _file(query, query.string(path.name), node)
            if path and is_reader
            else _unknown_rows(query, node)
        )
    written = ".".join(each.name for each in node.parts)
    if written.lower() in views:
        return views[written.lower()]
    name, value = name_text(query, written), query.string(written)
    if isinstance(value, Table):  # `spark.sql("SELECT * FROM {sales}", sales=df)`
        return value.content
    is_path = node.name.rpartition(".")[2].lower() in _READERS and "." in node.name
    if is_path or node.db.lower() in _READERS:
        return _file(query, query.string(node.name), node)
    identity = name.lower() if isinstance(value, Const) else spelling(value)
    if not isinstance(value, Const):  # Another value may name another table.
        source = context.sources.setdefault(("table", identity), Source(site, name))
        return Data.from_source(source)
    return query.database.table(name, identity, site)


def _file(query: Query, path: Value, node: exp.Expr) -> Data:
    """The same rows as pandas reads from it, and so those that another script wrote there."""
    reader = _READERS.get((text_of(path) or "").rpartition(".")[2].lower(), "read_parquet")
    context, site = query.context, query.site(node)
    read = context.machine.call(LibraryName(f"pandas.{reader}"), Call(site, [path], {}))
    return as_data(context, read, site) or _unknown_rows(query, node)


def _combined(query: Query, node: exp.SetOperation, views: Views) -> Data:
    left, right = rows_of(query, node.this, views), rows_of(query, node.expression, views)
    site = query.site(node.expression)
    if isinstance(node, exp.Union):
        right = right if node.args.get("by_name") else renamed(right, list(left.columns))
        return row_on_row([left, right], site, may_copy=not node.args.get("distinct"))
    if isinstance(node, exp.Except) and left.rows.sources == right.rows.sources:
        return exclude(left, right, site)
    return take_unknown(left, site, (node.key, right.rows))


def _selected(query: Query, node: exp.Select, views: Views, outer: Scope | None) -> Data:
    scope, link = _gathered(query, node, views, outer)
    data = projected(scope, node.expressions)
    later = [*conjuncts(node.args.get("having")), *conjuncts(node.args.get("qualify"))]
    scope = scope.over(filtered(scope, later))
    scope = scope.over(_sampled(scope, node))
    kept = _limited(scope.over(_ordered(scope, node)), node)
    unique = data.unique_by | kept.unique_by | _distinct(node, data)
    data = data._replace(rows=kept.rows, order=kept.order, evidence=kept.evidence, unique_by=unique)
    return reached(scope, data, link) if link else data


def _gathered(
    query: Query, node: exp.Select, views: Views, outer: Scope | None
) -> tuple[Scope, Link | None]:
    """`FROM`, `JOIN`, `WHERE` and `GROUP BY`, and what ties those rows to an outer query's."""
    first = node.args["from_"].this if node.args.get("from_") else None
    data = rows_of(query, first, views) if first else Data.from_source(Source(query.call))
    alias = first.alias_or_name.lower() if first else ""
    scope = replace(scope_of(query, data, views, alias), outer=outer)
    where = conjuncts(node.args.get("where"))
    clauses = [*node.expressions, *filter(None, map(node.args.get, ("having", "qualify", "order")))]
    aggregates = [each for clause in clauses for each in aggregates_in(clause)]
    others: dict[str, tuple[Data, exp.Join]] = {}
    for join in node.args.get("joins") or ():
        beside = replace(scope, sides=scope.sides | {k: v for k, (v, _) in others.items()})
        right = rows_of(
            query, join.this, views, beside if isinstance(join.this, exp.Lateral) else None
        )
        others[join.this.alias_or_name.lower() or str(len(others))] = right, join
    if others and aggregates and not outer:
        both = replace(scope, sides=scope.sides | {k: v for k, (v, _) in others.items()})
        if figured := with_figures(scope, others, where, _keys(both, node), aggregates):
            return figured, None
    for alias, (right, join) in others.items():
        scope = joined(scope, alias, right, join, where)

    def is_inner(column: exp.Column) -> bool:
        return not outer or not column.table or column.table.lower() in scope.sides

    ties = [each for each in where if not all(map(is_inner, columns_in(each)))]
    scope = scope.over(filtered(scope, [e for e in where if not any(e is tie for tie in ties)]))
    link = link_of(scope, ties, is_inner) if ties else None
    if link and aggregates:
        return replace(scope, computed={id(e): looked_up(scope, e, link) for e in aggregates}), None
    if aggregates or node.args.get("group"):
        scope = summarised(scope, _keys(scope, node), aggregates, node.args.get("group") or node)
    return scope, link


def _keys(scope: Scope, node: exp.Select) -> Keys:
    group = node.args.get("group")
    if group is None:
        return {}
    if group.args.get("all"):
        return named_keys(
            scope, [e for e in node.expressions if not aggregates_in(e) and not e.find(exp.Window)]
        )
    return named_keys(scope, [_listed(node, each) for each in group.expressions])


def _listed(node: exp.Expr, key: exp.Expr) -> exp.Expr:
    """The item of the `SELECT` that a key repeats, or names by its number or its alias."""
    key = bare(key)
    for number, item in enumerate(node.expressions if isinstance(node, exp.Select) else (), 1):
        is_named = isinstance(key, exp.Column) and not key.table and key.name == item.alias
        if is_named or bare(item) == key or (key.is_int and key.name == str(number)):
            found: exp.Expr = item
            return found
    return key


def _distinct(node: exp.Select, data: Data) -> frozenset[str]:
    distinct = node.args.get("distinct")
    on = distinct and distinct.args.get("on")
    names = [each.name for each in columns_in(on)] if on else [data.name] if distinct else []
    return frozenset(filter(None, names if len(names) == 1 else ()))


def _sampled(scope: Scope, node: exp.Expr) -> Data:
    sample = node.args.get("sample")
    if sample is None:
        return scope.data
    options: dict[str, Value] = {"n": scope.query.shared(scope.query.identity(sample), Unknown())}
    if seed := sample.args.get("seed"):
        options["random_state"] = scope.value(seed)
    drawn = scope.query.apply("sample", scope.data, scope.query.site(sample), **options)
    return drawn._replace(order=scope.data.order)


def _ordered(scope: Scope, node: exp.Expr) -> Data:
    order, query, data = node.args.get("order"), scope.query, scope.data
    if order is None:
        return data
    items, site = [_listed(node, each) for each in order.expressions], query.site(order)
    keys = [scope.column(each) for each in items]
    keys = [k.series(k.facts, item.alias or k.name) for k, item in zip(keys, items, strict=True)]
    if of_type(Noise, keys[0].facts) or bare(items[0]).name.lower() == "newid":
        seed = random.this if (random := items[0].find(exp.Rand)) else None
        return shuffled(query.context, data, seed and scope.value(seed), site)
    ascending = Const(not order.expressions[0].args.get("desc"))
    data = query.apply("sort_values", data, site, by=Seq(map(Table, keys)), ascending=ascending)
    # Two queries that sort alike count their rows alike, which `LIMIT` and `OFFSET` rely on.
    if node.args.get("limit") or node.args.get("offset"):
        return data._replace(order=query.shared((data.rows, query.identity(order)), data.order))
    return data


def _limited(scope: Scope, node: exp.Expr) -> Data:
    limit, offset = node.args.get("limit"), node.args.get("offset")
    if not limit and not offset:
        return scope.data
    start = amount_of(scope.value(offset.expression)) if offset else ZERO
    count = limit and (limit.args.get("expression") or limit.args.get("count"))
    size = amount_of(scope.value(count)) if count else None
    stop = None if size is None or size.sign() == -1 else start.plus(size)  # SQLite's `LIMIT -1`.
    return take_span(scope.data, start, stop, scope.query.site(limit or offset or node))


def _derived(scope: Scope, node: exp.Expr) -> Facts:
    if isinstance(node, exp.Window):
        return windowed(scope, node)
    if not isinstance(node, exp.Query):  # An aggregate on its own, as in `expr("avg(price)")`.
        return looked_up(scope, node, Link([], Reach.ALL, None))
    data = rows_of(scope.query, node, scope.views, scope)
    names = {Origin(name) for name in data.columns}
    return data.facts - names - {SUMMARISED} if data.rest is None else data.blurred_facts()
