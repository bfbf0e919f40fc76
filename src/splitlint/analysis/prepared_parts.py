"""Splits whose model or score is out of sight. Parts named train and test will be used as such."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple, TypeVar

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.events import Evaluation, Event, Export, Trace, Training
from splitlint.domain.row_purposes import is_named_held_out, purpose_of
from splitlint.domain.row_relations import contains, overlap, separating
from splitlint.domain.rows import TRAIN, Deal, Rows
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.domain.uses import Uses
from splitlint.hints.callee_names import is_test_file
from splitlint.hints.row_names import Purpose, holds_labels, is_about_results, purpose, stem

_Event = TypeVar("_Event", bound=Event)
_MOST_RIVALS = 12  # Of the training parts that a held-out part may belong to.
_LOSSES = (Reason.UNKNOWN_CALL, Reason.CAP)


class _Side(NamedTuple):
    export: Export
    meant_for: Purpose
    labels: Data | None

    @property
    def rows(self) -> Rows:
        return self.export.data.rows


def presumed_evaluations(trace: Trace, seen: list[Evaluation], uses: Uses) -> list[Evaluation]:
    """One for each held-out part that no evaluation in `seen` judges a trained model by."""
    judged = {e.rows: None for e in seen if e.trainings}
    found = [
        each for each in _of_exports(trace) if not any(contains(each.rows, rows) for rows in judged)
    ]
    found += _of_lost_parts(trace, [*seen, *found], uses)
    return [each for each in found if not _is_fixture(each.site)]


def _is_fixture(site: Site) -> bool:
    path = (site.callers() or [site])[0].file.path
    return is_test_file(path) or path.stem == "conftest"


def _of_exports(trace: Trace) -> Iterator[Evaluation]:
    by_outlet: dict[Hashable, list[_Side]] = {}
    for side in _sides(trace.all(Export)):
        by_outlet.setdefault(side.export.outlet, []).append(side)
    for sides in by_outlet.values():
        trains = [each for each in sides if each.meant_for == "train"]
        for held_out in (each for each in sides if each.meant_for != "train"):
            if train := _partner(held_out, trains):
                out = held_out.export
                yield _presumed(
                    train.export, train.export.data, train.labels, out, out.data, out.site
                )


def _sides(exports: list[Export]) -> Iterator[_Side]:
    """`X_train` and `y_train` are one side."""
    together: dict[object, list[Export]] = {}
    for each in exports:
        together.setdefault((each.outlet, each.guard, each.data.rows), []).append(each)
    for group in together.values():
        tables = [each for each in group if not holds_labels(each.name)]
        tables = [each for each in tables if not each.data.is_one_column] or tables
        columns = [each.data for each in group if each not in tables and each.data.name]
        for each in {each.name: each for each in reversed(tables)}.values():
            if meant_for := _purpose(each):
                labels = (column for column in columns if not each.data.may_have(column.name))
                yield _Side(each, meant_for, next(labels, None))


def _purpose(export: Export) -> Purpose | None:
    rows = export.data.rows
    if is_about_results(export.name):
        return None
    if named := purpose(export.name) or purpose_of(rows):
        return named
    last = rows.parts[-1] if rows.parts else None
    if last and isinstance(last.split, Deal):  # `return train_test_split(X, y)`
        return "train" if last.side == TRAIN else "test"
    return None


def _partner(held_out: _Side, trains: list[_Side]) -> _Side | None:
    """`test_scaled.csv` goes with `train_scaled.csv`, and else with the other part of its split."""
    out = held_out.export
    nearest = sorted(trains, key=lambda each: abs(each.export.when - out.when))[:_MOST_RIVALS]

    def fit(train: _Side) -> tuple[bool, bool]:
        is_cut_off = separating(train.rows, out.data.rows) and not overlap(
            train.rows, out.data.rows
        )
        return stem(train.export.name) == stem(out.name), bool(is_cut_off)

    # `train` may be all the labelled rows, and `valid` one part of them, unless it is resampled.
    rivals = (
        each
        for each in nearest
        if each.export.guard.agrees(out.guard)
        and (each.export.data.copies or not contains(each.rows, held_out.rows))
        and not contains(held_out.rows, each.rows)
    )
    best = max(rivals, key=fit, default=None)
    return best if best and any(fit(best)) else None


def _of_lost_parts(trace: Trace, seen: list[Evaluation], uses: Uses) -> Iterator[Evaluation]:
    """A model is trained on one part that a library dealt, and we lost sight of the other."""
    named = {part for part in trace.named_parts if is_named_held_out(part)}
    reached = {part.split.site.node for each in seen for part in each.rows.any_parts if part.side}
    # `model.score(X_train, y_train)`, where all was followed: the other part is unused, not lost.
    is_all_seen = not any(each.reason in _LOSSES for each in trace.doubts)
    scored = {t for each in seen if is_all_seen and uses.scores(each) for t in each.trainings}
    for training in (each for each in trace.all(Training) if named and each not in scored):
        for part in training.rows.parts[-2:]:
            if part.side != TRAIN or part.split.site.node in reached or not training.supervised:
                continue
            for other in (each for each in named if each == part.complement()):
                reached.add(part.split.site.node)
                features = training.features
                data = features._replace(rows=part.split.data.rows.taking(other))
                data = data._replace(copies=part.split.data.copies)
                yield _presumed(training, features, None, training, data, part.split.site)


def _presumed(
    trained: Event, features: Data, labels: Data | None, scored: Event, data: Data, site: Site
) -> Evaluation:
    model = object()
    training = _at(Training("", features, labels, model), trained)
    evaluation = Evaluation((training,), data, model, "presumed")
    event: Event = _at(evaluation, scored)
    event.site, event.guard = site, scored.guard & trained.guard
    event.doubts |= doubt(Reason.PRESUMED_SCORE, site)
    return evaluation


def _at(event: _Event, other: Event) -> _Event:
    event.site, event.when, event.loops = other.site, other.when, other.loops
    event.guard, event.doubts = other.guard, other.doubts
    return event
