import json

import nbformat
import pytest

IMPORTS = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = """\
table = pd.read_csv("houses.csv")
X, y = table[["area", "rooms"]], table["price"]
"""
FIT = "X = StandardScaler().fit_transform(X)\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "print(Ridge().fit(X_train, y_train).score(X_test, y_test))\n"


@pytest.fixture
def leaky():
    """A script whose one finding is SPL101 on line 7."""
    return IMPORTS + LOAD + FIT + SPLIT + SCORE


@pytest.fixture
def sound():
    return IMPORTS + LOAD + SPLIT + SCORE


@pytest.fixture
def leaky_notebook():
    """A notebook whose one finding is SPL101 on line 1 of cell 3."""
    cells = [nbformat.v4.new_code_cell(code) for code in (IMPORTS, LOAD, FIT + SPLIT, SCORE)]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


@pytest.fixture
def found(splitlint):
    """Runs `check`, and gives each finding as `path:line CODE`."""

    def run(*arguments, **options):
        done = splitlint("check", "--output-format=json", *arguments, **options)
        findings = json.loads(done.stdout)["findings"]
        assert (done.returncode, done.stderr) == (1 if findings else 0, "")
        return [f"{item['path']}:{item['line']} {item['code']}" for item in findings]

    return run
