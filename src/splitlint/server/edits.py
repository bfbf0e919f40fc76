"""Our edits as a workspace edit, which the editor applies."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from splitlint.base.findings import Edit
from splitlint.server.view import View


def workspace_edit(edits: Iterable[Edit], view: View) -> types.WorkspaceEdit | None:
    """None if there is nothing to edit, or if an edit is in a notebook that is not open."""
    changes: dict[str, list[types.TextEdit]] = {}
    versions: dict[str, int | None] = {}
    for place, text in edits:
        buffer = view.buffers.get(Path(place.path))
        part = buffer.parts.get(place.cell) if buffer else None
        if part is None and place.cell is not None:
            return None
        target = view.location(place)
        if part and part.text.lines[0].endswith("\r\n"):
            text = text.replace("\n", "\r\n")
        changes.setdefault(target.uri, []).append(types.TextEdit(target.range, text))
        versions[target.uri] = part.version if part else None
    if not changes:
        return None
    if not view.capability("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(changes=changes)
    # With a version, the editor refuses an edit that was made for older text.
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(uri, versions[uri]), own
            )
            for uri, own in changes.items()
        ]
    )
