"""Rewrites of a script that leave what it computes unchanged."""

import ast
from copy import deepcopy
from typing import NamedTuple


class Script(NamedTuple):
    """The functions and classes in `definitions` use no variable of `body`."""

    definitions: list[ast.stmt]
    body: list[ast.stmt]

    def __str__(self):
        blocks = [*map(ast.unparse, self.definitions), "\n".join(map(ast.unparse, self.body))]
        return "\n\n\n".join(blocks) + "\n"


def statements(text):
    return ast.parse(text).body


def _nodes(body, kind):
    return [node for each in body for node in ast.walk(each) if isinstance(node, kind)]


def names_in(body):
    return list(dict.fromkeys(node.id for node in _nodes(body, ast.Name)))


def _targets(body, kind):
    return names_in([node.target for node in _nodes(body, kind)])


def variables(body):
    """The names that `body` binds, in order."""
    stored = (node.id for node in _nodes(body, ast.Name) if isinstance(node.ctx, ast.Store))
    private = _targets(body, ast.comprehension)
    return [name for name in dict.fromkeys(stored) if name not in private]


def _storable(body):
    """The variables that one would keep in a container: all but those of `for`."""
    return [name for name in variables(body) if name not in _targets(body, ast.For)]


def substituted(body, expressions):
    """`body` with each name in `expressions` replaced by that source text."""

    class Substitution(ast.NodeTransformer):
        def visit_Name(self, node):
            return ast.Name(expressions.get(node.id, node.id))

    return statements("\n".join(ast.unparse(Substitution().visit(deepcopy(s))) for s in body))


def _function(header, body):
    (function,) = statements(f"def {header}: pass")
    function.body = body
    return function


def renamed(script):
    """Names that say nothing."""
    names = {name: f"v{number}" for number, name in enumerate(variables(script.body))}
    return script._replace(body=substituted(script.body, names))


def aliased(script, position, name):
    """From `position` on, the variable `name` goes by another name."""
    before, after = script.body[:position], script.body[position:]
    alias = f"{name}_again"
    after = statements(f"{alias} = {name}") + substituted(after, {name: alias})
    return script._replace(body=before + after)


def in_container(script, is_dict, every):
    """Each `every`-th variable lives in a dict or a namespace."""
    start, place = ("{}", "kept['{}']") if is_dict else ("SimpleNamespace()", "kept.{}")
    places = {name: place.format(name) for name in _storable(script.body)[::every]}
    return script._replace(body=statements(f"kept = {start}") + substituted(script.body, places))


def in_helper(script, start, stop):
    """The statements from `start` to `stop` become a function."""
    before, moved, after = script.body[:start], script.body[start:stop], script.body[stop:]
    inputs = ", ".join(name for name in variables(before) if name in names_in(moved))
    outputs = ", ".join(name for name in variables(moved) if name in names_in(after))
    call = f"stage_{len(script.definitions)}({inputs})"
    helper = _function(call, moved + statements(f"return {outputs}" if outputs else ""))
    body = before + statements(f"{outputs} = {call}" if outputs else call) + after
    return Script([*script.definitions, helper], body)


def in_class(script, cuts):
    """The variables become attributes, and the statements between `cuts` methods."""
    body = substituted(script.body, {name: f"self.{name}" for name in _storable(script.body)})
    bounds = sorted({0, *cuts, len(body)})
    methods = ["__init__", *(f"part_{number}" for number in range(1, len(bounds) - 1))]
    (study,) = statements("class Study: pass")
    study.body = [
        _function(f"{method}(self)", body[start:stop])
        for method, start, stop in zip(methods, bounds, bounds[1:], strict=False)
    ]
    calls = "".join(f"\nstudy.{method}()" for method in methods[1:])
    return Script([*script.definitions, study], statements(f"study = Study(){calls}"))


def in_main(script):
    call = statements("if __name__ == '__main__':\n    main()")
    return Script([*script.definitions, _function("main()", script.body)], call)
