"""The record of one run through a program: what was split, learned, trained, scored and chosen."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Final, Literal, NamedTuple, TypeVar

from splitlint.domain.doubts import NO_DOUBTS, Doubt, Doubts
from splitlint.domain.facts import NO_FACTS, Facts, LookAhead, of_type
from splitlint.domain.guards import ALWAYS, Guard

if TYPE_CHECKING:
    from splitlint.domain.loop_counters import Loop
    from splitlint.domain.rows import Part, Rows, Source
    from splitlint.domain.sites import Site
    from splitlint.domain.table import Alias, Data

Direction = Literal["higher", "lower"]
TrainingTask = Literal["supervised", "regression", "forecast", "unsupervised"]
# `model.predict(X)`, `net(batch)`, `model.staged_predict(X)`, `model.fit(eval_set=...)`,
# and `test.to_csv("test.csv")`, whose model and score are out of sight.
Occasion = Literal["call", "forward", "stages", "monitoring", "presumed"]
Candidates = Literal["thresholds", "epochs", "candidates"]
# `argmax(scores)`, `max(scores)`, `ModelCheckpoint(save_best_only=True)`.
Kept = Literal["candidate", "figure", "file"]


class Event:
    """Something that happened at a site. `when` orders the events of a trace."""

    __slots__ = ("doubts", "guard", "loops", "site", "when")
    site: Site
    when: int
    loops: tuple[Loop, ...]
    guard: Guard  # The paths on which it happened.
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
    name: Final[str]
    features: Final[Data]
    labels: Final[Data | None]
    model: Final[object]  # Equal for trainings of one object.
    made_at: Final[Site | None] = None
    settings: Final[Facts] = NO_FACTS  # What its hyperparameters were derived from.
    task: Final[TrainingTask] = "supervised"
    exogenous: Final[Facts] = NO_FACTS  # What a forecaster is given beside the series itself.
    forward_pass: Final[Evaluation | None] = None  # For a gradient step: what gave its loss.
    by_hand: Final[bool] = False  # A step of a hand-written loop.

    @property
    def forecasts(self) -> bool:
        return self.task == "forecast"

    @property
    def supervised(self) -> bool:
        return self.task != "unsupervised"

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

    trainings: Final[tuple[Training, ...]]
    data: Final[Data]
    model: Final[object]
    occasion: Final[Occasion] = "call"

    @property
    def rows(self) -> Rows:
        return self.data.rows

    @property
    def is_monitoring(self) -> bool:
        return self.occasion == "monitoring"


@dataclass(eq=False, slots=True, repr=False)
class ExtraInput(Event):
    """A later argument of a network, which its output is made from: `net(images, hints)`."""

    evaluation: Final[Evaluation]
    data: Final[Data]
    parameter: Final[str]
    variable: Final[str]  # That the caller passes.
    read_at: Final[Site]


@dataclass(eq=False, slots=True, repr=False)
class MessagePassing(Event):
    """A network passed messages over the edges of a graph."""

    edges: Final[Data]


@dataclass(eq=False, slots=True, repr=False)
class LinkQuery(Event):
    """The embeddings that came of it were asked whether these pairs of nodes are linked."""

    propagation: Final[MessagePassing]
    pairs: Final[Data]


@dataclass(eq=False, slots=True, repr=False)
class Export(Event):
    """A table left the program: it was saved, or returned to or kept for an unseen caller."""

    data: Final[Data]
    name: Final[str]  # Of its file, key, attribute or function.
    outlet: Final[Hashable]  # Equal for tables that leave together.


@dataclass(eq=False, slots=True, repr=False)
class Score(Event):
    evaluation: Final[Evaluation]
    better: Final[Direction | None] = None
    # It holds one figure for each of these, so that taking the best is a choice.
    ranges_over: Final[Candidates | None] = None
    truth: Final[Data | None] = None  # What the predictions were compared with.


@dataclass(eq=False, slots=True, repr=False)
class Choice(Event):
    how: Final[Literal["best", "threshold", "objective", "search", "calibration", "stopping"]]
    scores: Final[tuple[Score, ...]]
    facts: Final[Facts] = NO_FACTS  # Everything that went into the figures compared.
    prefers: Final[Direction | None] = None
    keeps: Final[Kept] = "candidate"
    made_at: Final[Site | None] = None  # The callback or setting that makes a training choose.


@dataclass(eq=False, slots=True, repr=False)
class SearchScore(Event):
    """A search's best score was read."""

    choice: Final[Choice]


@dataclass(eq=False, slots=True, repr=False)
class FoldSummary(Event):
    """The mean or spread of fold scores, or the one added to or taken from the other."""

    kind: Final[Literal["mean", "spread", "mean-plus-spread", "mean-minus-spread"]]
    search: Final[Choice | None] = None  # What reported it, if the user did not work it out.


class Usage(Enum):
    """What the result of an event was used for."""

    NAMED = auto()  # A score: `test_acc = ...`.
    SHOWN = auto()  # A score: `print("Test accuracy", acc)`.
    SPREAD = auto()  # A score: `np.std(scores)`.
    COMPARED = auto()  # A score: `acc > best`.
    TRAINED_ON = auto()  # An evaluation: `loss(net(x), y).backward()`.
    APPLIED = auto()  # A gradient step: `optimizer.step()`. A choice: `probabilities > best`.
    LOADED = auto()  # A choice that went to a file: `model.load_weights(path)`.
    DESCRIBED = auto()  # A choice that picks nothing: `plt.ylim(0, max(scores))`.
    DRAWN = auto()  # What a model learned: `plt.plot(x, model.predict(x))`.
    SAVED = auto()  # The same: `joblib.dump(model, path)`.


@dataclass(eq=False, slots=True, repr=False)
class Use(Event):
    """What became of an earlier event, which itself stays as it was recorded."""

    event: Final[Event]
    how: Final[Usage]
    text: Final[str] = ""  # The variable's name, or the caption.


_Event = TypeVar("_Event", bound=Event)


class FileRead(NamedTuple):
    """How the program opens a table."""

    path: str  # As the code spells it, perhaps with gaps.
    folders: tuple[Path, ...]  # Of the script, and of the module that reads.
    encoding: str
    header: int | None  # How many lines lie above it. None if no names are taken from the file.


class Trace:
    def __init__(self, current_guard: Callable[[], Guard] = lambda: ALWAYS) -> None:
        self._current_guard = current_guard
        self.events: list[Event] = []
        self.ticks = 0
        self.named_parts: list[Part] = []  # Those that a variable held.
        self.named_sets: dict[Rows, Alias] = {}  # The first name of each that has a purpose.
        self.aliases: dict[Site, Alias] = {}  # Names that gave a set another purpose.
        self.saved_parts: set[Part] = set()  # Those that were written to a file.
        self.files_read: dict[Source, FileRead] = {}
        self.cut_short: Site | None = None
        self.skipped_modelling = NO_DOUBTS  # Calls that may train or score, and were not followed.
        self.doubts: dict[Doubt, None] = {}  # Where the trail was lost, in the order of the run.
        self.current_doubts = NO_DOUBTS  # About the path that the run is on.

    def record(
        self, event: _Event, site: Site, loops: tuple[Loop, ...], doubts: Doubts = NO_DOUBTS
    ) -> _Event:
        event.doubts = self.current_doubts | doubts if doubts else self.current_doubts
        event.site, event.when, event.loops = site, self.reserve(1), loops
        event.guard = self._current_guard()
        self.events.append(event)
        return event

    def reserve(self, ticks: int) -> int:
        """The `when` of the first of so many events."""
        self.ticks += ticks
        return self.ticks - ticks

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


def models_behind(facts: Facts) -> list[Learn]:
    return [each for each in in_order(Learn, facts) if each.kind == "model"]
