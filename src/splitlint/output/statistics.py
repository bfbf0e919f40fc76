"""How often each rule fired."""

from __future__ import annotations

from collections import Counter

from splitlint.base.catalog import Rule, all_rules
from splitlint.output.json import json_text
from splitlint.output.report import Report


def render(report: Report) -> str:
    counts = _counts(report)
    digits = max((len(str(count)) for _, count in counts), default=0)
    return "".join(
        f"{count:>{digits}}  {report.paint(rule.code, bold=True)}  {rule.name}\n"
        for rule, count in counts
    )


def render_json(report: Report) -> str:
    return json_text(
        [
            {"code": rule.code, "name": rule.name, "family": rule.family, "count": count}
            for rule, count in _counts(report)
        ]
    )


def _counts(report: Report) -> list[tuple[Rule, int]]:
    counts = Counter(sorted(finding.code for finding in report.findings))
    return [(all_rules()[code], count) for code, count in counts.most_common()]
