"""Time, groups, choices and features: the fixes that rest on an inference, and SPL601."""

import numpy as np
import pandas as pd
import pytest

XY = 'X = df[["a", "b"]]\ny = df["y"]\n'
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)\n"
SCORE = "score = Ridge().fit(X_train, y_train).score(X_test, y_test)\n"
FUTURE = "# splitlint: task predicts=future time-column=date\n"
PATIENTS = "# splitlint: task predicts=new-entities entity-columns=patient_id\n"
FOLDS = {
    "count": "print(cross_val_score(Ridge(), X, y, cv=4))\n",
    "default": "print(cross_val_score(Ridge(), X, y))\n",
    "splitter": "folds = KFold(4, shuffle=True)\nprint(cross_val_score(Ridge(), X, y, cv=folds))\n",
    "search": 'GridSearchCV(Ridge(), {"alpha": [1]}, cv=3, refit=False).fit(X, y)\n',
    "loop": "for a, b in KFold(3).split(X):\n"
    "    print(Ridge().fit(X.iloc[a], y.iloc[a]).score(X.iloc[b], y.iloc[b]))\n",
    "holdout": SPLIT + SCORE,
}


def trained_rows(bench, code):
    known = bench.table["y"].to_numpy()[:, None]
    return [np.isclose(known, labels).any(axis=1) for _, labels in bench.run(code).fits]


def trains_on_the_future(bench, code):
    dates = pd.to_datetime(bench.table["date"])
    return any(dates[rows].max() > dates[~rows].min() for rows in trained_rows(bench, code))


def shares_patients(bench, code):
    ids = bench.table["patient_id"]
    return any(set(ids[rows]) & set(ids[~rows]) for rows in trained_rows(bench, code))


@pytest.mark.parametrize("name", FOLDS)
def test_declared_future_makes_the_split_forward(bench, name):
    leaky = bench.program(FUTURE + XY + FOLDS[name])
    assert trains_on_the_future(bench, leaky)
    assert not trains_on_the_future(bench, bench.fixed(leaky))


@pytest.mark.parametrize(
    "order",
    ['df = df.sort_values("date", ascending=False)\n', "df = df.sample(frac=1, random_state=0)\n"],
)
def test_rows_are_sorted_before_a_cut(bench, order):
    parse = 'df["date"] = pd.to_datetime(df["date"])\n'
    cut = SPLIT.replace("random_state=1", "shuffle=False")
    leaky = bench.program(FUTURE + parse + order + XY + cut + SCORE)
    assert trains_on_the_future(bench, leaky)
    assert not trains_on_the_future(bench, bench.fixed(leaky))


def test_inferred_time_order_is_an_unsafe_fix(bench):
    leaky = bench.program(
        'df["date"] = pd.to_datetime(df["date"])\ndf = df.sort_values("date")\n'
        + 'df["b"] = df["y"].shift(1).fillna(0)\n'
        + XY
        + SPLIT
        + SCORE
    )
    assert [finding.fix.applicability for finding in bench.findings(leaky)] == ["unsafe"]
    fixed = bench.fixed(leaky, unsafe=True)
    assert 'df["date"] < df["date"].quantile(0.75)' in fixed
    assert not trains_on_the_future(bench, fixed)


@pytest.mark.parametrize("name", FOLDS)
def test_declared_entities_stay_on_one_side(bench, name):
    leaky = bench.program(PATIENTS + "df = df.sample(frac=1, random_state=0)\n" + XY + FOLDS[name])
    assert shares_patients(bench, leaky)
    assert not shares_patients(bench, bench.fixed(leaky))


def test_two_fixes_import_their_splitter_once(bench):
    leaky = bench.program(PATIENTS + XY + FOLDS["splitter"] + FOLDS["count"])
    imports = bench.fixed(leaky).partition("\n\n")[0]
    assert imports.count("KFold") == imports.count("GroupKFold") == 1


def test_groups_get_a_splitter_that_reads_them(bench):
    folds = 'cross_val_score(Ridge(), X, y, groups=df["patient_id"], cv=KFold(4, shuffle=True))\n'
    assert not shares_patients(bench, bench.fixed(bench.program(XY + folds), unsafe=True))


def test_group_splitter_gets_the_declared_groups(bench):
    leaky = bench.program(
        "from sklearn.model_selection import GroupKFold\n"
        + PATIENTS
        + XY
        + "print(cross_val_score(Ridge(), X, y, cv=GroupKFold(4)))\n"
    )
    assert not shares_patients(bench, bench.fixed(leaky))


@pytest.mark.parametrize(
    ("feature", "trailing"),
    [
        ('df["a"].shift(-2)', 'df["a"].shift(2)'),
        ('df["a"].diff(periods=-1)', 'df["a"].diff(periods=1)'),
        ('df["a"].rolling(3, center=True).mean()', 'df["a"].rolling(3).mean()'),
        ('df["gappy"].bfill()', 'df["gappy"].ffill()'),
        ('df["gappy"].interpolate(method="linear")', 'df["gappy"].ffill()'),
    ],
)
def test_feature_reads_earlier_rows(bench, feature, trailing):
    leaky = bench.program(
        FUTURE
        + 'df["date"] = pd.to_datetime(df["date"])\ndf = df.sort_values("date")\n'
        + f'df["b"] = {feature}.fillna(0)\n'
        + XY
        + SPLIT.replace("random_state=1", "shuffle=False")
        + SCORE
    )
    fixed = bench.fixed(leaky, unsafe=True)
    assert fixed == leaky.replace(feature, trailing)
    assert not bench.leaks(fixed)


@pytest.mark.parametrize(
    "scoring",
    ["model.score(X_test, y_test)", "r2_score(y_test, model.predict(X_test))"],
)
def test_choice_no_longer_depends_on_the_test_rows(bench, scoring):
    leaky = bench.program(
        "from sklearn.metrics import r2_score\n"
        + XY
        + SPLIT
        + "scores = {}\nfor alpha in [0.1, 10, 1000]:\n"
        + f"    model = Ridge(alpha).fit(X_train, y_train)\n    scores[alpha] = {scoring}\n"
        + "best = max(scores, key=scores.get)\n"
    )
    fixed = bench.fixed(leaky, unsafe=True)
    first = bench.run(fixed).names
    changed = bench.table.copy()
    changed.loc[first["y_test"].index, "y"] *= -1
    assert bench.run(leaky, changed).names["best"] != bench.run(leaky).names["best"]
    assert bench.run(fixed, changed).names["scores"] == first["scores"]


@pytest.mark.parametrize(
    "training",
    [
        "import lightgbm as lgb\nmodel = lgb.LGBMRegressor(n_estimators=5, n_jobs=1, verbose=-1)\n"
        "model.fit(X_train, y_train, eval_set=[(X_test, y_test)], "
        "callbacks=[lgb.early_stopping(2)])",
        "from sklearn.ensemble import HistGradientBoostingRegressor\n"
        "model = HistGradientBoostingRegressor(max_iter=5, early_stopping=True)\n"
        "model.fit(X_train, y_train, X_val=X_test, y_val=y_test)",
    ],
)
def test_early_stopping_watches_a_part_of_the_training_rows(bench, training):
    leaky = bench.program(XY + SPLIT + training + "\nprint(model.score(X_test, y_test))\n")
    fixed = bench.fixed(leaky, unsafe=True)
    names = bench.run(fixed).names
    assert fixed.count("X_test") == 2
    assert sorted([*names["X_fit"].index, *names["X_val"].index]) == sorted(names["X_train"].index)


EARLY = 'early = df["patient_id"] < 10\n'


@pytest.mark.parametrize(
    "mask",
    [
        EARLY,
        EARLY + "early, count = early, early.sum()\n",
        "def parted(df):\n    " + EARLY + "    return df, early\ndf, early = parted(df)\n",
    ],
)
def test_sort_does_not_outdate_a_mask(bench, mask):
    uses = 'print(df["date"])\n' + XY + SPLIT + SCORE + 'picked = df[early]["patient_id"]\n'
    leaky = bench.program(FUTURE + mask + uses)
    assert bench.run(bench.attempted(leaky)).names["picked"].max() == 9


def test_no_sort_of_a_table_that_may_lack_the_date(bench):
    leaky = bench.program(
        FUTURE
        + 'def prepare(table):\n    return table[["a", "b"]], table["y"]\n'
        + "X, y = prepare(df.sample(frac=1))\nX.head()\n"
        + "print(Ridge().fit(X.iloc[:60], y.iloc[:60]).score(X.iloc[60:], y.iloc[60:]))\n"
    )
    assert [(each.code, each.fix) for each in bench.findings(leaky)] == [("SPL303", None)]


NUMBERS = 'df = df[["a", "b", "c", "y"]]\n'


@pytest.mark.parametrize(
    ("features", "mended"),
    [
        ('X = df[["a", "y", "b"]]', 'X = df[["a", "b"]]'),
        ('names = ["a", "b", "y"]\nX = df[names]', 'names = ["a", "b"]\nX = df[names]'),
        (NUMBERS + 'X = df.drop(columns=["c"])', NUMBERS + 'X = df.drop(columns=["c", "y"])'),
        (NUMBERS + 'X = df.drop("c", axis=1)', NUMBERS + 'X = df.drop(["c", "y"], axis=1)'),
        (
            'df = df[["a", "b", "y"]]\nX = df.copy()',
            'df = df[["a", "b", "y"]]\nX = df.drop(columns="y").copy()',
        ),
        ('df = df[["a", "b", "y"]]\nX = df', 'df = df[["a", "b", "y"]]\nX = df.drop(columns="y")'),
    ],
)
def test_label_is_dropped_from_the_features(bench, features, mended):
    rest = '\ny = df["y"]\n' + SPLIT + SCORE
    fixed = bench.fixed(bench.program(features + rest))
    assert fixed == bench.program(mended + rest)
    assert list(bench.run(fixed).names["X_test"]) == ["a", "b"]


@pytest.mark.parametrize(
    "start",
    [
        'df["c"] = df["y"] * 2\ndf["gappy"] = df["y"] + 1\n',
        "# splitlint: task unavailable-columns=c,gappy\n",
    ],
)
def test_features_that_give_the_answer_away_are_dropped(bench, start):
    leaky = bench.program(start + XY.replace('"b"', '"c", "b", "gappy"') + SPLIT + SCORE)
    assert {finding.fix.applicability for finding in bench.findings(leaky)} == {"unsafe"}
    assert list(bench.run(bench.fixed(leaky, unsafe=True)).names["X_test"]) == ["a", "b"]


def test_groups_are_not_taken_from_a_table_with_more_rows(bench):
    code = bench.program("""
        print(df.groupby("patient_id")["a"].mean())
        X, y = df[["a", "b"]].values, df["y"].values
        order = np.random.default_rng(0).permutation(len(X))
        X_train, y_train = X[order[15:]], y[order[15:]]
        scores = cross_val_score(Ridge(), X_train, y_train, cv=3)
    """)
    assert bench.attempted(code, unsafe=True) == code


@pytest.mark.parametrize(
    "labels",
    [
        'df["y"]',
        'df["y"].values',
        'df["y"].tolist()',
        'np.log1p(df["y"].abs())',
        'np.where(df["y"] > 0, 1, 0)',
        'StandardScaler(with_mean=False, with_std=False).fit_transform(df[["y"]])',
        'pd.factorize(df["kind"])[0]',
        'np.nan_to_num(df[["y"]])',
        'df["y"].pipe(np.asarray)',
        'list(df["y"])',
        '[value for value in df["y"]]',
    ],
)
def test_a_parameter_is_indexed_as_what_it_is_given(bench, labels):
    helper = """
        def assess(table, y):
            X_train, X_test, y_train, y_test = train_test_split(table, y, random_state=1)
            return Ridge().fit(X_train[["a"]], y_train).score(X_test[["a"]], y_test)
    """
    code = PATIENTS + bench.program(helper) + f"assess(df, {labels})\n"
    fixed = bench.attempted(code, unsafe=True)
    assert bench.run(fixed).fits
    assert fixed != code or labels != 'df["y"]'


def test_no_folds_by_position_where_a_date_may_have_several_rows(bench):
    order = 'df["date"] = pd.to_datetime(df["date"])\ndf = df.sort_values("date")\n'
    (finding,) = bench.findings(bench.program(order + XY + FOLDS["splitter"]))
    assert (finding.code, finding.fix) == ("SPL302", None)
    assert "several rows" in finding.no_fix.reason
