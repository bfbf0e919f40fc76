"""GitLab's Code Quality report."""

from __future__ import annotations

from splitlint.base.findings import Finding
from splitlint.output.json import json_with_rows
from splitlint.output.report import Report, with_cell
from splitlint.output.text import printable

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(report: Report) -> str:
    pairs = report.worst_first()
    return json_with_rows([], (_issue(finding, mark, report) for finding, mark in pairs))


def _issue(finding: Finding, fingerprint: str, report: Report) -> dict[str, object]:
    span = report.in_file(finding.location)
    message = with_cell(finding.message, finding.location)
    return {
        "description": printable(f"{finding.code} {message}. {finding.suggestion}".rstrip()),
        "check_name": finding.code,
        "fingerprint": fingerprint,
        "severity": _SEVERITIES[finding.severity],
        "location": {
            "path": report.repository_path(span.path),
            "lines": {"begin": span.line, "end": span.end_line},
        },
    }
