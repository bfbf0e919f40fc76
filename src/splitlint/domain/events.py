"""The record of one run through a program: what was split, learned, trained, scored and chosen."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Literal, TypeVar

from splitlint.domain.doubts import NO_DOUBTS, Doubt, Doubts
from splitlint.domain.facts import NO_FACTS, Facts, LookAhead, of_type

if TYPE_CHECKING:
    from splitlint.domain.loop_counters import Loop
    from splitlint.domain.rows import Part, Rows
    from splitlint.domain.sites import Site
    from splitlint.domain.table import Data
    from splitlint.interpreter.values import Value

_ticks = count()
Direction = Literal["higher", "lower"]


class Event:
    """Something that happened at a site. `when` orders the events of a trace."""

    __slots__ = ("doubts", "loops", "site", "when")
    site: Site
    when: int
    loops: tuple[Loop, ...]
    doubts: Doubts  # About the path that led here, and about the event itself.


@dataclass(eq=False, slots=True, repr=False)
class Learn(Event):
    """A step that computed something across rows."""

    kind: Literal["transformer", "statistic", "model", "categories"]
    data: Data
    name: str  # The library's name for the transformer or statistic.
    labels: Data | None = None
    by: tuple[str, ...] = ()  # Computed within each group of these columns.
    made_at: Site | None = None  # Where the transformer was made.
    is_total: bool = False  # It may add rows up, so that one row's share can be taken out again.
    is_pairwise: bool = False  # It relates each column to every other.

    @property
    def rows(self) -> Rows:
        return self.data.rows


@dataclass(eq=False, slots=True, repr=False)
class Training(Event):
    name: str
    features: Data
    labels: Data | None
    model: object  # Equal for trainings of one object.
    made_at: Site | None = None
    settings: Facts = NO_FACTS  # What its hyperparameters were derived from.
    forecasts: bool = False
    exogenous: Facts = NO_FACTS  # What a forecaster is given beside the series itself.
    supervised: bool = True
    by_hand: bool = False  # A step of a hand-written loop.
    applied_at: Site | None = None  # The pass whose loss a gradient step follows.
    is_stepped: bool = True  # False for gradients that no optimiser was seen to apply.
    is_known: bool = True  # False for an object that only its use shows to be a model.
    may_be_bounded: bool = False  # Its further arguments may say which of the rows to use.
    predicts_numbers: bool = False  # Known to be a regression.

    @property
    def rows(self) -> Rows:
        return self.features.rows

    @property
    def labels_look_ahead(self) -> bool:
        return self.labels is not None and bool(of_type(LookAhead, self.labels.facts))

    @property
    def unique_by(self) -> frozenset[str]:
        """The columns for whose every value it has one row."""
        return self.features.unique_by | (self.labels or self.features).unique_by


@dataclass(eq=False, slots=True, repr=False)
class Evaluation(Event):
    """A model applied to rows. `trainings` holds several for a model that keeps its weights."""

    trainings: tuple[Training, ...]
    data: Data
    model: object
    scores: list[Score] = field(default_factory=list)
    is_training_pass: bool = False  # Its output was used for a gradient step.
    truth: Data | None = None  # What its output was first compared with.
    is_staged: bool = False  # It gives predictions for each stage of the training.
    is_monitoring: bool = False  # Scored by the training call itself, as it went.
    is_in_unit_test: bool = False
    conditions: tuple[tuple[Value, bool], ...] = ()  # The undecided ones that lead to it.

    @property
    def rows(self) -> Rows:
        return self.data.rows


@dataclass(eq=False, slots=True, repr=False)
class Score(Event):
    evaluation: Evaluation
    better: Direction | None = None
    # It holds one figure for each of these, so that taking the best is a choice.
    ranges_over: Literal["thresholds", "epochs", "candidates"] | None = None
    has_spread: bool = False  # The program works out how far it and its like are spread.
    presented_as: list[str] = field(default_factory=list)  # Variable names and printed captions.
    truth: Data | None = None  # What the predictions were compared with.


@dataclass(eq=False, slots=True, repr=False)
class Choice(Event):
    how: Literal["best", "threshold", "objective", "search", "calibration", "stopping"]
    scores: tuple[Score, ...]
    facts: Facts = NO_FACTS  # Everything that went into the figures compared.
    prefers: Direction | None = None
    is_applied: bool = False  # Predictions were then cut at the threshold that it chose.
    only_describes: bool = False  # Its figure is the worst, sets an axis's limits, or is unread.
    keeps_figure_only: bool = False  # It yields the best score, and not what gave it.
    only_saves: bool = False  # The best state went to a file, and the model has not loaded it.
    made_at: Site | None = None  # The callback or setting that makes a training call choose.


@dataclass(eq=False, slots=True, repr=False)
class SearchScore(Event):
    """A search's best score was read."""

    choice: Choice


@dataclass(eq=False, slots=True, repr=False)
class FoldSummary(Event):
    """The mean or spread of fold scores, or the one added to or taken from the other."""

    kind: Literal["mean", "spread", "mean-plus-spread", "mean-minus-spread"]
    is_given: bool = False  # A search reported it, and the user did not work it out.


_Event = TypeVar("_Event", bound=Event)


class Trace:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.named_parts: list[Part] = []  # Those that a variable held.
        self.saved_parts: set[Part] = set()  # Those that were written to a file.
        self.cut_short: Site | None = None
        self.doubts: dict[Doubt, None] = {}  # Where the trail was lost, in the order of the run.
        self.current_doubts = NO_DOUBTS  # About the path that the run is on.

    def record(
        self, event: _Event, site: Site, loops: tuple[Loop, ...], doubts: Doubts = NO_DOUBTS
    ) -> _Event:
        event.doubts = self.current_doubts | doubts if doubts else self.current_doubts
        event.site, event.when, event.loops = site, next(_ticks), loops
        self.events.append(event)
        return event

    def note(self, doubts: Doubts) -> Doubts:
        """Lists doubts for the whole run, whether or not they reach a score."""
        self.doubts.update(dict.fromkeys(doubts))
        return doubts

    @contextmanager
    def doubting(self, doubts: Doubts) -> Iterator[None]:
        """Each event that is recorded inside gets these doubts."""
        outer, self.current_doubts = self.current_doubts, self.current_doubts | doubts
        try:
            yield
        finally:
            self.current_doubts = outer

    def all(self, kind: type[_Event]) -> list[_Event]:
        return of_type(kind, self.events)


def in_order(kind: type[_Event], facts: Facts) -> list[_Event]:
    """The events of one kind among `facts`, earliest first."""
    return sorted(of_type(kind, facts), key=lambda event: event.when)
