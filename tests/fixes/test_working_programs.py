"""A program that runs still runs once it is fixed, whatever its columns hold."""

import numpy as np
import pytest

TABLES = 'X, y = df[["made", "b"]], df["y"]\n'
FOLDS = "scores = cross_val_score(Ridge(), X, y, cv=3)\n"
HOLDOUT = """\
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
scores = Ridge().fit(X_train, y_train).score(X_test, y_test)
"""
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
