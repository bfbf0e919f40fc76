"""Verified fixes for one buffer. Runs beside the event loop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from splitlint.base.findings import Edit, Finding, Fix, Location
from splitlint.config.resolver import Resolver
from splitlint.engine.core import Checker
from splitlint.engine.fixing import fix_document
from splitlint.server.buffers import Buffer
from splitlint.server.positions import IndexedText
from splitlint.server.shifting import hunks_between
from splitlint.sources.document import Document


class Repairs(NamedTuple):
    each: list[tuple[Finding, Fix]]
    all_safe: list[Edit]


def repairs(
    buffer: Buffer, checker: Checker, findings: Sequence[Finding], shown: Sequence[Finding]
) -> Repairs:
    """The fix of each of `findings` that has one, and the safe fixes of `shown` as one."""
    settings = Resolver().settings_for(buffer.path)
    fix = partial(fix_document, buffer.document, settings, checker=checker)
    each = []
    for wanted in findings:
        is_wanted = partial(_is_same, wanted)
        document, fixed, _ = fix(unsafe=True, only=is_wanted, follows_up=False)
        for finding in filter(is_wanted, fixed):
            if finding.fix:
                each.append((finding, finding.fix._replace(edits=tuple(_edits(buffer, document)))))
    if not shown:
        return Repairs(each, [])
    everything = fix(only=lambda finding: any(_is_same(finding, other) for other in shown))
    return Repairs(each, list(_edits(buffer, everything.document)))


def _is_same(a: Finding, b: Finding) -> bool:
    return (a.code, a.location) == (b.code, b.location)


def _edits(buffer: Buffer, fixed: Document) -> Iterator[Edit]:
    """Small edits that never overlap, so that the cursor, marks and folds stay where they are."""
    for cell in buffer.parts:
        old, new = (IndexedText("\n".join(side.lines(cell))) for side in (buffer.document, fixed))
        for hunk in hunks_between(old, new):
            ends = (*old.line_and_column(hunk.start), *old.line_and_column(hunk.end))
            text = new.source[hunk.new_start : hunk.new_end]
            yield Edit(Location(str(buffer.path), cell, *ends), text)
