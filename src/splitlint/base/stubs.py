"""What the configuration says of a data file, so that no check has to open it."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Stub(NamedTuple):
    path: Path  # Absolute.
    columns: tuple[str, ...]  # All of them.
    dates: tuple[str, ...] = ()
    repeats: tuple[str, ...] = ()  # Ids with several rows each.
    unique: tuple[str, ...] = ()  # Ids with one row each.
