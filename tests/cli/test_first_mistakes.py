"""What a new user is likely to type gets the right result, or a message that gives it."""

import json

import pytest

LEAK = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

X = pd.read_csv("a.csv")
y = X.pop("y")
X_train, X_test, y_train, y_test = train_test_split(X, y)
print(Ridge().fit(X_train, y_train).score(X_train, y_train))
"""


@pytest.fixture(autouse=True)
def script(write):
    return write("train.py", LEAK)


@pytest.mark.parametrize("command", ["check", "audit"])
@pytest.mark.parametrize("paths", [[], ["other.py"]])
def test_a_report_never_replaces_code(splitlint, write, script, command, paths):
    write("other.py", "")
    done = splitlint(command, "-o", "train.py", *paths)
    assert done.returncode == 2
    assert "would overwrite" in done.stderr
    assert script.read_text() == LEAK


def test_the_suffix_of_the_output_file_chooses_a_format_that_is_not_set(splitlint, tmp_path):
    splitlint("check", "-o", "a.json")
    splitlint("check", "-o", "a.sarif")
    splitlint("check", "-o", "b.json", "--output-format", "gitlab")
    assert json.loads((tmp_path / "a.json").read_text())["files_checked"] == 1
    assert json.loads((tmp_path / "a.sarif").read_text())["version"] == "2.1.0"
    assert json.loads((tmp_path / "b.json").read_text())[0]["check_name"] == "SPL203"


@pytest.mark.parametrize(
    ("word", "hint"),
    [
        ("fix", "try `splitlint check --fix`"),
        ("train.py", "try `splitlint check train.py`"),
        ("scan", "the commands are check, audit"),
    ],
)
def test_an_unknown_command_gets_a_hint(splitlint, word, hint):
    assert hint in splitlint(word).stderr


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('[splitlint]\nignore = ["SPL203"]', "`[tool.splitlint]`"),
        ('[tools.splitlint]\nignore = ["SPL203"]', "`[tool.splitlint]`"),
        ('[tool.splitlint]\nignore = "SPL203, time"', 'write ["SPL203", "time"]'),
    ],
)
def test_a_slip_in_the_configuration_gets_its_correction(splitlint, write, text, hint):
    write("pyproject.toml", text)
    done = splitlint("check")
    assert done.returncode == 2
    assert hint in done.stderr


def test_fix_says_when_it_changed_nothing(splitlint):
    assert "No fix was applied." in splitlint("check", "--fix").stdout
