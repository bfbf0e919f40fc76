"""Calls that fill gaps, or make new ones."""

from __future__ import annotations

from splitlint.domain.events import Learn
from splitlint.domain.facts import FORWARD_FILLED, NO_FACTS, Facts, LookAhead, of_type
from splitlint.domain.table import Data
from splitlint.interpreter.values import Dict, Table, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import ColumnNames
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.arithmetic import combine_by_column
from splitlint.libraries.tables.coercion import subject_data
from splitlint.libraries.tables.column_names import names_in, select
from splitlint.libraries.tables.look_ahead import is_planned
from splitlint.libraries.tables.row_selection import take_like

_FORWARD = ("pad", "ffill", "forward", "zero")
_BACKWARD = ("bfill", "backfill", "backward")


@handles(Role.FILL)
def fill(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    data = data._replace(window=None, by_facts=NO_FACTS) if data.window else data
    method = invocation.constant("method")
    is_forward, is_backward = method in _FORWARD, method in _BACKWARD
    is_two_sided = invocation.has(Trait.TWO_SIDED) and not is_forward
    is_two_sided = is_two_sided and not isinstance(invocation.constant("value"), int | float)
    if data.order.kind == "descending":
        is_forward, is_backward = is_backward, is_forward
    data = data._replace(by=None) if is_forward or is_backward or is_two_sided else data
    area = invocation.constant("area")
    if area == "outside" or (is_forward and invocation.given("limit")):  # Gaps are left inside.
        return Table(data)
    if is_forward:
        return Table(data.influenced(frozenset({FORWARD_FILLED})))
    if is_two_sided or is_backward:
        return Table(_filled_from_later_rows(invocation, data))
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


def _filled_from_later_rows(invocation: Invocation, data: Data) -> Data:
    ahead, task = LookAhead(invocation.site, "fill", None), invocation.context.task
    result = data.changing(lambda facts: facts if _is_filled(facts) else facts | {ahead})
    for name, facts in data.columns.items() if task.known_ahead_columns else ():
        result = result.setting(name, facts) if is_planned(task, name, facts) else result
    return result


def _is_filled(column: Facts) -> bool:
    return FORWARD_FILLED in column or any(e.how == "fill" for e in of_type(LookAhead, column))


def with_new_rows(invocation: Invocation, data: Data) -> Data:
    """Rows that a call adds are gaps, unless its `method` fills them."""
    data = data.changing(lambda facts: facts - {FORWARD_FILLED})
    is_backward = invocation.constant("method") in (*_BACKWARD, "nearest")
    return _filled_from_later_rows(invocation, data) if is_backward else data


@handles(Role.REINDEX)
def reindex(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    names, rows = invocation.given("columns"), invocation.given("rows")
    if invocation.constant("axis") in (1, "columns"):
        names, rows = rows, None
    data = data if rows is None else with_new_rows(invocation, data)
    if names is not None:  # `reindex(columns=train.columns)` takes on the dummies of `train`.
        own = {step for step in of_type(Learn, data.facts) if step.kind == "categories"}
        listed = of_type(Learn, names.content.facts) if isinstance(names, ColumnNames) else []
        data = select(data.changing(lambda facts: facts - own), names, invocation.site)
        data = data.influenced(frozenset(step for step in listed if step.kind == "categories"))
    if isinstance(rows, Table) and rows.content.order.kind == "shuffled":
        data = take_like(data, rows.content, invocation.site)
    return Table(data)
