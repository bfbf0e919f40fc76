"""The kinds of evidence that a finding rests on. `rules/confidence.toml` gives their strength."""

from __future__ import annotations

from enum import Enum
from typing import Literal, NamedTuple

from splitlint.domain.doubts import NO_DOUBTS, Doubts, Reason, doubt
from splitlint.domain.sites import Site


class Sign(Enum):
    __hash__ = object.__hash__  # Facts are hashed at every step, and `Enum`'s own hash is slow.


class TimeSign(Sign):
    """That rows are ordered in time, and the model is meant for later ones."""

    DECLARED = "declared"
    FORECASTER = "forecaster"
    LAG = "lag"
    MOVING_WINDOW = "moving-window"
    CENTRED_WINDOW = "centred-window"
    OVERLAPPING_WINDOWS = "overlapping-windows"
    RESAMPLED = "resampled"
    MARKET_PRICES = "market-prices"
    INDEXED = "indexed"
    SORTED = "sorted"
    ROW_FOR_EACH_DATE = "row-for-each-date"
    SORTED_BY_PERIOD = "sorted-by-period"
    TIMESTAMPS = "timestamps"
    DATE_NAME = "date-name"
    DATE_FEATURES = "date-features"
    MARKET_PATH = "market-path"
    KEYED_BY_PERIOD = "keyed-by-period"
    FUTURE_LABEL = "future-label"
    FORECAST_WORDS = "forecast-words"


class EntitySign(Sign):
    """That one entity has several rows, and the model is meant for new entities."""

    DECLARED = "declared"
    DECLARED_AIM = "declared-aim"
    POOLED = "pooled"
    MULTIPLIED = "multiplied"
    SEVERAL_A_TURN = "several-a-turn"
    JOINED = "joined"
    TAKEN_TOGETHER = "taken-together"
    GROUPED = "grouped"
    GROUPED_ID = "grouped-id"
    GROUPED_AMONG_KEYS = "grouped-among-keys"
    COUNTED_INDIVIDUALS = "counted-individuals"
    COUNTED = "counted"
    BESIDE_OCCASION = "beside-occasion"
    WINDOWS = "windows"
    KEYED_BY_PERIOD = "keyed-by-period"
    REPEATS_IN_STUB = "repeats-in-stub"
    ID_NAME = "id-name"
    KEY_ELSEWHERE = "key-elsewhere"


class FlowSign(Sign):
    """What the trace itself shows of a mistake."""

    FITTED_STEP = "fitted-step"
    LEARNED_FIGURE = "learned-figure"
    LEARNED_CATEGORIES = "learned-categories"
    SHARED_COPIES = "shared-copies"
    TRAINED_ACROSS_SPLIT = "trained-across-split"
    TRAINED_ON_SCORED_ROWS = "trained-on-scored-rows"
    CALLED_A_TEST_SCORE = "called-a-test-score"
    SPELLED_OUT_ALIAS = "spelled-out-alias"
    HELD_OUT_ALIAS = "held-out-alias"
    EDGES_LEFT_IN_GRAPH = "edges-left-in-graph"
    LABEL_AS_INPUT = "label-as-input"
    CUT_FROM_TRAINING_ROWS = "cut-from-training-rows"
    IDLE_SET = "idle-set"
    UNUSED_PART = "unused-part"
    RESAMPLED_PART = "resampled-part"
    STACKED_PART = "stacked-part"
    LATER_ROWS = "later-rows"
    TWO_SIDED_STEP = "two-sided-step"
    NEIGHBOURING_ROWS = "neighbouring-rows"
    HORIZON_IN_STATISTIC = "horizon-in-statistic"
    UNFINISHED_PERIOD = "unfinished-period"
    ALL_TIME_FIGURE = "all-time-figure"
    SAME_STEP_RETURN = "same-step-return"
    LABEL_HORIZON = "label-horizon"
    MISUSED_GROUPS = "misused-groups"
    CHOSEN_ON_TEST = "chosen-on-test"
    CHOSEN_ON_HELD_OUT = "chosen-on-held-out"
    REWARDED_SPREAD = "rewarded-spread"
    NAMED_AS_LABEL = "named-as-label"
    MADE_FROM_LABEL = "made-from-label"
    LABEL_IN_FEATURE = "label-in-feature"
    UNAVAILABLE_COLUMN = "unavailable-column"
    RISKY_PRACTICE = "risky-practice"


class Evidence(NamedTuple):
    """A sign that rows are ordered in time, or that one entity has several of them."""

    sign: TimeSign | EntitySign
    site: Site
    reason: str  # In the user's own names.
    column: str = ""
    cut_at: int = -1  # For a row that was cut into pieces: when, by the journal's clock.
    after: frozenset[object] = frozenset()  # The axes of the splits that had been made by then.
    doubts: Doubts = NO_DOUBTS
    support: tuple[Evidence, ...] = ()  # Other signs that add to this one.

    @property
    def with_support(self) -> tuple[Evidence, ...]:
        return (self, *self.support)

    @property
    def about(self) -> Literal["time", "entity"]:
        return "time" if isinstance(self.sign, TimeSign) else "entity"

    @property
    def is_declared(self) -> bool:
        return self.sign in (TimeSign.DECLARED, EntitySign.DECLARED)

    def doubted(self, reason: Reason, *, when: object = True) -> Evidence:
        more = doubt(reason, self.site, self.column, when=when)
        return self._replace(doubts=self.doubts | more) if more else self
