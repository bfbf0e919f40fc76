"""One finding a cause, in an order that depends on nothing but the findings."""

from __future__ import annotations

from collections.abc import Iterable

from splitlint.base.findings import CONFIDENCES, SEVERITIES, Finding, Location, Related, RelatedKind
from splitlint.engine.causes import faults_of


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Findings of one rule at one place become the strongest of them, with all their evidence."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for finding in sorted(findings, key=_order):
        # A comment can be at fault in more than one way, and a split can raise two questions.
        aspect = finding.message if finding.code in ("SPL002", "SPL004") else ""
        groups.setdefault((finding.code, finding.location, aspect), []).append(finding)
    return [_merge(group) for group in groups.values()]


def _merge(group: list[Finding]) -> Finding:
    if len(group) == 1:
        return group[0]
    related: dict[tuple[RelatedKind, Location], Related] = {}
    for finding in group:
        for item in finding.related:
            related.setdefault((item.role, item.location), item)
    faults = dict.fromkeys(fault for finding in group for fault in faults_of(finding))
    return group[0]._replace(related=tuple(related.values()), faults=tuple(faults))


def _order(finding: Finding) -> tuple[object, ...]:
    return (
        _place(finding.location),
        finding.code,
        -CONFIDENCES.index(finding.confidence),
        -SEVERITIES.index(finding.severity),
        finding.message,
        [_place(item.location) for item in finding.related],
    )


def _place(location: Location) -> tuple[object, ...]:
    return location.path, location.cell or 0, *location[2:]
