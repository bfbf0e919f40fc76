"""A cut-off for anomaly scores that is taken from the very scores which it cuts."""

from __future__ import annotations

from splitlint.domain.events import Choice, Evaluation, Score, in_order
from splitlint.domain.facts import NO_FACTS, Facts, of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.values import Unknown
from splitlint.libraries.context import Context


def level_from_own_scores(context: Context, scores: Data, level: Unknown, site: Site) -> Facts:
    """`errors > np.percentile(errors, 99)`. The top tenth of a ranking is just a metric."""
    if not (behind := in_order(Evaluation, level.known)) or of_type(Choice, level.known):
        return NO_FACTS
    own = scores.facts
    are_errors = bool(of_type(Score, own))
    seen = [
        each
        for each in behind
        if each in own and (are_errors or any(not t.supervised for t in each.trainings))
    ]
    if not seen:
        return NO_FACTS
    site = level.site or site
    curve = context.record(Score(seen[-1], ranges_over="thresholds"), site)
    return frozenset({context.record(Choice("threshold", (curve,), level.known), site)})
