"""For programs: every field of every finding, in one object."""

from __future__ import annotations

import json
from collections.abc import Iterable

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding, Fix, Location
from splitlint.base.paths import shown_path
from splitlint.config.settings import LOST_TRAIL, OPEN_QUESTION
from splitlint.output.report import Report


def render(report: Report) -> str:
    def remarks(code: str) -> list[dict[str, object]]:
        """In a strict run they are findings too."""
        found = (*report.remarks, *report.findings)
        return [_remark_json(each) for each in found if each.code == code]

    outer = {
        "files_checked": report.files_checked,
        "coverage": {**score_counts(report), "lost_trails": remarks(LOST_TRAIL)},
        "questions": remarks(OPEN_QUESTION),
        "findings": [],
    }
    return json_with_rows(outer, map(finding_json, report.findings))


def json_with_rows(outer: object, rows: Iterable[object]) -> str:
    """`rows` fill the empty list with which `outer` ends, one a line.

    `indent` would switch to the encoder written in Python, at many times the time and memory.
    """
    before, _, after = json.dumps(outer).rpartition("[]")
    lines = (f"{',' if number else ''}\n  {json.dumps(row)}" for number, row in enumerate(rows))
    return "".join([before, "[", *lines, "\n]", after, "\n"])


def json_text(value: object) -> str:
    """Pure ASCII, so that it survives any terminal's or shell's encoding."""
    return json.dumps(value, indent=2) + "\n"


def finding_json(finding: Finding) -> dict[str, object]:
    rule = all_rules()[finding.code]
    return {
        "code": rule.code,
        "name": rule.name,
        "family": rule.family,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "message": finding.message,
        **location_json(finding.location),
        "related": [
            {"role": item.role, "message": item.message, **location_json(item.location)}
            for item in finding.related
        ],
        "suggestion": finding.suggestion,
        "fix": finding.fix and _fix_json(finding.fix),
        "no_fix": finding.no_fix and finding.no_fix._asdict(),
    }


def score_counts(report: Report) -> dict[str, int]:
    return {"scores": len(report.scores), "followed": sum(report.scores.values())}


def _remark_json(remark: Finding) -> dict[str, object]:
    fields = finding_json(remark)
    for key in ("code", "name", "family", "severity", "confidence", "fix", "no_fix"):
        del fields[key]
    return fields | ({"answers": [e._asdict() for e in remark.answers]} if remark.answers else {})


def location_json(location: Location) -> dict[str, object]:
    return location._asdict() | {"path": shown_path(location.path)}


def _fix_json(fix: Fix) -> dict[str, object]:
    edits = [{"text": edit.text, **location_json(edit.location)} for edit in fix.edits]
    return {"applicability": fix.applicability, "title": fix.title, "edits": edits}
