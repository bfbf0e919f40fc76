"""SPL305: the last training labels look into the period that is held out."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.wording import evaluate_notes, held_out
from splitlint.base.task import Task
from splitlint.domain.doubts import Reason
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import LookAhead, of_type
from splitlint.domain.linear_forms import Amount
from splitlint.domain.rows import ForwardSplit, Span, Split


def _horizon(assessment: Assessment, task: Task) -> LookAhead | None:
    labels = assessment.training.labels
    shifts = [e for e in of_type(LookAhead, labels.facts) if e.how == "shift"] if labels else []
    shifts = [each._replace(steps=each.steps or task.horizon) for each in shifts]
    return max(shifts, key=lambda each: each.steps or 0, default=None)


def _gap(assessment: Assessment) -> Amount | None:
    part = assessment.part
    if part is None or part.split.by_chance:
        return None
    if isinstance(part.split, ForwardSplit):
        return part.split.gap
    for other in assessment.training.rows.parts:
        mine, theirs = part.side, other.side
        if (
            other.split.axis == part.split.axis
            and isinstance(mine, Span)
            and isinstance(theirs, Span)
        ):
            if mine.start is not None and mine.start == theirs.stop:
                return Amount()
            if isinstance(mine.start, Amount) and isinstance(theirs.stop, Amount):
                return mine.start.minus(theirs.stop) if part.split.kind == "position" else None
    return None


def _too_close(assessment: Assessment, task: Task) -> list[Split]:
    horizon, gap = _horizon(assessment, task), _gap(assessment)
    if horizon is None or gap is None or gap.terms or assessment.split is None:
        return []
    # With a gap of h - 1, the last training label is known by the first held-out row.
    return [assessment.split] if 0 <= gap.constant < (horizon.steps or 2) - 1 else []


def check(study: Study) -> Iterator[Diagnosis]:
    if study.task.predicts and "future" not in study.task.predicts:
        return
    for split, spoiled in by_culprit(study.held_out, lambda e: _too_close(e, study.task)):
        if horizon := _horizon(spoiled[0], study.task):
            steps = f"{horizon.steps} rows" if horizon.steps else "some rows"
            # `df[::5]` may space the rows so that their labels do not overlap.
            is_thinned = any(
                p.split.kind == "unknown" or p.split.is_draw for p in spoiled[0].rows.parts
            )
            yield Diagnosis(
                "SPL305",
                Grounds.of(FlowSign.LABEL_HORIZON)
                .doubted(Reason.UNKNOWN_HORIZON, horizon.site, when=not horizon.steps)
                .doubted(Reason.MAY_STAY_APART, split.site, when=is_thinned),
                f"labels look {steps} ahead, so the last training labels are drawn from the "
                f"period of {held_out(spoiled[0])}",
                split.site,
                "leaves too small a gap",
                f"Leave a gap of {steps} between the training rows and the held-out ones.",
                (
                    Note("evidence", "the label looks ahead here", horizon.site),
                    *evaluate_notes(spoiled),
                ),
                Cause(split, tuple(spoiled)),
            )
