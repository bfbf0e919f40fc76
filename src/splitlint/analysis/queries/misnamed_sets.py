"""Sets that are used under another purpose than their own: the training set as `test_loader`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Note
from splitlint.domain.events import Export, Training
from splitlint.domain.row_purposes import alias_of, purpose_of
from splitlint.domain.row_relations import contains, overlap
from splitlint.domain.rows import Rows
from splitlint.domain.sites import Site
from splitlint.domain.table import Alias, Data
from splitlint.hints.row_names import Purpose, purpose
from splitlint.hints.word_lists import words

_SWITCHED_OFF = re.compile(r"\w+\s*=\s*(False|0)\b")  # `train=False`


def alias_for(data: Data, *purposes: Purpose) -> Alias | None:
    alias = alias_of(data)
    return alias if alias and purpose(alias.name) in purposes else None


def is_shown_as_test(assessment: Assessment) -> bool:
    """By the name of its score, or by the text that is printed with it."""
    said = captioned_as(assessment)
    return "test" in said and "train" not in said


def captioned_as(assessment: Assessment) -> set[Purpose | None]:
    return set(map(purpose, assessment.uses.captions(assessment.evaluation)))


def is_spelled_out(alias: Alias) -> bool:
    """`test_loader = DataLoader(train_set)` leaves no doubt that we read it rightly."""
    value = getattr(alias.site.node, "value", None)
    code = alias.site.file.code(value) if value else ""
    said = set(map(purpose, words(code))) - {None}
    return said == {"train"} and not any(map(purpose, _switched_off(code)))


def _switched_off(code: str) -> Iterator[str]:
    return (match.group() for match in _SWITCHED_OFF.finditer(code))


def idle_test_set(study: Study, assessment: Assessment) -> Site | None:
    """Where rows are named for testing that no model is given once this one is trained."""
    if _lost_both_sets(study, assessment):
        return None
    trainings = assessment.evaluation.trainings
    used = [e.rows for e in study.evaluations if e.trainings or e.when > trainings[0].when]
    used += [each.data.rows for each in study.trace.all(Export)]
    if (alias := alias_of(assessment.data)) and not is_spelled_out(alias):
        # `X_train, X_test = halves(X)` takes the name from the part of an earlier split.
        used += [
            rows
            for rows in study.trace.named_sets
            if rows.parts and alias.name in rows.parts[-1].names
        ]
    return _idle(study, ("test", "validation"), [*used, assessment.training.rows])


def _lost_both_sets(study: Study, assessment: Assessment) -> bool:
    """`[vocab.loc[word] for word in text]` has the rows of a look-up table, for either set."""
    trained = assessment.training.rows
    is_dealt = any(part.split.by_chance for part in trained.any_parts)
    is_placed = is_dealt or any(purpose(source.label) for source in trained.sources)
    return assessment.data.is_collected and not is_placed and bool(study.ask(idle_training_set))


def idle_training_set(study: Study) -> Site | None:
    """Where rows are named for training that no model is trained on."""
    return _idle(study, ("train",), [each.rows for each in study.trace.all(Training)])


def _idle(study: Study, purposes: tuple[Purpose, ...], used: list[Rows]) -> Site | None:
    distinct = set(used)
    idle = (
        named.site
        for rows, named in study.trace.named_sets.items()
        if purpose_of(rows) in purposes and not any(overlap(rows, each) for each in distinct)
    )
    return next(idle, None)


def fitted_on_test_set(study: Study, assessment: Assessment) -> Site | None:
    """`fit(X_test, y_train)` and `predict(X_test)`. Gives the site of the idle training set."""
    training = assessment.training
    if assessment.is_held_out or not training.supervised or assessment.is_presumed:
        return None
    pieces = (*training.rows.pieces, *assessment.rows.pieces)
    if any(purpose_of(Rows((piece,))) != "test" for piece in pieces):
        return None
    has_other_labels = training.labels and purpose_of(training.labels.rows) == "train"
    if not (alias_for(training.features, "train") or has_other_labels):
        return None
    return None if alias_for(assessment.data, "train") else study.ask(idle_training_set)


def notes_on_training_names(study: Study, training: Training) -> list[Note]:
    """A list of inputs is one table by the time that it is trained on, and has lost its names."""
    given = (each for each in study.trace.aliases.values() if purpose(each.name) == "train")
    sources = set(training.rows.sources)
    return [note for each in given if sources >= set(each.rows.sources) for note in _notes(each)]


def notes_on_second_names(study: Study, assessment: Assessment) -> list[Note]:
    """`X_train = load("train")` and `X_test = load("train")` are one table."""
    given = (
        each
        for each in study.trace.aliases.values()
        if purpose(each.name) == assessment.meant_for
        and contains(each.rows, assessment.rows)
        and contains(each.rows, assessment.training.rows)
    )
    return [Note("evidence", f"the training rows become `{e.name}` here", e.site) for e in given][
        :1
    ]


def alias_notes(data: Data) -> list[Note]:
    return _notes(alias_of(data))


def _notes(alias: Alias | None) -> list[Note]:
    if alias is None or (own := purpose_of(alias.rows)) is None:
        return []
    rows = "training" if own == "train" else own
    return [Note("evidence", f"the {rows} rows become `{alias.name}` here", alias.site)]
