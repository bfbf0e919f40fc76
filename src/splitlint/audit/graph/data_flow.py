"""The flow of rows through one program, with what is alike drawn once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise

from splitlint.analysis.coverage import Loss
from splitlint.analysis.wording import callee, quoted, subject
from splitlint.audit.cases import AuditCase, part_shape
from splitlint.audit.designs import merged
from splitlint.audit.display_names import (
    at,
    listed,
    rows_name,
    short_step_name,
    source_key,
    source_name,
    split_manner,
    split_name,
)
from splitlint.audit.questions.answers import Judged
from splitlint.audit.questions.final_assessment import CHOICES, deciding
from splitlint.audit.questions.split import is_followed
from splitlint.audit.records import Edge, Graph, Node, NodeKind, Point, Verdict, worst
from splitlint.domain.events import Choice, Training
from splitlint.domain.facts import LookAhead
from splitlint.domain.rows import Rows, Split
from splitlint.domain.table import Copies
from splitlint.output.text import counted

_MOST_SOURCES = 3
_SCORES = {
    "holdout": "holdout",
    "cross-validation": "cross-validation",
    "tuning": "search",
    "training-score": "on seen rows",
    "predictions": "predictions",
}


class _Box:
    def __init__(self, kind: NodeKind) -> None:
        self.kind = kind
        self.names: dict[str, None] = {}
        self.members: set[Hashable] = set()
        self.details: dict[str, None] = {}
        self.points: dict[Point, None] = {}
        self.designs: dict[int, None] = {}
        self.next: dict[_Box, str] = {}  # With the edge's label.

    def node(self) -> Node:
        points = merged(("", point) for point in self.points)
        verdict: Verdict | None = worst(point.verdict for point in points)
        if verdict == "sound" and self.kind not in ("step", "score"):
            verdict = None  # Only the answers can clear a source, a split or a model.
        title, detail = next(iter(self.names)), listed(filter(None, self.details), most=1)
        if self.kind == "choice":
            title = title if len(self.names) == 1 else "several choices"
        elif self.kind not in ("split", "stack", "score") and len(self.members) > 1:
            title, detail = counted(len(self.members), self.kind), ", ".join(self.names)
        title, detail = title.replace("`", ""), detail.replace("`", "")
        return Node(self.kind, title, detail, verdict, points, tuple(self.designs))

    def reaches(self, other: _Box) -> bool:
        return other in _downstream([self], lambda box: box.next)


class _Drawing:
    def __init__(self) -> None:
        self.boxes: dict[Hashable, _Box] = {}
        self.leaking: set[tuple[_Box, _Box]] = set()

    def box(self, kind: NodeKind, key: Hashable, name: str, detail: str, *points: Point) -> _Box:
        box = self.boxes.setdefault((kind, key), _Box(kind))
        box.names[name] = box.details[detail] = None
        box.points.update(dict.fromkeys(points))
        box.members.add((name, *(point.locations for point in points if kind != "source")))
        return box

    def graph(self) -> Graph:
        index = {box: number for number, box in enumerate(self.boxes.values())}
        edges = (
            Edge(index[start], index[end], label.replace("`", ""), (start, end) in self.leaking)
            for start in index
            for end, label in start.next.items()
        )
        return Graph(tuple(box.node() for box in index), tuple(edges))


class _Path:
    """Draws one score's way from its sources."""

    def __init__(self, drawing: _Drawing, judged: Judged, design: int) -> None:
        self.drawing, self.judged, self.design = drawing, judged, design
        self.case: AuditCase = judged.case
        self.edges: dict[tuple[_Box, _Box], str] = {}
        self.culprits: list[_Box] = []

    def draw(self) -> None:
        case, score = self.case, self._score()
        model = self._model()
        self.edges[model, score] = ""
        scored = [[*chain, score] for chain in self._chains(case.rows)]
        trained = [[*c, model] for c in self._chains(case.training.rows)] if case.training else []
        for chain in (*trained, *scored):
            for start, end in pairwise(chain):
                self.edges[start, end] = case.use.rows if end is score else ""
        self._steps([*trained, *scored], model)
        for choice in deciding(case):
            self._choice(choice, score)
        self._commit()

    def _blamed(self, box: _Box, points: Iterable[Point]) -> _Box:
        for point in points:
            box.points[point] = None
            if point.verdict == "leaking":
                self.culprits.append(box)
        return box

    def _faults(self, kind: type, node: object = None) -> list[Point]:
        return [
            self.case.fault(each)
            for each in self.case.diagnoses
            if isinstance(culprit := each.cause.culprit, kind)
            and node in (None, getattr(culprit, "site", each.site).node)
        ]

    def _score(self) -> _Box:
        case, meaning = self.case, self.judged.meaning
        use = case.use
        point = meaning._replace(locations=(use.location,))
        key = (use.kind, case.shape(case.rows), meaning.verdict)
        box = self.drawing.box("score", key, _SCORES[use.kind], f"on {use.rows}", point)
        box.designs[self.design] = None
        return box

    def _model(self) -> _Box:
        training, name = self.case.training, self.case.use.model
        if training is None:
            text = f"The training of `{name}` was not seen."
            point = self.case.unknown(text, None, self.case.evaluation.site)
            return self.drawing.box("model", None, name, "training not seen", point)
        rows = rows_name(training.rows)
        point = Point("sound", f"`{name}` is trained on {rows}.", at(training.site))
        faults = self._faults(Training)
        if self.case.kind == "training-score":
            faults += self.case.faults("SPL2")
        key = (self.case.shape(training.rows), worst(p.verdict for p in (point, *faults)))
        return self._blamed(self.drawing.box("model", key, name, f"on {rows}", point), faults)

    def _chains(self, rows: Rows) -> list[list[_Box]]:
        """For each piece of the rows, its source and the splits that it went through."""
        case = self.case
        keys = frozenset(map(source_key, rows.sources))
        pieces = [(piece.source, case.shown_parts(piece)) for piece in rows.pieces]
        before = defaultdict(set)
        for source, parts in pieces:
            for depth, part in enumerate(parts):
                before[part].add((source_key(source), *map(part_shape, parts[:depth])))
        chains = []
        for source, parts in pieces:
            name = source_name(source)
            point = Point("sound", f"Rows come from {name}.", at(source.site))
            if source.guessed:
                point = case.unknown(f"The origin of {name} is unknown.", None, source.site)
            key = keys if len(keys) > _MOST_SOURCES else source_key(source)
            reader = callee(source.site) if source.site else ""
            detail = "origin unknown" if source.guessed else reader
            splits = [self._split(part.split, frozenset(before[part])) for part in parts]
            chains.append([self.drawing.box("source", key, name, detail, point), *splits])
        firsts = dict.fromkeys(chain[0] for chain in chains)
        if len(firsts) > 1 and all(chain[1:] == chains[0][1:] for chain in chains):
            # Or else each source would have its own arrow to all that follows.
            point = Point("sound", "Rows are stacked.", at(*(each.site for each in rows.sources)))
            stack = self.drawing.box("stack", keys, counted(len(keys), "table"), "as one", point)
            chains = [[chain[0], stack, *chain[1:]] for chain in chains]
        return chains

    def _split(self, split: Split, before: Hashable) -> _Box:
        name, manner = split_name(split), split_manner(split)
        point = Point("sound", f"{name.capitalize()}, {manner}.", at(split.site))
        if not is_followed(split):
            point = self.case.unknown(point.text, None, split.site)
        box = self.drawing.box("split", (name, manner, before), name, manner, point)
        return self._blamed(box, self._faults(Split, split.site.node))

    def _steps(self, chains: list[list[_Box]], model: _Box) -> None:
        """Puts each step after the rows that it saw, in place of the edge that led on from them."""
        case = self.case
        whole = Rows.stacked([Rows.of(source) for source in case.rows.sources])
        steps: list[tuple[NodeKind, Rows, str, str, Point]] = [
            ("step", step.rows, short_step_name(step), f"learns from {rows_name(step.rows)}", point)
            for step, point in self.judged.steps
            if case.kind != "training-score" or point.verdict == "leaking"
        ]
        for each in case.diagnoses:
            if isinstance(culprit := each.cause.culprit, Copies):
                name = subject(each.site)
                steps.append(("step", culprit.rows, name, "resamples", case.fault(each)))
            elif isinstance(culprit, LookAhead):
                name = quoted(each.site.code())
                steps.append(("step", whole, name, "reads later rows", case.fault(each)))
        for lost, point in case.lost.items():
            if lost.loss is Loss.CALL:
                steps.append(
                    ("call", whole, callee(lost.site) or lost.subject, "not followed", point)
                )
        onward = {start: end for chain in reversed(chains) for start, end in pairwise(chain)}
        chains_of = {rows: self._chains(rows) for rows in dict.fromkeys(s[1] for s in steps)}
        bypassed: set[tuple[_Box, _Box]] = set()
        for kind, rows, name, detail, point in steps:
            ends = list(dict.fromkeys(chain[-1] for chain in chains_of[rows]))
            passed = [box for chain in chains_of[rows] for box in reversed(chain) if box in onward]
            after = onward[passed[0]] if passed else model
            if after.kind == "score" or any(after in chain for chain in chains_of[rows]):
                after = model
            key = (frozenset(ends), None if after is model else after, point.verdict)
            box = self._blamed(self.drawing.box(kind, key, name, detail, point), [point])
            for chain in chains_of[rows]:
                for edge in pairwise([*chain, box, after]):
                    self.edges.setdefault(edge, "")
            bypassed.update((start, after) for start in passed)
        for edge in bypassed:
            self.edges.pop(edge, None)

    def _choice(self, choice: Choice, score: _Box) -> None:
        if faults := self._faults(Choice, choice.site.node):
            box = self.drawing.box("choice", score, CHOICES[choice.how], quoted(choice.site.code()))
            self.edges[score, self._blamed(box, faults)] = ""

    def _commit(self) -> None:
        onward = defaultdict(list)
        for (start, end), label in self.edges.items():
            # Folding what is alike could otherwise close a circle.
            if end in start.next or not end.reaches(start):
                start.next.setdefault(end, label)
                onward[start].append(end)
        tainted = _downstream(self.culprits, onward.__getitem__)
        self.drawing.leaking.update(
            (start, end)
            for start, end in self.edges
            if (end in self.culprits if end.kind == "choice" else start in tainted)
        )


def _downstream(starts: list[_Box], onward: Callable[[_Box], Iterable[_Box]]) -> set[_Box]:
    found, pending = set(starts), list(starts)
    while pending:
        fresh = set(onward(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


def graph_of(groups: list[list[Judged]]) -> Graph:
    drawing = _Drawing()
    for design, group in enumerate(groups):
        for judged in group:
            _Path(drawing, judged, design).draw()
    return drawing.graph()
