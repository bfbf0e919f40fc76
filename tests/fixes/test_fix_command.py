"""`check --fix`, `--unsafe-fixes` and `--diff`, on files as people save them."""

import json
import os
import signal
import stat
import subprocess

import nbformat
import pytest
from click.testing import CliRunner
from oracle.fixing import fix_document, fix_finding

from splitlint.base.findings import Edit, Fix
from splitlint.cli import fixing
from splitlint.cli.fixing import plan_changes, write_changes
from splitlint.cli.inputs import Inputs
from splitlint.cli.main import cli
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.fixes import planner
from splitlint.sources import inquiry
from splitlint.sources.document import Document
from splitlint.sources.graph import ProjectGraph
from splitlint.sources.writing import write_atomically

START = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

df = pd.read_csv('café.csv')
X, y = df[['a', 'b']], df['y']
"""
SCALE = "# Put the columns on one scale.\nscaler = StandardScaler()\n"
FIT = "X = scaler.fit_transform(X)  # in place\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
PARTS = "X_train = scaler.fit_transform(X_train)  # in place\nX_test = scaler.transform(X_test)\n"
SCORE = "print(Ridge().fit(X_train, y_train).score(X_test, y_test))\n"
LEAKY = START + SCALE + FIT + SPLIT + SCORE
FIXED = START + SPLIT + SCALE + PARTS + SCORE
SAVED = LEAKY + "import joblib\njoblib.dump(scaler, 'scaler.pkl')\n"


def test_fix_writes_the_file_and_says_that_scores_will_change(splitlint, write):
    path = write("real/train.py", LEAKY)
    path.chmod(0o751)
    link = path.parent.parent / "link.py"
    link.symlink_to(path)
    assert "1 can be fixed with --fix." in splitlint("check", "link.py").stdout
    done = splitlint("check", "--fix", "link.py")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Fixed 1 finding in 1 file. Scores will change")
    assert path.read_text(encoding="utf-8") == FIXED
    assert link.is_symlink() and stat.S_IMODE(path.stat().st_mode) == 0o751


def test_unsafe_fixes_wait_to_be_asked_for(splitlint, write):
    path = write("train.py", SAVED)
    done = splitlint("check", "--fix")
    assert (done.returncode, path.read_text(encoding="utf-8")) == (1, SAVED)
    assert "1 can be fixed with --fix --unsafe-fixes." in done.stdout
    write("splitlint.toml", "unsafe-fixes = true\n")
    assert splitlint("check", "--fix").returncode == 0
    assert "scaler.transform(X_test)" in path.read_text(encoding="utf-8")


def test_diff_is_a_patch_and_changes_nothing(splitlint, write, require, tmp_path):
    leaky, fixed = (text.replace("\n", "\r\n").rstrip().encode() for text in (LEAKY, FIXED))
    path = write("train.py", leaky)
    done = splitlint("check", "--diff", stdin=b"")
    assert (done.returncode, path.read_bytes()) == (1, leaky)
    assert done.stderr.startswith(b"Would fix 1 finding in 1 file.")
    apply = [require("git"), "apply", "-p0", "--whitespace=nowarn"]
    subprocess.run(apply, input=done.stdout, cwd=tmp_path, check=True)
    assert path.read_bytes() == fixed
    done = splitlint("check", "--diff")
    assert (done.returncode, done.stdout) == (0, "")


def test_standard_input_goes_to_standard_output(splitlint):
    done = splitlint("check", "--fix", "-", stdin=LEAKY)
    assert (done.returncode, done.stdout) == (0, FIXED)
    done = splitlint("check", "--fix", "-", stdin=SAVED)
    assert (done.returncode, done.stdout) == (1, SAVED)
    assert "[SPL101]" in done.stderr


def test_notebook_changes_only_in_its_sources(splitlint, write):
    cells = [START, SCALE + FIT.rstrip(), "%%time\n" + SPLIT.rstrip(), SCORE]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell("# Scaling"))
    path = write("a.ipynb", json.dumps(notebook, indent=3))
    assert "+++ a.ipynb:cell 4\n" in splitlint("check", "--diff").stdout
    assert splitlint("check", "--fix").returncode == 0
    notebook.cells[2].source = ""
    notebook.cells[3].source = "%%time\n" + SPLIT + SCALE + PARTS.rstrip()
    assert path.read_text(encoding="utf-8") == json.dumps(notebook, indent=3)


def test_what_is_left_is_reported_where_it_now_stands(splitlint, write):
    second = (
        (START + "X = X - X.mean()\n" + SPLIT + SCORE).replace("café", "other").partition("\n\n")[2]
    )
    path = write("train.py", LEAKY + second)
    done = splitlint("check", "--fix", "--output-format", "json")
    (left,) = json.loads(done.stdout)["findings"]
    assert "X.mean()" in path.read_text(encoding="utf-8").splitlines()[left["line"] - 1]


def test_findings_in_a_baseline_are_left_alone(splitlint, write):
    path = write("train.py", LEAKY)
    splitlint("check", "--write-baseline", "baseline.json")
    assert splitlint("check", "--fix", "--baseline", "baseline.json").returncode == 0
    assert path.read_text(encoding="utf-8") == LEAKY


def inputs_of(paths):
    unset = "select extend_select ignore config exclude force_exclude stdin_filename"
    return Inputs(paths=paths, isolated=True, **dict.fromkeys(unset.split()))


def test_file_that_changed_meanwhile_is_left_alone(write):
    path = write("train.py", LEAKY)
    inputs = inputs_of([path])
    findings = Checker().check(Document.read(path), Settings()).findings
    changes = plan_changes(findings, inputs, unsafe=False, jobs=1)
    write("train.py", LEAKY + "# saved just now\n")
    assert changes and write_changes(changes, inputs) == []
    assert inputs.errors[0].endswith("no fix was made: the file changed since it was read")
    assert path.read_text(encoding="utf-8").endswith("just now\n")


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_root_keeps_the_owner_of_a_file(splitlint, write):
    path = write("train.py", LEAKY)
    os.chown(path, 1234, 5678)
    assert splitlint("check", "--fix").returncode == 0
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@pytest.fixture
def interruptible():
    """A shell starts its background jobs with Ctrl-C ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize(
    ("writes", "message"),
    [
        (0, "Interrupted: no file was changed.\n"),
        (2, "Interrupted after fixing 2 files:\n  a.py\n  b.py\n"),
    ],
)
def test_ctrl_c_says_which_files_were_written(write, tmp_path, monkeypatch, writes, message):
    paths = [write(f"{name}.py", LEAKY) for name in "abc"]

    def write_until_interrupted(path, data, expected):
        if path == paths[writes]:
            signal.raise_signal(signal.SIGINT)
        write_atomically(path, data, expected=expected)

    monkeypatch.setattr(fixing, "write_atomically", write_until_interrupted)
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(cli, ["check", "--fix", "--no-cache", "--jobs=1"])
    assert done.stderr.startswith(message)
    assert [path.read_text(encoding="utf-8") for path in paths].count(FIXED) == writes


def test_the_project_is_indexed_once_for_any_number_of_files(write, monkeypatch):
    paths, graphs = [write(f"train_{number}.py", LEAKY) for number in range(4)], []
    findings = [f for p in paths for f in Checker().check(Document.read(p), Settings()).findings]

    def counted(*arguments):
        graphs.append(ProjectGraph(*arguments))
        return graphs[-1]

    monkeypatch.setattr(inquiry, "ProjectGraph", counted)
    assert len(plan_changes(findings, inputs_of(paths), unsafe=False, jobs=1)) == 4
    assert len(graphs) == 1


def indented(text, indent):
    return "def main():\n" + "".join(indent + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: (
            START + indented(text.removeprefix(START), "\t").replace("()", "(X, y)", 1)
        ).encode(),
    ],
)
def test_encoding_line_ends_and_indentation_are_kept(tmp_path, save):
    document = Document.from_bytes(tmp_path / "train.py", save(LEAKY))
    assert fix_document(document, Settings()).document.apply(()) == save(FIXED)


def test_one_fix_in_a_notebook_that_an_editor_holds(tmp_path):
    document = Document.from_cells(tmp_path / "a.ipynb", [START, None, LEAKY.removeprefix(START)])
    (finding,) = Checker().check(document, Settings()).findings
    assert fix_finding(document, finding, Settings()).text == FIXED


def test_suppressed_finding_is_not_fixed(tmp_path):
    text = LEAKY.replace("# in place", "# splitlint: ignore[SPL101] -- on purpose")
    assert fix_document(Document.from_text(tmp_path / "a.py", text), Settings()).fixed == []


@pytest.mark.parametrize(
    "replacement",
    [
        "scaler.fit_transform(X + 0)",  # The finding stays.
        "scaler.transform(X",  # It does not parse.
        "X + nowhere",  # A name is unbound.
        "X - X.mean()",  # One leak for another.
    ],
)
def test_edit_that_does_not_hold_is_not_made(tmp_path, monkeypatch, replacement):
    document = Document.from_text(tmp_path / "a.py", LEAKY)

    def plan_badly(file, _analysis, diagnoses, *_):
        places = (file.locate(each.site.node) for each in diagnoses)
        return [Fix("safe", "", (Edit(place, replacement),)) for place in places]

    monkeypatch.setattr(planner, "plan", plan_badly)
    result = fix_document(document, Settings(rules=frozenset({"SPL101"})))
    assert (result.document, result.fixed) == (document, [])


def test_edit_that_only_hides_the_evaluation_is_not_made(tmp_path, monkeypatch):
    def hide(file, _analysis, _diagnoses, *_):
        return [Fix("safe", "", (Edit(file.locate(file.body[-1]), "pass"),))]

    monkeypatch.setattr(planner, "plan", hide)
    assert fix_document(Document.from_text(tmp_path / "a.py", LEAKY), Settings()).fixed == []


@pytest.mark.parametrize(
    ("imports", "mended"),
    [
        ("", "from sklearn.pipeline import make_pipeline\n"),
        (
            "from sklearn.pipeline import Pipeline\n",
            "from sklearn.pipeline import Pipeline, make_pipeline\n",
        ),
        (
            "from sklearn.pipeline import (\n    Pipeline,\n)\n",
            "from sklearn.pipeline import (\n    Pipeline,\n    make_pipeline,\n)\n",
        ),
        ("from sklearn.pipeline import make_pipeline as chain\n", None),
        ("from sklearn import pipeline\n", None),
    ],
)
def test_import_is_added_once_and_in_place(tmp_path, imports, mended):
    def script(line):
        return START.replace("train_test_split\n", "cross_val_score\n" + line)

    leaky = script(imports) + SCALE + FIT + "cross_val_score(Ridge(), X, y)\n" * 2
    result = fix_document(Document.from_text(tmp_path / "a.py", leaky), Settings())
    assert result.left == []
    assert result.document.text.startswith(script(mended or imports))


def test_help_says_which_of_its_advice_the_fix_follows(splitlint, write):
    lags = "df = df.sort_values('date')\ndf['b'] = df['y'].shift(1)\nX, y = df[['b']], df['y']\n"
    write("train.py", START + lags + SPLIT + SCORE)
    assert "(--fix --unsafe-fixes does this). If the model" in splitlint("check").stdout
