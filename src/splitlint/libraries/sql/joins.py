"""`JOIN`: the columns of another table, beside the rows so far."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from splitlint.domain.facts import Facts
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.rows import HELD_OUT, TRAIN
from splitlint.domain.table import Data
from splitlint.interpreter.values import Const, Seq, Table
from splitlint.libraries.sql.conditions import comparisons, filtered
from splitlint.libraries.sql.groups import Keys, argument, deciding, looked_up
from splitlint.libraries.sql.links import Link, Reach, link_of, reached
from splitlint.libraries.sql.parsing import bare, columns_in, conjuncts
from splitlint.libraries.sql.query_text import HOLE
from splitlint.libraries.sql.scopes import Scope
from splitlint.libraries.table_calls.periods import matched
from splitlint.libraries.tables.row_selection import take_unknown


def _sides_in(scope: Scope, node: exp.Expr) -> set[str | None]:
    return {scope.side_of(each) for each in columns_in(node) if not HOLE.search(each.name)}


def _columns_of(select: exp.Expr, alias: str) -> list[exp.Column]:
    columns = (each for item in select.expressions for each in columns_in(item))
    return [each for each in columns if each.table.lower() == alias and not each.is_star]


def _link(scope: Scope, alias: str, join: exp.Expr, more: list[exp.Expr]) -> Link:
    conditions = [*conjuncts(join.args.get("on")), *conjuncts(join.args.get("match_condition"))]
    link = link_of(scope, [*conditions, *more], lambda column: scope.side_of(column) == alias)
    shared = [(each.name, each.name) for each in join.args.get("using") or ()]
    return link._replace(keys=[*shared, *link.keys])


def joined(scope: Scope, alias: str, right: Data, join: exp.Join, where: list[exp.Expr]) -> Scope:
    query, left, site = scope.query, scope.data, scope.query.site(join)
    both = replace(scope, sides=scope.sides | {alias: right})
    link = _link(both, alias, join, where)
    own = [each for each in conjuncts(join.args.get("on")) if len(_sides_in(both, each)) == 1]
    right = filtered(both.over(right), [e for e in own if _sides_in(both, e) == {alias}])
    # A column that has no name yet has no offset in time either.
    for each in _columns_of(join.parent or join, alias) if link.reach is not Reach.ALL else ():
        column = both.column(each)
        right = right.setting(column.name, column.facts)
    # In `FROM users u JOIN orders o ON o.day > u.signed_up`, each order is a row of its own.
    if link.reach is not Reach.OPEN or join.method == "ASOF" or join.args.get("match_condition"):
        right = reached(scope, right, link)
    is_inner = not join.side or join.kind in ("SEMI", "ANTI")
    options = {
        "right": Table(right),
        "how": Const("anti" if join.kind == "ANTI" else "inner" if is_inner else join.side.lower()),
        "left_on": Seq(Const(ours) for ours, _ in link.keys),
        "right_on": Seq(Const(theirs) for _, theirs in link.keys),
    }
    data = query.apply("merge", left, site, **options)
    right = matched(
        query.invocation("merge", left, site, **options), right, [k for k, _ in link.keys]
    )
    # `JOIN test_ids USING (id)` picks rows as well as columns.
    picks = right.rows.any_parts or purpose_of(right.rows) or join.kind in ("SEMI", "ANTI")
    if (is_inner or join.side == "RIGHT") and link.keys and picks and data.rows == left.rows:
        side = TRAIN if join.kind == "ANTI" else HELD_OUT
        data = take_unknown(data, site, (right.rows, *link.keys), side)
    result = replace(scope, data=data, sides=scope.sides | {alias: right})
    others = [each for each in own if is_inner and _sides_in(both, each) != {alias}]
    return result.over(filtered(result, others))


def with_figures(
    scope: Scope,
    others: dict[str, tuple[Data, exp.Join]],
    where: list[exp.Expr],
    keys: Keys,
    aggregates: list[exp.Expr],
) -> Scope | None:
    """For a join that is grouped back into the rows of its first table, which each get figures.

    `SELECT a.id, a.day, count(b.id) FROM a LEFT JOIN b USING (id) GROUP BY a.id, a.day`
    """
    (first,) = scope.sides
    both = replace(scope, sides=scope.sides | {alias: data for alias, (data, _) in others.items()})
    if not keys or not all(_sides_in(both, each) <= {first, None} for each in keys.values()):
        return None
    links = [_link(both, alias, join, where) for alias, (_, join) in others.items()]
    names = {bare(each).name.lower() for each in keys.values()}
    if "id" not in names and not all(ours.lower() in names for e in links for ours, _ in e.keys):
        return None
    figures: dict[int, Facts] = {}
    for each in aggregates:
        sides = _sides_in(both, each)
        alias = next((side for side in others if side in sides), next(iter(others)))
        if sides == {first}:
            figures[id(each)] = argument(both, each).facts
            continue
        data, join = others[alias]
        inside = [node for node in each.walk() if comparisons(node)]  # `CASE WHEN b.day < a.day`
        conditions = [*conjuncts(join.args.get("on")), *where, *inside]
        own = [node for node in conditions if _sides_in(both, node) == {alias}]
        link = _link(both, alias, join, [*where, *inside])
        figures[id(each)] = looked_up(both.over(filtered(both.over(data), own)), each, link)
    data = filtered(both, [each for each in where if _sides_in(both, each) <= {first, None}])
    unique = set(ids) if len(ids := deciding(both, keys)) == 1 else set()
    return replace(both, data=data._replace(unique_by=data.unique_by | unique), computed=figures)
