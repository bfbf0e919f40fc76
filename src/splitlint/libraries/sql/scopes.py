"""What the names and expressions of one `SELECT` stand for."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

from sqlglot import exp

from splitlint.domain.facts import NO_FACTS, UNNAMED, Facts, Noise, Timestamps
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Call
from splitlint.interpreter.python.operators import formatted
from splitlint.interpreter.values import NONE, Const, Table, Unknown, Value, facts_of, text_of
from splitlint.libraries.context import HANDLERS, Invocation
from splitlint.libraries.sql.databases import Database
from splitlint.libraries.sql.parsing import Script, bare, is_aggregate
from splitlint.libraries.sql.places import place_of
from splitlint.libraries.sql.query_text import HOLE, QueryText, filled
from splitlint.libraries.tables.coercion import influences
from splitlint.libraries.tables.loaded_rows import spelling

_Shared = TypeVar("_Shared")
TRUNCATIONS = (exp.DateTrunc, exp.TimestampTrunc, exp.DatetimeTrunc)
_TO_DATES = (exp.Date, exp.StrToDate, exp.StrToTime, exp.TsOrDsToDate, exp.Timestamp)


class Query:
    """One run of a text."""

    def __init__(self, database: Database, call: Site, text: QueryText, script: Script) -> None:
        self.database, self.context, self.call = database, database.context, call
        self.text, self._script = text, script
        self._sites: dict[int, Site] = {}
        self.spellings: dict[str, str] = {}  # Of each column, the first, by its lower case.

    def site(self, node: exp.Expr) -> Site:
        if id(node) not in self._sites:
            span, machine = self._script.span(node), self.context.machine
            found = place_of(machine, self.call, self.text.sql, *span) if span else self.call
            self._sites[id(node)] = found
        return self._sites[id(node)]

    def pieces(self, text: str) -> list[Value]:
        return filled(text, self.text.holes)

    def string(self, text: str) -> Value:
        pieces = self.pieces(text)
        whole = pieces[0] if len(pieces) == 1 else formatted(pieces)
        return whole if isinstance(whole, Const) else self.shared(spelling(whole), whole)

    def identity(self, node: exp.Expr) -> Hashable:
        """Equal for equal expressions over equal values, in whichever query they stand."""
        return tuple(map(spelling, self.pieces(node.sql(comments=False, normalize=True))))

    def shared(self, identity: Hashable, first: _Shared) -> _Shared:
        """What the first query to ask under this identity gave."""
        return cast(_Shared, self.context.shared_by_queries.setdefault(identity, first))

    def invocation(self, name: str, data: Data, site: Site, /, **kwargs: Value) -> Invocation:
        """The call of a pandas method that says the same."""
        model = self.context.catalogue.method(name, "table")
        assert model is not None
        return Invocation(self.context, model, name, Call(site, [], kwargs), Table(data))

    def apply(self, name: str, data: Data, site: Site, /, **kwargs: Value) -> Data:
        invocation = self.invocation(name, data, site, **kwargs)
        result = HANDLERS[invocation.model.role](invocation)
        return result.content if isinstance(result, Table) else data


@dataclass
class Scope:
    query: Query
    data: Data  # The rows so far, with the columns of all sides.
    sides: dict[str, Data]  # The tables after `FROM` and `JOIN`, by their aliases.
    # Gives the facts of a window or a subquery, which are made of expressions in their turn.
    derive: Callable[[Scope, exp.Expr], Facts]
    views: dict[str, Data] = field(default_factory=dict)  # Those that `WITH` names.
    aliases: dict[str, Data] = field(default_factory=dict)  # The columns that `AS` has named.
    computed: dict[int, Facts] = field(default_factory=dict)  # By the ids of their nodes.
    outer: Scope | None = None

    def over(self, data: Data) -> Scope:
        return replace(self, data=data)

    def side_of(self, column: exp.Column) -> str | None:
        """The alias of the table that it comes from, where that is plain."""
        if column.table:
            return column.table.lower() if column.table.lower() in self.sides else None
        sides = self.sides.items()
        having = [alias for alias, data in sides if spelled(data, column.name) in data.columns]
        having = having or [alias for alias, data in sides if data.may_have(column.name)]
        return having[0] if len(having) == 1 else None

    def value(self, node: exp.Expr) -> Value:
        """A `Table` of one column, or the one value that all rows share."""
        node, query = bare(node), self.query
        if id(node) in self.computed or _is_derived(node):
            if id(node) not in self.computed:
                self.computed[id(node)] = self.derive(self, node)
            return Table(self._series(self.computed[id(node)]))
        if isinstance(node, exp.Column) and not node.is_star:
            return self._named(node)
        if isinstance(node, exp.Literal):
            return query.string(node.name) if node.is_string else _number(node.name)
        if isinstance(node, (exp.Boolean, exp.Null)):
            return Const(node.this) if isinstance(node, exp.Boolean) else NONE
        if isinstance(node, exp.Rand):
            return Table(self._series(frozenset({Noise(query.site(node))})))
        return self._combined(node)

    def column(self, node: exp.Expr) -> Data:
        value = self.value(node)
        return value.content if isinstance(value, Table) else self._series(value.facts())

    def _series(self, facts: Facts, name: str = "") -> Data:
        return self.data.series(facts, name)._replace(column_doubt=None)

    def _combined(self, node: exp.Expr) -> Value:
        def is_operand(each: exp.Expr) -> bool:
            is_leaf = isinstance(each, (exp.Column, exp.Literal, exp.Rand)) or _is_derived(each)
            return each is not node and (is_leaf or id(each) in self.computed)

        operands = [self.value(each) for each in node.walk(prune=is_operand) if is_operand(each)]
        columns = [each.content for each in operands if isinstance(each, Table)]
        is_cast = isinstance(node, exp.Cast)
        if not columns:
            if len(operands) == 1 and (is_cast or isinstance(node, _TO_DATES)):
                return operands[0]
            if isinstance(node, exp.Neg) and (number := _number(node.sql())) is not NONE:
                return number
            return self.query.shared(self.query.identity(node), Unknown(facts_of(operands)))
        facts = NO_FACTS.union(*(each.facts for each in columns)) | influences(facts_of(operands))
        is_date = isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEMPORAL_TYPES)
        if is_date or isinstance(node, (*_TO_DATES, *TRUNCATIONS)):
            facts |= {Timestamps(self.query.site(node))}
        names = {each.name for each in columns}
        return Table(self._series(facts, names.pop() if len(names) == 1 else ""))

    def _named(self, node: exp.Column) -> Value:
        name, query = node.name, self.query
        if HOLE.search(name):  # A bind parameter, or a name that the program fills in.
            value = query.string(name)
            return Table(self._series(frozenset({UNNAMED}))) if node.table else value
        if self._is_string(node):
            return Const(name)
        alias = self.side_of(node)
        if node.table and alias is None and self.outer:
            return Table(self._series((outer := self.outer.column(node)).facts, outer.name))
        owner = self.sides[alias] if alias else self.data
        name = spelled(owner, name)
        if not node.table and name not in owner.columns and name.lower() in self.aliases:
            return Table(self._series(self.aliases[name.lower()].facts, name))
        for source in owner.rows.sources if name not in owner.columns else ():
            if name not in source.mentions:
                source.mentions[name] = query.site(node)
        # `SELECT PRICE * 2, price` names one column twice, though no list of columns says so.
        first = name if name in owner.columns else query.spellings.setdefault(name.lower(), name)
        return Table(self._series(owner.column_facts(first), name))

    def _is_string(self, node: exp.Column) -> bool:
        """Most engines take `part = "test"` for a comparison with a string."""
        is_compared = isinstance(node.parent, exp.Predicate) and node.arg_key != "this"
        is_quoted = bool(node.this.args.get("quoted")) and not node.table
        return is_quoted and is_compared and node.name not in self.data.columns


def spelled(data: Data, name: str) -> str:
    """SQL ignores the case of names."""
    if name in data.columns:
        return name
    return next((each for each in data.columns if each.lower() == name.lower()), name)


def _is_derived(node: exp.Expr) -> bool:
    return isinstance(node, (exp.Window, exp.Query)) or is_aggregate(node)


def _number(text: str) -> Value:
    try:
        return Const(int(text) if text.lstrip("-").isdecimal() else float(text))
    except ValueError:
        return NONE


def name_text(query: Query, text: str) -> str:
    """A name, with a gap for each unknown value in it."""
    return text_of(formatted(query.pieces(text))) or ""
