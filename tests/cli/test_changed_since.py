import json
import os

import nbformat
import pytest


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


def causes_elsewhere(leaky):
    """For each way to make a leak from another line: the files before, an edit, and the code."""
    fit = "X = StandardScaler().fit_transform(X)\n"
    sound = leaky.replace(fit, "")
    helper = "from sklearn.preprocessing import StandardScaler\n" + (
        "def prepare(X):\n    scaled = StandardScaler().fit_transform(X)\n    return X\n"
    )
    caller = leaky.replace(fit, "from a import prepare\nX = prepare(X)\n")
    listed = 'FEATURES = ["area"]\n' + sound.replace('["area", "rooms"]', "FEATURES")
    sort = 'table = table.sort_values("date")\n'
    dated = (
        "# splitlint: task predicts=future time-column=date\n"
        + sound.replace("X, y = ", f"table = table.sample(frac=1)\n{sort}X, y = ")
    ).replace("(X, y)", "(X, y, shuffle=False)")
    switched = "from options import SCALE\n" + leaky.replace(fit, f"if SCALE:\n    {fit}")
    leaky_helper = helper.replace("return X", "return scaled")
    return {
        "list": ({"t.py": listed}, ("t.py", '["area"]', '["area", "price"]'), "SPL601"),
        "switch": (
            {"t.py": switched, "options.py": "SCALE = False\n"},
            ("options.py", "False", "True"),
            "SPL101",
        ),
        "return": (
            {"t.py": caller, "a.py": helper},
            ("a.py", "return X", "return scaled"),
            "SPL101",
        ),
        "import": (
            {"t.py": caller, "a.py": helper, "b.py": leaky_helper},
            ("t.py", "from a ", "from b "),
            "SPL101",
        ),
        "sort": ({"t.py": dated}, ("t.py", sort, ""), "SPL3"),
    }


@pytest.mark.parametrize("way", ["list", "switch", "return", "import", "sort"])
def test_a_finding_that_the_base_lacks_is_reported(way, git, commit, found, write, leaky, tmp_path):
    files, (name, old, new), code = causes_elsewhere(leaky)[way]
    for each in {**files, "old.py": leaky}.items():
        write(*each)
    commit()
    git("switch", "-c", "feature")
    write(name, files[name].replace(old, new))
    index = (tmp_path / ".git/index").read_bytes()
    (finding,) = found("--changed-since", "main")
    assert f" {code}" in finding
    assert not finding.startswith("old.py")
    assert (tmp_path / ".git/index").read_bytes() == index
    assert git("status", "--porcelain", "--ignored").stdout == f" M {name}\n"


def test_a_finding_whose_comment_was_deleted_is_new(commit, found, write, leaky):
    write("a.py", "# splitlint: ignore-file[SPL101]\n" + leaky)
    commit()
    write("a.py", leaky)
    assert found("--changed-since", "HEAD") == ["a.py:7 SPL101"]


def test_a_plain_move_is_followed_but_a_copy_is_new(commit, found, write, leaky, tmp_path):
    path = write("a.py", leaky)
    commit()
    path.rename(tmp_path / "b.py")
    assert found("--changed-since", "HEAD") == []
    write("c.py", leaky)
    assert found("--changed-since", "HEAD") == ["c.py:7 SPL101"]


def test_unsaved_text_is_compared_too(commit, found, write, leaky):
    write("a.py", leaky)
    commit()
    arguments = ("--changed-since", "HEAD", "--stdin-filename", "a.py")
    assert found(*arguments, stdin=leaky) == []
    assert found(*arguments, stdin=leaky.replace("(X, y)", "(X, y, test_size=9)")) != []


def test_a_submodule_is_compared_with_its_own_commit(git, commit, found, write, leaky, sound):
    inner = write("lib/old.py", leaky).parent
    write("lib/edited.py", sound)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*arguments, cwd=inner)
    git("submodule", "add", "./lib")
    commit()
    assert found("--changed-since", "HEAD") == []
    write("lib/edited.py", leaky)
    assert found("--changed-since", "HEAD") == ["lib/edited.py:7 SPL101"]


def test_a_hook_in_a_linked_worktree(git, commit, write, leaky, tmp_path, tmp_path_factory):
    write("sub/old.py", leaky)
    commit()
    write(".git/hooks/pre-commit", "#!/bin/sh\nsplitlint check --changed-since main sub\n").chmod(
        0o755
    )
    linked = tmp_path_factory.mktemp("linked")
    git("worktree", "add", "-b", "feature", linked)
    assert git("commit", "--allow-empty", "-m", "Nothing", cwd=linked, check=False).returncode == 0
    (linked / "sub/new.py").write_text(leaky)
    assert "new.py" in git("commit", "--allow-empty", "-m", "Leak", cwd=linked, check=False).stderr


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_the_base_keeps_its_links(commit, found, write, leaky, tmp_path):
    files, (name, old, new), _ = causes_elsewhere(leaky)["return"]
    write("t.py", files["t.py"])
    helper = write("shared/a.py", files[name])
    (tmp_path / "a.py").symlink_to(helper)
    commit()
    write("shared/a.py", files[name].replace(old, new))
    assert found("--changed-since", "HEAD", "t.py") != []
    commit()
    assert found("--changed-since", "HEAD", "t.py") == []


def test_an_old_finding_that_another_file_sets_off_is_not_new(commit, found, write, leaky):
    script = leaky.replace("X_train, X_test,", "from broken import f\nX = f(X)\nX_train, X_test,")
    write("train.py", script)
    write("broken.py", "def f(:\n")
    commit()
    write("train.py", f"{script}# A remark.\n")
    assert "broken.py:1 SPL001" in found()
    assert found("--changed-since", "HEAD") == []


def test_a_clone_without_old_blobs_fetches_them(git, commit, found, write, leaky, tmp_path):
    for remark in ("", "# A remark.\n"):
        write("a.py", leaky + remark)
        commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", tmp_path.as_uri(), "partial")
    assert found("--changed-since", "HEAD~1", cwd=tmp_path / "partial") == []
