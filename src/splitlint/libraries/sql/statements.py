"""Runs the statements of a text, which may make tables for later ones."""

from __future__ import annotations

from sqlglot import exp

from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.values import Table
from splitlint.libraries.sql.conditions import mask
from splitlint.libraries.sql.databases import Database
from splitlint.libraries.sql.parsing import bare, parsed
from splitlint.libraries.sql.projections import as_column
from splitlint.libraries.sql.query_text import QueryText
from splitlint.libraries.sql.scopes import Query, name_text
from splitlint.libraries.sql.selects import Views, rows_of, scope_of
from splitlint.libraries.tables.row_selection import take_unknown

_CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create, exp.Drop, exp.Alter)


class UnreadQueryError(Exception):
    """Its argument says why."""


def run(database: Database, text: QueryText, site: Site, views: Views) -> Data | None:
    """The rows of its last query, if it has one."""
    script = parsed(text.sql)
    if script is None:
        raise UnreadQueryError("it could not be parsed")
    query, result = Query(database, site, text, script), None
    for statement in script.statements:
        if isinstance(statement, (exp.Query, exp.Pivot)):
            result = rows_of(query, statement, views)
        elif isinstance(statement, _CHANGES) and statement.text("kind").upper() != "INDEX":
            _change(query, statement, views)
    return take_unknown(result, site) if result and text.is_one_of_several else result


def _change(query: Query, statement: exp.Expr, views: Views) -> None:
    table = statement.this.find(exp.Table) if isinstance(statement.this, exp.Expr) else None
    if table is None:
        return
    name = name_text(query, ".".join(each.name for each in table.parts))
    if isinstance(statement, exp.Create) and isinstance(statement.expression, exp.Query):
        query.database.store(name, rows_of(query, statement.expression, views))
    else:
        query.database.forget(name, query.site(table))


def computed(database: Database, text: QueryText, site: Site, data: Data) -> Table:
    """One expression over the columns of a table."""
    script = parsed(text.sql)
    if script is None or not script.statements or not script.statements[0].expressions:
        raise UnreadQueryError("it could not be parsed")
    item = script.statements[0].expressions[0]
    scope = scope_of(Query(database, site, text, script), data, {})
    column = as_column(scope, item)
    is_test = isinstance(bare(item), (exp.Predicate, exp.Connector, exp.Not))
    return Table(column.content._replace(mask=mask(scope, item))) if is_test else column
