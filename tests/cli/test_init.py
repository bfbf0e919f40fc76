import os
import signal
import subprocess

import pytest
import tomli

SCRIPT = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = pd.read_csv("data/{table}.csv")
X_train, X_test, y_train, y_test = train_test_split(df.drop(columns="cost"), df["cost"])
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
"""
CLAIMS = "claim_id,patient_id,cost\n1,SECRET1,5\n2,SECRET1,6\n3,SECRET2,7\n"
SALES = "opened,cost\n2021-03-04,5\n2021-03-05,6\n"


@pytest.fixture
def project(write, tmp_path):
    def make(**tables):
        for name, text in tables.items():
            write(f"{name}.py", SCRIPT.format(table=name))
            write(f"data/{name}.csv", text)
        return lambda: {
            path.name: path.read_bytes().decode() for path in tmp_path.iterdir() if path.is_file()
        }

    return make


def test_yes_leads_to_a_task_a_baseline_and_a_hook_that_stops_a_new_leak(
    project, splitlint, git, write, leaky, monkeypatch, tmp_path_factory
):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit-home")))
    files = project(claims=CLAIMS)
    # As installed from a wheel. With a clone that has a remote, the hook would be fetched.
    record = write(".site/splitlint-1.dist-info/METADATA", "Name: splitlint\nVersion: 1\n")
    done = splitlint("init", "--yes", env={"PYTHONPATH": str(record.parent.parent)})
    assert (done.returncode, done.stderr) == (0, "")
    written = files()
    assert tomli.loads(written["splitlint.toml"]) == {
        "baseline": "splitlint-baseline.json",
        "task": {"predicts": ["new-entities"], "entity-columns": ["patient_id"]},
        "tables": [
            {
                "path": "data/claims.csv",
                "columns": ["claim_id", "patient_id", "cost"],
                "repeats": ["patient_id"],
                "unique": ["claim_id"],
            }
        ],
    }
    assert "SECRET" not in done.stdout + str(written)
    assert "No file was changed." in splitlint("init", "--yes").stdout
    assert files() == written
    git("add", ".")
    git("commit", "-m", "Set up")
    write("new.py", leaky)
    git("add", ".")
    assert "new.py:7" in git("commit", "-m", "Leak", check=False).stderr


def test_each_task_is_written_for_its_own_scripts(project, splitlint, write):
    files = project(claims=CLAIMS, sales=SALES, broken=b"a,cost\nSECRET\xe9,1\n")
    own = "# Ours\r\n[tool.splitlint]\r\nfail-on   = 'error'  # why\r\n\r\n[tool.ruff]\r\n"
    write("pyproject.toml", own)
    done = splitlint("init", stdin="4\n1\n\ny\nn\n")
    assert "line 4: `opened` holds dates" in done.stdout
    assert "data/broken.csv: skipped, as it is not UTF-8" in done.stdout
    text = files()["pyproject.toml"]
    assert tomli.loads(text)["tool"]["splitlint"]["overrides"] == [
        {"paths": ["./claims.py"], "predicts": ["same-population"]},
        {"paths": ["./sales.py"], "predicts": ["future"], "time-column": "opened"},
    ]
    assert text.startswith(own.partition("\r\n\r\n")[0])
    assert text.count("\n") == text.count("\r\n")
    assert "sales.py:5:" in splitlint("check", "--output-format=concise").stdout


def test_an_answer_covers_a_script_with_no_clue_only_on_the_users_word(project, splitlint):
    files = project(claims=CLAIMS, homes="area,cost\n1,2\n")
    assert "+[task]" in splitlint("init", stdin="2\n1\ny\nn\n").stdout
    splitlint("init", "--yes")
    assert tomli.loads(files()["splitlint.toml"])["overrides"][0]["paths"] == ["./claims.py"]


def test_yes_leaves_open_what_one_sign_suggests(project, splitlint):
    files = project(sales=SALES)
    assert "Left open" in splitlint("init", "--yes").stdout
    assert list(tomli.loads(files()["splitlint.toml"])) == ["tables"]
    assert "1 question" in splitlint("check").stdout


def test_no_data_opens_no_table(project, splitlint):
    files = project(claims=CLAIMS)
    assert "claims.csv" not in splitlint("init", "--yes", "--no-data").stdout
    assert list(files()) == ["claims.py"]


def test_without_duckdb_it_says_so_and_goes_on(project, splitlint, write):
    project(claims=CLAIMS)
    hider = write(".site/sitecustomize.py", "import sys\nsys.modules['duckdb'] = None\n")
    done = splitlint("init", "--yes", env={"PYTHONPATH": str(hider.parent)})
    assert done.returncode == 0
    assert "splitlint[data]" in done.stdout


def test_with_nobody_to_answer_nothing_is_written(project, splitlint):
    files = project(claims=CLAIMS)
    done = splitlint("init")
    assert (done.returncode, list(files())) == (2, ["claims.py"])
    assert "--yes" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_at_a_question_writes_nothing(project, tmp_path):
    files = project(claims=CLAIMS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["splitlint", "init"], cwd=tmp_path, text=True, **pipes) as process:
        next(line for line in process.stdout if "Leave it open" in line)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), list(files())) == (130, ["claims.py"])
