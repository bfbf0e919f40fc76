"""Workflow commands, which GitHub Actions shows as annotations."""

from __future__ import annotations

from splitlint.base.catalog import all_rules
from splitlint.base.findings import CONFIDENCES, Finding
from splitlint.output.report import Report, by_harm, story
from splitlint.output.text import printable

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
_LONGEST_MESSAGE = 4096


def render(report: Report) -> str:
    # Worst first: GitHub shows only the first ten of each severity.
    findings = sorted(
        report.findings,
        key=lambda item: (by_harm(item), -CONFIDENCES.index(item.confidence)),
    )
    return "".join(_command(finding, report) for finding in findings)


def _command(finding: Finding, report: Report) -> str:
    span = report.in_file(finding.location)
    properties: dict[str, object] = {
        "title": f"splitlint {finding.code} ({all_rules()[finding.code].name})",
        "file": report.repository_path(span.path),
        "line": span.line,
        "endLine": span.end_line,
    }
    if span.line == span.end_line and finding.location.cell is None:
        properties |= {"col": span.column, "endColumn": span.end_column}
    listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
    message = story(finding)[:_LONGEST_MESSAGE].translate(_MESSAGE_ESCAPES)
    return f"::{finding.severity} {listed}::{message}\n"


def _property(value: object) -> str:
    return printable(str(value).translate(_PROPERTY_ESCAPES))
