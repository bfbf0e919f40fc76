"""Splits of rows that are ordered in time: the question behind SPL301 to SPL303."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.confidence import is_firm
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.queries.set_aside import set_aside
from splitlint.analysis.queries.task_evidence import (
    evidence_note,
    how_to_declare,
    strongest,
    time_evidence,
)
from splitlint.analysis.wording import evaluate_notes, taken_notes
from splitlint.domain.doubts import Reason
from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.row_purposes import names_of
from splitlint.domain.rows import Split
from splitlint.hints.row_names import is_calibration, purpose


def _only_calibrates(assessment: Assessment) -> bool:
    """Such rows give no score of their own, and may be drawn from the past."""
    return any(is_calibration(name) and purpose(name) for name in names_of(assessment.rows)[:1])


def timed(study: Study) -> dict[Assessment, Evidence]:
    divided = (each for each in study.ask(set_aside) if each.split and not _only_calibrates(each))
    found = ((each, time_evidence(each, study.task)) for each in divided)
    return {assessment: evidence for assessment, evidence in found if evidence}


def timed_splits(
    study: Study, is_wrong: Callable[[Split, Assessment], bool]
) -> Iterator[tuple[Split, Evidence, list[Assessment]]]:
    evidence = study.ask(timed)

    def culprits(assessment: Assessment) -> list[Split]:
        split = assessment.split
        return [split] if split and split.understood and is_wrong(split, assessment) else []

    for split, spoiled in by_culprit(list(evidence), culprits):
        if best := strongest(evidence[each] for each in spoiled):
            yield split, best, spoiled


def _grounds(split: Split, evidence: Evidence, assessment: Assessment) -> Grounds:
    if evidence.sign is TimeSign.KEYED_BY_PERIOD and not split.by_chance:
        # Rows that are sorted by their id, and then cut, keep each entity on one side.
        return Grounds.of(evidence).doubted(
            Reason.MAY_SUIT_TASK, split.site, when=not split.by_time
        )
    if split.key is None or split.by_time or split.key == evidence.column or evidence.is_declared:
        return Grounds.of(evidence)
    # `GroupKFold` by `engine` may be meant for unseen series, unless they share a calendar.
    features, forecasts = assessment.training.features, assessment.training.labels_look_ahead
    has_calendar = any(
        each.about == "time" and is_firm(each) and each.column for each in features.evidence
    )
    shares_dates = forecasts and has_calendar and not features.is_windows
    reason = Reason.OTHER_GROUPS if shares_dates else Reason.MAY_SUIT_TASK
    return Grounds.of(evidence).doubted(reason, split.site, split.key)


def diagnosis(
    code: str,
    found: tuple[Split, Evidence, list[Assessment]],
    message: str,
    label: str,
    suggestion: str,
    *notes: Note,
) -> Diagnosis:
    split, evidence, spoiled = found
    unseen = "unseen rows" if shares_samples(split, spoiled[0]) else "the future"
    if evidence.sign is TimeSign.KEYED_BY_PERIOD:
        splitter = "GroupKFold" if split.is_fold else "GroupShuffleSplit"
        suggestion += f" For new ids, keep each one on one side, with `{splitter}`."
    return Diagnosis(
        code,
        _grounds(split, evidence, spoiled[0]),
        message,
        split.site,
        label,
        suggestion + how_to_declare(evidence),
        (
            *evidence_note(evidence),
            *notes,
            *taken_notes(spoiled),
            *evaluate_notes(spoiled, f"so this is not a score on {unseen}"),
        ),
        Cause(split, tuple(spoiled), evidence.column),
        evidence.with_support,
    )


def shares_samples(split: Split, assessment: Assessment) -> bool:
    """Overlapping windows that are dealt by chance leak even where nothing is forecast."""
    evidence = assessment.training.features.evidence
    return split.kind == "random" and any(
        each.sign is TimeSign.OVERLAPPING_WINDOWS and split.axis not in each.after
        for each in evidence
    )


def by_time(evidence: Evidence) -> str:
    return f"`{evidence.column}`" if evidence.column else "time"


def is_random(split: Split, _: Assessment) -> bool:
    is_permutation = split.by_chance and split.data.form == "positions"
    return split.kind == "random" or (split.kind == "position" and is_permutation)
