"""JUnit XML: a suite for each file with findings, and a failed test for each finding."""

from __future__ import annotations

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding
from splitlint.output.report import Report, by_harm, position, story, with_cell
from splitlint.output.text import printable


def render(report: Report) -> str:
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(report.findings, key=by_harm):
        by_path[printable(report.repository_path(finding.location.path))].append(finding)
    root = Element("testsuites", _totals("splitlint", len(report.findings)))
    for path, findings in by_path.items():
        suite = SubElement(root, "testsuite", _totals(path, len(findings)))
        suite.extend([_failed_test(path, finding, report) for finding in findings])
    if not by_path:  # Jenkins and others fail on a report without any test.
        suite = SubElement(root, "testsuite", _totals("splitlint", 0))
        SubElement(suite, "testcase", name="no findings", classname="splitlint")
    indent(root)
    # Character references keep it valid in whatever encoding the output stream has.
    body = tostring(root, encoding="us-ascii").decode("ascii")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _totals(name: str, failures: int) -> dict[str, str]:
    return {"name": name, "tests": str(max(1, failures)), "failures": str(failures), "errors": "0"}


def _failed_test(path: str, finding: Finding, report: Report) -> Element:
    location = finding.location
    test = Element(
        "testcase",
        name=f"{finding.code} {all_rules()[finding.code].name} at {position(location)}",
        classname=path,
        file=path,
        line=str(report.in_file(location).line),
    )
    message = printable(with_cell(finding.message, location))
    SubElement(test, "failure", type=finding.severity, message=message).text = story(finding)
    return test
