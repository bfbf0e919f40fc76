import subprocess
import sys

PROGRAM = """
import dataclasses, sys
usual = dataclasses.dataclass
if sys.argv[1] == "lean":
    from splitlint.syntax.loading import load_libcst
    load_libcst()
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
    lean, plain = (
        subprocess.check_output([sys.executable, "-c", PROGRAM, way, source], text=True)
        for way in ("lean", "plain")
    )
    assert lean.removeprefix("False") == plain.removeprefix("True")
