"""For `train = df.sample(frac=0.8).reset_index(drop=True)` above `df.drop(train.index)`."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.rows import Split
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.program.expressions import attribute_of, callee, name_of, receiver
from splitlint.fixes.program.preconditions import as_a, known, require, single


def renumber_later(draft: Draft, case: Case) -> str:
    script, outline = draft.script, draft.outline
    parts = (part for each in case.spoiled for part in each.rows.any_parts)
    splits: dict[object, Split] = {p.split.site.node: p.split for p in parts if p.split.cause}
    split = single(list(splits.values()))
    trained = (each.training.rows for each in case.spoiled)
    is_sample = all(len(rows.pieces) == 1 and rows.parts for rows in trained)
    require(is_sample, "the model is trained on more than the sample")
    reset = as_a(cst.Call, known(split.cause).node)
    drawing, dropping = script.at(known(split.cause)), script.at(split.site)
    name, drawn = name_of(drawing.target), known(receiver(reset))
    require(callee(reset) == "reset_index" and drawing.value is reset and name)
    require(drawing.parent is dropping.parent and drawing.precedes(dropping))
    between = outline.statements[drawing.index + 1 : dropping.index + 1]
    read = single([each for statement in between for each in statement.reads if each.value == name])
    require(attribute_of(outline.parent(read)) == "index" and name not in dropping.binds)
    draft.edited.append(reset)
    draft.splice(script.span(drawn)[1], script.span(reset)[1], "")
    draft.insert_after(dropping, [f"{name} = {script.rewritten(reset, {drawn: name})}"])
    draft.is_safe, draft.reach = False, Reach.NUMBERS
    return f"Renumber `{name}` only after its rows are left out"
