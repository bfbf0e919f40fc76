"""Phrases and notes that several rules share, in the user's own names."""

from __future__ import annotations

import re
from collections.abc import Iterable

import libcst as cst

from splitlint.analysis.assessments import Assessment
from splitlint.analysis.diagnosis import Note
from splitlint.domain.events import Learn, Training
from splitlint.domain.row_purposes import names_of
from splitlint.domain.row_relations import distinguishing
from splitlint.domain.rows import Rows
from splitlint.domain.sites import Site
from splitlint.hints.row_names import holds_positions, purpose

_UNSEEN = ("test", "validation")
_LONGEST_QUOTE = 50


def quoted(code: str) -> str:
    """Long code loses its middle, since its last call is most often the point."""
    if len(code) > _LONGEST_QUOTE:
        calls = [match.start() for match in re.finditer(r"\.\w+\(", code)]
        last = next(
            (at for at in reversed(calls) if code[:at].count("(") == code[:at].count(")")), 0
        )
        head, tail = code[:last], code[last:]
        tail = (
            tail
            if len(tail) <= _LONGEST_QUOTE // 2
            else tail.partition("(")[0][:_LONGEST_QUOTE] + "(...)"
        )
        room = max(_LONGEST_QUOTE - len(tail), 8)
        code = (head if len(head) <= room else head[:room] + "…") + tail
    return f"`{code}`"


def called(rows: Rows, otherwise: str, used_at: Site | None = None) -> str:
    """The variable that holds these rows, quoted, and not one of the script that saved them."""
    source, parts = rows.pieces[-1]
    names = [name for name in names_of(rows) if name.isidentifier() and name != "_"]
    names = [name for name in names if name in source.names or any(name in p.names for p in parts)]
    telling = [name for name in names if purpose(name) and _is_near(name, used_at)]
    own = [name for part in parts[-1:] for name in part.names if _is_near(name, used_at)]
    return f"`{(telling or own)[0]}`" if telling or (own and own[0] != "_") else otherwise


def _is_near(name: str, site: Site | None) -> bool:
    return site is None or any(name in each.file.document.text for each in (site, *site.callers()))


def held_out(assessment: Assessment) -> str:
    """By the name that the split gave the rows, if that is telling."""
    site, part = assessment.evaluation.site, assessment.part
    names = [name for name in part.names if _is_near(name, site)] if part else []
    if assessment.is_fold and not names:
        return "the held-out fold"
    if telling := [name for name in names if name.isidentifier() and purpose(name) in _UNSEEN]:
        tables = [name for name in telling if not holds_positions(name)]
        return f"`{(tables or telling)[0]}`"
    otherwise = "the validation set" if assessment.is_watched else "the test set"
    return called(assessment.rows, "the held-out fold" if assessment.is_fold else otherwise, site)


def trained(assessment: Assessment) -> str:
    return called(assessment.training.rows, "the training set", assessment.training.site)


def subject(site: Site) -> str:
    return quoted(site.subject())


def callee(site: Site) -> str:
    """The last name of what is called here, or "" if this is no call."""
    function = site.node.func if isinstance(site.node, cst.Call) else None
    function = function.attr if isinstance(function, cst.Attribute) else function
    return function.value if isinstance(function, cst.Name) else ""


def class_of(made_at: Site, name: str) -> str:
    """As it is spelled, or else the library's `name`, as for `instantiate(config)`."""
    spelled = callee(made_at) or name
    return name if name[:1].isupper() and not spelled[:1].isupper() else spelled


def worker_of(event: Learn | Training) -> str:
    """By its variable, or by its class if it is made on the spot."""
    made_at, function = event.made_at, getattr(event.site.node, "func", None)
    if made_at and made_at.node is getattr(function, "value", None):
        return quoted(class_of(made_at, event.name))
    return subject(event.site)


def model_of(assessment: Assessment) -> str:
    """A gradient step is taken on the loss, so a network is named where it is applied."""
    training = assessment.training
    site = (training.forward_pass or training).site
    name = subject(site) if training.forward_pass else worker_of(training)
    is_formula = training.by_hand and not hasattr(site.node, "func")  # `w - rate * gradient`
    return "the model" if assessment.is_presumed or is_formula else name


def split_notes(spoiled: Iterable[Assessment], message: str) -> list[Note]:
    return [Note("split", message, each.split.site) for each in spoiled if each.split]


def taken_notes(spoiled: Iterable[Assessment]) -> list[Note]:
    """Where rows are picked by a mask or an index that was made elsewhere."""
    parts = [
        part
        for each in spoiled
        for part in (each.part, *distinguishing(each.training.rows, each.rows)[-1:])
        if part
    ]
    sites = (part.taken_at for part in parts if part.taken_at)
    return [Note("split", "rows are taken here", site) for site in sites]


def evaluate_notes(
    spoiled: Iterable[Assessment], message: str = "so this is not a score on unseen data"
) -> list[Note]:
    later = "the held-out rows go on from here, to be scored"
    return [
        Note("evaluate", later if e.is_presumed else message, e.evaluation.site) for e in spoiled
    ]


def train_notes(spoiled: Iterable[Assessment], message: str) -> list[Note]:
    return [Note("train", message, each.training.site) for each in spoiled]
