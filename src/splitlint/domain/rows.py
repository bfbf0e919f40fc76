"""Which rows a value holds: a source, narrowed by the parts of splits taken from it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from splitlint.domain.doubts import NO_DOUBTS, Cap, Doubts, Reason, doubt, has_reason
from splitlint.domain.linear_forms import ONE, ZERO, Amount

if TYPE_CHECKING:
    from splitlint.base.stubs import Stub
    from splitlint.domain.evidence import Evidence
    from splitlint.domain.loop_counters import Loop
    from splitlint.domain.sites import Site
    from splitlint.domain.table import Data

SplitKind = Literal["random", "folds", "forward", "position", "mask", "item", "unknown"]

TRAIN, HELD_OUT = 0, 1
MOST_PIECES = Cap(24, "stacked tables")


class Provenance(Enum):
    """How much is known of where a source's rows come from."""

    READ = auto()  # A file, a dataset or a summary.
    DATABASE = auto()  # A table that a query names.
    ROW_NUMBERS = auto()  # `np.arange(len(X))`: the numbers of another table's rows.
    ANY_OBJECT = auto()  # A file that need not hold a table, such as a pickle.
    UNKNOWN = auto()  # The result of a call that we do not know.
    PARAMETER = auto()  # Unknown too, and it is for its callers to say what it is for.


_GUESSED = (Provenance.UNKNOWN, Provenance.PARAMETER)


@dataclass(eq=False, slots=True, repr=False)
class Source:
    """Where rows enter the program. As a fact, it stands for its columns that have no name yet."""

    site: Site | None
    label: str = ""  # A path or a dataset's name.
    provenance: Provenance = Provenance.READ
    key: str | None = None  # It has one row for each value of this column.
    lists: Data | None = None  # The column whose distinct values its rows are.
    names: list[str] = field(default_factory=list)  # The variables that held it.
    named_at_depth: int | None = None  # Of the outermost call that named its purpose.
    named_under: tuple[object, ...] | None = None  # The conditions around its first name.
    mentions: dict[str, Site] = field(default_factory=dict)  # Columns that the code names.
    if_pooled: list[Evidence] = field(default_factory=list)  # Holds once it is stacked on others.
    entities: list[Evidence] = field(default_factory=list)
    stub: Stub | None = None

    @property
    def guessed(self) -> bool:
        return self.provenance in _GUESSED

    @property
    def numbers_rows(self) -> bool:
        return self.provenance is Provenance.ROW_NUMBERS

    @property
    def doubts(self) -> Doubts:
        """There are none where it surely is a table."""
        if self.provenance is Provenance.ANY_OBJECT:
            return doubt(Reason.ANY_OBJECT, self.site, self.label)
        return doubt(Reason.UNKNOWN_SOURCE, self.site, self.label, when=self.guessed)


class Family(Enum):
    """Splits that belong together by their very form, wherever they are made."""

    EVERY_NTH = auto()  # `X[k::5]`, or `index % 5 == k`.
    EVERY_VALUE = auto()  # `df[df.site == site]`, for each `site` that there is.


@dataclass(eq=False, slots=True, repr=False)
class Split:
    """What all ways of taking rows share. Each variant below answers the questions that fit it."""

    kind: ClassVar[SplitKind]
    site: Site
    data: Data  # What was split.
    axis: Hashable  # Equal for splits that deal the same rows in the same way.
    family: Hashable = None  # Equal for the folds of one splitter, or for splits with one seed.
    key: str | None = None  # Rows that agree in this column stay together; "" if it has no name.
    loop: Loop | None = None  # It takes other rows at each turn of this loop.
    cause: Site | None = None  # The call that made it deal other rows than was meant.
    doubts: Doubts = NO_DOUBTS

    @property
    def by_chance(self) -> bool:
        return False

    @property
    def by_time(self) -> bool:
        return False

    @property
    def is_fold(self) -> bool:
        return False

    @property
    def tunes(self) -> bool:
        return False

    @property
    def splitter(self) -> Site | None:
        return None

    @property
    def predicate(self) -> Predicate | None:
        return None

    @property
    def understood(self) -> bool:
        """False for a splitter of which we know only that it splits."""
        return not self.doubts or not has_reason(Reason.UNKNOWN_SPLITTER, self.doubts)

    @property
    def is_draw(self) -> bool:
        return isinstance(self, Draw)

    @property
    def is_equality(self) -> bool:
        return isinstance(self.predicate, Equals)

    @property
    def is_about_gaps(self) -> bool:
        return isinstance(self.predicate, IsMissing)

    @property
    def label(self) -> str:
        """The string that a mask compares with."""
        predicate = self.predicate
        return predicate.text if isinstance(predicate, Equals) else ""

    @property
    def lacks_groups(self) -> bool:
        return isinstance(self, Deal) and self.groups_fault == "missing"


@dataclass(eq=False, slots=True, repr=False)
class Deal(Split):
    """A library deals out all of the rows."""

    splitter: Site | None = None  # Where the splitter object was made.
    tunes: bool = False  # The folds of a search, which choose and do not assess.
    groups_fault: Literal["ignored", "missing"] | None = None  # What is wrong with `groups=`.

    @property
    def by_chance(self) -> bool:
        return self.understood


class RandomSplit(Deal):
    """`train_test_split(X)`"""

    __slots__ = ()
    kind = "random"


class FoldSplit(Deal):
    """`KFold()`: each row is held out in turn."""

    __slots__ = ()
    kind: ClassVar[SplitKind] = "folds"

    @property
    def is_fold(self) -> bool:
        return True


@dataclass(eq=False, slots=True, repr=False)
class ForwardSplit(FoldSplit):
    """`TimeSeriesSplit()`: folds that hold out what follows the training rows."""

    kind = "forward"
    gap: Amount = ZERO

    @property
    def by_chance(self) -> bool:
        return False


class Draw(Split):
    """`df.sample(100)`: it gives the drawn rows only, and no other part."""

    __slots__ = ()
    kind = "random"

    @property
    def by_chance(self) -> bool:
        return True


class PositionSplit(Split):
    """`X[:800]`"""

    __slots__ = ()
    kind = "position"

    @property
    def by_chance(self) -> bool:
        return self.data.order.kind == "shuffled"


class ItemSplit(Split):
    """The row or batch that a loop is at."""

    __slots__ = ()
    kind = "item"


class Equals(NamedTuple):
    """`df.part == "test"`"""

    text: str = ""


class IsMissing:
    """`df.price.isna()`"""


class IsRepeat:
    """`df.id.duplicated()`"""


Predicate = Equals | IsMissing | IsRepeat


@dataclass(eq=False, slots=True, repr=False)
class Filter(Split):
    """The rows that meet a condition."""

    predicate: Predicate | None = None  # None for a range, a list of values, or anything else.
    by_time: bool = False  # The condition is on a date.


class MaskSplit(Filter):
    """`df[df.year < 2020]`: a condition on the rows' own values."""

    __slots__ = ()
    kind = "mask"

    @property
    def is_fold(self) -> bool:
        return self.loop is not None


class OpaqueSplit(Filter):
    """Some of the rows, by a rule that we could not follow."""

    __slots__ = ()
    kind = "unknown"


class Span(NamedTuple):
    """From `start` up to `stop`, in positions or in a column's values. None is the very end."""

    start: Amount | str | None
    stop: Amount | str | None


def order_of(first: Amount | str | None, second: Amount | str | None) -> int | None:
    """The sign of `first - second`, where it is known."""
    if isinstance(first, Amount) and isinstance(second, Amount):
        return first.minus(second).sign()
    if isinstance(first, str) and isinstance(second, str):
        return (first > second) - (first < second)
    return None


class Part:
    """One side of a split."""

    __slots__ = (
        "axis_hash",
        "identity",
        "named_at_depth",
        "named_under",
        "names",
        "side",
        "split",
        "taken_at",
    )

    def __init__(self, split: Split, side: int | Span, taken_at: Site | None = None) -> None:
        self.taken_at = taken_at  # Where a mask or index that the split made was applied.
        self.split = split
        self.side = side
        self.axis_hash = hash(split.axis)  # An axis may hold whole rows, and is slow to compare.
        self.identity = hash((self.axis_hash, side))
        self.names: list[str] = []  # The variables that held it.
        self.named_at_depth: int | None = None  # Of the outermost call that named its purpose.
        self.named_under: tuple[object, ...] | None = None  # The conditions around its first name.

    def __hash__(self) -> int:
        return self.identity

    def shares_axis(self, other: Part) -> bool:
        return self.axis_hash == other.axis_hash and self.split.axis == other.split.axis

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is Part
            and self.identity == other.identity
            and self.side == other.side
            and self.split.axis == other.split.axis
        )

    @property
    def is_moving(self) -> bool:
        """Whether it is the batch or window that a loop has sliced out."""
        is_sliced = self.split.kind == "position" and self.split.loop is not None
        return is_sliced and isinstance(self.side, Span) and None not in self.side

    @property
    def is_one_row(self) -> bool:
        start, stop = self.side if isinstance(self.side, Span) else (None, None)
        return (
            self.split.kind == "position" and isinstance(start, Amount) and start.plus(ONE) == stop
        )

    def complement(self) -> Part:
        side = self.side
        if isinstance(side, int):
            return Part(self.split, HELD_OUT if side == TRAIN else TRAIN)
        if side.start is None and side.stop is not None:
            return Part(self.split, Span(side.stop, None))
        if side.stop is None and side.start is not None:
            return Part(self.split, Span(None, side.start))
        split = OpaqueSplit(self.split.site, self.split.data, ("outside", self))
        return Part(split, TRAIN)


class Piece(NamedTuple):
    source: Source
    parts: tuple[Part, ...] = ()


class Rows(NamedTuple):
    """The union of its pieces, in the order in which they were stacked."""

    pieces: tuple[Piece, ...]

    @staticmethod
    def of(source: Source) -> Rows:
        return Rows((Piece(source),))

    @staticmethod
    def stacked(rows: list[Rows]) -> Rows:
        pieces = dict.fromkeys(piece for each in rows for piece in each.pieces)
        return Rows(tuple(pieces)[: MOST_PIECES.limit])

    def taking(self, *parts: Part) -> Rows:
        return Rows(
            tuple(
                Piece(source, (*had, *(part for part in parts if part not in had)))
                for source, had in self.pieces
            )
        )

    def leaving(self, old: Part, *new: Part) -> Rows:
        """These rows, no longer narrowed by `old` but by `new`."""
        pieces = (
            Piece(source, tuple(p for part in parts for p in (new if part == old else [part])))
            for source, parts in self.pieces
        )
        return Rows(tuple(dict.fromkeys(pieces)))

    @property
    def whole(self) -> Rows:
        """With all of the rows or batches that a loop goes through, and not just one."""
        pieces = (
            Piece(source, tuple(part for part in parts if part.split.kind != "item"))
            for source, parts in self.pieces
        )
        return Rows(tuple(dict.fromkeys(pieces)))

    @property
    def sources(self) -> list[Source]:
        return list({piece.source: None for piece in self.pieces})

    @property
    def parts(self) -> list[Part]:
        """The parts that all of the pieces have in common."""
        if len(self.pieces) == 1:
            return list(self.pieces[0].parts)
        first, *others = self.pieces
        return [part for part in first.parts if all(part in other.parts for other in others)]

    @property
    def any_parts(self) -> list[Part]:
        if len(self.pieces) == 1:
            return list(self.pieces[0].parts)
        return list(dict.fromkeys(part for piece in self.pieces for part in piece.parts))
