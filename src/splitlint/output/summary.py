"""The closing line of a run."""

from __future__ import annotations

from collections import Counter

from splitlint.base.findings import SEVERITIES, Finding
from splitlint.output.report import Report
from splitlint.output.text import counted


def summary(report: Report, *, in_baseline: int = 0, unchanged: int = 0) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    found = " and ".join(
        counted(severities[severity], severity)
        for severity in reversed(SEVERITIES)
        if severities[severity]
    )
    if report.files_checked or found:
        line = f"Checked {counted(report.files_checked, 'file')}: {found or 'no findings'}"
    else:
        line = "No Python files or notebooks were checked"
    hidden = ((in_baseline, "in the baseline"), (unchanged, "in unchanged code"))
    if notes := [f"{count:,} {where}" for count, where in hidden if count]:
        line += f" (not shown: {', '.join(notes)})"
    if report.errors:
        line += f". The run is incomplete: {counted(len(report.errors), 'problem')}"
    return f"{line}."


def fix_hint(findings: list[Finding]) -> list[str]:
    """A line on how many findings have a fix, if any has."""
    counts = Counter(finding.fix.applicability for finding in findings if finding.fix)
    safe, unsafe = counts["safe"], counts["unsafe"]
    if not safe:
        return [f"{unsafe:,} can be fixed with --fix --unsafe-fixes."] if unsafe else []
    more = f", and {unsafe:,} more with --unsafe-fixes" if unsafe else ""
    return [f"{safe:,} can be fixed with --fix{more}."]
