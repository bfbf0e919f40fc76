"""Doubts that lower the confidence of a finding, whichever rule made it."""

from __future__ import annotations

from splitlint.flow.rows import Split
from splitlint.flow.values import Value
from splitlint.rules.diagnosis import Diagnosis
from splitlint.rules.study import Study


def weighed(found: list[Diagnosis], usual: Study) -> list[Diagnosis]:
    """`usual` is the run that takes the first arm of every undecided branch."""
    blamed = {each.site.node for each in found if each.confidence != "low"}
    preferred = {
        condition
        for each in usual.held_out
        if each.split and each.split.site.node not in blamed and not each.split.by_chance
        for condition, holds in each.evaluation.conditions
        if holds
    }
    return [
        each._replace(confidence="low")
        if _is_idle(each) or _is_fallback(each, usual, preferred)
        else each
        for each in found
    ]


def _is_idle(found: Diagnosis) -> bool:
    """No rule is sure of harm to a score, where nothing shows that there is one."""
    spoiled = found.cause.spoiled
    if isinstance(found.cause.culprit, Split):
        if not any(each.is_scored or each.only_tunes for each in spoiled):
            return True
    return bool(spoiled) and all(each.may_only_predict for each in spoiled)


def _is_fallback(found: Diagnosis, usual: Study, preferred: set[Value]) -> bool:
    """A split that is made only where a sound one cannot be may never run."""
    return isinstance(found.cause.culprit, Split) and all(
        each.evaluation not in usual.of
        or any(not holds and asked in preferred for asked, holds in each.evaluation.conditions)
        for each in found.cause.spoiled
    )
