import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from splitlint.base.findings import Fault, Finding, Location, Related
from splitlint.config.settings import ConfigError
from splitlint.engine.baseline import Baseline
from splitlint.engine.fingerprints import fingerprint
from splitlint.engine.originals import Originals
from splitlint.engine.suppression import suppressible_at

SAMPLES = Path(__file__).parent / "samples"
HELPER = """\
from sklearn.feature_selection import SelectKBest
from sklearn.preprocessing import StandardScaler
def prepare(X, y):
    step = StandardScaler()
    return step.fit_transform(X, y)
"""
CALL = "from helper import prepare\nX = prepare(X, y)"
SECOND_LEAK = """\
X = StandardScaler().fit_transform(X)
a, b, c, d = train_test_split(X, y, test_size=0.5)
print(Ridge().fit(a, c).score(b, d))
X = pd.read_csv("flats.csv")
"""


def finding_at(path, *span, related=()):
    place = Location(str(path), None, *span)
    return Finding("SPL101", "error", "high", "", place, "", related, "")


def fingerprint_of(code):
    lines = code.split("\n")
    whole = finding_at("/a.py", 1, 1, len(lines), len(lines[-1]) + 1)
    return fingerprint(whole.location, Originals({Path("/a.py"): code.encode()}))


def entries(path):
    return [(row["path"], row["code"]) for row in json.loads(path.read_bytes())["findings"]]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("fit(df['a'],size=.20)", 'fit(\n    df["a"],  # it\'s here\n    size=0.2,\n)', True),
        ("a.b() \\\n  .c(1., 1E+5, u'x')", '(a.b().c(1.0, 1e5, "x"))', True),
        ("f('it\\'s', f'{a+1}')", 'f("it\'s", f"{a + 1}")', True),
        ("fit(df['a#1'])", "fit(df['a#2'])", False),
        ("fit(df[a])", "fit(df['a'])", False),
        ("x / x.max()", "x - x.max()", False),
        ("cut(x, 10)", "cut(x, 1)", False),
        ("cut(x, 1.05)", "cut(x, 1.5)", False),
    ],
)
def test_a_fingerprint_follows_the_code_and_not_its_layout(one, other, same):
    assert (fingerprint_of(one) == fingerprint_of(other)) is same


def test_a_stored_format_1_baseline_still_hides_its_findings(found, tmp_path):
    """Never regenerate this sample: users' files hold the same hashes."""
    shutil.copytree(SAMPLES / "baseline-format-1", tmp_path, dirs_exist_ok=True)
    assert found("--select=SPL101") == ["notebook.ipynb:1 SPL101", "script.py:7 SPL101"]
    assert found("--select=SPL101", "--baseline", "baseline.json") == []


def test_a_stored_format_1_baseline_of_a_project_survives_a_partial_rewrite(
    splitlint, found, tmp_path
):
    """Never regenerate this sample either."""
    shutil.copytree(SAMPLES / "baseline-format-1-project", tmp_path, dirs_exist_ok=True)
    assert len(found("--min-confidence=low")) >= 3
    assert found("--baseline", "baseline.json") == []
    splitlint("check", "--write-baseline", "baseline.json", "houses.py")
    assert json.loads((tmp_path / "baseline.json").read_text())["splitlint-baseline"] == 2
    assert found("--baseline", "baseline.json") == []


def test_an_entry_or_a_comment_at_a_training_covers_each_feature_that_it_is_given(found, tmp_path):
    """Never regenerate this sample: its one entry is for the call of `fit`."""
    shutil.copytree(SAMPLES / "baseline-format-1-features", tmp_path, dirs_exist_ok=True)
    assert found() == ["heat.py:5 SPL602", "heat.py:6 SPL602"]
    assert found("--baseline", "baseline.json") == []
    script, call = tmp_path / "heat.py", "y[:-100])"
    script.write_text(script.read_text().replace(call, f"{call}  # splitlint: ignore[SPL602]"))
    assert found() == []


@pytest.fixture
def caller(write, leaky):
    """A script that leaks through `helper.py`."""
    write("splitlint.toml", 'baseline = "known.json"')
    write("helper.py", HELPER)
    return leaky.replace("X = StandardScaler().fit_transform(X)", CALL)


def test_a_new_caller_of_a_baselined_helper_is_new(splitlint, found, write, caller, tmp_path):
    write("houses.py", caller)
    splitlint("check", "--write-baseline", "known.json")
    assert found() == []
    write("flats.py", caller.replace("houses.csv", "flats.csv"))
    assert found() == found("flats.py") == ["helper.py:5 SPL101"]
    splitlint("check", "--write-baseline", "known.json", "flats.py")
    (entry,) = json.loads((tmp_path / "known.json").read_text())["findings"]
    assert (entry["spoils"], entry["steps"]) == (["flats.py", "houses.py"], ["StandardScaler"])
    assert found() == found("houses.py") == []


def test_another_step_under_the_same_name_is_new(splitlint, found, write, caller):
    write("houses.py", caller)
    splitlint("check", "--write-baseline", "known.json")
    write("helper.py", HELPER.replace("StandardScaler()", "StandardScaler(copy=False)"))
    assert found() == []
    write("helper.py", HELPER.replace("StandardScaler()", "SelectKBest(k=1)"))
    assert found() == ["helper.py:5 SPL101"]


def test_a_step_that_joins_a_known_finding_is_new(splitlint, write):
    program = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = pd.read_csv("flats.csv")
df["area"] = df.area - df.area.mean(){}
a, b, c, d = train_test_split(df[["area"]], df.rent)
print(Ridge().fit(a, c).score(b, d))
"""
    write("train.py", program.format(""))
    splitlint("check", "--write-baseline", "known.json")
    write("train.py", program.format(" + 1"))
    assert splitlint("check", "--baseline", "known.json").returncode == 0
    write("train.py", program.format(" + df.rent.mean()"))
    assert splitlint("check", "--baseline", "known.json").returncode == 1


def test_an_entry_or_a_comment_covers_the_finding_that_its_own_was_merged_into(write, tmp_path):
    path = write("a.py", "fit(X)\nshift(X)\n")
    old = finding_at(path, 1, 1, 1, 7)
    survivor = finding_at(path, 2, 1, 2, 9)._replace(code="SPL304", severity="warning", message="?")
    faults = (Fault("SPL304", survivor.location), Fault("SPL101", old.location, "scale"))
    both = survivor._replace(faults=faults)
    baseline = Baseline(tmp_path / "known.json").updated([old], Originals(), lambda *_: True)
    assert baseline.new_findings([both], Originals()) == []
    assert baseline.new_findings([survivor], Originals()) == [survivor]
    assert ("SPL101", old.location) in suppressible_at(both)
    baseline.updated([both], Originals(), lambda *_: True).write()
    assert Baseline.read(baseline.path).new_findings([old], Originals()) == []


@pytest.mark.parametrize("named", ["--baseline=known.json", "--write-baseline=known.json", "-q"])
def test_a_report_never_replaces_the_baseline(named, splitlint, write, leaky, tmp_path):
    write("a.py", leaky)
    splitlint("check", "--write-baseline", "known.json")
    write("splitlint.toml", 'baseline = "known.json"' if named == "-q" else "")
    done = splitlint("check", named, "-o", "known.json")
    assert (done.returncode, entries(tmp_path / "known.json")) == (2, [("a.py", "SPL101")])
    assert "would overwrite the baseline" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="no such device")
def test_a_device_is_never_read_as_a_baseline(splitlint, write, leaky):
    write("a.py", leaky)
    assert splitlint("check", "--write-baseline", "/dev/zero").returncode == 0
    assert "is a device" in splitlint("check", "--baseline", "/dev/zero").stderr


def test_a_baseline_survives_moves_and_formatting_but_shows_a_twin(
    splitlint, found, write, leaky, tmp_path
):
    path = write("src/a.py", leaky)
    done = splitlint("check", "--write-baseline", "known.json")
    assert done.returncode == 0
    assert done.stdout.startswith("known.json holds 1 finding. Name it with --baseline")
    write("src/a.py", "# Moved.\n" + leaky)
    subprocess.run(["ruff", "format", "-qn", "--line-length=20", path], check=True)
    assert len(found()) == 1
    assert found("--baseline", "../known.json", cwd=tmp_path / "src") == []

    write("splitlint.toml", 'baseline = "known.json"')
    lines = leaky.splitlines(keepends=True)
    write("src/a.py", "".join([*lines[:6], SECOND_LEAK, *lines[6:]]))
    assert found() == ["src/a.py:7 SPL101"]
    assert "(not shown: 1 in the baseline)" in splitlint("check").stdout


def test_writing_a_baseline_drops_only_what_was_checked(splitlint, write, leaky, sound, tmp_path):
    def rewrite(*arguments):
        status = splitlint("check", "--write-baseline", "known.json", *arguments).returncode
        return status, [path for path, _ in entries(tmp_path / "known.json")]

    for name in "dcba":
        write(f"{name}.py", leaky)
    assert rewrite() == (0, ["a.py", "b.py", "c.py", "d.py"])
    write("a.py", sound)
    (tmp_path / "b.py").unlink()
    write("c.py", leaky + "def (")
    assert rewrite("a.py", "--select=time") == (0, ["a.py", "b.py", "c.py", "d.py"])
    assert rewrite("a.py", "d.py") == (0, ["b.py", "c.py", "d.py"])
    assert rewrite() == (1, ["c.py", "d.py"])


def test_an_entry_stays_until_every_file_that_it_passes_through_is_checked(write, tmp_path):
    helper, script = write("helper.py", "fit(X)"), write("train.py", "split(X)")
    split = Related("split", "", finding_at(script, 1, 1, 1, 9).location)
    leak = finding_at(helper, 1, 1, 1, 7, related=(split,))
    baseline = Baseline(tmp_path / "known.json").updated([leak], Originals(), lambda *_: True)
    for findings in ([], [leak]):
        partial = baseline.updated(findings, Originals(), lambda path, _: path == helper)
        assert partial.entries == baseline.entries != []
    assert baseline.updated([], Originals(), lambda *_: True).entries == []


def test_two_branches_baselines_merge(splitlint, git, write, leaky, tmp_path):
    def commit(*names):
        for name in names:
            write(name, leaky)
        splitlint("check", "--write-baseline", "known.json")
        git("add", ".")
        git("commit", "-m", "Add")

    commit("b.py", "y.py")
    git("switch", "-c", "other")
    commit("a.py")
    git("switch", "main")
    commit("c.py")
    git("merge", "other")
    assert [path for path, _ in entries(tmp_path / "known.json")] == [f"{n}.py" for n in "abcy"]


def test_a_baseline_as_windows_saves_it(write):
    stored = SAMPLES / "baseline-format-1/baseline.json"
    resaved = write("b.json", stored.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert Baseline.read(resaved).entries == Baseline.read(stored).entries != []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[]", "is not a baseline"),
        ('{"splitlint-baseline": 1, "find', "is damaged"),
        ("{\n<<<<<<< HEAD\n", "merge conflict"),
        ('{"splitlint-baseline": 3}', "has format 3"),
        ('{"splitlint-baseline": 1}', "`findings` must be a list"),
        ('{"splitlint-baseline": 1, "findings": [{"path": "a"}]}', "entry 1: `code` must be"),
    ],
)
def test_a_damaged_baseline_is_refused(write, content, message):
    with pytest.raises(ConfigError, match=message):
        Baseline.read(write("known.json", content))


def test_another_file_is_never_overwritten_with_a_baseline(splitlint, write, sound):
    path = write("train.py", sound)
    done = splitlint("check", "--write-baseline", "train.py")
    assert (done.returncode, path.read_text()) == (2, sound)


def test_add_ignore(splitlint, found, write, leaky, leaky_notebook):
    script = write("a.py", leaky.replace("\n", "\r\n"))
    notebook = write("n.ipynb", leaky_notebook)
    write("broken.ipynb", "{")
    done = splitlint("check", "--add-ignore")
    assert done.returncode == 1
    assert "Added 2 ignore comments to 2 files.\n" in done.stdout
    marked = ("fit_transform(X)", "fit_transform(X)  # splitlint: ignore[SPL101]")
    assert script.read_bytes().decode() == leaky.replace(*marked).replace("\n", "\r\n")
    assert notebook.read_text() == leaky_notebook.replace(*marked)
    assert found() == ["broken.ipynb:1 SPL001"]


def test_require_reasons(found, write, leaky):
    comments = {
        "bare": "# splitlint: ignore[SPL101]",
        "dashes": "# splitlint: ignore[SPL101] -- ",
        "noqa": "# noqa: SPL101  # type: ignore",
        "reason": "# splitlint: ignore[SPL101] -- see #12",
        "reason after noqa": "# noqa: SPL101 -- the ranges are fixed",
    }
    for name, comment in comments.items():
        write(f"{name}.py", leaky.replace("fit_transform(X)", f"fit_transform(X)  {comment}"))
    assert found() == []
    write("splitlint.toml", "require-reasons = true")
    assert found() == ["bare.py:7 SPL002", "dashes.py:7 SPL002", "noqa.py:7 SPL002"]
