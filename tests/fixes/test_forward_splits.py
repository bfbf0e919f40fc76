"""A forward split makes parts that are smaller and less alike. The program must still run."""

import numpy as np
import pandas as pd
import pytest

START = """\
# splitlint: task predicts=future time-column=date
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
df["date"] = pd.to_datetime(df["date"])
df = df.sort_values("date")
X, y = df[["kind"]], df["y"]
"""
LOOP = """\
for a, b in KFold(3, shuffle=True, random_state=0).split(X):
    A, B, y_a, y_b = X.iloc[a], X.iloc[b], y.iloc[a], y.iloc[b]
    {}
    print(Ridge().fit(A, y_a).score(B, y_b))
"""
HOLDOUT = """\
A, B, y_a, y_b = train_test_split(X, y, random_state=0)
{}
print(Ridge().fit(A, y_a).score(B, y_b))
"""
ENCODER = "encoder = OneHotEncoder({}).fit(A); A, B = encoder.transform(A), encoder.transform(B)"
PIPELINE = "print(cross_val_score(make_pipeline(OneHotEncoder({}), Ridge()), X, y))\n"
IGNORE = 'handle_unknown="ignore"'


def by_date(bench):
    return bench.table.sort_values("date", key=pd.to_datetime, ignore_index=True)


def with_late_category(bench):
    return by_date(bench).assign(kind=["x", "y"] * 30 + ["z"] * 20)


def encodings(dummies, settings):
    steps = [dummies, ENCODER.format(settings)]
    splits = [split.format(step) for split in (LOOP, HOLDOUT) for step in steps]
    return [*splits, PIPELINE.format(settings)]


@pytest.mark.parametrize("body", encodings("A, B = pd.get_dummies(A), pd.get_dummies(B)", ""))
def test_no_fix_where_a_late_category_would_raise_an_error(bench, body):
    leaky = bench.program(START + body)
    bench.run(leaky, with_late_category(bench))
    assert [each.fix for each in bench.findings(leaky)] == [None]


ALIGNED = "A = pd.get_dummies(A); B = pd.get_dummies(B).reindex(columns=A.columns, fill_value=0)"


@pytest.mark.parametrize("body", encodings(ALIGNED, IGNORE))
def test_fix_runs_where_a_late_category_is_allowed_for(bench, body):
    fixed = bench.fixed(bench.program(START + body))
    assert bench.run(fixed, with_late_category(bench)).fits


@pytest.mark.parametrize(
    "body",
    [
        "cross_val_score(make_pipeline(SMOTE(), LogisticRegression()), X, y)\n",
        LOOP.format("A, y_a = SMOTE().fit_resample(A, y_a)"),
    ],
)
def test_no_fix_where_the_first_fold_may_be_too_small_for_a_sampler(bench, body):
    leaky = bench.program(START + 'X, y = df[["a", "b"]], df["rare"]\n' + body)
    bench.run(leaky, by_date(bench).assign(rare=(np.arange(80) % 5 == 0).astype(int)))
    assert [(each.code, each.fix) for each in bench.findings(leaky)] == [("SPL302", None)]


def test_a_sampler_that_is_moved_into_the_folds_keeps_them_large(bench):
    body = 'X, y = SMOTE().fit_resample(df[["a", "b"]], df["rare"])\n'
    leaky = bench.program(START + body + "cross_val_score(LogisticRegression(), X, y)\n")
    fixed = bench.attempted(leaky)
    assert [each.code for each in bench.findings(fixed)] == ["SPL302"]
    assert len(bench.run(fixed).fits) == 5


@pytest.mark.parametrize(
    "folds",
    [
        "cross_val_score(LogisticRegression(), X, y, cv=TimeSeriesSplit())\n",
        "for a, b in TimeSeriesSplit().split(X):\n"
        "    A, B, y_a, y_b = X.iloc[a], X.iloc[b], y.iloc[a], y.iloc[b]\n"
        "    print(LogisticRegression().fit(A, y_a).score(B, y_b))\n",
    ],
)
def test_a_sampler_is_not_moved_into_forward_folds(bench, folds):
    body = "from sklearn.model_selection import TimeSeriesSplit\n"
    body += 'X, y = SMOTE().fit_resample(df[["a", "b"]], df["rare"])\n'
    leaky = bench.program(START + body + folds)
    assert [each.fix for each in bench.findings(leaky) if each.code == "SPL201"] == [None]


def test_no_fix_for_one_of_two_splits_whose_parts_are_mixed(bench):
    other = "_, B, _, y_b = train_test_split(X, y, random_state=1)"
    leaky = bench.program(START + 'X = df[["a", "b"]]\n' + HOLDOUT.format(other))
    assert [each.fix for each in bench.findings(leaky) if each.code == "SPL301"] == [None]


@pytest.mark.parametrize(
    "parsing",
    [
        'df["month"] = pd.to_datetime(df["date"]).dt.month\n',
        'other = pd.read_csv("test.csv", parse_dates=["date"])\n',
        'other = df.copy()\nother["date"] = pd.to_datetime(other["date"])\n',
        'if len(df) > 99:\n    df["date"] = pd.to_datetime(df["date"])\n',
        'df["date"] = pd.to_datetime(df["date"])\n'
        'df["date"] = df["date"].dt.strftime("%m/%d/%Y")\n',
    ],
)
@pytest.mark.parametrize("split", [HOLDOUT, LOOP], ids=["cut", "sorted"])
def test_dates_that_are_still_text_are_parsed(bench, parsing, split):
    task = START.splitlines(keepends=True)[0]
    leaky = bench.program(task + parsing + 'X, y = df[["a"]], df["y"]\n' + split.format("pass"))
    _, labels = bench.run(bench.fixed(leaky)).fits[0]
    assert np.allclose(sorted(labels), sorted(by_date(bench)["y"][: len(labels)]))
