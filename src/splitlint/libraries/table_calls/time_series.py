"""Shifts and moving windows: calls that read earlier or later rows."""

from __future__ import annotations

from typing import Literal

from splitlint.domain.events import Evaluation
from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import (
    NO_FACTS,
    UNNAMED,
    Facts,
    LookAhead,
    Noise,
    Origin,
    Period,
    of_type,
    only,
    without,
)
from splitlint.domain.sites import Site
from splitlint.domain.table import DATES, Data
from splitlint.hints.column_names import is_known_ahead
from splitlint.interpreter.values import Const, Table, Value, amount_of
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.arithmetic import combine
from splitlint.libraries.tables.coercion import subject_data
from splitlint.libraries.tables.concatenation import as_windows
from splitlint.libraries.tables.durations import days_in, is_negative
from splitlint.libraries.tables.look_ahead import FAR, looking_ahead, moved
from splitlint.libraries.tables.masks import holds_time


def _evidence(site: Site, reason: str, sign: TimeSign) -> Facts:
    return frozenset({Evidence(sign, site, reason)})


@handles(Role.SHIFT)
def shift(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    periods = invocation.get("periods") or Const(1)
    if invocation.constant("axis", 0) not in (0, "index"):
        return Table(data)
    if data.is_item:  # It may be the table in one of many files, which has rows of its own.
        lagged = data.changing(lambda facts: moved(facts, 1))
        return Table(_both(data, lagged) if invocation.has(Trait.DIFFERENCE) else lagged)
    if of_type(Noise, periods.facts()):  # `np.roll(x, randint(9))` augments a signal.
        return Table(data)
    amount = amount_of(periods).scaled(-1 if invocation.has(Trait.NEGATED) else 1)
    sign = amount.sign()
    sign = 1 if sign is None else sign
    steps = None if amount.terms else abs(int(amount.constant))
    if frequency := invocation.given("frequency"):  # It moves the dates, whatever their order.
        sign = -sign if is_negative(frequency) else sign
        steps = steps if days_in(frequency) in (1, -1) else None
    elif data.order.kind == "descending":
        sign = -sign
    return Table(shifted(invocation, data, sign, steps))


def shifted(invocation: Invocation, data: Data, sign: int, steps: int | None) -> Data:
    """Each row gets the value from `steps` rows before it, or after it if `sign` is negative."""
    site, data = invocation.site, data._replace(by=None, by_facts=NO_FACTS)
    if not sign:
        return data
    # Predictions come from no column, so their lag would leave no trace.
    is_predicted = of_type(Evaluation, data.facts) and not of_type(Origin, data.facts)
    result = data.influenced(frozenset({UNNAMED})) if is_predicted else data
    result = result.changing(lambda facts: moved(facts, sign * (FAR if steps is None else steps)))
    if sign < 0 and not is_known_ahead(data.name):
        marked = looking_ahead(invocation.context.task, data, LookAhead(site, "shift", steps))
        result = _both(result, marked.changing(lambda f: only(f, LookAhead) - data.facts))
    if invocation.has(Trait.DIFFERENCE):
        result = combine(data, [Table(result)]) if data.rest is None else _both(data, result)
    reason = "a value is taken from a later row" if sign < 0 else "a value is lagged"
    return result.influenced(_evidence(site, reason, TimeSign.LAG))


def _both(data: Data, other: Data) -> Data:
    return data.beside(other)._replace(form=data.form)


@handles(Role.WINDOW)
def window(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    site, is_centred = invocation.site, bool(invocation.constant("centred"))
    kind: Literal["trailing", "earlier", "centred"] = "centred" if is_centred else "trailing"
    if not is_centred and invocation.constant("closed") in ("left", "neither"):
        kind = "earlier"
    if (steps := _rows_ahead(invocation, data)) != 0:
        data = looking_ahead(invocation.context.task, data, LookAhead(site, "window", steps))
        kind = "centred"
    if not invocation.has(Trait.CUMULATIVE):
        sign = TimeSign.CENTRED_WINDOW if is_centred else TimeSign.MOVING_WINDOW
        data = data.influenced(_evidence(site, "a moving window runs over the rows", sign))
    data = data._replace(window=kind, by=None, by_facts=NO_FACTS)
    return Table(over_window(data) if invocation.has(Trait.SUMMARISES) else data)


def _rows_ahead(invocation: Invocation, data: Data) -> int | None:
    """How many later rows the window holds; None if that is unknown."""
    size = invocation.constant("size")
    width = size if isinstance(size, int) and size > 0 else None
    if invocation.constant("centred"):
        return width and (width - 1) // 2
    if span := days_in(invocation.given("period")):  # It runs for `period` from `offset` on.
        start = days_in(invocation.given("offset"))
        return None if start is not None and start + span > 0 else 0
    bounds = object_of(invocation.given("size"), LibraryObject)
    is_forward = bool(invocation.constant("reverse") or (bounds and bounds.made.has(Trait.FORWARD)))
    return 0 if is_forward == (data.order.kind == "descending") else width and width - 1


def over_window(data: Data) -> Data:
    """A statistic of each row's window, or of each period that the rows were resampled to."""
    if data.window == "earlier":
        return data.changing(lambda facts: moved(facts, 1))._replace(window=None)
    summed = data.changing(lambda facts: facts | without(moved(facts, 1), LookAhead))
    return summed.influenced(only(data.by_facts, Period))._replace(window=None, by_facts=NO_FACTS)


@handles(Role.WINDOWS)
def windows(invocation: Invocation) -> Value | None:
    data = subject_data(invocation)
    return data and Table(as_windows(data, invocation.site))


def indexed_by(context: Context, data: Data, column: Data, site: Site) -> Data:
    if data.date_index:  # `bars.index += offset` may stamp each bar with its end.
        data = data.changing(lambda facts: without(facts, Period))
    data = data._replace(levels=(), renumbered=None)
    if not holds_time(context, column):
        return data._replace(date_index=None)
    name, shown = (column.name, f"`{column.name}`") if column.name else (DATES, "date")
    evidence = Evidence(TimeSign.INDEXED, site, f"rows are indexed by {shown}", column.name)
    return data.with_evidence(evidence)._replace(date_index=name)
