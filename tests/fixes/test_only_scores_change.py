"""No safe edit is offered where a value that it changes has a use that may be harmed."""

import pytest

from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.sources.document import Document

XY = 'import joblib\nX, y = df[["a", "b", "c"]], df["y"]\n'
SCALE = "scaler = StandardScaler()\nX = scaler.fit_transform(X)\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)\n"
FIT = "model = Ridge()\nmodel.fit(X_train, y_train)\n"
SCORE = "score = model.score(X_test, y_test)\n"
HOLDOUT = SPLIT + FIT + SCORE
SCALED = XY + SCALE + HOLDOUT
FOLDS = "scores = cross_val_score(Ridge(), X, y, cv=3)\n"
LOOP = """\
for train, test in KFold(3).split(X):
    model = Ridge().fit(X[train], y.iloc[train])
    print(model.score(X[test], y.iloc[test]))
"""
ALL_ROWS = XY + SPLIT + FIT.replace("_train", "") + SCORE
LABEL = XY + 'names = ["y", "a", "b"]\nX = df[names]\n' + HOLDOUT
RESAMPLED = (
    XY + 'from imblearn.over_sampling import SMOTE\nX, y = SMOTE().fit_resample(X, df["rare"])\n'
) + HOLDOUT
MIN_MAX = (
    XY + "from sklearn.preprocessing import MinMaxScaler\n" + SCALE.replace("Standard", "MinMax")
)
VALIDATE = XY + SCALE + "from sklearn.model_selection import cross_validate\n"
SEARCH = XY + SCALE + 'search = GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=2).fit(X, y)\n'
CHOICE = """\
merits = {}
for alpha in [1, 9]:
    merits[alpha] = cross_val_score(Ridge(alpha), X, y, cv=3).mean()
best = max(merits, key=merits.get)
"""
PATIENTS = "# splitlint: task entity-columns=patient_id\n"
ROUTING = "import sklearn\nsklearn.set_config(enable_metadata_routing=True)\n"
SAVE = 'joblib.dump(model, "model.pkl")\n'

# A program that gets a fix, and a further use that takes the fix away.
USES = {
    "model saved": (SCALED, SAVE),
    "scaler saved": (SCALED, 'joblib.dump(scaler, "scaler.pkl")\n'),
    "table saved": (SCALED, 'np.save("train.npy", X_train)\n'),
    "table printed to a file": (SCALED, 'print(X_test, file=open("test.txt", "w"))\n'),
    "model of a fold saved": (XY + SCALE + LOOP, "    " + SAVE),
    "saved under another name": (SCALED, 'kept = {"m": model}\njoblib.dump(kept, "m.pkl")\n'),
    "held before it is fitted": (
        SCALED.replace("model.fit", "kept = [model]\nmodel.fit"),
        'joblib.dump(kept, "m.pkl")\n',
    ),
    "taken from a list": (
        XY + SCALE + SPLIT + "models = [Ridge()]\nfor model in models:\n"
        "    model.fit(X_train, y_train)\n    " + SCORE,
        'joblib.dump(models, "m.pkl")\n',
    ),
    "part of a pipeline": (
        "from sklearn.pipeline import make_pipeline\nlast = Ridge()\n"
        + SCALED.replace("= Ridge()", "= make_pipeline(last)"),
        'joblib.dump(last, "m.pkl")\n',
    ),
    "fitted by a helper": (
        "def train(m, A, b):\n    m.fit(A, b)\n" + SCALED.replace("model.fit(", "train(model, "),
        SAVE,
    ),
    "saved by a helper": (SCALED, "def keep():\n    " + SAVE + "keep()\n"),
    "saved on the line of a `with`": (SCALED, 'with open("m", "wb") as f: joblib.dump(model, f)\n'),
    "saved on the line of an `if`": (SCALED, "if len(df): " + SAVE),
    "saved after a semicolon": (SCALED, "print(1); " + SAVE),
    "saved in a handler": (SCALED, "try:\n    model = load()\nexcept NameError:\n    " + SAVE),
    "saved unless it is replaced": (SCALED, "if len(df) < 9:\n    model = None\n" + SAVE),
    "saved after an empty loop": (SCALED, "for model in []:\n    pass\n" + SAVE),
    "saved by a lambda": (SCALED, "keep = lambda: " + SAVE),
    "given to a decorator": (SCALED, "import acme\n@acme.serve(model)\ndef route():\n    pass\n"),
    "kept by a class": (SCALED, "class Service:\n    estimator = model\n"),
    "kept as a default": (SCALED, "def keep(kept=model):\n    joblib.dump(kept, 'm')\n"),
    "served by a one-line function": (SCALED, "def serve(rows): return model.predict(rows)\n"),
    "kept by a magic": (SCALED, "get_ipython().run_line_magic('store', 'model')\n"),
    "returned": (SCALED, "def trained():\n    return model\n"),
    "read by reflection": (SCALED, 'joblib.dump(globals()["model"], "m.pkl")\n'),
    "given to an unknown function": (SCALED, "import acme\nacme.publish(model)\n"),
    "new rows served": (SCALED, 'print(model.predict(scaler.transform(df[["a", "b", "c"]])))\n'),
    "asserted": (SCALED, "assert abs(X.mean()) < 1e-9\n"),
    "final fit saved": (ALL_ROWS, SAVE),
    "rows of a fit looked up": (ALL_ROWS, "print(df.iloc[model.kneighbors(X[:1])[1][0]])\n"),
    "figures of a fit's rows": (
        ALL_ROWS,
        'df["risk"] = model.oob_prediction_\nprint(df["risk"])\n',
    ),
    "names beside weights": (LABEL, "print(dict(zip(names, model.coef_)))\n"),
    "names in a chart": (LABEL, "import matplotlib.pyplot as plt\nplt.bar(names, model.coef_)\n"),
    "names saved": (LABEL, 'joblib.dump((model, names), "m.pkl")\n'),
    "old columns scored": (LABEL, "rows = np.ones((80, 3))\nprint(model.score(rows, y))\n"),
    "columns unpacked": (LABEL, "first, second, third = X_test.mean()\n"),
    "columns unpacked in a loop": (LABEL, "for u, v, w in X_test.to_numpy():\n    print(u)\n"),
    "a weight for each column": (LABEL, "print(X_test * np.ones(3))\n"),
    "a bound for each column": (LABEL, "print(np.minimum(X_test, [1, 2, 3]))\n"),
    "columns counted in a reshape": (LABEL, "print(X_test.to_numpy().reshape(-1, 3))\n"),
    "a figure of the last column": (LABEL, "print(X_test.mean().iloc[2])\n"),
    "sorted by a dropped column": (LABEL, 'print(X_test.sort_values("y"))\n'),
    "a row by position": (RESAMPLED, "print(y_test.to_numpy()[29])\n"),
    "a row by label": (RESAMPLED, "print(y_test.loc[0])\n"),
    "rows by a counter": (RESAMPLED, "for i in range(30):\n    print(y_test.iloc[i])\n"),
    "rows counted in a sample": (RESAMPLED, "print(X_test.sample(30))\n"),
    "rows compared with others": (RESAMPLED, "print(y_test == np.ones(30))\n"),
    "columns by a variable": (LABEL, 'for name in ["a", "y"]:\n    print(X[name])\n'),
    "stacked on a full row": (LABEL, "print(np.vstack([X_test, np.zeros(3)]))\n"),
    "rows from a position on": (RESAMPLED, "print(y_test[25:].to_numpy().max())\n"),
    "rows as a mask": (RESAMPLED, "print(np.arange(30)[y_test == 1])\n"),
    "rows beside others": (RESAMPLED, 'print(pd.DataFrame({"y": y_test, "n": range(30)}))\n'),
    "rows as a column": (RESAMPLED, 'out = pd.DataFrame(index=range(30))\nout["y"] = y_test\n'),
    "a weight for each row": (
        RESAMPLED + "from sklearn.metrics import r2_score\n",
        "r2_score(y_test, model.predict(X_test), sample_weight=np.ones(30))\n",
    ),
    "square root after a minimum": (MIN_MAX + HOLDOUT, "print(np.sqrt(X_test))\n"),
    "Box-Cox after a minimum": (
        MIN_MAX + HOLDOUT,
        "from sklearn.preprocessing import PowerTransformer\n"
        'PowerTransformer("box-cox").fit(X_train + 0.01).transform(X_test + 0.01)\n',
    ),
    "logarithm after a minimum": (
        XY + SPLIT + "low = X.min()\nX_train, X_test = X_train - low, X_test - low\n" + FIT + SCORE,
        "print(np.log1p(X_test))\n",
    ),
    "settings read by name": (
        SEARCH,
        'print([p["alpha"] for p in search.cv_results_["params"]])\n',
    ),
    "a choice shapes a saved model": (
        XY + SCALE + CHOICE,
        "model = Ridge(best).fit(X, y)\n" + SAVE,
    ),
    "a score decides what is saved": (
        XY + SCALE + FOLDS + "model = Ridge().fit(X, y)\n",
        "if scores.mean() > 0.5:\n    " + SAVE,
    ),
    "metadata routing": (PATIENTS + XY + FOLDS, ROUTING),
}

SCORER = "def size(model, A, b):\n    return model.coef_.sum()\n"
# A program that gets a fix, a piece of it, and what takes the fix away in place of that.
VARIANTS = {
    "models of the folds kept": (
        VALIDATE + "cross_validate(Ridge(), X, y, cv=3)\n",
        "cv=3",
        "return_estimator=True",
    ),
    "a scorer gets the model": (
        SCORER + VALIDATE + 'cross_validate(Ridge(), X, y, scoring={"fit": "r2"})\n',
        '"r2"',
        "size",
    ),
    "a search's scorer gets the model": (SCORER + SEARCH, "cv=2", "scoring=size"),
    "a declared column may be gone": (
        "# splitlint: task unavailable-columns=c\n"
        + 'print(df["c"])\nX, y = df.drop(columns="y"), df["y"]\n'
        + HOLDOUT,
        'print(df["c"])',
        "",
    ),
}

HARMLESS = {
    "made through its module": "from sklearn import linear_model\n"
    + XY
    + SCALE
    + SPLIT
    + "model = linear_model.Ridge().fit(X_train, y_train)\n"
    + SCORE,
    "scores saved": SCALED + 'joblib.dump({"r2": round(score, 2)}, "scores.pkl")\n',
    "shown": SCALED + 'print(f"{X_train.shape}", X_test[:2], model.coef_)\n',
    "scored predictions shown": SCALED
    + "from sklearn import metrics\npredicted = model.predict(X_test)\n"
    + "print(predicted[:3], metrics.r2_score(y_test, predicted))\n",
    "score returned": XY + SCALE + SPLIT + "def assess(model):\n"
    "    return model.fit(X_train, y_train).score(X_test, y_test)\nassess(Ridge())\n",
    "mean scores of a search": SEARCH + 'print(search.cv_results_["mean_test_score"].round(2))\n',
    "shapes that change together": LABEL
    + "rows, width = X_test.shape\nprint((X_test - X_train.mean()) * 2, X_test.iloc[0])\n",
    "a choice that is shown": XY + SCALE + CHOICE + "print(best)\n",
}


def fixes(bench, body):
    findings = bench.findings(bench.program(body))
    assert findings
    return [each.fix for each in findings if each.fix]


@pytest.mark.parametrize(("body", "use"), USES.values(), ids=USES)
def test_a_further_use_takes_the_safe_fix_away(bench, body, use):
    """Where the step and the model change together, an unsafe one is left."""
    assert fixes(bench, body)
    changes_together = SCALE + SPLIT in body
    left = [each.applicability for each in fixes(bench, body + use)]
    assert left in ([[], ["unsafe"]] if changes_together else [[]])


def test_a_saved_model_still_matches_its_saved_scaler(bench):
    code = bench.program(SCALED + 'joblib.dump((scaler, model), "model.pkl")\n')
    assert bench.attempted(code) == code
    names = bench.run(bench.fixed(code, unsafe=True)).names
    scaler, model = names["joblib"].load("model.pkl")
    rows = names["X"].loc[names["y_test"].index]
    assert model.score(scaler.transform(rows), names["y_test"]) == pytest.approx(names["score"])


@pytest.mark.parametrize(("body", "old", "new"), VARIANTS.values(), ids=VARIANTS)
def test_a_variant_takes_the_fix_away(bench, body, old, new):
    assert fixes(bench, body)
    assert fixes(bench, body.replace(old, new)) == []


@pytest.mark.parametrize("body", HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_use_keeps_the_safe_fix(bench, body):
    assert not bench.leaks(bench.fixed(bench.program(body)))


def test_folds_are_mended_beside_a_saved_model_that_stays_the_same(bench):
    code = bench.program(XY + SCALE + FOLDS + "model = Ridge().fit(X, y)\n" + SAVE)
    bench.run(code)
    saved = (bench.folder / "model.pkl").read_bytes()
    assert not bench.leaks(bench.fixed(code))
    bench.run(bench.fixed(code))
    assert (bench.folder / "model.pkl").read_bytes() == saved


@pytest.mark.parametrize(
    "files",
    [
        {"report.py": "from train import X\n"},
        {"report.py": "import train\nprint(train.model)\n"},
        {"hub.py": "from train import *\n", "report.py": "from hub import *\nprint(X_test)\n"},
    ],
)
def test_a_variable_that_another_module_reads_stays_as_it_is(bench, files):
    (bench.folder / "train.py").write_text(bench.program(SCALED))
    (bench.folder / "other.py").write_text("from train import df, score\n")
    assert fixes(bench, SCALED)
    for name, text in files.items():
        (bench.folder / name).write_text(text)
    assert fixes(bench, SCALED) == []


def test_metadata_routing_may_be_switched_on_by_another_module(bench):
    (bench.folder / "settings.py").write_text(ROUTING)
    assert fixes(bench, "import settings\n" + PATIENTS + XY + FOLDS) == []


@pytest.mark.parametrize("rest", [HOLDOUT, FOLDS, LOOP], ids=["holdout", "folds", "loop"])
def test_an_earlier_lambda_still_sees_the_scaled_array(bench, rest):
    code = bench.program(XY + "peek = lambda: X[0, 0]\n" + SCALE + rest + "print(peek())\n")
    assert isinstance(bench.run(bench.attempted(code)).names["peek"](), float)


def test_a_spread_of_fewer_rows_may_be_zero(bench):
    parts = "X_train, X_test = X_train / spread, X_test / spread\n"
    (fix,) = fixes(bench, XY + SPLIT + "spread = X.std()\n" + parts + FIT + SCORE)
    assert fix.applicability == "unsafe"


@pytest.mark.parametrize("cell", ["%store model", "%timeit model.fit(X, y)", "joblib.dump(model,"])
def test_a_cell_that_is_not_analysed_may_use_the_value(tmp_path, bench, cell):
    def has_fix(*cells):
        document = Document.from_cells(tmp_path / "a.ipynb", [bench.program(SCALED), *cells])
        findings = Checker().check(document, Settings()).findings
        return any(each.fix and each.fix.applicability == "safe" for each in findings)

    assert has_fix("%matplotlib inline")
    assert not has_fix(cell)


@pytest.mark.parametrize(
    ("seed", "applicability"), [("", "safe"), ("np.random.seed(0)\n", "unsafe")]
)
def test_a_moved_sampler_changes_the_later_draws_of_a_seeded_generator(bench, seed, applicability):
    (fix,) = fixes(bench, seed + RESAMPLED)
    assert fix.applicability == applicability
