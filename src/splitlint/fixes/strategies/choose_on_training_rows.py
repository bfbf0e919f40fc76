"""Takes a choice away from the test rows."""

from __future__ import annotations

import re

import libcst as cst

from splitlint.analysis.assessments import Assessment
from splitlint.domain.events import Choice, Learn
from splitlint.domain.facts import of_type
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.edit.imports import MODEL_SELECTION, imported
from splitlint.fixes.patterns.search_uses import is_shown
from splitlint.fixes.patterns.split_calls import split_function
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    elements,
    keywords,
    listed,
    name_of,
    positional,
    receiver,
    shape,
    snake_case,
    word_set,
)
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.preconditions import as_a, because, known, require, single
from splitlint.fixes.program.statements import Statement
from splitlint.syntax.descent import walk

_VALIDATION_SIZE = "test_size=0.2"
_IS_PER_ROW = re.compile("sample_weight|group|qid|init_score|base_margin")
_FOLDS = "cv=5"
_TEST_WORDS = word_set("test testing")


def watch_validation_part(draft: Draft, case: Case) -> str:
    script, call = draft.script, as_a(cst.Call, case.node)
    at = script.at(case.diagnosis.site)
    assessment = known(next((e for e in case.spoiled if e.evaluation.site.node is call), None))
    is_random = _can_be_divided(case, assessment)
    require(callee(call) == "fit" and not any(map(_IS_PER_ROW.search, keywords(call))))
    given = [known(argument(call, 0, "X", "x")), known(argument(call, 1, "y"))]
    pairs = _watched(call)
    require(all(len(pair) == 2 for pair in pairs) and all(map(name_of, given)))
    require(not draft.outline.is_deferred(call) and "steps_per_epoch" not in keywords(call))
    single([pair for pair in pairs if shape(pair[0]) != shape(given[0])])
    stems = [name_of(each).removesuffix("_train") for each in given]
    fit, check = (
        [script.new_name(f"{stem}_{s}", (is_random, *map(name_of, given))) for stem in stems]
        for s in ("fit", "val")
    )
    order = "random_state=0" if is_random else "shuffle=False"
    arguments = (*map(name_of, given), _VALIDATION_SIZE, order)
    # One validation part serves all the models that train on the same rows.
    place = script.shared.get(arguments, at)
    if not (place.precedes(at) and all(is_unchanged(script, each, place) for each in given)):
        place = at
    head = f"{fit[0]}, {check[0]}, {fit[1]}, {check[1]} = {split_function(draft, place)}"
    lines = [draft.call(place, head, arguments)]
    script.shared[arguments] = place
    draft.insert_before(place, lines)
    for pair in (given, *pairs):
        names = fit if shape(pair[0]) == shape(given[0]) else check
        for node, name in zip(pair, names, strict=True):
            draft.replace(node, name)
    draft.is_safe, draft.reach = False, Reach.NUMBERS
    return "Watch a validation part of the training rows"


def _watched(call: cst.Call) -> list[list[Expression]]:
    """The features and labels of each set that the call scores as it trains."""
    rows, labels = argument(call, None, "X_val", "eval_X"), argument(call, None, "y_val", "eval_y")
    if rows and labels:
        return [list(pair) for pair in zip(listed(rows), listed(labels), strict=False)]
    sets = known(argument(call, None, "eval_set", "validation_data"))
    return [elements(each) for each in elements(sets) if elements(each)] or [elements(sets)]


@because("what was learned from all training rows would cross a validation split")
def _can_be_divided(case: Case, assessment: Assessment) -> bool:
    """Gives whether the training rows may be dealt at random, as the test rows were."""
    features, split = assessment.training.features, assessment.split
    # What was learned from all training rows, or copied among them, would cross the new split.
    learned = [each for each in of_type(Learn, features.facts) if each.kind != "categories"]
    require(not learned and not features.copies and (split is None or split.key is None))
    is_misdealt = split is not None and bool(case.others_at(split))
    require(not is_misdealt, "a new split would repeat the fault of the one that is there")
    return split is None or split.by_chance


def choose_by_folds(draft: Draft, case: Case) -> str:
    scores = {score.site.node: score for score in case.culprit(Choice).scores}
    for score in scores.values():
        assessment = known(
            next((e for e in case.spoiled if e.evaluation is score.evaluation), None)
        )
        require(
            _can_be_divided(case, assessment) and score.ranges_over not in ("thresholds", "epochs")
        )
        is_mislabelled = _is_called_test(draft, draft.script.at(score.site))
        require(not is_mislabelled, "the code calls this a test score, which it would no longer be")
        _cross_validate(draft, as_a(cst.Call, score.site.node), assessment)
    draft.is_safe = False
    return "Choose by cross-validation on the training rows"


def _is_called_test(draft: Draft, scoring: Statement) -> bool:
    """For `test_scores.append(...)`, and for `print("Test accuracy", best)` further down."""
    outline = draft.outline
    holders = scoring.binds | {name for name, _ in scoring.changes}
    users = {outline.statement(use) for name in holders for use in outline.uses(name, scoring)}
    texts = [
        node.value
        for each in {scoring, *users}
        if each.small
        for node in walk(each.small)
        if isinstance(node, cst.SimpleString | cst.FormattedStringText)
    ]
    words = (word for text in (*holders, *texts) for word in snake_case(text).split("_"))
    return not _TEST_WORDS.isdisjoint(words)


def _cross_validate(draft: Draft, score: cst.Call, assessment: Assessment) -> None:
    script, outline, training = draft.script, draft.outline, assessment.training
    at, fitting = outline.statement(score), script.at(training.site)
    fit, applied = (
        as_a(cst.Call, training.site.node),
        as_a(cst.Call, assessment.evaluation.site.node),
    )
    require(callee(fit) == "fit" and len(positional(fit)) == len(fit.args) == 2)
    require(not training.forecasts and len(assessment.evaluation.trainings) == 1)
    model = known(receiver(applied))
    if callee(model) == "fit":
        model = known(receiver(model))
    rows, labels = positional(fit)
    require(all(at is fitting or is_unchanged(script, each, at) for each in (rows, labels)))
    require(at is script.at(assessment.evaluation.site) or is_unchanged(script, model, at))
    given = ", ".join([*map(script.code, (model, rows, labels)), _FOLDS])
    if applied is score:
        require(callee(score) == "score" and len(score.args) == 2)
        draft.replace(
            score, f"{imported(draft, MODEL_SELECTION, 'cross_val_score', at)}({given}).mean()"
        )
        return
    require(callee(applied) == "predict" and len(positional(score)) == 2)
    predicted = single([each for each in positional(score) if outline.value(each) is applied])
    truth: Expression = single([each for each in positional(score) if each is not predicted])
    draft.replace(truth, script.code(labels))
    code = f"{imported(draft, MODEL_SELECTION, 'cross_val_predict', at)}({given})"
    making = outline.statement(applied)
    uses = outline.uses(name_of(predicted), making) if name_of(predicted) else []
    is_only_use = all(use is predicted for use in uses)
    require(is_only_use or not any(is_shown(draft, each) for each in walk(score)))
    draft.replace(applied if is_only_use else predicted, code)
