"""A finding in a helper module is fixed there, if the fix holds for each script that uses it."""

import json

from click.testing import CliRunner

from splitlint.cli import fixing
from splitlint.cli.main import cli
from splitlint.sources.writing import write_atomically

FEATURES = """\
def with_level(table):
    table["level"] = table["price"].shift(-1)
    return table.dropna()
"""
TRAIN = """\
import pandas as pd
from sklearn.linear_model import Ridge

from features import with_level

df = with_level(pd.read_csv("prices.csv").sort_values("date"))
train, test = df[:80], df[80:]
model = Ridge().fit(train[["level"]], train["sales"])
print(model.score(test[["level"]], test["sales"]))
"""
FIX = ("check", "--fix", "--unsafe-fixes", "--no-cache", "--jobs=1")


def run(*words):
    return CliRunner().invoke(cli, words, standalone_mode=False)


def project(write, monkeypatch, **files):
    monkeypatch.chdir(write("pyproject.toml", "").parent)
    return [write(f"{name}.py", text) for name, text in files.items()]


def test_the_helper_is_edited_once_for_two_scripts(write, monkeypatch):
    helper, *_ = project(write, monkeypatch, features=FEATURES, one=TRAIN, two=TRAIN)
    done = run(*FIX)
    assert (done.return_value, helper.read_text()) == (0, FEATURES.replace("-1", "1"))
    assert "Fixed 1 finding in 1 file." in done.output


def test_a_helper_that_was_not_named_is_left_alone(write, monkeypatch):
    helper, _ = project(write, monkeypatch, features=FEATURES, one=TRAIN)
    assert (run(*FIX, "one.py").return_value, helper.read_text()) == (1, FEATURES)
    shown = run("check", "--no-cache", "one.py").output
    assert "no fix: features.py is not among the checked files" in shown
    assert "can be fixed" not in shown


def test_a_column_that_is_the_label_of_another_script_stays(write, monkeypatch):
    other = TRAIN.replace('[["level"]]', '[["cost"]]').replace('"sales"', '"level"')
    helper, *_ = project(write, monkeypatch, features=FEATURES, one=TRAIN, two=other)
    assert (run(*FIX).return_value, helper.read_text()) == (1, FEATURES)
    (result,) = json.loads(run("check", "-n", "--output-format=sarif").stdout)["runs"][0]["results"]
    assert "fixes" not in result


def test_files_that_were_verified_together_are_written_together(write, monkeypatch):
    own = TRAIN.replace('[["level"]]', '[["level", "next"]]')
    own = own.replace("train, test =", 'df["next"] = df["cost"].shift(-1)\ntrain, test =')
    helper, script = project(write, monkeypatch, features=FEATURES, train=own)

    def fail_at_the_script(path, data, expected):
        if path == script:
            raise OSError(28, "No space left on device")
        write_atomically(path, data, expected=expected)

    with monkeypatch.context() as patch:
        patch.setattr(fixing, "write_atomically", fail_at_the_script)
        assert run(*FIX).return_value == 2
    assert (helper.read_text(), script.read_text()) == (FEATURES, own)
    assert run(*FIX).return_value == 0


def test_a_finding_with_no_edit_says_why_and_shows_the_shape(write, monkeypatch):
    filled = FEATURES.replace("shift(-1)", "bfill()").replace(".dropna()", "")
    project(write, monkeypatch, features=filled, one="# splitlint: task predicts=future\n" + TRAIN)
    (finding,) = json.loads(run("check", "-n", "--output-format=json").stdout)["findings"]
    reason, example = finding["no_fix"]["reason"], finding["no_fix"]["example"]
    assert reason == "the first rows would get gaps, which nothing drops or fills"
    assert example.startswith('table["price"].ffill()')
    for _ in ("fresh", "from the cache"):
        assert f"    {example}\nno fix: {reason}\n" in run("check").stdout


def test_the_shape_fits_one_step_with_its_labels(write, monkeypatch):
    helper = """\
from sklearn.feature_selection import SelectKBest

def best(X, y):
    return SelectKBest(k=5).fit_transform(X, y)
"""
    script = """\
import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
from features import best

X, y = np.load("x.npy"), np.load("y.npy")
X_train, X_test, y_train, y_test = train_test_split(best(X, y), y)
print(SVC().fit(X_train, y_train).score(X_test, y_test))
"""
    project(write, monkeypatch, features=helper, one=script)
    (finding,) = json.loads(run("check", "-n", "--output-format=json").stdout)["findings"]
    assert finding["no_fix"]["example"].splitlines() == [
        "step = SelectKBest(k=5)",
        "step.fit(X_train, y_train)  # below the split",
        "X_train, X_test = step.transform(X_train), step.transform(X_test)",
    ]


def test_a_team_s_library_model_shows_that_a_call_keeps_its_rows(write, monkeypatch):
    code = """\
# splitlint: task predicts=new-entities entity-columns=patient_id
import acme
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

df = pd.read_csv("visits.csv")
X = acme.to_metres(df[["a", "b"]])
print(cross_val_score(Ridge(), X, df["y"]))
"""
    (script,) = project(write, monkeypatch, train=code)
    run(*FIX)
    assert script.read_text() == code
    write("splitlint.toml", '[[calls]]\nnames = ["acme.to_metres"]\nrole = "elementwise"\n')
    run(*FIX)
    assert 'groups=df["patient_id"]' in script.read_text()
