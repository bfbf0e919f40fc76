"""Runs the scripts that write files, each as a program of its own, and once for all readers."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeVar

from splitlint.domain.doubts import Cap
from splitlint.domain.events import Trace
from splitlint.domain.rows import Rows
from splitlint.interpreter.journal import Slot
from splitlint.interpreter.values import Value
from splitlint.libraries.context import Context, Writing
from splitlint.libraries.frameworks.state import Command
from splitlint.libraries.io.counterparts import match_modules
from splitlint.libraries.io.transfer import Transfer

_Item = TypeVar("_Item")
# Scripts that prepare data take far fewer. Chains of trainings that pass on predictions take more.
STEPS_OF_WRITERS = Cap(30_000, "steps in the scripts that write files")


def consult(reader: Context, command: Command) -> None:
    """Afterwards `writings` has what the script wrote, unless that script is still under way."""
    machine, lineup = reader.machine, reader.others.lineup
    if command not in lineup:
        reader.others.started.add(command)
        if not _reuse(reader, command):
            _run(reader, command)
    writer = reader.others.writers[command] = lineup[command]
    if writer is not None:
        ours, theirs = machine.trace, writer.machine.trace
        machine.workspace.include(writer.machine.workspace)
        reader.others.steps |= {writer: writer.machine.steps_taken, **writer.others.steps}
        reader.others.sought |= writer.others.sought
        reader.others.lenders += [e for e in writer.others.lenders if e in reader.others.waiting]
        ours.doubts |= theirs.doubts
        ours.skipped_modelling |= theirs.skipped_modelling
        ours.cut_short = ours.cut_short or theirs.cut_short
        _add_stored_tables(reader, writer)


def borrow(reader: Context, name: str, is_wanted: Callable[[Writing], bool]) -> bool:
    """Whether a script that waits for this one has written the file, and so is its writer.

    A second run of that script would deal other rows than it holds itself.
    """
    wrote = (run for run in reader.others.waiting if any(map(is_wanted, run.written.get(name, ()))))
    return _note_lender(reader, name, next(wrote, None)) is not None


def borrowed_table(reader: Context, key: tuple[Hashable, str]) -> Value | None:
    """What a script that waits for this one has stored in a database."""
    stored = (run for run in reader.others.waiting if key in _stored_tables(run))
    lender = _note_lender(reader, key, next(stored, None))
    return _handed(lender, reader, lender.named_tables[key].content) if lender else None


def _note_lender(reader: Context, name: Hashable, lender: Context | None) -> Context | None:
    if lender:
        reader.others.lenders.append(lender)
    else:
        reader.others.sought.add(name)
    return lender


def _stored_tables(run: Context) -> dict[tuple[Hashable, str], Value]:
    """A database keeps them. The views of a session, which have no key, end with it."""
    slots = run.named_tables.items()
    return {key: slot.content for key, slot in slots if key[0] is not None and slot.content}


def names_written(reader: Context) -> set[str]:
    """The base names of the files that this run and its writers have written."""
    return set(reader.written).union(*(each.written for each in _suppliers(reader)))


def writings(reader: Context, name: str) -> list[Writing]:
    writers = [each for each in _suppliers(reader) if name in each.written]
    theirs = [each for writer in writers for each in _handed(writer, reader, writer.written[name])]
    return theirs + reader.written.get(name, [])


def _suppliers(reader: Context) -> list[Context]:
    runs = dict.fromkeys([*reader.others.lenders, *reader.others.writers.values()])
    return list(filter(None, runs))


def _run(reader: Context, command: Command) -> None:
    reader.others.lineup[command] = None
    workspace = reader.machine.workspace
    if file := workspace.parsed(command.script):
        writer = reader.others.start(workspace.apart(file))
        writer.others.lineup = reader.others.lineup
        writer.others.waiting = [reader, *reader.others.waiting]
        writer.wiring.command = command if command.outputs else None
        writer.machine.run_script(file, for_its_files=True)
        writer.machine.trace.events.clear()  # Its own models are for a check of it to report on.
        writer.machine.close()
        writer.others.waiting = []
        reader.others.lineup[command] = writer
        if not writer.others.lenders:
            reader.others.kept.add(command, writer, writer.machine.steps_taken)


def _reuse(reader: Context, command: Command) -> bool:
    waiting, workspace = [reader, *reader.others.waiting], reader.machine.workspace
    for earlier in reader.others.kept.runs_of(command):
        lineup = dict(reader.others.lineup)
        if (
            _needs_nothing_from(waiting, earlier)
            and _would_repeat(earlier, command, lineup, waiting)
            and workspace.has_same_trees(earlier.machine.workspace)
        ):
            reader.others.lineup.update(lineup)
            return True
    return False


def _needs_nothing_from(waiting: list[Context], run: Context) -> bool:
    saved = (name for each in waiting for name in (*each.written, *_stored_tables(each)))
    return not run.others.lenders and run.others.sought.isdisjoint(saved)


def _would_repeat(
    run: Context, command: Command, lineup: dict[Command, Context | None], waiting: list[Context]
) -> bool:
    """Whether it would meet the same writers now. In a cycle, it matters which one began."""
    lineup[command], waiting = None, [run, *waiting]
    for asked, answer in run.others.writers.items():
        if asked not in lineup and answer:
            is_alike = asked in run.others.started or _needs_nothing_from(waiting, answer)
            if not (is_alike and _would_repeat(answer, asked, lineup, waiting)):
                return False
        if asked not in lineup or lineup[asked] is not answer:
            return False
    lineup[command] = run
    return True


def _add_stored_tables(reader: Context, writer: Context) -> None:
    for key, table in _stored_tables(writer).items():
        slot = reader.named_tables.setdefault(_handed(writer, reader, key), Slot(None, born=0))
        if slot.content is None:
            reader.write(slot, _handed(writer, reader, table))


def _handed(writer: Context, reader: Context, item: _Item) -> _Item:
    """The reader's copy of something that the writer's run holds."""
    for each in (writer, *writer.others.steps):
        match_modules(each, reader)
    reader.has_expressions |= writer.has_expressions
    transfer = Transfer(writer, reader)
    if not transfer.has_copied(item):
        transfer(item)
        _add_names(transfer, writer.machine.trace, reader.machine.trace)
    return transfer(item)


def _add_names(copy: Transfer, theirs: Trace, ours: Trace) -> None:
    """What the writer knew of the rows that were handed over, and of the rest of their splits."""

    def are_related(rows: Rows) -> bool:
        records = (*rows.sources, *(part.split for part in rows.any_parts))
        return all(map(copy.has_copied, records))

    known = set(map(id, ours.named_parts))
    named = (copy(each) for each in theirs.named_parts if copy.has_copied(each.split))
    ours.named_parts += [each for each in named if id(each) not in known]
    ours.saved_parts.update([copy(e) for e in theirs.saved_parts if copy.has_copied(e.split)])
    for rows, alias in theirs.named_sets.items():
        if are_related(rows):
            ours.named_sets.setdefault(copy(rows), copy(alias))
    for site, alias in theirs.aliases.items():
        if are_related(alias.rows):
            ours.aliases.setdefault(site, copy(alias))
    for source, read in theirs.files_read.items():
        if copy.has_copied(source):
            ours.files_read.setdefault(copy(source), read)
