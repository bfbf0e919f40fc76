"""Tables that one part of a project writes to a file, and another reads."""

from __future__ import annotations

from pathlib import Path

from splitlint.domain.sites import Site
from splitlint.domain.text_patterns import GAP
from splitlint.hints import words
from splitlint.interpreter.values import NONE, Dict, Table, Value, settled, text_of
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.specs.roles import Role, Trait

_MOST_WRITERS = 4
# Scripts that prepare data take far fewer. Chains of trainings that pass on predictions take more.
_MOST_STEPS_OF_WRITERS = 30_000
_WEIGHTS = (".pth", ".ckpt", ".h5", ".hdf5", ".keras")  # Not worth running their writer for.


@handles(Role.WRITE)
def write(invocation: Invocation) -> Value:
    path = text_of(invocation.given("path"))
    value = invocation.given("value") or invocation.receiver
    if invocation.has(Trait.NAMED_MEMBERS):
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
    name = _base_name(path)
    is_placeholder = name.startswith("<")  # Such as "<your path>", which stands for any file.
    if is_placeholder or (GAP in name and not name.replace(GAP, "").partition(".")[0]):
        return None
    own = [value for _, where, value in context.written.get(name, ()) if _agree(where, path)]
    route = context.machine.route
    if own or GAP in name or name.endswith(_WEIGHTS) or path in route.untraced:
        return own[-1] if own else None
    writes = _writes_elsewhere(context, path)
    route.traced[path] = route.traced.get(path, False) or len(writes) == 1
    if len(writes) == 1:
        return next(iter(writes.values()))
    context.written.pop(name, None)
    return None


def _writes_elsewhere(context: Context, path: str) -> dict[object, Value]:
    """Runs the scripts that may write `path`, and stops once two places do."""
    machine = context.machine
    writes: dict[object, Value] = {}
    context.scripts_run.add(machine.frame.file.path)
    for candidate in _possible_writers(context, path):
        is_new = candidate not in context.scripts_run
        if is_new and context.writers_steps > _MOST_STEPS_OF_WRITERS:
            return {}
        if is_new and (file := machine.workspace.parsed(candidate)):
            context.scripts_run.add(candidate)
            # The writer's own models are for a check of the writer to report on.
            events, machine.trace.events = machine.trace.events, []
            stack, machine.stack = machine.stack, []
            spent, before = context.writers_steps, machine.steps_taken
            machine.run_script(file)
            context.writers_steps = spent + machine.steps_taken - before
            machine.trace.events, machine.stack = events, stack
        writes = {
            site.node: value
            for site, where, value in context.written.get(_base_name(path), ())
            if _agree(_from_its_folder(site, where), path)
        }
        if len(writes) > 1:
            break
    return writes


def _possible_writers(context: Context, path: str) -> list[Path]:
    workspace, reader = context.machine.workspace, context.machine.frame.file.path
    found = workspace.writers_of(path.replace("\\", "/").rpartition("/")[2], reader)
    if not found and words.purpose(_base_name(path)):  # A writer may build it: f"{part}.csv".
        found = workspace.writers_of("}." + path.rpartition(".")[2], reader)
        return found if len(found) == 1 else []
    return found if len(found) <= _MOST_WRITERS else []


def _from_its_folder(writer: Site, path: str) -> str:
    """A script that writes a bare name most likely runs where it stands."""
    return path if "/" in path else f"{writer.file.path.parent.name}/{path}"


def _agree(first: str, second: str) -> bool:
    """Whether two paths may be one file, given that each may be relative to another folder."""
    a, b = (path.replace("\\", "/").split("/")[-2::-1] for path in (first, second))
    return not a or not b or a[0] == b[0] or any(GAP in p or p in (".", "..") for p in (a[0], b[0]))
