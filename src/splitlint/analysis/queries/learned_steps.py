"""Steps that learned from rows which assess the model: the question behind SPL101 to SPL105."""

from __future__ import annotations

from typing import Literal, NamedTuple

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.queries.set_aside import set_aside
from splitlint.analysis.queries.targets import revealing_columns
from splitlint.analysis.wording import (
    class_of,
    evaluate_notes,
    quoted,
    split_notes,
    worker_of,
)
from splitlint.domain.doubts import NO_DOUBTS, Doubt, Doubts, Reason
from splitlint.domain.events import Learn, in_order
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import Origin, of_type
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.row_relations import are_opposed, contains, distinguishing, overlap, relation
from splitlint.domain.rows import Rows, Span
from splitlint.hints.callee_names import works_by_column
from splitlint.hints.column_names import entity_in, is_id, is_moment
from splitlint.hints.row_names import purpose
from splitlint.hints.word_lists import ends_in_word

Mistake = Literal["before-split", "outside-folds", "refit"]


_SIGNS = {
    "transformer": FlowSign.FITTED_STEP,
    "statistic": FlowSign.LEARNED_FIGURE,
    "model": FlowSign.LEARNED_FIGURE,
    "categories": FlowSign.LEARNED_CATEGORIES,
}


class Leak(NamedTuple):
    step: Learn
    mistake: Mistake
    spoiled: list[Assessment]
    spares_other_rows: bool = False  # Some held-out rows are left that the step never saw.
    doubts: Doubts = NO_DOUBTS  # About the step itself.

    @property
    def first(self) -> Assessment:
        """The assessment to name: a holdout if there is one."""
        return min(
            self.spoiled,
            key=lambda e: (e.may_only_predict, e.is_fold, e.is_kept_back, e.only_tunes),
        )

    @property
    def _of_one_kind(self) -> list[Assessment]:
        """The holdouts, or the folds if there are none."""
        in_folds = self.first.is_fold
        return [each for each in self.spoiled if each.is_fold == in_folds]

    @property
    def what(self) -> str:
        step = self.step
        if step.made_at and step.site == self.spoiled[0].evaluation.site:
            return quoted(class_of(step.made_at, step.name))  # Fitted inside the call that scores.
        return quoted(step.site.code()) if step.kind == "statistic" else worker_of(step)

    @property
    def saw_labels(self) -> bool:
        return any(saw_labels(self.step, each) for each in self.spoiled)

    @property
    def _may_stay_within_groups(self) -> bool:
        """`groupby("order_id").mean()`: an order arrives whole, and a split may keep it so."""
        if self.mistake == "refit" and any(ends_in_word(e, "time", "events") for e in self.step.by):
            return True  # `groupby("query")`: in use too, each one comes with its own rows.
        if not (ids := [key for key in self.step.by if is_id(key)]):
            return False
        are_apart = self.mistake == "refit" or all(
            each.split and (each.split.key is not None or each.split.kind == "unknown")
            for each in self.spoiled
        )
        return any(map(is_moment, ids)) or (any(map(entity_in, ids)) and are_apart)

    @property
    def _does_harm(self) -> Grounds:
        """Whether anything of substance passes from the held-out rows to the model."""
        step, spoiled = self.step, self.spoiled
        only_watches = step.labels is None and all(
            each.is_kept_back
            or each.may_only_predict
            or (each.is_watched and self.spares_other_rows)
            for each in spoiled
        )
        stays_apart = all(_may_be_cut_off(step, e) or _runs_along_rows(step, e) for e in spoiled)
        stays_apart = stays_apart or all(map(_is_one_table_named_twice, spoiled))
        stays_apart = stays_apart or (self._may_stay_within_groups and not self.saw_labels)
        return (
            Grounds((_SIGNS[step.kind],), self.doubts)
            .doubted(Reason.ONLY_WATCHED, step.site, when=only_watches)
            .doubted(Reason.MAY_STAY_APART, step.site, when=stays_apart)
        )

    @property
    def _grounds(self) -> Grounds:
        step, spoiled, grounds = self.step, self.spoiled, self._does_harm
        if self.mistake == "refit":
            has_purpose = any(each.split or each.meant_for for each in spoiled)
            grounds = grounds.doubted(Reason.UNKNOWN_PURPOSE, step.site, when=not has_purpose)
            # `[scale(each) for each in recordings]` treats both sides alike.
            is_one_by_one = step.loops and self.first.data.is_collected
            grounds = grounds.doubted(Reason.MAY_BE_ONE_SAMPLE, step.site, when=is_one_by_one)
        is_unsplit = all(each.split is None or each.split.kind == "unknown" for each in spoiled)
        return grounds.doubted(Reason.NO_SPLIT, step.site, when=is_unsplit)

    def diagnosis(self, code: str, message: str, label: str, suggestion: str) -> Diagnosis:
        step = self.step
        notes: list[Note] = []
        if self.mistake != "refit":
            notes = split_notes(self._of_one_kind, "rows are held out only here")
            notes += evaluate_notes(self.spoiled)
        else:
            notes = evaluate_notes(self.spoiled, "so this is not how the model will be used")
        cause = Cause(step, tuple(self.spoiled))
        return Diagnosis(
            code, self._grounds, message, step.site, label, suggestion, (*notes,), cause
        )


def _may_be_cut_off(step: Learn, assessment: Assessment) -> bool:
    """`concat([scale(a), b])[n:]`, or a fold listed by hand, may hold rows of `b` alone."""
    rows = assessment.rows
    is_tail = any(
        part.split.kind in ("position", "mask")
        and len(part.split.data.rows.pieces) > 1
        and isinstance(part.side, Span)
        and part.side.start is not None
        and not part.split.by_chance
        for part in rows.parts
    )
    split = assessment.split
    is_as_told = (
        split is not None
        and len(split.data.rows.pieces) > 1
        # `both[both.id.isin(b.id)]` parts two files again.
        and (not split.understood or (split.kind == "unknown" and len(set(rows.sources)) > 1))
    )
    return (is_tail or is_as_told) and not overlap(step.rows, Rows(rows.pieces[-1:]))


def _is_one_table_named_twice(assessment: Assessment) -> bool:
    """`train = read(path)` and `test = read(path)`: the fault is the path, not a step."""
    rows, trained = assessment.rows, assessment.training.rows
    parts = distinguishing(rows, trained)
    is_parted = any(
        p.split.by_chance or any(are_opposed(p, q) for q in trained.any_parts) for p in parts
    )
    return not is_parted and all(
        {"train", "test"} <= set(map(purpose, each.names)) for each in rows.sources
    )


def _runs_along_rows(step: Learn, assessment: Assessment) -> bool:
    """`split(scaler.fit_transform(X.T).T)` has scaled each row by itself."""
    if step.kind == "statistic" and step.data.form == "array":
        return False  # It may run over both axes.
    # A statistic is recorded only if it runs across the rows as they were read.
    was_transposed = step.kind != "statistic" and step.data.is_transposed
    dealt = assessment.split.data if assessment.split else None
    return dealt is not None and step in dealt.facts and dealt.is_transposed != was_transposed


def leaks(study: Study) -> list[Leak]:
    by_site: dict[object, dict[Mistake, Leak]] = {}
    for assessment in study.ask(set_aside):
        if assessment.split and assessment.split.tunes and not assessment.is_scored:
            continue
        for step in in_order(Learn, assessment.trained_on | assessment.given):
            if mistake := _mistake(study, step, assessment):
                found = by_site.setdefault((step.site.node, step.kind == "categories"), {})
                found.setdefault(
                    mistake, Leak(step, mistake, [], doubts=_own_doubts(study, step))
                ).spoiled.append(assessment)
    causes = [_one_cause(found) for found in by_site.values()]
    return [each._replace(spares_other_rows=_spares_other_rows(study, each)) for each in causes]


def _own_doubts(study: Study, step: Learn) -> Doubts:
    """That a step of `__getitem__` is given one sample shows only once the call has returned."""
    later = Doubt(Reason.MAY_BE_ONE_SAMPLE, step.site)
    return step.doubts | {later} if later in study.trace.doubts else step.doubts


def _spares_other_rows(study: Study, leak: Leak) -> bool:
    step = leak.step
    given = (each for each in study.held_out if each.is_scored and step in each.given)
    is_of_one_side = any(p.split.kind in ("random", "position") for p in step.rows.parts)
    return is_of_one_side or any(not overlap(step.rows, each.rows) for each in given)


def _one_cause(found: dict[Mistake, Leak]) -> Leak:
    before, outside = found.get("before-split"), found.get("outside-folds")
    if before and outside:
        before.spoiled.extend(outside.spoiled)
    return before or outside or found["refit"]


def _mistake(study: Study, step: Learn, assessment: Assessment) -> Mistake | None:
    split = assessment.split
    is_same_network = step.kind == "model" and assessment.training.by_hand
    if is_same_network or not overlap(step.rows, _without_history(assessment)):
        return None
    if split and split.key and split.key in step.by:
        return None  # Each group is wholly on one side, and learned from itself alone.
    if not assessment.training.unique_by.isdisjoint(step.by):
        return None  # Each group becomes one row.
    is_in_time = (
        split and (split.by_time or split.kind in ("forward", "position")) and not split.by_chance
    )
    if is_in_time and any(is_moment(key) or key == study.task.time_column for key in step.by):
        return None  # Each date or event learned from its own rows alone.
    labels = assessment.training.labels
    if labels and labels.name and labels.name in step.by and revealing_columns(assessment.training):
        return None  # Worked out class by class, which SPL602 reports.
    if study.task.transductive and not saw_labels(step, assessment):
        return None
    if not assessment.is_held_out and contains(assessment.training.rows, step.rows):
        return None  # It learned from the training rows alone; those are the fault.
    if step in assessment.trained_on and overlap(step.rows, assessment.training.rows):
        return "outside-folds" if assessment.is_fold else "before-split"
    if step.kind == "model" and step not in assessment.trained_on:
        return None
    is_refit = step not in assessment.trained_on and not overlap(
        step.rows, assessment.training.rows
    )
    # It saw both parts of a split, wherever the model came from.
    later = (part.split for part in distinguishing(assessment.rows, step.rows))
    is_dealt_later = purpose_of(step.rows) is None and any(
        split.by_chance and not split.is_draw for split in later
    )
    if not is_refit or is_dealt_later:
        return "before-split"
    if _is_warm_up(step, assessment):
        return None
    is_apart = relation(assessment.training.rows, assessment.rows) == "apart"
    shares_a_table = not set(step.rows.sources).isdisjoint(assessment.training.rows.sources)
    if shares_a_table and not contains(assessment.rows.whole, step.rows) and not is_apart:
        return None  # It may have seen the training rows too.
    meant_for = assessment.meant_for
    return "refit" if meant_for != "train" and (is_apart or meant_for) else None


def _without_history(assessment: Assessment) -> Rows:
    """In `concat([train[-60:], test])` the training rows only fill the first windows."""
    rows, split = assessment.rows, assessment.split
    if len(rows.pieces) == 1 or (split and (split.by_chance or split.is_fold)):
        return rows
    meant = {piece: purpose_of(Rows((piece,))) for piece in rows.pieces}
    if not assessment.is_held_out or meant[rows.pieces[-1]] not in ("test", "validation"):
        return rows
    return Rows(tuple(piece for piece in rows.pieces if meant[piece] != "train"))


def _is_warm_up(step: Learn, assessment: Assessment) -> bool:
    """`level[:12].mean()` seeds a running figure, in the same way for each series."""
    heads = (
        part.side
        for part in distinguishing(step.rows, assessment.rows)
        if part.split.kind == "position"
    )
    is_of_head = any(isinstance(each, Span) and each.start is None for each in heads)
    others = in_order(Learn, assessment.trained_on)
    return (
        step.kind == "statistic"
        and is_of_head
        and any(e.site.node is step.site.node for e in others)
    )


def saw_labels(step: Learn, assessment: Assessment) -> bool:
    labels = assessment.training.labels
    if step.labels is not None or labels is None:
        return step.labels is not None
    wanted = {origin.column for origin in of_type(Origin, labels.facts)} - {""}
    seen = {origin.column for origin in of_type(Origin, step.data.facts)}
    is_matrix = step.is_pairwise and step.data.rest is not None
    return is_matrix or (bool(wanted) and wanted <= seen and not _keeps_columns_apart(step))


def _keeps_columns_apart(step: Learn) -> bool:
    """`df.fillna(df.median())` gives no feature anything of the label's column."""
    is_by_column = step.kind == "statistic" or works_by_column(step.name)
    return is_by_column and not (step.is_pairwise or step.by or step.data.is_one_column)
