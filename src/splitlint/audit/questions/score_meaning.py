"""One sentence on what a score estimates, and what it does not."""

from __future__ import annotations

from splitlint.analysis.confidence import is_firm
from splitlint.analysis.coverage import Loss
from splitlint.analysis.queries.targets import shown
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import listed, new_ones, source_name
from splitlint.audit.questions.final_assessment import deciding
from splitlint.audit.questions.split import is_followed, is_in_time
from splitlint.audit.records import Answer, Point, Verdict, worst

# By prefix of the rule's code; the longest decides. A wrong order or unit changes what the score
# estimates, and does not spoil it for that.
_SPOILERS = {
    "SPL1": "a learned step saw the scored rows",
    "SPL104": "a step is fitted again on the scored rows",
    "SPL2": "the model saw the scored rows or rows made from them",
    "SPL204": "the scored rows were resampled",
    "SPL304": "a feature reads later rows",
    "SPL305": "training labels reach into the scored period",
    "SPL306": "a feature sums up a time that had not passed",
    "SPL307": "a position earns the return that decided it",
    "SPL5": "the scored rows also decide a choice",
    "SPL506": "unsteady candidates are favoured",
    "SPL6": "a feature gives the answer away",
    "SPL603": "a feature is not known in time",
}
_DOUBTS = {
    "split": "the split",
    "learned-steps": "the learned steps",
    "final-assessment": "the use of these rows",
}


NOT_FOLLOWED = "What it estimates is unknown, as its rows or its training were not followed."


def meaning(case: AuditCase, answers: list[Answer]) -> Point:
    verdict = worst(answer.verdict for answer in answers)
    causes = (p for answer in answers for p in answer.points if p.verdict == verdict)
    return Point(verdict, _text(case, answers, verdict), remedy=next(causes).remedy)


def _text(case: AuditCase, answers: list[Answer], verdict: Verdict) -> str:
    if verdict == "unknown" and case.remedy_for(Loss.CALLER, Loss.TRAINING, Loss.SOURCE):
        return NOT_FOLLOWED
    if case.assessment and not case.assessment.is_held_out:
        text = "Measures the fit to rows that the model was trained on, at least in part; says "
        return f"{text}nothing about unseen rows."
    population, limits = _scope(case)
    codes = (each.code for each in case.faults("SPL") if each.verdict == "leaking")
    spoilers = [why for code in codes if (why := _SPOILERS.get(code) or _SPOILERS.get(code[:4]))]
    doubts = [_DOUBTS[each.question] for each in answers[1:] if each.verdict == "unknown"]
    subject = "performance" if case.scores else "performance, if it is scored,"
    if spoilers:
        text = f"Not a fair estimate of {subject} on {population}, as {listed(spoilers)}"
    elif verdict == "leaking":
        text = f"At best estimates {subject} on {population}, which is not the target"
    elif deciding(case):
        text = f"Serves to choose among candidates on {population}, and flatters the winner"
    elif doubts:
        text = f"May estimate {subject} on {population}, subject to doubts about {listed(doubts)}"
    elif verdict == "unknown":
        text = f"Estimates {subject} on {population}, provided that the target is as assumed"
    else:
        text = f"Estimates {subject} on {population}"
    return f"{text}; says nothing about {listed(limits, 'or')}." if limits else f"{text}."


def _scope(case: AuditCase) -> tuple[str, list[str]]:
    """The rows that the score stands for, and those that it does not."""
    split, entity = case.split, case.entity
    table = listed(map(source_name, case.rows.sources))
    if split is None or not is_followed(split):
        return f"rows of {table}", []
    is_later, is_grouped = is_in_time(case), case.group is not None
    columns = case.study.task.entity_columns or ((entity.column,) if entity else ())
    if is_grouped:
        population = f"{new_ones(case.group)} like those in {table}"
        population += ", at later dates" if is_later else ""
    elif is_later:
        population = f"later rows of {table}"
    elif split.by_chance:
        population = f"random rows of {table}"
    elif split.kind == "mask":
        population = f"the rows of {table} that meet a condition"
    else:
        population = f"a run of rows of {table}, which need not be the latest"
    if entity and entity.column and is_firm(entity) and split.by_chance and not is_grouped:
        population += f" whose {shown(entity.column)} was already seen"
    limits = [] if is_grouped else [new_ones(*columns)]
    return population, limits if is_later else [*limits, "later dates"]
