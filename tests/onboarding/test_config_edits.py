import difflib
import json

import pytest
import yaml

from splitlint.base.stubs import Stub
from splitlint.base.task import Task
from splitlint.config.resolver import Resolver
from splitlint.config.settings import ConfigError
from splitlint.onboarding import hook
from splitlint.onboarding.config_file import ConfigFile, refreshed

FUTURE = Task(("future",), 'the "day"')
ENTRY = {"repo": "https://example.invalid/s", "rev": "1234567", "hooks": [{"id": "splitlint"}]}


def removed(before, after):
    return [e for e in difflib.ndiff(before.splitlines(), after.splitlines()) if e[0] == "-"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("splitlint.toml", ""),
        ("splitlint.toml", "# Ours\n[task]\nhorizon = 2  # days\n"),
        ("splitlint.toml", "[tool.splitlint]\nquiet = true"),
        ("splitlint.toml", "[[tables]]\npath = 'b.csv'\ncolumns = ['b']\n"),
        ("pyproject.toml", ""),
        ("pyproject.toml", "[tool.splitlint]\nquiet = true\n\n# Build\n[project]\n"),
        ("pyproject.toml", "[tool.ruff]\nx = 1\n\n# Build\n[project]\nname = 'a'\n[tool.mypy]\n"),
        ("pyproject.toml", "[tool.splitlint.task]\nhorizon = 2\n\n[tool.ruff]\n"),
        ("pyproject.toml", "[tool.splitlint]\n[tool.ruff]\n[tool.splitlint.task]\nhorizon = 2\n"),
        ("pyproject.toml", "[tool.splitlint]\ntask.horizon = 2\n"),
    ],
)
def test_a_configuration_only_gains_lines(write, tmp_path, name, text):
    path, script = write(name, text), tmp_path / "a [1].py"
    stub = Stub(tmp_path / "a.csv", tuple(f"column {number}" for number in range(20)))
    for edit in ({"stubs": [stub], "overrides": {FUTURE: [script]}}, {"baseline": tmp_path / "b"}):
        file = ConfigFile(path)
        file.write(file.edited(**edit))
    assert not removed(text, path.read_text())
    assert ("# Build\n[project]" in path.read_text()) == ("# Build" in text)
    settings = Resolver().settings_for(script)
    assert (settings.task[:2], settings.stubs[-1]) == (FUTURE[:2], stub)
    assert Resolver().config_of(tmp_path).baseline == tmp_path / "b"
    assert not Resolver().settings_for(tmp_path / "sub" / script.name).task.predicts


def test_a_stub_gains_new_columns_and_keeps_what_its_owner_changed(write, tmp_path):
    path = write("splitlint.toml", "[[tables]]\npath = 'a.csv'  # ours\ncolumns = ['a', 'gone']\n")
    (old,) = Resolver().config_of(tmp_path).stubs
    stub = refreshed(old, Stub(old.path, ("a", "b"), repeats=("a", "b")))
    assert ConfigFile(path).edited(stubs=[stub]) == (
        '[[tables]]\npath = \'a.csv\'  # ours\ncolumns = ["a", "b"]\nrepeats = ["b"]\n'
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Ours\nfail_fast: true",
        "repos:  # none yet\nci: {}\n",
        "repos:\n-   repo: a  # why\n    hooks:\n    -   id: b\n        args: [\n          c]\n",
        "repos:\n  - repo: a\n    hooks:\n      - id: b\n        files: |\n          c\n# CI\nx: 1",
    ],
)
def test_the_hook_only_adds_lines(text):
    edited = hook.with_hook(text, ENTRY)
    assert yaml.safe_load(edited)["repos"][-1] == ENTRY
    assert not removed(text, edited)
    assert (hook.has_hook(text), hook.has_hook(edited)) == (False, True)


def test_an_empty_list_of_hooks_is_filled():
    assert yaml.safe_load(hook.with_hook("repos: []\n", ENTRY)) == {"repos": [ENTRY]}


@pytest.mark.parametrize("text", ["repos: [{repo: a}]", "repos: [", "- a", "repos: 3"])
def test_other_layouts_are_refused(text):
    with pytest.raises(ConfigError):
        hook.with_hook(text, ENTRY)


def test_the_hook_is_fetched_from_where_pip_got_splitlint(write, tmp_path, monkeypatch):
    vcs = {"vcs": "git", "commit_id": "1234567"}
    record = {"url": "https://me:token@example.invalid/s", "vcs_info": vcs}
    write("splitlint-1.dist-info/METADATA", "Name: splitlint\nVersion: 1\n")
    write("splitlint-1.dist-info/direct_url.json", json.dumps(record))
    monkeypatch.syspath_prepend(tmp_path)
    assert hook.hook_entry() == ENTRY
