"""What runners and their files give a program, and what broken ones do not."""

import pytest

ARGUMENTS = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("source")
parser.add_argument("-n", "--rounds", type=int, default=1)
parser.add_argument("--scale", action="store_true")
parser.add_argument("--columns", nargs="+")
args = parser.parse_args()
reveal([args.source, args.rounds, args.scale, args.columns])
"""
ARGV = "import sys\nreveal(sys.argv)"


def test_a_stage_gives_its_script_options(ask):
    stages = "stages:\n  a:\n    cmd: python -u main.py a.csv ${train} --columns x y && ls -l"
    files = {"dvc.yaml": stages, "params.yaml": "train: {rounds: 5, scale: true}"}
    assert ask(ARGUMENTS, files) == [["a.csv", 5, True, ["x", "y"]]]


@pytest.mark.parametrize(
    "stages",
    [
        "stages: [",
        "stages: 3",
        "- 1",
        "stages: {a: {cmd: 'python main.py \"open'}}",
        "stages: {a: {cmd: python other.py a}}",
        "vars: [3, missing.yaml]\nstages: {a: {foreach: '${nothing}', do: 5}, b: {matrix: 1}}",
    ],
)
def test_odd_stages_leave_the_arguments_unknown(ask, stages):
    assert ask(ARGV, {"dvc.yaml": stages}) == ["unknown"]


def test_steps_that_wait_for_each_other_run_once(ask):
    code = """
    from kedro.pipeline import node
    node(lambda rows: reveal("first"), "b", "a")
    node(lambda rows: reveal("second"), "a", "b")
    """
    assert sorted(ask(code, {"conf/base/catalog.yml": "a: ["})) == ["first", "second"]


def test_a_catalog_says_where_rows_come_from(ask):
    code = "from kedro.pipeline import node\nnode(lambda table: rows(table), 'raw', None)"
    catalog = "raw: {type: pandas.CSVDataset, filepath: data/claims.csv}"
    assert ask(code, {"conf/base/catalog.yml": catalog}) == ["data/claims.csv"]


@pytest.mark.parametrize(
    "line", ["%run helpers.py", "%run -i 'helpers'", "\n# %%\n# %run ./helpers --fast"]
)
def test_a_script_that_is_run_hands_over_its_names(ask, line):
    helpers = "get_ipython().run_line_magic('run', 'main.py')\nsize = 3"
    assert ask(f"{line}\nreveal(size)", {"helpers.py": helpers}) == [3]
