"""Answers the five questions for each score, and gathers the scores whose answers agree."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from splitlint.audit.assessing import assessment_points
from splitlint.audit.blind_spots import Gap, gaps_of
from splitlint.audit.cases import Case
from splitlint.audit.learning import learned_steps
from splitlint.audit.meaning import meaning
from splitlint.audit.naming import at, listed, source_name, split_name
from splitlint.audit.records import VERDICTS, Answer, Design, Point, Question, Use
from splitlint.audit.splitting import split_points
from splitlint.audit.target import target_points
from splitlint.base.findings import Location
from splitlint.flow.trace import Learn

_INCOMPLETE = Point("unknown", "Part of the file was not analysed, and may change this.")


class Judged(NamedTuple):
    case: Case
    steps: list[tuple[Learn, Point]]
    gaps: list[Gap]
    answers: list[Answer]


def judge(case: Case, is_partial: bool) -> Judged:
    steps, gaps = list(learned_steps(case)), gaps_of(case)
    learned = [point for _, point in steps] + case.faults("SPL1")
    learned += [Point("unknown", gap.text, at(gap.site)) for gap in gaps]
    if case.training is None:
        learned.append(Point("unknown", "What the model learned from was not seen."))
    points: dict[Question, Iterable[Point]] = {
        "target": target_points(case),
        "split": split_points(case),
        "learned-steps": learned or [Point("sound", "No step before the model learns from rows.")],
        "final-assessment": assessment_points(case),
    }
    caveats = (_INCOMPLETE,) if is_partial else ()
    answers = [Answer(question, (*own, *caveats)) for question, own in points.items()]
    return Judged(case, steps, gaps, [*answers, Answer("meaning", (meaning(case, answers),))])


def gathered(judged: Iterable[Judged]) -> list[list[Judged]]:
    """The worst first, and otherwise in the order in which they run."""
    groups: dict[Hashable, list[Judged]] = {}
    for each in judged:
        case = each.case
        verdicts = tuple(answer.verdict for answer in each.answers)
        key = (case.kind, case.shape(case.rows), verdicts, each.answers[-1].points)
        groups.setdefault(key, []).append(each)
    return sorted(groups.values(), key=lambda g: -VERDICTS.index(g[0].answers[-1].verdict))


def design_of(group: list[Judged]) -> Design:
    answers = []
    for index, (question, _) in enumerate(group[0].answers):
        points = merged((j.case.use.model, p) for j in group for p in j.answers[index].points)
        answers.append(Answer(question, points))
    return Design(_title(group), distinct_uses(each.case for each in group), tuple(answers))


def merged(points: Iterable[tuple[str, Point]]) -> tuple[Point, ...]:
    """Equal statements about any of some models become one, with all of their lines."""
    found: dict[Point, tuple[dict[str, None], dict[Location, None]]] = {}
    everyone = set()
    for model, point in points:
        models, locations = found.setdefault(point._replace(locations=()), ({}, {}))
        everyone.add(model)
        models[model] = None
        locations.update(dict.fromkeys(point.locations))
    return tuple(
        point._replace(
            locations=(*locations,), models=() if set(models) == everyone else (*models,)
        )
        for point, (models, locations) in found.items()
    )


def distinct_uses(cases: Iterable[Case]) -> tuple[Use, ...]:
    uses: dict[Use, Use] = {}
    for case in cases:
        key = case.use._replace(metrics=())
        metrics = (*uses.get(key, key).metrics, *case.use.metrics)
        uses[key] = key._replace(metrics=tuple(dict.fromkeys(metrics)))
    return tuple(uses.values())


def _title(group: list[Judged]) -> str:
    case = group[0].case
    rows = listed(each.case.use.rows for each in group)
    if case.split and case.kind in ("cross-validation", "tuning"):
        tables = listed(map(source_name, case.rows.sources))
        return f"{'Search' if case.kind == 'tuning' else 'Cross-validation'} on {tables}"
    if case.kind == "training-score":
        return f"Score on {rows}, seen in training"
    title = f"{'Score on' if case.evaluation.scores else 'Predictions for'} {rows}"
    return f"{title}, after a {split_name(case.split)}" if case.split else title
