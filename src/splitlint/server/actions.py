"""Code actions. They come from the present text, since the client's diagnostics may be stale."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from lsprotocol import types

from splitlint.base.findings import Edit
from splitlint.engine.remarks import is_remark
from splitlint.engine.suppression import add_ignore, declare_task
from splitlint.output.text import printable
from splitlint.server.diagnostics import diagnostic
from splitlint.server.edits import workspace_edit
from splitlint.server.repairs import Repairs, with_mender
from splitlint.server.session import Session
from splitlint.server.view import SelectedText, View

_QUICK_FIX = "quickfix"
_FIX_ALL = "source.fixAll.splitlint"
# On save, VS Code asks every cell for `source.fixAll` at once, but the notebook for this once.
_FIX_NOTEBOOK = f"notebook.{_FIX_ALL}"
KINDS = (_QUICK_FIX, _FIX_ALL, _FIX_NOTEBOOK)


async def code_actions(
    selection: SelectedText, context: types.CodeActionContext, session: Session, view: View
) -> list[types.CodeAction]:
    buffer, only = selection.buffer, context.only
    findings = session.board.current_in(buffer.path)
    touched = selection.whole_lines().touched(findings) if _is_asked(_QUICK_FIX, only) else []
    leaks = [each for each in findings if not is_remark(each)]
    fix_all_kind = _FIX_NOTEBOOK if buffer.document.is_notebook else _FIX_ALL
    # Some clients ask at every move of the cursor, and fixing everything takes several checks.
    is_menu = context.trigger_kind != types.CodeActionTriggerKind.Automatic and bool(touched)
    fix_all = _is_asked(fix_all_kind, only) if only else is_menu and len(leaks) > 1
    if not findings or not (touched or fix_all):
        return []
    everything = leaks if fix_all else []
    found = await with_mender(session, buffer, lambda mender: mender.repairs(touched, everything))
    if view.buffers is not session.buffers:
        return []
    found = found or Repairs([], [])
    actions = []

    def offer(title: str, edits: Iterable[Edit], kind: str = _QUICK_FIX, **fields: Any) -> None:
        if edit := workspace_edit(edits, view):
            actions.append(types.CodeAction(printable(title), kind, edit=edit, **fields))

    for finding, fix in found.each:
        is_safe = fix.applicability == "safe"
        title = f"{finding.code}: {fix.title}{'' if is_safe else ' (unsafe)'}"
        shown = [diagnostic(finding, buffer, view)]
        offer(title, fix.edits, diagnostics=shown, is_preferred=is_safe)
    for finding in touched:
        document, shown = view.document(finding.location), [diagnostic(finding, buffer, view)]
        for answer in finding.answers:
            edits = declare_task(document, finding.location, answer.declaration)
            offer(f"{finding.code}: {answer.text}", edits, diagnostics=shown)
        edits = add_ignore(document, [finding])
        offer(f"{finding.code}: ignore for this statement", edits, diagnostics=shown)
    offer("splitlint: apply all safe fixes", found.all_safe, fix_all_kind)
    return actions


def _is_asked(kind: str, only: Sequence[str] | None) -> bool:
    """A kind also stands for those that extend it after a dot."""
    # Not an f-string, in which a member of `CodeActionKind` would give its name.
    return not only or any(f"{kind}.".startswith(asked + ".") for asked in only)
