"""One line a finding, always `path:line:column: severity CODE message`, for editors to parse."""

from __future__ import annotations

from splitlint.base.findings import Finding
from splitlint.base.paths import shown_path
from splitlint.output.full import SEVERITY_COLORS
from splitlint.output.report import Report, with_cell
from splitlint.output.text import printable


def render(report: Report) -> str:
    return "".join(_line(finding, report) for finding in report.findings)


def _line(finding: Finding, report: Report) -> str:
    span = report.in_file(finding.location)
    path = printable(shown_path(span.path))
    if path.lstrip().startswith("::"):  # GitHub's runner would take the line for a command.
        path = f"./{path}"
    title = f"{finding.severity} {finding.code}"
    return (
        f"{report.paint(path, bold=True)}:{span.line}:{span.column}: "
        f"{report.paint(title, fg=SEVERITY_COLORS[finding.severity], bold=True)} "
        f"{printable(with_cell(finding.message, finding.location))}\n"
    )
