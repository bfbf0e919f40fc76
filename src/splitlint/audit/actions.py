"""The things to do in a project, each once and the most pressing first, and its scores."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from splitlint.audit.records import (
    VERDICTS,
    Action,
    Design,
    FileAudit,
    Place,
    Point,
    Remedy,
    Score,
    Standing,
)
from splitlint.base.findings import CONFIDENCES, SEVERITIES, Location

# Leaks, then what may hide one. Among the rest, the number of scores decides.
_URGENCY = {"fix": 3, "repair": 2, "answer": 1}


def numbered(files: list[FileAudit]) -> list[FileAudit]:
    """Worst first. A design that several scripts reach in the same way keeps one number."""
    numbers: dict[Hashable, int] = {}

    def with_number(design: Design) -> Design:
        key = frozenset(use.identity for use in design.uses), _statements(design)
        is_repeat = key in numbers
        number = numbers.setdefault(key, len(numbers) + 1)
        return design._replace(number=number, is_repeat=is_repeat)

    ordered = sorted(files, key=lambda file: (-VERDICTS.index(file.verdict), not file.designs))
    done = {
        file.path: file._replace(designs=tuple(map(with_number, file.designs))) for file in ordered
    }
    return [done[file.path] for file in files]


def _statements(design: Design) -> Hashable:
    points = (point for answer in design.answers for point in answer.points)
    return frozenset((point.verdict, point.text, point.locations) for point in points)


def scores_in(files: list[FileAudit]) -> list[Score]:
    """A score that several scripts reach counts once, with the worst of its verdicts."""
    found: dict[Hashable, Score] = {}
    for design in sorted((d for file in files for d in file.designs), key=lambda d: d.number):
        for use in design.uses:
            own = Score(use, design.verdict, design.number)
            known = found.get(use.identity, own)
            kept = max(known, own, key=lambda score: VERDICTS.index(score.verdict))
            obstacles = tuple(dict.fromkeys(known.use.obstacles + use.obstacles))
            found[use.identity] = kept._replace(use=kept.use._replace(obstacles=obstacles))
    return sorted(found.values(), key=lambda score: (-VERDICTS.index(score.verdict), score.design))


def actions_in(files: list[FileAudit], scores: list[Score]) -> dict[Hashable, Action]:
    """By their remedies' identities."""
    standings: dict[tuple[str, Location], Standing] = {}
    for finding, standing in (noted for file in files for noted in file.findings):
        if standings.get((finding.code, finding.location)) != "reported":
            standings[finding.code, finding.location] = standing
    remedies: dict[Hashable, Remedy] = {}
    places: dict[Hashable, dict[Location, Place]] = {}
    for point, otherwise in (each for file in files for each in _open_points(file)):
        if remedy := point.remedy:
            remedies.setdefault(remedy.identity, remedy)
            location, found = remedy.location or otherwise, remedy.finding
            standing = standings.get((found.code, location), "reported") if found else "reported"
            place = Place(remedy.reason or point.text, location, found, standing)
            places.setdefault(remedy.identity, {}).setdefault(location, place)
    held_up: dict[Hashable, list[Score]] = {key: [] for key in remedies}
    for score in scores:
        for key in score.use.obstacles:
            held_up[key].append(score)
    actions = [
        Action(
            0,
            remedy,
            tuple(sorted(places[key].values(), key=lambda place: place.standing != "reported")),
            tuple(sorted({score.design for score in held_up[key]})),
            len(held_up[key]),
            sum(len(score.use.obstacles) == 1 for score in held_up[key]),
        )
        for key, remedy in remedies.items()
    ]
    actions.sort(key=_weight, reverse=True)
    return {a.remedy.identity: a._replace(number=n) for n, a in enumerate(actions, 1)}


def _open_points(file: FileAudit) -> Iterator[tuple[Point, Location]]:
    """Each with its place, or else that of its score."""
    for design in file.designs:
        for point in (point for answer in design.answers[:-1] for point in answer.points):
            yield point, (*point.locations, design.uses[0].location)[0]
    yield from ((point, point.locations[0]) for point in (*file.problems, *file.remarks))


def _weight(action: Action) -> tuple[int, ...]:
    kind, (_, _, finding, standing) = action.remedy.kind, action.places[0]
    if finding and kind == "fix":
        harm = standing == "reported", SEVERITIES.index(finding.severity)
        return _URGENCY[kind], *harm, action.scores, CONFIDENCES.index(finding.confidence)
    is_definite = kind != "review" or finding is not None
    return _URGENCY.get(kind, 0), action.scores, action.cleared, is_definite
