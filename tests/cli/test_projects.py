"""A file is checked as a part of its project."""

import pytest
from test_hook import CALL, FIT, LEAKY_HELPER

WRITER = (
    "import pandas as pd\nfrom sklearn.preprocessing import StandardScaler\n"
    'raw = pd.read_csv("raw.csv")\nraw[["area"]] = StandardScaler().fit_transform(raw[["area"]])\n'
    'raw.to_csv("houses.csv")\n'
)


@pytest.fixture
def caller(leaky):
    return leaky.replace(FIT, CALL)


def test_a_helper_is_checked_through_its_callers(write, found, splitlint, caller, leaky):
    write("helper.py", LEAKY_HELPER)
    write("train.py", caller)
    write("own_leak.py", leaky.replace(FIT, f"{FIT}import helper\nhelper.prepare(None)\n"))
    assert found("helper.py") == ["helper.py:3 SPL101"]
    assert "Checked 1 file and 2 dependent files: 1 " in splitlint("check", "helper.py").stdout
    assert found("helper.py", "--exclude", "train.py") == []


def test_a_writer_is_checked_through_its_readers(write, found, sound):
    write("steps/prepare.py", WRITER)
    write("train.py", sound)
    write("pyproject.toml", "")
    assert found("steps/prepare.py") == found("steps") == ["steps/prepare.py:4 SPL101"]


def test_a_folder_without_a_marker_is_a_project(write, splitlint, found, caller, tmp_path):
    write("zip/src/helper.py", LEAKY_HELPER)
    write("zip/notebooks/train.py", caller.replace("from helper", "from src.helper"))
    assert found("zip") == ["zip/src/helper.py:3 SPL101"]
    for path in ("notebooks", "src/helper.py"):
        assert found(path, cwd=tmp_path / "zip") == ["src/helper.py:3 SPL101"]
    assert "SPL101" in splitlint("audit", "zip").stdout


@pytest.mark.parametrize("broken", [f"{LEAKY_HELPER}def (", b"\n\n\nname = '\xff'"])
def test_a_helper_that_cannot_be_read_is_reported_once(write, found, caller, broken):
    write("helper.py", broken)
    write("train.py", caller)
    assert found("train.py") == found() == ["helper.py:4 SPL001"]


@pytest.mark.parametrize(
    ("name", "start", "target"),
    [
        ("tests/test_io.py", "def test_io():", "'houses.csv'"),
        ("test_io.py", "import pytest\ndef test_io():", "'houses.csv'"),
        ("conftest.py", "if True:", "'houses.csv'"),
        ("trial.py", "def trial(tmp_path):", "tmp_path / 'houses.csv'"),
        (
            "trial.py",
            "import tempfile\nwith tempfile.TemporaryDirectory() as d:",
            "f'{d}/houses.csv'",
        ),
    ],
)
def test_a_test_neither_hides_nor_causes_a_finding(write, found, sound, name, start, target):
    body = WRITER.replace('"houses.csv"', target)
    write(name, f"{start}\n" + "".join(f"    {line}\n" for line in body.splitlines()))
    write("train.py", sound)
    assert found("train.py") == []
    write("prepare.py", WRITER)
    assert found("train.py") == ["prepare.py:4 SPL101"]


def test_the_summary_says_when_there_was_nothing_to_check(write, splitlint, sound):
    assert splitlint("check").stdout == "No Python files or notebooks were checked.\n"
    write("tool.py", "print(1)\n")
    for _ in ("afresh", "cached"):
        assert splitlint("check").stdout == "Checked 1 file: no modelling code was found.\n"
    write("train.py", sound)
    assert splitlint("check").stdout.startswith("Checked 2 files: no findings.\n")


def test_a_linked_script_imports_from_beside_its_target(write, found, caller, tmp_path):
    write("shared/helper.py", LEAKY_HELPER)
    target = write("shared/train.py", caller)
    (tmp_path / "run.py").symlink_to(target)
    assert found("run.py") == ["shared/helper.py:3 SPL101"]


def test_statistics_name_the_slowest_files(write, splitlint, leaky):
    write("train.py", leaky)
    done = splitlint("check", "--statistics", "--no-cache")
    assert done.stderr.splitlines()[-1].endswith(" s  train.py")
    assert "train.py" not in done.stdout


def test_a_constant_is_blamed_for_the_leak_that_it_switches_on(write, found, leaky):
    write("settings.py", "SCALE = True\n")
    write("train.py", leaky.replace(FIT, f"import settings\nif settings.SCALE:\n    {FIT}"))
    assert found("settings.py") == ["train.py:9 SPL101"]
