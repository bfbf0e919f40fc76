"""The audit of one file, from its analysis."""

from __future__ import annotations

from splitlint.analysis.run import Analysis
from splitlint.audit.cases import cases_of, is_for_others, worth_judging
from splitlint.audit.designs import design_of, distinct_uses, gathered
from splitlint.audit.graph.data_flow import graph_of
from splitlint.audit.questions.answers import folded, judge
from splitlint.audit.records import FileAudit
from splitlint.audit.remedies import lost_point


def with_answers(audit: FileAudit, analysis: Analysis, *, has_audited_callers: bool) -> FileAudit:
    cases = cases_of(analysis, [noted.finding for noted in audit.findings])
    cases = [case for case in cases if not is_for_others(case, has_audited_callers)]
    judged = [judge(case, audit.problems) for case in worth_judging(cases)]
    groups = gathered(folded(judged))
    shown = {each.case.identity for each in judged}
    unscored = [lost_point(lost) for e in analysis.trails if not e.is_score for lost in e.lost]
    lost = [point for each in judged for point in each.case.lost.values()]
    offered = (each.case.declaration for each in judged if not each.case.is_declared)
    return audit._replace(
        designs=tuple(map(design_of, groups)),
        other_uses=distinct_uses(case.use for case in cases if case.identity not in shown),
        remarks=tuple(dict.fromkeys((*audit.remarks, *unscored))),
        lost_trails=tuple(dict.fromkeys((*lost, *unscored))),
        declarations=tuple(dict.fromkeys(e for remedy in offered for e in remedy.snippets)),
        graph=graph_of(groups),
    )
