"""Tables that one part of a project writes to a file, and another reads."""

from __future__ import annotations

from splitlint.flow import words
from splitlint.flow.sites import Site
from splitlint.flow.values import (
    GAP,
    NONE,
    Dict,
    Table,
    Value,
    settled,
    text_of,
)
from splitlint.libraries.context import Context, Invocation, handles

_MOST_WRITERS = 4
_WEIGHTS = (".pth", ".ckpt", ".h5", ".hdf5", ".keras")  # Not worth running their writer for.


@handles("write")
def write(invocation: Invocation) -> Value:
    path = text_of(invocation.given("path"))
    value = invocation.given("value") or invocation.receiver
    if invocation.has("named-members"):
        members = invocation.call.kwargs.items()
        value = Dict({name: _snapshot(member) for name, member in members})
    if isinstance(value, Table):
        invocation.context.machine.trace.saved_parts.update(value.content.rows.parts)
    if path is not None and value is not None:
        entry = (invocation.site, path, _snapshot(value))
        invocation.context.written.setdefault(_base_name(path), []).append(entry)
    return NONE


def _snapshot(value: Value) -> Value:
    value = settled(value)
    return Table(value.content._replace(by=None)) if isinstance(value, Table) else value


def _base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".npy").removesuffix(".npz")


def handed_over(context: Context, path: str) -> Value | None:
    """What was written to `path`: by this program, or by the one place in the project that does."""
    name, machine = _base_name(path), context.machine
    if GAP in name and not name.replace(GAP, "").partition(".")[0]:
        return None
    own = [value for _, where, value in context.written.get(name, ()) if _agree(where, path)]
    if own or GAP in name or name.endswith(_WEIGHTS):
        return own[-1] if own else None
    reader = machine.frame.file.path
    context.scripts_run.add(reader)
    candidates = machine.workspace.writers_of(path.replace("\\", "/").rpartition("/")[2], reader)
    if not candidates and words.purpose(name):  # A writer may build it, as in f"{part}.csv".
        candidates = machine.workspace.writers_of("}." + path.rpartition(".")[2], reader)
        candidates = candidates if len(candidates) == 1 else []
    for candidate in candidates if len(candidates) <= _MOST_WRITERS else ():
        if candidate not in context.scripts_run and (file := machine.workspace.parsed(candidate)):
            context.scripts_run.add(candidate)
            # The writer's own models are for a check of the writer to report on.
            events, machine.trace.events = machine.trace.events, []
            stack, machine.stack = machine.stack, []
            machine.run_script(file)
            machine.trace.events, machine.stack = events, stack
    writes = [
        entry
        for entry in context.written.get(name, ())
        if _agree(_from_its_folder(*entry[:2]), path)
    ]
    if len({site.node for site, _, _ in writes}) == 1:
        return writes[-1][2]
    context.written.pop(name, None)
    return None


def _from_its_folder(writer: Site, path: str) -> str:
    """A script that writes a bare name most likely runs where it stands."""
    return path if "/" in path else f"{writer.file.path.parent.name}/{path}"


def _agree(first: str, second: str) -> bool:
    """Whether two paths may be one file, given that each may be relative to another folder."""
    a, b = (path.replace("\\", "/").split("/")[-2::-1] for path in (first, second))
    return not a or not b or a[0] == b[0] or any(GAP in p or p in (".", "..") for p in (a[0], b[0]))
