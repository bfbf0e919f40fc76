"""Splits that are right or wrong by a task that is not declared, and is only hinted at."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from splitlint.analysis.assessments import Study
from splitlint.analysis.confidence import is_firm, lacks_only_signs
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.base.task import Population, Task
from splitlint.domain.evidence import Evidence
from splitlint.domain.sites import Site

_OF_RANDOM_SPLITS = ("SPL301", "SPL302", "SPL401")
_SUBJECTS = ("time", "entity")


class Aim(NamedTuple):
    text: str
    task: Task  # What to declare. Its other fields are left as they are.
    leaks: bool  # Whether the split is then a finding.


class Question(NamedTuple):
    about: Literal["time", "entity"]
    site: Site  # Of the split.
    column: str  # "" where the sign names none.
    evidence: tuple[Evidence, ...]
    text: str
    answers: tuple[Aim, ...]


def open_questions(found: list[Diagnosis], study: Study) -> list[Question]:
    """At most one about time and one about entities for each split that has no finding."""
    task = study.task
    if task.predicts or task.time_column or task.entity_columns:
        return []
    found = [each for each in found if each.code in _OF_RANDOM_SPLITS]
    reported = {each.site.node for each in found if is_firm(each.grounds)}
    hints: dict[object, dict[str, Diagnosis]] = {}
    for each in found:
        if each.site.node not in reported and lacks_only_signs(each.grounds):
            hints.setdefault(each.site.node, {}).setdefault(each.evidence[0].about, each)
    return [question for own in hints.values() for question in _about_one_split(own)]


def _about_one_split(hints: dict[str, Diagnosis]) -> Iterable[Question]:
    time, entity = (hints[about].cause.column if about in hints else "" for about in _SUBJECTS)
    later = f"later values of `{time}`" if time else "later rows"
    new = f"new values of `{entity}`" if entity else "new people or things"

    def answer(text: str, *predicts: Population) -> Aim:
        task = Task(
            predicts,
            time if time and "future" in predicts else None,
            (entity,) if entity and "new-entities" in predicts else (),
        )
        return Aim(text, task, leaks="same-population" not in predicts)

    future = answer(f"It is for {later}", "future")
    unseen = answer(f"It is for {new}, and each has several rows here", "new-entities")
    both = answer(f"It is for {new}, at {later}", "future", "new-entities")
    same = answer("It is for more rows like these, so a random split is right", "same-population")
    answers = (future, unseen, both) if len(hints) > 1 else (future if "time" in hints else unseen,)
    for each in hints.values():
        about = each.evidence[0].about
        text = f"is the model for {later}?"
        if about == "entity":
            text = f"is the model for {new}, and does one of them have several rows?"
        yield Question(about, each.site, each.cause.column, each.evidence, text, (*answers, same))
