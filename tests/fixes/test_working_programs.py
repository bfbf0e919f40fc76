"""A program that runs still runs once it is fixed, whatever its columns hold."""

import numpy as np
import pytest

TABLES = 'X, y = df[["made", "b"]], df["y"]\n'
FOLDS = "scores = cross_val_score(Ridge(), X, y, cv=3)\n"
HOLDOUT = """\
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
scores = Ridge().fit(X_train, y_train).score(X_test, y_test)
"""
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


SHOWN_BY_THE_MODEL = 'X, y = df.filter(["a", "b"]), df["y"]\nX = scale(X)\n'


@pytest.mark.parametrize(
    ("lines", "use"),
    [(SHOWN_BY_THE_MODEL, HOLDOUT), (SHOWN_BY_THE_MODEL, FOLDS)],
)
def test_a_table_is_given_to_a_scaler(bench, lines, use):
    assert_mended(bench, SCALE + lines + use)


EXTRA = "extra = np.linspace(0, 1, 80)\n"


def test_a_weighted_average_keeps_its_rows(bench):
    lines = EXTRA + 'df["made"] = df["c"] - np.average(df["a"], weights=extra)\n'
    assert_left_alone(bench, lines + TABLES + HOLDOUT)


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
FILL = "df[NAME] = df[NAME].fillna(df[NAME].median())\nX, y = df[[NAME, 'b']], df['y']\n"


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_column_name_stays_text(bench, name):
    bench.table[name] = bench.table["gappy"]
    fixed = bench.attempted(bench.program(FILL.replace("NAME", repr(name)) + HOLDOUT), unsafe=True)
    names = bench.run(fixed).names
    assert np.isfinite(names["scores"]).all()
    assert bench.table.columns.isin(names["df"].columns).all()
