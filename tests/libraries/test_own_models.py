"""A team's own models, as docs/libraries.md shows them, through the real command."""

import json
import re
from pathlib import Path

import pytest

from splitlint.libraries.specs.catalogue import load_toml
from splitlint.libraries.specs.schema import ModelError
from splitlint.libraries.specs.validation import read_models

PAGE = (Path(__file__).parents[2] / "docs/libraries.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```toml\n(.*?)```.*?```python\n(.*?)```", PAGE, flags=re.S)


def marked(program):
    lines = enumerate(program.splitlines(), 1)
    return {(code, number) for number, line in lines for code in re.findall(r"SPL\d+", line)}


@pytest.fixture
def findings(splitlint):
    def check():
        result = splitlint("check", "--output-format=json", "train.py")
        return {(each["code"], each["line"]) for each in json.loads(result.stdout)["findings"]}

    return check


@pytest.mark.parametrize("example", [0, 1], ids=["calls", "methods"])
def test_the_documented_models_bring_the_marked_findings(example, write, findings):
    configuration, program = EXAMPLES[example]
    write("train.py", program)
    write("pyproject.toml", "")
    assert not marked(program) <= findings()  # An unknown metric is known by its use.
    write("pyproject.toml", configuration)
    assert findings() == marked(program)


def test_a_model_stands_in_for_code_in_the_project(write, findings):
    configuration, program = EXAMPLES[0]
    write("train.py", program)
    write("pyproject.toml", configuration)
    write("acme/__init__.py", "")
    write("acme/features.py", "class RiskEncoder:\n    def fit_transform(self, x, y): ...\n")
    write("acme/scoring.py", "def gini(truth, predicted): ...\n")
    write("acme/validation.py", "def holdout(table, share): ...\nclass PolicyFolds: ...\n")
    assert findings() == marked(program)


def test_a_model_makes_a_file_without_modelling_words_relevant(write, findings):
    program = (
        "import acme\n"
        "table = acme.load('claims')\n"
        "table = (table - table.mean()) / 2  # SPL103\n"
        "print(acme.appraise(table))\n"
    )
    write("train.py", program)
    write(
        "splitlint.toml",
        '[[calls]]\nnames = ["acme.load"]\nrole = "dataset"\nparameters = ["path"]\n'
        '[[calls]]\nnames = ["acme.appraise"]\nrole = "cross-validate"\n'
        'parameters = ["features"]\n',
    )
    assert findings() == marked(program)


def test_a_faulty_model_stops_the_run_and_names_its_file(write, splitlint):
    write("train.py", "")
    write("splitlint.toml", '[[calls]]\nnames = ["acme.Folds"]\nrole = "spliter"\n')
    result = splitlint("check")
    assert result.returncode == 2
    assert "splitlint.toml" in result.stderr
    assert "did you mean `splitter`?" in result.stderr


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"names": []}, "`names` is missing"),
        ({"names": "acme.Folds"}, "`names` must be a list of strings"),
        ({"names": ["Folds"]}, "must be a full name"),
        ({"role": 3}, "`role` must be a string"),
        ({"trait": []}, "did you mean `traits`?"),
        ({"traits": ["group"]}, "did you mean `groups`?"),
        ({"arguments": ["seed"]}, "`arguments` must be a table"),
        ({"arguments": {"folds": "n"}}, "known: count, shuffle, seed, gap"),
        ({"arguments": {"seed": 1}}, "`arguments.seed` must name a parameter"),
        ({"defaults": {"gap": [1]}}, "`defaults.gap` must be a string, number or boolean"),
    ],
)
def test_faults_are_named(changes, complaint):
    entry = {"names": ["acme.Folds"], "role": "splitter", **changes}
    with pytest.raises(ModelError, match=f"`calls` entry 1: .*{re.escape(complaint)}"):
        read_models({"calls": [entry]})


@pytest.mark.parametrize("calls", [{"names": ["acme.Folds"]}, ["acme.Folds"], "acme.Folds"])
def test_calls_must_be_an_array_of_tables(calls):
    with pytest.raises(ModelError, match="array of tables"):
        read_models({"calls": calls})


def test_the_documented_roles_have_those_slots_and_traits():
    roles, rows = load_toml("all-roles"), PAGE.partition("| Role | For |")[2].splitlines()
    cells = [[re.findall(r"`([\w-]+)`", cell) for cell in row.split("|")] for row in rows[2:]]
    documented = [row[1:5] for row in cells if len(row) == 6]
    assert len(documented) > 10
    for (role,), _, slots, traits in documented:
        assert set(slots) <= set(roles[role]["slots"])
        assert set(traits) <= set(roles[role]["traits"])


def test_a_team_describes_its_own_runner(write, findings):
    page = (Path(__file__).parents[2] / "docs/projects.md").read_text(encoding="utf-8")
    program = """\
import acme, pandas as pd
from sklearn import model_selection, preprocessing, svm
@acme.table
def accuracy(features):
    train, test = model_selection.train_test_split(features)
    return svm.SVC().fit(train[["age"]], train["y"]).score(test[["age"]], test["y"])
@acme.table(name="features")
def scaled():
    df = pd.read_csv("claims.csv")
    return df.assign(age=preprocessing.StandardScaler().fit_transform(df[["age"]]))  # SPL101
"""
    write("train.py", program)
    write("pyproject.toml", "")
    assert findings() == set()
    write("pyproject.toml", re.findall(r"```toml\n(.*?)```", page, flags=re.S)[-1])
    assert findings() == marked(program)
