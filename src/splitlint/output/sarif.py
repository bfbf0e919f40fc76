"""SARIF 2.1.0, shaped for GitHub's code scanning."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from urllib.parse import quote

from splitlint import __version__
from splitlint.base.catalog import Rule, all_rules
from splitlint.base.findings import Edit, Finding, Fix, Location, Related
from splitlint.output.json import json_with_rows, score_counts
from splitlint.output.report import Report, with_cell
from splitlint.output.text import printable
from splitlint.sources.document import Document

Json = dict[str, object]

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MESSAGE_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": r"\\"})
_LONGEST_DESCRIPTION = 1024
_LONGEST_FLOW = 1000
_LINKS_IN_MESSAGE = 10
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def render(report: Report) -> str:
    pairs = report.worst_first()
    rules = [_rule(rule) for rule in all_rules().values()]
    problems = [{"level": "error", "message": _message(error)} for error in report.errors]
    notifications = [*problems, *(_notification(each, report) for each in report.remarks)]
    run = {
        "tool": {"driver": {"name": "splitlint", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not problems, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "properties": {"coverage": score_counts(report)},
        "results": [],
    }
    results = (_result(finding, fingerprint, report) for finding, fingerprint in pairs)
    return json_with_rows({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, results)


def _notification(remark: Finding, report: Report) -> Json:
    return {
        "level": "note",
        "message": _message(f"{with_cell(remark.message, remark.location)}: {remark.suggestion}"),
        "locations": [{"physicalLocation": _physical(remark.location, report)}],
        "associatedRule": {"id": remark.code, "index": list(all_rules()).index(remark.code)},
    }


def _rule(rule: Rule) -> Json:
    summary = {"text": rule.summary()[:_LONGEST_DESCRIPTION]}
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": {"text": rule.page(), "markdown": rule.page()},
        "properties": {"tags": [rule.family]},
    }


def _result(finding: Finding, fingerprint: str, report: Report) -> Json:
    text = with_cell(finding.message, finding.location)
    # GitHub shows a related location only where the message links to it.
    links = ", ".join(
        f"[{_escaped(with_cell(item.message, item.location))}]({number})"
        for number, item in enumerate(finding.related[:_LINKS_IN_MESSAGE], 1)
    )
    sentences = (_escaped(f"{text}."), _escaped(finding.suggestion), links and f"See: {links}.")
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": list(all_rules()).index(finding.code),
        "level": finding.severity,
        "message": {"text": " ".join(filter(None, sentences))},
        "locations": [{"physicalLocation": _physical(finding.location, report)}],
        # Not `primaryLocationLineHash`, which GitHub's uploader insists on computing itself.
        "partialFingerprints": {"splitlint/v1": fingerprint},
        "properties": {"confidence": finding.confidence},
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": number, **_step(item, report)} for number, item in enumerate(finding.related, 1)
        ]
        steps = [{"location": _step(item, report)} for item in _flow(finding)[:_LONGEST_FLOW]]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    if finding.fix and finding.fix.edits:
        result["fixes"] = [_fix(finding.fix, report)]
    return result


def _flow(finding: Finding) -> list[Related]:
    """What leads to the cause, the cause, and then what it spoils."""
    cause = Related("evidence", finding.label or finding.message, finding.location)
    leading = [item for item in finding.related if item.role in ("evidence", "call")]
    following = [item for item in finding.related if item.role not in ("evidence", "call")]
    return [*leading, cause, *sorted(following, key=lambda item: item.role == "evaluate")]


def _step(item: Related, report: Report) -> Json:
    return {
        "physicalLocation": _physical(item.location, report),
        "message": _message(with_cell(item.message, item.location)),
    }


def _physical(location: Location, report: Report) -> Json:
    region = _region(*report.in_file(location)[2:])
    if location.cell is not None:
        del region["endColumn"]  # Which then means the end of the line.
    return {"artifactLocation": _artifact(location.path, report), "region": region}


def _artifact(path: str, report: Report) -> Json:
    return {"uri": quote(os.fsencode(report.repository_path(path)))}


def _region(line: int, column: int, end_line: int, end_column: int) -> Json:
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}


def _fix(fix: Fix, report: Report) -> Json:
    changes = []
    for path in dict.fromkeys(edit.location.path for edit in fix.edits):
        document = report.originals.document(path)
        edits = [edit for edit in fix.edits if edit.location.path == path]
        replace = _notebook_replacements if document.is_notebook else _script_replacements
        replacements = list(replace(document, edits))
        changes.append({"artifactLocation": _artifact(path, report), "replacements": replacements})
    return {
        "description": _message(fix.title),
        "artifactChanges": changes,
        "properties": {"applicability": fix.applicability},
    }


def _script_replacements(document: Document, edits: Sequence[Edit]) -> Iterator[Json]:
    newline = "\r\n" if b"\r\n" in document.apply([]) else "\n"
    for location, text in sorted(edits, key=lambda edit: edit.location[2:]):
        yield _replacement(_region(*location[2:]), re.sub(r"\r?\n", newline, text))


def _notebook_replacements(document: Document, edits: Sequence[Edit]) -> Iterator[Json]:
    """The lines of JSON that the edits change, as one replacement."""
    before, after = (_LINE.findall(document.apply(e).decode("utf-8-sig")) for e in ([], edits))
    start = _common_length(before, after)
    end = _common_length(before[start:][::-1], after[start:][::-1])
    last = (len(before) - end + 1, 1) if end else (len(before), len(before[-1].rstrip("\r\n")) + 1)
    text = "".join(after[start : len(after) - end])
    yield _replacement(_region(start + 1, 1, *last), text if end else text.rstrip("\r\n"))


def _common_length(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _replacement(region: Json, text: str) -> Json:
    return {"deletedRegion": region, "insertedContent": {"text": text}}


def _message(text: str) -> Json:
    return {"text": _escaped(text)}


def _escaped(text: str) -> str:
    """Braces would be taken for placeholders, and brackets for links."""
    return printable(text).translate(_MESSAGE_ESCAPES)
