"""The closing line of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from heapq import nlargest
from pathlib import Path

from splitlint.base.findings import SEVERITIES, Finding
from splitlint.base.paths import shown_path
from splitlint.engine.run import RunResult
from splitlint.output.report import Report
from splitlint.output.text import counted

_SLOWEST_NAMED = 5
_LEAST_SECONDS = 0.005


def summary(report: Report, run: RunResult, *, in_baseline: int = 0, unchanged: int = 0) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    found = " and ".join(
        counted(severities[severity], severity)
        for severity in reversed(SEVERITIES)
        if severities[severity]
    )
    if report.files_checked or run.dependants_checked or found:
        checked = counted(report.files_checked, "file")
        if run.dependants_checked:
            users = counted(run.dependants_checked, "dependent file")
            checked = f"{checked} and {users}" if report.files_checked else users
        is_idle = not (run.has_modelling_code or in_baseline or unchanged or report.errors)
        nothing = "no modelling code was found" if is_idle else "no findings"
        line = f"Checked {checked}: {found or nothing}"
    else:
        line = "No Python files or notebooks were checked"
    hidden = ((in_baseline, "in the baseline"), (unchanged, "in unchanged code"))
    if notes := [f"{count:,} {where}" for count, where in hidden if count]:
        line += f" (not shown: {', '.join(notes)})"
    if report.errors:
        line += f". The run is incomplete: {counted(len(report.errors), 'problem')}"
    return f"{line}."


def slowest_files(seconds: Iterable[tuple[Path, float]]) -> list[str]:
    slowest = nlargest(_SLOWEST_NAMED, seconds, key=lambda pair: pair[1])
    rows = [f"{t:7.2f} s  {shown_path(path)}" for path, t in slowest if t >= _LEAST_SECONDS]
    return ["Slowest files, in CPU time:", *rows] if rows else []


def fix_hint(findings: list[Finding]) -> list[str]:
    """A line on how many findings have a fix, if any has."""
    counts = Counter(finding.fix.applicability for finding in findings if finding.fix)
    safe, unsafe = counts["safe"], counts["unsafe"]
    if not safe:
        return [f"{unsafe:,} can be fixed with --fix --unsafe-fixes."] if unsafe else []
    more = f", and {unsafe:,} more with --unsafe-fixes" if unsafe else ""
    return [f"{safe:,} can be fixed with --fix{more}."]
