import os

import pytest

from splitlint.config.settings import Settings
from splitlint.engine.run import check_files
from splitlint.sources.discovery import discover


def found(root, *paths, excluded=lambda path: False, force=False):
    files = discover(paths or [root], excluded, force).files
    return [path.relative_to(root).as_posix() for path in files]


def test_environments_and_checkpoints_are_skipped(tmp_path, write):
    for name in (
        *(
            "a.py",
            "b/c.ipynb",
            "d.txt",
            "._a.py",
            "b/.ipynb_checkpoints/c.ipynb",
            ".history/a_1.py",
        ),
        *("lib/site-packages/e.py", "mine/pyvenv.cfg", "mine/f.py", "conda/conda-meta/x"),
        *("conda/g.py", "env/h.py"),
    ):
        write(name, "")
    assert found(tmp_path) == ["a.py", "b/c.ipynb", "env/h.py"]
    assert found(tmp_path, tmp_path / "lib/site-packages") == ["lib/site-packages/e.py"]


def test_gitignore_means_what_it_means_to_git(tmp_path, write, git):
    write(".gitignore", "\ufeffbuild/\r\n/top.py\r\n*.gen.py\r\nbad\\\r\n!\r\nsub/deep/*.py\r\n")
    write(".git/info/exclude", "private.py\n")
    write("sub/.gitignore", "!keep.gen.py\n/local.py\n")
    for folder in ("", "sub/", "sub/deep/", "sub/build/"):
        for name in ("top.py", "a.gen.py", "keep.gen.py", "local.py", "private.py"):
            write(folder + name, "")
    listed = git("ls-files", "--others", "--exclude-standard", "*.py").stdout.split()
    assert found(tmp_path) == listed
    assert listed == ["local.py", "sub/deep/keep.gen.py", "sub/keep.gen.py", "sub/top.py"]
    assert found(tmp_path, tmp_path / "sub") == listed[1:]
    assert "sub/build/top.py" in found(tmp_path, tmp_path / "sub/build")


def test_a_named_file_is_excluded_only_by_force(tmp_path, write):
    path = write("old/a.py", "")

    def excluded(path):
        return path.name == "old"

    assert found(tmp_path, excluded=excluded) == []
    assert found(tmp_path, path, excluded=excluded) == ["old/a.py"]
    assert found(tmp_path, path, excluded=excluded, force=True) == []


def test_links_neither_loop_nor_repeat(tmp_path, write):
    path = write("sub/b.py", "")
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    (tmp_path / "a.py").symlink_to(path)
    (tmp_path / "self.py").symlink_to("self.py")
    assert found(tmp_path, tmp_path, path) == ["self.py", "sub/b.py"]


def test_a_missing_path_does_not_stop_the_others(tmp_path, write):
    path, missing = write("a.py", ""), tmp_path / "gone.py"
    assert discover([missing, path], lambda path: False, False) == ([path], [missing])


IGNORES = [
    "*\n!*/\n!*.py\n",
    "/*\n!/src/\n",
    "*\n!src\n!src/**\n",
    "src/*\n!src/deep/\n",
    "deep/\n!a.py\n",
    "**/deep/*.py\na.py/\n",
]


@pytest.mark.parametrize("patterns", IGNORES)
def test_without_a_repository_gitignore_still_means_the_same(tmp_path, write, git, patterns):
    write(".gitignore", patterns)
    for name in ("a.py", "src/a.py", "src/deep/a.py", "other/deep/b.py"):
        write(name, "")
    listed = git("ls-files", "--others", "--exclude-standard", "*.py").stdout.split()
    assert found(tmp_path) == listed
    (tmp_path / ".git").rename(tmp_path / "no longer git")
    assert found(tmp_path) == listed


def test_a_tracked_file_is_checked_although_it_is_ignored(tmp_path, write, git):
    write(".gitignore", "models/\n")
    for name in ("models/tracked.py", "models/untracked.py", "models/deleted.py"):
        write(name, "")
    git("add", "--force", "models/tracked.py", "models/deleted.py")
    (tmp_path / "models/deleted.py").unlink()
    assert found(tmp_path) == ["models/tracked.py"]


def test_every_place_where_git_keeps_patterns_counts(tmp_path, write, git):
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", "linked")
    git("config", "core.excludesFile", write("mine", "personal.py\n"))
    write(".git/info/exclude", "private.py\n")
    for name in ("personal.py", "private.py", "public.py"):
        write(f"linked/{name}", "")
    assert found(tmp_path / "linked") == ["public.py"]
    assert found(tmp_path) == ["linked/public.py"]


def test_a_submodules_files_are_found(tmp_path, write, git):
    inner = write("inner/a.py", "").parent
    for command in ("init", "add .", "commit -m Start"):
        git(*command.split(), cwd=inner)
    git("add", "inner")
    assert found(tmp_path) == ["inner/a.py"]


def test_git_runs_no_program_that_a_repository_names(tmp_path, write, git):
    write("a.py", "")
    git("add", ".")
    git("config", "core.fsmonitor", "touch ran")
    assert found(tmp_path) == ["a.py"]
    assert not (tmp_path / "ran").exists()


def test_a_committed_environment_without_its_marker_is_skipped(tmp_path, write, git):
    own = ["bin/run.py", "lib/tools.py"]
    for name in (*own, "venv/bin/activate.csh", "venv/bin/f2py.py", "venv/lib/python3.6/os.py"):
        write(name, "")
    write("win/Lib/site-packages/a.py", "")
    write("win/Lib/random.py", "")
    git("add", ".")
    assert found(tmp_path) == own


def test_a_folder_that_cannot_be_listed_is_reported_as_one(tmp_path, write, monkeypatch):
    locked = write("locked/a.py", "").parent
    scandir = os.scandir

    def refuse(folder):  # Permissions do not stop root.
        if folder == locked:
            raise PermissionError
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refuse)
    assert found(tmp_path) == ["locked"]
    (finding,) = check_files([locked], lambda _: Settings()).findings
    assert "it is a folder that cannot be listed" in finding.message
