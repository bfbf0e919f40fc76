"""What the run of a script keeps about the runs of those that write its files."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import filterfalse
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from splitlint.interpreter.objects import Scope
from splitlint.libraries.frameworks.state import Command
from splitlint.syntax.workspace import Workspace

_Run = TypeVar("_Run")
# A kept run takes some hundreds of bytes for each of its steps.
_KEPT_STEPS = 500_000


class KeptRuns(Generic[_Run]):
    """The finished runs of writers, for all the files that are checked with the same settings."""

    def __init__(self) -> None:
        self._runs: dict[Command, list[_Run]] = {}
        self._steps = 0

    def runs_of(self, command: Command) -> list[_Run]:
        return self._runs.get(command, [])

    def add(self, command: Command, run: _Run, steps: int) -> None:
        self._runs.setdefault(command, []).append(run)
        self._steps += steps
        if self._steps > _KEPT_STEPS:
            self._runs, self._steps = {}, 0

    def discard(self, is_outdated: Callable[[_Run], bool]) -> None:
        for runs in self._runs.values():
            runs[:] = filterfalse(is_outdated, runs)


class OtherRuns(Generic[_Run]):
    """`start` begins a run with the same settings. None stands for one that is still under way."""

    def __init__(self, kept: KeptRuns[_Run], start: Callable[[Workspace], _Run]) -> None:
        self.kept, self.start = kept, start
        # Each writer that the check of one file has met. All of its runs share this.
        self.lineup: dict[Command, _Run | None] = {}
        self.writers: dict[Command, _Run | None] = {}  # Those that this run asked for, in order.
        self.started: set[Command] = set()  # Those of them that no run had met before.
        self.steps: dict[_Run, int] = {}  # That each of them took, and each of their own writers.
        self.readers: set[Path] = set()  # The modules that have looked for a writer.
        self.waiting: list[_Run] = []  # The runs that wait for this one to end, nearest first.
        self.lenders: list[_Run] = []  # Those of them whose files it has read.
        self.sought: set[Hashable] = set()  # The files and tables that none of them had saved.


class Copies(NamedTuple):
    """From one writer. Its events and its conditions are numbered on from the reader's."""

    first_tick: int
    first_rank: int
    by_id: dict[int, Any]


class Receipts:
    """What a run has been handed by others."""

    def __init__(self) -> None:
        self.copies: dict[object, Copies] = {}  # By writer.
        # By `id`: what stands here for a thing that another run first made, and the way back.
        self.counterparts: dict[int, Any] = {}
        self.origins: dict[int, object] = {}
        self.matched_modules: set[Scope] = set()
