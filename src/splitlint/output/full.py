"""For a person: each finding with the lines that show the leak, and what to do."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding, Related
from splitlint.output.report import Report, place
from splitlint.output.snippet import Gutter, Underline, snippet
from splitlint.output.text import counted, printable

SEVERITY_COLORS = {"error": "red", "warning": "yellow"}
_SHOWN_PER_ROLE = 3
_ROLE_NOUNS = {"evaluate": "evaluation", "split": "split", "call": "call"}
_FIX_FLAGS = {"safe": "--fix", "unsafe": "--fix --unsafe-fixes"}


def render(report: Report) -> str:
    return "".join("\n".join(_finding(finding, report)) + "\n\n" for finding in report.findings)


def _finding(finding: Finding, report: Report) -> Iterator[str]:
    paint = report.paint
    color = SEVERITY_COLORS[finding.severity]
    title = paint(f"{finding.severity}[{finding.code}]", fg=color, bold=True)
    message = f"{all_rules()[finding.code].name}: {printable(finding.message)}"
    yield f"{title} {paint(message, bold=True)}"

    related, left_out = _first_of_each_role(finding.related)
    marks = [Underline(finding.location, finding.label, "^", color)]
    marks += [Underline(item.location, item.message, "-", "cyan") for item in related]
    gutter = Gutter(len(str(max(mark.location.end_line for mark in marks))), paint)
    by_source: dict[tuple[str, int | None], list[Underline]] = defaultdict(list)
    for mark in dict.fromkeys(marks):
        by_source[mark.location.path, mark.location.cell].append(mark)
    for group in by_source.values():
        spans = [mark.location for mark in group]
        location = finding.location if finding.location in spans else min(spans)
        arrow = paint("-->", fg="blue", bold=True)
        yield f"{' ' * gutter.digits}{arrow} {printable(place(location))}"
        if lines := list(snippet(report.originals.lines(location), group, gutter)):
            yield from (gutter(), *lines, gutter())
        else:
            yield from (f"{gutter('=')} {printable(mark.label)}" for mark in group if mark.label)
    if left_out:
        yield f"{gutter('=')} and {left_out}"
    if finding.confidence == "low":
        yield f"{gutter('=')} low confidence"
    if finding.suggestion:
        yield f"{paint('help', fg='green', bold=True)}: {printable(_advice(finding))}"
    if finding.no_fix:
        yield from (f"    {printable(line)}" for line in finding.no_fix.example.splitlines())
        yield f"{paint('no fix', bold=True)}: {printable(finding.no_fix.reason)}"


def _first_of_each_role(related: tuple[Related, ...]) -> tuple[list[Related], str]:
    """Gives those to show, and a count of the rest in words."""
    seen: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    shown = []
    for item in related:
        seen[item.role] += 1
        if seen[item.role] <= _SHOWN_PER_ROLE:
            shown.append(item)
        else:
            left_out[_ROLE_NOUNS.get(item.role, "location")] += 1
    return shown, ", ".join(counted(count, f"more {noun}") for noun, count in left_out.items())


def _advice(finding: Finding) -> str:
    """The suggestion as the rest of a line that starts with `help:`."""
    advice = finding.suggestion
    if advice.split()[0].rstrip(",:").istitle():
        advice = advice[0].lower() + advice[1:]
    remedy, stop, rest = advice.partition(". ")
    if not stop:
        remedy = remedy.removesuffix(".")
    if finding.fix:
        remedy += f" ({_FIX_FLAGS[finding.fix.applicability]} does this)"
    return remedy + stop + rest
