"""Real commits, through pre-commit and the hook as it is shipped."""

import subprocess

import pytest
import yaml

FIT = "X = StandardScaler().fit_transform(X)\n"
SOUND_HELPER = "def prepare(X):\n    return X\n"
LEAKY_HELPER = (
    "from sklearn.preprocessing import StandardScaler\n"
    "def prepare(X):\n    return StandardScaler().fit_transform(X)\n"
)
CALL = "from helper import prepare\nX = prepare(X)\n"


@pytest.fixture
def commit(checkout, git, write, tmp_path, tmp_path_factory, monkeypatch):
    """`commit(name=text)` writes or deletes files and commits them: gives the hook's complaint."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.getbasetemp() / "pre-commit-home"))
    (hook,) = yaml.safe_load((checkout / ".pre-commit-hooks.yaml").read_bytes())
    hook["language"] = "system"  # This installation: another test lets pre-commit make its own.

    def start(files, **options):
        config = {"repos": [{"repo": "local", "hooks": [hook | options]}]}
        for name, text in {".pre-commit-config.yaml": yaml.dump(config), **files}.items():
            write(name, text)
        git("add", ".")
        git("commit", "-m", "Start")
        subprocess.run(["pre-commit", "install"], cwd=tmp_path, check=True, capture_output=True)

    def run(files):
        for name, text in files.items():
            (tmp_path / name).unlink() if text is None else write(name, text)
        git("add", "--", *files)
        done = git("commit", "-m", "Change", check=False)
        git("reset", "--hard")
        return done.stderr if done.returncode else ""

    run.start = start
    return run


def test_an_edit_to_a_helper_alone_fails(commit, leaky):
    commit.start({"helper.py": SOUND_HELPER, "train.py": leaky.replace(FIT, CALL)})
    assert "helper.py:3" in commit({"helper.py": LEAKY_HELPER})


def test_a_leak_that_a_constant_switches_on_fails_where_it_stands(commit, leaky):
    script = leaky.replace(FIT, f"import settings\nif settings.SCALE:\n    {FIT}")
    commit.start({"settings.py": "SCALE = False\n", "train.py": script})
    assert "train.py:9" in commit({"settings.py": "SCALE = True\n"})


def test_a_leak_that_a_settings_file_switches_on_fails(commit, leaky):
    switched = f"import yaml\nif yaml.safe_load(open('params.yaml'))['scale']:\n    {FIT}"
    commit.start({"params.yaml": "scale: false\n", "train.py": leaky.replace(FIT, switched)})
    assert "train.py:9" in commit({"params.yaml": "scale: true\n"})
    assert "train.py:9" in commit({"params.yaml": None})


def test_old_and_untracked_leaks_stop_no_other_commit(commit, leaky, write):
    commit.start({"helper.py": SOUND_HELPER, "old.py": leaky.replace(FIT, CALL + FIT)})
    write("scratch.py", leaky.replace(FIT, CALL + FIT))
    write("scratch_too.py", leaky.replace(FIT, "from other import prepare\nX = prepare(X)\n"))
    assert commit({"helper.py": f"{SOUND_HELPER}SEED = 1\n", "other.py": LEAKY_HELPER}) == ""
    assert commit({"README.md": "Houses\n"}) == ""


def test_a_commit_that_only_deletes_has_the_users_checked(commit, leaky):
    files = {"helper.py": LEAKY_HELPER, "jobs/helper.py": SOUND_HELPER}
    commit.start({**files, "jobs/train.py": leaky.replace(FIT, CALL)})
    assert "SPL101" in commit({"jobs/helper.py": None})


def test_a_hook_that_is_given_no_names_checks_the_tracked_files(commit, leaky, write):
    files = {"helper.py": SOUND_HELPER, "train.py": leaky.replace(FIT, CALL)}
    commit.start(files, pass_filenames=False)
    write("scratch.py", leaky)
    assert commit({"README.md": "Houses\n"}) == ""
    assert "SPL101" in commit({"helper.py": LEAKY_HELPER})


def test_markdown_notebooks_and_scripts_with_no_suffix_are_covered(commit, leaky):
    commit.start({})
    shown = f"```python\n{leaky}```\n"
    assert commit({"README.md": shown, "notes.txt": shown}) == ""
    complaint = commit(
        {
            "a.qmd": f"```{{python}}\n{leaky}```\n",
            "b.md": f"---\njupyter: {{}}\n---\n{shown}",
            "train": f"#!/usr/bin/env python3\n{leaky}",
        }
    )
    assert all(place in complaint for place in ("a.qmd:8", "b.md:11", "train:8"))


def test_commit_all_in_a_linked_worktree(commit, git, leaky, write, tmp_path):
    commit.start({"jobs/helper.py": SOUND_HELPER, "jobs/train.py": leaky.replace(FIT, CALL)})
    git("worktree", "add", "linked")
    write("linked/jobs/helper.py", LEAKY_HELPER)
    done = git("commit", "--all", "-m", "Change", cwd=tmp_path / "linked", check=False)
    assert (done.returncode, "jobs/helper.py:3" in done.stderr) == (1, True)
