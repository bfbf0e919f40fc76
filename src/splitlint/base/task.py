"""What the user declares about the prediction task, which code alone cannot always tell."""

from __future__ import annotations

from typing import Literal, NamedTuple

Population = Literal["future", "new-entities", "same-population"]


class Task(NamedTuple):
    predicts: tuple[Population, ...] = ()
    time_column: str | None = None
    entity_columns: tuple[str, ...] = ()
    unavailable_columns: tuple[str, ...] = ()
    transductive: bool = False
    known_ahead_columns: tuple[str, ...] = ()
    horizon: int | None = None  # In rows of one series.
