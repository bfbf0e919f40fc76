"""Whether a branch or an assignment has any effect, as the syntax tree shows."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

import libcst as cst

from splitlint.domain.sites import Site
from splitlint.hints.callee_names import is_report
from splitlint.interpreter.machine import Frame
from splitlint.interpreter.nodes import dotted_name, variable_name
from splitlint.syntax.parsed import ParsedFile


def has_effect(statements: list[cst.CSTNode], test: cst.CSTNode, frame: Frame) -> bool:
    """`statements` are those of all the arms between which the test decides."""
    statements = [each for each in statements if not isinstance(each, cst.Pass)]
    while isinstance(test, cst.UnaryOperation):
        test = test.expression
    return not _only_report(statements) and not _is_idle(statements, test, frame)


def _only_report(statements: list[cst.CSTNode]) -> bool:
    """`print("new best")`, `notes.append("overfits")`, or `text = f"..."; log.info(text)`."""
    shown: set[str] = set()
    worded: set[str] = set()
    for each in statements:
        if isinstance(each, cst.Assign) and isinstance(each.value, cst.FormattedString):
            worded.add(variable_name(each.targets[0].target))
        elif isinstance(each, cst.Expr) and isinstance(each.value, cst.Call) and _shows(each.value):
            shown.update(filter(None, (variable_name(arg.value) for arg in each.value.args)))
        else:
            return False
    return worded <= shown


def _shows(call: cst.Call) -> bool:
    name = dotted_name(call)
    return is_report(name) or (name.endswith(".append") and _is_remark(call))


def _is_remark(call: cst.Call) -> bool:
    remarks = (cst.SimpleString, cst.FormattedString, cst.ConcatenatedString)
    return all(isinstance(each.value, remarks) for each in call.args)


def _is_idle(statements: list[cst.CSTNode], test: cst.CSTNode, frame: Frame) -> bool:
    """`if acc > best: best = acc` in a function, where nothing else reads `best`."""
    if frame.function is None or not isinstance(test, cst.Comparison):
        return False
    names = [
        variable_name(e.targets[0].target) if type(e) is cst.Assign else "" for e in statements
    ]
    compared = {variable_name(e) for e in (test.left, *(c.comparator for c in test.comparisons))}
    if not all(names) or compared.isdisjoint(names):
        return False
    reads = _reads(frame.file)
    return all(reads[name] == (name in compared) for name in names)


def only_feeds_itself(name: str, call: Site) -> bool:
    """`best = max(best, acc)`, where nothing else reads `best`."""
    arguments = call.node.args if isinstance(call.node, cst.Call) else ()
    is_given = any(variable_name(each.value) == name for each in arguments)
    return is_given and _reads(call.file)[name] == 1


@lru_cache(maxsize=4)
def _reads(file: ParsedFile) -> Counter[str]:
    """How often each variable is read."""
    counter = _ReadCounter()
    for statement in file.body:
        statement.visit(counter)
    return counter.reads


class _ReadCounter(cst.CSTVisitor):
    def __init__(self) -> None:
        self.reads: Counter[str] = Counter()
        self._not_read: set[cst.CSTNode | None] = set()

    def on_visit(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.Name):
            self.reads[node.value] += node not in self._not_read
        elif isinstance(node, cst.Attribute):
            self._not_read.add(node.attr)
        elif isinstance(node, cst.Arg):
            self._not_read.add(node.keyword)
        elif isinstance(node, cst.Param | cst.FunctionDef | cst.ClassDef):
            self._not_read.add(node.name)
        elif isinstance(node, cst.AssignTarget | cst.AnnAssign | cst.For | cst.CompFor):
            self._not_read.add(node.target)
        elif isinstance(node, cst.Tuple | cst.List) and node in self._not_read:
            self._not_read.update(each.value for each in node.elements)
        return not isinstance(node, cst.Name | cst.BaseParenthesizableWhitespace | cst.EmptyLine)
