"""SPL201: copies of a row fall on both sides of a split."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.queries.copies import shared_copies
from splitlint.analysis.wording import evaluate_notes, held_out, quoted, split_notes, trained
from splitlint.domain.doubts import NO_DOUBTS
from splitlint.domain.evidence import FlowSign
from splitlint.domain.table import Copies, Copying

_COPIED = ("adds copies of rows", "a row and its copies", "copies")
_SYNTHETIC = ("synthesises rows", "a row and those made from it", "synthetic rows")


def _grounds(copies: Copies, assessment: Assessment) -> Grounds:
    """A loop that seems to repeat rows surely does so, if it repeats their labels to match."""
    labels = assessment.training.labels
    has_own_copies = labels is not None and bool(labels.copies - assessment.data.copies)
    return Grounds((FlowSign.SHARED_COPIES,), NO_DOUBTS if has_own_copies else copies.doubts)


def check(study: Study) -> Iterator[Diagnosis]:
    for copies, spoiled in by_culprit(study.held_out, shared_copies):
        first = spoiled[0]
        remedy = f"Split first, and resample only {trained(first)}."
        if first.is_fold:
            remedy = "Resample inside each fold, with imbalanced-learn's `Pipeline`."
        adds, pair, added = _SYNTHETIC if copies.how is Copying.SYNTHESISED else _COPIED
        yield Diagnosis(
            "SPL201",
            _grounds(copies, first),
            f"{quoted(copies.site.code())} {adds} before {held_out(first)} is split off, "
            f"so {pair} fall on both sides",
            copies.site,
            adds,
            remedy,
            (*split_notes(spoiled, f"{added} are dealt to both sides"), *evaluate_notes(spoiled)),
            Cause(copies, tuple(spoiled)),
        )
