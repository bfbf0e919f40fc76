"""How often the held-out rows are scored, and whether a choice depends on them."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.audit.cases import Case
from splitlint.audit.naming import at, rows_name
from splitlint.audit.records import Point
from splitlint.flow.relations import relation
from splitlint.flow.trace import Choice, Evaluation
from splitlint.output.text import counted
from splitlint.rules.study import Assessment, Study

CHOICES = {
    "best": "picks the best",
    "threshold": "picks a threshold",
    "objective": "tunes settings",
    "search": "picks settings",
    "calibration": "calibrates",
    "stopping": "steers training",
}


def _choices(study: Study) -> list[Choice]:
    return study.trace.all(Choice)


def _holdout_scores(study: Study) -> list[Evaluation]:
    others = {
        each.evaluation
        for each in study.assessments
        if not each.is_held_out or (each.split and each.split.is_fold)
    }
    return [each for each in study.evaluations if each.scores and each not in others]


def _final_scores(study: Study) -> list[Assessment]:
    return [each for each in study.held_out if each.is_scored and not each.only_tunes]


def deciding(case: Case) -> list[Choice]:
    """The choices that this score goes into."""
    return [
        choice
        for choice in case.study.ask(_choices)
        if any(score.evaluation is case.evaluation for score in choice.scores)
    ]


def assessment_points(case: Case) -> Iterator[Point]:
    faults = case.faults("SPL5")
    if case.kind == "training-score":
        yield Point("unknown", "No rows are held out for this score.")
    elif not case.evaluation.scores:
        text = "No score of these predictions was found, so what is done with them is unknown."
        yield Point("unknown", text, at(case.evaluation.site))
    elif case.kind == "holdout":
        yield _holdout_use(case, bool(faults))
    choices = deciding(case)
    if not any(each.code != "SPL506" for each in faults) and case.evaluation.scores:
        yield from (_choice(case, choice) for choice in choices)
        if not choices and case.kind != "training-score":
            yield from _earlier_choices(case)
    yield from faults


def _may_reuse(other: Evaluation, case: Case) -> bool:
    between = relation(other.rows, case.rows)
    is_elsewhere = other.site != case.evaluation.site  # Not just the next turn of a backtest.
    is_related = not set(other.rows.sources).isdisjoint(case.rows.sources)
    return between == "overlapping" or (between == "unknown" and is_elsewhere and is_related)


def _holdout_use(case: Case, is_at_fault: bool) -> Point:
    uses = [each for each in case.study.ask(_holdout_scores) if _may_reuse(each, case)]
    sites = list(dict.fromkeys(each.site for each in uses))
    trainings = {(each.model, each.trainings[-1:]) for each in uses}
    in_loop = ", in a loop" if len(uses) > len(sites) else ""
    text = f"The holdout is scored at {counted(len(sites), 'place')}{in_loop}"
    if len(trainings) <= 1:
        return Point("sound", f"{text}, for one fitted model.", at(*sites))
    text = f"{text}, for several fitted models; picking among them spends it."
    if not is_at_fault and (later := _assessed_afterwards(case, case.evaluation.when)):
        return Point("sound", f"{text} {later}", at(*sites))
    return Point("unknown", text, at(*sites))


def _choice(case: Case, choice: Choice) -> Point:
    text = f"This score {CHOICES[choice.how]}, so it flatters what is chosen."
    if later := _assessed_afterwards(case, choice.when):
        return Point("sound", f"{text} {later}", at(choice.site))
    return Point("unknown", f"{text} No untouched rows were seen to assess that.", at(choice.site))


def _assessed_afterwards(case: Case, when: int) -> str:
    for other in case.study.ask(_final_scores):
        is_other_turn = other.evaluation.site == case.evaluation.site
        if other.evaluation.when > when and not is_other_turn:
            if relation(other.rows, case.rows) == "apart":
                return f"The result is then scored on {rows_name(other.rows)}."
    return ""


def _earlier_choices(case: Case) -> Iterator[Point]:
    """Choices whose outcome went into this model, and which may have used its rows."""
    settings = case.training.settings if case.training else ()
    doubtful = [
        choice
        for choice in case.study.ask(_choices)
        if choice in settings
        and any(relation(s.evaluation.rows, case.rows) != "apart" for s in choice.scores)
    ]
    if case.training is None:
        yield Point("unknown", "The model may have been chosen elsewhere by these rows.")
    elif doubtful:
        text = "The model's settings were chosen on rows that may include these."
        yield Point("unknown", text, at(*(choice.site for choice in doubtful)))
    else:
        yield Point("sound", "No choice in the code depends on this score.")
