import json
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

from splitlint.base.findings import Finding, Location, Related
from splitlint.config.settings import ConfigError
from splitlint.engine.baseline import Baseline
from splitlint.engine.fingerprints import fingerprint
from splitlint.engine.originals import Originals

SAMPLES = Path(__file__).parent / "samples"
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
    return fingerprint(whole, Originals({Path("/a.py"): code.encode()}))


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
        ('{"splitlint-baseline": 2}', "has format 2"),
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


@pytest.fixture
def commit(git):
    def run():
        git("add", ".")
        git("commit", "-m", "Change")

    return run


def test_changed_since_counts_any_location_of_a_finding(git, commit, found, write, leaky):
    for name in ("same", "moved", "renamed", "split é", "crlf", "mended on main"):
        write(f"{name}.py", f"{leaky}# {name * 200}\n")
    write("broken.ipynb", "{")
    commit()
    git("branch", "feature")
    write("mended on main.py", "")
    commit()
    git("switch", "feature")
    write("moved.py", f"# A new line.\n{leaky}")
    git("mv", "renamed.py", "new name.py")
    write("split é.py", leaky.replace("(X, y)", "(X, y, test_size=0.1)"))
    commit()
    write("crlf.py", leaky.replace("\n", "\r\n"))
    write("untracked.py", leaky)
    assert found("--changed-since", "main") == ["split é.py:7 SPL101", "untracked.py:7 SPL101"]
    write("broken.ipynb", "[")
    assert found("--changed-since", "HEAD", "broken.ipynb") == ["broken.ipynb:1 SPL001"]


def test_changed_since_sees_a_deletion_inside_a_span_only(commit, found, write, leaky, tmp_path):
    call = "(\n    X,\n    y,\n    test_size=0.1,\n)"
    write("sub/inside.py", leaky.replace("(X, y)", call))
    write("sub/beside.py", leaky.replace("X_train, X_test", "print()\nX_train, X_test", 1))
    commit()
    write("sub/inside.py", leaky.replace("(X, y)", call.replace("    test_size=0.1,\n", "")))
    write("sub/beside.py", leaky)
    assert found("--changed-since", "HEAD", cwd=tmp_path / "sub") == ["inside.py:7 SPL101"]


def test_changed_since_compares_a_notebooks_code(commit, found, write, leaky_notebook):
    write("n.ipynb", leaky_notebook)
    commit()
    notebook = nbformat.reads(leaky_notebook, 4)
    notebook.cells[2].outputs.append(nbformat.v4.new_output("stream", text="ran"))
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell("# Title"))
    write("n.ipynb", json.dumps(notebook))
    assert found("--changed-since", "HEAD") == []
    write("n.ipynb", json.dumps(notebook).replace("(X, y)", "(X, y, test_size=0.1)"))
    assert found("--changed-since", "HEAD") == ["n.ipynb:1 SPL101"]


def test_changed_since_explains_a_missing_revision(git, commit, splitlint, write, tmp_path):
    for text in "12":
        write("a.py", text)
        commit()
    done = splitlint("check", "--changed-since=--output=x")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "error: --changed-since: git knows no revision `--output=x`\n"
    git("clone", "--depth=1", tmp_path.as_uri(), "shallow")
    done = splitlint("check", "--changed-since", "HEAD~1", cwd=tmp_path / "shallow")
    assert done.returncode == 2
    assert "this clone is shallow" in done.stderr
