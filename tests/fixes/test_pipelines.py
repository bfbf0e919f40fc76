"""Steps that spoil folds go into a pipeline, wherever the folds get their rows from."""

import numpy as np
import pandas as pd
import pytest

FOLDS = "scores = cross_val_score(Ridge(), X, y, cv=3)\n"
SEARCH = """\
search = GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=3)
search.fit(X, y)
predicted = search.predict(X)
"""
HOLDOUT = """\
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = Ridge().fit(X_train, y_train)
score = model.score(X_test, y_test)
"""
LOOP = """\
for train, test in KFold(3).split(X):
    model = Ridge().fit(X.iloc[train], y.iloc[train])
    print(model.score(X.iloc[test], y.iloc[test]))
"""
SCALED = """\
raw, y = df[["a", "b", "c"]], df["y"]
scaler = StandardScaler()
X = scaler.fit_transform(raw)
"""
THROUGH_OTHERS = {
    "a helper that searches": """\
def tune(features, labels):
    search = GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=3).fit(features, labels)
    return search.best_score_

score = tune(X, y)
predicted = Ridge().fit(X, y).predict(X)
""",
    "a helper that also fits": """\
def assess(model, features, labels, cv=3):
    model.fit(features, labels)
    return cross_val_score(model, features, labels, cv=cv)

model = Ridge()
scores = assess(model, X, y)
predicted = model.predict(X)
""",
    "a default": """\
def assess(model, features=X):
    model.fit(features, y)
    return cross_val_score(model, features, y, cv=3)

model = Ridge()
scores = assess(model)
predicted = model.predict(X)
""",
    "outer folds around a search": SEARCH + "scores = cross_val_score(search, X, y, cv=3)\n",
}


@pytest.mark.parametrize("use", THROUGH_OTHERS.values(), ids=THROUGH_OTHERS)
def test_folds_that_get_their_rows_second_hand_get_a_pipeline(bench, use):
    code = bench.program(SCALED + use)
    fixed = bench.fixed(code)
    assert bench.leaks(code)
    assert not bench.leaks(fixed)
    assert np.allclose(bench.run(fixed).names["predicted"], bench.run(code).names["predicted"])


def test_an_encoder_beside_a_scaler_is_opened_to_new_values(bench):
    bench.table.loc[0, "kind"] = "new"
    code = (
        bench.program("""
        from sklearn.compose import make_column_transformer
        from sklearn.preprocessing import OneHotEncoder
        columns = make_column_transformer((StandardScaler(), ["a"]), (OneHotEncoder(), ["kind"]))
        X = columns.fit_transform(df)
        y = df["y"]
    """)
        + FOLDS
    )
    assert bench.attempted(code) == code
    fixed = bench.fixed(code, unsafe=True)
    assert not bench.leaks(fixed)
    assert pd.notna(bench.run(fixed).names["scores"]).all()


SELECTOR = """\
from sklearn.feature_selection import VarianceThreshold
X, y = df[["a", "b", "c"]] * [3, 3, 0.1], df["y"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
selector = VarianceThreshold(0.5)
"""
CHOSEN = """\
search = GridSearchCV(Ridge(), {"alpha": [1]}, cv=3, scoring="r2")
search.fit(X_train.loc[:, chosen], y_train)
score = search.score(X_test.loc[:, chosen], y_test)
"""


def test_columns_are_chosen_anew_for_each_fold(bench):
    step = "selector.fit(X_train)\nchosen = selector.get_support()\n"
    code = bench.program(SELECTOR + step + CHOSEN)
    fixed = bench.fixed(code)
    assert bench.leaks(code)
    assert not bench.leaks(fixed)
    assert bench.run(fixed).names["score"] == pytest.approx(bench.run(code).names["score"])


def test_labels_that_the_folds_are_not_given_are_not_copied(bench):
    code = bench.program("""
        X, y, other = df[["a", "b", "c"]], df["y"], list(range(80))
        weights = LogisticRegression().fit(X, other).coef_[0]
        X = X * weights
    """)
    assert bench.attempted(code + FOLDS, unsafe=True) == code + FOLDS


HELD = {
    "a statistic in a namespace": """\
import types
kept = types.SimpleNamespace()
X, y = df[["a", "b"]], df["y"]
kept.top = X.max()
X = X / kept.top
"""
    + LOOP,
    "a namespace with columns": """\
import types
kept = types.SimpleNamespace()
kept.df = df.copy()
kept.columns = ["a", "b"]
kept.top = kept.df[kept.columns].max()
kept.df[kept.columns] = kept.df[kept.columns] / kept.top
scores = cross_val_score(Ridge(), kept.df[kept.columns], kept.df["y"], cv=3)
""",
    "a scaler in a dictionary": """\
kept = {"scaler": StandardScaler()}
X, y = df[["a", "b"]], df["y"]
X = kept["scaler"].fit_transform(X)
new = kept["scaler"].transform(df[["a", "b"]])
"""
    + FOLDS,
}


@pytest.mark.parametrize("body", HELD.values(), ids=HELD)
def test_what_another_object_holds_is_left_alone(bench, body):
    code = bench.program(body)
    assert bench.attempted(code, unsafe=True) == code


def test_groups_that_are_held_out_whole_get_no_figure_of_other_groups(bench):
    code = bench.program("""
        from sklearn.model_selection import GroupKFold
        df["made"] = df.groupby("patient_id")["c"].transform("mean")
        train, test = df[:60], df[60:]
        X, y, groups = train[["a", "made"]], train["y"], train["patient_id"]
        scores = cross_val_score(Ridge(), X, y, cv=GroupKFold(3), groups=groups)
        score = Ridge().fit(X, y).score(test[["a", "made"]], test["y"])
    """)
    assert bench.attempted(code, unsafe=True) == code
