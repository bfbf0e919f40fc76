"""SPL505: several candidates are scored on the final holdout."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.queries.choices import spent_tests
from splitlint.analysis.wording import evaluate_notes, held_out
from splitlint.domain.evidence import FlowSign
from splitlint.domain.row_purposes import purpose_of


def check(study: Study) -> Iterator[Diagnosis]:
    chosen_on = {spent.evaluation.rows for spent in study.ask(spent_tests)}
    by_rows: dict[object, list[Assessment]] = {}
    for each in study.held_out:
        is_holdout = not each.is_fold and not each.evaluation.is_monitoring
        is_holdout = is_holdout and not (each.training.forecasts and each.training.loops)
        if each.scores and is_holdout and purpose_of(each.rows) == "test":
            by_rows.setdefault(each.rows, []).append(each)
    for rows, spoiled in by_rows.items():
        first, guard = spoiled[0].training, spoiled[0].evaluation.guard
        rivals = (e for e in spoiled if e.training is not first and e.training.rows == first.rows)
        second = next((e for e in rivals if e.evaluation.guard.agrees(guard)), None)
        if second and rows not in chosen_on:
            yield Diagnosis(
                "SPL505",
                Grounds.of(FlowSign.RISKY_PRACTICE),
                f"several models are scored on {held_out(second)}; picking one by those scores "
                "would spend the holdout",
                second.evaluation.site,
                "scores another model on the same rows",
                f"Compare by cross-validation, and score only the winner on {held_out(second)}.",
                (*evaluate_notes(spoiled, "uses the holdout"),),
                Cause(second.evaluation, tuple(spoiled)),
            )
