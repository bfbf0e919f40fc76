"""Runs a program with the real libraries, and records what each scored model was given.

Nothing here knows how the program was written. A row is recognised by its label, wherever that
reaches a model's `fit` or a metric.
"""

import warnings
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from sklearn import metrics, model_selection, utils
from sklearn.base import is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import ThreadpoolController

from oracle.tables import ClassName, Row, contents

MODELS = (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    GaussianNB,
    KNeighborsClassifier,
    KNeighborsRegressor,
    LinearRegression,
    LogisticRegression,
    Ridge,
)
METRICS = ("accuracy_score", "mean_absolute_error", "mean_squared_error", "r2_score")
_THREADS = ThreadpoolController()


class Batch(NamedTuple):
    """What a model was given. Each line comes from one row, or from several if synthetic."""

    features: np.ndarray
    origins: list[frozenset[Row]]

    @property
    def rows(self):
        return frozenset().union(*self.origins)


class Scoring(NamedTuple):
    model: str  # Its class and parameters.
    trained: Batch
    scored: Batch
    score: float
    offered: frozenset[Row]  # The training rows, with those that a sampler left out.

    @property
    def table(self):
        return next(iter(self.scored.origins[0])).table


class _Prediction(NamedTuple):
    model: str
    trained: Batch
    features: np.ndarray
    lines: slice | np.ndarray = slice(None)  # Where its results stand among those returned.


class _EnoughError(BaseException):
    """Ends a run early; scikit-learn's searches would swallow an ordinary exception."""


class Run:
    """`frames` replaces the contents of some tables; `relabel` gives metrics labels and weights."""

    def __init__(self, program, frames=(), relabel=None, stop_after=None):
        self.scorings = []
        self.printed = []
        self._frames = {table: contents(table) for table in program.tables} | dict(frames)
        self._renamed = dict(program.renamed)
        self._relabel = relabel
        self._stop_after = stop_after
        self._predictions = []
        self._drawn_from = {}
        self._rows = {
            label: frozenset([Row(table, number)])
            for table, frame in self._frames.items()
            if not table.has_classes
            for number, label in enumerate(frame["outcome"])
        }
        _running.append(self)
        try:
            with suppress(_EnoughError):
                exec(_compiled(program.text), {"__name__": "__main__", "print": self._print})
        finally:
            _running.pop()

    def _print(self, *values):
        self.printed += values

    def _origins(self, labels):
        return [
            label.rows if isinstance(label, ClassName) else self._rows[label]
            for label in np.asarray(labels).ravel()
        ]

    def read_csv(self, _, file, parse_dates=()):
        frame = next(frame for table, frame in self._frames.items() if table.file == file)
        frame = frame.rename(columns=self._renamed).copy()
        for name in parse_dates:
            frame[name] = pd.to_datetime(frame[name], format="%Y-%m-%d")
        return frame

    def fit(self, real, model, X, y):
        model.trained_on_ = Batch(np.array(X, dtype=float), self._origins(y))
        return real(model, X, y)

    def predict(self, real, model, X):
        predicted = real(model, X)
        name = f"{type(model).__name__}{model.get_params()}"
        made = _Prediction(name, model.trained_on_, np.array(X, dtype=float))
        self._predictions.append((predicted, [made]))
        return predicted

    def fit_and_score(self, real, *arguments, **options):
        """scikit-learn would score a fold that fails as NaN, and go on."""
        return real(*arguments, **options | {"error_score": "raise"})

    def cross_val_predict(self, real, model, X, y, *, cv=None, groups=None):
        splitter = model_selection.check_cv(cv, y, classifier=is_classifier(model))
        folds = list(splitter.split(X, y, groups))
        predicted = real(model, X, y, cv=folds)
        latest = zip(self._predictions[-len(folds) :], folds, strict=True)
        parts = [made._replace(lines=lines) for (_, [made]), (_, lines) in latest]
        self._predictions.append((predicted, parts))
        return predicted

    def fit_resample(self, real, sampler, X, y):
        features, labels = real(sampler, X, y)
        given = list(y)
        tagged = np.array(labels, dtype=object)
        tagged[: len(given)] = given
        for line in range(len(given), len(tagged)):
            name = tagged[line]
            tagged[line] = ClassName.of(name, (r for old in given if old == name for r in old.rows))
        labels[:] = tagged
        return features, labels

    def draw(self, real, *arguments, **options):
        result = real(*arguments, **options)
        given, kept = (frozenset().union(*self._origins(each[-1])) for each in (arguments, result))
        self._drawn_from[kept] = given
        return result

    def metric(self, real, y_true, y_pred, **options):
        parts = next(made for result, made in reversed(self._predictions) if result is y_pred)
        first, labels, scorings = len(self.scorings), np.array(y_true), []
        weights = np.ones(len(labels))
        for index, (model, trained, features, lines) in enumerate(parts, first):
            scored = Batch(features, self._origins(labels[lines]))
            offered = self._drawn_from.get(trained.rows, trained.rows)
            scoring = Scoring(model, trained, scored, 0.0, offered)
            scorings.append(scoring)
            if self._relabel:
                changed = self._relabel(index, scoring, labels[lines], y_pred[lines])
                labels[lines], weights[lines] = changed
                options["sample_weight"] = weights
        score = real(labels, y_pred, **options)
        # No score equals another or a mean of others, so a printed score tells whose it is.
        score += first**1.5 * 1e-11 * max(1, abs(score))
        self.scorings += [each._replace(score=score) for each in scorings]
        if self._stop_after is not None and len(self.scorings) > self._stop_after:
            raise _EnoughError
        return score


_running = []


@cache
def _compiled(text):
    return compile(text, "<generated>", "exec")


def _reporting(real, method):
    @wraps(real)
    def call(*arguments, **options):
        return method(_running[-1], real, *arguments, **options)

    return call


@contextmanager
def instrumented():
    """Makes the libraries report to the current `Run`."""
    hooks = [(pd, "read_csv", Run.read_csv), (SMOTE, "fit_resample", Run.fit_resample)]
    hooks += [(RandomUnderSampler, "fit_resample", Run.draw), (utils, "resample", Run.draw)]
    hooks += [(model_selection, "cross_val_predict", Run.cross_val_predict)]
    hooks += [
        (module, "_fit_and_score", Run.fit_and_score)
        for module in (model_selection._validation, model_selection._search)
    ]
    hooks += [(model, "fit", Run.fit) for model in MODELS]
    hooks += [(model, "predict", Run.predict) for model in MODELS]
    hooks += [(metrics, name, Run.metric) for name in METRICS]
    # The scorers behind `scoring="..."` hold their own references to the metrics.
    hooks += [
        (scorer, "_score_func", Run.metric)
        for scorer in metrics._scorer._SCORERS.values()
        if scorer._score_func.__name__ in METRICS
    ]
    with ExitStack() as stack:
        stack.enter_context(_THREADS.limit(limits=1))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        # pandas' own string type would strip each `ClassName` of its row.
        stack.enter_context(pd.option_context("future.infer_string", False))
        for owner, name, method in hooks:
            stack.enter_context(patch.object(owner, name, _reporting(getattr(owner, name), method)))
        yield
