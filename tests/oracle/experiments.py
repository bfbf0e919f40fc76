"""What a leak is, as experiments on a running program.

A *scoring* is one model's predictions reaching a metric. Its rows are *held out* unless they
include every row that the model was trained on. Some symptoms are read from the plain run:

- `shared rows`: a held-out row, or a copy or blend of one, is among the training rows.
- `resampled`: the held-out rows contain copies or synthetic rows.
- `never held out`: a table has scorings, but none on held-out rows.
- `dates interleave`: a training row is later than a held-out row.
- `shared entities`: one patient has rows on both sides.

Whether a sampler's copies fall on both sides is chance, so a table of classes is also run with
other, more uneven classes.

For the others only held-out rows are changed, and the program is run again:

- `training changes`: the model is trained on different values. The changed rows also get
  categories that no other row has, so a list of categories taken from all rows (SPL105) counts: it
  adds a column or shifts the codes.
- `input changes`: what the model is given for one held-out row changes with the other held-out
  rows (SPL104). The watched rows are the earliest ones where there are dates, and whole patients
  where there are patients, since a row may rightly depend on its own past or its own patient.
- `choice changes`: a different model is chosen, or has its score reported, when the labels of the
  last scoring's rows are changed. They are changed where a metric reads them, to agree with one
  candidate and contradict the rest, and they outweigh the other rows: the split stays the same,
  and a dependence on even one row shows. Folds are meant for choosing, so this is not asked where
  the last scoring is one.

Values are perturbed for the rows of each table's last scoring, and for the first other set of
held-out rows: that covers a holdout together with the folds or validation part inside it.

One leak can bring on another's symptom. Where rows are shared, dates interleave as a matter of
course; where dates interleave, a harmless lag carries held-out values into training. A symptom
is therefore *proven* only if rows free of those other causes show it, and else *confounded*.
"""

from contextlib import suppress
from enum import Enum
from typing import NamedTuple

import numpy as np
from sklearn import config_context

from oracle.recording import Run, instrumented
from oracle.tables import CLASSES, perturbed, unbalanced


class Symptom(Enum):
    SHARED_ROWS = "shared rows"
    RESAMPLED = "resampled"
    NEVER_HELD_OUT = "never held out"
    DATES_INTERLEAVE = "dates interleave"
    SHARED_ENTITIES = "shared entities"
    TRAINING_CHANGES = "training changes"
    INPUT_CHANGES = "input changes"
    CHOICE_CHANGES = "choice changes"


class Truth(NamedTuple):
    proven: frozenset[Symptom]
    confounded: frozenset[Symptom]


class Crash(NamedTuple):
    error: str


def observe(program):
    """The `Truth` about a program, or a `Crash` if it does not run."""
    proven, confounded = set(), set()
    with instrumented():
        try:
            plain = Run(program)
        except Exception as error:
            return Crash(f"{type(error).__name__}: {error}".strip().partition("\n")[0])
        with config_context(skip_parameter_validation=True):
            for table in program.tables:
                for symptoms, is_proven in _experiments(program, plain, table):
                    (proven if is_proven else confounded).update(symptoms)
    return Truth(frozenset(proven), frozenset(confounded - proven))


def _experiments(program, plain, table):
    held_out = _held_out(plain, table)
    if not held_out:
        yield {Symptom.NEVER_HELD_OUT}, True
        return
    if table.has_classes:
        with suppress(ValueError):  # Some part has too few rows of the rare class.
            for scoring in _held_out(Run(program, {table: unbalanced(table)}), table).values():
                yield from _plain_symptoms(scoring)
    first_with = {}
    for index, scoring in held_out.items():
        yield from _plain_symptoms(scoring)
        first_with.setdefault(scoring.scored.rows, index)
    last = max(held_out)
    final = first_with.pop(held_out[last].scored.rows)
    for index in [final, *list(first_with.values())[:1]]:
        scoring = held_out[index]
        free = _free_rows(scoring)
        symptoms = _changes(program, index, scoring, free)
        yield symptoms, True
        if not symptoms and free != scoring.scored.rows:
            yield _changes(program, index, scoring, scoring.scored.rows), False
    if not _is_fold(held_out[last], held_out.get(last - 1)) and _choice_changes(
        program, plain, held_out, last
    ):
        yield {Symptom.CHOICE_CHANGES}, not held_out[last].scored.rows & held_out[last].trained.rows


def _held_out(run, table):
    return {
        index: scoring
        for index, scoring in enumerate(run.scorings)
        if scoring.table == table and not scoring.scored.rows >= scoring.trained.rows
    }


def _plain_symptoms(scoring):
    trained, scored, origins = scoring.trained.rows, scoring.scored.rows, scoring.scored.origins
    is_apart = trained.isdisjoint(scored)
    if not is_apart:
        yield {Symptom.SHARED_ROWS}, True
    if sum(map(len, origins)) > len(scored):
        yield {Symptom.RESAMPLED}, is_apart
    if scoring.table.is_dated and max(r.date for r in trained) > min(r.date for r in scored):
        yield {Symptom.DATES_INTERLEAVE}, is_apart
    if scoring.table.kind == "visits" and _patients(trained) & _patients(scored):
        yield {Symptom.SHARED_ENTITIES}, is_apart


def _patients(rows):
    return {row.patient for row in rows}


def _free_rows(scoring):
    """The held-out rows that nothing in training has a reason to depend on."""
    rows = scoring.scored.rows - scoring.offered
    if not scoring.table.is_dated:
        return rows
    end = max(row.date for row in scoring.offered)
    return frozenset(row for row in rows if row.date >= end)


def _changes(program, index, before, rows):
    """The symptoms of the scoring at `index` when most of `rows` are perturbed."""
    table, symptoms = before.table, set()
    for variant in range(3):
        watched = _watched(table, before.scored.rows, variant)
        if not rows - watched:
            continue
        frames = {table: perturbed(table, rows - watched, variant)}
        try:
            after = Run(program, frames, stop_after=index).scorings[index]
        except (KeyError, ValueError):  # Even the columns depend on the held-out rows.
            return {Symptom.INPUT_CHANGES}
        if _differ(before.trained.features, after.trained.features):
            symptoms.add(Symptom.TRAINING_CHANGES)
        if _differ(_given(before, watched), _given(after, watched)):
            symptoms.add(Symptom.INPUT_CHANGES)
        if symptoms:
            break
    return symptoms


def _watched(table, rows, variant):
    """About a third of the rows, which stay as they are."""
    if variant == 2:  # None, so that the rows next to the training part change too.
        return set()
    if table.is_dated:
        dates = sorted({row.date for row in rows})
        return {row for row in rows if row.date in dates[: len(dates) // 4 + variant]}
    if table.kind == "visits":
        patients = sorted(_patients(rows))[variant::3]
        return {row for row in rows if row.patient in patients}
    return set(sorted(rows)[variant::3])


def _given(scoring, rows):
    return scoring.scored.features[[origin <= rows for origin in scoring.scored.origins]]


def _differ(before, after):
    return before.shape != after.shape or not np.allclose(before, after, equal_nan=True)


def _is_fold(scoring, previous):
    """Whether the same model has just been scored on as many other rows, which now train it."""
    return (
        previous is not None
        and previous.model == scoring.model
        and previous.scored.rows <= scoring.trained.rows
        and abs(len(previous.scored.origins) - len(scoring.scored.origins)) <= 1
    )


def _choice_changes(program, plain, held_out, last):
    rows = held_out[last].scored.rows
    # In folds a candidate is scored several times, and is known by its parameters.
    candidates = {
        index: index if scoring.scored.rows == rows else scoring.model
        for index, scoring in held_out.items()
        if scoring.scored.rows & rows
    }
    return len(candidates) > 1 and any(
        _chosen(Run(program, relabel=_favouring(favourite, candidates, rows)), last)
        != _chosen(plain, last)
        for favourite in dict.fromkeys(candidates.values())
    )


def _favouring(favourite, candidates, rows):
    def relabel(index, scoring, labels, predicted):
        if index not in candidates:
            return labels, 1
        if candidates[index] == favourite:
            changed = predicted
        elif scoring.table.has_classes:
            changed = np.where(predicted == CLASSES[0], CLASSES[1], CLASSES[0])
        else:
            changed = predicted + 1000
        is_final = [origin <= rows for origin in scoring.scored.origins]
        return np.where(is_final, changed, labels), np.where(is_final, 1000, 1)

    return relabel


def _chosen(run, last):
    """The model that is scored last, and what is printed, with each score as whose it is."""
    owners = {scoring.score: index for index, scoring in enumerate(run.scorings)}
    printed = [owners.get(each) if isinstance(each, float) else str(each) for each in run.printed]
    return run.scorings[last].model, printed
