"""The lines that nothing needs once a transformer does their work."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.columns import columns_read, named_columns
from splitlint.fixes.draft import Draft
from splitlint.fixes.nodes import elements
from splitlint.fixes.outline import Outline
from splitlint.fixes.preconditions import known
from splitlint.fixes.replay.slices import Line, Slice, fitted_by
from splitlint.fixes.statements import Statement


def unread_lines(outline: Outline, slices: list[Slice], replaced: set[object]) -> list[Line]:
    """`replaced` are the nodes that will take their values from elsewhere."""
    if len({(each.table, each.start) for each in slices}) > 1:
        return []  # What one transformer does, another may count on to be done.
    silent, wanted = set(replaced), {name for each in slices for name in each.inputs}
    lines = {line.statement: line for each in slices for line in each.lines[:-1]}
    found: list[Line] = []
    for line in sorted(lines.values(), key=lambda each: each.statement.index, reverse=True):
        is_wanted = line.renamed or line.binds & wanted
        if not is_wanted and silent.issuperset(_dependants(outline, line)):
            found.insert(0, line)
            silent.update(line.reads)
    return found


def remove(draft: Draft, lines: list[Line]) -> dict[Statement, tuple[list[str], str]]:
    """Gives the comments of the statements that are gone altogether."""
    for statement, pair in ((line.statement, line.pair) for line in lines if line.pair):
        for side, gone in zip((statement.target, statement.value), pair, strict=True):
            kept = (draft.script.code(each) for each in elements(side) if each is not gone)
            draft.replace(known(side), ", ".join(kept))
    return {line.statement: draft.take(line.statement) for line in lines if not line.pair}


def _dependants(outline: Outline, line: Line) -> list[cst.Name]:
    statement = line.statement
    reads = [r for n in line.binds | fitted_by(outline, line) for r in outline.uses(n, statement)]
    for name, change in statement.changes:
        changed = named_columns(outline, change)
        is_own = outline.bindings(name, statement)[0] is not None
        for read in (r for alias in outline.aliases(name) for r in outline.uses(alias, statement)):
            taken = columns_read(outline, read)
            if changed is None or taken is None or changed & taken:
                reads.append(read)
        if not is_own:  # A caller may see the change.
            reads += statement.reads
    return reads
