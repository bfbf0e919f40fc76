"""What a value owes to the tests of its own row that led to it."""

from __future__ import annotations

from splitlint.domain.events import Evaluation
from splitlint.domain.facts import NO_FACTS, Facts, Origin, of_type, only
from splitlint.interpreter.values import Condition, Table, Value, settled


def tested_in_row(conditions: list[tuple[Value, bool]]) -> Facts:
    """After `if row.died: df.at[i, "risk"] = 3`, `risk` is made from `died`."""
    return NO_FACTS.union(*(_columns_read(condition) for condition, _ in conditions))


def _columns_read(condition: Value, depth: int = 3) -> Facts:
    condition = settled(condition)
    if isinstance(condition, Condition) and condition.operator in ("And", "Or", "Not") and depth:
        return NO_FACTS.union(*(_columns_read(each, depth - 1) for each in condition.inputs))
    if not isinstance(condition, Table) or not condition.content.is_item:
        return NO_FACTS
    data = condition.content
    if any(part.split.is_about_gaps for part in data.mask) or of_type(Evaluation, data.facts):
        return NO_FACTS
    return only(data.facts, Origin)
