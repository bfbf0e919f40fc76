"""How a join or a correlated subquery ties the rows of another table to each row."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from sqlglot import exp

from splitlint.domain.facts import LookAhead
from splitlint.domain.table import Data
from splitlint.libraries.sql.conditions import comparisons
from splitlint.libraries.sql.parsing import bare, columns_in
from splitlint.libraries.sql.scopes import Scope
from splitlint.libraries.tables.look_ahead import looking_ahead, moved
from splitlint.libraries.tables.masks import MIRRORED, holds_time

_LATER = (exp.Add, exp.DateAdd, exp.TimestampAdd, exp.DatetimeAdd, exp.TsOrDsAdd, exp.AddMonths)
_EARLIER = (exp.Sub, exp.DateSub, exp.TimestampSub, exp.DatetimeSub)


class Reach(Enum):
    """Where the other table's rows end, as seen from the row. The first that holds decides."""

    BEFORE = auto()
    AT = auto()
    AFTER = auto()  # `b.day <= a.day + 7`
    UNKNOWN = auto()  # A condition that we could not follow may be a cut-off.
    OPEN = auto()  # `b.day > a.day`
    ALL = auto()


class Link(NamedTuple):
    keys: list[tuple[str, str]]  # Ours and theirs.
    reach: Reach
    condition: exp.Expr | None  # The one that sets the reach.


def link_of(
    scope: Scope, conditions: Iterable[exp.Expr], is_theirs: Callable[[exp.Column], bool]
) -> Link:
    keys: list[tuple[str, str]] = []
    reaches: list[tuple[Reach, exp.Expr | None]] = [(Reach.ALL, None)]
    for condition in conditions:
        if len(set(map(is_theirs, columns_in(condition)))) < 2:
            continue
        pairs = comparisons(condition)
        reaches += [] if pairs else [(Reach.UNKNOWN, condition)]
        for theirs, operator, ours in pairs:
            if not any(map(is_theirs, columns_in(theirs))):
                theirs, ours, operator = ours, theirs, MIRRORED.get(operator, operator)
            their, our = scope.column(theirs), scope.column(ours)
            is_timed = any(holds_time(scope.query.context, each) for each in (their, our))
            is_timed = is_timed and bool(their.name and our.name)
            shift = _shift(ours) - _shift(theirs)
            if operator == "Equal" and not shift:
                is_plain = isinstance(bare(ours), exp.Column)
                keys.append((our.name if is_plain else their.name, their.name))
            else:
                reaches.append((_reach(operator, shift) if is_timed else Reach.UNKNOWN, condition))
    return Link(keys, *min(reaches, key=lambda each: each[0].value))


def _reach(operator: str, shift: int) -> Reach:
    if operator == "NotEqual":
        return Reach.UNKNOWN
    if operator.startswith("Greater"):
        return Reach.OPEN if shift >= 0 else Reach.ALL
    if shift:
        return Reach.AFTER if shift > 0 else Reach.BEFORE
    return Reach.BEFORE if operator == "LessThan" else Reach.AT


def _shift(node: exp.Expr) -> int:
    """1 for `day + INTERVAL 7 DAY` or `date(day, '+7 days')`, and -1 for a step back."""
    literals = [each.name.strip() for each in node.find_all(exp.Literal)]
    step = node.find(*_LATER, *_EARLIER)
    is_negated = bool(node.find(exp.Neg)) or any(each.startswith("-") for each in literals)
    if step is None:
        return -1 if is_negated else int(any(each.startswith("+") for each in literals))
    return -1 if isinstance(step, _EARLIER) != is_negated else 1


def reached(scope: Scope, data: Data, link: Link) -> Data:
    """The other table's columns, as the row gets them from the matching rows."""
    if link.condition and link.reach in (Reach.AFTER, Reach.OPEN):
        ahead = LookAhead(scope.query.site(link.condition), "join", None)
        later = data.changing(lambda facts: moved(facts, -1))
        return looking_ahead(scope.query.context.task, later, ahead)
    if link.reach in (Reach.BEFORE, Reach.UNKNOWN):
        return data.changing(lambda facts: moved(facts, 1))
    return data
