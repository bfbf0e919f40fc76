"""Which rows a `WHERE` keeps."""

from __future__ import annotations

from collections.abc import Iterable

from sqlglot import exp

from splitlint.domain.facts import Noise, Origin, RowNumber, of_type
from splitlint.domain.rows import HELD_OUT, OpaqueSplit, Part
from splitlint.domain.table import Data
from splitlint.interpreter.values import Const, Seq, Table, Unknown, Value, constant
from splitlint.libraries.sql.parsing import bare, conjuncts
from splitlint.libraries.sql.scopes import Scope
from splitlint.libraries.tables.masks import MIRRORED, comparison, membership, missing
from splitlint.libraries.tables.row_selection import opposite, take_mask

OPERATORS: dict[type, str] = {
    exp.EQ: "Equal",
    exp.NEQ: "NotEqual",
    exp.LT: "LessThan",
    exp.LTE: "LessThanEqual",
    exp.GT: "GreaterThan",
    exp.GTE: "GreaterThanEqual",
}
Comparison = tuple[exp.Expr, str, exp.Expr]


def comparisons(node: exp.Expr) -> list[Comparison]:
    if isinstance(node, exp.Between):
        _, low, high = node.iter_expressions()
        return [(node.this, "GreaterThanEqual", low), (node.this, "LessThanEqual", high)]
    operator = OPERATORS.get(type(node))
    return [(node.this, operator, node.expression)] if operator else []


def filtered(scope: Scope, conditions: Iterable[exp.Expr]) -> Data:
    data = scope.data
    for each in conditions:
        if keys := _first_of_each(scope, each):
            data = data._replace(unique_by=data.unique_by.union(keys if len(keys) == 1 else ()))
        elif parts := mask(scope.over(data), each):
            data = take_mask(data, parts, scope.query.site(each))
    return data


def mask(scope: Scope, node: exp.Expr) -> tuple[Part, ...]:
    node, site = bare(node), scope.query.site(node)
    if isinstance(node, exp.And):
        return tuple(part for each in conjuncts(node) for part in mask(scope, each))
    if isinstance(node, exp.Not):
        return opposite(mask(scope, node.this), scope.data, site)
    if isinstance(node, exp.Boolean) or node.sql() == "1 = 1":
        return ()
    if pairs := comparisons(node):
        parts = [_compared(scope, node, *each) for each in pairs]
        if all(parts):
            return tuple(part for each in parts for part in each)
    elif isinstance(node, exp.In) and (parts_in := _among(scope, node)):
        return parts_in
    elif isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        # After a `LEFT JOIN`, `b.id IS NULL` asks for the rows that `b` lacks.
        if len(scope.sides) == 1:
            gaps = missing(scope.column(node.this), site)
            return (gaps.complement() if node.args.get("negate") else gaps,)
    elif isinstance(node, exp.Column) and isinstance(scope.value(node), Table):
        return comparison(scope.query.context, "Equal", scope.column(node), Const(1), site)
    scope.value(node)  # For the columns that it names.
    return (Part(OpaqueSplit(site, scope.data, scope.query.identity(node)), HELD_OUT),)


def _compared(
    scope: Scope, node: exp.Expr, left: exp.Expr, operator: str, right: exp.Expr
) -> tuple[Part, ...]:
    column, other = _operand(scope, left), _operand(scope, right)
    if not isinstance(column, Table):
        column, other, operator = other, column, MIRRORED.get(operator, operator)
    if not isinstance(column, Table) or isinstance(other, Table):
        return ()
    return comparison(scope.query.context, operator, column.content, other, scope.query.site(node))


def _operand(scope: Scope, node: exp.Expr) -> Value:
    """`(SELECT max(day) FROM sales) - 30` is one bound for all rows."""
    value = scope.value(node)
    if node.find(exp.Query) and not of_type(Origin, value.facts()):
        return scope.query.shared(scope.query.identity(node), Unknown())
    return value


def _among(scope: Scope, node: exp.In) -> tuple[Part, ...]:
    column, query = scope.value(node.this), scope.query
    if not isinstance(column, Table) or not node.expressions:
        return ()
    values, site = [scope.value(each) for each in node.expressions], query.site(node)
    if not all(isinstance(each, Const) for each in values) or of_type(Noise, column.facts()):
        return ()
    if len(values) == 1:
        return comparison(query.context, "Equal", column.content, values[0], site)
    return membership(column.content, Seq(values), site)


def _first_of_each(scope: Scope, node: exp.Expr) -> tuple[str, ...]:
    """The keys of `row_number() OVER (PARTITION BY keys) = 1`."""
    if not isinstance(node, exp.EQ) or constant(scope.value(node.expression)) != 1:
        return ()
    return next((each.keys for each in of_type(RowNumber, scope.value(node.this).facts())), ())
