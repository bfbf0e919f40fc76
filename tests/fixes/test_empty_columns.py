"""A column may have its only values among the held-out rows. A safe fix must not fail on it."""

import warnings

import numpy as np
import pandas as pd
import pytest

XY = 'X, y = df[["a", "b", "gappy"]], df["y"]\n'
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)\n"
SCORE = "print(Ridge().fit(X_train, y_train).score(X_test, y_test))\n"
HOLDOUT = SPLIT + SCORE
FOLDS = "print(cross_val_score(Ridge(), X, y, cv=2))\n"
CUT = "X_train, X_test, y_train, y_test = X[:cut], X[cut:], y[:cut], y[cut:]\n"
IMPUTE = "X = SimpleImputer().fit_transform(X)\n"
FORWARD = (
    "# splitlint: task predicts=future time-column=date\n"
    + XY
    + "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
)

WOULD_FAIL = {
    "a column's mean": 'df["gappy"] = df["gappy"].fillna(df["gappy"].mean())\n' + XY + HOLDOUT,
    "a column's mode": 'df["gappy"] = df["gappy"].fillna(df["gappy"].mode()[0])\n' + XY + HOLDOUT,
    "a table's medians": XY + "X = X.fillna(X.median())\n" + HOLDOUT,
    "a named figure": XY
    + SPLIT
    + 'fill = round(X["gappy"].mean(), 1) + 1\n'
    + "X_train, X_test = X_train.fillna(fill), X_test.fillna(fill)\n"
    + SCORE,
    "where": XY
    + SPLIT
    + "means = X.mean()\nX_train = np.where(X_train.isna(), means, X_train)\n"
    + "X_test = np.where(X_test.isna(), means, X_test)\n"
    + SCORE,
    "the only column": 'X, y = df[["gappy"]], df["y"]\n' + IMPUTE + HOLDOUT,
    "a count of components": XY + IMPUTE + "X = PCA(3).fit_transform(X)\n" + HOLDOUT,
    "a column by position": XY + IMPUTE + HOLDOUT + "print(X_train[:, 2].std())\n",
    "written back": 'cut = 60\nboth = ["b", "gappy"]\n'
    + "df[both] = SimpleImputer().fit_transform(df[both])\n"
    + XY
    + CUT
    + SCORE,
    "a forward split": FORWARD
    + "means = X_train.mean()\nX_train, X_test = X_train.fillna(means), X_test.fillna(means)\n"
    + SCORE,
}
STILL_RUN = {
    "an imputer": XY + IMPUTE + HOLDOUT,
    "and a scaler": XY + IMPUTE + "X = StandardScaler().fit_transform(X)\n" + HOLDOUT,
    "in folds": XY + IMPUTE + FOLDS,
    "by hand, in folds": XY + "X = X.fillna(X.median())\n" + FOLDS,
    "centred": XY + "cut = 60\nX = X - X.mean()\nX = X.fillna(0)\n" + CUT + SCORE,
    "a forward split": FORWARD + "X_train, X_test = X_train.fillna(0), X_test.fillna(0)\n" + SCORE,
}


def run_with_late_values(bench, code):
    table = bench.table.sort_values("date", key=pd.to_datetime, ignore_index=True)
    table.loc[:63, "gappy"] = np.nan
    table.to_csv("table.csv", index=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(code, {})


@pytest.mark.parametrize("body", WOULD_FAIL.values(), ids=WOULD_FAIL)
def test_a_fix_that_would_fail_is_unsafe(bench, body):
    leaky = bench.program(body)
    run_with_late_values(bench, leaky)
    assert bench.attempted(leaky) == leaky
    with pytest.raises((ValueError, LookupError)):
        run_with_late_values(bench, bench.fixed(leaky, unsafe=True))


@pytest.mark.parametrize("body", STILL_RUN.values(), ids=STILL_RUN)
def test_a_fix_that_still_runs_is_safe(bench, body, capsys):
    run_with_late_values(bench, bench.fixed(bench.program(body)))
    assert "nan" not in capsys.readouterr().out
