"""Each file in `diffs/` is a whole program, before and after `--fix --unsafe-fixes`."""

import ast
from pathlib import Path

import pandas as pd
import pytest
from metamorphic import tree_rewrites

DIFFS = {path.stem: path for path in sorted((Path(__file__).parent / "diffs").glob("*.diff"))}
each_diff = pytest.mark.parametrize("name", DIFFS)


def sides(name):
    lines = DIFFS[name].read_text(encoding="utf-8").splitlines()
    return ["".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "+-"]


@each_diff
def test_the_fix_is_this_diff_and_the_program_still_runs(bench, name):
    before, after = sides(name)
    assert bench.fixed(before, unsafe=True) == after
    assert bench.run(after).fits


@each_diff
@pytest.mark.parametrize("rewrite", [tree_rewrites.alias_imports, tree_rewrites.reorder_methods])
def test_a_harmless_rewrite_keeps_the_fix(bench, name, rewrite):
    before, _ = sides(name)
    rewrite(tree := ast.parse(before))
    directive = before.partition("\n")[0] if before.startswith("#") else ""
    rewritten = f"{directive}\n{ast.unparse(tree)}\n"

    def kinds(code):
        return [(each.code, each.fix and each.fix.applicability) for each in bench.findings(code)]

    assert kinds(rewritten) == kinds(before)
    assert bench.run(bench.fixed(rewritten, unsafe=True)).fits


def test_no_date_is_on_both_sides_of_a_forward_split(bench):
    table = bench.table.assign(date=[f"{1 + row % 7}/15/2020" for row in range(80)])
    ((_, labels),) = bench.run(sides("forward_split_by_date")[1], table).fits
    is_trained, dates = table["y"].round(9).isin(labels.round(9)), pd.to_datetime(table["date"])
    assert dates[is_trained].max() < dates[~is_trained].min()
