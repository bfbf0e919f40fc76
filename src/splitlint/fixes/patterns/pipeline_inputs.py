"""Gives a pipeline the rows as they were before the steps that it now holds."""

from __future__ import annotations

from typing import NamedTuple

from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.patterns.transformer_chains import Step, other_uses, statements_of, survives
from splitlint.fixes.program.expressions import Expression, name_of, shape
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.preconditions import require
from splitlint.syntax.descent import walk


class Feed(NamedTuple):
    """An argument that has come through `steps`, and `raw`, which went into them."""

    argument: Expression
    raw: Expression
    steps: list[Step]


def feed_raw_rows(draft: Draft, feeds: list[Feed]) -> None:
    """Steps whose results nothing else reads are removed."""
    script, outline = draft.script, draft.outline
    steps = list(dict.fromkeys(step for feed in feeds for step in feed.steps))
    statements = statements_of(steps)
    is_unused = other_uses(script, steps, [feed.argument for feed in feeds]) == ([], []) and all(
        survives(script, feed.raw, outline.statement(feed.argument), statements) for feed in feeds
    )
    # A step that stays, and is spelled again in the pipeline, has to be kept in step with it.
    draft.is_safe &= is_unused or all(name_of(step.worker) for step in steps)
    for statement in statements if is_unused else ():
        draft.remove(statement)
    for feed in feeds:
        if not is_unused:
            draft.replace(feed.argument, kept_rows(draft, feed))
        elif shape(feed.argument) != shape(feed.raw):
            draft.replace(feed.argument, script.code(feed.raw))


def kept_rows(draft: Draft, feed: Feed) -> str:
    """Code for the raw rows, where the steps stay and may overwrite them."""
    script, outline, raw = draft.script, draft.outline, feed.raw
    user, step = outline.statement(feed.argument), outline.statement(raw)
    if name_of(raw) and is_unchanged(script, raw, user):
        return script.code(raw)
    stem = next(filter(None, map(name_of, walk(raw))))
    name = script.new_name(
        f"{name_of(raw) or name_of(feed.argument) or stem}_raw", (shape(raw), step)
    )
    is_changed = bool(outline.changes(stem, step, user)) and stem not in step.binds
    require(not is_changed or script.form(raw))
    first = next((each.statements[0] for each in feed.steps if step in each.statements), step)
    draft.insert_before(first, [f"{name} = {script.atom(raw)}{'.copy()' * is_changed}"])
    if not name_of(raw) and not is_changed:
        draft.replace(raw, name)
    return name
