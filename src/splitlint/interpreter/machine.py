"""The interpreter's state, shared by its visitors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from splitlint.domain.events import Trace
from splitlint.domain.loop_counters import Loop
from splitlint.domain.sites import Site
from splitlint.interpreter.journal import Journal
from splitlint.interpreter.objects import Call, Class, Function, Module, Scope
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


class Frame:
    __slots__ = ("caller", "file", "function", "outer_names", "returns", "scope", "yields")

    def __init__(
        self,
        file: ParsedFile,
        scope: Scope,
        caller: Site | None = None,
        function: Function | None = None,
    ) -> None:
        self.file, self.scope, self.caller, self.function = file, scope, caller, function
        self.outer_names: dict[str, Scope] = {}  # From `global` and `nonlocal`.
        self.returns: list[Value] = []
        self.yields: list[tuple[Value, bool]] = []  # Each with whether a long loop gave it.


class Route:
    """Which arm of each undecided branch one run goes on from, so that no path mixes two."""

    def __init__(
        self,
        arm: int = 0,
        doubted: frozenset[cst.CSTNode] = frozenset(),
        untraced: frozenset[str] = frozenset(),
    ) -> None:
        self.arm = arm
        self.untraced = untraced  # Files for which an earlier run found no one writer.
        self.traced: dict[str, bool] = {}  # Whether this run did, for each that it asked about.
        self.doubted = doubted  # Branches without an `else` that this run goes past.
        self.assumed: dict[Hashable, tuple[bool, cst.CSTNode]] = {}
        self.retested: set[cst.CSTNode] = set()
        self.arms_that_matter = 1

    def next(self) -> Route | None:
        if self.arm + 1 < max(self.arms_that_matter, 2 if self.retested else 1):
            untraced = self.untraced.union(path for path, did in self.traced.items() if not did)
            return Route(self.arm + 1, frozenset(self.retested), untraced)
        return None


class Machine(ABC):
    frame: Frame
    semantics: Semantics

    def __init__(self, workspace: Workspace, route: Route) -> None:
        self.workspace = workspace
        self.route = route
        self.trace = Trace()
        self.journal = Journal()
        self.modules: dict[Path, Module] = {}
        self.loops: tuple[Loop, ...] = ()
        self.repetition = 1  # How many times the loops around this point run their bodies.
        self.conditions: list[tuple[Value, bool]] = []  # The undecided ones that lead here.
        self.tested: list[Value] = []  # Every undecided condition so far.
        self.decisions = 0  # How many conditions constants have decided.
        self.steps_granted = self.steps_left = 0
        self.is_in_unit_test = False
        self.stack: list[Function] = []
        self.defined: list[Function | Class] = []
        self.called: set[cst.CSTNode] = set()

    @property
    def steps_taken(self) -> int:
        return self.steps_granted - self.steps_left

    def site(self, node: cst.CSTNode) -> Site:
        frame = self.frame
        return Site(frame.file, node, frame.caller)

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
    def run_script(self, file: ParsedFile) -> None:
        """Runs a file as the main program, and then the functions that it never calls."""


def dispatch_table(visitor: type, prefix: str) -> dict[str, Callable[..., Any]]:
    """A visitor's methods by the name of the LibCST node type that each handles."""
    names = (name for name in dir(visitor) if name.startswith(prefix))
    return {name.removeprefix(prefix): getattr(visitor, name) for name in names}
