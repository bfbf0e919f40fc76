"""Gives a table that is read the columns and ids that its stub lists."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from splitlint.base.paths import absolute_path
from splitlint.domain.events import FileRead
from splitlint.domain.evidence import EntitySign, Evidence
from splitlint.domain.table import Data
from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.values import constant, text_of
from splitlint.libraries.context import Invocation
from splitlint.libraries.specs.roles import Trait
from splitlint.libraries.tables.column_names import mention

_SKIPPING = ("skiprows", "skip_rows", "header")


def note_file(invocation: Invocation, data: Data, path: str) -> None:
    """Records that a file is read, and applies its stub."""
    context, site, source = invocation.context, invocation.site, data.rows.pieces[0].source
    reads = context.machine.trace.files_read
    if not path or source in reads or invocation.has(Trait.ARRAY):
        return
    folders = (context.machine.script.parent, site.file.path.parent)
    encoding = text_of(invocation.given("encoding")) or ""
    counts = (constant(invocation.call.kwargs.get(name)) for name in _SKIPPING)
    skipped = sum(count for count in counts if type(count) is int and count > 0)
    header = skipped if _takes_header(invocation) else None
    read = reads[source] = FileRead(path, folders, encoding, header)
    stubs = {stub.path: stub for stub in context.stubs}
    if stubs and header is not None and (file := file_meant(read, stubs)):
        stub = source.stub = stubs[file]
        mention(data, list(stub.columns), site)
        for name in stub.repeats:
            reason = f"`{name}` has several rows each in {file.name}"
            source.entities.append(Evidence(EntitySign.REPEATS_IN_STUB, site, reason, name))


def _takes_header(invocation: Invocation) -> bool:
    """Whether the columns have the names that the file gives them."""
    if invocation.given("names") or invocation.given("new_columns"):
        return False
    options = invocation.call.kwargs
    header = constant(options.get("header", options.get("has_header")), 0)
    return header is not None and header is not False


def file_meant(read: FileRead, files: Iterable[Path]) -> Path | None:
    """The one of `files` that the path names, from the script's folder or from one above it."""
    path = read.path.replace("\\\\", "/").replace("\\", "/")
    *folders, name = path.split("/")
    named = {file for file in files if file.name == name}
    starts = [start for folder in read.folders for start in (folder, *folder.parents)]
    if GAP not in path:
        exact = next((f for e in starts if (f := absolute_path(e / path)) in named), None)
        if exact or not is_placed_elsewhere(path):
            return exact
        folders = folders[-1:]  # `/opt/app/data/claims.csv`: the project, in a container.
    # `DATA / "raw" / "claims.csv"`: only the end is known.
    end = [name]
    while folders and GAP not in folders[-1] and folders[-1] not in ("", ".", ".."):
        end.insert(0, folders.pop())
    return _nearest([file for file in named if list(file.parts[-len(end) :]) == end], starts)


def is_placed_elsewhere(path: str) -> bool:
    """Whether it starts from a folder that is unknown, or that differs between machines."""
    return GAP in path or bool(re.match(r"[/\\~]|[A-Za-z]:", path))


def _nearest(files: list[Path], starts: Sequence[Path]) -> Path | None:
    below = ([file for file in files if file.is_relative_to(start)] for start in starts)
    nearest = next(filter(None, below), [])
    return nearest[0] if len(nearest) == 1 else None
