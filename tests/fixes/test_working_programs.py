"""A program that runs still runs once it is fixed, whatever its columns hold."""

import numpy as np
import pytest

TABLES = 'X, y = df[["made", "b"]], df["y"]\n'
FOLDS = "scores = cross_val_score(Ridge(), X, y, cv=3)\n"
HOLDOUT = """\
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
scores = Ridge().fit(X_train, y_train).score(X_test, y_test)
"""
FILL = 'df["gappy"] = df["gappy"].fillna(df["gappy"].median())\n'
SCALE = "from sklearn.preprocessing import scale\n"
both_uses = pytest.mark.parametrize("use", [HOLDOUT, FOLDS], ids=["holdout", "folds"])


def cases(table):
    return pytest.mark.parametrize("lines", table.values(), ids=table)


def assert_mended(bench, body):
    fixed = bench.fixed(bench.program(body), unsafe=True)
    assert np.isfinite(bench.run(fixed).names["scores"]).all()
    assert not bench.leaks(fixed)


def assert_left_alone(bench, body):
    code = bench.program(body)
    assert bench.attempted(code, unsafe=True) == code


ONE_COLUMN = {
    "named": 'a = df["a"]\ndf["made"] = scale(a)\n' + TABLES,
    "taken in place": 'df["made"] = scale(df["a"])\n' + TABLES,
    "array": 'a = df[["a"]].values[:, 0]\ndf["made"] = scale(a)\n' + TABLES,
    "reshaped afterwards": 'X, y = scale(df["a"]), df["y"]\nX = X.reshape(-1, 1)\n',
}


@both_uses
@cases(ONE_COLUMN)
def test_a_single_column_is_not_given_to_a_scaler(bench, lines, use):
    assert_left_alone(bench, SCALE + lines + use)


def test_a_column_that_is_reshaped_after_the_split_is_not_given_to_a_scaler(bench):
    use = HOLDOUT.replace("(X_train,", "(X_train[:, None],").replace(
        "(X_test,", "(X_test[:, None],"
    )
    assert_left_alone(bench, SCALE + 'X, y = df["a"].values, df["y"]\nX = scale(X)\n' + use)


SEVERAL_COLUMNS = {
    "listed": 'df[["made", "b"]] = scale(df[["a", "b"]])\n' + TABLES,
    "shown by the model": 'X, y = df.filter(["a", "b"]), df["y"]\nX = scale(X)\n',
}


@both_uses
@cases(SEVERAL_COLUMNS)
def test_a_table_is_given_to_a_scaler(bench, lines, use):
    assert_mended(bench, SCALE + lines + use)


MEANS = 'means = df.groupby("kind")["a"].mean()\n'
EXTRA = "extra = np.linspace(0, 1, 80)\n"
NEED_ALL_ROWS = {
    "replace": MEANS + 'df["made"] = df["kind"].astype(object).replace(means.to_dict())\n',
    "replace by lists": MEANS + 'df["made"] = df["kind"].replace(means.index, means.values)\n',
    "categorical type": FILL
    + 'df["made"] = df["kind"].astype(pd.CategoricalDtype()).cat.codes * df["gappy"]\n',
    "type in a variable": FILL
    + 'kind = "category"\ndf["made"] = df["kind"].astype(kind).cat.codes * df["gappy"]\n',
    "outside array": EXTRA + 'df["made"] = df["c"] * (extra - df["a"].mean())\n',
    "outside array in a variable": EXTRA
    + 'offset = extra - df["a"].mean()\ndf["made"] = df["c"] * offset\n',
    "outside array in a call": EXTRA + 'df["made"] = df["c"] * np.maximum(extra, df["a"].mean())\n',
    "outside array as a bound": EXTRA + 'df["made"] = df["c"].between(df["a"].mean(), extra)\n',
    "drawn array": FILL + 'df["made"] = df["gappy"] + np.random.normal(0, df["a"].std(), 80)\n',
    "outside array in a statistic": EXTRA + 'df["made"] = df["c"] - (df["a"] * extra).mean()\n',
    "outside weights": EXTRA + 'df["made"] = df["c"] - np.average(df["a"], weights=extra)\n',
    "outside mask": FILL
    + EXTRA
    + 'mask = extra > 0.5\ndf["made"] = df["gappy"] - df["a"][mask].mean()\n',
    "outside groups": EXTRA + 'df["made"] = df["c"] - df.groupby(extra > 0.5)["a"].mean().max()\n',
    "rows by position": FILL + 'df["made"] = df["gappy"] - df["a"].iloc[70:].mean()\n',
    "keys as the fallback": MEANS + 'df["made"] = df["kind"].map(means).fillna(df["kind"])\n',
    "columns summed in a loop": FILL + 'df["made"] = sum(df[c] for c in ["a", "gappy"])\n',
    "columns summed from a list": FILL
    + 'parts = [df["a"], df["gappy"]]\ndf["made"] = np.sum(parts, axis=0)\n',
    "dot product": FILL + 'df["made"] = df["gappy"] @ df["a"]\n',
    "rows with new labels": FILL + 'df["made"] = df["gappy"].rename(lambda row: 79 - row)\n',
    "method by name": FILL + 'df["made"] = df["gappy"].apply("cumsum")\n',
    "whole columns": FILL + 'df["made"] = df["gappy"].to_frame().apply(np.cumsum)["gappy"]\n',
    "private name": FILL + '__k = 2\ndf["made"] = df["gappy"] * __k\n',
    "bins of the index": FILL + 'df["made"] = pd.qcut(df.index, 4, labels=False) * df["gappy"]\n',
}


@cases(NEED_ALL_ROWS)
def test_a_line_that_needs_all_rows_goes_into_no_transformer(bench, lines):
    assert_left_alone(bench, lines + TABLES + FOLDS)


def test_a_weighted_average_keeps_its_rows(bench):
    lines = EXTRA + 'df["made"] = df["c"] - np.average(df["a"], weights=extra)\n'
    assert_left_alone(bench, lines + TABLES + HOLDOUT)


NEED_ONE_VALUE = {
    "figure": MEANS + 'df["made"] = df["c"] - means["z"]\n',
    "dummy": FILL + 'df["made"] = pd.get_dummies(df["kind"])["z"] * df["gappy"]\n',
}


@cases(NEED_ONE_VALUE)
def test_a_fix_that_needs_a_value_in_each_fold_is_unsafe(bench, lines):
    code = bench.program(lines + TABLES + FOLDS)
    assert bench.attempted(code) == code
    assert_mended(bench, lines + TABLES + FOLDS)


NEED_OWN_ROW = {
    "replace": 'df["made"] = df["gappy"].replace(np.nan, df["gappy"].mean()) * df["a"]\n',
    "letters counted": FILL + 'df["made"] = df["kind"].str.count(f"x{{1}}") * df["gappy"]\n',
    "listed categories": FILL
    + 'kinds = pd.CategoricalDtype(["x", "y", "z"])\n'
    + 'df["made"] = df["kind"].astype(kinds).cat.codes * df["gappy"].astype(np.float32)\n',
    "figures": 'low, high = df["c"].quantile([0.1, 0.9])\n'
    + 'df["made"] = df["c"].clip(low, high) / np.sqrt(2 * (high - low))\n',
}


@cases(NEED_OWN_ROW)
def test_a_line_that_needs_its_own_row_does(bench, lines):
    assert_mended(bench, lines + TABLES + FOLDS)


BINNED = {
    "dates": 'df["when"] = pd.to_datetime(df["date"])\n',
    "dates with a zone": 'df["when"] = pd.to_datetime(df["date"], utc=True)\n',
    "durations": 'df["when"] = pd.to_timedelta(df["c"].round(2), unit="D")\n',
    "whole numbers": 'df["when"] = (df["c"] * 100).astype(int)\n',
    "nullable whole numbers": 'df["when"] = (df["c"] * 100).round().astype("Int64")\n',
}


@both_uses
@cases(BINNED)
@pytest.mark.parametrize("function", ["qcut", "cut"])
def test_bins_take_any_type_of_value(bench, lines, function, use):
    bench.table = bench.table.rename(columns={"date": "built"})
    binned = f'df["made"] = pd.{function}(df["when"], 4, labels=False)\n'
    check = assert_left_alone if function == "cut" and "Int64" in lines else assert_mended
    check(bench, lines.replace('"date"', '"built"') + binned + TABLES + use)


@pytest.mark.parametrize("declared", ["t, /", "t, k=1, /", "t, /, k=1", "t, /, *, k=1", "t, /,"])
def test_a_new_parameter_follows_the_positional_ones(bench, declared):
    function = f"""\
def prepare({declared}):
    t["made"] = t["gappy"].fillna(t["gappy"].mean())
    return t
df = prepare(df)
"""
    assert_mended(bench, function + TABLES + HOLDOUT)


ENCODED = """\
from sklearn.pipeline import make_pipeline
X, y = df[["kind"]], df["y"]
steps = make_pipeline(OneHotEncoder({}), StandardScaler(with_mean=False))
X = steps.fit_transform(X)
"""


@pytest.mark.parametrize(
    ("module", "settings"),
    [
        ("feature_engine.encoding", "top_categories=2"),
        ("category_encoders", ""),
        ("sklearn.preprocessing", 'handle_unknown="error"'),
    ],
)
def test_an_encoder_that_cannot_be_opened_keeps_all_its_rows(bench, module, settings):
    imported = f"from {module} import OneHotEncoder\n"
    assert_left_alone(bench, imported + ENCODED.format(settings) + FOLDS)


def test_upsampled_rows_are_not_hidden_by_a_splitter_of_groups(bench):
    code = bench.program("""
        df = pd.concat([df, df[df["rare"] == 1].sample(40, replace=True)], ignore_index=True)
        X, y, groups = df[["a", "b"]], df["rare"], df["patient_id"]
        scores = cross_val_score(LogisticRegression(), X, y, cv=KFold(3), groups=groups)
    """)
    assert "SPL402" in [each.code for each in bench.findings(code)]
    assert bench.attempted(code, unsafe=True) == code


ODD_NAMES = [
    'it\'s "so"',
    "{0} {self}",
    "a\nb",
    "back\\slash\\",
    '"""); 1 / 0 #',
    "2²",
    "%",
    "class",
]
WITH_NAME = {
    "fill": 'df[NAME] = df[NAME].fillna(df[NAME].median())\ndf["made"] = df[NAME] * df["a"]\n',
    "bins": 'df["made"] = pd.qcut(df[NAME].fillna(0), 3, labels=False)\n',
    "groups": 'df["made"] = df.groupby("kind")[NAME].transform("mean")\n',
}


@both_uses
@cases(WITH_NAME)
@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_column_name_stays_text(bench, name, lines, use):
    bench.table[name] = bench.table["gappy"]
    fixed = bench.fixed(
        bench.program(lines.replace("NAME", repr(name)) + TABLES + use), unsafe=True
    )
    names = bench.run(fixed).names
    assert np.isfinite(names["scores"]).all()
    assert bench.table.columns.isin(names["df"].columns).all()
