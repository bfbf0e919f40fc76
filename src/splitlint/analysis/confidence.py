"""Doubts that lower the confidence of a finding, whichever rule made it."""

from __future__ import annotations

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.domain.doubts import Reason, has_reason
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.rows import Split
from splitlint.hints.words import is_test_file


def weighed(found: list[Diagnosis], usual: Study) -> list[Diagnosis]:
    """`usual` is the run that takes the first arm of every undecided branch."""
    blamed = {
        _making(each.cause.culprit)
        for each in found
        if isinstance(each.cause.culprit, Split) and each.confidence != "low"
    }
    sound = [e for e in usual.held_out if e.split and _making(e.split) not in blamed]
    rivals = {each.evaluation.site.node for each in sound}
    preferred = {asked for each in sound for asked, holds in each.evaluation.conditions if holds}

    def is_fallback(assessment: Assessment) -> bool:
        """A split that is made only where a sound one cannot be may never run."""
        evaluation = assessment.evaluation
        if evaluation not in usual.of and evaluation.site.node in rivals:
            return True
        return any(not holds and asked in preferred for asked, holds in evaluation.conditions)

    def is_doubtful(each: Diagnosis) -> bool:
        is_of_split, spoiled = isinstance(each.cause.culprit, Split), each.cause.spoiled
        return bool(spoiled) and all(
            one.may_only_predict
            or (
                has_reason(Reason.UNIT_TEST, one.evaluation.doubts) and _is_made_up_there(each, one)
            )
            or one.guesses > each.most_guesses
            or (is_of_split and (_is_unjudged(one) or is_fallback(one)))
            for one in spoiled
        )

    return [each._replace(confidence="low") if is_doubtful(each) else each for each in found]


def _making(split: Split) -> object:
    return split.site.node, split.splitter and split.splitter.node


def _is_made_up_there(found: Diagnosis, assessment: Assessment) -> bool:
    """A unit test may hand over one table twice, but a split that it runs is the product's."""
    split = assessment.split
    return is_test_file(found.site.file.path) or split is None or not split.by_chance


def _is_unjudged(assessment: Assessment) -> bool:
    """No split is sure to harm a score, where nothing shows that there is one."""
    return not (assessment.is_scored or assessment.is_fold or purpose_of(assessment.rows) == "test")
