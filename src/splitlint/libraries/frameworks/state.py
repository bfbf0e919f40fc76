"""What frameworks keep for the length of a run."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from splitlint.domain.events import Occasion, Score
from splitlint.interpreter.journal import Cell
from splitlint.interpreter.values import Dict, Value


class Command(NamedTuple):
    """How a script is run. Only a stage of a workflow says more than its path."""

    script: Path
    arguments: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()

    def writes(self, path: str) -> bool:
        """An output may be a folder, and `path` may start anywhere."""
        return any(f"/{each}/" in f"/{path}/" for each in self.outputs)


class Stage(NamedTuple):
    """What a trainer is doing while it calls the project's hooks."""

    network: Value  # Whichever of its members a hook calls, it is this that is applied.
    occasion: Occasion
    logs: Dict
    score: Score | None = None  # On the loader whose batches the hooks are given.
    suffix: str = ""  # Of what they log, where there are several loaders.


class Wiring:
    def __init__(self) -> None:
        self.command: Command | None = None  # Of the stage at hand, where several run the script.
        self.graphs: Cell[tuple[Value, ...]] = Cell((), born=0)  # Declared, and not yet run.
        self.messages: Cell[dict[tuple[str, str], Value]] = Cell({}, born=0)  # By sender and key.
        self.has_futures = False
        self.stage: Stage | None = None
