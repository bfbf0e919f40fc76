"""Runs the scripts that write files, each as a program of its own, and once for all readers."""

from __future__ import annotations

from splitlint.domain.doubts import Cap
from splitlint.libraries.context import Context, Lineup, Writing
from splitlint.libraries.frameworks.state import Command
from splitlint.libraries.io.transfer import Transfer

# Scripts that prepare data take far fewer. Chains of trainings that pass on predictions take more.
STEPS_OF_WRITERS = Cap(30_000, "steps in the scripts that write files")


def consult(reader: Context, command: Command) -> None:
    """Afterwards `writings` has what the script wrote, unless that script is still under way."""
    machine, lineup = reader.machine, reader.lineup
    if command not in lineup and not _reuse(reader, command):
        _run(reader, command)
    writer = reader.writers[command] = lineup[command]
    if writer is not None:
        ours, theirs = machine.trace, writer.machine.trace
        machine.workspace.include(writer.machine.workspace)
        reader.writers_steps += writer.machine.steps_taken + writer.writers_steps
        ours.doubts |= theirs.doubts
        ours.skipped_modelling |= theirs.skipped_modelling
        ours.cut_short = ours.cut_short or theirs.cut_short


def names_written(reader: Context) -> set[str]:
    """The base names of the files that this run and its writers have written."""
    return set(reader.written).union(*(e.written for e in reader.writers.values() if e))


def writings(reader: Context, name: str) -> list[Writing]:
    writers = (each for each in reader.writers.values() if each and name in each.written)
    theirs = [each for writer in writers for each in _received(reader, writer, name)]
    return theirs + reader.written.get(name, [])


def _run(reader: Context, command: Command) -> None:
    reader.lineup[command] = None
    workspace = reader.machine.workspace
    if file := workspace.parsed(command.script):
        writer = reader.start(workspace.apart(file))
        writer.lineup = reader.lineup
        writer.wiring.command = command if command.outputs else None
        writer.machine.run_script(file, for_its_files=True)
        writer.machine.trace.events.clear()  # Its own models are for a check of it to report on.
        writer.machine.path.diagram.forget_results()
        reader.lineup[command] = writer
        reader.kept.add(command, writer)


def _reuse(reader: Context, command: Command) -> bool:
    for earlier in reader.kept.runs_of(command):
        lineup = dict(reader.lineup)
        if _would_repeat(earlier, command, lineup) and reader.machine.workspace.has_same_trees(
            earlier.machine.workspace
        ):
            reader.lineup.update(lineup)
            return True
    return False


def _would_repeat(run: Context, command: Command, lineup: Lineup) -> bool:
    """Whether it would meet the same writers now. In a cycle, it matters which one began."""
    lineup[command] = None
    for asked, answer in run.writers.items():
        if asked not in lineup and not (answer and _would_repeat(answer, asked, lineup)):
            return False
        if lineup[asked] is not answer:
            return False
    lineup[command] = run
    return True


def _received(reader: Context, writer: Context, name: str) -> list[Writing]:
    if writer not in reader.transfers:
        copy = reader.transfers[writer] = Transfer(writer, reader)
        ours, theirs = reader.machine.trace, writer.machine.trace
        ours.named_parts += copy(theirs.named_parts)
        ours.saved_parts |= copy(theirs.saved_parts)
        ours.named_sets = copy(theirs.named_sets) | ours.named_sets
        ours.aliases = copy(theirs.aliases) | ours.aliases
        ours.files_read = copy(theirs.files_read) | ours.files_read
    return reader.transfers[writer](writer.written[name])  # type: ignore[no-any-return]
