"""How much harm a finding does. No rule decides that."""

from __future__ import annotations

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.confidence import is_firm
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.learned_steps import saw_labels
from splitlint.analysis.queries.time_order import timed
from splitlint.analysis.wording import model_of
from splitlint.base.catalog import all_rules
from splitlint.domain.doubts import Reason, has_reason
from splitlint.domain.events import Choice, Learn
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import of_type
from splitlint.domain.rows import Split
from splitlint.domain.table import Copies
from splitlint.hints.callee_names import is_rescaler, is_tree_model

# These mislead a reader, or risk a leak, and give the model nothing of the held-out labels.
_ALWAYS_MILD = ("SPL105", "SPL203", "SPL204", "SPL305", "SPL504", "SPL505", "SPL506")
_ONLY_GUIDE = (Reason.ONLY_WATCHED, Reason.MAY_BE_VALIDATION)


def graded(found: Diagnosis, study: Study) -> Diagnosis:
    """With its severity, and with a word in its message if it cannot move the score."""
    if _only_rescales_for_trees(found):
        first = found.cause.spoiled[0]
        is_wrapped = first.training.site == first.evaluation.site  # `cross_val_score(forest, ...)`
        model = f"`{first.training.name}`" if is_wrapped else model_of(first)
        harmless = f"rescaling alone cannot move the score of a tree model such as {model}"
        return found._replace(severity="warning", message=f"{found.message}, though {harmless}")
    return found._replace(severity="error" if _is_harmful(found, study) else "warning")


def _is_harmful(found: Diagnosis, study: Study) -> bool:
    culprit, spoiled = found.cause.culprit, found.cause.spoiled
    if FlowSign.SPELLED_OUT_ALIAS in found.grounds.signs:
        return True  # The test set is the training set.
    if found.code in _ALWAYS_MILD or any(has_reason(r, found.grounds.doubts) for r in _ONLY_GUIDE):
        return False
    if isinstance(culprit, Choice):
        if culprit.how == "stopping":  # One number is picked, unless the best checkpoint is kept.
            return culprit.keeps == "file"
        # `cross_val_score(search.best_estimator_, X, y)` only fails to nest its folds.
        return not (culprit.how == "search" and spoiled and all(each.is_fold for each in spoiled))
    if all_rules()[found.code].family == "preprocessing":
        steps = of_type(Learn, (each.culprit for each in (found.cause, *found.cause.accomplices)))
        if any(saw_labels(step, each) for step in steps for each in spoiled):
            return not (_only_tune(spoiled) and _has_clean_score(study, spoiled))
        return found.code != "SPL104" and any(_level_drifts(study, each) for each in spoiled)
    return not (isinstance(culprit, Split | Copies) and _only_tune(spoiled))


def _only_tune(spoiled: tuple[Assessment, ...]) -> bool:
    return all(each.only_tunes for each in spoiled)


def _has_clean_score(study: Study, spoiled: tuple[Assessment, ...]) -> bool:
    return any(e.is_scored and not e.only_tunes and e not in spoiled for e in study.held_out)


def _level_drifts(study: Study, assessment: Assessment) -> bool:
    """Whether these are the later rows of a series, whose level the earlier ones do not show."""
    split = assessment.split
    if split is None or split.by_chance or assessment.only_tunes:
        return False
    return is_firm(study.ask(timed).get(assessment))


def _only_rescales_for_trees(found: Diagnosis) -> bool:
    """A tree cuts each column at a value, so it fares the same in any units."""
    step, spoiled = found.cause.culprit, found.cause.spoiled
    if not isinstance(step, Learn) or step.by or found.code == "SPL104":
        return False

    def reaches_trees_unmixed(each: Assessment) -> bool:
        later = (other for other in of_type(Learn, each.trained_on) if other.when >= step.when)
        return (
            is_tree_model(each.training.name)
            and step in each.trained_on & each.given
            and not each.training.features.copies
            and all(is_rescaler(other.name) for other in later)
        )

    return bool(spoiled) and all(map(reaches_trees_unmixed, spoiled))
