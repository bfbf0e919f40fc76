"""Models that one call trains and another applies."""

from __future__ import annotations

from splitlint.domain.doubts import NO_DOUBTS, Doubts
from splitlint.domain.events import Direction, Evaluation, Learn
from splitlint.domain.facts import NO_FACTS, Facts, Origin, Packed, Written, of_type, without
from splitlint.domain.table import Data
from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    NONE,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    facts_of,
    items_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Invocation
from splitlint.libraries.estimators.early_stopping import (
    hold_back_tail,
    log_curves,
    logged_figures,
    run_own_callbacks,
    watch,
    watched_sets,
)
from splitlint.libraries.estimators.folds import tune_inside
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.coercion import as_data, influences, tables_in
from splitlint.libraries.tables.query_strings import formula_columns


class Model(Predictor):
    __slots__ = ()

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> Value | None:
        if self.made.has(Trait.FROZEN):
            return None
        searches = invocation.has(Trait.TUNES)
        if chosen := tune_inside(invocation if searches else self.made, invocation, data, labels):
            self.update(stopped_by=chosen)
        result = self.fit_weights(invocation, data, labels)
        if not searches:
            return result
        self.add_settings(settings := frozenset(filter(None, [self.content.stopped_by])))
        return Unknown(settings)

    def fit_weights(
        self, invocation: Invocation, data: Data, labels: Data | None, doubts: Doubts = NO_DOUBTS
    ) -> Value | None:
        made = self.made
        data, labels = _named_columns(self, data, labels)
        data, tail = hold_back_tail(invocation, data.influenced(self._learned_by_layers()))
        if earlier := object_of(invocation.given("earlier"), Predictor):
            self.update(trainings=earlier.trainings)
        self.train(
            invocation.site,
            data,
            labels,
            continues=invocation.has(Trait.CONTINUES) or bool(earlier),
            exogenous=_beside_series(data, labels, invocation, made)
            if self.task == "forecast"
            else NO_FACTS,
            doubts=doubts,
        )
        # `xgb.train(evals=...)` is its model's constructor too, and a later `fit` watches nothing.
        is_constructed = made.model.role != invocation.model.role
        watched = invocation.given("watched") or (made.given("watched") if is_constructed else None)
        sets = [tail] if tail and watched is None else watched_sets(invocation, watched)
        curves = watch(self, invocation, sets)
        self.update(curves=curves)
        log_curves(invocation, watched, curves)
        run_own_callbacks(self, invocation, data, labels, sets)
        if not made.has(Trait.GIVES_HISTORY):
            return None
        history = Unknown()
        history.children = {"history": logged_figures(curves)}
        return history

    def _learned_by_layers(self) -> Facts:
        """`Sequential([normalizer, ...])` applies that layer to all that it is given."""
        if not self.made.has(Trait.LAYERED):
            return NO_FACTS
        layers = facts_of([*self.made.call.values, *(step.value for step in self.steps)])
        return frozenset(
            step for step in of_type(Learn, layers) if step.kind in ("transformer", "categories")
        )

    def predict(self, invocation: Invocation, data: Data) -> Value:
        return Table(self.predictions(self._applied(invocation, data)))

    def score(self, invocation: Invocation, data: Data) -> Value:
        better: Direction | None = "higher" if invocation.name == "score" else None
        evaluation = self._applied(invocation, data)
        return Unknown(frozenset({score(invocation.context, evaluation, invocation.site, better)}))

    def _applied(self, invocation: Invocation, data: Data) -> Evaluation:
        features = _named_columns(self, data, None)[0]
        return self.evaluate(
            invocation.site, features, "stages" if invocation.has(Trait.BY_STAGE) else "call"
        )

    def transform(self, invocation: Invocation, data: Data) -> Value:
        if self.made.get("feature_column"):  # Spark's `model.transform(frame)` predicts.
            return Table(data.setting("prediction", self.predict(invocation, data).facts()))
        return super().transform(invocation, data)

    def call(self, invocation: Invocation) -> Value:
        return self.forward(invocation.call)

    def forward(self, call: Call) -> Value:
        """Whether `model(batch)` trains or assesses shows by whether a gradient step follows."""
        context = self.made.context
        # `net([batch[name] for name in names])` is given that batch.
        values = [settled(each) for value in call.values for each in items_of(settled(value))]
        inputs = [each for each in values if isinstance(each, Table | Unknown | Dict)]
        given = tables_in(inputs) or [
            d for v in inputs[:1] if (d := as_data(context, v, call.site))
        ]
        return Table(self.predictions(self.evaluate(call.site, given[0]))) if given else Unknown()


class PlainObject(Model):
    """It matters only through the methods of its interface, which may train it."""

    __slots__ = ()
    role = Role.OBJECT


def _named_columns(model: Model, data: Data, labels: Data | None) -> tuple[Data, Data | None]:
    """For a model that is given one table, and told which of its columns are which."""
    made = model.made
    if made.has(Trait.IGNORES_FEATURES):
        return data.selecting(()), labels
    if formula := text_of(made.given("formula")):
        label, features = formula_columns(formula)
        selected = data.selecting(features).vague(None, unless=GAP not in formula)
        return selected, data.selecting(label)
    if name := text_of(made.get("feature_column")):
        column = data.column(name)
        packed = of_type(Packed, column.facts)
        features_data = column
        if packed:
            features_data = packed[0].data.influenced(influences(column.facts))
            features_data = features_data._replace(rows=data.rows, copies=data.copies)
        label_name = text_of(made.get("label_column"))
        return features_data, data.column(label_name) if label_name else None
    if made.has(Trait.LISTED_INPUTS) and (label_name := text_of(made.get("label_column"))):
        listed = Seq(step.value for step in model.steps)
        past = without(data.column_facts(label_name), Origin, Written)
        inputs = column_names.select(data, listed, made.site) if model.steps else data.selecting(())
        return inputs.setting("", past), data.column(label_name)
    return named_label(made, data) or (data, labels)


def named_label(call: Invocation, data: Data) -> tuple[Data, Data] | None:
    """The features and labels of one table, for a call that names the label's column."""
    label = next(iter(items_of(call.given("label_column"))), NONE)
    if not (name := text_of(label)):
        return None
    inputs = call.all_given("inputs")
    listed = inputs[0] if len(inputs) == 1 else Seq(n for each in inputs for n in items_of(each))
    features = column_names.select(data, listed, call.site) if inputs else data
    return column_names.drop(features, label, call.site), data.column(name)


def _beside_series(data: Data, labels: Data | None, *calls: Invocation) -> Facts:
    """The regressors of a forecaster: its named columns, and those that the calls are given."""
    others = [value for each in calls for value in each.all_given("regressors")]
    named = data.dropping([""]).facts if labels else NO_FACTS  # The series' own past has no name.
    return facts_of(others) | named
