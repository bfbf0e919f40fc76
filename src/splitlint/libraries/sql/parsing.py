"""From a query's text to sqlglot's trees, and from a node back to its text."""

from __future__ import annotations

import logging
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from sqlglot import Dialect, exp
from sqlglot.tokenizer_core import Token

# A query rarely says which engine it is for. DuckDB's dialect takes in most of the others.
_DIALECTS = ("duckdb", "bigquery", "spark", "postgres", "tsql", "mysql", "snowflake", "oracle")
_UNITS = ("minute", "hour", "day", "week", "month", "year")
_OPENERS = ("case", "when", "not", "by", "order")

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


class Script(NamedTuple):
    statements: list[exp.Expr]
    tokens: list[Token]

    def span(self, node: exp.Expr) -> tuple[int, int] | None:
        """sqlglot places only names and literals. What lies around them is found by brackets."""
        starts = [start for each in node.walk() if (start := each.meta.get("start")) is not None]
        if not starts:
            return None
        first, last = (
            min(bisect_left(self.tokens, at, key=lambda token: token.start), len(self.tokens) - 1)
            for at in (min(starts), max(starts))
        )
        last = self._closed(first, last + (self._word(last + 1) == "("))
        while first and self._depth(first, last) < 0:
            first -= 1
            first -= (
                self._word(first) == "("
                and self.tokens[first - 1].end + 1 == self.tokens[first].start
            )
        if isinstance(node, exp.Window) and "over" not in map(self._word, range(first, last)):
            over = next((i for i in range(last, last + 4) if self._word(i) == "over"), last - 1)
            last = self._closed(first, over + 1)
        while not isinstance(node, (exp.Column, exp.Window)) and self._word(first - 1) in _OPENERS:
            first -= 1
        first -= isinstance(node, exp.Query) and self._word(first - 1) == "select"
        if self._word(last + 2) == "interval":  # Its literal has no place.
            last += 3 + (self._word(last + 4).rstrip("s") in _UNITS)
        last += self._word(first) == "case" and self._word(last + 1) == "end"
        return self.tokens[first].start, self.tokens[min(last, len(self.tokens) - 1)].end + 1

    def _word(self, index: int) -> str:
        token = self.tokens[index] if 0 <= index < len(self.tokens) else None
        is_word = token and token.end - token.start < len(token.text)  # A string has quotes too.
        return token.text.lower() if token and is_word else ""

    def _depth(self, first: int, last: int) -> int:
        words = list(map(self._word, range(first, last + 1)))
        return words.count("(") - words.count(")")

    def _closed(self, first: int, last: int) -> int:
        depth = lowest = 0
        for index in range(first, len(self.tokens)):
            depth += {"(": 1, ")": -1}.get(self._word(index), 0)
            lowest = min(lowest, depth)
            if index >= last and depth == lowest:
                return index
        return last


@lru_cache(64)
def parsed(sql: str) -> Script | None:
    """The trees are shared, and must not be changed."""
    for name in _DIALECTS["`" in sql :]:
        dialect = Dialect.get_or_raise(name)
        try:
            tokens = dialect.tokenize(sql)
            return Script([each for each in dialect.parser().parse(tokens, sql) if each], tokens)
        except Exception:
            continue
    return None


def bare(node: exp.Expr) -> exp.Expr:
    """Without its alias, its direction and its brackets."""
    while isinstance(node, (exp.Alias, exp.Paren, exp.Ordered)):
        node = node.this
    return node


def conjuncts(node: exp.Expr | None) -> list[exp.Expr]:
    """The conditions that `AND` joins."""
    found, waiting = (
        [],
        [node.this if isinstance(node, (exp.Where, exp.Qualify, exp.Having)) else node],
    )
    while waiting:
        if (each := waiting.pop()) is not None:
            if isinstance(each := bare(each), exp.And):
                waiting += (each.expression, each.this)
            else:
                found.append(each)
    return found


def is_aggregate(node: exp.Expr) -> bool:
    if isinstance(node, (exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)):
        return is_aggregate(node.this)
    # SQLite's `max(a, b)` is of one row.
    is_of_row = isinstance(node, (exp.Max, exp.Min)) and bool(node.expressions)
    return isinstance(node, exp.AggFunc) and not is_of_row


def aggregates_in(node: exp.Expr) -> list[exp.Expr]:
    """Those that sum up the groups of the query that `node` is a part of."""

    def is_own(each: exp.Expr) -> bool:
        owner = each.parent
        while isinstance(owner, (exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)):
            each, owner = owner, owner.parent
        return not (isinstance(owner, exp.Window) and owner.this is each)

    def stops(each: exp.Expr) -> bool:
        return isinstance(each, exp.Query) or (is_aggregate(each) and is_own(each))

    return [each for each in node.walk(prune=stops) if is_aggregate(each) and is_own(each)]


def columns_in(node: exp.Expr) -> list[exp.Column]:
    """Not those of its subqueries."""
    inside = node.walk(prune=lambda each: isinstance(each, exp.Query))
    return [each for each in inside if isinstance(each, exp.Column)]
