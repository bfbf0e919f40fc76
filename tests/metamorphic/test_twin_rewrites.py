"""Every twin keeps its findings, with their places and grades, under harmless edits."""

import ast
import re
from collections import Counter
from functools import partial

import pytest
from twins.known_failures import KNOWN, marks_for
from twins.notation import all_twins
from twins.programs import findings_in

from metamorphic import tree_rewrites

PROGRAMS = {
    f"{twins.label}-{side}": partial(twins.program, side)
    for twins in all_twins()
    for side in twins.sides
}
FAMILIES = sorted({label.partition("/")[0] for label in PROGRAMS})
TREE_REWRITES = {
    "add-exiting-arms": tree_rewrites.add_exiting_arms,
    "swap-arms": tree_rewrites.swap_arms,
    "resize-loops": tree_rewrites.resize_loops,
    "reorder-methods": tree_rewrites.reorder_methods,
    "alias-imports": tree_rewrites.alias_imports,
}
REWRITES = [*TREE_REWRITES, "add-comments"]
DIRECTIVE = re.compile(r"^# splitlint.*\n", re.MULTILINE)


def statements(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


class Variant:
    """A rewritten program. Its findings are placed by the lines of the program as written."""

    def __init__(self, program, edits=(), *, has_comments=False):
        self.files, self._trees = dict(program.files), {}
        for name, text in program.files.items():
            if name.endswith(".py"):
                tree = self._trees[name] = ast.parse(text)
                for edit in edits:
                    edit(tree)
                code = f"{ast.unparse(tree)}\n"
                code = tree_rewrites.with_comments(code) if has_comments else code
                self.files[name] = "".join(DIRECTIVE.findall(text)) + code
        self.findings = Counter(
            f"{each.mark} at {each.file}:{self._written_line(each)}"
            for each in findings_in(self.files, program.only)
        )

    def _written_line(self, finding):
        now = statements(ast.parse(self.files[finding.file]))
        pairs = zip(now, statements(self._trees[finding.file]), strict=True)
        above = [(new.lineno, old.lineno) for new, old in pairs if new.lineno <= finding.line]
        return max(above, default=(0, 0))[1]

    def show(self):
        """For the captured output of a failed test."""
        for name, text in self.files.items():
            print(f">>> {name}\n{text}")


def rewritten(program, names):
    edits = [TREE_REWRITES[name] for name in names if name in TREE_REWRITES]
    return Variant(program, edits, has_comments="add-comments" in names)


def change(before, after):
    lost, gained = before.findings - after.findings, after.findings - before.findings
    return ", ".join([*(f"lost {each}" for each in lost), *(f"gained {each}" for each in gained)])


def rewrite_cases():
    """All of a program's rewrites at once, but for those that are known to fail."""
    for label in PROGRAMS:
        known = [name for name in REWRITES if (name, label) in KNOWN]
        others = [name for name in REWRITES if name not in known]
        yield pytest.param(label, others, id=label, marks=marks_for("together", label))
        for name in known:
            yield pytest.param(label, [name], id=f"{label}-{name}", marks=marks_for(name, label))


@pytest.mark.parametrize(("label", "names"), list(rewrite_cases()))
def test_rewrites_keep_the_findings(label, names):
    program = PROGRAMS[label]()
    plain, together = Variant(program), rewritten(program, names)
    if not change(plain, together):
        return
    alone = {name: rewritten(program, [name]) for name in names}
    broken = {name: each for name, each in alone.items() if change(plain, each)}
    broken = broken or {"together": together}
    next(iter(broken.values())).show()
    problems = (f"{name}: {change(plain, each)}" for name, each in broken.items())
    pytest.fail("; ".join(problems), pytrace=False)


def raised_by_name(program):
    """The rules that are sure of a finding only if the unknown calls have a telling name."""

    def sure_rules(name):
        variant = Variant(program, [partial(tree_rewrites.name_unknown_calls, name=name)])
        return {each.split()[0] for each in variant.findings if " high " in each}

    return (sure := sure_rules("stop_at_best_score")) and sure - sure_rules("handle")


@pytest.mark.parametrize(
    "family", [pytest.param(each, marks=marks_for("rename-calls", each)) for each in FAMILIES]
)
def test_the_name_of_an_unknown_call_raises_no_sure_finding(family):
    """A telling name may add a doubtful finding. One of high confidence needs more than a name."""
    for label, program in PROGRAMS.items():
        if label.startswith(f"{family}/") and (rules := raised_by_name(program())):
            pytest.fail(f"{label}: gained {', '.join(sorted(rules))} high", pytrace=False)


def test_known_failures_name_tests_that_exist():
    tests = {(check, label) for check in [*REWRITES, "together"] for label in PROGRAMS}
    tests |= {("rename-calls", family) for family in FAMILIES}
    assert {each for each in KNOWN if each[0] != "paths"} - tests == set()
