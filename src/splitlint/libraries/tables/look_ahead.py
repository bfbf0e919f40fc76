"""How far a column's values reach into later rows."""

from __future__ import annotations

from splitlint.base.task import Task
from splitlint.domain.facts import Fact, Facts, LookAhead, Origin, Period, of_type
from splitlint.domain.table import Data

# Stands for a lag of unknown length, which is taken to undo any look-ahead.
FAR = 1_000


def moved(facts: Facts, earlier_by: int) -> Facts:
    """The facts of a column whose rows each took the value from `earlier_by` rows before."""
    result: set[Fact] = set()
    for fact in facts:
        if isinstance(fact, Origin):
            result.add(fact._replace(offset=max(-FAR, min(FAR, fact.offset - earlier_by))))
        elif isinstance(fact, Period):
            result.update([fact] if earlier_by <= 0 else ())
        elif not isinstance(fact, LookAhead) or fact.how not in ("shift", "window"):
            result.add(fact)
        elif fact.steps is None:
            # `shift(-h)` may go one row ahead, but a window of unknown width hardly does.
            is_undone = earlier_by > 0 if fact.how == "shift" else earlier_by >= FAR
            result.update(() if is_undone else [fact])
        elif fact.steps > earlier_by:
            result.add(fact._replace(steps=fact.steps - earlier_by))
    return frozenset(result)


def is_planned(task: Task, name: str, facts: Facts) -> bool:
    """Whether the column is declared to be known ahead, or is made of such columns alone."""
    declared = task.known_ahead_columns
    sources = {each.column for each in of_type(Origin, facts)} if declared else ()
    return name in declared or (bool(sources) and all(each in declared for each in sources))


def looking_ahead(task: Task, data: Data, ahead: LookAhead) -> Data:
    """`data`, each of whose values now reads later rows of its column."""
    columns = {
        name: facts if is_planned(task, name, facts) else facts | _beyond_lag(facts, ahead)
        for name, facts in data.columns.items()
    }
    return data._replace(
        columns=columns, rest=None if data.rest is None else data.rest | {ahead}, mask=()
    )


def _beyond_lag(facts: Facts, ahead: LookAhead) -> Facts:
    """`x.shift(7).rolling(15, center=True)` ends at its own row."""
    latest = max((each.offset for each in of_type(Origin, facts)), default=0)
    return moved(frozenset({ahead}), max(-latest, 0))
