"""Doubts that lower the confidence of a finding, whichever rule made it."""

from __future__ import annotations

from splitlint.flow.rows import Split
from splitlint.rules.diagnosis import Diagnosis
from splitlint.rules.study import Study


def weighed(found: list[Diagnosis], usual: Study) -> list[Diagnosis]:
    """`usual` is the run that takes the first arm of every undecided branch."""
    blamed = {each.site.node for each in found if each.confidence != "low"}
    sound: set[object] = {
        each.evaluation.site.node
        for each in usual.held_out
        if each.split and _is_deliberate(each.split) and each.split.site.node not in blamed
    }
    return [
        each._replace(confidence="low")
        if _is_idle(each) or _is_fallback(each, usual, sound)
        else each
        for each in found
    ]


def _is_deliberate(split: Split) -> bool:
    return split.kind != "unknown" and (split.key is not None or not split.by_chance)


def _is_idle(found: Diagnosis) -> bool:
    """No rule is sure of harm to a score, where nothing shows that there is one."""
    spoiled = found.cause.spoiled
    return bool(spoiled) and all(each.may_only_predict for each in spoiled)


def _is_fallback(found: Diagnosis, usual: Study, sound: set[object]) -> bool:
    """A split that stands in for a sound one, if that cannot be made, may never run."""
    return isinstance(found.cause.culprit, Split) and all(
        each.evaluation not in usual.of and each.evaluation.site.node in sound
        for each in found.cause.spoiled
    )
