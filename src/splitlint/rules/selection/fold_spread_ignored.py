"""SPL506: candidates are ranked without due regard to their folds' spread."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.domain.events import Choice, FoldSummary, in_order
from splitlint.domain.evidence import FlowSign


def check(study: Study) -> Iterator[Diagnosis]:
    for choice in study.trace.all(Choice):
        summaries = in_order(FoldSummary, choice.facts)
        if choice.how not in ("best", "objective") or not summaries:
            continue
        spoiled = tuple(study.of[s.evaluation] for s in choice.scores if s.evaluation in study.of)
        notes = tuple(Note("evaluate", "gives the fold scores", e.evaluation.site) for e in spoiled)
        is_score = choice.prefers == "higher"
        kind = "mean-plus-spread" if is_score else "mean-minus-spread"
        flattering = [each for each in summaries if choice.prefers and each.kind == kind]
        if flattering:
            yield Diagnosis(
                "SPL506",
                Grounds.of(FlowSign.REWARDED_SPREAD),
                "the folds' deviation counts in a candidate's favour, so unsteady ones win",
                flattering[0].site,
                "rewards spread",
                "Subtract the deviation from a score."
                if is_score
                else "Add the deviation to an error.",
                (Note("select", "candidates are ranked here", choice.site), *notes),
                Cause(choice, spoiled),
            )
        elif all(each.kind == "mean" and each.search is None for each in summaries):
            yield Diagnosis(
                "SPL506",
                Grounds.of(FlowSign.RISKY_PRACTICE),
                "candidates are ranked by their mean fold score alone, however much it varies",
                choice.site,
                "ignores the spread",
                "Rank by the mean less one deviation for a score, or plus one for an error.",
                notes,
                Cause(choice, spoiled),
            )
