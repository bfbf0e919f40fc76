"""Imports point inwards from folder to folder, and go in no circle within one."""

import ast
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src"
# From the inside out.
LAYERS = [
    "base",
    "sources",
    "syntax",
    "hints",
    "domain",
    "interpreter",
    "libraries",
    "analysis",
    "rules",
    "fixes",
    "config",
    "engine",
    "output",
    "audit",
    "onboarding",
    "server",
    "cli",
    "__main__",
]
DEPTH = {layer: depth for depth, layer in enumerate(LAYERS)}
# Their records are mutually recursive types: rows name a split, which names its table's facts.
RECURSIVE_TYPES = {"domain", "interpreter"}
# Faults of today. An entry that no longer holds fails its test.


def imported_names(nodes, package, *, for_types):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.If) and not for_types and "TYPE_CHECKING" in ast.dump(node.test):
            yield from imported_names(node.orelse, package, for_types=for_types)
        elif not isinstance(node, ast.expr):
            yield from imported_names(ast.iter_child_nodes(node), package, for_types=for_types)


@cache
def import_graph(*, for_types):
    """What each module imports from the others, even within functions."""
    paths = {
        ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
        for path in sorted((SOURCE / "splitlint").rglob("*.py"))
    }
    graph = {}
    for module, path in paths.items():
        package = ".".join(path.parent.relative_to(SOURCE).parts)
        names = imported_names([ast.parse(path.read_bytes())], package, for_types=for_types)
        modules = {name if name in paths else name.rpartition(".")[0] for name in names}
        graph[module] = sorted(modules & paths.keys() - {module, "splitlint"})
    del graph["splitlint"]
    return graph


def layer_of(module):
    return module.split(".")[1]


def test_imports_point_inwards():
    outwards = [
        f"{module} imports {other}".replace("splitlint.", "")
        for module, imported in import_graph(for_types=True).items()
        for other in imported
        if DEPTH[layer_of(other)] > DEPTH[layer_of(module)]
    ]
    assert outwards == []


@pytest.mark.parametrize("layer", LAYERS)
def test_no_import_cycle(layer):
    graph = import_graph(for_types=layer not in RECURSIVE_TYPES)
    sorter = TopologicalSorter({name: graph[name] for name in graph if layer_of(name) == layer})
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = " imports ".join(reversed(error.args[1]))
    else:
        return
    pytest.fail(cycle, pytrace=False)
