"""Places a graph in columns from left to right, so that the page needs no script to draw it."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from splitlint.audit.records import Edge, Graph, Node

NODE_WIDTH, NODE_HEIGHT = 152, 76
_COLUMN_GAP, _ROW_GAP, _LANE_HEIGHT, _MARGIN = 36, 12, 12, 6
_SWEEPS = 4
# These stand in columns of their own, after everything else.
_LAST_COLUMNS = ("model", "score", "choice")


class Placed(NamedTuple):
    node: Node
    x: int
    y: int


class Line(NamedTuple):
    edge: Edge
    path: str  # In SVG's notation.
    label_x: int
    label_y: int


class Picture(NamedTuple):
    width: int
    height: int
    nodes: list[Placed]
    lines: list[Line]


class _Slot:
    """A node's place, or a lane for an edge that passes a column."""

    def __init__(self, column: int, height: int) -> None:
        self.column, self.height = column, height
        self.x = _MARGIN + column * (NODE_WIDTH + _COLUMN_GAP)
        self.y = 0.0  # Of its middle.
        self.before: list[_Slot] = []
        self.after: list[_Slot] = []


def lay_out(graph: Graph) -> Picture:
    slots = [_Slot(column, NODE_HEIGHT) for column in _columns_of(graph)]
    routes = []
    for edge in graph.edges:
        start, end = slots[edge.start], slots[edge.end]
        lanes = (_Slot(column, _LANE_HEIGHT) for column in range(start.column + 1, end.column))
        routes.append([start, *lanes, end])
        for left, right in pairwise(routes[-1]):
            left.after.append(right)
            right.before.append(left)
    everything = list(dict.fromkeys([*slots, *(slot for route in routes for slot in route)]))
    _arrange(everything)
    top = min(slot.y - slot.height / 2 for slot in everything) - _MARGIN
    for slot in everything:
        slot.y = round(slot.y - top)
    return Picture(
        max(slot.x for slot in slots) + NODE_WIDTH + _MARGIN,
        int(max(slot.y + slot.height / 2 for slot in everything)) + _MARGIN,
        [
            Placed(node, slot.x, int(slot.y - NODE_HEIGHT / 2))
            for node, slot in zip(graph.nodes, slots, strict=True)
        ],
        [
            Line(edge, " ".join(_path(route)), route[-2].x + NODE_WIDTH // 2, int(route[-2].y))
            for edge, route in zip(graph.edges, routes, strict=True)
        ],
    )


def _columns_of(graph: Graph) -> list[int]:
    before: dict[int, list[int]] = {index: [] for index in range(len(graph.nodes))}
    for edge in graph.edges:
        before[edge.end].append(edge.start)
    columns = [0] * len(graph.nodes)
    for index in TopologicalSorter(before).static_order():
        columns[index] = max((columns[other] + 1 for other in before[index]), default=0)
    kinds = [node.kind for node in graph.nodes]
    first = 1 + max(c for c, kind in zip(columns, kinds, strict=True) if kind not in _LAST_COLUMNS)
    return [
        first + _LAST_COLUMNS.index(kind) if kind in _LAST_COLUMNS else column
        for column, kind in zip(columns, kinds, strict=True)
    ]


def _arrange(slots: list[_Slot]) -> None:
    """Sweeps to and fro, moving each slot towards its neighbours in the column last placed."""
    columns: list[list[_Slot]] = [[] for _ in range(max(slot.column for slot in slots) + 1)]
    for slot in slots:
        columns[slot.column].append(slot)
    for column in columns:
        _settle(column, [0.0] * len(column))
    for sweep in range(2 * _SWEEPS + 1):
        is_forward = sweep % 2 == 1
        for column in columns if is_forward else reversed(columns):
            near = (slot.before if is_forward else slot.after for slot in column)
            wishes = [
                fmean(other.y for other in others or [slot])
                for slot, others in zip(column, near, strict=True)
            ]
            _settle(column, wishes)


def _settle(column: list[_Slot], wishes: list[float]) -> None:
    """Puts slots as near to their wishes as they can be without touching."""
    wanted = dict(zip(column, wishes, strict=True))
    column.sort(key=wanted.__getitem__)
    offsets, filled = {}, 0.0
    runs: list[list[float]] = []  # For slots that touch, where each would have the column start.
    for slot in column:
        offsets[slot] = filled + slot.height / 2
        filled += slot.height + _ROW_GAP
        runs.append([wanted[slot] - offsets[slot]])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    starts = (start for run in runs for start in [fmean(run)] * len(run))
    for slot, start in zip(column, starts, strict=True):
        slot.y = start + offsets[slot]


def _path(route: list[_Slot]) -> Iterator[str]:
    yield f"M{route[0].x + NODE_WIDTH} {route[0].y}"
    for left, right in pairwise(route):
        middle, y = right.x - _COLUMN_GAP // 2, right.y
        if right is route[-1]:
            # Arrows enter side by side, in the order of where they come from.
            rank = sorted(right.before, key=lambda slot: slot.y).index(left)
            y += round(NODE_HEIGHT * ((rank + 1) / (len(right.before) + 1) - 0.5))
            yield f"C{middle - 4} {left.y} {middle - 4} {y} {right.x - 8} {y}"
        else:
            yield f"C{middle} {left.y} {middle} {y} {right.x} {y} h{NODE_WIDTH}"
