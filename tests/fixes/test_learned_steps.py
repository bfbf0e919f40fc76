"""SPL101 to SPL103: the fixed program runs, and its held-out rows no longer shape the model."""

import numpy as np
import pytest

XY = 'X, y = df[["a", "b", "c"]], df["y"]\n'
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)\n"
SCORE = "score = Ridge().fit(X_train, y_train).score(X_test, y_test)\n"
HOLDOUT = SPLIT + SCORE
GAPPY = 'X, y = df[["a", "gappy"]], df["y"]\n'
FILL = 'df["gappy"] = df["gappy"].fillna(df["gappy"].mean())\n'
SCALE = "scaler = StandardScaler()\nX = scaler.fit_transform(X)\n"
BOTH = "X_train, X_test = s.transform(X_train), s.transform(X_test)\n"
FILL_BOTH = "X_train, X_test = X_train.fillna(fill), X_test.fillna(fill)\n"
SLICES = "X_train, X_test, y_train, y_test = X[:cut], X[cut:], y[:cut], y[cut:]\n"
FOLDS = "scores = cross_val_score(Ridge(), X, y, cv=3)\n"
LOOP = """\
for train, test in KFold(3).split(X):
    model = Ridge().fit(X[train], y.iloc[train])
    print(model.score(X[test], y.iloc[test]))
"""

# Each leaky program, with a piece of what it must become.
LEAKY = {
    "plain": (XY + SCALE + HOLDOUT, "X_test = scaler.transform(X_test)"),
    "a filled column": (FILL + GAPPY + HOLDOUT, 'X_test = X_test.fillna({"gappy": gappy_mean})'),
    "a filled table": (GAPPY + "X = X.fillna(X.median())\n" + HOLDOUT, "= X_train.median()"),
    "slices": (XY + "cut = 60\n" + SCALE + SLICES + SCORE, "scaler.fit(X.iloc[:cut])"),
    "slices of an array": (
        XY + "cut = 60\nX = X.to_numpy()\nX = X - np.mean(X, axis=0)\n" + SLICES + SCORE,
        "np.mean(X[:cut], axis=0)",
    ),
    "nameless": (XY + "X = StandardScaler().fit_transform(X)\n" + HOLDOUT, "scaler = Standard"),
    "fit apart": (
        XY + "s = StandardScaler()\ns.fit(X)\nX = s.transform(X)\n" + HOLDOUT,
        "X_train = s.fit_transform(X_train)",
    ),
    "fit when made": (
        XY + "s = StandardScaler().fit(X)\nX = s.transform(X)\n" + HOLDOUT,
        "s = StandardScaler()\nX_train = s.fit_transform(X_train)",
    ),
    "two steps": (
        GAPPY + "X = SimpleImputer().fit_transform(X)\n" + SCALE + HOLDOUT,
        "X_test = imputer.transform(X_test)\nscaler",
    ),
    "in the call": (
        XY + HOLDOUT.replace("(X, y", "(StandardScaler().fit_transform(X), y"),
        "train_test_split(X, y, random_state=1)",
    ),
    "supervised": (
        "from sklearn.feature_selection import SelectKBest, f_regression\n"
        + XY
        + "X = X.to_numpy()\nX = StandardScaler().fit_transform(X)\n"
        + "X = SelectKBest(f_regression, k=2).fit_transform(X, y)\n"
        + HOLDOUT,
        "fit_transform(X_train, y_train)",
    ),
    "read later": (
        XY + SCALE + HOLDOUT + "print(X[:, 0].std())\n",
        "X = scaler.transform(X)",
    ),
    "in a function run twice": (
        "def assess(X, y):\n"
        + "".join(f"    {line}\n" for line in (SCALE + HOLDOUT).splitlines())
        + XY
        + "assess(X, y)\nassess(X[['a']], y)\n",
        "    X_test = scaler.transform(X_test)",
    ),
    "stacked tables": (
        'train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")\n'
        + "df = pd.concat([train, test])\n"
        + FILL
        + GAPPY
        + "model = Ridge().fit(X[: len(train)], y[: len(train)])\n"
        + "print(model.score(X[len(train) :], y[len(train) :]))\n",
        ".iloc[:len(train)].mean()",
    ),
    "whole table, below the split": (
        XY + SPLIT + "s = StandardScaler().fit(X)\n" + BOTH + SCORE,
        "StandardScaler().fit(X_train)",
    ),
    "both parts, below the split": (
        XY + SPLIT + "s = StandardScaler().fit(pd.concat([X_test, X_train]))\n" + BOTH + SCORE,
        "StandardScaler().fit(X_train)",
    ),
    "whole table, below slices": (
        XY
        + "X_train, X_test, y_train, y_test = X[:60], X[60:], y[:60], y[60:]\n"
        + "s = StandardScaler().fit(X)\n"
        + BOTH
        + SCORE,
        "StandardScaler().fit(X_train)",
    ),
    "statistic below the split": (
        GAPPY + SPLIT + 'fill = X["gappy"].mean()\n' + FILL_BOTH + SCORE,
        'fill = X_train["gappy"].mean()',
    ),
    "folds, statistics with names": (
        XY + "mean = X.mean()\nspread = np.std(X, axis=0)\nX = (X - mean) / spread\n" + FOLDS,
        XY + "scores = cross_val_score(make_pipeline(StandardScaler(), Ridge()), X, y",
    ),
    "folds": (XY + SCALE + FOLDS, "cross_val_score(make_pipeline(scaler, Ridge()), X, y"),
    "folds, read later": (
        XY + SCALE + FOLDS + "print(X[:, 0].std())\n",
        "X_raw, y, cv=3",
    ),
    "folds, filled by hand": (
        GAPPY + "X = X.fillna(X.median())\n" + FOLDS,
        'make_pipeline(SimpleImputer(strategy="median"), Ridge())',
    ),
    "folds, scaled by hand": (
        XY + "X = (X - X.mean()) / X.std()\n" + FOLDS,
        "make_pipeline(StandardScaler(), Ridge())",
    ),
    "search": (
        XY
        + SCALE
        + 'search = GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=2).fit(X, y)\n'
        + 'print(search.best_params_["alpha"], search.best_estimator_.alpha)\n'
        + "Ridge(**search.best_params_)\n",
        '{"model__alpha": [1, 2]}',
    ),
    "search on a part": (
        XY
        + SCALE
        + SPLIT
        + "grid = dict(alpha=[1, 2])\n"
        + "search = GridSearchCV(Ridge(), grid, cv=2)\nsearch.fit(X_train, y_train)\n"
        + "print(search.score(X_test, y_test))\n",
        'Pipeline([("scaler", scaler), ("model", Ridge())])',
    ),
    "folds of a part, and a model of its own": (
        XY + SCALE + HOLDOUT + "cross_val_score(Ridge(), X_train, y_train, cv=2)\n",
        "X_train_raw = X_train\nX_train = scaler.fit_transform(X_train)",
    ),
    "folds of all rows, and a holdout": (
        XY + SCALE + HOLDOUT + FOLDS,
        "cross_val_score(make_pipeline(scaler, Ridge()), X, y",
    ),
    "search after a right split": (
        XY
        + SPLIT
        + "scaler = StandardScaler()\nX_train = scaler.fit_transform(X_train)\n"
        + "X_test = scaler.transform(X_test)\n"
        + 'search = GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=2)\n'
        + "search.fit(X_train, y_train)\nprint(search.score(X_test, y_test), X_test[:, 0])\n",
        "search.score(X_test_raw, y_test)",
    ),
    "loop over folds": (XY + SCALE + LOOP, "X_fold = scaler.fit(X.iloc[train]).transform(X)"),
    "loop over folds, read later": (
        XY + SCALE + LOOP + "print(X[:, 0].std())\n",
        "clone(scaler).fit(X_raw.iloc[train])",
    ),
}

FILLED_BY_HAND = (
    "a filled column",
    "a filled table",
    "stacked tables",
    "statistic below the split",
)

# A fix would have to repeat the split, or its bound, above the step.
NEED_A_SECOND_SPLIT = {
    "read in between": XY + SCALE + "print(X[:2, 0])\n" + HOLDOUT,
    "two statistics": XY + "X = (X - X.mean()) / X.std()\n" + HOLDOUT,
    "a filled column is used": FILL + 'df["a"] = df["a"] * df["gappy"]\n' + GAPPY + HOLDOUT,
    "a filled table is read later": FILL + GAPPY + HOLDOUT + "print(np.log(X))\n",
    "rows reordered": FILL + 'df = df.sort_values("c")\n' + GAPPY + HOLDOUT,
    "folds would still leak": FILL + GAPPY + HOLDOUT + FOLDS,
    "a bound that is set later": XY + SCALE + "cut = int(len(X) * 0.8)\n" + SLICES + SCORE,
}

# Any edit would break these, or leave a leak behind.
DECLINED = {
    "rows dropped in between": FILL + "df = df.dropna()\n" + GAPPY + HOLDOUT,
    "rows dropped in place": FILL + "df.drop_duplicates(inplace=True)\n" + GAPPY + HOLDOUT,
    "rows dropped through another name": (
        FILL + "for table in [df]:\n    table.dropna(inplace=True)\n" + GAPPY + HOLDOUT
    ),
    "rows dropped by a function": (
        "def tidy(table):\n    table.dropna(inplace=True)\n" + FILL + "tidy(df)\n" + GAPPY + HOLDOUT
    ),
    "rows dropped in a branch": FILL + "if len(df) > 9:\n    df = df.dropna()\n" + GAPPY + HOLDOUT,
    "the table is an attribute": """
        class Study:
            def run(self):
                self.X, y = df.drop(columns="y"), df["y"]
                self.X = self.X.fillna(self.X.mean())
                X_train, X_test, y_train, y_test = train_test_split(self.X, y)
                print(Ridge().fit(X_train, y_train).score(X_test, y_test))
        Study().run()
    """,
    "no transform": (
        "from sklearn.manifold import TSNE\n" + XY + "X = TSNE().fit_transform(X)\n" + HOLDOUT
    ),
    "search handed on": (
        XY
        + SCALE
        + 'search = GridSearchCV(Ridge(), {"alpha": [1]}).fit(X, y)\n'
        + "import joblib\njoblib.dump(search, 'search.pkl')\n"
    ),
}


@pytest.mark.parametrize("name", LEAKY)
def test_fix_removes_the_leak(bench, name):
    body, expected = LEAKY[name]
    leaky = bench.program(body)
    fixed = bench.fixed(leaky, unsafe=name in FILLED_BY_HAND)
    assert expected in fixed
    assert bench.leaks(leaky)
    assert not bench.leaks(fixed)


@pytest.mark.parametrize("body", NEED_A_SECOND_SPLIT.values(), ids=NEED_A_SECOND_SPLIT)
def test_no_edit_leaves_a_second_split_to_keep_in_step(bench, body):
    assert {finding.fix for finding in bench.findings(bench.program(body))} == {None}


@pytest.mark.parametrize("name", DECLINED)
def test_no_edit_where_a_precondition_fails(bench, name):
    assert {finding.fix for finding in bench.findings(bench.program(DECLINED[name]))} == {None}


@pytest.mark.parametrize(
    "imputation",
    ['X["v"] = X["v"].fillna(X["v"].mean())', "X = SimpleImputer().fit_transform(X)"],
)
def test_the_held_out_value_no_longer_fills_a_gap(bench, imputation):
    leaky = bench.program(f"""
        from sklearn.metrics import mean_absolute_error
        X, y = pd.DataFrame({{"v": [2, 4, np.nan, 100]}}), pd.Series([1, 2, 3, 4])
        {imputation}
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=1, shuffle=False)
        print(mean_absolute_error(y_test, Ridge().fit(X_train, y_train).predict(X_test)))
    """)
    assert np.array(bench.run(leaky).names["X_train"])[2, 0] == pytest.approx(35.33, abs=0.005)
    assert np.array(bench.run(bench.fixed(leaky, unsafe=True)).names["X_train"])[2, 0] == 3


def test_later_code_sees_the_same_types_and_shapes(bench):
    for name in ("read later", "a filled column", "slices"):
        leaky = bench.program(LEAKY[name][0])
        before, after = bench.run(leaky).names, bench.run(bench.fixed(leaky, unsafe=True)).names
        for variable in ("X", "X_train", "X_test", "y_train"):
            assert type(after[variable]) is type(before[variable])
            assert after[variable].shape == before[variable].shape
        assert list(after["y_test"]) == list(before["y_test"])


@pytest.mark.parametrize(
    "holder", ["types.SimpleNamespace()", "argparse.Namespace()", "make_box()"]
)
def test_an_object_that_holds_tables_is_not_counted_as_one(bench, holder):
    leaky = bench.program(f"""
        import argparse, types, warnings
        warnings.filterwarnings("ignore", "The inplace keyword")
        make_box = types.SimpleNamespace
        kept = {holder}
        kept.df = pd.read_csv("table.csv")
        kept.df.sort_values("c", inplace=True)
        kept.columns = ["a", "b"]
        kept.X = kept.df[kept.columns].copy()
        kept.y = kept.df["y"]
        kept.floor = kept.X.quantile(0.2)
        kept.X = kept.X.clip(lower=kept.floor, axis=1)
        X_train, X_test, y_train, y_test = train_test_split(kept.X, kept.y, random_state=1)
        print(Ridge().fit(X_train, y_train).score(X_test, y_test))
    """)
    assert len(bench.run(bench.attempted(leaky, unsafe=True)).names["X_train"]) == 60


def test_a_table_is_known_by_its_use_and_not_by_the_name_of_its_maker(bench):
    leaky = bench.program("""
        def Load():
            return pd.read_csv("table.csv")

        table = Load()
        table["gappy"] = table.gappy.fillna(table.gappy.mean())
        X, y = table[["a", "gappy"]], table.y
        print(table.head())
    """)
    assert "= X_train.gappy.mean()" in bench.fixed(leaky + HOLDOUT, unsafe=True)
