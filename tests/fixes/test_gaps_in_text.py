"""A constant in place of the commonest text learns nothing, for holdouts and folds alike."""

import numpy as np
import pytest

SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
SCORED = """\
model = Ridge()
model.fit(X_train, y_train)
score = model.score(X_test, y_test)
scores = cross_val_score(Ridge(), X, y, cv=3)
"""
GAPPY = 'X, y = df[["a", "b", "gappy"]], df["y"]\n'
MODE = 'df["kind"] = df["kind"].fillna(df["kind"].mode()[0])\n'
DUMMIES = 'X, y = pd.get_dummies(df[["a", "kind"]], columns=["kind"]), df["y"]\n'
MARKED = {
    "mode": MODE + DUMMIES,
    "named mode": 'top = df["kind"].mode()[0]\ndf["kind"] = df["kind"].fillna(top)\n' + DUMMIES,
    "listed for later": MODE
    + 'text = ["kind"]\n'
    + DUMMIES.replace('=["kind"]', "=text")
    + "df[['a']].mean()\n",
    "imputer": """\
text = df[["a", "kind"]].select_dtypes(exclude="number")
filled = SimpleImputer(strategy="most_frequent").fit_transform(text)
X, y = pd.get_dummies(pd.DataFrame(filled)), df["y"]
""",
}


@pytest.mark.parametrize("body", MARKED.values(), ids=MARKED)
def test_gaps_in_text_become_a_category(bench, body):
    bench.table.loc[::8, "kind"] = np.nan
    code = bench.program(body + SPLIT + SCORED)
    assert bench.attempted(code) == code
    features = bench.run(bench.fixed(code, unsafe=True)).names["X"]
    assert features.filter(like="missing").sum().tolist() == [10]


UNMARKED = {
    "mapped": MODE + 'df["kind"] = df["kind"].map({"x": 0, "y": 1, "z": 2})\n' + DUMMIES,
    "never encoded": MODE.replace("kind", "gappy") + GAPPY,
    "categorical type": 'df["kind"] = df["kind"].astype("category")\n' + MODE + DUMMIES,
}


@pytest.mark.parametrize("body", UNMARKED.values(), ids=UNMARKED)
def test_a_column_that_cannot_take_a_new_value_gets_none(bench, body):
    assert "missing" not in bench.attempted(bench.program(body + SPLIT + SCORED), unsafe=True)
