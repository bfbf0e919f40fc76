"""Fixtures for every area: the real command, outside programs and scratch repositories."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path_factory):
    """Keeps the developer's colours, git settings and caches out of the results."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "CI_", "SPLITLINT_")) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.setenv("SPLITLINT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    # So that editors and hooks under test start this installation's `splitlint`.
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture(scope="session")
def checkout():
    return ROOT


@pytest.fixture(scope="session")
def require():
    """`require("nvim")` gives a program's path, and `require(Path(...))` a file's.

    Where it is missing the test is skipped, except in CI, where it fails.
    """

    def find(wanted):
        if isinstance(wanted, Path):
            found = wanted if wanted.exists() else None
        else:
            found = shutil.which(wanted) or shutil.which(wanted, path=ROOT / ".tools/conda/bin")
        if found is None:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(f"{wanted} is missing; .ci/run installs it")
        return found

    return find


@pytest.fixture
def splitlint(tmp_path):
    """Runs the installed command in `tmp_path`, and gives the completed process.

    Its output is text, unless `stdin` is bytes.
    """

    def run(*arguments, stdin="", cwd=tmp_path, env=None):
        return subprocess.run(
            [SCRIPTS / "splitlint", *map(str, arguments)],
            input=stdin,
            cwd=cwd,
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
            capture_output=True,
            encoding=None if isinstance(stdin, bytes) else "utf-8",
            timeout=120,
        )

    return run


@pytest.fixture
def write(tmp_path):
    """`write("a/b.py", text)` saves text or bytes under `tmp_path` unchanged; gives the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def git(tmp_path, require):
    """Makes `tmp_path` a repository on the branch `main`, and runs git in it."""
    program = require("git")

    def run(*arguments, cwd=tmp_path, check=True):
        command = [program, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, check=check, capture_output=True, encoding="utf-8")

    run("init", "--initial-branch=main")
    return run
