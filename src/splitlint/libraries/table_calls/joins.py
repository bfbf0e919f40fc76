"""Calls that make one table of several."""

from __future__ import annotations

from splitlint.domain.events import Evaluation
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.facts import SUMMARISED, LookAhead, of_type
from splitlint.domain.row_relations import contains
from splitlint.domain.rows import Part
from splitlint.domain.table import Data
from splitlint.domain.text_patterns import GAP
from splitlint.hints.column_names import entity_in, is_date, is_individual
from splitlint.hints.row_names import is_about_same_rows, purpose
from splitlint.hints.word_lists import words
from splitlint.interpreter.nodes import dotted_name
from splitlint.interpreter.values import (
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    facts_of,
    items_of,
    settled,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import Labelled, Results
from splitlint.libraries.scoring.score_tables import results_from
from splitlint.libraries.scoring.scores import forecasts_against
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.periods import matched
from splitlint.libraries.tables.coercion import (
    as_data,
    has_scores,
    influences,
    is_empty_table,
    subject_data,
    tables_in,
)
from splitlint.libraries.tables.column_names import mention, names_in
from splitlint.libraries.tables.concatenation import (
    beyond_loops,
    is_guessed,
    row_on_row,
    side_by_side,
)
from splitlint.libraries.tables.entities import multiplied, note_repeats
from splitlint.libraries.tables.masks import keyed
from splitlint.libraries.tables.row_selection import opposite, take_mask


@handles(Role.STACK)
def stack(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if isinstance(subject, Dict):
        subject = Seq(subject.content.values(), is_open=subject.is_open)
    given = list(items_of(subject))
    if invocation.has(Trait.PAIR):
        given = [subject, *items_of(next(iter(invocation.others), None))]
    return stacked(invocation, given, isinstance(subject, Seq) and subject.content.is_open)


def stacked(invocation: Invocation, given: list[Value], is_open: bool = False) -> Value:
    context, site = invocation.context, invocation.site
    given = [v for v in map(settled, given) if not is_empty_table(v)]
    if any(isinstance(each, Results) or has_scores(each) for each in given):
        if not tables_in(given):
            return results_from(Seq(given))
    tables = [data for each in given if (data := as_data(context, each, site))]
    tables = [data for data in tables if data.facts] or tables
    others = influences(facts_of(each for each in given if not tables_in([each])))
    if not tables:
        return Unknown(others)
    axis = invocation.get("axis")
    is_sideways = invocation.constant("axis", 0) not in (0, "index", "rows", "vertical", "diagonal")
    are_vectors = all(data.rest is None and len(data.columns) == 1 for data in tables)
    same_rows = all(data.rows == tables[0].rows for data in tables)
    if invocation.has(Trait.NEW_AXIS) and not is_open and not same_rows and not is_sideways:
        if all(of_type(Evaluation, data.facts) for data in tables):
            return Seq(given)  # `stack([p_train, p_test])`, which an index takes apart again.
    if invocation.has(Trait.VECTORS_AS_COLUMNS):
        is_sideways = True
    elif invocation.has(Trait.SIDEWAYS):
        is_sideways = not are_vectors or same_rows or all(map(is_guessed, tables[1:]))
    elif invocation.has(Trait.NEW_AXIS) or isinstance(axis, Unknown):
        is_sideways = is_sideways or (same_rows and not is_open)
    elif invocation.has(Trait.VECTORS_SIDEWAYS):
        is_sideways = are_vectors and same_rows and not is_open
    if is_sideways:
        result = side_by_side([beyond_loops(data) if is_open else data for data in tables])
    else:
        # `hstack([a, a2])` may be given blocks of features, and not vectors.
        may_copy = not invocation.has(Trait.SIDEWAYS) or tables[0].form == "positions"
        may_copy &= is_open or not invocation.has(Trait.NEW_AXIS)
        may_copy &= is_open or not any(isinstance(v, Table) and v.is_sample for v in given)
        is_collected = is_open or bool(context.machine.loops)
        result = row_on_row(tables, site, may_copy=may_copy, is_collected=is_collected)
        if all(data.is_item for data in tables) and (result.is_item or (same_rows and not is_open)):
            result = tables[0].influenced(result.facts)
        elif is_open and not invocation.has(Trait.NEW_AXIS) and (entity := _pooled_over(tables[0])):
            result = multiplied(result, site, f"rows are pooled over each `{entity}`", entity)
    if invocation.constant("renumbers"):
        result = result._replace(renumbered=site)
    return Table(result.influenced(others))


def _pooled_over(data: Data) -> str | None:
    """The entity that a loop was at when it collected these rows."""
    loops = (part.split.loop for part in data.rows.parts if part.split.kind == "item")
    for loop in filter(None, loops):
        if entity_in(loop.variable):
            return loop.variable
        walked = dotted_name(getattr(loop.site.node, "iter", None)).rpartition(".")[2]
        if loop.variable and is_individual(walked):  # `for number in volunteers`
            return loop.variable
    return None


@handles(Role.BUNDLE)
def bundle(invocation: Invocation) -> Value | None:
    """Features and labels in one object."""
    context, site = invocation.context, invocation.site
    given = invocation.all_given("features")[:1] or invocation.call.args[:1]
    if given and isinstance(given[0], Seq) and given[0].kind == "tuple":
        given = list(given[0].content.values)
    given = [*given, *invocation.all_given("labels")][:2]
    if not given or (features := as_data(context, given[0], site)) is None:
        return None
    labels = as_data(context, given[1], site) if len(given) > 1 else None
    features = features._replace(form="array")
    return Labelled(features, labels) if labels else Table(features)


@handles(Role.JOIN)
def join(invocation: Invocation) -> Value | None:
    context, site = invocation.context, invocation.site
    other = invocation.given("other")
    if other and (beside_truth := _with_forecasts(invocation, [invocation.subject, other])):
        return beside_truth
    left = subject_data(invocation) if tables_in([invocation.subject, other or Seq(())]) else None
    if left is None and not invocation.has(Trait.AMBIGUOUS):
        left = subject_data(invocation)
    if left is None or other is None:
        return None
    right = as_data(context, other, site)
    if right is None:
        return Table(left.beside(left.series(influences(other.facts()), GAP)))
    keys = names_in(invocation.given("on"))[0]
    mention(left, keys, site)
    right = matched(invocation, right, keys)
    if invocation.has(Trait.AS_OF) and all(map(is_date, keys)):
        reason = "rows are joined as of their time"
        left = left.with_evidence(Evidence(TimeSign.SORTED, site, reason, "".join(keys[:1])))
    if (direction := invocation.constant("direction")) in ("forward", "nearest"):
        # With `direction="nearest", tolerance=...` it may be the same moment, by another clock.
        aligns = direction == "nearest" and invocation.given("tolerance")
        ahead = right.influenced(frozenset({LookAhead(site, "align" if aligns else "join", None)}))
        right = ahead.dropping(keys)
    if len(keys) == 1 and _is_parent(invocation, left, right, keys[0], "one_to_many"):
        left, right = right, left
    if len(keys) == 1 and _is_parent(invocation, right, left, keys[0], "many_to_one"):
        for source in right.rows.sources:
            source.key = keys[0]
        note_repeats(left, keys[0], "is joined many-to-one", site, EntitySign.JOINED)
    if right.rest is not None and SUMMARISED in right.rest:
        right = right._replace(rest=influences(right.rest))
    how = invocation.constant("how")
    if how == "left" or contains(left.rows, right.rows):  # A look-up, which is not to add rows.
        right = right._replace(copies=frozenset())
    result = left.beside(right.dropping(keys))._replace(form="frame")
    result = result._replace(dropped=result.dropped.difference(keys))
    if parts := _held_by(right, left, keys):
        if how in ("anti", "left_anti", "leftanti"):
            return Table(take_mask(left, opposite(parts, left, site), site))
        if how in ("inner", "right", "semi", "left_semi"):
            result = take_mask(result, parts, site)
    return Table(result)


def _with_forecasts(invocation: Invocation, sides: list[Value]) -> Table | None:
    """After `test.merge(forecasts)`, any column without a name may be a forecast for `test`."""
    known = tables_in(sides)
    if len(known) != 1 or known[0].rest is None:
        return None
    evaluations = forecasts_against(invocation.context, sides, invocation.site)
    return Table(known[0]._replace(rest=known[0].rest.union(evaluations))) if evaluations else None


def _is_parent(invocation: Invocation, table: Data, other: Data, key: str, validation: str) -> bool:
    """Whether `table` lists the entities of which `other` has several rows."""
    short = ":".join(word[0].replace("o", "1") for word in validation.split("_to_"))
    if stated := invocation.constant("validate"):
        return stated in (validation, short)
    entity = entity_in(key)

    def lists_them(data: Data) -> bool:
        source = data.rows.pieces[0].source
        plurals = (f"{entity}s", f"{entity}es", f"{(entity or '')[:-1]}ies")
        names = (source.label.rpartition("/")[2].partition(".")[0], *source.names[:1])
        return any(word in plurals for name in names for word in words(name)[-1:])

    is_summary = key in other.unique_by or other.rows.pieces[0].source.key == key
    is_summary = is_summary or is_about_same_rows(other.rows.pieces[0].source.label)
    return entity is not None and lists_them(table) and not lists_them(other) and not is_summary


def _held_by(right: Data, left: Data, keys: list[str]) -> tuple[Part, ...]:
    """The splits of the right table that a join passes on to the left one's rows."""
    column = left.column(keys[0] if keys else "")
    parts = (part for part in right.rows.parts if part not in left.rows.parts)
    if left.rows.sources == right.rows.sources and (not keys or any(map(is_date, keys))):
        # `fitted.merge(valid[["id", "date"]])` picks the very rows of `valid`.
        if named := tuple(
            p for p in right.rows.parts if p not in left.rows.parts and any(map(purpose, p.names))
        ):
            return named
    return tuple(
        keyed(part, column)
        for part in parts
        if part.split.kind in ("random", "folds") or purpose(part.split.label)
    )
