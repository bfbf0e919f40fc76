"""Applies `ignore` comments, finds the stale ones, and writes new ones."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Edit, Finding, Location
from splitlint.engine.causes import faults_of
from splitlint.engine.directives import Directive, cell_layouts, directives_in, is_query
from splitlint.sources.document import Document

# A comment may stand at the cause of a finding, but not at each evaluation that it spoils.
_CAUSE_ROLES = ("split", "learn", "select")

# One rule name in one comment.
Entry = tuple[Directive, str]


class Suppressions:
    """The `ignore` comments of one file."""

    def __init__(self, directives: list[Directive]) -> None:
        self.entries: list[Entry] = []
        self._index: dict[tuple[str, int | None, int], list[Entry]] = {}
        for directive in directives:
            if directive.kind not in ("ignore", "ignore-file"):
                continue
            for name in directive.names:
                self.entries.append((directive, name))
                for code in codes_named(name):
                    for cell, line in _lines_covered(directive):
                        self._index.setdefault((code, cell, line), []).append((directive, name))

    def covering(self, code: str, place: Location) -> list[Entry]:
        whole_file = self._index.get((code, None, 0), [])
        return whole_file + self._index.get((code, place.cell, place.line), [])


def _lines_covered(directive: Directive) -> list[tuple[int | None, int]]:
    """Line 0 stands for the whole file."""
    if directive.kind == "ignore-file":
        return [(None, 0)]
    if (statement := directive.statement) is None:
        return []
    return [(statement.cell, line) for line in range(statement.line, statement.end_line + 1)]


def codes_named(name: str) -> list[str]:
    """The rules that a code, a code prefix, a rule name or a family stands for."""
    code, word = name.upper(), name.lower()
    return [
        rule.code
        for rule in all_rules().values()
        if (code.startswith("SPL") and rule.code.startswith(code))
        or word in (rule.name, rule.family)
    ]


def suppressible_at(finding: Finding) -> list[tuple[str, Location]]:
    """Each code that a comment may name to hide the finding, with a place where it may stand."""
    faults = faults_of(finding)
    places = [related.location for related in finding.related if related.role in _CAUSE_ROLES]
    return [(fault.code, place) for fault in faults for place in (fault.location, *places)]


def malformed(directives: list[Directive], *, require_reasons: bool = False) -> Iterator[Finding]:
    """Comments that can never suppress anything, or that lack a required reason."""
    for directive in directives:
        if directive.kind == "unknown":
            yield _unused(
                directive,
                f"`{directive.word}` is not read as a directive here",
                "Write `splitlint:`, then `ignore[CODE]`, `ignore-file[CODE]` or `task KEY=...`.",
            )
        elif directive.kind != "task" and not directive.names:
            yield _unused(
                directive,
                f"`{directive.word}` names no rule, so it suppresses nothing",
                f"Name the rule, as in `# splitlint: {directive.kind}[SPL101] -- reason`.",
            )
        elif directive.kind != "task" and (
            unknown := [name for name in directive.names if not codes_named(name)]
        ):
            yield _unused(
                directive,
                f"no rule is called {_listed(unknown)}",
                "Use a code or a name that `splitlint rule` lists.",
            )
        elif directive.kind != "task" and require_reasons and not directive.reason:
            yield _unused(
                directive,
                "this comment gives no reason, which `require-reasons` asks for",
                "Say why the finding is no fault, after the rule: `-- reason`.",
            )._replace(label="has no reason")


def stale(entries: Iterable[Entry]) -> Iterator[Finding]:
    """One finding for each comment among these entries, which suppress nothing."""
    by_comment: dict[Directive, list[str]] = {}
    for directive, name in entries:
        by_comment.setdefault(directive, []).append(name)
    for directive, names in by_comment.items():
        whole = len(names) == len(directive.names)
        yield _unused(
            directive,
            f"there is no {_listed(names)} finding for this comment to suppress",
            "Remove the comment." if whole else f"Remove {_listed(names)} from the comment.",
        )


def _listed(names: list[str]) -> str:
    return " or ".join(f"`{name}`" for name in names)


def _unused(directive: Directive, message: str, suggestion: str) -> Finding:
    label = "has no effect"
    return Finding("SPL002", "warning", "high", message, directive.location, label, (), suggestion)


def add_ignore(document: Document, findings: Iterable[Finding]) -> list[Edit]:
    """Edits that suppress those of `findings` that lie in `document`."""
    statements = _statements(document)
    codes: dict[Location, set[str]] = {}
    for finding in findings:
        place = finding.location
        if place.path == str(document.path) and all_rules()[finding.code].can_be_adopted:
            index = bisect_right(statements, _line_of(place), key=_line_of) - 1
            if index >= 0:
                # Statements unpacked from one line of an exported notebook share a comment.
                last = statements[index]
                codes.setdefault(last._replace(column=1, end_column=1), set()).add(finding.code)
    existing = {
        _line_of(directive.statement): directive
        for directive in directives_in(document)
        if directive.word.lower() == "ignore" and directive.names and directive.statement
    }
    return [
        _ignoring(document, statement, sorted(own), existing.get(_line_of(statement)))
        for statement, own in codes.items()
    ]


def declare_task(document: Document, place: Location, declaration: str) -> list[Edit]:
    """The edit that writes a `task` comment above the statement at `place`."""
    statements = _statements(document)
    index = bisect_right(statements, _line_of(place), key=_line_of) - 1
    if index < 0 or not declaration.isprintable():
        return []
    cell, line = statements[index].cell, statements[index].line
    text = document.line(cell, line)
    indent = text[: len(text) - len(text.lstrip())]
    start = Location(place.path, cell, line, 1, line, 1)
    return [Edit(start, f"{indent}{_comment_mark(document)} splitlint: task {declaration}\n")]


def _comment_mark(document: Document) -> str:
    return "--" if is_query(document) else "#"


def _statements(document: Document) -> list[Location]:
    if is_query(document):  # There a comment covers one line.
        return [document.locate(*each.span()) for each in re.finditer(".+", document.text)]
    return [
        document.locate(offset + start, offset + end)
        for offset, _, cell in cell_layouts(document)
        for start, end in cell.statements
    ]


def _line_of(place: Location) -> tuple[int, int]:
    return place.cell or 0, place.line


def _ignoring(
    document: Document, statement: Location, codes: list[str], existing: Directive | None
) -> Edit:
    if existing:
        bracket = existing.location.end_column - 1
        place = existing.location._replace(column=bracket, end_column=bracket)
        return Edit(place, "".join(f", {code}" for code in codes))
    # Only a statement's last line surely ends outside a string, and without a backslash.
    line = statement.end_line
    text = document.line(statement.cell, line)
    place = statement._replace(line=line, column=len(text.rstrip()) + 1, end_column=len(text) + 1)
    return Edit(place, f"  {_comment_mark(document)} splitlint: ignore[{', '.join(codes)}]")
