import subprocess
import sys

PROGRAM = """
import dataclasses, sys
usual = dataclasses.dataclass
if sys.argv[1] != "plain":
    from splitlint.syntax.loading import load_libcst
    load_libcst(whole=sys.argv[1] == "whole")
assert dataclasses.dataclass is usual
import libcst as cst
from libcst.metadata import CodePosition

assert len({CodePosition(1, 2), CodePosition(1, 2)}) == 1
assert len({cst.Name("a"), cst.Name("a")}) == 2
assert isinstance(cst.Name("a"), cst.BaseExpression) and not isinstance(cst.Dot(), cst.Name)
tree = cst.parse_module(open(sys.argv[2], encoding="utf-8").read())
assert tree.deep_clone().deep_equals(tree)
print(cst.Name.__dataclass_params__.frozen, ascii(tree.code), ascii(tree))
"""


def test_the_lean_import_gives_the_same_trees(checkout):
    source = checkout / "src/splitlint/syntax/nesting.py"
    in_part, whole, plain = (
        subprocess.check_output([sys.executable, "-c", PROGRAM, way, source], text=True)
        for way in ("in part", "whole", "plain")
    )
    assert in_part == whole
    assert whole.removeprefix("False") == plain.removeprefix("True")


def test_checking_needs_only_a_part_of_libcst(checkout):
    script = checkout / "tests/samples/cases/preprocessing/well_water.leaky.py"
    command = [sys.executable, "-X", "importtime", "-m", "splitlint", "check", "-n", "--isolated"]
    done = subprocess.run([*command, script], capture_output=True, text=True, check=False)
    assert "SPL101" in done.stdout
    assert "libcst._nodes" in done.stderr
    assert "libcst.metadata" not in done.stderr


def test_a_libcst_that_is_laid_out_otherwise_is_imported_whole():
    program = (
        "from splitlint.syntax import loading; loading._USED += ('gone',);"
        "loading.load_libcst(); import libcst; print(libcst.parse_module('x = 1').code)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "x = 1\n"
