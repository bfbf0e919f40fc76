"""How often the held-out rows are scored, and whether a choice depends on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from splitlint.analysis.assessments import Study
from splitlint.analysis.coverage import Loss
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at, rows_name
from splitlint.audit.records import Point, Remedy
from splitlint.audit.remedies import by_hand
from splitlint.domain.events import Choice, Evaluation, in_order
from splitlint.domain.facts import NO_FACTS
from splitlint.domain.row_relations import relation
from splitlint.domain.rows import Rows
from splitlint.output.text import counted

CHOICES = {
    "best": "picks the best",
    "threshold": "picks a threshold",
    "objective": "tunes settings",
    "search": "picks settings",
    "calibration": "calibrates",
    "stopping": "steers training",
}
_HOLD_OUT = by_hand("Score the model on rows that it was not trained on.")
_SCORE_ONCE = by_hand("If a model is picked by these scores, score it once more on untouched rows.")
_ASSESS = by_hand("Score what is chosen on untouched rows, and report that score.")
_FIND_SCORE = by_hand("Check by hand that these predictions decide nothing, or score them here.")


class _Ledger:
    """A study's scores and choices, indexed so that many models do not cost their square."""

    def __init__(self, study: Study) -> None:
        self.choices: dict[Evaluation, dict[Choice, None]] = defaultdict(dict)
        for choice in study.trace.all(Choice):
            for score in choice.scores:
                self.choices[score.evaluation][choice] = None
        self.last_scores = {
            each.rows: each.evaluation
            for each in study.held_out
            if each.is_scored and not each.only_tunes
        }
        self._holdouts: dict[Rows, list[Evaluation]] = defaultdict(list)
        for each in study.evaluations:
            known = study.of.get(each)
            is_fold = known and known.split and known.split.is_fold
            if study.uses.scores(each) and not is_fold and (known is None or known.is_held_out):
                self._holdouts[each.rows].append(each)
        self.usage = cache(self._usage)

    def _usage(self, rows: Rows) -> Point:
        own_sites = {each.site for each in self._holdouts[rows]}
        uses = []
        for other, evaluations in self._holdouts.items():
            between = relation(other, rows)
            if between == "overlapping":
                uses += evaluations
            elif between == "unknown" and not set(other.sources).isdisjoint(rows.sources):
                # At the same site it is just the next turn of a backtest.
                uses += [each for each in evaluations if each.site not in own_sites]
        sites = dict.fromkeys(each.site for each in uses)
        in_loop = ", in a loop" if len(uses) > len(sites) else ""
        text = f"The holdout is scored at {counted(len(sites), 'place')}{in_loop}"
        if len({(each.model, each.trainings[-1:]) for each in uses}) == 1:
            return Point("sound", f"{text}, for one fitted model.", at(*sites))
        if len({each.model for each in uses}) == 1 and all(each.trainings for each in uses):
            return Point("sound", f"{text}, for one model as it is trained.", at(*sites))
        text += ", for several fitted models; picking among them spends it."
        return Point("unknown", text, at(*sites), remedy=_SCORE_ONCE)


def deciding(case: AuditCase) -> list[Choice]:
    """The choices that this score goes into."""
    return list(case.study.ask(_Ledger).choices[case.evaluation])


def assessment_points(case: AuditCase) -> Iterator[Point]:
    faults = case.faults("SPL5")
    if case.kind == "training-score":
        yield Point(
            "unknown", "No rows are held out for this score.", remedy=_first_fix(case) or _HOLD_OUT
        )
    elif case.evaluation.occasion == "presumed":
        text = "These rows are only prepared here, so how they are scored is unknown."
        yield Point("unknown", text, at(case.evaluation.site), remedy=case.remedy_for(Loss.SCORE))
    elif not case.scores:
        text = "No score of these predictions was found, so what is done with them is unknown."
        yield Point("unknown", text, at(case.evaluation.site), remedy=_FIND_SCORE)
    elif case.kind == "holdout":
        yield _holdout_use(case, bool(faults))
    choices = deciding(case)
    if not any(each.code != "SPL506" for each in faults) and case.scores:
        yield from (_choice(case, choice) for choice in choices)
        if not choices and case.kind != "training-score":
            yield from _earlier_choices(case)
    yield from faults


def _first_fix(case: AuditCase) -> Remedy | None:
    return next((point.remedy for point in case.faults("SPL2")), None)


def _holdout_use(case: AuditCase, is_at_fault: bool) -> Point:
    point = case.study.ask(_Ledger).usage(case.rows)
    if point.verdict == "unknown" and not is_at_fault:
        if later := _assessed_afterwards(case, case.evaluation.when):
            return point._replace(verdict="sound", text=f"{point.text} {later}", remedy=None)
    if point.verdict == "unknown" and is_at_fault:
        return point._replace(remedy=case.faults("SPL5")[0].remedy)
    return point


def _choice(case: AuditCase, choice: Choice) -> Point:
    text = f"This score {CHOICES[choice.how]}, so it flatters what is chosen."
    if later := _assessed_afterwards(case, choice.when):
        return Point("sound", f"{text} {later}", at(choice.site))
    text += " No untouched rows were seen to assess that."
    return Point("unknown", text, at(choice.site), remedy=_ASSESS)


def _assessed_afterwards(case: AuditCase, when: int) -> str:
    ledger, decides = case.study.ask(_Ledger), deciding(case)
    for other in ledger.last_scores.values():
        # `if valid > best: best, result = valid, test` scores both before it chooses.
        is_alongside = not set(other.loops).isdisjoint(case.evaluation.loops)
        is_later = other.when > when or (is_alongside and not ledger.choices[other] and decides)
        if is_later and other.site != case.evaluation.site:
            if relation(other.rows, case.rows) == "apart":
                return f"The result is then scored on {rows_name(other.rows)}."
    return ""


def _earlier_choices(case: AuditCase) -> Iterator[Point]:
    """Choices whose outcome went into this model, and which may have used its rows."""
    settings = case.training.settings if case.training else NO_FACTS
    doubtful = [
        choice
        for choice in in_order(Choice, settings)
        if any(relation(s.evaluation.rows, case.rows) != "apart" for s in choice.scores)
    ]
    if case.training is None:
        yield case.unknown("The model may have been chosen elsewhere by these rows.", _ASSESS)
    elif doubtful:
        text = "The model's settings were chosen on rows that may include these."
        yield case.unknown(text, _ASSESS, *(choice.site for choice in doubtful))
    else:
        yield Point("sound", "No choice in the code depends on this score.")
