"""An audit as plain records, which every format reads. Text puts code between backticks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from splitlint.base.findings import Finding, Location

Verdict = Literal["sound", "unknown", "leaking"]
Question = Literal["target", "split", "learned-steps", "final-assessment", "meaning"]
ModelUseKind = Literal["holdout", "cross-validation", "tuning", "training-score", "predictions"]
NodeKind = Literal["source", "stack", "step", "call", "split", "model", "score", "choice"]
Standing = Literal["reported", "suppressed", "not selected"]

VERDICTS: tuple[Verdict, ...] = ("sound", "unknown", "leaking")  # From best to worst.
SIGNS: dict[Verdict, str] = {"sound": "✓", "unknown": "?", "leaking": "✗"}
QUESTIONS: dict[Question, str] = {
    "target": "Target",
    "split": "Split",
    "learned-steps": "Learned steps",
    "final-assessment": "Final assessment",
    "meaning": "Meaning",
}


def worst(verdicts: Iterable[Verdict | None]) -> Verdict:
    """Nothing to go by is unknown."""
    return max(filter(None, verdicts), key=VERDICTS.index, default="unknown")


def verdict_of(confidence: str) -> Verdict:
    """What a finding makes of the score that it concerns."""
    return "unknown" if confidence == "low" else "leaking"


class Point(NamedTuple):
    """One statement of an answer, with the lines that show it."""

    verdict: Verdict
    text: str
    locations: tuple[Location, ...] = ()
    code: str = ""  # The rule that says so.
    models: tuple[str, ...] = ()  # Those that it holds for, unless it holds for all.

    @property
    def clause(self) -> str:
        return self.text[0].lower() + self.text[1:]


class Answer(NamedTuple):
    question: Question
    points: tuple[Point, ...]

    @property
    def verdict(self) -> Verdict:
        return worst(point.verdict for point in self.points)

    @property
    def worst_first(self) -> list[Point]:
        return sorted(self.points, key=lambda point: -VERDICTS.index(point.verdict))


class ModelUse(NamedTuple):
    """One model, applied to rows at one place."""

    kind: ModelUseKind
    model: str
    trained_at: Location | None
    location: Location
    calls: tuple[Location, ...]  # Those that lead to `location`, outermost first.
    rows: str
    sources: tuple[str, ...]
    origin_known: bool
    metrics: tuple[str, ...]
    codes: tuple[str, ...]  # Of the findings that concern it.


class Design(NamedTuple):
    """Scores that were got in the same way, and so have the same answers."""

    title: str
    uses: tuple[ModelUse, ...]
    answers: tuple[Answer, ...]  # One for each question, in order.

    @property
    def verdict(self) -> Verdict:
        return self.answers[-1].verdict

    @property
    def meaning(self) -> str:
        return self.answers[-1].points[0].text

    @property
    def model_count(self) -> int:
        return len({(use.model, use.trained_at) for use in self.uses})


class BlindSpot(NamedTuple):
    text: str
    location: Location
    advice: str
    configuration: str = ""  # TOML.


class Declaration(NamedTuple):
    condition: str
    comment: str


class Noted(NamedTuple):
    finding: Finding
    standing: Standing


class Node(NamedTuple):
    kind: NodeKind
    title: str
    detail: str
    verdict: Verdict | None
    points: tuple[Point, ...]


class Edge(NamedTuple):
    start: int  # Indexes of nodes.
    end: int
    label: str
    leaks: bool


class Graph(NamedTuple):
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()


class FileAudit(NamedTuple):
    path: str
    problems: tuple[Point, ...] = ()  # Why some or all of the file was not analysed.
    designs: tuple[Design, ...] = ()
    other_uses: tuple[ModelUse, ...] = ()  # These claim nothing about unseen rows.
    findings: tuple[Noted, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    graph: Graph = Graph()

    @property
    def verdict(self) -> Verdict:
        assessed = worst(design.verdict for design in self.designs)
        found = (verdict_of(noted.finding.confidence) for noted in self.findings)
        return worst([assessed, *found, *(problem.verdict for problem in self.problems)])

    @property
    def score_count(self) -> int:
        return sum(len(design.uses) for design in self.designs)

    def verdict_on(self, question: Question) -> Verdict:
        if question == "meaning":
            return self.verdict
        answers = (answer for design in self.designs for answer in design.answers)
        return worst(answer.verdict for answer in answers if answer.question == question)


class Audit(NamedTuple):
    files: list[FileAudit]
    without_models: list[str]  # Files that were read, and in which no model is trained or applied.
    errors: list[str]  # Why the run is incomplete, if it is.
