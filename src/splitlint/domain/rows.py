"""Which rows a value holds: a source, narrowed by the parts of splits taken from it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from splitlint.domain.linear_forms import ONE, ZERO, Amount

if TYPE_CHECKING:
    from splitlint.domain.facts import Evidence
    from splitlint.domain.loop_counters import Loop
    from splitlint.domain.sites import Site
    from splitlint.domain.table import Data

SplitKind = Literal[
    "random",  # Rows dealt by chance.
    "folds",  # Each row is held out in turn.
    "forward",  # Folds that hold out what follows the training rows.
    "position",  # A slice.
    "mask",  # A condition on the rows' own values.
    "item",  # The row or batch that a loop is at.
    "unknown",  # Some of the rows, by a rule that we could not follow.
]

TRAIN, HELD_OUT = 0, 1
_MOST_PIECES = 24


@dataclass(eq=False, slots=True, repr=False)
class Source:
    """Where rows enter the program. As a fact, it stands for its columns that have no name yet."""

    site: Site | None
    label: str = ""  # A path or a dataset's name.
    guessed: bool = False  # Provenance ends here: a parameter, or a call that we do not know.
    is_named_elsewhere: bool = False  # A parameter whose callers say what it is for.
    is_opaque: bool = False  # A file that may hold any object, such as a pickle.
    numbers_rows: bool = False  # Its rows are the numbers of another table's rows.
    key: str | None = None  # It has one row for each value of this column.
    lists: Data | None = None  # The column whose distinct values its rows are.
    names: list[str] = field(default_factory=list)  # The variables that held it.
    named_at_depth: int | None = None  # Of the outermost call that named its purpose.
    mentions: dict[str, Site] = field(default_factory=dict)  # Columns that the code names.
    if_pooled: list[Evidence] = field(default_factory=list)  # Holds once it is stacked on others.
    entities: list[Evidence] = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class Split:
    kind: SplitKind
    site: Site
    data: Data  # What was split.
    axis: Hashable  # Equal for splits that deal the same rows in the same way.
    family: Hashable = None  # Equal for the folds of one splitter, or for splits with one seed.
    key: str | None = None  # Rows that agree in this column stay together; "" if it has no name.
    by_time: bool = False  # A mask on a date.
    is_draw: bool = False  # It gives the drawn rows only, and no other part.
    is_equality: bool = False  # A mask on whether `key` has one value.
    label: str = ""  # The string that a mask compares with.
    marks_repeats: bool = False  # A mask on whether a value of `key` has come before.
    is_about_gaps: bool = False  # A mask on whether values are missing.
    understood: bool = True  # False for a splitter of which we know only that it splits.
    splitter: Site | None = None  # Where the splitter object was made.
    ignores_groups: bool = False
    lacks_groups: bool = False
    tunes: bool = False  # The folds of a search, which choose and do not assess.
    gap: Amount = ZERO
    cause: Site | None = None  # The call that made it deal other rows than was meant.
    loop: Loop | None = None  # It takes other rows at each turn of this loop.

    @property
    def by_chance(self) -> bool:
        if self.kind == "position":
            return self.data.order.kind == "shuffled"
        return self.kind in ("random", "folds") and self.understood

    @property
    def is_fold(self) -> bool:
        return self.kind in ("folds", "forward") or (self.kind == "mask" and self.loop is not None)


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

    __slots__ = ("identity", "named_at_depth", "names", "side", "split", "taken_at")

    def __init__(self, split: Split, side: int | Span, taken_at: Site | None = None) -> None:
        self.taken_at = taken_at  # Where a mask or index that the split made was applied.
        self.split = split
        self.side = side
        self.identity = hash((split.axis, side))
        self.names: list[str] = []  # The variables that held it.
        self.named_at_depth: int | None = None  # Of the outermost call that named its purpose.

    def __hash__(self) -> int:
        return self.identity

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Part)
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
        split = Split("unknown", self.split.site, self.split.data, ("outside", self))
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
        return Rows(tuple(pieces)[:_MOST_PIECES])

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
        return list(dict.fromkeys(piece.source for piece in self.pieces))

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
