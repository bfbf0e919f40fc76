"""Lost trails and open questions. They are remarks, and findings only on request."""

from __future__ import annotations

from typing import TYPE_CHECKING

from splitlint.base.findings import Finding, Location, Related, Resolution
from splitlint.config.settings import LOST_TRAIL, OPEN_QUESTION, REMARKS
from splitlint.config.task import directive_text

if TYPE_CHECKING:
    from splitlint.analysis.questions import Question
    from splitlint.analysis.run import Analysis
    from splitlint.domain.sites import Site

# By a key for each score's line: whether it was followed from its data.
Scores = dict[str, bool]


def is_remark(finding: Finding) -> bool:
    return finding.code in REMARKS


def scores_of(analysis: Analysis) -> Scores:
    scores: Scores = {}
    for trail in analysis.trails:
        if trail.is_score:
            file = trail.site.file
            key = f"{file.path}:{file.logical_line(trail.site.node)}"
            scores[key] = scores.get(key, True) and not trail.lost
    return scores


def remarks_of(analysis: Analysis) -> list[Finding]:
    return [*_lost_trails(analysis), *map(_question, analysis.questions)]


def _lost_trails(analysis: Analysis) -> list[Finding]:
    from splitlint.analysis.advice import advice_for

    found: dict[object, Finding] = {}
    for trail in analysis.trails:
        for lost in trail.lost:
            if lost.site.node not in found:
                end = "so this score is not vouched for" if trail.is_score else "trained here"
                related = Related("evaluate" if trail.is_score else "train", end, _at(trail.site))
                place = _at(lost.site)
                found[lost.site.node] = Finding(
                    LOST_TRAIL,
                    "warning",
                    "high",
                    lost.message,
                    place,
                    "the trail is lost here",
                    () if related.location == place else (related,),
                    advice_for(lost),
                )
    return list(found.values())


def _question(question: Question) -> Finding:
    answers = tuple(Resolution(e.text, directive_text(e.task), e.leaks) for e in question.answers)
    declarations = " or ".join(f"`{each.declaration}`" for each in (answers[0], answers[-1]))
    return Finding(
        OPEN_QUESTION,
        "warning",
        "high",
        question.text,
        _at(question.site),
        "then this split leaks",
        tuple(Related("evidence", each.reason, _at(each.site)) for each in question.evidence),
        f"Run `splitlint init`, or write `# splitlint: task` with {declarations}.",
        answers=answers,
    )


def _at(site: Site) -> Location:
    return site.file.locate(site.node)
