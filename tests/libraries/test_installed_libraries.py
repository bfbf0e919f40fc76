"""The models, held against the libraries that the tests install.

`MORE_LIBRARIES="torch polars"` checks the names, positions and defaults of further ones.
"""

import inspect
import os
import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from imblearn.utils.testing import all_estimators as all_samplers
from sklearn import metrics, model_selection
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.experimental import enable_halving_search_cv, enable_iterative_imputer  # noqa: F401
from sklearn.utils import all_estimators, get_tags

from splitlint.libraries.specs.catalogue import Catalogue, load_toml
from splitlint.libraries.specs.roles import Trait
from splitlint.libraries.specs.validation import read_models

INSTALLED = ("sklearn", "imblearn", "pandas", "numpy", "scipy", "statsmodels")
MORE = tuple(os.environ.get("MORE_LIBRARIES", "").split())
# Names that only older releases have.
REMOVED = (
    "sklearn.cross_validation.",
    "sklearn.metrics.plot_",
    "numpy.in1d",
    "numpy.row_stack",
    "pandas.read_gbq",
    "pandas.value_counts",
    "datasets.load_metric",
    "keras.utils.ImageDataGenerator",
    "keras.utils.TimeseriesGenerator",
    "keras.utils.Tokenizer",
    "pandas_datareader.get_data_",
    "pyspark.ml.feature.OneHotEncoderEstimator",
    "tensorflow.InteractiveSession",
)
# Python 3.10 gets scikit-learn 1.7 and pandas 2 at most, which lack these.
NOT_YET_ADDED = (
    (
        "pandas.col",
        "sklearn.metrics.confusion_matrix_at_thresholds",
        "sklearn.metrics.d2_brier_score",
        "sklearn.metrics.metric_at_thresholds",
    )
    if sys.version_info < (3, 11)
    else ()
)
# Without these, their output on the tables below is the same everywhere.
SETTINGS = {
    "LatentDirichletAllocation": {"n_components": 2},
    "RadiusNeighborsTransformer": {"radius": 4},
}
CATALOGUE = Catalogue(())
RANDOM = np.random.default_rng(0)
X, OTHER_X, LATER_X = (RANDOM.gamma(2, size=(60, 6)) * scale for scale in (1, 5, 0.2))
OTHER_X[:, 0] = 0
Y, OTHER_Y = ((X[:, column] > np.median(X[:, column])).astype(int) for column in (0, 5))


def find(qualified):
    """The object that a dotted name stands for, or None."""
    root, *rest = qualified.split(".")
    found, path = import_module(root), root
    for name in rest:
        found = sys.modules.get(path, found)  # A function may hide the module of its name.
        path += f".{name}"
        try:
            found = getattr(found, name) if hasattr(found, name) else import_module(path)
        except ImportError:
            return None
    return found


def find_under_any_path(qualified, aliases):
    paths = [qualified] + [
        source + qualified.removeprefix(target)
        for source, target in aliases.items()
        if qualified.startswith(f"{target}.")
    ]
    found = (each for each in map(find, paths) if each is not None)
    return next(found, None)


def signature_faults(model, function, *, is_method=False):
    try:
        listed = list(inspect.signature(function).parameters.values())[is_method:]
    except (TypeError, ValueError):  # Written in C.
        return []
    real = {each.name: each for each in listed}
    positional = [each.name for each in listed if each.kind < each.VAR_POSITIONAL]
    is_open = any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in listed)
    faults = [
        f"`{name}` is at position {positional.index(name)}"
        for position, name in enumerate(model.parameters)
        if name in positional and positional.index(name) != position
    ]
    filled = {name for _, names in model.arguments for name in names}
    faults += [
        f"`{theirs}` at position {position} is read as `{ours}`"
        for position, (ours, theirs) in enumerate(zip(model.parameters, positional, strict=False))
        if position and ours != theirs and ours in filled | {"axis"} and not is_open
    ]
    return faults + [
        f"`{name}` defaults to {real[name].default!r}"
        for name, default in model.defaults
        if name in real and real[name].default not in (default, None)
    ]


def listed_calls(library):
    table = load_toml(library)
    for model in read_models(table):
        for name in model.names:
            if not model.of and not name.startswith(REMOVED + NOT_YET_ADDED):
                yield (
                    model,
                    name,
                    find_under_any_path(name.removesuffix(".*"), table.get("aliases", {})),
                )


@pytest.mark.parametrize("library", INSTALLED + MORE)
def test_names_exist(library):
    assert [name for _, name, found in listed_calls(library) if found is None] == []


@pytest.mark.parametrize("library", INSTALLED + MORE)
def test_positions_and_defaults_match(library):
    faults = {name: signature_faults(model, found) for model, name, found in listed_calls(library)}
    assert not (wrong := {name: found for name, found in faults.items() if found}), str(wrong)


@pytest.mark.parametrize("library", INSTALLED)
def test_each_slot_names_a_real_parameter(library):
    taken = {}
    for model, name, found in listed_calls(library):
        if name.endswith("*") or not (inspect.isfunction(found) or inspect.isclass(found)):
            taken[model] = None
        elif taken.get(model, ()) is not None:
            function = found.__init__ if inspect.isclass(found) else found
            taken.setdefault(model, set()).update(inspect.signature(function).parameters)
    unfilled = [
        (model.names[0], slot)
        for model, real in taken.items()
        for slot, names in model.arguments
        if real is not None and real.isdisjoint(names)
    ]
    assert unfilled == []


def test_table_methods_match_pandas():
    faults = {
        name: signature_faults(model, getattr(pd.DataFrame, name), is_method=True)
        for model in read_models(load_toml("any-table"))
        for name in model.names
        if model.of == "table" and inspect.isfunction(getattr(pd.DataFrame, name, None))
    }
    assert len(faults) > 80
    assert not (wrong := {name: found for name, found in faults.items() if found}), str(wrong)


def model_of(cls):
    public = [part for part in cls.__module__.split(".") if not part.startswith("_")]
    depth = 3 if public[1] == "feature_extraction" else 2
    return CATALOGUE.call(".".join([*public[:depth], cls.__name__]))


def with_defaults(cls):
    """An instance, or None for a class that wraps others."""
    parameters = inspect.signature(cls).parameters.values()
    if any(each.default is each.empty for each in parameters) or "SelfTraining" in cls.__name__:
        return None
    estimator = cls()
    wanted = {"random_state": 0, "n_components": 1, "k": 2, "max_iter": 20, "n_quantiles": 20}
    wanted |= SETTINGS.get(cls.__name__, {})
    return estimator.set_params(**{k: v for k, v in wanted.items() if k in estimator.get_params()})


@pytest.mark.parametrize("cls", [cls for _, cls in all_estimators()])
def test_each_estimator_has_the_right_role(cls):
    model, estimator = model_of(cls), with_defaults(cls)
    if not hasattr(cls, "predict") and hasattr(cls, "fit_transform"):
        assert model.role.value in ("transformer", "side-by-side")
    elif estimator is None:
        assert model.role.value in ("model", "search", "calibrator", "pipeline", "transformer")
    else:
        assert model.role.value in ("model", "calibrator")
        is_supervised = is_classifier(estimator) or is_regressor(estimator)
        assert (Trait.UNSUPERVISED in model.traits) == (not is_supervised)


def transforms_numbers(cls):
    """Those that can be fitted to one numeric table and applied to another."""
    if model_of(cls).role.value != "transformer" or not hasattr(cls, "transform"):
        return False
    estimator = with_defaults(cls)
    if cls.__name__ == "MissingIndicator":  # It learns only which columns have gaps.
        return False
    tags = None if estimator is None else get_tags(estimator).input_tags
    return bool(tags) and tags.two_d_array and not tags.pairwise


@pytest.mark.parametrize("cls", [cls for _, cls in all_estimators() if transforms_numbers(cls)])
@pytest.mark.filterwarnings("ignore")
def test_transformers_learn_from_what_their_traits_say(cls):
    estimator, traits = with_defaults(cls), model_of(cls).traits
    rows, later = X, LATER_X
    if Trait.CATEGORIES in traits or cls.__name__ == "TargetEncoder":
        rows = later = X.round()
    elif "Imputer" in cls.__name__:
        later = np.where(np.eye(60, 6) > 0, np.nan, later)

    def output(rows, labels):
        try:
            result = clone(estimator).fit(rows, labels).transform(later)
        except ValueError as unseen_category:
            return str(unseen_category)
        return (result.toarray() if hasattr(result, "toarray") else result).round(6).tolist()

    usual = output(rows, Y)
    assert (usual == output(OTHER_X, Y)) == (Trait.STATELESS in traits)
    assert (usual != output(rows, OTHER_Y)) == (Trait.SUPERVISED in traits)


SPLITTERS = [
    cls
    for cls in map(model_selection.__dict__.get, model_selection.__all__)
    if hasattr(cls, "split") and not inspect.isabstract(cls)
]


@pytest.mark.parametrize("cls", SPLITTERS)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_splitters_deal_rows_as_their_traits_say(cls):
    model, groups = model_of(cls), np.arange(60) % 10
    assert model.role.value == "splitter"
    if Trait.AS_TOLD in model.traits:
        assert cls.__name__ in ("PredefinedSplit", "BaseShuffleSplit")
        return
    needed = [2] if cls.__name__.startswith("LeaveP") else []
    first, second = (list(cls(*needed).split(X, Y, groups)) for _ in range(2))
    assert all(set(groups[a]).isdisjoint(groups[b]) for a, b in first) == (
        Trait.GROUPS in model.traits
    )
    assert all(a.max() < b.min() for a, b in first) == (Trait.FORWARD in model.traits)
    is_random = any(set(a) != set(b) for (a, _), (b, _) in zip(first, second, strict=True))
    assert is_random == (Trait.RANDOM in model.traits or ("shuffle", True) in model.defaults)


def test_each_metric_is_listed_by_name():
    functions = [name for name in metrics.__all__ if inspect.isfunction(getattr(metrics, name))]
    assert [name for name in functions if not CATALOGUE.lists(f"sklearn.metrics.{name}")] == []


@pytest.mark.parametrize("name", metrics.get_scorer_names())
def test_metric_directions_match_the_scorers(name):
    scorer = metrics.get_scorer(name)
    model = CATALOGUE.call(f"sklearn.metrics.{scorer._score_func.__name__}")
    if not name.endswith("likelihood_ratio"):  # These wrap one function that returns both.
        assert model.traits == (Trait.HIGHER if scorer._sign > 0 else Trait.LOWER,)


@pytest.mark.parametrize("cls", [cls for _, cls in all_samplers("sampler")])
def test_resamplers_add_rows_unless_they_only_remove(cls):
    model = CATALOGUE.call(f"imblearn.{cls.__name__}") or model_of(cls)
    assert model.role.value == "resampler"
    adds_rows = cls._sampling_type == "over-sampling"
    assert adds_rows == (Trait.REMOVES_ONLY not in model.traits)
