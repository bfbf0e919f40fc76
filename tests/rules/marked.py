"""The examples on the rules' pages, whose comments say what splitlint must report.

`# SPL101` asks for one finding of that rule with a location, primary or related, on that line.
A confidence or a severity after the code must match too.
"""

import re
from typing import NamedTuple

MARK = re.compile(r"  # (SPL\d{3})((?: (?:low|medium|high|warning|error))*)$")


class Mark(NamedTuple):
    file: str
    line: int
    code: str
    grades: set[str]

    def accepts(self, finding):
        places = [finding.location, *(related.location for related in finding.related)]
        return (
            finding.code == self.code
            and self.grades <= {finding.confidence, finding.severity}
            and any(p.path == self.file and p.line <= self.line <= p.end_line for p in places)
        )


def take_marks(path, text):
    """The text without its marks, which must not guide the linter, and the marks."""
    lines = text.splitlines()
    marks = [
        Mark(str(path), number, found[1], set(found[2].split()))
        for number, line in enumerate(lines, 1)
        if (found := MARK.search(line))
    ]
    return "".join(f"{MARK.sub('', line)}\n" for line in lines), marks


def mismatches(findings, marks, *, strict=False):
    """Marks with no finding, and findings with no mark. Low ones count if marked or `strict`."""
    left = list(findings)
    problems = []
    for mark in marks:
        shown = [f for f in left if f.confidence != "low" or "low" in mark.grades]
        if match := next(filter(mark.accepts, shown), None):
            left.remove(match)
        else:
            problems.append(f"missed {' '.join([mark.code, *mark.grades])}:{mark.line}")
    return problems + [
        f"extra {f.code} {f.confidence} {f.severity}:{f.location.line} {f.message}"
        for f in left
        if strict or f.confidence != "low"
    ]
