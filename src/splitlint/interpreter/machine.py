"""The interpreter's state, shared by its visitors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path as FilePath
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from splitlint.domain.doubts import Cap
from splitlint.domain.events import Trace
from splitlint.domain.guards import Guard
from splitlint.domain.loop_counters import Loop
from splitlint.domain.sites import Site
from splitlint.interpreter.effort import Effort
from splitlint.interpreter.journal import Contents, Journal, Snapshot
from splitlint.interpreter.objects import Call, Class, Function, Module, Scope
from splitlint.interpreter.paths import Path
from splitlint.interpreter.values import Value

if TYPE_CHECKING:
    import libcst as cst

    from splitlint.interpreter.semantics import Semantics
    from splitlint.syntax.parsed import ParsedFile
    from splitlint.syntax.workspace import Workspace


class Exit(Enum):
    """How a block ended, if not by running off its end."""

    CONTINUE = 1
    BREAK = 2
    RETURN = 3
    RAISE = 4
    HALT = 5  # `sys.exit()`


class Outcome(NamedTuple):
    """Where some paths have got to."""

    guard: Guard
    contents: Contents  # Of the slots in which their state differs from the present one.
    taken: int  # Slots that were born later do not exist for them.
    result: Any


class Jump(NamedTuple):
    """Paths that have met a `return`, `break` or `continue`."""

    guard: Guard
    state: Snapshot
    value: Value | None


class Frame:
    __slots__ = (
        "caller",
        "file",
        "function",
        "jumps",
        "outer_names",
        "scope",
        "statement",
        "yields",
    )

    def __init__(
        self,
        file: ParsedFile,
        scope: Scope,
        caller: Site | None = None,
        function: Function | None = None,
    ) -> None:
        self.file, self.scope, self.caller, self.function = file, scope, caller, function
        self.statement: cst.CSTNode | None = None  # The one that is being run.
        self.outer_names: dict[str, Scope] = {}  # By `global`, `nonlocal`.
        self.jumps: dict[Exit, list[Jump]] = defaultdict(list)
        self.yields: list[tuple[Value, bool]] = []  # Each with whether a long loop gave it.


class Machine(ABC):
    frame: Frame
    script: FilePath  # The one that is run as the main program.
    semantics: Semantics

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.path = Path()
        self.trace = Trace(lambda: self.path.guard)
        self.journal = Journal()
        self.effort = Effort(workspace.leading_names)
        self.modules: dict[PurePath, Module] = {}
        self.import_depth = 0
        self.unfilled_registries: list[FilePath] = []
        self.loops: tuple[Loop, ...] = ()  # Those around this point that are summed up.
        self.repeats: tuple[Loop, ...] = ()  # The same, and the short ranges that are unrolled.
        self.repetition = 1  # How many times the loops around this point run their bodies.
        self.conditions: list[tuple[Value, bool]] = []  # The undecided ones that lead here.
        self.tested: list[Value] = []  # Every undecided condition so far.
        self.decisions = 0  # How many conditions constants have decided.
        self.steps_granted = self.steps_left = self.steps_replayed = 0
        self.stack: list[Function] = []
        self.defined: list[Function | Class] = []
        self.called: set[cst.CSTNode] = set()

    @property
    def steps_taken(self) -> int:
        return self.steps_granted - self.steps_left

    def close(self) -> None:
        """Once nothing more will be run or asked."""
        self.path.diagram.close()

    def site(self, node: cst.CSTNode) -> Site:
        frame = self.frame
        return Site(frame.file, node, frame.caller)

    def note_cap(self, cap: Cap, count: int) -> bool:
        """Whether the cap bites, which is then a doubt about the statement at hand."""
        if count <= cap.limit:
            return False
        statement = self.frame.statement
        self.trace.note(cap.doubts(count, self.site(statement) if statement else None))
        return True

    @abstractmethod
    def evaluate(self, node: cst.BaseExpression) -> Value: ...

    @abstractmethod
    def run_block(self, body: Sequence[cst.CSTNode]) -> Exit | None: ...

    @abstractmethod
    def assign(self, target: cst.BaseExpression, value: Value) -> None: ...

    @abstractmethod
    def call(self, callee: Value, call: Call) -> Value: ...

    @abstractmethod
    def call_method(self, receiver: Value, name: str, call: Call) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str, site: Site) -> Value: ...

    @abstractmethod
    def item(self, owner: Value, key: Value, site: Site) -> Value: ...

    @abstractmethod
    def run_script(self, file: ParsedFile, *, for_its_files: bool = False) -> None:
        """Runs a file as the main program, and then the functions that it never calls."""


def dispatch_table(visitor: type, prefix: str) -> dict[str, Callable[..., Any]]:
    """A visitor's methods by the name of the LibCST node type that each handles."""
    names = (name for name in dir(visitor) if name.startswith(prefix))
    return {name.removeprefix(prefix): getattr(visitor, name) for name in names}
