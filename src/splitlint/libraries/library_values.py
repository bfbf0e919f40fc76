"""Values that only libraries make."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from splitlint.domain.events import Score
from splitlint.domain.facts import NO_FACTS, Facts, only, without
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.journal import Cell
from splitlint.interpreter.values import Names, Table, Value, items_of, text_of
from splitlint.libraries.context import Invocation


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


class Holdout(Labelled):
    """Training rows that come with their held-out part."""

    __slots__ = ("held_out", "made")

    def __init__(self, trained: Labelled, held_out: Labelled, made: Invocation) -> None:
        super().__init__(trained.features, trained.labels)
        self.held_out, self.made = held_out, made


class ColumnNames(Cell[Data], Names):
    """The names of a table's columns, as the table that selecting them would give."""

    __slots__ = ("chosen_by",)

    def __init__(self, data: Data, chosen_by: Facts = NO_FACTS) -> None:
        super().__init__(data)
        self.chosen_by = chosen_by

    def facts(self, depth: int = 0) -> Facts:
        return self.chosen_by

    def without(self, names: Value) -> ColumnNames:
        texts = [text_of(each) for each in items_of(names)]
        data = self.content.dropping(filter(None, texts)).vague(None, unless=None not in texts)
        return ColumnNames(data, self.chosen_by)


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


class PatternTest(NameTest):
    """As by `columns.str.contains("_lag")`. `names` are all of the known ones that match."""

    __slots__ = ()

    def applied(self, data: Data) -> Data:
        matching = set(self.names)
        kept = data.dropping(name for name in data.columns if (name in matching) != self.keeps)
        return kept._replace(rest=None if data.rest is None else without(data.rest, Source))


class Ranking(Value):
    """The order of candidates that were sorted by these scores."""

    __slots__ = ("figures", "scores", "site")

    def __init__(self, scores: tuple[Score, ...], figures: Facts, site: Site) -> None:
        self.scores, self.figures, self.site = scores, figures, site


class ScoreTable(NamedTuple):
    columns: dict[Hashable, Facts]
    ranked_by: Ranking | None

    def join(self, other: ScoreTable) -> ScoreTable:
        columns = {
            name: self.columns.get(name, NO_FACTS) | other.columns.get(name, NO_FACTS)
            for name in {**self.columns, **other.columns}
        }
        return ScoreTable(columns, self.ranked_by or other.ranked_by)


class Results(Cell[ScoreTable], Value):
    """A table of scores, by column. Its rows are candidates, not data."""

    __slots__ = ()

    def __init__(self, columns: dict[Hashable, Facts], ranked_by: Ranking | None = None) -> None:
        super().__init__(ScoreTable(columns, ranked_by))

    @property
    def columns(self) -> dict[Hashable, Facts]:
        return self.content.columns

    @property
    def ranked_by(self) -> Ranking | None:
        return self.content.ranked_by

    def facts(self, depth: int = 0) -> Facts:
        return NO_FACTS.union(*self.columns.values())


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
