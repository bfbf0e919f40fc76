"""Gathers the scores whose answers agree, so that twenty models on one split are told once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import get_args

from splitlint.audit.display_names import listed, source_name, split_name
from splitlint.audit.questions.answers import Judged
from splitlint.audit.questions.score_meaning import NOT_FOLLOWED
from splitlint.audit.records import VERDICTS, Answer, Design, ModelUse, ModelUseKind, Point
from splitlint.base.findings import Location


def gathered(judged: Iterable[Judged]) -> list[list[Judged]]:
    """The worst first, and among those the final scores."""
    groups: dict[Hashable, list[Judged]] = {}
    for each in judged:
        verdicts = tuple(answer.verdict for answer in each.answers)
        groups.setdefault((each.case.kind, verdicts, _shared(each)), []).append(each)
    return sorted(groups.values(), key=_importance)


def _shared(judged: Judged) -> Hashable:
    """The leaks that spoil a score, or else its design as far as that is known."""
    case, meaning = judged.case, judged.meaning
    if meaning.verdict == "leaking":
        remedies = (point.remedy for point in case.faults("SPL"))
        return frozenset(each.identity for each in remedies if each and each.kind == "fix")
    return None if meaning.text == NOT_FOLLOWED else (case.shape(case.rows), meaning.text)


def _importance(group: list[Judged]) -> tuple[int, int]:
    first = group[0]
    return -VERDICTS.index(first.meaning.verdict), get_args(ModelUseKind).index(first.case.kind)


def design_of(group: list[Judged]) -> Design:
    answers = []
    for index, (question, _) in enumerate(group[0].answers):
        points = merged((j.case.use.model, p) for j in group for p in j.answers[index].points)
        answers.append(Answer(question, points))
    meanings = {each.meaning.text: each.meaning for each in group}
    answers.append(Answer("meaning", tuple(meanings.values())))
    return Design(_title(group), distinct_uses(each.use for each in group), tuple(answers))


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


def distinct_uses(found: Iterable[ModelUse]) -> tuple[ModelUse, ...]:
    uses: dict[Hashable, ModelUse] = {}
    for use in found:
        known = uses.get(key := (use.identity, use.calls), use)
        uses[key] = known._replace(
            metrics=tuple(dict.fromkeys(known.metrics + use.metrics)),
            codes=tuple(sorted({*known.codes, *use.codes})),
            obstacles=tuple(dict.fromkeys(known.obstacles + use.obstacles)),
        )
    return tuple(uses.values())


def _title(group: list[Judged]) -> str:
    case = group[0].case
    rows = listed(each.case.use.rows for each in group)
    if case.kind in ("cross-validation", "tuning"):
        tables = listed(source_name(source) for each in group for source in each.case.rows.sources)
        return f"{'Search' if case.kind == 'tuning' else 'Cross-validation'} on {tables}"
    if case.kind == "training-score":
        return f"Score on {rows}, seen in training"
    title = f"{'Predictions for' if case.kind == 'predictions' else 'Score on'} {rows}"
    splits = listed(split_name(each.case.split) for each in group if each.case.split)
    return f"{title} ({splits})" if splits else title
