"""Runs declared steps, each after those that make its inputs, wherever the project has them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from splitlint.domain.doubts import Cap
from splitlint.domain.rows import Provenance, Source
from splitlint.interpreter.branches import each_case
from splitlint.interpreter.imports import module_scope
from splitlint.interpreter.objects import Call, Function
from splitlint.interpreter.values import NONE, Const, Returned, Table, Value, settled
from splitlint.libraries.context import Context
from splitlint.libraries.frameworks.catalogs import Catalog
from splitlint.libraries.frameworks.graph_nodes import PARAMETER, StepGraph, StepNode

_CHAIN = Cap(60, "steps of a pipeline that wait for each other")
_FILES = Cap(6, "files that name one input of a pipeline")


class GraphRun:
    def __init__(self, context: Context) -> None:
        self._context, self._machine = context, context.machine
        self._results: dict[StepNode, dict[str, Value]] = {}
        self._loaded: dict[str, Value] = {}
        self._searched: set[Path] = set()
        self._catalogs: dict[Path, Catalog] = {}

    def run_all(self) -> None:
        for graph in self._declared():
            for node in graph.nodes:
                self._run(node, graph, 0)

    def _declared(self) -> list[StepGraph]:
        return [each for each in self._context.wiring.graphs.content if isinstance(each, StepGraph)]

    def _run(self, node: StepNode, graph: StepGraph, depth: int) -> dict[str, Value]:
        if node in self._results or self._machine.note_cap(_CHAIN, depth):
            return self._results.get(node, {})
        results = self._results[node] = {}
        for name in node.after:
            self._input(name, node, graph, depth)
        given = [(key, self._input(name, node, graph, depth)) for key, name in node.inputs]
        # A runner stores what a step gives, so that each reader gets a copy of its own.
        args = [copy_of(each) for key, each in given if not isinstance(key, str)]
        kwargs = {key: copy_of(each) for key, each in given if isinstance(key, str)}
        result = self._machine.call(node.function, Call(node.made.site, args, kwargs))
        for key, name in node.outputs:
            value = (
                result if key is None else self._machine.item(result, Const(key), node.made.site)
            )
            self._machine.semantics.name(value, name.rpartition(".")[2])
            results[self._catalog(node).place_of(name)] = value
        return results

    def _input(self, name: str, reader: StepNode, graph: StepGraph, depth: int) -> Value:
        catalog = self._catalog(reader)
        place = catalog.place_of(name)
        for around, node in self._candidates(name, reader, graph):
            if node is not reader and any(catalog.place_of(e) == place for _, e in node.outputs):
                if found := self._run(node, around, depth + 1).get(place):
                    return found
        if place not in self._loaded:
            site = reader.made.site
            source = Source(site, name, Provenance.UNKNOWN)
            self._loaded[place] = catalog.load(name) or Returned(None, site=site, source=source)
            self._machine.semantics.name(self._loaded[place], name.rpartition(".")[2])
        return self._loaded[place]

    def _candidates(
        self, name: str, reader: StepNode, own: StepGraph
    ) -> Iterator[tuple[StepGraph, StepNode]]:
        """Those of its own graph come first, since two graphs may be two ways to one table."""
        if name and not name.startswith(PARAMETER):
            yield from ((each, node) for each in (own, *self._declared()) for node in each.nodes)
            self._declare_elsewhere(name.rpartition(".")[2], reader)
            yield from ((each, node) for each in self._declared() for node in each.nodes)

    def _declare_elsewhere(self, name: str, reader: StepNode) -> None:
        machine, site = self._machine, reader.made.site
        library = reader.made.model.names[0].partition(".")[0]
        paths = machine.workspace.users_of_library(library, name, site.file.path)
        for path in () if machine.note_cap(_FILES, len(paths)) else paths:
            if path not in self._searched:
                self._searched.add(path)
                builder = module_scope(machine, path).get(reader.made.constant("builder", ""))
                if isinstance(builder, Function):
                    machine.call(builder, Call(site, [], {}))

    def _catalog(self, node: StepNode) -> Catalog:
        return self._catalogs.setdefault(node.made.site.file.path, Catalog(node.made))


def copy_of(value: Value) -> Value:
    table = settled(value)
    return Table(table.content, is_list=table.is_list) if isinstance(table, Table) else value


def run_declared(context: Context) -> None:
    def run() -> Value:
        GraphRun(context).run_all()
        return NONE

    each_case(context.machine, run)
