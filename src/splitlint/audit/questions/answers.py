"""Answers the five questions for each score."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from splitlint.analysis.confidence import sentence
from splitlint.analysis.coverage import Loss
from splitlint.analysis.wording import callee
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at
from splitlint.audit.questions.final_assessment import assessment_points
from splitlint.audit.questions.learned_steps import learned_steps
from splitlint.audit.questions.score_meaning import meaning
from splitlint.audit.questions.split import split_points
from splitlint.audit.questions.target import target_points
from splitlint.audit.records import Answer, ModelUse, Point, Question, worst
from splitlint.audit.remedies import by_hand
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Learn
from splitlint.hints.callee_names import is_reader

_NO_STEPS = Point("sound", "No step before the model was seen to learn from rows.")
_TOLD_ELSEWHERE = (Loss.CAP, Loss.COLUMNS, Loss.SCORE)
_GUESSES = (Reason.GUESSED_CALLBACK, Reason.GUESSED_TRAINING)
_READ_THE_CALL = by_hand("Check by hand that this call does what it is taken to do.")
_NAME_THE_FILE = by_hand("Check by hand how this file was made, or give its path a default.")


class Judged(NamedTuple):
    case: AuditCase
    steps: list[tuple[Learn, Point]]
    answers: list[Answer]  # All but the last, which is `meaning`.
    meaning: Point

    @property
    def use(self) -> ModelUse:
        remedies = (point.remedy for answer in self.answers for point in answer.points)
        obstacles = dict.fromkeys(remedy.identity for remedy in remedies if remedy)
        return self.case.use._replace(obstacles=tuple(obstacles))


def judge(case: AuditCase, problems: Sequence[Point]) -> Judged:
    steps = list(learned_steps(case))
    # What lies beyond a limit of the analysis, or was not analysed, may change any answer.
    caveats = [point for lost, point in case.lost.items() if lost.loss is Loss.CAP]
    text = "Part of the file was not analysed, and may change this."
    caveats += (Point("unknown", text, remedy=each.remedy) for each in problems[:1])
    learned = [*(point for _, point in steps), *case.faults("SPL1"), *_guesses(case)]
    learned += (point for lost, point in case.lost.items() if lost.loss not in _TOLD_ELSEWHERE)
    points: dict[Question, Iterable[Point]] = {
        "target": target_points(case),
        "split": split_points(case),
        "learned-steps": learned or [_NO_STEPS],
        "final-assessment": assessment_points(case),
    }
    answers = [Answer(question, (*own, *caveats)) for question, own in points.items()]
    return Judged(case, steps, answers, meaning(case, answers))


def _guesses(case: AuditCase) -> Iterator[Point]:
    """The trail goes on past these, but what happens in them was not seen."""
    doubts = case.assessment.doubts if case.assessment else case.evaluation.doubts
    guessed = {(sentence(e), at(e.site)) for e in doubts if e.reason in _GUESSES}
    for text, where in sorted(guessed):
        yield Point("unknown", text, where, remedy=_READ_THE_CALL)
    trained = case.training.rows.sources if case.training else ()
    for source in dict.fromkeys((*case.rows.sources, *trained)):
        if source.site and not (source.label or source.guessed) and is_reader(callee(source.site)):
            text = f"What `{callee(source.site)}` reads is unknown, and so is what made it."
            yield Point("unknown", text, at(source.site), remedy=_NAME_THE_FILE)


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
