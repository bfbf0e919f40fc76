"""Windows that are scaled by their own statistics, and then cut into an input and a target."""

from __future__ import annotations

from typing import Literal

from splitlint.domain.events import in_order
from splitlint.domain.facts import NO_FACTS, Facts, of_type
from splitlint.domain.rows import Span
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.domain.time_events import WindowCut, WindowStatistic
from splitlint.interpreter.values import Slice, Value, amount_of, constant, is_none
from splitlint.libraries.context import Context


def of_window(context: Context, data: Data, site: Site, axis: Literal[0, 1]) -> Facts:
    """Records a statistic, if it runs over the whole of one sample's window, or of each row."""
    if axis == 1:
        is_window = data.exact and not any(
            n.startswith("#") for n in (*data.columns, *data.dropped)
        )
    else:
        is_window = any(
            part.split.kind == "position"
            and isinstance(part.side, Span)
            and None not in part.side
            and not part.is_one_row
            and (part.is_moving or any(e.name == "__getitem__" for e in context.machine.stack))
            for part in data.rows.parts[-1:]
        )
    return (
        frozenset({context.record(WindowStatistic(data.rows, axis), site)})
        if is_window
        else NO_FACTS
    )


def of_other_rows(data: Data, operand: Value) -> Facts:
    """In `x[i : i + n + h] / x[i : i + n].max()` the statistic leaves the horizon out."""
    return frozenset(e for e in of_type(WindowStatistic, operand.facts()) if e.rows != data.rows)


def cuts_of(context: Context, data: Data, rows: Value, columns: Value, site: Site) -> Facts:
    """Records that a subscript takes the start or the end of each window."""
    is_by_row = not (isinstance(rows, Slice) and rows.is_whole)
    key = rows if is_by_row else columns
    if isinstance(key, Slice) and is_none(key.start) != is_none(key.stop) and is_none(key.step):
        is_head = is_none(key.start)
        at = amount_of(key.stop if is_head else key.start)
    elif constant(key) == -1 and (is_by_row or data.is_windows):  # Elsewhere, a label's column.
        is_head, at = False, amount_of(key)
    else:
        return NO_FACTS
    return frozenset(
        context.record(WindowCut(step, "head" if is_head else "tail", at), site)
        for step in in_order(WindowStatistic, data.facts)
        # Time runs down the rows of one window, and across those of a batch.
        if is_by_row == (step.rows == data.rows and step.axis == 0)
    )
