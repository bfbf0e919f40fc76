"""Lines that no library step stands in for are copied into a transformer, or moved into a loop."""

import numpy as np
import pandas as pd
import pytest

TABLES = 'X, y = df[["a", "b", "made"]], df["y"]\n'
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
USES = {
    "folds": FOLDS,
    "search": SEARCH,
    "loop": LOOP,
    "holdout and folds": HOLDOUT + FOLDS,
    "holdout and folds of its training part": HOLDOUT + FOLDS.replace("X, y", "X_train, y_train"),
}
FILL = 'df["gappy"] = df["gappy"].fillna(df["gappy"].median())\n'
DERIVED = FILL + 'df["made"] = np.where(df["gappy"] > 0, df["gappy"] * df["a"], 0)\n'
RANKED = """\
X, y = df[["a", "b", "c"]], df["y"]
strength = X.std().sort_values()
X = X[strength.index[-2:]]
"""
STEPS = {
    "a filled column from which another is worked out": DERIVED + TABLES,
    "quantile bins": 'df["made"] = pd.qcut(df["c"], 4, labels=False)\n' + TABLES,
    "even bins": 'df["made"] = pd.cut(df["c"], bins=4).cat.codes\n' + TABLES,
    "mean of each group": 'df["made"] = df.groupby("kind")["c"].transform("mean")\n' + TABLES,
    "gaps filled in each group": """\
df["made"] = df.groupby("kind")["gappy"].transform(lambda s: s.fillna(s.median()))
"""
    + TABLES,
    "clipping": 'df["made"] = df["c"].clip(upper=df["c"].quantile(0.9))\n' + TABLES,
    "ranking": RANKED,
    "dummies": DERIVED + 'X, y = pd.get_dummies(df[["made", "kind"]], drop_first=True), df["y"]\n',
    "some columns scaled and joined": """\
X, y = df[["a", "b", "c"]], df["y"]
scaled = pd.DataFrame(StandardScaler().fit_transform(X[["a"]]), columns=["z"], index=X.index)
X = pd.concat([scaled**2, X.drop(columns="a")], axis=1)
""",
    "one statistic after another": """\
df["made"] = df["c"] - df["c"].mean()
df["made"] = df["made"].abs() / df["made"].abs().max()
"""
    + TABLES,
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
@pytest.mark.parametrize("use", ["folds", "holdout and folds"])
def test_each_kind_of_step_learns_from_training_rows_alone(bench, step, use):
    code = bench.program(step + USES[use])
    assert bench.leaks(code)
    assert not bench.leaks(bench.fixed(code, unsafe=True))


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_each_kind_of_split_fits_the_lines_anew(bench, use):
    code = bench.program(DERIVED + TABLES + use)
    assert bench.leaks(code)
    assert not bench.leaks(bench.fixed(code, unsafe=True))


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_on_all_rows_it_prepares_what_the_lines_did(bench, step):
    code = bench.program(step + SEARCH.replace("1, 10", "1"))
    before, after = bench.run(code), bench.run(bench.fixed(code, unsafe=True))
    assert np.allclose(after.fits[-1][0], before.fits[-1][0])
    assert np.allclose(after.names["predicted"], before.names["predicted"])


def test_lines_that_nothing_else_needs_move_with_their_comments(bench):
    body = "# Few are missing.\n" + DERIVED.replace("0)\n", "0)  # Only gains.\n") + TABLES + FOLDS
    assert bench.fixed(bench.program(body)).endswith('''

class Preparation(TransformerMixin, BaseEstimator):
    """Prepares the features, and learns only from the rows that it is fitted on."""

    def fit(self, df, y=None):
        self.gappy_median_ = df["gappy"].median()
        return self

    def transform(self, df):
        df = df.copy()
        # Few are missing.
        df["gappy"] = df["gappy"].fillna(self.gappy_median_)
        df["made"] = np.where(df["gappy"] > 0, df["gappy"] * df["a"], 0)  # Only gains.
        return df[["a", "b", "made"]]


y = df["y"]
scores = cross_val_score(make_pipeline(Preparation(), Ridge()), df, y, cv=3)
''')


def test_lines_that_other_code_needs_stay(bench):
    code = bench.program(DERIVED + TABLES + FOLDS + 'total = df["made"].sum()\n')
    assert bench.run(bench.fixed(code)).names["total"] == bench.run(code).names["total"]


def test_a_selector_sees_only_the_labels_of_the_fold(bench):
    code = bench.program("""
        from sklearn.feature_selection import SelectKBest, f_regression
        X, y = df[["a", "b", "c"]], df["y"]
        results = []
        for count in range(1, 3):
            selector = SelectKBest(f_regression, k=count)
            selector.fit(X, y)
            chosen = X.columns[selector.get_support()]
            results.append(cross_val_score(Ridge(), X[chosen], y, cv=3))
    """)
    fixed = bench.fixed(code)
    assert [features.shape[1] for features, _ in bench.run(fixed).fits] == [1, 1, 1, 2, 2, 2]
    table = bench.table.copy()
    table.loc[:26, "c"] = table.loc[:26, "y"] = 100 * table["c"]  # The first fold's own rows.
    first_fits = (bench.run(each, table).fits[0][0][:, 0] for each in (code, fixed))
    assert [np.allclose(each, table["a"][27:]) for each in first_fits] == [False, True]


@pytest.mark.parametrize("step", ["dummies", "mean of each group", "quantile bins"])
def test_held_out_rows_may_have_values_that_no_training_row_has(bench, step):
    bench.table.loc[0, ["kind", "c"]] = "new", 1000
    fixed = bench.fixed(bench.program(STEPS[step] + FOLDS), unsafe=True)
    assert np.isfinite(bench.run(fixed).names["scores"]).all()


def test_a_loop_over_tables_fills_each_with_the_figure_of_the_training_table(bench):
    code = bench.program("""
        train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
        for table in [train, test]:
            table["gappy"] = table["gappy"].fillna(table["gappy"].mean())
            table["made"] = table["gappy"] ** 2
        scores = cross_val_score(Ridge(), train[["a", "made"]], train["y"], cv=3)
        predicted = Ridge().fit(train[["a", "made"]], train["y"]).predict(test[["a", "made"]])
    """)
    fixed = bench.fixed(code)
    assert bench.leaks(code)
    assert not bench.leaks(fixed)
    assert bench.run(fixed).names["test"]["gappy"][0] == pytest.approx(
        bench.table["gappy"][:60].mean()
    )


def test_in_a_function_its_variables_are_handed_over(bench):
    code = bench.program("""
        def assess(df, share):
            top = df["c"].quantile(share)
            X = df[["a", "c"]].clip(upper=top)
            return cross_val_score(Ridge(), X, df["y"], cv=3)

        scores = assess(df, 0.8)
    """)
    assert bench.leaks(code)
    assert not bench.leaks(bench.fixed(code))


NOT_ROW_BY_ROW = {
    "a shift": 'df["made"] = df["gappy"].shift(1).fillna(0)\n',
    "a running sum": 'df["made"] = df["gappy"].cumsum()\n',
    "a window": 'df["made"] = df["gappy"].rolling(3, min_periods=1).mean()\n',
    "rows dropped": 'df["made"] = df["gappy"] ** 2\ndf = df[df["made"] < 4]\n',
    "values from outside": 'extra = np.arange(80)\ndf["made"] = df["gappy"] * extra\n',
    "codes of the values": 'df["made"] = df["gappy"].round().astype("category").cat.codes\n',
    "a function that is given whole columns": 'df[["made"]] = df[["gappy"]].apply(np.sort)\n',
    "a frame that is numbered afresh": 'df["made"] = pd.Series(df["gappy"].values ** 2)\n',
    "a lookup": 'sizes = df.groupby("kind")["gappy"].mean()\ndf["made"] = df["kind"].map(sizes)\n',
    "an unknown function": 'df["made"] = np.gradient(df["gappy"])\n',
}


@pytest.mark.parametrize("line", NOT_ROW_BY_ROW.values(), ids=NOT_ROW_BY_ROW)
def test_a_line_that_needs_the_other_rows_is_not_copied(bench, line):
    assert "Preparation" not in bench.attempted(
        bench.program(FILL + line + TABLES + FOLDS), unsafe=True
    )


def test_a_column_that_a_fold_may_not_choose_is_not_named(bench):
    code = bench.program(RANKED + 'X = X.drop(columns="a")\n' + FOLDS)
    assert bench.attempted(code, unsafe=True) == code


def test_a_model_is_not_given_rows_with_columns_that_were_chosen_otherwise(bench):
    other = 'other = pd.read_csv("test.csv")\npredicted = model.predict(other[X.columns])\n'
    code = bench.program(RANKED + HOLDOUT + FOLDS + other)
    assert bench.attempted(code, unsafe=True) == code


OTHER_TABLE = {
    "overwritten": """\
scaler = StandardScaler()
X = scaler.fit_transform(X)
new = scaler.transform(new)
""",
    "changed in place": """\
X, new = X.copy(), new.copy()
centre = X["a"].mean()
X["a"] = X["a"] - centre
new["a"] = new["a"] - centre
X, new = X.to_numpy(), new.to_numpy()
""",
}


@pytest.mark.parametrize("step", OTHER_TABLE.values(), ids=OTHER_TABLE)
def test_each_turn_of_a_loop_prepares_the_rows_to_predict_as_its_own(bench, step):
    code = bench.program(
        'X, y = df[["a", "b"]], df["y"].to_numpy()\nnew = pd.read_csv("test.csv")[["a", "b"]]\n'
        + step
        + """\
for train, test in KFold(3).split(X):
    model = Ridge().fit(X[train], y[train])
    own, predicted = model.predict(X[test]), model.predict(new)
    print(model.score(X[test], y[test]))
"""
    )
    fixed = bench.fixed(code)
    assert bench.leaks(code)
    assert not bench.leaks(fixed)
    names = bench.run(fixed).names
    assert np.allclose(names["predicted"], names["own"][-20:])  # They are the same rows.


SCALED = """\
raw, y = df[["a", "b", "c"]], df["y"]
scaler = StandardScaler()
X = scaler.fit_transform(raw)
"""
THROUGH_OTHERS = {
    "a helper that searches": """\
def tune(features, labels):
    search = GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=3).fit(features, labels)
    return search.best_estimator_

predicted = tune(X, y).predict(X)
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
BELOW_THE_SPLIT = {
    "a selector": ("selector.fit(X_train)\nchosen = selector.get_support()\n", False),
    "a selector of all rows": ("selector.fit(X)\nchosen = selector.get_support()\n", False),
    "a statistic of all rows": ("chosen = X.std() > 1\n", True),
}


@pytest.mark.parametrize(("step", "has_class"), BELOW_THE_SPLIT.values(), ids=BELOW_THE_SPLIT)
def test_columns_are_chosen_anew_for_the_holdout_and_for_each_fold(bench, step, has_class):
    code = bench.program(SELECTOR + step + CHOSEN)
    fixed = bench.fixed(code)
    assert bench.leaks(code)
    assert not bench.leaks(fixed)
    assert ("class Preparation" in fixed) == has_class
    assert bench.run(fixed).names["score"] == pytest.approx(bench.run(code).names["score"])


def test_uses_with_the_same_lines_share_a_class(bench):
    code = bench.program(DERIVED + TABLES + FOLDS + "Z = X\n" + FOLDS.replace("X", "Z"))
    assert bench.fixed(code).count("class ") == 1


def test_labels_that_the_folds_are_not_given_are_not_copied(bench):
    code = bench.program("""
        X, y, other = df[["a", "b", "c"]], df["y"], list(range(80))
        weights = LogisticRegression().fit(X, other).coef_[0]
        X = X * weights
    """)
    assert bench.attempted(code + FOLDS, unsafe=True) == code + FOLDS


GAPPY = 'X = df[["a", "b", "gappy"]]\ny = df["y"]\n'
TOGETHER = {
    "two classes": FILL + GAPPY + "X = X * 2\nX = X.loc[:, X.std() > X.std().min()]\n" + FOLDS,
    "two pipelines": FILL
    + (GAPPY + "X = StandardScaler().fit_transform(X)\n")
    + (HOLDOUT + SEARCH.replace("fit(X, y", "fit(X_train, y_train").replace("(X)", "(X_test)")),
    "two moves into a loop": FILL
    + (GAPPY + "pca = PCA(2)\nX = pca.fit_transform(X)\n" + LOOP.replace("X.iloc", "X")),
    "a setting that does not last": FILL
    + ('k = 2\ndf["a"] = df["gappy"] * k\nk = 3\n' + GAPPY + FOLDS),
}


@pytest.mark.parametrize("body", TOGETHER.values(), ids=TOGETHER)
def test_fixes_of_the_same_folds_do_not_undo_each_other(bench, body):
    assert not bench.leaks(bench.fixed(bench.program(body), unsafe=True))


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


def test_a_class_that_reads_columns_by_name_goes_on_getting_a_frame(bench):
    later = 'X = X.abs() / X["a"].std()\n' + FOLDS
    code = bench.program(GAPPY + "X = X.fillna(X.mean())\n" + later)
    hidden = code.replace("mean())", "mean())  # splitlint: ignore[SPL103]")
    once = bench.fixed(hidden).replace("  # splitlint: ignore[SPL103]", "")
    assert not bench.leaks(bench.fixed(once))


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
