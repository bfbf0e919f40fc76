"""A table, array or dataset at one moment: its rows, its columns and its order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from typing import Literal, NamedTuple

from splitlint.domain.doubts import NO_DOUBTS, Doubt, Doubts, Reason, has_reason
from splitlint.domain.evidence import Evidence
from splitlint.domain.facts import (
    NO_FACTS,
    NUMBERS_ONLY,
    PERHAPS_ABSENT,
    SUMMARISED,
    UNNAMED,
    Facts,
    LookAhead,
    Origin,
    Written,
    only,
    without,
)
from splitlint.domain.rows import Part, Rows, Source
from splitlint.domain.sites import Site

Form = Literal["frame", "series", "array", "positions"]


class Order(NamedTuple):
    kind: Literal["as-read", "ascending", "descending", "other-key", "shuffled", "reshuffled"]
    site: Site | None = None
    column: str = ""
    token: object = None  # Tells two shuffles at one site apart; equal where their seeds are.


DATES = "date"  # Stands for the name of an index of dates that has none.
AS_READ = Order("as-read")


class Copying(Enum):
    SYNTHESISED = auto()  # `SMOTE()`
    RESAMPLED = auto()  # `RandomOverSampler()`, `df.sample(replace=True)`
    THINNED = auto()  # `RandomUnderSampler()`
    STACKED = auto()  # `pd.concat([df, df[df.y == 1]])`
    MELTED = auto()  # `pd.concat([df.home, df.away])`: each copy holds other columns of the row.


class Copies(NamedTuple):
    """Some rows were repeated, synthesised from others, or thinned out to balance classes."""

    site: Site
    rows: Rows
    how: Copying = Copying.RESAMPLED
    doubts: Doubts = NO_DOUBTS  # The turns of a loop may only seem to list the same rows.

    @property
    def adds_rows(self) -> bool:
        return self.how is not Copying.THINNED

    @property
    def by_resampler(self) -> bool:
        return self.how in (Copying.SYNTHESISED, Copying.RESAMPLED, Copying.THINNED)

    @property
    def are_of_rows(self) -> bool:
        """`np.random.choice(n, n)` copies no rows until it is used to pick some."""
        return not self.rows.pieces[0].source.numbers_rows


class Alias(NamedTuple):
    """A name that gives a value another purpose than its rows have: `test = train.copy()`."""

    name: str
    site: Site
    rows: Rows  # It says nothing of a part that is later taken from these.


class Extent(Enum):
    """How many of its rows a value holds at once."""

    WHOLE = auto()
    BATCHED = auto()  # A loader, which wraps a dataset.
    ITEM = auto()  # One row, or one batch.


class FirstAxis(Enum):
    """What lies along a value's first axis."""

    ROWS = auto()
    WINDOWS = auto()  # Runs of the source's rows.
    COLUMNS = auto()  # It is transposed.


_ITEM = Extent.ITEM  # Asked for at almost every step.


class Data(NamedTuple):
    rows: Rows
    columns: Mapping[str, Facts]  # Those that we can name.
    rest: Facts | None  # What the others were derived from; None if there are no others.
    dropped: frozenset[str] = frozenset()  # Names that are not among the others.
    column_doubt: Doubt | None = None  # The first choice of columns that we could not follow.
    doubts: Doubts = NO_DOUBTS  # About its rows.
    order: Order = AS_READ
    evidence: frozenset[Evidence] = frozenset()
    joined: frozenset[Source] = frozenset()  # Other tables that gave it columns.
    copies: frozenset[Copies] = frozenset()
    unique_by: frozenset[str] = frozenset()
    date_index: str | None = None  # The name of the date column that labels the rows.
    levels: tuple[str, ...] = ()  # The columns that label the rows, if there are several.
    renumbered: Site | None = None  # Its row labels no longer match those of its parent.
    form: Form = "frame"
    extent: Extent = Extent.WHOLE
    first_axis: FirstAxis = FirstAxis.ROWS
    mask: tuple[Part, ...] = ()  # As booleans, the rows that it selects.
    by: tuple[str, ...] | None = None  # Grouped by these columns.
    by_facts: Facts = NO_FACTS
    window: Literal["trailing", "earlier", "centred"] | None = None
    interface: str = ""  # Whose methods it has beyond the usual ones.
    alias: Alias | None = None

    @staticmethod
    def from_source(source: Source, facts: Facts = NO_FACTS) -> Data:
        return Data(Rows.of(source), {}, facts | {source})

    @property
    def exact(self) -> bool:
        """Whether we know just which columns it has."""
        return self.column_doubt is None

    @property
    def is_item(self) -> bool:
        return self.extent is _ITEM

    @property
    def is_windows(self) -> bool:
        return self.first_axis is FirstAxis.WINDOWS

    @property
    def is_transposed(self) -> bool:
        return self.first_axis is FirstAxis.COLUMNS

    @property
    def is_collected(self) -> bool:
        """Whether it was put together from what a loop gave, of which we saw samples."""
        return has_reason(Reason.COLLECTED, self.doubts)

    @property
    def caps(self) -> Doubts:
        """The doubts that hold for whatever is made from it, even with other rows."""
        return self.doubts and frozenset(e for e in self.doubts if e.reason.is_limit)

    @property
    def facts(self) -> Facts:
        if self.rest is None and len(self.columns) == 1:
            return next(iter(self.columns.values()))
        return (self.rest or NO_FACTS).union(*self.columns.values())

    @property
    def name(self) -> str:
        """The name of its only column, or ""."""
        return next(iter(self.columns)) if self.is_one_column else ""

    @property
    def tables(self) -> list[Source]:
        return [*self.rows.sources, *self.joined]

    def may_have(self, name: str) -> bool:
        return name in self.columns or (self.rest is not None and name not in self.dropped)

    def column_facts(self, name: str) -> Facts:
        if name in self.columns:
            facts = self.columns[name]
            return facts - {PERHAPS_ABSENT} if PERHAPS_ABSENT in facts else facts
        if self.rest is not None and SUMMARISED in self.rest:
            return self.rest
        if self.rest is not None:
            tables = frozenset(fact for fact in self.rest if isinstance(fact, Source))
            return self.rest - tables - {UNNAMED, NUMBERS_ONLY} | {Origin(name, 0, tables)}
        # A name that some step made up: `get_dummies(df)["city_Oslo"]`.
        return self.blurred_facts()

    def blurred_facts(self) -> Facts:
        """The facts of a column that may be any of these."""
        facts = without(self.facts, Origin, Source, Written)
        # `df["y"] = df.close.shift(-1)` is most often the label, so `df[name]` hardly is it.
        labels = {fact for fact in facts if isinstance(fact, LookAhead) and fact.how == "shift"}
        return facts - labels | {UNNAMED}

    @property
    def is_one_column(self) -> bool:
        return self.rest is None and len(self.columns) == 1

    def vague(self, site: Site | None, *, unless: bool = False) -> Data:
        """After a choice of columns that we could not follow."""
        if unless or self.column_doubt is not None:
            return self
        return self._with(column_doubt=Doubt(Reason.UNKNOWN_COLUMNS, site))

    def doubted(self, doubts: Doubts) -> Data:
        return self._with(doubts=self.doubts | doubts) if doubts else self

    def as_item(self, is_item: bool = True) -> Data:
        if is_item == (self.extent is _ITEM):
            return self
        return self._with(extent=_ITEM if is_item else Extent.WHOLE)

    def series(self, facts: Facts, name: str = "") -> Data:
        """One column over the same rows."""
        form: Form = "array" if self.form == "array" else "series"
        return self._with(columns={name: facts}, rest=None, form=form, mask=())

    def column(self, name: str) -> Data:
        return self.series(self.column_facts(name), name)._with(column_doubt=None)

    def selecting(self, names: Iterable[str]) -> Data:
        columns = {name: self.column_facts(name) for name in names}
        return self._with(columns=columns, rest=None, column_doubt=None)

    def dropping(self, names: Iterable[str]) -> Data:
        gone = frozenset(names)
        columns = {name: facts for name, facts in self.columns.items() if name not in gone}
        return self._with(columns=columns, dropped=self.dropped | gone)

    def setting(self, name: str, facts: Facts) -> Data:
        return self._with(columns={**self.columns, name: facts}, dropped=self.dropped - {name})

    def changing(self, change: Callable[[Facts], Facts]) -> Data:
        columns = {name: change(facts) for name, facts in self.columns.items()}
        rest = None if self.rest is None else change(self.rest)
        return self._with(columns=columns, rest=rest, mask=())

    def influenced(self, facts: Facts) -> Data:
        return self.changing(facts.union) if facts else self

    def taking(self, *parts: Part) -> Data:
        return self._with(rows=self.rows.taking(*parts))

    def with_evidence(self, evidence: Evidence) -> Data:
        after = frozenset(part.split.axis for part in self.rows.parts if part.split.by_chance)
        return self._with(evidence=self.evidence | {evidence._replace(after=after)})

    def beside(self, other: Data) -> Data:
        """The columns of both, over the rows of this one."""
        if self.exact != other.exact and (sure := self._sure_beside(other)):
            return sure
        columns = dict(self.columns)
        for name, facts in other.columns.items():
            columns[name] = columns.get(name, NO_FACTS) | facts
        open_ones = [data for data in (self, other) if data.rest is not None]
        rests = [data.rest for data in open_ones if data.rest is not None]
        # `a.drop(columns="y").join(b)` has no `y`, unless `b` holds the columns of `a` again.
        same_table = len(rests) == 2 and only(rests[0], Source) == only(rests[1], Source)
        # `np.repeat(names, 3)` beside another table's rows names them, and copies none.
        only_labels = other.is_one_column and set(other.rows.sources).isdisjoint(self.rows.sources)
        combine = frozenset.intersection if same_table else frozenset.union
        return self._with(
            columns=columns,
            rest=NO_FACTS.union(*rests) if rests else None,
            dropped=combine(*(d.dropped for d in open_ones)) if open_ones else frozenset(),
            column_doubt=self.column_doubt or other.column_doubt,
            doubts=self.doubts | other.caps,
            evidence=self.evidence | other.evidence,
            joined=self.joined.union(other.tables).difference(self.rows.sources),
            copies=self.copies if only_labels else self.copies | other.copies,
            first_axis=other.first_axis if other.is_windows else self.first_axis,
            form="frame" if self.form == "series" else self.form,
            mask=(),
        )

    def _sure_beside(self, other: Data) -> Data | None:
        """Computed columns stay known, where the doubt about the other table can be its own."""
        sure, vague = (self, other) if self.exact else (other, self)
        if not only(sure.facts, Written) or only(vague.facts, LookAhead):
            return None
        columns = {
            name: facts if name in sure.columns else facts | {PERHAPS_ABSENT}
            for name, facts in vague.columns.items()
        }
        rest = vague.rest and without(vague.rest, Source)
        vague = vague._with(columns=columns, rest=rest, column_doubt=None)
        return sure.beside(vague) if sure is self else vague.beside(sure)

    def _with(self, **changes: object) -> Data:
        """As `_replace`, which visits every field, for the interpreter's commonest operations."""
        values: list[object] = list(self)
        for name, value in changes.items():
            values[_POSITIONS[name]] = value
        return tuple.__new__(Data, values)


_POSITIONS = {name: position for position, name in enumerate(Data._fields)}
