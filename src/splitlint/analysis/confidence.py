"""Turns a finding's signs and doubts into its confidence, by `rules/confidence.toml`."""

from __future__ import annotations

from functools import cache
from typing import Any

import tomli

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Diagnosis, Grounds
from splitlint.base.findings import CONFIDENCES, Confidence
from splitlint.base.knowledge import KNOWLEDGE
from splitlint.domain.doubts import Doubt, Reason, has_reason
from splitlint.domain.events import Event
from splitlint.domain.evidence import EntitySign, Evidence, FlowSign, Sign, TimeSign
from splitlint.domain.guards import Guard
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.rows import Split
from splitlint.hints.callee_names import is_test_file

_SECTIONS = {FlowSign: "flow", TimeSign: "time", EntitySign: "entity", Reason: "doubt"}


@cache
def _table() -> dict[str, Any]:
    return tomli.loads((KNOWLEDGE / "confidence.toml").read_text("utf-8"))


@cache
def _entry(key: Sign | Reason) -> dict[str, Any]:
    return dict(_table()[_SECTIONS[type(key)]][key.value])


def confidence_of(grounds: Grounds) -> Confidence:
    return _confidence(grounds.signs, frozenset(each.reason for each in grounds.doubts))


@cache
def _confidence(signs: tuple[Sign, ...], reasons: frozenset[Reason]) -> Confidence:
    by_basis: dict[object, int] = {}
    for sign in signs:
        basis = _entry(sign).get("basis", sign)
        by_basis[basis] = max(by_basis.get(basis, 0), _entry(sign)["strength"])
    guesses = {reason.value for reason in reasons if _entry(reason).get("guess")}
    if not any(_bears(sign, guesses) for sign in signs):
        return "low"
    points, needed = sum(by_basis.values()), _table()["points"]
    earned = [each for each in CONFIDENCES if points >= needed.get(each, 0)][-1]
    limits: list[Confidence] = [_entry(reason).get("at-most", earned) for reason in reasons]
    return min([earned, *limits], key=CONFIDENCES.index)


def _bears(sign: Sign, guesses: set[str]) -> bool:
    count = len(guesses.difference(_entry(sign).get("despite", ())))
    return bool(count <= _entry(sign).get("bears", count))


def rank(found: Grounds | Evidence) -> int:
    """Higher for what is surer."""
    grounds = Grounds.of(found) if isinstance(found, Evidence) else found
    return CONFIDENCES.index(confidence_of(grounds))


def is_firm(found: Grounds | Evidence | None) -> bool:
    """Whether it is enough for a finding that is shown by default."""
    return found is not None and rank(found) > 0


def lacks_only_signs(grounds: Grounds) -> bool:
    """Whether it is low for want of evidence, and a declared task would make it a finding."""
    return not is_firm(grounds) and is_firm(grounds._replace(signs=(TimeSign.DECLARED,)))


def sentence(said: Doubt | Sign) -> str:
    """A doubt or a sign in plain words."""
    if isinstance(said, Sign):
        return str(_entry(said)["says"])
    subject = said.subject if said.reason.is_limit else f"`{said.subject}`"
    return str(_entry(said.reason)["says"].format(subject=subject if said.subject else "this"))


def weighed(found: list[Diagnosis], study: Study) -> list[Diagnosis]:
    blamed = {
        _making(each.cause.culprit)
        for each in found
        if isinstance(each.cause.culprit, Split) and is_firm(each.grounds)
    }

    def is_sound(split: Split) -> bool:
        is_guess = split.kind == "mask" and split.data.rows.pieces[0].source.guessed
        return _making(split) not in blamed and not (is_guess and not split.by_time)

    sound = [e.evaluation for e in study.held_out if e.split and is_sound(e.split)]
    preferred = {each.guard for each in sound}

    def is_fallback(guard: Guard) -> bool:
        """`GroupKFold() if groups is not None else KFold()` is meant to take its first arm."""
        return any(not e.agrees(guard) and e.surprises < guard.surprises for e in preferred)

    def on_path(each: Diagnosis, one: Assessment) -> Grounds:
        site, grounds = one.evaluation.site, each.grounds.with_doubts(one.doubts)
        if has_reason(Reason.UNIT_TEST, one.evaluation.doubts) and _is_made_up_there(each, one):
            grounds = grounds.doubted(Reason.MADE_UP_ROWS, site)
        guard = one.guard_of(each.cause.culprit)
        grounds = grounds.doubted(Reason.OPTION_OFF, each.site, when=guard.changed_options)
        if isinstance(each.cause.culprit, Split):
            grounds = grounds.doubted(Reason.NOT_SCORED, site, when=_is_unjudged(one))
            grounds = grounds.doubted(Reason.FALLBACK, each.site, when=is_fallback(guard))
        return grounds

    def settled(each: Diagnosis) -> Diagnosis:
        paths = (on_path(each, one) for one in dict.fromkeys(each.cause.spoiled))
        grounds = max(paths, key=rank, default=each.grounds)
        if isinstance(each.cause.culprit, Event):
            grounds = grounds.with_doubts(each.cause.culprit.doubts)
        return each._replace(grounds=grounds, confidence=confidence_of(grounds))

    return list(map(settled, found))


def _making(split: Split) -> object:
    return split.site.node, split.splitter and split.splitter.node


def _is_made_up_there(found: Diagnosis, assessment: Assessment) -> bool:
    """A unit test may hand over one table twice, but a split that it runs is the product's."""
    split = assessment.split
    return is_test_file(found.site.file.path) or split is None or not split.by_chance


def _is_unjudged(assessment: Assessment) -> bool:
    """No split is sure to harm a score, where nothing shows that there is one."""
    return not (assessment.is_scored or assessment.is_fold or purpose_of(assessment.rows) == "test")
