"""Verified fixes for one buffer. Runs beside the event loop."""

from __future__ import annotations

import asyncio
import gc
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from splitlint.base.findings import Edit, Finding, Fix, Location
from splitlint.config.resolver import Resolver
from splitlint.engine.core import Checker
from splitlint.engine.fixing import Group, fix_group
from splitlint.engine.merging import merged
from splitlint.engine.pool import Failure, attempt
from splitlint.engine.stack import on_deep_stack
from splitlint.server.buffers import Buffer
from splitlint.server.positions import IndexedText
from splitlint.server.session import Session
from splitlint.server.shifting import hunks_between
from splitlint.sources.document import Document

_Result = TypeVar("_Result")
# A request that is cancelled, or overtaken by an edit, while it waits its turn costs nothing.
_one_thread = ThreadPoolExecutor(1)


class Repairs(NamedTuple):
    each: list[tuple[Finding, Fix]]
    all_safe: list[Edit]


class Mender(NamedTuple):
    buffer: Buffer
    checker: Checker
    finders: Sequence[Path]  # A helper's leak shows only in the checks of its callers.

    def repairs(self, findings: Sequence[Finding], shown: Sequence[Finding]) -> Repairs:
        """The fix of each of `findings` that has one, and the safe fixes of `shown` as one."""
        group, each = self._group(), []
        for wanted in findings:
            is_wanted = partial(_is_same, wanted)
            documents, fixed, _ = fix_group(group, unsafe=True, only=is_wanted, follows_up=False)
            for finding in filter(is_wanted, fixed):
                if finding.fix:
                    each.append((finding, finding.fix._replace(edits=self._edits(documents))))
        if not shown:
            return Repairs(each, [])
        everything = fix_group(
            group, unsafe=False, only=lambda finding: any(_is_same(finding, e) for e in shown)
        )
        return Repairs(each, list(self._edits(everything.documents)))

    def planned(self, findings: Sequence[Finding]) -> list[Finding]:
        """These findings, each with its fix or with the reason why it has none."""
        settings_for, document = Resolver().settings_for, self.checker.files.document
        checks = (self.checker.check(document(path), settings_for(path)) for path in self.finders)
        found = merged(finding for each in checks for finding in each.findings)
        return [each for each in found if any(_is_same(each, other) for other in findings)]

    def _group(self) -> Group:
        path, settings_for = self.buffer.path, Resolver().settings_for
        importers = self.checker.inquiry(settings_for(path)).importers_of(path)
        checked = [(each, settings_for(each)) for each in sorted({path, *self.finders, *importers})]
        return Group(checked, {path: self.buffer.document}, self.checker)

    def _edits(self, changed: Mapping[Path, Document]) -> tuple[Edit, ...]:
        return tuple(_edits(self.buffer, changed.get(self.buffer.path, self.buffer.document)))


async def with_mender(
    session: Session, buffer: Buffer, work: Callable[[Mender], _Result]
) -> _Result | None:
    """None if an edit has overtaken the work, or if it failed."""
    buffers, finders = session.buffers, session.board.finders_of(buffer.path)

    def run() -> _Result | None:
        if buffers is not session.buffers:
            return None
        return work(Mender(buffer, session.analyst.planner(buffers), finders))

    found = await asyncio.get_running_loop().run_in_executor(
        _one_thread, attempt, on_deep_stack, run
    )
    gc.collect(1)
    if isinstance(found, Failure):
        logging.getLogger(__name__).error("no fixes for %s: %s", buffer.path, found.message)
        return None
    return found if buffers is session.buffers else None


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
