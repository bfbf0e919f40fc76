"""Operations that work element by element: the result has the rows and facts of its operands."""

from __future__ import annotations

from splitlint.domain.doubts import Cap
from splitlint.domain.events import Choice, Evaluation, Learn, Score, Usage, in_order
from splitlint.domain.facts import (
    NO_FACTS,
    SUMMARISED,
    UNNAMED,
    Facts,
    Forecast,
    Noise,
    Origin,
    of_type,
    without,
)
from splitlint.domain.row_relations import relation
from splitlint.domain.rows import TRAIN, OpaqueSplit, Part, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.python.operators import COMPARISONS, unknown_result
from splitlint.interpreter.values import Const, Dict, Seq, Table, Unknown, Value, constant, settled
from splitlint.libraries.context import Context
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.scoring.alarm_levels import level_from_own_scores
from splitlint.libraries.scoring.score_tables import choice
from splitlint.libraries.scoring.scores import rivalry, scored_by_hand
from splitlint.libraries.scoring.strategy_returns import earned
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.libraries.tables.column_names import has_column, operate_on_names
from splitlint.libraries.tables.concatenation import is_guessed, row_on_row
from splitlint.libraries.tables.masks import MIRRORED, as_mask, comparison, loop_of
from splitlint.libraries.tables.row_selection import exclude, key_column, opposite
from splitlint.libraries.tables.window_statistics import of_other_rows

_MOST_CONDITIONS = Cap(6, "conditions of one mask")


def operate(context: Context, operator: str, operands: list[Value], site: Site) -> Value:
    operands = [settled(operand) for operand in operands]
    if on_names := operate_on_names(operator, operands):
        return on_names
    if operator in COMPARISONS or operator == "Subtract":
        operands = [_rows_if_gathered(context, operand, site) for operand in operands]
    left, right = operands[0], operands[-1]
    if operator == "Add" and (joined := _end_to_end(context, operands, site)):
        return joined
    if operator in ("In", "NotIn") and not isinstance(left, Table):
        if isinstance(left, Const) and isinstance(right, Table) and right.content.form == "frame":
            return has_column(right.content, str(left.value), operator)
        return _unknown(context, operator, operands, site)
    if not isinstance(left, Table) and not isinstance(right, Table):
        return _unknown(context, operator, operands, site)

    if not isinstance(left, Table) or (_yields_to(left, right) and operator not in ("In", "NotIn")):
        left, right, operator = right, left, MIRRORED.get(operator, operator)
    assert isinstance(left, Table)
    if operator == "Subtract" and _is_set(left.content) and tables_in([right]):
        removed = as_data(context, right, site) or left.content
        return Table(exclude(left.content, removed, site))
    if operator == "Add" and isinstance(right, Table) and _are_lists(left.content, right.content):
        return Table(row_on_row([left.content, right.content], site, may_copy=False))
    if operator == "Subtract" and isinstance(right, Table):
        left, right = _without_own_row(left, right)
    data, others = left.content, [] if len(operands) == 1 else [right]
    if operator in COMPARISONS and data.form != "positions" and isinstance(right, Unknown):
        result = data.influenced(
            without(right.known, Score) | _threshold(context, data, right, site)
        )
    else:
        result = combine(data, [] if operator in ("In", "NotIn") else others)
    if operator == "Multiply" and isinstance(a := operands[0], Table):
        if isinstance(b := operands[-1], Table):
            result = result.influenced(earned(context, a, b, site))
    if elsewhere := of_other_rows(data, right):
        result = result.changing(lambda facts: facts - elsewhere)
    if operator in ("Subtract", "Equal", "NotEqual") and others:
        if by_hand := scored_by_hand(context, left, right, operator, site):
            result = result.changing(lambda facts: without(facts, Forecast) | by_hand)
    return Table(result._replace(mask=_mask(context, operator, data, right, site)))


def combine(data: Data, others: list[Value]) -> Data:
    """`data` with each element computed from the matching elements of the others."""
    if data.form == "positions" and not data.facts and not tables_in(others):
        return data._replace(mask=(), column_doubt=None).vague(None, unless=not others)
    added: Facts = NO_FACTS
    for other in map(settled, others):
        if isinstance(other, Table) and other.content.rest is not None and data.rest is not None:
            matching = other.content
            if matching.columns.keys() == data.columns.keys():
                columns = {name: f | matching.columns[name] for name, f in data.columns.items()}
                data = data._replace(columns=columns)
                added |= without(matching.rest or NO_FACTS, Source)
            else:
                added |= matching.blurred_facts() - {UNNAMED}
        elif isinstance(other, Table):
            added |= without(other.content.facts, Source)
            if other.content.name != data.name and data.name:
                data = data.series(data.facts) if of_type(Origin, added) else data
            data = data._replace(evidence=data.evidence | other.content.evidence)
        elif isinstance(other, Unknown) and not other.known and not other.qualified:
            added |= {UNNAMED} if data.rest is None else NO_FACTS
        else:
            added |= without(other.facts(), Source)
    return data.influenced(added)._replace(mask=())


def combine_by_column(data: Data, arguments: list[Value]) -> Data:
    """As `combine`, for a call's arguments, where a dictionary gives a value for each column."""
    arguments = [each for each in arguments if not isinstance(each, Unknown) or each.known]
    by_column = next(iter(arguments), None)
    if not isinstance(by_column, Dict) or by_column.is_open or data.form != "frame":
        return combine(data, arguments)
    for name, value in by_column.content.items():
        if isinstance(name, str) and (facts := without(value.facts(), Source)):
            data = data.setting(name, data.column_facts(name) | facts)
    return data


def _rows_if_gathered(context: Context, value: Value, site: Site) -> Value:
    if isinstance(value, Seq) and value.content.is_open and tables_in([value]):
        return Table(data) if (data := as_data(context, value, site)) else value
    return value


def _threshold(context: Context, data: Data, cut: Unknown, site: Site) -> Facts:
    """A cut-off read from a curve of scores, however it was read, was chosen by those scores."""
    curves = tuple(each for each in in_order(Score, cut.known) if each.ranges_over == "thresholds")
    if not curves:
        return level_from_own_scores(context, data, cut, site)
    if not of_type(Evaluation, data.facts) or loop_of(cut) is not None:
        return NO_FACTS
    chosen = in_order(Choice, cut.known)
    context.use(chosen, Usage.APPLIED, site)
    # `proba > cuts[recall > 0.9][0]` is a choice too, though it calls no `argmax`.
    return NO_FACTS if chosen else choice(context, curves, cut.known, site)


def _end_to_end(context: Context, operands: list[Value], site: Site) -> Table | None:
    """`rows + [flip(row) for row in rows]` stacks, and does not add."""
    is_list = any(
        each.is_list if isinstance(each, Table) else isinstance(each, Seq) and each.content.is_open
        for each in operands
    )
    is_list = is_list and any(isinstance(each, Table) for each in operands)
    if not is_list and not all(map(_is_dataset, operands)):
        return None
    tables = [data for each in operands if (data := as_data(context, each, site))]
    if len(tables) < 2 or any(data.is_item for data in tables):
        return None
    return Table(row_on_row(tables, site, may_copy=True), is_list=True)


def _is_dataset(value: Value) -> bool:
    """`TensorDataset(X, y)`, or an object with items: `+` appends another."""
    has_items = isinstance(value, Instance) and value.cls.find("__getitem__") is not None
    return has_items or isinstance(value, Labelled)


def _are_lists(first: Data, second: Data) -> bool:
    """`train_texts + test_texts`: with no row in common, they can only be joined end to end."""
    if first.is_item or second.is_item or SUMMARISED in first.facts | second.facts:
        return False
    if any(data.rows.pieces[0].source.numbers_rows for data in (first, second)):
        return False
    return relation(first.rows, second.rows) == "apart"


def _without_own_row(total: Table, own: Table) -> tuple[Table, Value]:
    """`y.cumsum() - y` holds earlier rows only."""
    origins = of_type(Origin, own.facts())
    if len(origins) == 1 and {origins[0], origins[0]._replace(offset=-1)} <= total.facts():
        return Table(total.content.changing(lambda facts: facts - {origins[0]})), Const(0)
    return total, own


def _is_set(data: Data) -> bool:
    is_distinct_values = key_column(data) is not None and not of_type(Learn, data.facts)
    return not data.is_item and (is_distinct_values or (data.form == "positions" and not data.name))


def _yields_to(left: Table, right: Value) -> bool:
    """Whether the right operand says more about the result's rows."""
    if not isinstance(right, Table):
        return False
    first, second = left.content, right.content
    if second.rows.pieces[0].source.numbers_rows and of_type(Noise, second.facts):
        return False  # `X + rng.normal(size=X.shape)`
    if first.is_item != second.is_item:
        return first.is_item
    return is_guessed(first) and not is_guessed(second) and key_column(second) is None


def _unknown(context: Context, operator: str, operands: list[Value], site: Site) -> Unknown:
    result = unknown_result(operator, operands)
    result.site = site
    if operator in COMPARISONS and _checks_kind(operands[0], operands[-1]):
        result.known = without(result.known, Learn)
    if result.known:
        result.known |= rivalry(context, operator, operands, site)
    return result


def _checks_kind(figure: Value, bound: Value) -> bool:
    """`std() > 0` or `min() >= 0` asks what kind of column it is, and measures nothing."""
    if not isinstance(figure, Unknown) or figure.inputs or constant(bound) != 0:
        return False
    return any(
        step.kind == "statistic"
        and not (step.labels or step.is_pairwise)
        and not any(part.split.is_equality for part in step.rows.parts)  # As of one class.
        for step in in_order(Learn, figure.known)[-1:]
    )


def _mask(
    context: Context, operator: str, data: Data, other: Value, site: Site
) -> tuple[Part, ...]:
    theirs = other.content.mask if isinstance(other, Table) else ()
    if operator == "BitInvert":
        return opposite(as_mask(data), data, site)
    if operator in ("Equal", "NotEqual") and data.mask and isinstance(other, Const):
        keeps = bool(other.value) == (operator == "Equal")
        return data.mask if keeps else opposite(data.mask, data, site)
    if operator in COMPARISONS:
        return comparison(context, operator, data, other, site)
    if operator == "BitAnd" and data.mask and theirs:
        parts = (*data.mask, *theirs)
        if doubts := _MOST_CONDITIONS.doubts(len(parts), site):
            rest = OpaqueSplit(site, data, parts[_MOST_CONDITIONS.limit :], doubts=doubts)
            return (*parts[: _MOST_CONDITIONS.limit], Part(rest, TRAIN))
        return parts
    if operator in ("BitAnd", "BitOr"):
        return (Part(OpaqueSplit(site, data, (operator, data.mask, theirs or other)), 0),)
    return ()
