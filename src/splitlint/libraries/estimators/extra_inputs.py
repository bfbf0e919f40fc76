"""What a project's network is given beside its first input, and which its output is made from."""

from __future__ import annotations

from functools import lru_cache

import libcst as cst

from splitlint.domain.events import Evaluation, ExtraInput, in_order
from splitlint.hints.callee_names import is_metric
from splitlint.interpreter.nodes import dotted_name, small_statements
from splitlint.interpreter.objects import Call, Function, Instance
from splitlint.interpreter.values import Table, Value, settled
from splitlint.libraries.context import Context

_SHAPES = ("shape", "size", "device", "dtype")


def note_extra_inputs(context: Context, network: Instance, call: Call, output: Value) -> None:
    method = network.cls.find("forward") if len(call.values) > 1 else None
    if not isinstance(method, Function) or not isinstance(method.node, cst.FunctionDef):
        return
    names = [each.name.value for each in method.node.params.params[1:]]
    given = dict(zip(names, call.args, strict=False)) | call.kwargs
    for evaluation in in_order(Evaluation, output.facts())[-1:]:
        for name in names[1:]:
            value = settled(given[name]) if name in given else None
            if isinstance(value, Table) and _shapes_output(method.node, name):
                site = call.site._replace(file=method.file, node=method.node.name, caller=None)
                variable = _variable(call, name, names.index(name))
                context.record(
                    ExtraInput(evaluation, value.content, name, variable, site), call.site
                )


def _variable(call: Call, parameter: str, position: int) -> str:
    written = getattr(call.site.node, "args", ())
    by_keyword = [each for each in written if dotted_name(each.keyword) == parameter]
    found = by_keyword or written[position : position + 1]
    return dotted_name(found[0].value).partition(".")[0] if found else ""


@lru_cache(maxsize=64)
def _shapes_output(forward: cst.FunctionDef, parameter: str) -> bool:
    """Only straight-line code counts: `if self.training:` may leave the parameter unread."""
    derived = {parameter}
    for line in forward.body.body:
        for each in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
            if isinstance(each, cst.Return):
                results = getattr(each.value, "elements", [each])
                return all(e.value is not None and _reads(e.value, derived) for e in results)
            if isinstance(each, cst.Assign):
                targets = {dotted_name(target.target) for target in each.targets}
                derived = derived | targets if _reads(each.value, derived) else derived - targets
            elif isinstance(each, cst.If) and not _only_fails(each):
                return False
    return False


def _only_fails(check: cst.If) -> bool:
    """`if bad: raise` changes nothing for the paths that go on."""
    if isinstance(check.orelse, cst.If):
        return False
    arms = [small_statements(each.body) for each in (check, check.orelse) if each]
    return all(_is_exit(arm[-1]) or all(type(each) is cst.Pass for each in arm) for arm in arms)


def _is_exit(statement: cst.CSTNode) -> bool:
    is_halt = isinstance(statement, cst.Expr) and dotted_name(statement.value).endswith("exit")
    return is_halt or isinstance(statement, cst.Raise)


def _reads(node: cst.CSTNode, names: set[str]) -> bool:
    """`criterion(logits, y)` scores by `y`, and `y.size(0)` tells nothing of it."""
    if isinstance(node, cst.Name):
        return node.value in names
    if isinstance(node, cst.Attribute):
        return node.attr.value not in _SHAPES and _reads(node.value, names)
    if isinstance(node, cst.Arg):
        return _reads(node.value, names)
    if isinstance(node, cst.Call) and is_metric(dotted_name(node.func).rpartition(".")[2]):
        return False
    return not isinstance(node, cst.IfExp | cst.Dict) and any(
        _reads(e, names) for e in node.children
    )
