"""SPL504: a search's best score is the only estimate of performance."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.wording import quoted
from splitlint.domain.events import SearchScore
from splitlint.domain.evidence import FlowSign


def check(study: Study) -> Iterator[Diagnosis]:
    finals = [each for each in study.held_out if each.is_scored and not each.only_tunes]
    for read in study.trace.all(SearchScore):
        search = read.choice
        if not any(each.evaluation.when > search.when for each in finals):
            used = (score.evaluation for score in search.scores)
            yield Diagnosis(
                "SPL504",
                Grounds.of(FlowSign.RISKY_PRACTICE),
                f"{quoted(read.site.code())} is the best of many scores, and no untouched rows "
                "assess the winner",
                read.site,
                "is optimistic",
                "Score the winner on a holdout, or cross-validate the search as a whole.",
                (Note("evaluate", "the same folds choose and score", search.site),),
                Cause(search, tuple(study.of[each] for each in used if each in study.of)),
            )
