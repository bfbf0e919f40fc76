"""For programs: every record of an audit, in one object."""

from __future__ import annotations

from splitlint.audit.records import Action, Audit, Design, FileAudit, ModelUse, Point, Remedy
from splitlint.base.paths import shown_path
from splitlint.output.json import finding_json, json_text, location_json


def render(audit: Audit) -> str:
    return json_text(
        {
            "project": audit.project,
            "verdict": audit.verdict,
            "actions": [_action(action) for action in audit.actions.values()],
            "files": [_file(file, audit) for file in audit.files],
            "files_without_models": [shown_path(path) for path in audit.without_models],
            "errors": audit.errors,
        }
    )


def _action(action: Action) -> dict[str, object]:
    remedy = action.remedy
    return {
        "number": action.number,
        "kind": remedy.kind,
        "action": remedy.action,
        "code": remedy.finding and remedy.finding.code,
        "places": [
            {"reason": place.reason, "location": location_json(place.location)}
            for place in action.places
        ],
        "snippets": [each._asdict() for each in remedy.snippets],
        "designs": action.designs,
        "scores": action.scores,
        "cleared": action.cleared,
    }


def _file(file: FileAudit, audit: Audit) -> dict[str, object]:
    return {
        "path": shown_path(file.path),
        "verdict": file.verdict,
        "not_analysed": [_point(point, audit) for point in file.problems],
        "designs": [_design(design, audit) for design in file.designs],
        "other_uses": [_use(use, audit) for use in file.other_uses],
        "findings": [
            {**finding_json(finding), "standing": standing} for finding, standing in file.findings
        ],
        "blind_spots": [_blind_spot(each.remedy) for each in file.lost_trails if each.remedy],
        "suggested_declarations": [
            {"condition": each.condition, "comment": each.text} for each in file.declarations
        ],
        "graph": {
            "nodes": [
                {**node._asdict(), "points": [_point(point, audit) for point in node.points]}
                for node in file.graph.nodes
            ],
            "edges": [edge._asdict() for edge in file.graph.edges],
        },
    }


def _blind_spot(remedy: Remedy) -> dict[str, object]:
    return {
        "text": remedy.reason,
        "location": remedy.location and location_json(remedy.location),
        "advice": remedy.action,
        "configuration": "".join(each.text for each in remedy.snippets),
    }


def _design(design: Design, audit: Audit) -> dict[str, object]:
    return {
        "number": design.number,
        "title": design.title,
        "verdict": design.verdict,
        "scores": [_use(use, audit) for use in design.uses],
        "answers": {
            answer.question.replace("-", "_"): {
                "verdict": answer.verdict,
                "points": [_point(point, audit) for point in answer.points],
            }
            for answer in design.answers
        },
    }


def _use(use: ModelUse, audit: Audit) -> dict[str, object]:
    return {
        **{key: value for key, value in use._asdict().items() if key != "obstacles"},
        "trained_at": use.trained_at and location_json(use.trained_at),
        "location": location_json(use.location),
        "calls": [location_json(call) for call in use.calls],
        "actions": [action.number for action in audit.actions_for(use)],
    }


def _point(point: Point, audit: Audit) -> dict[str, object]:
    action = audit.action_for(point)
    return {
        "verdict": point.verdict,
        "text": point.text,
        "locations": [location_json(location) for location in point.locations],
        "code": point.code or None,
        "models": point.models,
        "action": action and action.number,
    }
