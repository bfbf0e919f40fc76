"""Tables that one part of a project writes to a file, and another reads."""

from __future__ import annotations

from pathlib import Path

from splitlint.domain.conditional_facts import unconditional
from splitlint.domain.doubts import Cap, Doubts, Reason
from splitlint.domain.events import Usage, models_behind
from splitlint.domain.facts import Noise, of_type
from splitlint.domain.guards import ALWAYS, Diagram, Guard, any_of
from splitlint.domain.sites import Site
from splitlint.domain.text_patterns import GAP
from splitlint.hints.row_names import purpose
from splitlint.interpreter.journal import Cell
from splitlint.interpreter.paths import Alternatives, Guarded
from splitlint.interpreter.values import NONE, Dict, Seq, Table, Text, Value, settled
from splitlint.libraries.context import Context, Invocation, Writing, handles
from splitlint.libraries.frameworks.stages import commands_near
from splitlint.libraries.frameworks.state import Command
from splitlint.libraries.io.exports import FILES, export
from splitlint.libraries.io.file_names import (
    base_name,
    file_path,
    folders_agree,
    is_telling,
    may_be_named,
    searched_texts,
)
from splitlint.libraries.io.writer_runs import (
    STEPS_OF_WRITERS,
    borrow,
    consult,
    names_written,
    writings,
)
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.syntax.parsed import ParsedFile

_WRITERS = Cap(4, "places that write one file")
_WEIGHTS = (".pth", ".ckpt", ".h5", ".hdf5", ".keras")  # Not worth running their writer for.


class Stored(Text):
    """Text that stands for one value: what `table.to_json()` gives, or a logged model's address."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        super().__init__(GAP)
        self.value = value


@handles(Role.WRITE)
def write(invocation: Invocation) -> Value:
    path = file_path(invocation.given("path"))
    value = invocation.given("value") or invocation.receiver
    if invocation.has(Trait.NAMED_MEMBERS):
        members = invocation.call.kwargs.items()
        value = Dict({name: _snapshot(member) for name, member in members})
    if isinstance(value, Table) and invocation.receiver and not invocation.all_given("path"):
        if invocation.name.startswith("to_") and not invocation.call.args:
            return Stored(_snapshot(value))
    if isinstance(value, Table):
        invocation.context.machine.trace.saved_parts.update(value.content.rows.parts)
    if value is not None:
        export(invocation.context, value, base_name(path or ""), FILES, invocation.site)
        invocation.context.use(models_behind(value.facts()), Usage.SAVED, invocation.site)
    if path is not None and value is not None:
        context, name = invocation.context, base_name(path)
        writing = Writing(invocation.site, context.machine.path.guard, path, _snapshot(value))
        context.written.setdefault(name, []).append(writing)
        on_disk = context.on_disk.setdefault(name, Cell((), born=0))
        others = () if on_disk.alternatives else on_disk.content
        context.write(on_disk, (*(each for each in others if each.path != path), writing))
    return NONE


def _snapshot(value: Value) -> Value:
    value = settled(value)
    return Table(value.content._replace(by=None)) if isinstance(value, Table) else value


def handed_over(context: Context, given: Value | None) -> Value | None:
    """What was written to a path: by this program, or by the places in the project that do."""
    if isinstance(given, Stored):
        return given.value
    path = file_path(given)
    if not path or not is_telling(name := base_name(path)):
        return None
    on_disk = context.on_disk[name].content if name in context.on_disk else ()
    if own := [each.value for each in on_disk if folders_agree(each.path, path)]:
        return own[-1]
    is_lent = borrow(context, name, lambda each: folders_agree(each.path, path))
    if not is_lent and not name.endswith(_WEIGHTS):
        _run_writers(context, path)
    return _from_another_run(context, path)


def writers_passed_over(context: Context) -> Doubts:
    """The caps that kept the statement at hand from following a file to its writers."""
    machine = context.machine
    site = machine.site(machine.frame.statement) if machine.frame.statement else None
    caps = (cap.doubts(cap.limit + 1, site) for cap in (_WRITERS, STEPS_OF_WRITERS))
    reached = (each for cap in caps for each in cap if each in machine.trace.doubts)
    return frozenset(each._replace(reason=Reason.UNREAD_WRITERS) for each in reached)


def _from_another_run(context: Context, path: str) -> Value | None:
    """Each place that may have written the file last gives an alternative."""
    machine, reader = context.machine, context.machine.frame.file
    last: list[Writing] = []
    name = base_name(path)
    # By the same name, or else by the one other name that fits it.
    written = names_written(context)
    names = [name] if name in written else [n for n in written if may_be_named(n, name)]
    for each in writings(context, names[0]) if len(names) == 1 else ():
        where = each.path if each.site.file is reader else _from_its_folder(each.site, each.path)
        if folders_agree(where, path) and not _is_made_up(each.value):
            last = [*(old for old in last if not _overwrites(each, old)), each]
    if not last or machine.note_cap(_WRITERS, len({each.site.node for each in last})):
        return None
    options = _options(machine.path.diagram, last[-_WRITERS.limit :])
    return _without_guards(Alternatives(machine.path, options, born=0).pick())


def _options(diagram: Diagram, last: list[Writing]) -> list[Guarded]:
    """Files that belong together, like the parts of a split, come from one path of one script."""
    scripts = list(dict.fromkeys(map(_script_of, last)))
    guards, others = {}, ALWAYS
    for script in scripts:
        left = others if script is scripts[-1] else others & diagram.ask(("last", script))
        others &= ~left
        own = [each for each in last if _script_of(each) is script]
        for each in reversed(own):
            guards[each] = left if each is own[0] else left & _took_path(diagram, each, own)
            left &= ~guards[each]
    return [(guards[each], each.value) for each in last]


def _took_path(diagram: Diagram, writing: Writing, rivals: list[Writing]) -> Guard:
    """A question of its own, as the writer may have run with other options than the reader."""
    guard = writing.guard.among(any_of(each.guard for each in rivals))
    return diagram.ask(writing if guard is ALWAYS else guard)


def _script_of(writing: Writing) -> ParsedFile:
    return (writing.site.callers() or [writing.site])[0].file


def _overwrites(later: Writing, earlier: Writing) -> bool:
    return _script_of(later) is _script_of(earlier) and earlier.guard.implies(later.guard)


def _is_made_up(value: Value) -> bool:
    """A generator of toy rows says nothing of the real table that has the same name."""
    if not isinstance(value, Table):
        return bool(of_type(Noise, value.facts())) and not isinstance(value, (Seq, Dict))
    has_noise = bool(of_type(Noise, value.facts()))
    return all(e.numbers_rows or (e.guessed and has_noise) for e in value.content.rows.sources)


def _without_guards(saved: Value) -> Value:
    def member(value: Value) -> Value:
        value = settled(value)
        return Table(value.content.changing(unconditional)) if isinstance(value, Table) else value

    if isinstance(saved, Dict):
        return Dict({key: member(each) for key, each in saved.content.items()})
    if isinstance(saved, Seq):
        return Seq(map(member, saved.content.values), saved.kind, saved.content.is_open)
    return member(saved)


def _run_writers(context: Context, path: str) -> None:
    machine = context.machine
    context.others.readers.add(machine.frame.file.path)
    near = commands_near(machine, machine.script)
    staged = [e for e in near if e.writes(path) and e.script != machine.script][: _WRITERS.limit]
    for command in staged or map(Command, _possible_writers(context, path)):
        if command.script in context.others.readers or command in context.others.writers:
            continue
        if machine.note_cap(STEPS_OF_WRITERS, sum(context.others.steps.values())):
            return
        consult(context, command)


def _possible_writers(context: Context, path: str) -> list[Path]:
    workspace, reader = context.machine.workspace, context.machine.frame.file.path
    searches = (workspace.writers_of(each, reader) for each in searched_texts(path))
    found = next(filter(None, searches), [])
    if not found and purpose(base_name(path)):  # A writer may build it: f"{part}.csv".
        found = workspace.writers_of("}." + path.rpartition(".")[2], reader)
        return found if len(found) == 1 else []
    return [] if context.machine.note_cap(_WRITERS, len(found)) else found


def _from_its_folder(writer: Site, path: str) -> str:
    """A script that writes a bare name most likely runs where it stands."""
    return path if "/" in path else f"{writer.file.path.parent.name}/{path}"
