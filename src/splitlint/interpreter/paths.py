"""Which paths the run is on, and values that differ between paths."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from splitlint.domain.clock import now
from splitlint.domain.guards import ALWAYS, Diagram, Guard, any_of

# What one set of paths has.
Guarded = tuple[Guard, Any]


class OperationCase:
    """One run of an operation, with one option from each set of alternatives that it reads."""

    __slots__ = ("chosen", "entry", "is_void", "read_own", "started", "taken", "wanted")

    def __init__(self, entry: Guard, started: int, taken: dict[Guard, int] | None = None) -> None:
        self.entry, self.started = entry, started
        self.taken = taken  # How often the earlier cases took each option.
        self.chosen = ALWAYS  # The paths that have the options which it took.
        self.wanted = ALWAYS  # The paths that have an option worth running at all.
        self.is_void = False  # No path has all that it read.
        self.read_own = False  # It read alternatives that the operation itself made.


class Path:
    def __init__(self) -> None:
        self.diagram = Diagram()
        self.guard = ALWAYS
        self.case: OperationCase | None = None


class Alternatives:
    """Guarded options. To read one narrows the path to where it holds, until the case ends."""

    __slots__ = ("_last", "born", "options", "path")

    def __init__(self, path: Path, options: list[Guarded], born: int | None = None) -> None:
        self.path, self.options = path, options
        self.born = now() if born is None else born
        self._last: tuple[OperationCase | None, Guard, Any] = None, ALWAYS, None

    def pick(self, is_idle: Callable[[Any], bool] | None = None) -> Any:
        """Options for which `is_idle` holds are passed over where there are others."""
        path, (case, guard, last) = self.path, self._last
        # Guards no longer keep two reads by one operation alike, once the diagram has filled up.
        is_same_read = case and case is path.case and (guard is path.guard or path.diagram.is_full)
        if not is_same_read or (is_idle and is_idle(last)):
            last = self._choose(is_idle)
            self._last = path.case, path.guard, last
        return last

    def _choose(self, is_idle: Callable[[Any], bool] | None) -> Any:
        path, case = self.path, self.path.case
        if path.diagram.is_full:
            return next(
                (c for _, c in self.options if not (is_idle and is_idle(c))), self.options[0][1]
            )
        agreeing = [each for each in self.options if each[0].agrees(path.guard)]
        if is_idle and len(agreeing) > 1:
            agreeing = [each for each in agreeing if not is_idle(each[1])] or agreeing
        if not agreeing:
            if case and any(guard.agrees(case.entry) for guard, _ in self.options):
                case.is_void = True
            return self.options[0][1]
        if case is None or path.guard.implies(agreeing[0][0]):
            return agreeing[0][1]
        taken = case.taken = case.taken or {}
        # The least used goes first, so that each option has had its turn before a cap bites.
        guard, content = min(agreeing, key=lambda each: taken.get(each[0], 0))
        taken[guard] = taken.get(guard, 0) + 1
        case.wanted &= ~case.chosen | any_of(each[0] for each in agreeing)
        case.chosen &= guard
        case.read_own |= self.born > case.started
        path.guard &= guard
        return content
