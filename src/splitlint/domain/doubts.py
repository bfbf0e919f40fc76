"""What the analysis had to guess, and where. `rules/confidence.toml` says what each guess costs."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from splitlint.domain.sites import Site


class Reason(Enum):
    """Each has an entry in `rules/confidence.toml`, with a sentence that explains it."""

    __hash__ = object.__hash__  # Facts are hashed at every step, and `Enum`'s own hash is slow.

    # The path that execution took.
    UNCALLED = "uncalled"
    UNIT_TEST = "unit-test"
    OPTION_OFF = "option-off"
    FALLBACK = "fallback"
    GUESSED_CALLBACK = "guessed-callback"
    CAP = "cap"

    # What a call or a value is.
    NAME_MATCH = "name-match"
    UNKNOWN_CALL = "unknown-call"
    UNKNOWN_SOURCE = "unknown-source"
    UNREAD_SETTINGS = "unread-settings"
    UNREAD_QUERY = "unread-query"
    UNREAD_WRITERS = "unread-writers"
    ANY_OBJECT = "any-object"
    UNKNOWN_PICK = "unknown-pick"
    UNKNOWN_SPLITTER = "unknown-splitter"
    UNKNOWN_COLUMNS = "unknown-columns"
    UNKNOWN_LABELS = "unknown-labels"
    UNKNOWN_MODEL = "unknown-model"
    GUESSED_TRAINING = "guessed-training"
    GUESSED_SCORE = "guessed-score"
    MANY_CUTS = "many-cuts"
    STACKED = "stacked"
    COLLECTED = "collected"
    JOINED = "joined"

    # What the rows are for.
    NO_SPLIT = "no-split"
    UNKNOWN_PURPOSE = "unknown-purpose"
    PRESUMED_SCORE = "presumed-score"
    NOT_SCORED = "not-scored"
    ONLY_WATCHED = "only-watched"
    MAY_BE_VALIDATION = "may-be-validation"
    MADE_UP_ROWS = "made-up-rows"
    MAY_SUIT_TASK = "may-suit-task"
    OTHER_GROUPS = "other-groups"

    # Whether what was found does harm.
    MAY_NOT_COPY = "may-not-copy"
    MAY_LEARN_NOTHING = "may-learn-nothing"
    MAY_BE_ONE_SAMPLE = "may-be-one-sample"
    MAY_STAY_APART = "may-stay-apart"
    MAY_DIFFER = "may-differ"
    MAY_NOT_TRAIN = "may-not-train"
    MAY_BE_POOLED = "may-be-pooled"
    MAY_BE_SORTED = "may-be-sorted"
    MAY_LACK_COLUMN = "may-lack-column"
    MAY_NOT_REVEAL = "may-not-reveal"
    MAY_DESCRIBE = "may-describe"
    UNKNOWN_HORIZON = "unknown-horizon"

    @property
    def is_limit(self) -> bool:
        """Whether a `Cap` raised it, which its subject then describes."""
        return self is Reason.CAP or self is Reason.UNREAD_WRITERS


class Doubt(NamedTuple):
    """One guess. It is a fact too, so it passes to whatever is computed from the guessed value."""

    reason: Reason
    site: Site | None
    subject: str = ""  # The callee, name, option or cap that it is about.


Doubts = frozenset[Doubt]
NO_DOUBTS: Doubts = frozenset()


def doubt(reason: Reason, site: Site | None, subject: str = "", *, when: object = True) -> Doubts:
    """One doubt or none, ready to be united with others."""
    return frozenset({Doubt(reason, site, subject)}) if when else NO_DOUBTS


def has_reason(reason: Reason, doubts: Iterable[Doubt]) -> bool:
    return any(each.reason is reason for each in doubts)


class Cap(NamedTuple):
    """A limit on size or depth, which keeps the analysis quick."""

    limit: int
    counts: str  # Such as "stacked tables".

    def doubts(self, count: int, site: Site | None) -> Doubts:
        """The doubt that the cap raises, if `count` is more than it allows."""
        if count <= self.limit:
            return NO_DOUBTS
        return doubt(Reason.CAP, site, f"{self.limit:,} {self.counts}")
