"""Objects that a library's constructor makes, and the state that their methods change."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, ClassVar, NamedTuple, TypeVar

from splitlint.domain.events import Choice, Score, Training
from splitlint.domain.facts import NO_FACTS, Facts
from splitlint.interpreter.journal import Cell
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import Unknown, Value, settled
from splitlint.libraries.context import Invocation
from splitlint.libraries.specs.roles import Role

_Object = TypeVar("_Object", bound="LibraryObject")


class Component(NamedTuple):
    """A member of an estimator: a pipeline's step, a layer, or the name of an input."""

    value: Value
    columns: Value | None = None


class State(NamedTuple):
    """All that can change in a library object."""

    made: Invocation  # The constructor's call, with the options that were set since.
    steps: tuple[Component, ...] = ()
    settings: Facts = NO_FACTS  # What its hyperparameters were derived from.
    learned: Facts = NO_FACTS
    trainings: tuple[Training, ...] = ()  # Those that may have made its weights.
    reloaded_after: Training | None = None  # Its weights were replaced after this training.
    curves: tuple[Score, ...] = ()  # Of the sets that its last training watched.
    stopped_by: Choice | None = None  # What that training chose, by those sets or its own folds.

    def join(self, other: State) -> State | None:
        """One state for two paths that trained it alike, as `if amp: ... else: ...` does."""
        mine, theirs = (set(map(_what_it_saw, each.trainings)) for each in (self, other))
        is_alike = mine == theirs and bool(mine) and self.steps == other.steps
        if not is_alike or self.made is not other.made or self.settings != other.settings:
            return None
        latest = max(self, other, key=lambda each: each.trainings[-1].when)
        return latest._replace(stopped_by=self.stopped_by or other.stopped_by)


def _what_it_saw(training: Training) -> Hashable:
    features, labels = training.features, training.labels
    return features.rows.whole, features.facts, features.copies, labels and labels.facts


class LibraryObject(Cell[State], Value):
    __slots__ = ()
    is_always_true = True
    role: ClassVar[Role] = Role.OBJECT  # It has the methods that are `of` this role.

    def __init__(self, made: Invocation) -> None:
        super().__init__(self.initial_state(made))

    @classmethod
    def initial_state(cls, made: Invocation) -> State:
        return State(made)

    @classmethod
    def holding(cls: type[_Object], state: State) -> _Object:
        """An object that no constructor made, such as a copy."""
        new = cls.__new__(cls)
        Cell.__init__(new, state)
        return new

    @property
    def made(self) -> Invocation:
        return self.content.made

    def facts(self, depth: int = 0) -> Facts:
        return self.content.learned

    def update(self, **changes: Any) -> None:
        if (state := self.content._replace(**changes)) != self.content:
            state.made.context.write(self, state)

    def set_options(self, options: dict[str, Value]) -> None:
        """As if it had been made with these keyword arguments too."""
        made = self.made
        amended = made.call._replace(kwargs=made.call.kwargs | options)
        self.update(made=Invocation(made.context, made.model, made.name, amended))

    def clone(self: _Object, *, fitted: bool = False) -> _Object:
        return self.holding(self.content if fitted else State(self.made))

    def call(self, invocation: Invocation) -> Value:
        """`obj(...)`, where its interface has no `__call__`."""
        return Unknown(self.facts())

    def call_unknown_method(self, invocation: Invocation) -> Value:
        return Unknown(self.facts())

    def item(self, key: Value) -> Value | None:
        return None


class Splitter(LibraryObject):
    __slots__ = ()
    role = Role.SPLITTER


def object_of(value: Value | None, kind: type[_Object]) -> _Object | None:
    """The library object of this kind that a value is, or inherits its meaning from."""
    value = value.delegate if isinstance(value, Instance) else value
    value = None if value is None else settled(value)
    return value if isinstance(value, kind) else None
