"""Steps that spoil a holdout and folds at once, or that no pipeline can hold as they are."""

import numpy as np
import pytest

SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
SCORED = """\
model = Ridge()
model.fit(X_train, y_train)
score = model.score(X_test, y_test)
scores = cross_val_score(Ridge(), X, y, cv=3)
"""
TABLES = 'X, y = df[["a", "b", "c"]], df["y"]\n'
GAPPY = 'X, y = df[["a", "b", "gappy"]], df["y"]\n'
SCALING = 'scaler = StandardScaler()\ndf[["a", "b"]] = scaler.fit_transform(df[["a", "b"]])\n'
SCALED = SCALING + TABLES + SPLIT
WHOLE = "X = StandardScaler().fit_transform(X)\n"
FILL = 'df["gappy"] = df["gappy"].fillna(df["gappy"].median())\n'
SEARCH = """\
search = GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=3)
search.fit(X_train, y_train)
best = search.best_estimator_
alpha, weights = search.best_params_["alpha"], best.coef_
score = best.score(X_test, y_test)
"""

MOVED = {
    "holdout and folds": SCALED + SCORED,
    "search on the training part": SCALED + SEARCH,
    "one model for both": SCALED + SCORED.replace("(Ridge(), X", "(model, X"),
    "an array is still indexed": TABLES + WHOLE + "X = X[:, :2]\n" + SPLIT + SCORED,
    "tables in a loop": """\
tables = [df]
for table in tables:
    print(len(table))
    table["gappy"] = table["gappy"].fillna(table["gappy"].median())
"""
    + (GAPPY + SPLIT + SCORED),
    "fill, then scaling of all": FILL + GAPPY + WHOLE + SPLIT + SCORED,
    "median of a column": FILL + GAPPY + SPLIT + SCORED,
    "named mean": 'fill = df["gappy"].mean()\ndf["gappy"] = df["gappy"].fillna(fill)\n'
    + (GAPPY + "scores = cross_val_score(Ridge(), X, y, cv=3)\n"),
    "fill, then scaling": FILL + SCALED.replace(TABLES, GAPPY) + SCORED,
    "fill, then scaling, in a search": FILL + SCALED.replace(TABLES, GAPPY) + SEARCH,
    "rows dropped on the way": FILL + 'df = df[df["patient_id"] > 0]\n' + GAPPY + SPLIT + SCORED,
    "list of models": SCALED
    + """\
names = []
for model in [Ridge(), Ridge(alpha=3)]:
    names.append(model.__class__.__name__)
    model.fit(X_train, y_train)
    print(model.score(X_test, y_test), cross_val_score(model, X, y, cv=3))
print(names)
""",
    "folds in a helper": """\
def assess(model, features, labels):
    return cross_val_score(model, features, labels, cv=3).mean()

"""
    + SCALED
    + "score = assess(Ridge(), X, y)\n",
}


@pytest.mark.parametrize("body", MOVED.values(), ids=MOVED)
def test_the_models_take_over_the_step(bench, body):
    code = bench.program(body)
    assert bench.leaks(code)
    assert not bench.leaks(bench.fixed(code, unsafe=True))


def test_it_is_unsafe_and_what_the_model_learned_is_still_read(bench):
    code = bench.program(SCALED + SCORED + "weights = model.coef_\n")
    assert bench.attempted(code) == code
    fixed = bench.fixed(code, unsafe=True)
    assert "model = make_pipeline(StandardScaler(), Ridge())" in fixed
    assert "scaler" not in fixed
    names = bench.run(fixed).names
    assert names["weights"].shape == (3,)


def test_the_best_model_of_a_search_still_gets_scaled_rows(bench):
    names = bench.run(bench.fixed(bench.program(SCALED + SEARCH), unsafe=True)).names
    scaler, model = names["best"]
    assert np.allclose(scaler.mean_, names["X_train"].mean(axis=0))
    assert names["score"] == model.score(scaler.transform(names["X_test"]), names["y_test"])


LEFT = {
    "arithmetic on the result": SCALED.replace(SPLIT, "X = np.abs(X)\n" + SPLIT) + SCORED,
    "arithmetic inside the fit": SCALED + SCORED.replace("fit(X_train", "fit(X_train.abs()"),
    "the result is saved": SCALED + SCORED + 'X.to_csv("scaled.csv")\n',
    "the scaler is read": SCALED + SCORED + "centre = scaler.mean_\n",
    "the model is handed on": SCALED + SCORED + "import copy\nother = copy.copy(model)\n",
    "the model also gets other rows": SCALED + SCORED + 'model.fit(df[["c"]], df["y"])\n',
    "raw rows are predicted": SCALED
    + SCORED
    + 'model.predict(pd.read_csv("test.csv")[[*"abc"]])\n',
    "weights": SCALED + SCORED.replace("y_train)", "y_train, sample_weight=y_train**2)"),
    "the filled column is cast": FILL
    + ('df["gappy"] = df["gappy"].astype(int)\n' + GAPPY + SPLIT + SCORED),
    "a step learns from the filled column": FILL
    + (GAPPY + SPLIT + SCORED + "PCA().fit_transform(X)\n"),
}


@pytest.mark.parametrize("body", LEFT.values(), ids=LEFT)
def test_a_step_whose_result_has_other_uses_does_not_move_into_the_models(bench, body):
    assert "model = Ridge()\n" in bench.attempted(bench.program(body), unsafe=True)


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
