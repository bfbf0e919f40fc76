"""What a value was derived from. Facts pass to whatever the value is combined with."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    from splitlint.domain.doubts import Doubt
    from splitlint.domain.events import Direction, Event, Score, Training
    from splitlint.domain.evidence import Evidence
    from splitlint.domain.guards import Guard
    from splitlint.domain.linear_forms import Amount
    from splitlint.domain.rows import Rows, Source, Split
    from splitlint.domain.sites import Site
    from splitlint.domain.table import Data

# An event stands for what it computed, a source for its unnamed columns, and a split for its sides.
Fact: TypeAlias = (
    "Origin | Mark | LookAhead | Period"
    " | Timestamps | Noise | RowNumber | Sought | PickedBy | Written | Conditional"
    " | TurnRows | Packed | Weighted | Forecast | Rivalry | Evidence | Doubt | Event | Source"
    " | Split"
)
Facts: TypeAlias = "frozenset[Fact]"
NO_FACTS: Facts = frozenset()

_Fact = TypeVar("_Fact")


class Origin(NamedTuple):
    """A column as it was read, `offset` rows later than the row that now holds the value."""

    column: str
    offset: int = 0
    tables: frozenset[Source] = frozenset()


# Something else went into the value, and we cannot name it.
UNNAMED = Origin("")


class Mark(Enum):
    """Facts that carry nothing but themselves."""

    __hash__ = object.__hash__  # Facts are hashed at every step, and `Enum`'s own hash is slow.

    SUMMARISED = auto()  # The values sum up other rows, and are no column of the table as read.
    NUMBERS_ONLY = auto()  # Columns that do not hold numbers were left out.
    BINNED = auto()  # The values are named intervals, or come from such.
    FORWARD_FILLED = auto()  # Only the gaps at the very start are left.
    SCRAMBLED = auto()  # A column was shuffled apart from its rows, to see what it is worth.
    REARRANGED = auto()  # Values were stored by position, and may stand beside other rows.
    PERHAPS_ABSENT = auto()  # A choice of columns that was not followed may have left it out.
    EDGES = auto()  # The rows are the edges of a graph.
    NO_ROWS = auto()  # Keeps a value that has no other facts from being taken for data.


(
    SUMMARISED,
    NUMBERS_ONLY,
    BINNED,
    FORWARD_FILLED,
    SCRAMBLED,
    REARRANGED,
    PERHAPS_ABSENT,
    EDGES,
    NO_ROWS,
) = Mark


class LookAhead(NamedTuple):
    site: Site
    how: Literal["shift", "window", "fill", "filter", "join", "align"]
    steps: int | None  # None where it is unknown or unbounded.


class Period(NamedTuple):
    """The value sums up a whole period of these rows."""

    site: Site
    rows: Rows
    days: float
    # Which rows get it: those from its start on, those from its end on, or those that a join by
    # `keys` gives it to.
    stamp: Literal["start", "end", "keys"]
    keys: tuple[str, ...] = ()


class Timestamps(NamedTuple):
    """The values are dates or times."""

    site: Site


class Noise(NamedTuple):
    """The values are random numbers."""

    site: Site


class RowNumber(NamedTuple):
    """The values count the rows of each group of these columns."""

    keys: tuple[str, ...]


class Sought(NamedTuple):
    """The values say where, or how often, a text occurs in a column."""

    text: object


class PickedBy(NamedTuple):
    """The column was picked by a value that we do not know."""

    key: object


class Written(NamedTuple):
    """The value, or one that it was computed from, was stored as a column here."""

    site: Site
    column: str
    inputs: frozenset[str]  # The columns of the same row, as they were read, that went into it.


class Conditional(NamedTuple):
    """The value has this other fact only on the paths that meet the guard."""

    fact: Fact
    guard: Guard


class TurnRows(NamedTuple):
    """The rows that one turn of a loop took from a series, counted from the loop's counter."""

    loop: object
    first: Amount
    last: Amount


class Packed:
    """The value is these columns, packed into one vector."""

    __slots__ = ("data",)

    def __init__(self, data: Data) -> None:
        self.data = data


class Weighted:
    """The value comes of multiplying these features by weights that nothing has trained yet."""

    __slots__ = ("data", "when")

    def __init__(self, data: Data, when: int) -> None:
        self.data, self.when = data, when


class Forecast(NamedTuple):
    """A prediction of what comes next, whose rows are those that it is compared with."""

    model: object
    trainings: tuple[Training, ...]
    site: Site


class Rivalry(NamedTuple):
    """The value says which of two competing scores is better."""

    scores: tuple[Score, ...]
    facts: Facts
    prefers: Direction


def of_type(kind: type[_Fact], facts: Iterable[object]) -> list[_Fact]:
    return [fact for fact in facts if isinstance(fact, kind)]


def without(facts: Facts, *kinds: type) -> Facts:
    # A difference hashes none of those that stay, and the hash of a site is dear.
    gone = [fact for fact in facts if isinstance(fact, kinds)]
    return facts.difference(gone) if gone else facts


def only(facts: Facts, *kinds: type) -> Facts:
    return frozenset([fact for fact in facts if isinstance(fact, kinds)])
