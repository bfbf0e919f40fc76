"""Looking up what became of the events of a finished trace."""

from __future__ import annotations

from splitlint.domain.events import Evaluation, Event, Score, Trace, Training, Usage, Use


class Uses:
    def __init__(self, trace: Trace) -> None:
        self._uses: dict[Event, list[Use]] = {}
        self._scores: dict[Evaluation, list[Score]] = {}
        for each in trace.events:
            if isinstance(each, Use):
                self._uses.setdefault(each.event, []).append(each)
            # A search's table of results repeats the scores that the search made.
            elif isinstance(each, Score) and each.ranges_over != "candidates":
                self._scores.setdefault(each.evaluation, []).append(each)

    def of(self, event: Event, *hows: Usage) -> list[Use]:
        """Its uses of these kinds, or all of them, earliest first."""
        return [each for each in self._uses.get(event, ()) if not hows or each.how in hows]

    def scores(self, evaluation: Evaluation) -> list[Score]:
        return self._scores.get(evaluation, [])

    def captions(self, evaluation: Evaluation) -> list[str]:
        """The names of the variables that held its scores, and the texts printed with them."""
        scores = self.scores(evaluation)
        return [use.text for each in scores for use in self.of(each, Usage.NAMED, Usage.SHOWN)]

    def changes_weights(self, training: Training) -> bool:
        """`loss.backward()` with no `optimizer.step()` may only explain a prediction."""
        return training.forward_pass is None or bool(self.of(training, Usage.APPLIED))
