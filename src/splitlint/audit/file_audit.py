"""The audit of one file, from its analysis."""

from __future__ import annotations

from splitlint.analysis.run import Analysis
from splitlint.audit.cases import cases_of, worth_judging
from splitlint.audit.designs import design_of, distinct_uses, gathered
from splitlint.audit.graph.data_flow import graph_of
from splitlint.audit.questions.answers import folded, judge
from splitlint.audit.questions.target import declarations
from splitlint.audit.records import FileAudit
from splitlint.base.task import Task
from splitlint.domain.events import Training


def has_models(analysis: Analysis) -> bool:
    return any(
        study.of or study.evaluations or study.trace.all(Training) for study in analysis.studies
    )


def with_answers(audit: FileAudit, analysis: Analysis, task: Task) -> FileAudit:
    cases = cases_of(analysis)
    judged = [judge(case, bool(audit.problems)) for case in worth_judging(cases)]
    groups = gathered(folded(judged))
    shown = {each.case.identity for each in judged}
    spots = {gap.spot() for gap in {gap for each in judged for gap in each.gaps}}
    return audit._replace(
        designs=tuple(map(design_of, groups)),
        other_uses=distinct_uses(case for case in cases if case.identity not in shown),
        blind_spots=tuple(sorted(spots, key=lambda spot: (spot.location, spot))),
        declarations=tuple(declarations([each.case for each in judged], task)),
        graph=graph_of(groups),
    )
