"""An audit as plain records, which every format reads. Text puts code between backticks."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

from splitlint.base.findings import Finding, Location

Verdict = Literal["sound", "unknown", "leaking"]
Question = Literal["target", "split", "learned-steps", "final-assessment", "meaning"]
ModelUseKind = Literal["holdout", "cross-validation", "tuning", "training-score", "predictions"]
NodeKind = Literal["source", "stack", "step", "call", "split", "model", "score", "choice"]
# Only a person can do a review: no setting or declaration stands in for it.
RemedyKind = Literal["fix", "repair", "answer", "declare", "describe", "review"]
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


class Snippet(NamedTuple):
    """Text to paste, if its condition is true."""

    condition: str
    language: Literal["python", "toml"]
    text: str


class Remedy(NamedTuple):
    """What would settle a statement. Its reason and place default to that statement's."""

    kind: RemedyKind
    action: str
    reason: str = ""
    location: Location | None = None
    snippets: tuple[Snippet, ...] = ()
    finding: Finding | None = None

    @property
    def identity(self) -> Hashable:
        """Equal for what a reader takes for one thing to do."""
        if self.finding and self.kind == "fix":
            return self.finding.code, self.finding.severity, self.finding.location.path, self.action
        if self.kind == "answer":
            return self.kind, self.location
        return self.kind, self.snippets or self.action


class Point(NamedTuple):
    """One statement of an answer, with the lines that show it."""

    verdict: Verdict
    text: str
    locations: tuple[Location, ...] = ()
    code: str = ""  # The rule that says so.
    models: tuple[str, ...] = ()  # Those that it holds for, unless it holds for all.
    remedy: Remedy | None = None  # None if it is sound.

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
    obstacles: tuple[Hashable, ...] = ()  # The identities of the remedies that it needs.

    @property
    def identity(self) -> Hashable:
        return self.kind, self.model, self.trained_at, self.location, self.rows


class Design(NamedTuple):
    """Scores that were got in the same way, and so have the same answers."""

    title: str
    uses: tuple[ModelUse, ...]
    answers: tuple[Answer, ...]  # One for each question, in order.
    number: int = 0  # In the whole project.
    is_repeat: bool = False  # Another file tells it under that number.

    @property
    def verdict(self) -> Verdict:
        return self.answers[-1].verdict

    @property
    def meaning(self) -> str:
        return self.answers[-1].points[0].text

    @property
    def score_count(self) -> int:
        return len({use.identity for use in self.uses})

    @property
    def model_count(self) -> int:
        return len({(use.model, use.trained_at) for use in self.uses})


class Noted(NamedTuple):
    finding: Finding
    standing: Standing


class Node(NamedTuple):
    kind: NodeKind
    title: str
    detail: str
    verdict: Verdict | None
    points: tuple[Point, ...]
    designs: tuple[int, ...] = ()  # Of a score: indexes of the file's designs.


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
    remarks: tuple[Point, ...] = ()  # All findings, and the lost trails of unscored models.
    lost_trails: tuple[Point, ...] = ()
    declarations: tuple[Snippet, ...] = ()
    graph: Graph = Graph()

    @property
    def verdict(self) -> Verdict:
        assessed = worst(design.verdict for design in self.designs)
        found = (verdict_of(noted.finding.confidence) for noted in self.findings)
        leaks = (verdict for verdict in found if verdict == "leaking")
        return worst([assessed, *leaks, *(problem.verdict for problem in self.problems)])

    @property
    def score_count(self) -> int:
        return sum(design.score_count for design in self.designs)


class Score(NamedTuple):
    use: ModelUse
    verdict: Verdict
    design: int


class Place(NamedTuple):
    reason: str  # What is wrong or unknown there.
    location: Location
    finding: Finding | None
    standing: Standing


class Action(NamedTuple):
    """One thing to do, with all that it bears on."""

    number: int
    remedy: Remedy
    places: tuple[Place, ...]  # Those that `check` reports come first.
    designs: tuple[int, ...]
    scores: int
    cleared: int  # Those of its scores that need nothing else.


class Audit(NamedTuple):
    project: str
    files: list[FileAudit]
    scores: list[Score]  # Worst first.
    actions: dict[Hashable, Action]  # In order, by their remedies' identities.
    without_models: list[str]  # Files that were read, and have no model or score of their own.
    errors: list[str]  # Why the run is incomplete, if it is.

    @property
    def verdict(self) -> Verdict:
        """A script that only trains takes nothing from the scores of the others."""
        judged = (e for e in self.files if e.designs or e.problems or e.verdict == "leaking")
        return worst([*(file.verdict for file in judged), "unknown" if self.errors else None])

    @property
    def worst_first(self) -> list[FileAudit]:
        return sorted(self.files, key=lambda e: (-VERDICTS.index(e.verdict), not e.designs))

    def action_for(self, point: Point) -> Action | None:
        return self.actions.get(point.remedy.identity) if point.remedy else None

    def actions_for(self, *uses: ModelUse) -> list[Action]:
        keys = {key for use in uses for key in use.obstacles}
        return sorted((self.actions[key] for key in keys), key=lambda action: action.number)
