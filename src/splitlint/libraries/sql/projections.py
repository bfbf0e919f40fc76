"""The columns that a `SELECT` lists."""

from __future__ import annotations

from sqlglot import exp

from splitlint.domain.facts import NO_FACTS, SUMMARISED, UNNAMED, Facts, Origin
from splitlint.domain.table import Data
from splitlint.interpreter.values import Const, Table
from splitlint.libraries.sql.parsing import bare
from splitlint.libraries.sql.query_text import HOLE
from splitlint.libraries.sql.scopes import Scope, name_text, spelled
from splitlint.libraries.tables.assignment import with_columns


def projected(scope: Scope, items: list[exp.Expr]) -> Data:
    columns: dict[str, Facts] = {}
    starred: list[Data] = []
    for item in items:
        if whole := _starred(scope, item):
            starred.append(whole)
            columns = columns | {k: v for k, v in whole.columns.items() if k not in columns}
        else:
            name, facts = _named(scope, item)
            columns[name] = facts
    open_ones = [each for each in starred if each.rest is not None]
    dropped = frozenset[str]().union(*(each.dropped for each in open_ones))
    data = scope.data
    sources = {bare(each).name: each.alias for each in items if isinstance(bare(each), exp.Column)}
    return data._replace(
        columns=columns,
        rest=NO_FACTS.union(*(each.rest or () for each in open_ones)) if open_ones else None,
        dropped=dropped.difference(columns),
        column_doubt=next(filter(None, (each.column_doubt for each in starred)), None),
        unique_by=data.unique_by.union(filter(None, map(sources.get, data.unique_by))),
        date_index=None,
        levels=(),
        form="frame",
    )


def _named(scope: Scope, item: exp.Expr) -> tuple[str, Facts]:
    query, column, node = scope.query, scope.column(item), bare(item)
    if isinstance(node, exp.Column) and not item.alias:
        return column.name or node.name, column.facts
    name = name_text(query, item.alias or item.output_name or item.sql(comments=False))
    facts = column.facts
    if not isinstance(node, exp.Column) and not {Origin(name), SUMMARISED} <= facts:  # No key.
        empty = column._replace(columns={}, form="frame")
        facts = with_columns(empty, Const(name), column, query.site(item)).columns[name]
    scope.aliases[name.lower()] = column.series(facts, name)
    return name, facts


def _starred(scope: Scope, item: exp.Expr) -> Data | None:
    """For `*` and `a.*`, and for a list of columns that we cannot read."""
    star = item.this if isinstance(item, exp.Column) else item
    is_hole = isinstance(item, exp.Column) and HOLE.search(item.name) and not item.alias
    if is_hole or isinstance(item, exp.Columns):
        data = scope.data
        unknown = data._replace(
            columns={}, rest=data.blurred_facts() - {UNNAMED} | (data.rest or NO_FACTS)
        )
        return unknown.vague(scope.query.site(item))
    if not isinstance(star, exp.Star):
        return None
    data = scope.sides.get(item.text("table").lower(), scope.data)
    data = data.dropping(spelled(data, each.name) for each in star.args.get("except_") or ())
    for each in (*(star.args.get("replace") or ()), *(star.args.get("rename") or ())):
        if each.arg_key == "rename":
            data = data.dropping([spelled(data, each.this.name)])
        data = data.setting(*_named(scope, each))
    return data


def renamed(data: Data, names: list[str]) -> Data:
    """By position, as in `WITH t(a, b) AS` or the later arms of a `UNION`."""
    if data.rest is not None or len(names) != len(data.columns):
        return data
    return data._replace(columns=dict(zip(names, data.columns.values(), strict=True)))


def as_column(scope: Scope, item: exp.Expr) -> Table:
    """One expression, as Spark's `expr` gives it."""
    column = scope.column(item)
    return Table(column.series(column.facts, item.alias or column.name))
