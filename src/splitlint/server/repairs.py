"""Verified fixes for one buffer. Runs beside the event loop."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from splitlint.base.findings import Edit, Finding, Fix, Location
from splitlint.config.resolver import Resolver
from splitlint.engine.core import Checker
from splitlint.engine.fixing import fix_document, fix_finding
from splitlint.server.buffers import Buffer
from splitlint.server.positions import Text
from splitlint.server.shifting import hunks_between
from splitlint.sources.document import Document
from splitlint.sources.project import ProjectFiles


class Repairs(NamedTuple):
    each: list[tuple[Finding, Fix]]
    all_safe: list[Edit]


def repairs(
    buffer: Buffer, buffers: Mapping[Path, Buffer], findings: Sequence[Finding], fix_all: bool
) -> Repairs:
    """The fix of each of `findings` that has one, and with `fix_all` every safe fix as one."""
    document = buffer.document
    documents = {path: other.document for path, other in buffers.items()}
    settings = Resolver().settings_for(buffer.path)
    wanted = {(finding.code, finding.location) for finding in findings}
    planned = Checker(ProjectFiles(documents)).check(document, settings).findings if wanted else []
    each = [
        (finding, finding.fix._replace(edits=tuple(_edits(buffer, fixed))))
        for finding in planned
        if finding.fix
        and (finding.code, finding.location) in wanted
        and (fixed := fix_finding(document, finding, settings, documents))
    ]
    if not fix_all:
        return Repairs(each, [])
    return Repairs(each, list(_edits(buffer, fix_document(document, settings, documents).document)))


def _edits(buffer: Buffer, fixed: Document) -> Iterator[Edit]:
    """Small edits that never overlap, so that the cursor, marks and folds stay where they are."""
    for cell in buffer.parts:
        old, new = (Text("\n".join(side.lines(cell))) for side in (buffer.document, fixed))
        for hunk in hunks_between(old, new):
            ends = (*old.line_and_column(hunk.start), *old.line_and_column(hunk.end))
            text = new.source[hunk.new_start : hunk.new_end]
            yield Edit(Location(str(buffer.path), cell, *ends), text)
