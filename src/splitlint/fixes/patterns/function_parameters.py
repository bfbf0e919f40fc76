"""Follows a parameter of the file's own function to what its callers give for it."""

from __future__ import annotations

import re
from typing import NamedTuple

import libcst as cst

from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.program.callers import calls_of
from splitlint.fixes.program.def_use import Outline, parameters
from splitlint.fixes.program.expressions import Expression, argument, has_stars, name_of
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.statements import Statement, declared_in

_SLASH = re.compile(r"\s*,\s*/")


class Parameter(NamedTuple):
    read: cst.Name
    function: Statement
    calls: list[cst.Call]
    values: list[Expression]  # The argument of each call, or the default alone if none gives one.
    is_default: bool

    def is_read_once(self, outline: Outline) -> bool:
        readers = outline.readers[self.read.value]
        return (
            sum(self.function.holds(each) and each is not self.function for each, _ in readers) == 1
        )

    def add_twin(self, draft: Draft, name: str, values: list[str]) -> None:
        """Adds a parameter that is given `values` wherever this one is given its own."""
        declared = self.function.node.params
        require(not isinstance(declared.star_arg, cst.Param) and not declared.star_kwarg)
        last = declared_in(declared)[-1]
        end = draft.script.span(
            last.default or (last.annotation and last.annotation.annotation) or last.name
        )[1]
        if last in declared.posonly_params:  # The twin is given by name.
            end = known(_SLASH.match(draft.script.text, end)).end()
        if self.is_default:
            draft.splice(end, end, f", {name}={values[0]}")
            return
        needs_star = last.default and not declared.kwonly_params
        draft.splice(end, end, f", *, {name}" if needs_star else f", {name}")
        for call, value in zip(self.calls, values, strict=True):
            draft.set_arguments(call, **{name: value})


def parameter_at(outline: Outline, node: Expression | None) -> Parameter | None:
    """None if the expression is no parameter. Declines if its values are not all in sight."""
    if not isinstance(node, cst.Name):
        return None
    at, name = outline.statement(node), node.value
    if name not in parameters(at.scope) or outline.bindings(name, at) != (None, []):
        return None
    function = known(at.scope)
    require(not outline.changes(name, None, at))
    require(len(outline.binders[function.node.name.value]) == 1)
    declared, calls = function.node.params, calls_of(outline, function)
    require(calls and not any(map(has_stars, calls)))
    require(all(outline.statement(call).scope is None for call in calls))
    in_order = [*declared.posonly_params, *declared.params]
    own = known(
        next((p for p in (*in_order, *declared.kwonly_params) if name_of(p.name) == name), None)
    )
    given = [
        argument(call, in_order.index(own) if own in in_order else None, name) for call in calls
    ]
    if not any(given):
        return Parameter(node, function, calls, [known(as_a(cst.Param, own).default)], True)
    return Parameter(node, function, calls, [*map(known, given)], False)
