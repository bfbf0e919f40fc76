"""Recording that a model was trained or applied."""

from __future__ import annotations

from splitlint.domain.conditional_facts import holding
from splitlint.domain.doubts import NO_DOUBTS, Cap, Doubts
from splitlint.domain.events import (
    Evaluation,
    Learn,
    Occasion,
    Score,
    Training,
    TrainingTask,
    in_order,
)
from splitlint.domain.facts import NO_FACTS, Facts, Origin, only, without
from splitlint.domain.guards import ALWAYS
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.callee_names import is_regression
from splitlint.interpreter.values import Seq, Value, settled
from splitlint.libraries.context import Context
from splitlint.libraries.estimators.estimator import Estimator
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data, require_data

_EARLIER = Cap(7, "earlier trainings of one model")


class Predictor(Estimator):
    """An estimator whose trainings and evaluations go into the trace."""

    __slots__ = ()
    role = Role.MODEL

    @property
    def trainings(self) -> tuple[Training, ...]:
        return self.content.trainings

    @property
    def doubts(self) -> Doubts:
        """About what it is, which each of its trainings carries."""
        return NO_DOUBTS

    @property
    def keeps_weights(self) -> bool:
        return self.made.has(Trait.KEEPS_WEIGHTS) or bool(self.made.constant("warm_start"))

    @property
    def task(self) -> TrainingTask:
        made = self.made
        if made.has(Trait.FORECASTS):
            return "forecast"
        if made.has(Trait.UNSUPERVISED):
            return "unsupervised"
        return "regression" if is_regression(made.name) else "supervised"

    def train(
        self,
        site: Site,
        data: Data,
        labels: Data | None,
        *,
        continues: bool = False,
        exogenous: Facts = NO_FACTS,
        forward_pass: Evaluation | None = None,
        doubts: Doubts = NO_DOUBTS,
    ) -> Training:
        state, made, context = self.content, self.made, self.made.context
        if (guard := context.machine.path.guard) is not ALWAYS:
            data = data.changing(lambda facts: holding(facts, guard))
        training = Training(
            made.name,
            data,
            labels,
            self,
            made.site,
            state.settings,
            self.task,
            exogenous,
            forward_pass,
            by_hand=self.role is Role.NETWORK,
        )
        goes_on = (continues or self.keeps_weights) and state.reloaded_after is None
        earlier = state.trainings if goes_on else ()
        doubts |= self.doubts | context.machine.trace.note(_forgotten(earlier, site))
        context.record(training, site, doubts)
        step = context.record(Learn("model", data, made.name, labels, made_at=made.site), site)
        self.update(
            trainings=(*earlier[-_EARLIER.limit :], training),
            reloaded_after=None,
            learned=self.steps_behind(data) | {step},
        )
        return training

    def steps_behind(self, data: Data) -> Facts:
        """What its predictions inherit from the rows that it is trained on."""
        return only(data.facts, Learn)

    def evaluate(self, site: Site, data: Data, occasion: Occasion = "call") -> Evaluation:
        context = self.made.context
        stage = context.wiring.stage
        if occasion == "forward" and stage and isinstance(stage.network, Predictor):
            applied = Evaluation(stage.network.trainings, data, stage.network, stage.occasion)
            return context.record(applied, site)
        evaluation = Evaluation(
            self.trainings or self.assumed_trainings(data),
            data,
            self,
            occasion,
        )
        return context.record(evaluation, site)

    def assumed_trainings(self, data: Data) -> tuple[Training, ...]:
        """For a model that is applied to `data`, and that we did not see trained."""
        return ()

    def predictions(self, evaluation: Evaluation) -> Data:
        data = evaluation.data
        inherited = without(data.facts, Origin, Source, Score)
        if evaluation.occasion != "forward":  # In `head(encoder(x))`, a loss trains both.
            inherited = without(inherited, Evaluation)
        facts: Facts = inherited | self.facts() | {evaluation}
        return data.series(facts)._replace(form="array", copies=data.copies).vague(None)


def _forgotten(earlier: tuple[Training, ...], site: Site) -> Doubts:
    """Nothing is lost with an earlier epoch over rows that a later one went through too."""
    if len(earlier) <= _EARLIER.limit:
        return NO_DOUBTS
    kept = {each.rows.whole for each in earlier[-_EARLIER.limit :]}
    is_lost = any(each.rows.whole not in kept for each in earlier[: -_EARLIER.limit])
    return _EARLIER.doubts(len(earlier), site) if is_lost else NO_DOUBTS


def features_and_labels(
    context: Context, given: Value | None, labels: Value | None, site: Site
) -> tuple[Data, Data | None]:
    given = None if given is None else settled(given)
    if isinstance(given, Labelled):
        return given.features, given.labels
    if (
        isinstance(given, Seq)
        and given.kind == "tuple"
        and labels is None
        and not given.content.is_open
    ):
        given, labels, *_ = *given.content.values, None, None
    return require_data(context, given, site), as_data(context, labels, site)


def evaluations_in(value: Value) -> list[Evaluation]:
    return in_order(Evaluation, value.facts())
