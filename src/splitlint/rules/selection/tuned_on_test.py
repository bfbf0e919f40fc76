"""SPL502: a search, threshold or calibration uses the test rows."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.queries.choices import spent_tests
from splitlint.analysis.wording import evaluate_notes, held_out, split_notes, subject, trained
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Choice, in_order
from splitlint.domain.evidence import FlowSign
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.row_relations import overlap
from splitlint.domain.rows import TRAIN

_TUNED = {
    "objective": "the search's objective is",
    "threshold": "a threshold or setting is chosen by",
    "calibration": "the model is calibrated to",
}


def _searches_that_saw(assessment: Assessment) -> list[Choice]:
    """The choices behind a model's settings that were made in folds over its test rows."""
    return [
        choice
        for choice in in_order(Choice, assessment.training.settings)
        for rows in {score.evaluation.rows for score in choice.scores}
        if assessment.is_scored
        and choice.how != "stopping"
        and not assessment.only_tunes
        and (rows != assessment.rows or choice.how != "best")
        and any(part.split.is_fold for part in rows.parts)
        and any(
            overlap(rows.leaving(part), assessment.rows)
            for part in rows.parts[-1:]
            if not (part.split.is_fold and part.side == TRAIN)
        )
    ]


def _is_assessed_elsewhere(study: Study, choice: Choice) -> bool:
    """Whether a holdout that the search never saw scores a model with its settings."""
    tuned = (each for each in study.held_out if choice in each.training.settings)
    return any(e.is_scored and not e.is_fold and not _searches_that_saw(e) for e in tuned)


def check(study: Study) -> Iterator[Diagnosis]:
    for spent in study.ask(spent_tests):
        if tuned := _TUNED.get(spent.choice.how):
            yield spent.diagnosis(
                study,
                "SPL502",
                f"{tuned} a score on {spent.rows}, whose rows also give the final score",
                "tunes on test rows",
                f"Tune by cross-validation or on a validation part, then score {spent.rows} once.",
            )
    for choice, spoiled in by_culprit(study.held_out, _searches_that_saw):
        first = spoiled[0]
        grounds = Grounds.of(
            FlowSign.CHOSEN_ON_HELD_OUT if first.is_fold else FlowSign.CHOSEN_ON_TEST
        )
        if all(each.is_fold for each in spoiled):
            is_validation = all(purpose_of(each.rows) == "validation" for each in spoiled)
            is_validation = is_validation or _is_assessed_elsewhere(study, choice)
            grounds = grounds.doubted(Reason.MAY_BE_VALIDATION, choice.site, when=is_validation)
        yield Diagnosis(
            "SPL502",
            grounds,
            f"{subject(choice.site)} picks its settings on rows that include {held_out(first)}",
            choice.site,
            "searches on test rows too",
            "Cross-validate the search as a whole, so that each fold makes its own choice."
            if first.is_fold
            else f"Run the search on {trained(first)} alone.",
            (*split_notes(spoiled, "rows are held out here"), *evaluate_notes(spoiled)),
            Cause(choice, tuple(spoiled)),
        )
