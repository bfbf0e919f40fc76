"""Whether a branch or an assignment has any effect, as the syntax tree shows."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

import libcst as cst

from splitlint.domain.sites import Site
from splitlint.hints.callee_names import is_report
from splitlint.interpreter.machine import Frame
from splitlint.interpreter.nodes import dotted_name, variable_name
from splitlint.syntax.descent import walk_suite
from splitlint.syntax.parsed import ParsedFile

# The field of each kind of node that names something without reading it.
_NOT_READ: dict[type, str] = {
    cst.Attribute: "attr",
    cst.Arg: "keyword",
    **dict.fromkeys((cst.Param, cst.FunctionDef, cst.ClassDef), "name"),
    **dict.fromkeys((cst.AssignTarget, cst.AnnAssign, cst.For, cst.CompFor), "target"),
}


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


@lru_cache(maxsize=64)
def _reads(file: ParsedFile) -> Counter[str]:
    """How often each variable is read."""
    reads: Counter[str] = Counter()
    not_read: set[cst.CSTNode | None] = set()
    for node in (each for statement in file.body for each in walk_suite(statement)):
        if type(node) is cst.Name:
            reads[node.value] += node not in not_read
        elif field := _NOT_READ.get(type(node)):
            not_read.add(getattr(node, field))
        elif type(node) in (cst.Tuple, cst.List) and node in not_read:
            not_read.update(each.value for each in node.elements)
    return reads
