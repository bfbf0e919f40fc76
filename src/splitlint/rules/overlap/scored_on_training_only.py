"""SPL203: the only score comes from rows that the model was trained on."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.queries.misnamed_sets import (
    alias_for,
    alias_notes,
    captioned_as,
    fitted_on_test_set,
    idle_test_set,
    is_shown_as_test,
    is_spelled_out,
)
from splitlint.analysis.queries.set_aside import is_blurred, offending_trainings
from splitlint.analysis.wording import evaluate_notes, model_of
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Training
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import Noise, of_type
from splitlint.domain.guards import NEVER, Guard
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.row_relations import contains, distinguishing
from splitlint.domain.rows import TRAIN, Part, Rows, Split
from splitlint.hints.row_names import Purpose, purpose


def check(study: Study) -> Iterator[Diagnosis]:
    honest = [each for each in study.held_out if each.scores]
    judged: dict[object, Guard] = {}  # The paths on which a model, or its like, has another score.
    for each in (*honest, *filter(offending_trainings, study.assessments)):
        for model in (each.training.model, each.training.made_at if each.is_held_out else None):
            if model:
                judged[model] = judged.get(model, NEVER) | each.evaluation.guard
    tested = {each.training.model for each in honest if purpose_of(each.rows) != "validation"}
    by_model: dict[object, list[Assessment]] = {}
    for each in study.assessments:
        training = each.training
        if not each.scores or each.is_held_out or not training.supervised or not _is_sure(each):
            continue
        if fitted_on_test_set(study, each):
            continue
        others = judged.get(training.model, NEVER) | judged.get(training.made_at, NEVER)
        is_only_score = not others.agrees(each.evaluation.guard)
        stands_for_test = training.model not in tested and _is_presented_as_test(each)
        if is_only_score or (stands_for_test and not offending_trainings(each)):
            by_model.setdefault(training.site.node, []).append(each)
    kinds_judged = {each.training.name for each in honest}
    trainings = set(study.trace.all(Training))
    for spoiled in by_model.values():
        first = next(filter(_is_presented_as_test, spoiled), None) or next(
            filter(_is_presented_as_held_out, spoiled), spoiled[0]
        )
        is_mislabelled = _is_presented_as_held_out(first)
        idle = idle_test_set(study, first) if is_mislabelled else None
        # After `joblib.load(path)`, the script that saved the model has scored it itself.
        is_own = first.training in trainings and not first.training.by_hand
        is_alone = is_own and first.training.name not in kinds_judged
        unused = _unused_splits(study, first.training.rows) if is_alone else []
        grounds = Grounds.of(FlowSign.UNUSED_PART if unused else FlowSign.RISKY_PRACTICE)
        if is_mislabelled:
            grounds = _mislabelled(first, has_spare_rows=bool(unused or idle))
        model = model_of(first)
        claim = "test" if _is_presented_as_test(first) else "validation"
        which = (
            f"the rows behind the {claim} score of"
            if is_mislabelled
            else "the only rows that score"
        )
        extent = "are" if contains(first.training.rows.whole, first.rows) else "include"
        yield Diagnosis(
            "SPL203",
            grounds,
            f"{which} {model} {extent} those that it was trained on",
            first.evaluation.site,
            "scores on training rows",
            f"Score {model} on rows that were held out, or cross-validate it.",
            (
                Note("train", "trained on the same rows", first.training.site),
                *alias_notes(first.data),
                *alias_notes(first.training.features),
                *([Note("evidence", "these rows are never scored", idle)] if idle else []),
                *(Note("split", "the other part is never used", s.site) for s in unused),
                *evaluate_notes(spoiled),
            ),
            Cause(first.training, tuple(spoiled)),
        )


def _mislabelled(assessment: Assessment, *, has_spare_rows: bool) -> Grounds:
    training, site = assessment.training, assessment.evaluation.site
    alias = alias_for(assessment.data, "test", "validation")
    is_plain = alias is not None and purpose(alias.name) == "test" and is_spelled_out(alias)
    found = {
        FlowSign.CALLED_A_TEST_SCORE: is_shown_as_test(assessment),
        FlowSign.SPELLED_OUT_ALIAS: is_plain,
        FlowSign.HELD_OUT_ALIAS: alias is not None,
        FlowSign.IDLE_SET: has_spare_rows,
    }
    # `test_acc = score(load(cfg))` has the training rows only if we read `load` rightly.
    is_unplaced = training.by_hand or any(each.guessed for each in assessment.rows.sources)
    is_in_doubt = (
        assessment.data.is_collected
        or is_blurred(assessment, training)
        or (is_unplaced and not assessment.rows.whole.parts)
    )
    return (
        Grounds.of(*(sign for sign, holds in found.items() if holds))
        .doubted(Reason.NAME_MATCH, site)
        .doubted(Reason.MAY_DIFFER, site, when=is_in_doubt and not (has_spare_rows or is_plain))
    )


def _unused_splits(study: Study, trained: Rows) -> list[Split]:
    """The last split that set rows aside from these, if no model is given those rows."""
    named = study.trace.named_parts
    halves = [part for part in trained.parts if _leaves_a_part(part, named)][-1:]
    given = [part for each in study.evaluations for part in each.rows.parts if part.side != TRAIN]
    given += study.trace.saved_parts  # Another script may score those.
    return [
        half.split
        for half in halves
        if not any(part.split.axis == half.split.axis and part != half for part in given)
    ]


def _leaves_a_part(part: Part, named: list[Part]) -> bool:
    split = part.split
    is_mask = bool(of_type(Noise, split.data.facts))
    if split.by_chance and part.side == TRAIN and not split.is_draw and not is_mask:
        return True
    # `df[:1000]` may be all that is wanted, unless `df[1000:]` is kept too.
    others = [each for each in named if each.split.axis == split.axis and each != part]
    is_cut = split.kind == "position" or split.by_time or split.by_chance
    return any(
        (is_cut and each == part.complement()) or "test" in map(purpose, each.names)
        for each in others
    )


def _is_sure(assessment: Assessment) -> bool:
    """Rows picked in a way that we could not follow may be just those that training left out."""
    trained, scored = assessment.training.rows, assessment.rows
    parts = (*distinguishing(trained, scored), *distinguishing(scored, trained))
    return all(part.split.kind != "unknown" for part in parts)


def _is_presented_as_test(assessment: Assessment) -> bool:
    return is_shown_as_test(assessment) or _is_renamed(assessment, "test")


def _is_presented_as_held_out(assessment: Assessment) -> bool:
    return _is_presented_as_test(assessment) or _is_renamed(assessment, "validation")


def _is_renamed(assessment: Assessment, meant_for: Purpose) -> bool:
    return bool(alias_for(assessment.data, meant_for)) and "train" not in captioned_as(assessment)
