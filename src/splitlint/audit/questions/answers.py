"""Answers the five questions for each score."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from splitlint.analysis.confidence import sentence
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at
from splitlint.audit.questions.blind_spots import Gap, gaps_of
from splitlint.audit.questions.final_assessment import assessment_points
from splitlint.audit.questions.learned_steps import learned_steps
from splitlint.audit.questions.score_meaning import meaning
from splitlint.audit.questions.split import split_points
from splitlint.audit.questions.target import target_points
from splitlint.audit.records import Answer, Point, Question, worst
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Learn

_NO_STEPS = Point("sound", "No step before the model was seen to learn from rows.")
_INCOMPLETE = Point("unknown", "Part of the file was not analysed, and may change this.")


class Judged(NamedTuple):
    case: AuditCase
    steps: list[tuple[Learn, Point]]
    gaps: list[Gap]
    answers: list[Answer]  # All but the last, which is `meaning`.
    meaning: Point


def judge(case: AuditCase, is_partial: bool) -> Judged:
    steps, gaps = list(learned_steps(case)), gaps_of(case)
    learned = [point for _, point in steps] + case.faults("SPL1")
    learned += [Point("unknown", gap.text, at(gap.site)) for gap in gaps]
    if case.training is None:
        learned.append(Point("unknown", "What the model learned from was not seen."))
    points: dict[Question, Iterable[Point]] = {
        "target": target_points(case),
        "split": split_points(case),
        "learned-steps": learned or [_NO_STEPS],
        "final-assessment": assessment_points(case),
    }
    caveats = [_INCOMPLETE] * is_partial + _caps(case)
    answers = [Answer(question, (*own, *caveats)) for question, own in points.items()]
    return Judged(case, steps, gaps, answers, meaning(case, answers))


def _caps(case: AuditCase) -> list[Point]:
    """What lies beyond a limit of the analysis may change any answer."""
    evaluation = case.evaluation
    doubts = case.assessment.doubts if case.assessment else evaluation.doubts | evaluation.data.caps
    points = {Point("unknown", sentence(e), at(e.site)) for e in doubts if e.reason is Reason.CAP}
    return sorted(points)


def folded(judged: list[Judged]) -> list[Judged]:
    """One entry for a score that several routes, or turns of a loop, reach: the worst of them."""
    kept: dict[Hashable, list[Judged]] = {}
    for each in judged:
        others = kept.setdefault(each.case.identity, [])
        if cover := next((other for other in others if _speaks_for(other, each)), None):
            _absorb(cover, each)
            continue
        for other in [other for other in others if _speaks_for(each, other)]:
            _absorb(each, other)
            others.remove(other)
        others.append(each)
    return [each for group in kept.values() for each in group]


def _speaks_for(first: Judged, second: Judged) -> bool:
    a, b = first.case, second.case
    return (
        (a.study is not b.study or a.shape(a.rows) == b.shape(b.rows))
        and worst([first.meaning.verdict, second.meaning.verdict]) == first.meaning.verdict
        and set(map(id, a.diagnoses)) >= set(map(id, b.diagnoses))
    )


def _absorb(kept: Judged, dropped: Judged) -> None:
    """Keeps what only the other says: a further step, or a doubt about what seemed sound."""
    for index, (own, theirs) in enumerate(zip(kept.answers, dropped.answers, strict=True)):
        places = {point.locations for point in own.points}
        more = [
            point._replace(text=f"On another path through the code: {point.clause}")
            for point in theirs.points
            if worst([own.verdict, point.verdict]) != own.verdict
            or (own.question == "learned-steps" and point.locations not in places | {()})
        ]
        kept.answers[index] = Answer(own.question, (*own.points, *more))
