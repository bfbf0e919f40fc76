"""Makes a split of time-ordered rows hold out the latest ones."""

from __future__ import annotations

from collections.abc import Hashable

import libcst as cst

from splitlint.domain.evidence import TimeSign
from splitlint.domain.rows import Span, Split
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.edit.imports import imported
from splitlint.fixes.patterns.column_sources import (
    column_at,
    holds_dates,
    require_no_copy,
    table_with,
)
from splitlint.fixes.patterns.split_calls import SplitCall, is_split_call, replace_split, split_call
from splitlint.fixes.patterns.splitters import (
    Folding,
    replace_splitter,
    require_no_sampler,
    require_open_categories,
    sharers,
)
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    indexed,
    indices,
    literal,
    name_of,
    receiver,
    strings,
)
from splitlint.fixes.program.preconditions import as_a, because, known, require, single
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement
from splitlint.libraries.specs.roles import Role
from splitlint.syntax.descent import walk

_DEFAULT_SHARE = 0.75  # That of `train_test_split`.
_RELABELLING = (Role.FRAME, Role.RESET_INDEX, Role.SET_INDEX, Role.STACK, Role.FIT, Role.TRANSFORM)
_STEPS = (TimeSign.LAG, TimeSign.MOVING_WINDOW, TimeSign.RESAMPLED, TimeSign.ROW_FOR_EACH_DATE)
_SHARED_DATE = "a date may have several rows, which a cut by position would put on both sides"


def split_at_date(draft: Draft, case: Case) -> str:
    """Needs no sorting, and keeps the rows of one date together."""
    script, split = draft.script, case.culprit(Split)
    call = split_call(script, split)
    require(case.column)
    require(not (_has_distinct_dates(case, split) and split.data.order.kind == "ascending"))
    require_no_copy(script, call, _alike(case))
    _require_forward(draft, case, split)
    at, dates = call.statement, column_at(script, call.tables[0], case.column, call.statement)
    lines = []
    if not holds_dates(script, table_with(script, call.tables[0], case.column), case.column):
        name = script.new_name("dates", "dates")
        lines.append(f"{name} = {imported(draft, 'pandas', 'to_datetime', at)}({dates})")
        dates = name
    past = script.new_name("is_past", "is_past")
    earlier = f"{dates} < {dates}.quantile({_training_share(script, call)})"
    # A mask with row labels would be aligned with a table that has been given other ones.
    paths = (node for table in call.tables for node in script.lineage(table).path)
    is_relabelled = any(script.seen.role(node) in _RELABELLING for node in paths)
    lines.append(f"{past} = ({earlier}).to_numpy()" if is_relabelled else f"{past} = {earlier}")
    replace_split(draft, call, lines, past, f"~{past}", by_position=False)
    return f"Hold out the latest values of `{case.column}`"


def _training_share(script: Script, call: SplitCall) -> str:
    sizes = {name: call.settings.get(name) for name in ("train_size", "test_size")}
    given = {name: size for name, size in sizes.items() if size and name_of(size) != "None"}
    if not given:
        return str(_DEFAULT_SHARE)
    name, size = single(list(given.items()))
    share = literal(script.outline.value(size))
    require(isinstance(share, float), "the size of the parts may be a count of rows")
    if name == "train_size":
        return script.code(size)
    return f"{1 - as_a(float, share):g}" if literal(size) else f"1 - {script.atom(size)}"


def _alike(case: Case) -> frozenset[object]:
    """The calls that have this finding too, by the same column."""
    own = (e for e in case.analysis.diagnoses if e.code == case.diagnosis.code)
    return frozenset(e.site.node for e in own if e.cause.column == case.column)


def split_forward(draft: Draft, case: Case) -> str:
    split = case.culprit(Split)
    call = split_call(draft.script, split)
    require_no_copy(draft.script, call)
    require(_has_distinct_dates(case, split), _SHARED_DATE)
    is_by_class = "stratify" in call.settings and _is_taken_as_read(case, split)
    require(not is_by_class, "the rows are in no known order, and may be arranged by class")
    _sort(draft, case, split, call.tables)
    draft.set_arguments(call.call, shuffle="False", random_state=None, stratify=None)
    return "Hold out the latest rows"


def keep_order(draft: Draft, case: Case) -> str:
    """For `np.random.shuffle(indices)` above `indices[:n], indices[n:]`."""
    script, split = draft.script, case.culprit(Split)
    require(split.kind == "position" and split.data.form == "positions")
    shuffle = script.at(known(split.data.order.site))
    require(shuffle.target is None and shuffle.value is known(split.data.order.site).node)
    shuffled = script.seen.tables(known(argument(as_a(cst.Call, shuffle.value), 0)))
    require(shuffled and all(each.order.kind in ("as-read", "ascending") for each in shuffled))
    sides = (each.part.side for each in case.spoiled if each.part)
    require(all(isinstance(side, Span) and side.start is not None for side in sides))
    require(not case.column and _has_distinct_dates(case, split), _SHARED_DATE)
    _require_forward(draft, case, split)
    is_described = script.comments_start(shuffle) < script.lines(shuffle)[0]
    require(not is_described, "a comment describes the shuffle, and would be left wrong")
    require(not _has_own_seed(script, shuffle), "the seed of the shuffle would be left unused")
    draft.remove(shuffle)
    draft.is_safe = False
    return "Keep the rows in their order"


def _has_own_seed(script: Script, shuffle: Statement) -> bool:
    """For `np.random.seed(seed)` directly above it, and for an `rng` that draws nothing else."""
    outline, generator = script.outline, name_of(receiver(shuffle.value))
    made = outline.definition(generator, shuffle)
    if made and isinstance(made.value, cst.Call):
        return len(outline.uses(generator, made)) == 1
    return script.callee(outline.statements[shuffle.index - 1].value) == "seed"


def fold_forward(draft: Draft, case: Case) -> str:
    for folding in sharers(draft, case, Folding(draft.script, case.culprit(Split))):
        predicts = draft.script.callee(folding.call) == "cross_val_predict"
        require(not predicts, "it needs a prediction for the first rows, which are never held out")
        require(folding.groups is None, "the folds must keep to groups as well")
        require_no_sampler(case, folding.split)
        require(_is_one_series(case, folding.split), _SHARED_DATE)
        tables = [each for each in (folding.features, folding.labels) if each]
        _sort(draft, case, folding.split, tables)
        replace_splitter(draft, folding, "TimeSeriesSplit")
    return "Use `TimeSeriesSplit`"


def _is_panel(case: Case, split: Split) -> bool:
    """Whether the code shows that several entities share the table, and so its dates."""
    tables = [split.data, *(each.training.features for each in case.spoiled)]
    if any(case.column in each.unique_by for each in tables):
        return False
    has_entities = any(e.about == "entity" and e.column for t in tables for e in t.evidence)
    return has_entities or bool(split.data.levels or case.analysis.study.task.entity_columns)


def _is_one_series(case: Case, split: Split) -> bool:
    """A lag or a window counts rows as steps of time, so each date has one."""
    signs = {e.sign for each in case.spoiled for e in each.training.features.evidence}
    is_stepped = not signs.isdisjoint(_STEPS) or case.analysis.study.task.time_column
    return _has_distinct_dates(case, split) or (bool(is_stepped) and not _is_panel(case, split))


def _has_distinct_dates(case: Case, split: Split) -> bool:
    """For a table with a row for each date, and for one series with no dates at all."""
    data = split.data
    is_keyed = case.column in ("", data.date_index, *data.unique_by)
    return is_keyed and not _is_panel(case, split)


def _require_forward(draft: Draft, case: Case, split: Split) -> None:
    task = case.analysis.study.task
    draft.is_safe = "future" in task.predicts or bool(task.time_column)
    draft.reach = Reach.NUMBERS
    is_drawn = any(part.split.by_chance for part in split.data.rows.parts)
    require(not is_drawn, "these rows were themselves drawn at random, further up")
    is_one_table = len(split.data.rows.pieces) == 1 or case.column
    require(is_one_table, "several tables are stacked, and their dates are not known")
    # Parts that overlap may come from two splits, and one edit would mend only one of them.
    require(all(each.is_held_out for each in case.spoiled), "the parts overlap as well")
    require_open_categories(case, split)


def sort_by_time(draft: Draft, case: Case) -> str:
    script, split = draft.script, case.culprit(Split)
    require(split.data.order.kind != "ascending" and not split.by_time)
    node = split.site.node
    if is_split_call(script, node):
        tables = split_call(script, split).tables
    elif isinstance(node, cst.Subscript):
        # Training on the last rows suits a table that runs from newest to oldest.
        trainings = (each.training for each in case.spoiled)
        given = (data for each in trainings for data in (each.features, known(each.labels)))
        parts = [known(next(reversed(data.rows.parts), None)) for data in given]
        require(all(isinstance(part.side, Span) and part.side.start is None for part in parts))
        tables = [indexed(as_a(cst.Subscript, part.split.site.node)) for part in parts]
    else:
        folding = Folding(script, split)
        tables = [each for each in (folding.features, folding.labels) if each]
    _sort(draft, case, split, tables, is_needed=True)
    return "Sort the rows by time"


@because("the rows would have to be sorted first, and other code counts on their order")
def _sort(
    draft: Draft, case: Case, split: Split, tables: list[Expression], *, is_needed: bool = False
) -> None:
    script, order, column = draft.script, split.data.order, case.column
    _require_forward(draft, case, split)
    if order.kind == "ascending":
        return
    if _is_taken_as_read(case, split) and not is_needed:
        draft.is_safe = False  # The file's own order is taken for that of time.
        return
    if order.site and _reverse(draft, order.site.node, column or order.column):
        draft.reach = Reach.STRUCTURE
        return
    table = table_with(script, tables[0], column)
    lineage = script.lineage(table)
    anchor = lineage.anchor
    # Everything that is split must be taken from this table after it is sorted.
    taken = []
    for each in tables:
        own = script.lineage(each)
        taken.append(known(next((n for n in own.names if n.value == table.value), None)))
        require(own.anchor == anchor)
    at = min(map(script.outline.statement, taken), key=lambda statement: statement.index)
    at = _first_taking(draft, table.value, at)
    require(all(at.precedes(s) or at is s for s in map(script.outline.statement, taken)))
    _require_no_old_index(script, anchor, at)
    arguments = [script.quoted(column)]
    if not holds_dates(script, table, column):
        arguments.append(f"key={imported(draft, 'pandas', 'to_datetime', at)}")
    if "set_index" not in script.text and "index_col" not in script.text:
        arguments.append("ignore_index=True")  # So that labels go on matching positions.
    draft.reach = Reach.STRUCTURE  # What was taken from the table before no longer lines up.
    draft.reordered.append((table.value, at))
    draft.insert_before(at, [f"{table.value} = {table.value}.sort_values({', '.join(arguments)})"])


def _is_taken_as_read(case: Case, split: Split) -> bool:
    return split.data.order.kind == "as-read" and not case.column


def _first_taking(draft: Draft, table: str, at: Statement) -> Statement:
    """The first statement that takes something from the table which is still used from `at` on."""
    outline = draft.outline
    made = known(outline.bindings(table, at)[0])
    for statement in reversed(outline.statements[made.index + 1 : at.index]):
        if statement.scope is at.scope and table in map(name_of, statement.reads):
            uses = (
                use for name in statement.binds - {table} for use in outline.uses(name, statement)
            )
            if any(outline.statement(use).index >= at.index for use in uses):
                require(statement.precedes(at))
                at = statement
    changes = outline.changes(table, at, outline.statements[-1])
    require(not any(callee(change).startswith("sort") for _, change in changes))
    return at


def _require_no_old_index(script: Script, rows: Hashable, at: Statement) -> None:
    """A mask or a list of positions that was made before the sort would pick other rows."""
    outline = script.outline
    for statement in outline.statements[at.index :]:
        for read in statement.reads if statement.scope is at.scope else ():
            taking = next((n for n in outline.above(read) if isinstance(n, cst.Subscript)), None)
            if taking is None or script.lineage(indexed(taking)).anchor != rows:
                continue
            index = indices(taking)[0]
            if isinstance(index, cst.Slice) or read not in walk(index):
                continue
            made, value = outline.bindings(read.value, statement)[0], outline.value(read)
            is_new = made is not None and made.index >= at.index
            is_table = script.lineage(read).anchor == rows and read.value != name_of(index)
            require(is_new or is_table or strings(value) or isinstance(value, cst.ListComp))


def _reverse(draft: Draft, node: cst.CSTNode, column: str) -> bool:
    """Corrects a sort by time that runs from newest to oldest."""
    if not isinstance(node, cst.Call) or callee(node) not in ("sort_values", "sort_index"):
        return False
    is_by_time = callee(node) == "sort_index" or strings(argument(node, 0, "by")) == [column]
    if not is_by_time or literal(argument(node, None, "ascending")) is not False:
        return False
    draft.outline.statement(node)
    draft.set_arguments(node, ascending=None)
    return True
