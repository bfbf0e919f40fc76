"""What a role's handler is given: the run so far, and the call with its arguments by slot."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

import libcst as cst

from splitlint.base.stubs import Stub
from splitlint.base.task import Task
from splitlint.domain.doubts import NO_DOUBTS, Doubts
from splitlint.domain.events import Event, Training, Usage, Use
from splitlint.domain.guards import Guard
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.journal import Cell, Slot
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import NONE, Const, Value, constant, is_none, settled
from splitlint.libraries.frameworks.state import Wiring
from splitlint.libraries.io.other_runs import OtherRuns, Receipts
from splitlint.libraries.specs.catalogue import Catalogue
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.specs.schema import CallModel

_Event = TypeVar("_Event", bound=Event)


class LibraryCall(NamedTuple):
    """A call in the program's text that a library model describes."""

    node: cst.Call
    name: str  # The library's own, whatever the program imports it as.
    model: CallModel


class Writing(NamedTuple):
    """A value was saved in a file."""

    site: Site
    guard: Guard
    path: str
    value: Value


class Context:
    """One run of a script."""

    def __init__(
        self,
        machine: Machine,
        catalogue: Catalogue,
        task: Task,
        stubs: tuple[Stub, ...],
        others: OtherRuns[Context],
    ) -> None:
        self.machine, self.catalogue, self.task, self.stubs = machine, catalogue, task, stubs
        self.others, self.receipts = others, Receipts()
        self.sources: dict[Hashable, Source] = {}  # Reading one file twice gives the same rows.
        # By the file's base name: what any path wrote, and what the present path did.
        self.written: dict[str, list[Writing]] = {}
        self.on_disk: dict[str, Cell[tuple[Writing, ...]]] = {}
        # That queries may read, by database and name.
        self.named_tables: dict[tuple[Hashable, str], Slot[Value | None]] = {}
        self.shared_by_queries: dict[Hashable, object] = {}  # Equal SQL gives equal values.
        self.large_classes: set[Value] = set()  # Estimators whose `fit` ran past its budget.
        self.group_keys: tuple[str, ...] = ()  # Of the group that a user's function is given.
        self.gradients: Cell[frozenset[Training]] = Cell(frozenset())  # Not yet applied.
        self.has_expressions = False  # Whether any call may be given a column expression.
        self.experiment: Slot[Value | None] = Slot(None)  # What the last `setup(data)` made.
        self.wiring = Wiring()
        self.library_calls: dict[cst.Call, dict[str, LibraryCall]] = {}  # By node, then by name.
        self.fresh_seed: Slot[Value | None] = Slot(None)  # Set globally, and not yet drawn from.
        self.stream: Slot[Value | None] = Slot(None)  # Of NumPy's global generator.

    def record(self, event: _Event, site: Site, doubts: Doubts = NO_DOUBTS) -> _Event:
        return self.machine.trace.record(event, site, self.machine.repeats, doubts)

    def use(self, events: Iterable[Event], how: Usage, site: Site, text: str = "") -> None:
        for each in events:
            self.record(Use(each, how, text), site)

    def groups_around(self, data: Data) -> tuple[str, ...]:
        """The columns within whose groups a step that is given `data` learns."""
        picked = (p.split.key for p in data.rows.parts if p.split.is_equality and p.split.key)
        return (*(data.by or ()), *self.group_keys, *picked)

    def write(self, cell: Slot[Any], content: object) -> None:
        self.machine.journal.write(cell, content)


class Invocation:
    """A call that a model describes."""

    __slots__ = ("_subject", "call", "context", "model", "name", "receiver", "site")

    def __init__(
        self,
        context: Context,
        model: CallModel,
        name: str,
        call: Call,
        receiver: Value | None = None,
    ) -> None:
        self.context, self.model, self.name = context, model, name
        self.call, self.receiver, self.site = call, receiver, call.site
        self._subject: Value | None = None

    def has(self, trait: Trait) -> bool:
        return trait in self.model.traits

    def parameters_of(self, slot: str) -> tuple[str, ...]:
        for each, parameters in self.model.arguments:
            if each == slot:
                return parameters
        return (slot,)

    def all_given(self, slot: str) -> list[Value]:
        call, positional, found = self.call, self.model.parameters, []
        if not call.kwargs and not (positional and call.args):
            return []
        for parameter in self.parameters_of(slot):
            if parameter in call.kwargs:
                found.append(call.kwargs[parameter])
            elif parameter in positional and positional.index(parameter) < len(call.args):
                found.append(call.args[positional.index(parameter)])
        return found and [settled(value) for value in found if not is_none(value)]

    def given(self, slot: str) -> Value | None:
        """The argument that the program passed, unless that is None."""
        found = self.all_given(slot)
        return found[0] if found else None

    def get(self, slot: str) -> Value | None:
        """The argument or its default. None also where unknown `**kwargs` could hold it."""
        if (given := self.given(slot)) or self.call.is_open:
            return given
        parameters = self.parameters_of(slot)
        return next((Const(v) for name, v in self.model.defaults if name in parameters), None)

    def constant(self, slot: str, otherwise: Any = None) -> Any:
        return constant(self.get(slot), otherwise)

    @property
    def subject(self) -> Value:
        """What it acts on: a method's receiver, or a function's first argument."""
        if self._subject is None:
            is_argument = self.receiver is None or self.parameters_of("subject") != ("subject",)
            first = self.given("subject") if is_argument else self.receiver
            self._subject = first or next(iter(self.call.values), NONE)
        return settled(self._subject)

    @property
    def others(self) -> list[Value]:
        """The arguments besides the subject."""
        subject = self.subject
        return [value for value in map(settled, self.call.values) if value is not subject]


# A handler returns None where the call is not what its model describes.
Handler = Callable[[Invocation], Value | None]
HANDLERS: dict[Role, Handler] = {}


def handles(*roles: Role) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(roles, handler))
        return handler

    return register
