"""The edges of a graph as rows: splitting them, passing messages over them, asking about them."""

from __future__ import annotations

from splitlint.domain.events import LinkQuery, MessagePassing
from splitlint.domain.facts import EDGES, Origin, of_type
from splitlint.domain.rows import Part, RandomSplit, Rows
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.row_names import holds_edges
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Seq, Table, Unknown, Value, facts_of, settled
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.library_objects import LibraryObject
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.tables.coercion import as_data, require_data, tables_in

_EDGES = "edge_index"
_ASKED = ("edge_label_index", "pos_edge_label_index", "neg_edge_label_index")


@handles(Role.EDGES)
def edges(invocation: Invocation) -> Value | None:
    data = as_data(invocation.context, invocation.subject, invocation.site)
    return Table(data.influenced(frozenset({EDGES}))) if data else None


class LinkSplitter(LibraryObject):
    __slots__ = ()
    role = Role.LINK_SPLITTER

    def call(self, invocation: Invocation) -> Value:
        """Each graph asks about its own part, and passes messages over the earlier ones."""
        site = invocation.site
        graph = require_data(invocation.context, next(iter(invocation.call.values), None), site)
        split = RandomSplit(site, graph, object())
        train, test, validation = parts = [Part(split, side) for side in range(3)]
        for part, name in zip(parts, ("train", "test", "validation"), strict=True):
            part.names.append(name)
        known = {train: [train], validation: [train], test: [train, validation]}
        return Seq((_graph_of(graph, *each, site) for each in known.items()), "tuple")


def _graph_of(whole: Data, own: Part, known: list[Part], site: Site) -> Value:
    asked, graph = whole.taking(own), Unknown(site=site)
    links = asked.column(_EDGES)
    messages = links._replace(rows=Rows.stacked([whole.rows.taking(each) for each in known]))
    graph.children = {name: Table(links.series(links.facts, name)) for name in _ASKED}
    graph.children |= {name: Table(asked.column(name)) for name in ("x", "edge_label")}
    graph.children[_EDGES] = Table(messages)
    return graph


def with_messages(context: Context, call: Call, output: Value) -> Value:
    """`net(x, edge_index)` passes messages, and `net.decode(z, pairs)` asks about links."""
    if not isinstance(output, Table):
        return output
    values = list(map(settled, call.values))
    passes = of_type(MessagePassing, facts_of(values))
    graph = None if passes else next(filter(_is_graph, values), None)
    if graph is not None and (data := as_data(context, graph, call.site)):
        passes = [context.record(MessagePassing(data), call.site)]
        output = Table(output.content.influenced(frozenset(passes)))
        values.remove(graph)
    for pairs in tables_in(values) if passes else ():
        ask_about_links(context, output.content, pairs, call.site)
    return output


def _is_graph(value: Value) -> bool:
    if isinstance(value, Unknown):
        return isinstance(value.key, str) and holds_edges(value.key)
    if not isinstance(value, Table):
        return False
    source, parts = value.content.rows.pieces[0]
    names = (value.content.name, *(parts[-1] if parts else source).names)
    return EDGES in value.facts() or any(map(holds_edges, names))


def _columns(data: Data) -> set[str]:
    return {origin.column for origin in of_type(Origin, data.facts) if origin.column} or {""}


def ask_about_links(context: Context, embeddings: Data, pairs: Data, site: Site) -> None:
    """`z[pairs[0]]`, where `pairs` holds the same kind of thing as the graph behind `z`."""
    for each in of_type(MessagePassing, embeddings.facts):
        is_alike = _columns(pairs) <= _columns(each.edges)
        if is_alike and not of_type(MessagePassing, pairs.facts):
            context.record(LinkQuery(each, pairs), site)
