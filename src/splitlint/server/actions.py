"""Code actions. They come from the present text, since the client's diagnostics may be stale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from splitlint.base.findings import Finding
from splitlint.engine.suppression import add_ignore
from splitlint.server.diagnostics import diagnostic
from splitlint.server.edits import workspace_edit
from splitlint.server.view import Selection, View

KINDS = (types.CodeActionKind.QuickFix,)


def code_actions(
    selection: Selection, findings: list[Finding], only: Sequence[str] | None, view: View
) -> Iterator[types.CodeAction]:
    for finding in selection.whole_lines().touched(findings):
        shown = [diagnostic(finding, selection.buffer, view)]
        if edit := workspace_edit(add_ignore(view.document(finding.location), [finding]), view):
            title = f"Ignore {finding.code} for this statement"
            yield types.CodeAction(title, types.CodeActionKind.QuickFix, shown, edit=edit)
