"""A trace as rules read it: each assessment of a model, with what keeps its rows apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Protocol, TypeVar

from splitlint.analysis.prepared_parts import presumed_evaluations
from splitlint.base.task import Task
from splitlint.domain.conditional_facts import guards_in, holding
from splitlint.domain.doubts import NO_DOUBTS, Doubt, Doubts, Reason, doubt
from splitlint.domain.events import Evaluation, Trace, Training, Usage
from splitlint.domain.facts import Facts, of_type
from splitlint.domain.guards import NEVER, Guard
from splitlint.domain.row_purposes import purpose_in_use, purpose_of, telling_name
from splitlint.domain.row_relations import distinguishing, overlap, relation, separating
from splitlint.domain.rows import Part, Rows, Split
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.domain.uses import Uses
from splitlint.hints.row_names import purpose, stem
from splitlint.syntax.workspace import Workspace

_Result = TypeVar("_Result")
_MOST_PLAIN_CUTS = 3


class Assessment:
    """An evaluation, with the last training of its model."""

    def __init__(self, evaluation: Evaluation, uses: Uses) -> None:
        self.evaluation, self.uses = evaluation, uses
        self.scores = uses.scores(evaluation)
        self.training: Training = evaluation.trainings[-1]
        self.data: Data = evaluation.data
        self.rows: Rows = evaluation.rows
        self.meant_for = purpose_in_use(self.data)
        self.is_held_out = not overlap(self.training.rows, self.rows)
        self.part: Part | None = separating(self.training.rows, self.rows)
        self.split: Split | None = self.part.split if self.part else None
        # It guides choices, and other rows are left to assess them.
        self.only_tunes = self.split is not None and self.split.tunes

    @property
    def is_scored(self) -> bool:
        return bool(self.scores) or self.is_presumed

    @property
    def is_presumed(self) -> bool:
        """Whether the rows are only prepared here, for a score that is out of sight."""
        return self.evaluation.occasion == "presumed"

    @property
    def truth(self) -> Data | None:
        """What the predictions were first compared with."""
        return next((each.truth for each in self.scores if each.truth), None)

    @property
    def is_kept_back(self) -> bool:
        """Whether the training call itself kept these rows back, to watch its progress."""
        split = self.split
        return (
            split is not None
            and self.evaluation.is_monitoring
            and split.site == self.evaluation.site
        )

    @property
    def is_watched(self) -> bool:
        """Whether these rows are scored between the epochs of a training, and not as its test."""
        evaluation, training = self.evaluation, self.training
        in_epochs = training.by_hand and not set(evaluation.loops).isdisjoint(training.loops)
        is_during = evaluation.is_monitoring or in_epochs
        return is_during and not self.is_fold and self.meant_for != "test"

    @property
    def is_fold(self) -> bool:
        return self.split is not None and self.split.is_fold

    @cached_property
    def assesses(self) -> bool:
        """Whether these rows judge the model, as against merely getting its predictions."""
        if not self.is_held_out or self._is_batch_of_training_rows:
            return False
        if self._is_training_set or self._tells_sets_apart or self._was_handed_to_training:
            return False
        split = self.split
        # `test = df[df.age.isna()]` fills gaps; in stacked tables, the label's mark the test rows.
        imputes = split is not None and split.is_about_gaps and len(split.data.rows.sources) == 1
        if self.is_scored or (self.meant_for in ("test", "validation") and not imputes):
            return True
        if split is None and purpose_of(self.rows) == "train":
            return False  # `density.fit(test).score_samples(train)` measures drift.
        fills_gaps = split is not None and split.kind == "mask" and not split.by_time
        return relation(self.training.rows, self.rows) == "apart" and not fills_gaps

    @property
    def _is_training_set(self) -> bool:
        """Rows that are called so judge nothing, unless a split holds them out."""
        is_cut_off = self.split is not None and self.split.kind != "unknown"
        is_plain = purpose_of(self.training.rows) is None and not self.rows.sources[0].guessed
        return (
            self.meant_for == "train"
            and not is_cut_off
            and not is_plain
            and purpose_of(self.training.rows) != "train"
        )

    @property
    def _was_handed_to_training(self) -> bool:
        """`fit(X, y, validation_split=0.1)`, and then `predict(X[-60:])` for the next step."""
        site, own = self.training.site, distinguishing(self.training.rows, self.rows)
        is_cut_inside = bool(own) and all(p.split.site == site and not p.split.is_fold for p in own)
        return is_cut_inside and self.evaluation.site != site and self.meant_for in (None, "train")

    @property
    def _tells_sets_apart(self) -> bool:
        """Adversarial validation: the label says which set a row comes from."""
        labels = self.training.labels
        if labels is None or len(labels.rows.pieces) < 2:
            return False
        return purpose(labels.name) in ("train", "test") and stem(labels.name) in ((), ("is",))

    @property
    def _is_batch_of_training_rows(self) -> bool:
        """Whether only the slicing into batches tells these rows from those trained on."""
        trained = self.training.rows
        return (
            self.training.by_hand
            and self.meant_for == "train"
            and all(part.is_moving for part in distinguishing(self.rows, trained))
            and self.part is not None
            and relation(trained, self.rows) == "unknown"
        )

    @property
    def may_only_predict(self) -> bool:
        """Whether these are a slice that is neither scored nor named for judging the model."""
        part = self.part
        if part is None or part.split.kind != "position" or self.is_scored or self.meant_for:
            return False
        return part.is_one_row or not part.split.by_chance

    @cached_property
    def doubts(self) -> Doubts:
        """What the analysis had to guess, between reading these rows and scoring them."""
        data, rows, training, site = self.data, self.rows, self.training, self.evaluation.site
        splits = [part.split for part in (*rows.any_parts, *training.rows.any_parts)]
        name = telling_name(rows)
        return NO_DOUBTS.union(
            self.evaluation.doubts,
            training.doubts,
            data.doubts,
            training.features.caps,
            of_type(Doubt, self.given),
            (each for each in of_type(Doubt, self.trained_on) if each.reason is Reason.CAP),
            filter(None, [data.column_doubt]),
            *(source.doubts for source in rows.sources),
            *(split.doubts for split in splits),
            (Doubt(Reason.UNKNOWN_PICK, each.site) for each in splits if each.kind == "unknown"),
            (Doubt(Reason.JOINED, source.site, source.label) for source in data.joined),
            doubt(Reason.MANY_CUTS, site, when=len(rows.any_parts) > _MOST_PLAIN_CUTS),
            doubt(Reason.STACKED, site, when=len(rows.pieces) > 1),
            doubt(Reason.UNKNOWN_LABELS, training.site, when=training.labels is None),
            doubt(Reason.NOT_SCORED, site, when=self.may_only_predict),
            # `model.predict(X_test)`, with no score and no split in sight.
            doubt(Reason.NAME_MATCH, site, name, when=name and not (self.split or self.is_scored)),
        )

    @cached_property
    def trained_on(self) -> Facts:
        return self._without_label(self.training.features)

    @cached_property
    def given(self) -> Facts:
        return self._without_label(self.data)

    def _without_label(self, features: Data) -> Facts:
        """`df[cfg.features]`, which we cannot follow, hardly includes the label."""
        labels = self.training.labels
        is_doubtful = labels and labels.name and not features.exact and not features.is_one_column
        facts = (features.dropping([labels.name]) if labels and is_doubtful else features).facts
        return holding(facts, self.evaluation.guard)

    def guard_of(self, culprit: object) -> Guard:
        """The paths on which the culprit reaches this evaluation."""
        own = self._guards.get(culprit)
        return self.evaluation.guard & own if own else self.evaluation.guard

    @cached_property
    def _guards(self) -> dict[object, Guard]:
        return dict(guards_in(self.training.features.facts | self.data.facts).items())


class Study:
    def __init__(self, trace: Trace, task: Task, workspace: Workspace) -> None:
        self.trace, self.task, self.workspace = trace, task, workspace
        self.uses = uses = Uses(trace)
        self.evaluations = [each for each in trace.all(Evaluation) if _is_for_judging(each, uses)]
        self.presumed = presumed_evaluations(trace, self.evaluations, uses)
        self.of = {e: Assessment(e, uses) for e in self.evaluations + self.presumed if e.trainings}
        self.assessments = list(self.of.values())
        trained = {each.training.rows for each in self.assessments if each.is_scored}
        inputs = (each.features.facts for each in trace.all(Training))
        stacked = {e for facts in inputs for e in of_type(Evaluation, facts)}
        self.held_out = [
            each
            for each in self.assessments
            if each.assesses and not _is_pool(each, trained) and not _only_feeds(each, stacked)
        ]
        finals = {e.rows for e in self.held_out if e.scores and not _is_for_tuning(e)}
        for each in filter(_is_for_tuning, self.held_out):
            each.only_tunes |= any(not overlap(each.rows, rows) for rows in finals)
        self._answers: dict[object, object] = {}

    def ask(self, question: Callable[[Study], _Result]) -> _Result:
        """The answer to a question that several rules share, worked out once."""
        if question not in self._answers:
            self._answers[question] = question(self)
        return self._answers[question]  # type: ignore[return-value]


def _is_for_judging(evaluation: Evaluation, uses: Uses) -> bool:
    """A training pass judges nothing, unless it runs over the rows that are meant to."""
    rows = evaluation.rows
    return not uses.of(evaluation, Usage.TRAINED_ON) or (
        any(part.split.kind == "random" for part in rows.parts) and purpose_of(rows) == "test"
    )


def _is_pool(assessment: Assessment, trained: set[Rows]) -> bool:
    """`fit(pool, model.predict(pool))`: the rows are predicted only to be trained on."""
    if assessment.is_scored or assessment.split or assessment.meant_for:
        return False
    return any(overlap(rows, assessment.rows) for rows in trained)


def _only_feeds(assessment: Assessment, stacked: set[Evaluation]) -> bool:
    """Rows whose predictions are never scored, and train a stacked model or a calibrator."""
    may_be_test = assessment.meant_for == "test" and not assessment.is_fold
    return assessment.evaluation in stacked and not (assessment.is_scored or may_be_test)


def _is_for_tuning(assessment: Assessment) -> bool:
    return assessment.is_fold or assessment.meant_for == "validation"


class HasSite(Protocol):
    @property
    def site(self) -> Site: ...


_Culprit = TypeVar("_Culprit", bound=HasSite)


def by_culprit(
    assessments: list[Assessment], culprits: Callable[[Assessment], Iterable[_Culprit]]
) -> list[tuple[_Culprit, list[Assessment]]]:
    """One entry for each place in the code that is at fault, with all that it spoils."""
    found: dict[object, tuple[_Culprit, list[Assessment]]] = {}
    for assessment in assessments:
        own = [each for each in culprits(assessment) if assessment.guard_of(each) is not NEVER]
        if len({each.site.node for each in own}) < len(own):
            own.sort(key=_call_path)  # They come in no fixed order, and the first is shown.
        for culprit in own:
            found.setdefault(culprit.site.node, (culprit, []))[1].append(assessment)
    return list(found.values())


def _call_path(culprit: HasSite) -> list[tuple[str, tuple[int, int]]]:
    return [(str(call.file.path), call.file.span(call.node)) for call in culprit.site.callers()]
