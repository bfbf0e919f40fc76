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
