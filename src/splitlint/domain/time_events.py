"""Events that matter only to the rules about time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, Literal

from splitlint.domain.events import Event

if TYPE_CHECKING:
    from splitlint.domain.linear_forms import Amount
    from splitlint.domain.rows import Rows


@dataclass(eq=False, slots=True, repr=False)
class WindowStatistic(Event):
    """A statistic of the whole window that one sample is made from."""

    rows: Final[Rows]
    axis: Final[Literal[0, 1]]  # It runs down the rows of one window, or along each row.


@dataclass(eq=False, slots=True, repr=False)
class WindowCut(Event):
    """The start or the end was taken from a window that such a statistic had shaped."""

    step: Final[WindowStatistic]
    side: Final[Literal["head", "tail"]]
    at: Final[Amount]


@dataclass(eq=False, slots=True, repr=False)
class SameStepReturn(Event):
    """A position that a value of `column` decided was multiplied by the return up to that value."""

    column: Final[str]
