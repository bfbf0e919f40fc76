"""SPL306: dated rows are given a figure for a stretch of time that had not yet passed."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.queries.aggregates import all_time_statistics, keys_of, unfinished_periods
from splitlint.analysis.queries.set_aside import set_aside
from splitlint.analysis.queries.targets import revealing_columns
from splitlint.analysis.queries.task_evidence import evidence_note, time_evidence
from splitlint.analysis.wording import evaluate_notes, quoted, train_notes
from splitlint.base.task import Task
from splitlint.domain.events import Learn
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import NO_FACTS, Period


def check(study: Study) -> Iterator[Diagnosis]:
    assessments, task = study.ask(set_aside), study.task
    lines: dict[object, Diagnosis] = {}  # `(x - g.mean()) / g.std()` is one mistake.
    found = [
        *(_of_period(study, *e) for e in by_culprit(assessments, lambda a: _periods(a, task))),
        *(
            _of_all_time(study, *e)
            for e in by_culprit(assessments, lambda a: all_time_statistics(a, task))
        ),
    ]
    for each in sorted(found, key=lambda each: each.site.file.span(each.site.node)):
        lines.setdefault((each.site.file.path, each.site.file.logical_line(each.site.node)), each)
    return iter(lines.values())


def _periods(assessment: Assessment, task: Task) -> list[Period]:
    """A mean of the label over a row's period holds the row's own label, which is for SPL602."""
    periods, training = unfinished_periods(assessment, task), assessment.training
    revealing = revealing_columns(training) if periods else []
    reported = NO_FACTS.union(*map(training.features.column_facts, revealing))
    return [each for each in periods if each not in reported]


def _of_period(study: Study, period: Period, spoiled: list[Assessment]) -> Diagnosis:
    name = f"`{period.keys[-1]}`" if period.keys else "period"
    return _diagnosis(
        study,
        period,
        spoiled,
        FlowSign.UNFINISHED_PERIOD,
        f"sums up a whole {name}, and rows are given that figure before the {name} has ended",
        "Shift the figures by one period, or use a running figure of the earlier rows.",
    )


def _of_all_time(study: Study, step: Learn, spoiled: list[Assessment]) -> Diagnosis:
    return _diagnosis(
        study,
        step,
        spoiled,
        FlowSign.ALL_TIME_FIGURE,
        f"sums up each `{keys_of(step)[0]}` over all time, and dated rows are given that figure",
        "Count only what came before each row: cut the table off, or join as of the row's date.",
    )


def _diagnosis(
    study: Study,
    culprit: Period | Learn,
    spoiled: list[Assessment],
    sign: FlowSign,
    fault: str,
    suggestion: str,
) -> Diagnosis:
    evidence, site = time_evidence(spoiled[0], study.task), culprit.site
    return Diagnosis(
        "SPL306",
        Grounds.of(sign),
        f"{quoted(site.code())} {fault}",
        site,
        "includes later rows",
        suggestion,
        (
            *(evidence_note(evidence) if evidence else []),
            *train_notes(spoiled, "the model is given it here"),
            *evaluate_notes(spoiled, "so this is not a score on the future"),
        ),
        Cause(culprit, tuple(spoiled)),
    )
