"""Projects that are driven by settings files, checked and run as their users would."""

import runpy
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

LEAK = ["featurize.py:17 SPL602"]
FIT = "X = StandardScaler().fit_transform(X)\n"


@pytest.fixture
def switch(checkout, tmp_path):
    """Copies the example. `switch(False)` turns its leaking feature off."""
    shutil.copytree(checkout / "examples/claims", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "conf/config.yaml"
    text = path.read_text()
    return lambda is_on: path.write_text(text.replace("rate: true", f"rate: {is_on}"))


def test_the_examples_leak_is_real_and_goes_with_its_setting(
    switch, found, tmp_path, monkeypatch, capsys
):
    """The labels are coin tosses, so an honest accuracy is about a half."""
    draw = np.random.default_rng(0).integers
    highest = {"amount": 900, "age": 90, "provider": 400, "denied": 2}
    (tmp_path / "data").mkdir()
    claims = pd.DataFrame({name: draw(high, size=800) for name, high in highest.items()})
    claims.to_csv(tmp_path / "data/claims.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def accuracy():
        for script in ("featurize.py", "train.py"):
            monkeypatch.setattr(sys, "argv", [script, "hydra/job_logging=none"])
            runpy.run_path(str(tmp_path / script), run_name="__main__")
        return float(capsys.readouterr().out.split()[-1])

    assert accuracy() > 0.7
    assert found() == LEAK
    switch(False)
    assert accuracy() < 0.6
    assert found() == []  # With the first run's cache.


def test_a_changed_setting_has_its_dependants_checked(switch, found, git):
    switch(False)
    git("add", ".")
    git("commit", "-m", "Start")
    assert found("--changed-since", "HEAD") == []
    switch(True)
    assert found("--changed-since", "HEAD") == LEAK
    assert found("conf/config.yaml") == LEAK


def test_a_deleted_or_broken_file_renews_the_cache(found, write, leaky, git):
    switched = f'import yaml\nif yaml.safe_load(open("params.yaml"))["scale"]:\n    {FIT}'
    write("train.py", leaky.replace(FIT, switched))
    settings = write("params.yaml", "scale: false\n")
    git("add", ".")
    git("commit", "-m", "Start")
    assert found() == []
    write("params.yaml", "scale: [false\n")
    assert found() == ["train.py:9 SPL101"]
    git("checkout", ".")
    assert found() == []
    git("rm", settings)
    assert found() == found("--changed-since", "HEAD") == ["train.py:9 SPL101"]
    assert found("params.yaml") == ["train.py:9 SPL101"]


def test_a_module_that_only_a_target_names_has_its_users_checked(found, write, leaky):
    write("pyproject.toml", "")
    write("conf/main.yaml", "step: {_target_: steps.scaling.prepare}\n")
    write(
        "steps/scaling.py", f"{leaky.split('table =')[0]}def prepare(X):\n    {FIT}    return X\n"
    )
    composed = 'import hydra\nhydra.initialize("conf")\ncfg = hydra.compose("main")\n'
    write("train.py", leaky.replace(FIT, f"{composed}X = hydra.utils.call(cfg.step, X)\n"))
    assert found("steps/scaling.py") == ["steps/scaling.py:6 SPL101"]


@pytest.mark.parametrize(
    ("written", "read", "is_one_file"),
    [
        ("cfg.paths.features", "cfg.paths.features", True),
        ('Path(cfg["paths"]["features"])', "folder / cfg.paths.features", True),
        ("cfg.paths.features", "cfg.paths.raw", False),
        ("cfg.train.path", "cfg.other.path", False),
        ('folder / f"{shop}_inputs.csv"', 'folder / f"{shop}_inputs.csv"', True),
        ('folder / f"{shop}_inputs.csv"', '"shops/north_inputs.csv"', True),
        ('folder / f"{shop}_inputs.csv"', 'folder / f"{shop}_sales.csv"', False),
        ('folder / f"{shop}.csv"', 'folder / f"{shop}.csv"', False),
    ],
)
def test_a_table_is_followed_through_a_path_with_gaps(
    found, write, sound, written, read, is_one_file
):
    imports = sound.split("table =")[0]
    start = f"{imports}import acme\nfrom pathlib import Path\ncfg, folder, shop = acme.start()\n"
    fill = 'table = pd.read_csv("raw.csv")\ntable = table.fillna(table.mean())\n'
    write("pyproject.toml", "")
    write("build.py", f"{start}{fill}table.to_csv({written})\n")
    write("train.py", sound.replace(imports, start).replace('"houses.csv"', read))
    assert found("build.py") == ["build.py:9 SPL102"] * is_one_file
