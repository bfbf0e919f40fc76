"""For programs: every record of an audit, in one object."""

from __future__ import annotations

from splitlint.audit.records import Audit, Design, FileAudit, ModelUse, Point
from splitlint.base.paths import shown_path
from splitlint.output.json import finding_json, json_text, location_json


def render(audit: Audit) -> str:
    return json_text(
        {
            "files": [_file(file) for file in audit.files],
            "files_without_models": [shown_path(path) for path in audit.without_models],
            "errors": audit.errors,
        }
    )


def _file(file: FileAudit) -> dict[str, object]:
    return {
        "path": shown_path(file.path),
        "verdict": file.verdict,
        "not_analysed": [_point(point) for point in file.problems],
        "designs": [_design(design) for design in file.designs],
        "other_uses": [_use(use) for use in file.other_uses],
        "findings": [
            {**finding_json(finding), "standing": standing} for finding, standing in file.findings
        ],
        "blind_spots": [
            {**spot._asdict(), "location": location_json(spot.location)}
            for spot in file.blind_spots
        ],
        "suggested_declarations": [each._asdict() for each in file.declarations],
        "graph": {
            "nodes": [
                {**node._asdict(), "points": [_point(point) for point in node.points]}
                for node in file.graph.nodes
            ],
            "edges": [edge._asdict() for edge in file.graph.edges],
        },
    }


def _design(design: Design) -> dict[str, object]:
    return {
        "title": design.title,
        "verdict": design.verdict,
        "scores": [_use(use) for use in design.uses],
        "answers": {
            answer.question.replace("-", "_"): {
                "verdict": answer.verdict,
                "points": [_point(point) for point in answer.points],
            }
            for answer in design.answers
        },
    }


def _use(use: ModelUse) -> dict[str, object]:
    return {
        **use._asdict(),
        "trained_at": use.trained_at and location_json(use.trained_at),
        "location": location_json(use.location),
        "calls": [location_json(call) for call in use.calls],
    }


def _point(point: Point) -> dict[str, object]:
    locations = [location_json(location) for location in point.locations]
    return {**point._asdict(), "code": point.code or None, "locations": locations}
