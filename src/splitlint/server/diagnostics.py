"""Findings as the protocol's diagnostics."""

from __future__ import annotations

from collections.abc import Callable, Container
from pathlib import Path

from lsprotocol import types

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding, Location, Related
from splitlint.base.knowledge import KNOWLEDGE
from splitlint.engine.remarks import is_remark
from splitlint.output.text import printable
from splitlint.server.board import Board, anchor
from splitlint.server.buffers import Buffer
from splitlint.server.view import View

_SEVERITIES = {"warning": types.DiagnosticSeverity.Warning, "error": types.DiagnosticSeverity.Error}
_CAPABILITY = "text_document.publish_diagnostics"
_MOST_STEPS_IN_MESSAGE = 5


class Publisher:
    """Each notification replaces the last for its URI, so only what differs is sent."""

    def __init__(self, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._send = send
        self._sent: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}

    def publish(self, board: Board, view: View, unchecked: Container[Path]) -> None:
        """Buffers that await a check stay as they are: a version that is sent was checked."""
        present: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        for path, buffer in view.buffers.items():
            if path in unchecked:
                present.update(
                    {uri: self._sent[uri] for uri in buffer.cell_of if uri in self._sent}
                )
            elif board.knows(path):
                present.update({part.uri: (part.version, []) for part in buffer.parts.values()})
                for finding in board.shown_in(path):
                    if part := buffer.parts.get(anchor(finding, buffer).cell):
                        present[part.uri][1].append(diagnostic(finding, buffer, view))
        for uri in self._sent.keys() - present.keys():
            self._send(types.PublishDiagnosticsParams(uri, []))
        for uri, (version, diagnostics) in present.items():
            if self._sent.get(uri) != (version, diagnostics):
                self._send(types.PublishDiagnosticsParams(uri, diagnostics, version))
        self._sent = present


def diagnostic(finding: Finding, buffer: Buffer, view: View) -> types.Diagnostic:
    place = anchor(finding, buffer)
    steps = [item for item in finding.related if item.location != place]
    headline = finding.message
    if place != finding.location:
        headline += f" ({_where(finding.location, place)})"
        steps.insert(0, Related("evidence", finding.label, finding.location))
    lines = [headline, finding.suggestion]
    related = None
    if view.capability(f"{_CAPABILITY}.related_information"):
        related = [
            types.DiagnosticRelatedInformation(view.location(location), printable(message))
            for _, message, location in steps
        ]
    else:
        first = steps[:_MOST_STEPS_IN_MESSAGE]
        lines += (f"{_where(location, place)}: {message}" for _, message, location in first)
    has_links = view.capability(f"{_CAPABILITY}.code_description_support")
    page = KNOWLEDGE / f"{finding.code}-{all_rules()[finding.code].name}.md"
    return types.Diagnostic(
        range=view.location(place).range,
        message="\n".join(map(printable, filter(None, lines))),
        severity=_severity(finding),
        code=finding.code,
        code_description=types.CodeDescription(page.as_uri()) if has_links else None,
        source="splitlint",
        related_information=related,
    )


def _severity(finding: Finding) -> types.DiagnosticSeverity:
    """A lost trail or an open question is low, and a mere hint, unless the settings are strict."""
    is_hint = is_remark(finding) and finding.confidence == "low"
    return types.DiagnosticSeverity.Hint if is_hint else _SEVERITIES[finding.severity]


def _where(place: Location, seen_from: Location) -> str:
    file = "" if place.path == seen_from.path else f"{Path(place.path).name}, "
    cell = "" if place.cell is None else f"cell {place.cell}, "
    return f"{file}{cell}line {place.line}"
