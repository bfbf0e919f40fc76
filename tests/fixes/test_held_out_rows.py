"""SPL104, SPL201 and SPL202: what happens to the held-out rows themselves."""

import numpy as np
import pytest

PARTS = """\
X, y = df[["a", "gappy"]].fillna(0), df["y"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)
"""
SCORE = "score = Ridge().fit(X_train, y_train).score(X_test, y_test)\n"
FILES = 'train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")\n'
PREDICT = """\
X_test = test[["a", "gappy"]]
print(Ridge().fit(train[["a", "gappy"]], train["y"]).score(X_test, test["y"]))
"""

REFITS = {
    "fit_transform": "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
    "X_test = s.fit_transform(X_test)\n",
    "fit": "s = StandardScaler()\ns.fit(X_train)\nX_train = s.transform(X_train)\n"
    "s.fit(X_test)\nX_test = s.transform(X_test)\n",
    "chained": "s = StandardScaler()\nX_train = s.fit(X_train).transform(X_train)\n"
    "X_test = s.fit(X_test).transform(X_test)\n",
    "nameless": "X_train = StandardScaler().fit_transform(X_train)\n"
    "X_test = StandardScaler().fit_transform(X_test)\n",
    "second object": "s = StandardScaler().fit(X_train)\nX_train = s.transform(X_train)\n"
    "t = StandardScaler()\nt = t.fit(X_test)\nX_test = t.transform(X_test)\n",
    "made again": "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
    "s = StandardScaler()\nX_test = s.fit_transform(X_test)\n",
    "by hand": "X_train = (X_train - X_train.mean()) / X_train.std(ddof=0)\n"
    "X_test = (X_test - X_test.mean()) / X_test.std(ddof=0)\n",
}


@pytest.mark.parametrize("name", REFITS)
def test_held_out_rows_are_scaled_as_the_training_rows_were(bench, name):
    raw = bench.run(bench.program(PARTS)).names
    expected = (raw["X_test"] - raw["X_train"].mean()) / raw["X_train"].std(ddof=0)
    leaky = bench.program(PARTS + REFITS[name] + SCORE)
    assert not np.allclose(bench.run(leaky).names["X_test"], expected)
    assert np.allclose(bench.run(bench.fixed(leaky)).names["X_test"], expected)


@pytest.mark.parametrize(
    "fills",
    [
        'train["gappy"] = train["gappy"].fillna(train["gappy"].median())\n'
        'test["gappy"] = test["gappy"].fillna(test["gappy"].median())\n',
        'test["gappy"] = test["gappy"].fillna(test["gappy"].median())\n'
        'train["gappy"] = train["gappy"].fillna(train["gappy"].median())\n',
        'for c in ["gappy"]:\n    train[c] = train[c].fillna(train[c].median())\n'
        'for c in ["gappy"]:\n    test[c] = test[c].fillna(test[c].median())\n',
    ],
)
def test_gaps_in_the_test_table_get_the_training_figure(bench, fills):
    fixed = bench.fixed(bench.program(FILES + fills + PREDICT), unsafe=True)
    filled = bench.run(fixed).names["X_test"]
    assert filled["gappy"][0] == pytest.approx(bench.table["gappy"][:60].median())


def test_no_edit_where_the_object_was_fitted_on_something_else_meanwhile(bench):
    leaky = bench.program(
        PARTS
        + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
        + "y_train = s.fit_transform(y_train.to_frame())\nX_test = s.fit_transform(X_test)\n"
        + SCORE
    )
    assert [(each.code, each.fix) for each in bench.findings(leaky)] == [("SPL104", None)]


RARE = 'from imblearn.over_sampling import SMOTE\nX, y = df[["a", "b"]], df["rare"]\n'
SMOTE = "X, y = SMOTE(random_state=0, k_neighbors=2).fit_resample(X, y)\n"
CLASSIFY = """\
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=1)
print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))
"""


@pytest.mark.parametrize(
    "body",
    [
        SMOTE + CLASSIFY,
        "X = StandardScaler().fit_transform(X)\n" + SMOTE + CLASSIFY,
        SMOTE.replace("X, y =", "X2, y2 =")
        + "print(y2.value_counts())\n"
        + CLASSIFY.replace("(X, y, stratify=y", "(X2, y2, stratify=y2"),
        SMOTE + "print(cross_val_score(LogisticRegression(), X, y, cv=4))\n",
        SMOTE + CLASSIFY + "cross_val_score(LogisticRegression(), X_train, y_train, cv=4)\n",
        SMOTE
        + "for train, test in KFold(4).split(X, y):\n"
        + "    X_train, X_test = X.iloc[train], X.iloc[test]\n"
        + "    y_train, y_test = y.iloc[train], y.iloc[test]\n"
        + "    print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))\n",
    ],
)
def test_only_the_training_part_is_resampled(bench, body):
    # Three quarters of the 60 common rows, and as many rare ones.
    labels = bench.run(bench.fixed(bench.program(RARE + body))).fits[0][1]
    assert list(np.bincount(labels)) == [45, 45]


@pytest.mark.parametrize(
    "rows", ["X, y", "pd.concat([X_train, X_test]), pd.concat([y_train, y_test])"]
)
def test_model_is_fitted_on_the_training_part(bench, rows):
    leaky = bench.program(PARTS + SCORE.replace("X_train, y_train", rows))
    assert bench.fixed(leaky) == bench.program(PARTS + SCORE)
    assert len(bench.run(bench.fixed(leaky)).fits[0][1]) == 60
