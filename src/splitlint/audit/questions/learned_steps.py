"""Each step that shaped a model's inputs, and the rows that it learned from."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from splitlint.analysis.queries.learned_steps import saw_labels
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at, rows_name, step_name
from splitlint.audit.records import Point
from splitlint.domain.events import Learn, in_order
from splitlint.domain.row_relations import relation

_REFIT = "Check by hand that this step cannot move the score, or fit it on the training rows."


def learned_steps(case: AuditCase) -> Iterator[tuple[Learn, Point]]:
    facts = case.evaluation.data.facts
    if case.assessment:
        facts |= case.assessment.trained_on
    blamed = {
        cause.culprit.site.node: each
        for each in case.diagnoses
        for cause in (each.cause, *each.cause.accomplices)
        if isinstance(cause.culprit, Learn)
    }
    seen = set()
    stands = cache(lambda rows: relation(rows, case.rows))
    for step in in_order(Learn, facts):
        key = (step.site.node, step.made_at, step.rows)  # A pipeline fits many at one site.
        if key in seen:
            continue
        seen.add(key)
        between = stands(step.rows)
        if between != "apart" and (diagnosis := blamed.get(step.site.node)):
            yield step, case.fault(diagnosis)
            continue
        text = f"{step_name(step)} learns from {rows_name(step.rows)}"
        if between == "apart" and _reads_a_summary(case, step):
            point = case.unknown(f"{text}, which may sum up rows that are scored.", _REFIT)
        elif between == "apart":
            point = Point("sound", f"{text} only.")
        elif between == "unknown":
            point = case.unknown(f"{text}, which may include scored rows.", _REFIT)
        elif excuse := _excuse(case, step):
            point = Point("sound", f"{text}, {excuse}.")
        else:
            point = case.unknown(f"{text}, including the rows that are scored.", _REFIT)
        yield step, point._replace(locations=at(step.site))


def _reads_a_summary(case: AuditCase, step: Learn) -> bool:
    """A table of group means has rows of its own, and yet is made of the scored ones."""
    own = case.training.rows.sources if case.training else []
    return set(step.rows.sources).isdisjoint([*own, *case.rows.sources]) and any(
        relation(earlier.rows, case.rows) != "apart" for earlier in in_order(Learn, step.data.facts)
    )


def _excuse(case: AuditCase, step: Learn) -> str:
    if case.split and case.split.key and case.split.key in step.by:
        return f"within each `{case.split.key}`, which is on one side"
    if case.study.task.transductive and case.assessment and not saw_labels(step, case.assessment):
        return "without labels, as a transductive task allows"
    return ""
