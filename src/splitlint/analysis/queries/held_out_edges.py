"""Held-out edges that are left in the graph over which a network passes messages."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.wording import called, subject
from splitlint.domain.events import LinkQuery
from splitlint.domain.evidence import FlowSign
from splitlint.domain.row_purposes import is_named_held_out
from splitlint.domain.row_relations import overlap
from splitlint.domain.rows import Part


def edges_left_in_graph(study: Study) -> Iterator[Diagnosis]:
    for query in study.trace.all(LinkQuery):
        graph, rows = query.propagation, query.pairs.rows
        part = _held_out_part(query)
        if part is None or not overlap(graph.edges.rows, rows):
            continue
        asked = called(part.split.data.rows.taking(part), "the held-out edges", query.site)
        spoiled = tuple(
            each
            for each in study.assessments
            if graph in each.data.facts or each.evaluation.site == graph.site
        )
        yield Diagnosis(
            "SPL202",
            Grounds.of(FlowSign.EDGES_LEFT_IN_GRAPH).with_doubts(query.doubts),
            f"{subject(graph.site)} passes messages over the very edges that it is asked to "
            f"predict for {asked}",
            graph.site,
            "is given the held-out edges",
            "Build the graph from the training edges alone.",
            (
                Note("split", "edges are held out here", part.split.site),
                Note("evaluate", "so these links are already known", query.site),
            ),
            Cause(graph, spoiled),
        )


def _held_out_part(query: LinkQuery) -> Part | None:
    """A batch of whole graphs is no set of edges."""
    rows = query.pairs.rows
    return next(filter(is_named_held_out, rows.parts), None) if rows == rows.whole else None
