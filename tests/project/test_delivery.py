"""Installs the project as its users do, and runs the snippets that the docs give them."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import tomli
import yaml

from splitlint.config.tables import read_config

SOURCE = "https://github.com/OWNER/splitlint"
SHIPPED = ["src", "rules", "pyproject.toml", "MANIFEST.in", "README.md", ".pre-commit-hooks.yaml"]
LEAKY = Path(__file__).parents[1] / "cli/samples/baseline-format-1"


def run(*command, cwd=None, env=None, status=0):
    done = subprocess.run(
        command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def snippet(checkout):
    """The block of the docs that starts with a comment naming this file."""
    page = (checkout / "docs/integrations.md").read_text(encoding="utf-8")
    return dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", page, re.DOTALL)).__getitem__


@pytest.fixture
def release(checkout, git, tmp_path_factory):
    """A repository of the working tree as it is now, committed or not, tagged `v0`."""
    folder = tmp_path_factory.mktemp("release")
    for name in SHIPPED:
        if (checkout / name).is_dir():
            leftovers = shutil.ignore_patterns("*.egg-info", "__pycache__")
            shutil.copytree(checkout / name, folder / name, ignore=leftovers)
        else:
            shutil.copy(checkout / name, folder)
    for command in ("init", "add .", "commit -m Release", "tag v0"):
        git(*command.split(), cwd=folder)
    return folder


@pytest.fixture
def empty_environment(tmp_path_factory):
    """Gives its folder of scripts, and a function that installs into it."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin/python")
    return folder / "bin", lambda source: run(*pip, "install", "--no-compile", source)


@pytest.fixture(autouse=True)
def project(tmp_path):
    for name in ("script.py", "notebook.ipynb"):
        shutil.copy(LEAKY / name, tmp_path)


def test_a_wheel_built_from_the_sdist_holds_everything_and_works(
    release, empty_environment, tmp_path
):
    expected = {
        f"{package}/{path.relative_to(release / folder).as_posix()}"
        for folder, package in (("src/splitlint", "splitlint"), ("rules", "splitlint/knowledge"))
        for path in (release / folder).rglob("*")
        if path.is_file()
    }
    run(sys.executable, "-m", "compileall", "-q", release / "rules", release / "src/splitlint/base")
    run(sys.executable, "-m", "build", cwd=release)
    (wheel,) = release.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    scripts, install = empty_environment
    install(wheel)
    assert run(scripts / "splitlint", "rule", "SPL101", cwd=tmp_path).startswith("# SPL101")
    assert run(scripts / "splitlint", "check", cwd=tmp_path, status=1).count("[SPL101]") == 2


def test_the_gitlab_job_installs_from_git_and_writes_its_report(
    snippet, release, empty_environment, tmp_path
):
    job = yaml.safe_load(snippet(".gitlab-ci.yml"))["splitlint"]
    installing, checking = (line.split() for line in job["script"])
    scripts, install = empty_environment
    install(installing[-1].replace(SOURCE, release.as_uri()).replace("REVISION", "v0"))
    assert run(scripts / "splitlint", "rule", "SPL101", cwd=tmp_path).startswith("# SPL101")
    run(scripts / checking[0], *checking[1:], cwd=tmp_path, status=1)
    report = json.loads((tmp_path / job["artifacts"]["reports"]["codequality"]).read_bytes())
    assert [issue["location"]["path"] for issue in report] == ["notebook.ipynb", "script.py"]


def test_the_hook_blocks_a_leaky_commit(snippet, release, git, write, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(release.parent / "pre-commit"))
    monkeypatch.setenv("PIP_NO_COMPILE", "0")  # pip reads this as `--no-compile`.
    config = snippet(".pre-commit-config.yaml").replace(SOURCE, str(release))
    write(".pre-commit-config.yaml", config.replace("REVISION", "v0"))
    write("splitlint.toml", 'exclude = ["archive"]')
    leaky = (tmp_path / "script.py").read_text()
    write("archive/old.py", leaky)
    run("pre-commit", "install", cwd=tmp_path)

    git("add", ".")
    blocked = git("commit", "-m", "Leak", check=False)
    assert blocked.returncode == 1
    assert re.findall(r"--> ([^:]+):.*\n.*\n.*fit_transform", blocked.stderr) == [
        "notebook.ipynb",
        "script.py",
    ]
    assert git("diff").stdout == ""

    for name in ("script.py", "notebook.ipynb"):
        text = (tmp_path / name).read_text()
        write(name, text.replace("StandardScaler().fit_transform(X)", "X.to_numpy()"))
    git("add", ".")
    assert "Passed" in git("commit", "-m", "No leak").stderr
    write("archive/older.py", leaky)
    git("add", ".")
    assert "Passed" in git("commit", "-m", "Only excluded files").stderr


def test_the_actions_script_annotates(checkout, release, require, tmp_path, tmp_path_factory):
    action = yaml.safe_load((checkout / "action.yml").read_bytes())
    step = action["runs"]["steps"][-1]
    (tmp_path / "script.py").rename(tmp_path / "-a b$(x).py")
    inputs = {name: spec["default"] for name, spec in action["inputs"].items()}
    inputs |= {"paths": "-a b$(x).py\nnotebook.ipynb\n", "summary": "true"}
    inputs["args"] = "--select SPL1\n--quiet --exclude old --isolated"
    values = {f"inputs.{name}": value for name, value in inputs.items()}
    values["steps.python.outputs.python-path"] = sys.executable
    env = {name: values[expression.strip("${ }")] for name, expression in step["env"].items()}
    env |= {"GITHUB_ACTION_PATH": str(release), "RUNNER_TEMP": str(tmp_path_factory.mktemp("run"))}
    summary = tmp_path / "summary.txt"
    env |= {"PIP_NO_COMPILE": "0", "GITHUB_STEP_SUMMARY": str(summary)}
    shell = (require("bash"), "-eo", "pipefail", "-c")
    output = run(*shell, step["run"], cwd=tmp_path, env=env, status=1)
    assert re.findall(r"(?m)^::warning .*?file=(.*?),", output) == ["-a b$(x).py", "notebook.ipynb"]
    assert summary.read_text(encoding="utf-8").count("| ✗ **leaking** |") == 2


def test_workflows_and_scripts_pass_their_linters(checkout, snippet, require, git, write, tmp_path):
    shutil.copytree(checkout / ".github", tmp_path / ".github")
    shutil.copy(checkout / "action.yml", tmp_path)
    for name in (".github/workflows/splitlint.yml", ".github/workflows/code-scanning.yml"):
        workflow = snippet(name).replace("OWNER/splitlint@REVISION", "./")
        write(name, workflow)
    run(require("actionlint"), cwd=tmp_path)
    # So it really did compare the workflows with action.yml.
    write(name, workflow.replace("args:", "argz:"))
    assert '"argz" is not defined' in run(require("actionlint"), cwd=tmp_path, status=1)

    script = yaml.safe_load((checkout / "action.yml").read_bytes())["runs"]["steps"][-1]["run"]
    run(require("shellcheck"), "--shell=bash", write("step.sh", script), checkout / ".ci/run")


def test_the_configuration_in_the_docs_is_valid(checkout):
    pages = [checkout / "README.md", *checkout.glob("docs/*.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    blocks = re.findall(r"```toml\n(\[+tool\.splitlint.*?)```", text, re.DOTALL)
    assert len(blocks) >= 3
    for block in blocks:
        read_config(tomli.loads(block)["tool"]["splitlint"], checkout)


def test_the_examples_show_the_best_known_leaks(splitlint, checkout):
    done = splitlint("check", "examples", "--output-format=json", cwd=checkout)
    assert [(item["path"], item["code"]) for item in json.loads(done.stdout)["findings"]] == [
        ("examples/churn.py", "SPL501"),
        ("examples/claims/featurize.py", "SPL602"),
        ("examples/demand.ipynb", "SPL302"),
        ("examples/features.py", "SPL101"),
    ]
