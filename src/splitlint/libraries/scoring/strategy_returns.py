"""Backtests by hand: a position times a return."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.conditional_facts import guards_in
from splitlint.domain.events import Evaluation, Score, in_order
from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import NO_FACTS, REARRANGED, Facts, Origin, TurnRows, of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.domain.time_events import SameStepReturn
from splitlint.hints.word_lists import has_word
from splitlint.interpreter.values import Table
from splitlint.libraries.context import Context
from splitlint.libraries.scoring.scores import score, scored_in


def earned(context: Context, left: Table, right: Table, site: Site) -> Facts:
    """What a product adds to its result, if it is the return of a strategy."""
    if not any(of_type(Origin, each.facts()) for each in (left, right)):
        return NO_FACTS
    names = [
        f"{e.content.name} {name}" for e, name in zip((left, right), _names(site), strict=True)
    ]
    holds = [
        has_word(name, "markets", "positions") or bool(of_type(Evaluation, each.facts()))
        for each, name in zip((left, right), names, strict=True)
    ]
    if holds[0] == holds[1]:
        return NO_FACTS
    position, returns = (left, right) if holds[0] else (right, left)
    if not _is_return(returns.content, names[holds[0]]):
        return NO_FACTS
    facts = NO_FACTS
    if not of_type(Score, position.facts()):
        evaluations = scored_in(context, position, site)
        facts = frozenset(score(context, e, site, "higher", returns.content) for e in evaluations)
    if column := _known_too_late(position.content, returns.content):
        facts |= {context.record(SameStepReturn(column), site)}
    return facts


def _names(site: Site) -> tuple[str, str]:
    """The code of each factor of `a * b`, `a.mul(b)` or `multiply(a, b)`."""
    node = site.node
    if isinstance(node, cst.BinaryOperation):
        return site.file.code(node.left), site.file.code(node.right)
    if isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute) and node.args:
        return site.file.code(node.func.value), site.file.code(node.args[0].value)
    return "", ""


def _is_return(data: Data, name: str) -> bool:
    """By its name, or as the change of a price from one row to another."""
    signs = {each.sign for each in of_type(Evidence, data.facts)}
    if TimeSign.MOVING_WINDOW in signs or of_type(Evaluation, data.facts):
        return False
    columns = {each.column for each in of_type(Origin, data.facts)} - {""}
    is_of_prices = bool(columns) and all(has_word(e, "markets", "prices") for e in columns)
    return has_word(name, "markets", "returns") or (is_of_prices and TimeSign.LAG in signs)


def _known_too_late(position: Data, returns: Data) -> str | None:
    """The column whose value ends the return, if the position was decided from that value."""
    if position.rows != returns.rows or position.is_item:
        return None
    if position.is_collected or REARRANGED in position.facts or of_type(TurnRows, position.facts):
        return None  # Its rows were picked by position, and offsets are not followed through that.
    named = [each for each in of_type(Origin, returns.facts) if each.column]
    end = max((each.offset for each in named), default=0)
    # Of `close / open`, the opening price is known in time.
    ends = {e.column for e in named if e.offset == end}
    ends = {column for column in ends if has_word(column, "markets", "closes")} or ends
    late = (e.column for e in _decided_from(position) if e.column in ends and e.offset >= end)
    return min(late, default=None)


def _decided_from(position: Data) -> list[Origin]:
    """On every path: `if delay: signal = signal.shift(delay)` leaves the choice to the caller."""
    optional = guards_in(position.facts)
    own = [each for each in of_type(Origin, position.facts) if each not in optional]
    if any(each.offset < 0 for each in of_type(Origin, position.facts)):
        return own
    inputs = [each.data for each in in_order(Evaluation, position.facts)]
    known = (data for data in inputs if data.exact and not data.is_windows)
    return [*own, *(origin for data in known for origin in of_type(Origin, data.facts))]
