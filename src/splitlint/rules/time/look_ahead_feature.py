"""SPL304: a feature is built from later rows."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, HasSite, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.queries.horizons import short_lags, statistics_over_horizon
from splitlint.analysis.queries.set_aside import set_aside
from splitlint.analysis.queries.targets import label_columns, origins, shown
from splitlint.analysis.queries.task_evidence import evidence_note, time_evidence
from splitlint.analysis.wording import evaluate_notes, quoted, train_notes
from splitlint.domain.doubts import Reason
from splitlint.domain.evidence import Evidence, FlowSign, TimeSign
from splitlint.domain.facts import LookAhead, of_type
from splitlint.domain.time_events import WindowCut

_REMEDIES = {
    "shift": "Shift by a positive number, so that each row gets an earlier value.",
    "window": "Use a trailing window.",
    "fill": "Fill gaps from earlier rows only, with `ffill`.",
    "filter": "Use a one-sided form, computed from earlier rows only.",
    **dict.fromkeys(("join", "align"), 'Join with `direction="backward"`.'),
}
_REMEDIES_IN_SQL = {
    "shift": "Use `LAG` over rows in time order, so that each row gets an earlier value.",
    "window": "End the window's frame at `CURRENT ROW`, or before it.",
    "join": "Match only rows that are dated before this one.",
}
# These are harmless where the whole series is there before anything is predicted.
_NEED_EVIDENCE = ("fill", "filter", "align")


def _in_features(assessment: Assessment) -> list[LookAhead]:
    features, labels = assessment.training.features, assessment.training.labels
    regressors = set() if labels else set(of_type(LookAhead, assessment.training.exogenous))
    if not of_type(LookAhead, features.facts):
        return list(regressors)
    found = set(of_type(LookAhead, features.dropping(label_columns(assessment.training)).facts))
    sites = {each.site for each in of_type(LookAhead, labels.facts)} if labels else set()
    # `for i in range(n): df[i] = x.shift(-i)` lays out a window, which ends in the label.
    found = {e for e in found if e.how != "shift" or e.steps is not None or e.site not in sites}
    if assessment.training.forecasts and labels is None and features.is_one_column:
        found = {each for each in found if each.how != "shift"}  # That column is the label.
    if not features.exact or features.is_windows:
        # `df[cfg.features]` may leave out the shifted column, which may be the label.
        is_known = labels is not None and labels.exact and not features.is_windows
        found = {e for e in found if e.how != "shift" or (is_known and e.site not in sites)}
    return list(found | regressors)


def _classifies_windows(evidence: Evidence, assessment: Assessment) -> bool:
    """`fit(windows(filtfilt(x)), activity)` may classify a signal that is recorded in full."""
    features, labels = assessment.training.features, assessment.training.labels
    if (
        evidence.sign is not TimeSign.OVERLAPPING_WINDOWS
        or labels is None
        or assessment.training.labels_look_ahead
    ):
        return False
    if set(labels.tables).isdisjoint(features.tables):
        return True
    return bool(labels.name) and origins(labels.facts).isdisjoint(origins(features.facts))


def _may_stay_in_the_past(ahead: LookAhead, assessment: Assessment) -> bool:
    """`ARIMA(s.bfill()[:n]).forecast()` leaks only if `s` has a gap just at `n`."""
    training = assessment.training
    is_own_series = training.forecasts and ahead not in training.exogenous
    has_one_origin = not assessment.is_fold and not training.loops
    return ahead.how == "fill" and is_own_series and has_one_origin


def _grounds(ahead: LookAhead, evidence: Evidence | None, spoiled: list[Assessment]) -> Grounds:
    first, site = spoiled[0], ahead.site
    if evidence and ahead.how in _NEED_EVIDENCE:
        stays = all(_may_stay_in_the_past(ahead, each) for each in spoiled)
        grounds = Grounds.of(evidence, FlowSign.TWO_SIDED_STEP)
        grounds = grounds.doubted(Reason.MAY_STAY_APART, site, when=stays)
        return grounds.doubted(
            Reason.MAY_SUIT_TASK, site, when=_classifies_windows(evidence, first)
        )
    grounds = Grounds.of(FlowSign.LATER_ROWS)
    if evidence and evidence.is_declared:
        grounds = Grounds.of(FlowSign.LATER_ROWS, evidence)
    elif evidence is None and ahead.how == "window":
        grounds = Grounds.of(FlowSign.NEIGHBOURING_ROWS)
    is_vague = ahead.how in ("shift", "window") and not first.training.features.exact
    # A table that is saved whole, for a model out of sight, holds its label too.
    may_be_label = ahead.how == "shift" and all(
        each.is_presumed and each.training.labels is None for each in spoiled
    )
    return grounds.doubted(Reason.MAY_LACK_COLUMN, site, when=is_vague or may_be_label)


def check(study: Study) -> Iterator[Diagnosis]:
    yield from _later_rows(study)
    yield from _scaled_with_horizon(study)
    for lag, spoiled in by_culprit(study.ask(set_aside), lambda e: short_lags(e, study.task)):
        horizon = study.task.horizon
        yield _within_horizon(
            lag,
            spoiled,
            Grounds.of(FlowSign.LATER_ROWS, TimeSign.DECLARED),
            f"feature `{lag.feature}` is the label at a lag of {lag.steps}, which is not known "
            f"when the forecast is made {horizon} steps ahead",
            f"Lag it to at least {horizon} steps before the label.",
        )


def _scaled_with_horizon(study: Study) -> Iterator[Diagnosis]:
    cuts, lines = study.trace.all(WindowCut), set()
    assessments = study.assessments if cuts else []
    for step, spoiled in by_culprit(assessments, lambda e: statistics_over_horizon(e, cuts)):
        file = step.site.file
        if (line := (file.path, file.logical_line(step.site.node))) not in lines:
            lines.add(line)
            yield _within_horizon(
                step,
                spoiled,
                Grounds.of(FlowSign.HORIZON_IN_STATISTIC),
                f"{quoted(step.site.code())} is taken over a whole window, whose last steps are "
                "the ones to predict, and it shapes the input",
                "Cut the window first, and take the statistic from the input alone.",
            )


def _within_horizon(
    culprit: HasSite, spoiled: list[Assessment], grounds: Grounds, message: str, suggestion: str
) -> Diagnosis:
    notes = (
        *train_notes(spoiled, "the model is given it here"),
        *evaluate_notes(spoiled, "so this is not a score on the future"),
    )
    cause, label = Cause(culprit, tuple(spoiled)), "reaches into the horizon"
    return Diagnosis("SPL304", grounds, message, culprit.site, label, suggestion, notes, cause)


def _later_rows(study: Study) -> Iterator[Diagnosis]:
    for ahead, spoiled in by_culprit(study.ask(set_aside), _in_features):
        evidence = time_evidence(spoiled[0], study.task)
        if evidence is None and (ahead.how in _NEED_EVIDENCE or study.task.predicts):
            continue
        training = spoiled[0].training
        columns = training.features.columns
        names = [name for name, facts in columns.items() if name and ahead in facts]
        in_regressor = training.labels is None and ahead in training.exogenous
        feature = (
            f"feature {shown(names[0])}" if len(names) == 1 and not in_regressor else "a feature"
        )
        is_in_query = ahead.site.file.is_excerpt(ahead.site.node)
        yield Diagnosis(
            "SPL304",
            _grounds(ahead, evidence, spoiled),
            f"{feature} is built by {quoted(ahead.site.code())} from later rows, which are not "
            "known when the prediction is made",
            ahead.site,
            "reads later rows",
            (_REMEDIES_IN_SQL if is_in_query else _REMEDIES)[ahead.how],
            (
                *(evidence_note(evidence) if evidence and evidence.site != ahead.site else []),
                *train_notes(spoiled, "the model is given it here"),
                *evaluate_notes(spoiled, "so this is not a score on the future"),
            ),
            Cause(ahead, tuple(spoiled), names[0] if len(names) == 1 else ""),
        )
