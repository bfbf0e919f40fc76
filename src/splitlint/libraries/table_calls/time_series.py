"""Calls that read earlier or later rows."""

from __future__ import annotations

from typing import Literal

from splitlint.domain.events import Learn
from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import FORWARD_FILLED, Fact, Facts, LookAhead, Noise, Origin, of_type
from splitlint.domain.rows import Rows, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import DATES, Data, Order
from splitlint.hints.column_names import is_known_ahead
from splitlint.interpreter.values import Const, Dict, Table, Value, amount_of, text_of
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.library_values import ColumnNames
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.arithmetic import combine, combine_by_column
from splitlint.libraries.tables.coercion import subject_data
from splitlint.libraries.tables.column_names import names_in, select
from splitlint.libraries.tables.concatenation import as_windows
from splitlint.libraries.tables.masks import holds_time
from splitlint.libraries.tables.row_selection import take_like

# Stands for a lag of unknown length, which is taken to undo any look-ahead.
_FAR = 1_000


def moved(facts: Facts, earlier_by: int) -> Facts:
    """The facts of a column whose rows each took the value from `earlier_by` rows before."""
    result: set[Fact] = set()
    for fact in facts:
        if isinstance(fact, Origin):
            result.add(fact._replace(offset=max(-_FAR, min(_FAR, fact.offset - earlier_by))))
        elif not isinstance(fact, LookAhead) or fact.how not in ("shift", "window"):
            result.add(fact)
        elif fact.steps is None:
            result.update([fact] if earlier_by <= 0 else ())
        elif fact.steps > earlier_by:
            result.add(fact._replace(steps=fact.steps - earlier_by))
    return frozenset(result)


def _evidence(site: Site, reason: str, sign: TimeSign) -> Facts:
    return frozenset({Evidence(sign, site, reason)})


def _looking_ahead(
    data: Data, site: Site, how: Literal["shift", "window", "fill", "filter"], steps: int | None
) -> Data:
    return data.influenced(frozenset({LookAhead(site, how, steps)}))


@handles(Role.SHIFT)
def shift(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    site, periods = invocation.site, invocation.get("periods") or Const(1)
    if invocation.constant("axis", 0) not in (0, "index") or data.is_item:
        return Table(data)
    if of_type(Noise, periods.facts()):  # `np.roll(x, randint(9))` augments a signal.
        return Table(data)
    amount = amount_of(periods).scaled(-1 if invocation.has(Trait.NEGATED) else 1)
    sign = amount.sign()
    sign = 1 if sign is None else sign
    steps = None if amount.terms else abs(int(amount.constant))
    if data.order.kind == "descending":
        sign = -sign
    data = data._replace(by=None, by_facts=frozenset())
    shifted = data.changing(lambda facts: moved(facts, sign * (_FAR if steps is None else steps)))
    if sign < 0 and not is_known_ahead(data.name):
        shifted = _looking_ahead(shifted, site, "shift", steps)
    if invocation.has(Trait.DIFFERENCE):
        shifted = combine(data, [Table(shifted)]) if data.rest is None else _both(data, shifted)
    reason = "a value is taken from a later row" if sign < 0 else "a value is lagged"
    return Table(shifted.influenced(_evidence(site, reason, TimeSign.LAG)) if sign else data)


def _both(data: Data, shifted: Data) -> Data:
    return data.beside(shifted)._replace(form=data.form)


@handles(Role.WINDOW)
def window(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    kind: Literal["trailing", "earlier", "centred"] = "trailing"
    if invocation.constant("centred"):
        kind = "centred"
        data = _looking_ahead(data, invocation.site, "window", None)
    elif invocation.constant("closed") in ("left", "neither"):
        kind = "earlier"
    if data.order.kind == "descending" and kind != "centred":
        data = _looking_ahead(data, invocation.site, "window", None)
    if not invocation.has(Trait.CUMULATIVE):
        reason = "a moving window runs over the rows"
        sign = TimeSign.CENTRED_WINDOW if kind == "centred" else TimeSign.MOVING_WINDOW
        data = data.influenced(_evidence(invocation.site, reason, sign))
    data = data._replace(window=kind, by=None, by_facts=frozenset())
    return Table(over_window(data) if invocation.has(Trait.SUMMARISES) else data)


def over_window(data: Data) -> Data:
    if data.window == "earlier":
        return data.changing(lambda facts: moved(facts, 1))._replace(window=None)
    return data.changing(lambda facts: facts | moved(facts, 1))._replace(window=None)


@handles(Role.FILL)
def fill(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    method = invocation.constant("method")
    is_backward = method in ("bfill", "backfill", "backward")
    is_two_sided = invocation.has(Trait.TWO_SIDED) and method not in ("pad", "ffill")
    is_forward = method in ("pad", "ffill", "forward")
    if data.order.kind == "descending":
        is_forward, is_backward = is_backward, is_forward
    data = data._replace(by=None) if is_forward or is_backward or is_two_sided else data
    if is_forward:
        return Table(data.influenced(frozenset({FORWARD_FILLED})))
    if is_two_sided or is_backward:
        ahead = LookAhead(invocation.site, "fill", None)
        return Table(data.changing(lambda facts: facts if _is_filled(facts) else facts | {ahead}))
    if method in ("mean", "min", "max"):
        filler = invocation.context.machine.call_method(
            Table(data), method, invocation.call.passing()
        )
        return Table(data.influenced(filler.facts()))
    fillers = invocation.all_given("value")
    names, is_complete = names_in(invocation.given("columns"))
    if fillers and names and is_complete:
        fillers = [Dict(dict.fromkeys(names, fillers[0]))]
    return Table(combine_by_column(data._replace(by=None), fillers))


def _is_filled(column: Facts) -> bool:
    return FORWARD_FILLED in column or any(e.how == "fill" for e in of_type(LookAhead, column))


def _with_gaps(data: Data) -> Data:
    return data.changing(lambda facts: facts - {FORWARD_FILLED})


@handles(Role.REINDEX)
def reindex(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    names, rows = invocation.given("columns"), invocation.given("rows")
    if invocation.constant("axis") in (1, "columns"):
        names, rows = rows, None
    data = data if rows is None else _with_gaps(data)
    if names is not None:  # `reindex(columns=train.columns)` takes on the dummies of `train`.
        own = {step for step in of_type(Learn, data.facts) if step.kind == "categories"}
        listed = of_type(Learn, names.content.facts) if isinstance(names, ColumnNames) else []
        data = select(data.changing(lambda facts: facts - own), names, invocation.site)
        data = data.influenced(frozenset(step for step in listed if step.kind == "categories"))
    if isinstance(rows, Table) and rows.content.order.kind == "shuffled":
        data = take_like(data, rows.content, invocation.site)
    if invocation.constant("method") in ("bfill", "backfill", "nearest"):
        data = _looking_ahead(data, invocation.site, "fill", None)
    return Table(data)


@handles(Role.TWO_SIDED)
def two_sided(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    is_along_row = invocation.constant("axis", 0) != 0 and data.rest is not None
    is_off = invocation.constant("enabled", True) in (False, "full", "valid")
    if is_off or data.is_item or is_along_row:
        return Table(data)
    return Table(_looking_ahead(data, invocation.site, "filter", None))


@handles(Role.WINDOWS)
def windows(invocation: Invocation) -> Value | None:
    data = subject_data(invocation)
    return data and Table(as_windows(data, invocation.site))


@handles(Role.RESAMPLE_TIME)
def resample_time(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    site, column = invocation.site, text_of(invocation.given("on")) or data.date_index or ""
    evidence = Evidence(
        TimeSign.RESAMPLED, site, "rows are resampled to a regular frequency", column
    )
    data = data._replace(order=Order("ascending", site, column), by=None).with_evidence(evidence)
    data = _with_gaps(data)
    if invocation.has(Trait.KEEPS_ROWS):
        return Table(data)
    # Each new row sums up rows of its own period only, as a window does.
    return Table(data._replace(rows=Rows.of(Source(site)), window="trailing"))


def indexed_by(context: Context, data: Data, column: Data, site: Site) -> Data:
    if not holds_time(context, column):
        return data._replace(date_index=None, renumbered=None)
    name, shown = (column.name, f"`{column.name}`") if column.name else (DATES, "date")
    evidence = Evidence(TimeSign.INDEXED, site, f"rows are indexed by {shown}", column.name)
    return data.with_evidence(evidence)._replace(date_index=name, renumbered=None)
