"""Values that only libraries make."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from splitlint.domain.events import Choice, Score, Training
from splitlint.domain.facts import NO_FACTS, Facts, only, without
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.journal import Cell
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import Slice, Table, Value, constant, items_of, settled, text_of
from splitlint.libraries.context import Invocation, Ranking
from splitlint.libraries.specs.roles import Role, Trait


class Thing(Value):
    """An estimator, splitter, callback or other object, made by the call `made`."""

    __slots__ = (
        "curves",
        "is_reloaded",
        "learned",
        "made",
        "role",
        "settings",
        "steps",
        "stopped_by",
        "trainings",
    )
    is_always_true = True

    def __init__(self, made: Invocation, role: Role | None = None) -> None:
        self.made = made
        self.role = role or made.model.role
        self.steps: list[tuple[Value, Value | None]] = []  # Each with the columns that it takes.
        self.settings: Facts = NO_FACTS  # What its arguments were derived from.
        self.curves: list[Score] = []  # Of the sets that its last training watched.
        self.stopped_by: Choice | None = None  # What its last training chose by those sets.
        self.is_reloaded = False  # Its weights were replaced since its last training.
        self.learned: Cell[Facts] = Cell(NO_FACTS)
        self.trainings: Cell[tuple[Training, ...]] = Cell(())

    def facts(self, depth: int = 0) -> Facts:
        return self.learned.content

    @property
    def named_steps(self) -> dict[str, Value]:
        listed = (items_of(each) for each in items_of(self.made.given("steps")))
        names = (text_of(each[0]) if each else None for each in listed)
        return {name: step for name, (step, _) in zip(names, self.steps, strict=False) if name}

    def steps_at(self, key: Value) -> Value | None:
        """A pipeline's step, or a pipeline of several, by name or position."""
        if name := text_of(key):
            return self.named_steps.get(name)
        if isinstance(position := constant(key), int):
            return (
                self.steps[position][0] if -len(self.steps) <= position < len(self.steps) else None
            )
        if not isinstance(key, Slice) or self.role is not Role.PIPELINE:
            return None
        bounds = [constant(bound, "") for bound in (key.start, key.stop)]
        if not all(bound is None or isinstance(bound, int) for bound in bounds):
            return None
        shorter = Thing(self.made)
        shorter.steps = self.steps[slice(*bounds)]
        return shorter

    def clone(self, *, fitted: bool = False) -> Thing:
        copy = Thing(self.made, self.role)
        copy.settings = self.settings
        copy.steps = [
            (step.clone(fitted=fitted) if isinstance(step, Thing) else step, columns)
            for step, columns in self.steps
        ]
        if fitted or self.made.has(Trait.FROZEN):
            copy.learned.content = self.learned.content
            copy.trainings.content = self.trainings.content
        return copy


def thing_of(value: Value | None) -> Thing | None:
    value = value.delegate if isinstance(value, Instance) else value
    value = None if value is None else settled(value)
    return value if isinstance(value, Thing) else None


class Indexer(Value):
    """`frame.loc` or `frame.iloc`."""

    __slots__ = ("table",)

    def __init__(self, table: Table) -> None:
        self.table = table


class Accessor(Value):
    """`column.str` or `column.dt`, all of whose members work element by element."""

    __slots__ = ("data",)

    def __init__(self, data: Data) -> None:
        self.data = data


class Labelled(Value):
    """Features and labels in one object, as boosters and data loaders take them."""

    __slots__ = ("features", "labels")

    def __init__(self, features: Data, labels: Data | None) -> None:
        self.features, self.labels = features, labels

    def facts(self, depth: int = 0) -> Facts:
        return self.features.facts


class ColumnNames(Cell[Data], Value):
    """The names of a table's columns, as the table that selecting them would give."""

    __slots__ = ("chosen_by",)

    def __init__(self, data: Data, chosen_by: Facts = NO_FACTS) -> None:
        super().__init__(data)
        self.chosen_by = chosen_by

    def facts(self, depth: int = 0) -> Facts:
        return self.chosen_by


class AnyColumn(Value):
    """The name that a loop over `names` is at."""

    __slots__ = ("names",)

    def __init__(self, names: ColumnNames) -> None:
        self.names = names

    def facts(self, depth: int = 0) -> Facts:
        return self.names.chosen_by


class NameTest(Value):
    """A condition on column names: they are, or are not, among `names`."""

    __slots__ = ("is_open", "keeps", "names")

    def __init__(self, names: list[str], keeps: bool, is_open: bool = False) -> None:
        self.names, self.keeps = names, keeps
        self.is_open = is_open  # Columns that we cannot name may meet it too.

    def applied(self, data: Data) -> Data:
        if not self.keeps:
            return data.dropping(self.names).vague(None, unless=not self.is_open)
        if not self.is_open:
            is_whole = data.rest is None or bool(only(data.rest, Source))  # No test narrowed it.
            return data.selecting(self.names).vague(None, unless=is_whole)
        kept = data.dropping(name for name in data.columns if name not in self.names)
        return kept._replace(rest=None if data.rest is None else without(data.rest, Source))


class Results(Cell[dict[Hashable, Facts]], Value):
    """A table of scores, by column. Its rows are candidates, not data."""

    __slots__ = ("ranked_by",)

    def __init__(self, columns: dict[Hashable, Facts], ranked_by: Ranking | None = None) -> None:
        super().__init__(columns)
        self.ranked_by = ranked_by

    def facts(self, depth: int = 0) -> Facts:
        return NO_FACTS.union(*self.content.values())


class Folds(Value):
    """What a splitter's `split` returns."""

    __slots__ = ("data", "groups", "invocation", "splitter")

    def __init__(
        self, invocation: Invocation, splitter: Value | None, data: Data, groups: Value | None
    ) -> None:
        self.invocation, self.splitter, self.data, self.groups = invocation, splitter, data, groups


class Deferred(Value):
    """A column expression, such as `col("a") / 2`, which waits for its table."""

    __slots__ = ("compute",)

    def __init__(self, compute: Callable[[Table], Value]) -> None:
        self.compute = compute


class Packed:
    """As a fact: the value is these columns, packed into one vector."""

    __slots__ = ("data",)

    def __init__(self, data: Data) -> None:
        self.data = data


class Forecast(NamedTuple):
    """As a fact: a prediction of what comes next, whose rows are those it is compared with."""

    model: Thing
    trainings: tuple[Training, ...]
    site: Site
