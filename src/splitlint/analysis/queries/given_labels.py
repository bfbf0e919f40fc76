"""Labels that a network is handed at test time, beside the inputs that it is to label."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.wording import held_out, subject
from splitlint.domain.events import ExtraInput, Score
from splitlint.domain.evidence import FlowSign
from splitlint.interpreter.nodes import dotted_name


def _is_truth(given: ExtraInput, score: Score) -> bool:
    """The members of a batch may look alike to us, and then only their variables differ."""
    if score.truth is not given.data:
        return False
    return given.data is not given.evaluation.data or given.variable in _operands(score.site.node)


def _operands(node: cst.CSTNode) -> set[str]:
    """`y` in `guess == y`, `guess.eq(y.view(-1))` and `accuracy(guess, y)`."""
    if isinstance(node, cst.Comparison):
        sides = [each.comparator for each in node.comparisons]
        sides += [node.left] if isinstance(node.left, cst.Name) else []
    else:
        sides = [each.value for each in getattr(node, "args", ())]
    return {dotted_name(each).partition(".")[0] for each in sides} - {""}


def labels_given_at_test_time(study: Study) -> Iterator[Diagnosis]:
    for given in study.trace.all(ExtraInput):
        assessment = study.of.get(given.evaluation)
        if assessment is None or not assessment.assesses:
            continue
        # A decoder is rightly given the earlier words of its target for a loss, and for no more.
        scores = [e for e in assessment.scores if _is_truth(given, e) and e.better == "higher"]
        if scores:
            model = subject(given.site)
            yield Diagnosis(
                "SPL601",
                Grounds.of(FlowSign.LABEL_AS_INPUT),
                f"{model} is given the labels of {held_out(assessment)}, as `{given.parameter}`",
                given.site,
                "is given the labels",
                f"Predict without `{given.parameter}`, as {model} will have to in use.",
                (
                    Note("evidence", f"its output is made from `{given.parameter}`", given.read_at),
                    Note("evaluate", "so this score cannot be had in use", scores[0].site),
                ),
                Cause(given, (assessment,)),
            )
