"""Turns a marimo notebook into the plain program that it runs as."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence

import libcst as cst


def in_run_order(body: Sequence[cst.BaseStatement]) -> Sequence[cst.BaseStatement]:
    """The cells' own statements, each cell after those whose names it takes.

    Any other program comes back as it is.
    """
    cells = [s for s in body if isinstance(s, cst.FunctionDef) and _is_cell(s)]
    if not cells:
        return body
    ordered: list[cst.BaseStatement] = []
    for statement in body:
        if isinstance(statement, cst.With) and _attribute(statement.items[0].item) == "setup":
            ordered += _statements(statement)
        elif not (isinstance(statement, cst.FunctionDef) and _is_cell(statement)):
            ordered.append(statement)
    for cell in _by_dependency(cells):
        ordered += [statement for statement in _statements(cell) if not _return(statement)]
    return ordered


def unparsable_cells(body: Sequence[cst.BaseStatement]) -> Iterator[cst.BaseStatement]:
    """marimo saves a cell with a syntax error as a string."""
    for statement in body:
        match statement:
            case cst.SimpleStatementLine(body=[cst.Expr(value=call)]):
                if _attribute(call) == "_unparsable_cell":
                    yield statement


def _is_cell(function: cst.FunctionDef) -> bool:
    return any(_attribute(decorator.decorator) == "cell" for decorator in function.decorators)


def _attribute(node: cst.BaseExpression) -> str | None:
    """The `name` of `app.name` or `app.name(...)`."""
    match node.func if isinstance(node, cst.Call) else node:
        case cst.Attribute(value=cst.Name(value="app"), attr=cst.Name(value=name)):
            return name
    return None


def _statements(owner: cst.FunctionDef | cst.With) -> Sequence[cst.BaseStatement]:
    return owner.body.body if isinstance(owner.body, cst.IndentedBlock) else ()


def _return(statement: cst.BaseStatement) -> cst.Return | None:
    match statement:
        case cst.SimpleStatementLine(body=[cst.Return() as returned]):
            return returned
    return None


def _outputs(cell: cst.FunctionDef) -> list[str]:
    returned = next(filter(None, map(_return, _statements(cell))), None)
    value = returned and returned.value
    values = [item.value for item in value.elements] if isinstance(value, cst.Tuple) else [value]
    return [name.value for name in values if isinstance(name, cst.Name)]


def _by_dependency(cells: list[cst.FunctionDef]) -> list[cst.FunctionDef]:
    """File order wherever the dependencies leave a choice. Cells in a cycle come last."""
    definers = {name: index for index, cell in enumerate(cells) for name in _outputs(cell)}
    needs = [
        {definers.get(parameter.name.value, index) for parameter in cell.params.params} - {index}
        for index, cell in enumerate(cells)
    ]
    users: list[list[int]] = [[] for _ in cells]
    for index, needed in enumerate(needs):
        for definer in needed:
            users[definer].append(index)
    ready = [index for index, needed in enumerate(needs) if not needed]
    order = []
    while ready:
        order.append(index := heapq.heappop(ready))
        for user in users[index]:
            needs[user].remove(index)
            if not needs[user]:
                heapq.heappush(ready, user)
    order += [index for index, needed in enumerate(needs) if needed]
    return [cells[index] for index in order]
