"""Estimators that wrap another, and choose its settings or calibrate it."""

from __future__ import annotations

from splitlint.domain.events import Choice
from splitlint.domain.facts import of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.values import Value
from splitlint.libraries.context import Invocation
from splitlint.libraries.estimators.cross_validation import fold_scores, predict_fold
from splitlint.libraries.estimators.estimator import Estimator, fit_step, step_call
from splitlint.libraries.estimators.folds import one_fold
from splitlint.libraries.estimators.pipelines import Pipeline, listed_steps
from splitlint.libraries.estimators.unknown_estimators import UnknownEstimator
from splitlint.libraries.library_objects import Component, State, object_of
from splitlint.libraries.specs.roles import Role, Trait


class _Wrapper(Pipeline):
    __slots__ = ()

    @classmethod
    def initial_state(cls, made: Invocation) -> State:
        given = [object_of(each, Estimator) or each for each, _ in listed_steps(made)]
        if made.constant("folds") != "prefit":
            given = [each.clone() if isinstance(each, Estimator) else each for each in given]
        return Estimator.initial_state(made)._replace(steps=tuple(map(Component, given)))


class Search(_Wrapper):
    __slots__ = ()
    role = Role.SEARCH

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> None:
        context, made = invocation.context, self.made
        if not self.steps:
            self.update(steps=(Component(UnknownEstimator(invocation)),))
        model = self.steps[-1].value
        if inner := object_of(model, Estimator):
            _forget(inner, made.site)
        parts = one_fold(invocation, made, data, tunes=True)
        scores = fold_scores(invocation, predict_fold(invocation, model, parts, labels))
        chosen = context.record(Choice("search", scores, made_at=made.site), invocation.site)
        if inner:
            inner.add_settings(self.content.settings | {chosen})
        fit_step(context, model, invocation.call, data, labels)
        self.update(learned=frozenset({chosen}))


class Calibrator(_Wrapper):
    __slots__ = ()
    role = Role.CALIBRATOR

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> Value | None:
        if not self.steps:
            return self.fit_weights(invocation, data, labels)
        context, made = invocation.context, self.made
        inner = object_of(self.steps[-1].value, Estimator)
        is_fitted = inner and (inner.made.has(Trait.FROZEN) or made.constant("folds") == "prefit")
        if not (inner and is_fitted) or made.has(Trait.STATELESS):
            return super().fit(invocation, data, labels)
        # `CalibratedClassifierCV(model, cv="prefit")` fits only the calibration.
        scores = fold_scores(
            invocation, step_call(context, inner, "predict", invocation.call, data)
        )
        context.record(Choice("calibration", scores, made_at=made.site), invocation.site)
        return None


def _forget(estimator: Estimator, search_site: Site) -> None:
    """A search that is fitted again starts afresh."""
    settings = estimator.content.settings
    estimator.update(
        settings=settings - {c for c in of_type(Choice, settings) if c.made_at == search_site}
    )
    for step in filter(None, (object_of(each, Estimator) for each, _ in estimator.steps)):
        _forget(step, search_site)
