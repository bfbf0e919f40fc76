"""Lists of column names, of which only some may be known."""

from __future__ import annotations

from collections.abc import Callable

from splitlint.domain.events import Choice, Evaluation, Learn
from splitlint.domain.facts import (
    NO_FACTS,
    NUMBERS_ONLY,
    UNNAMED,
    Facts,
    Origin,
    of_type,
    only,
    without,
)
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.domain.text_patterns import GAP, fits
from splitlint.hints.column_names import names_a_column
from splitlint.interpreter.objects import Call
from splitlint.interpreter.python.name_tests import name_matcher
from splitlint.interpreter.values import (
    NONE,
    Const,
    Seq,
    Unknown,
    Value,
    constant,
    facts_of,
    items_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Context
from splitlint.libraries.library_values import AnyColumn, ColumnNames, NameTest, PatternTest
from splitlint.libraries.tables.name_lists import (
    is_computed,
    is_narrowed,
    is_whole_tail_of,
    only_narrowed,
    spliced,
    union,
    with_names,
    without_narrowed,
    without_whole_tail,
)
from splitlint.libraries.tables.stub_columns import known_in_full

NAME_TESTS: dict[str, Callable[[str, str], bool]] = {
    "startswith": str.startswith,
    "endswith": str.endswith,
    "contains": str.__contains__,
}
_BY_PATTERN = {"contains": "search", "match": "match", "fullmatch": "fullmatch"}
_SAME_NAMES = frozenset(
    {"sort_values", "keys", "tolist", "to_list", "copy", "to_numpy", "unique", "values", "astype"}
)


def names_in(value: Value | None) -> tuple[list[str], bool]:
    """The names that a value surely holds, and whether those are all."""
    value = value and spliced(value)
    if isinstance(value, ColumnNames):
        data = value.content
        return list(data.columns) if data.exact else [], data.exact and data.rest is None
    names = [text_of(item) for item in items_of(value)]
    known = [name for name in names if name is not None and name != GAP]
    is_open = isinstance(value, Seq) and value.content.is_open
    return known, len(known) == len(names) and not is_open


def mention(data: Data, names: list[str], site: Site) -> None:
    for piece in data.rows.pieces:
        for name in names:
            if name not in data.columns or data.rest is None:
                piece.source.mentions.setdefault(name, site)


def chosen_by(key: Value) -> Facts:
    return only(key.facts(), Learn, Choice)


def select(data: Data, key: Value, site: Site) -> Data:
    key = spliced(settled(key))
    if isinstance(key, NameTest):
        return key.applied(data)
    if isinstance(key, ColumnNames):
        return _select_listed(data, key.content).influenced(key.chosen_by)
    if isinstance(key, AnyColumn):
        some = _select_listed(data, key.names.content)
        return data.series(some.blurred_facts()).vague(site)
    if _names_one_column(key):  # Only what holds for every column surely holds for this one.
        held = [*data.columns.values(), *([] if data.rest is None else [data.rest])]
        shared = without(frozenset.intersection(*held), Origin, Source) if held else NO_FACTS
        return data.series(shared | {UNNAMED} | chosen_by(key)).vague(site)
    names, is_complete = names_in(key)
    mention(data, names, site)
    if is_complete:
        selected = data.selecting(names) if isinstance(key, Seq) else data.column(names[0])
        return selected.influenced(chosen_by(key)) if names else data.vague(site)
    for each in items_of(key):
        if isinstance(each, AnyColumn):
            data = _select_listed(data, each.names.content)
    if isinstance(key, Seq) and len(names) == len(key.content.values) > 0:
        # A list that a loop or a condition built holds names like those that we saw.
        unwanted = [name for name in data.columns if not any(fits(name, like) for like in names)]
    else:
        unwanted = [name for name, facts in data.columns.items() if of_type(Evaluation, facts)]
    if len(unwanted) < len(data.columns) or data.rest is not None:
        data = data.dropping(unwanted)
    return data.vague(site).influenced(chosen_by(key))


def _names_one_column(key: Value) -> bool:
    """For a name from outside the program, such as `settings["text_column"]`."""
    if not isinstance(key, Unknown) or key.amount is not None:
        return False
    return names_a_column(key.key if isinstance(key.key, str) else key.name)


def drop(data: Data, key: Value, site: Site) -> Data:
    names = names_in(key)[0]
    mention(data, names, site)
    if any(step.kind == "categories" for step in of_type(Learn, data.facts)):
        # A dummy such as `churn_Yes` stands for the column that it was made from.
        stems = [name.rpartition("_")[0] for name in names if name not in data.columns]
        data = data.dropping(
            stem for stem in stems if stem not in data.columns or data.rest is None
        )
    return _without(data, key, site).influenced(chosen_by(key))


def _select_listed(data: Data, listed: Data) -> Data:
    if listed.rest is None:
        selected = data.selecting(listed.columns)
    elif is_narrowed(listed):
        selected = only_narrowed(data, listed)
    else:
        # Columns made since the names were listed are not among them.
        later = [
            name for name in data.columns if is_computed(name, data) and name not in listed.columns
        ]
        selected = data.dropping([*listed.dropped, *later])
        foreign = [
            name
            for name, facts in selected.columns.items()
            if name not in listed.columns
            and any(not listed.rest.issuperset(o.tables) for o in of_type(Origin, facts))
        ]
        if data.joined and listed.rows.sources == data.rows.sources:
            selected = selected.dropping(foreign)  # They were joined on later.
        elif foreign:
            selected = selected.vague(None)  # The list need not hold those names.
        if selected.rest is not None:
            rest = selected.rest | (listed.rest & {NUMBERS_ONLY})
            # The names were picked by a test, or are those of another table.
            is_foreign = only(listed.rest, Source).isdisjoint(selected.rest)
            selected = selected._replace(rest=without(rest, Source) if is_foreign else rest)
    return selected._replace(column_doubt=selected.column_doubt or listed.column_doubt)


def renamed(data: Data, names: Value) -> Data:
    """`data` with its columns named anew, in an order that we do not know."""
    listed, is_complete = names_in(names)
    if isinstance(names, ColumnNames):
        is_opaque = not data.columns and UNNAMED in (data.rest or NO_FACTS)
        return data._replace(form="frame").vague(None, unless=not is_opaque)
    if not is_complete or not listed:
        return data._replace(form="frame").vague(None, unless=not data.columns)
    if len(listed) == len(data.columns) and data.rest is None:
        return data._replace(columns=dict(zip(listed, data.columns.values(), strict=True)))
    shared = data.blurred_facts() - {UNNAMED}
    columns = {name: data.columns.get(name, shared | {Origin(name)}) for name in listed}
    return data._replace(columns=columns, rest=None, column_doubt=None, form="frame")


def operate_on_names(operator: str, operands: list[Value]) -> Value | None:
    left, right = spliced(operands[0]), spliced(operands[-1])
    if isinstance(left, NameTest):
        if operator == "BitInvert":
            return type(left)(left.names, not left.keeps, left.is_open)
        if isinstance(right, NameTest) and not left.keeps and not right.keeps:
            kinds = {type(each) for each in (left, right) if each.is_open}
            kind = PatternTest if kinds == {PatternTest} and type(left) is type(right) else NameTest
            return kind(left.names + right.names, False, bool(kinds))
        return Unknown()
    if isinstance(left, (AnyColumn, ColumnNames)) and operator in (
        "Equal",
        "NotEqual",
        "In",
        "NotIn",
    ):
        names, is_complete = names_in(right)
        if is_complete:
            return NameTest(names, operator in ("Equal", "In"))
        if names and operator == "NotIn":
            return NameTest(names, keeps=False, is_open=True)
    if isinstance(right, AnyColumn) and operator in ("In", "NotIn") and (text := text_of(left)):
        test = names_like(right.names.content, "contains", [text])
        return NameTest(test.names, operator == "In", is_open=True)
    if isinstance(right, ColumnNames) and isinstance(left, Const) and operator in ("In", "NotIn"):
        return has_column(right.content, str(left.value), operator)
    if isinstance(left, ColumnNames) and operator == "Subtract":
        return ColumnNames(_without(left.content, right), left.chosen_by | chosen_by(right))
    if isinstance(left, Seq) and isinstance(right, ColumnNames):
        left, right = right, left
    if isinstance(left, ColumnNames) and operator == "BitAnd" and (shared := _shared(left, right)):
        return shared
    if isinstance(left, ColumnNames) and operator in ("Add", "BitOr"):
        return ColumnNames(_with(left.content, right), left.chosen_by | chosen_by(right))
    if isinstance(left, (AnyColumn, ColumnNames)) or isinstance(right, (AnyColumn, ColumnNames)):
        return Unknown(facts_of(operands))
    return None


def names_like(data: Data, method: str, texts: list[str]) -> NameTest:
    """The columns whose names start with, end with or contain one of the texts."""
    matches = NAME_TESTS[method]
    return _names_that(lambda name: any(matches(name, text) for text in texts), data)


def _names_that(matches: Callable[[str], object], data: Data) -> NameTest:
    full = known_in_full(data)
    names = [*filter(matches, full.columns)]
    return PatternTest(names, keeps=True, is_open=True) if full is data else NameTest(names, True)


def names_matching(
    data: Data, pattern: str, method: str = "search", *, any_case: bool = False
) -> NameTest | None:
    """The columns whose names a regular expression matches."""
    matches = name_matcher(pattern, method, any_case=any_case) if GAP not in pattern else None
    return matches and _names_that(matches, data)


def _shared(names: ColumnNames, other: Value) -> Value | None:
    listed, is_complete = names_in(other)
    if not is_complete or names.chosen_by or not names.content.exact:
        return None
    return Seq((Const(name) for name in listed if names.content.may_have(name)), "set")


def has_column(data: Data, name: str, operator: str) -> Value:
    """Code that asks for a column by name expects it, so one that may be there is."""
    if not data.may_have(name) and not data.exact:
        return Unknown()
    return Const(data.may_have(name) == (operator == "In"))


def _without(data: Data, removed: Value, site: Site | None = None) -> Data:
    removed = spliced(removed)
    if isinstance(removed, ColumnNames) and is_narrowed(removed.content):
        return without_narrowed(data, removed.content)
    if isinstance(removed, ColumnNames) and is_whole_tail_of(removed.content, data):
        if (left := without_whole_tail(data, removed.content)).columns:
            return left
    names, is_complete = names_in(removed)
    return data.dropping(names).vague(site, unless=is_complete)


def _with(data: Data, added: Value) -> Data:
    if isinstance(added := spliced(added), ColumnNames):
        return union(data, added.content)
    names, is_complete = names_in(added)
    return with_names(data, names).vague(None, unless=is_complete)


def names_method(context: Context, names: ColumnNames, method: str, call: Call) -> Value:
    data, argument = names.content, next(iter(call.values), NONE)
    if method in _SAME_NAMES:
        return ColumnNames(data, names.chosen_by)
    if method in ("drop", "difference"):
        return ColumnNames(_without(data, argument), names.chosen_by | chosen_by(argument))
    if method in ("union", "intersection"):
        operator = "BitOr" if method == "union" else "BitAnd"
        return operate_on_names(operator, [names, argument]) or Unknown()
    texts, is_complete = names_in(argument)
    if method in _BY_PATTERN and constant(call.kwargs.get("regex"), True) and is_complete and texts:
        any_case = constant(call.kwargs.get("case")) is False
        return names_matching(data, texts[0], _BY_PATTERN[method], any_case=any_case) or Unknown()
    if method in NAME_TESTS and texts and is_complete:
        return names_like(data, method, texts)
    if method == "isin":
        return operate_on_names("In", [names, argument]) or Unknown()
    if method in ("remove", "discard"):
        context.write(names, _without(data, argument))
    elif method in ("append", "extend", "add", "update"):
        context.write(names, _with(data, argument))
    elif method == "pop":
        context.write(names, data.vague(call.site))
    return Unknown(names.chosen_by | facts_of(call.values))


def narrowed(names: ColumnNames, conditions: list[tuple[Value, bool]]) -> ColumnNames:
    """The names for which the conditions came out so."""
    data, facts = names.content, names.chosen_by
    for condition, answer in conditions:
        tests = condition.inputs if isinstance(condition, Unknown) and answer else ()
        for test in tests or (condition,):
            is_negated = isinstance(condition, Unknown) and condition.operator not in ("And", "Or")
            if isinstance(test, NameTest):
                keeps = test.keeps == (answer != is_negated)
                data = NameTest(test.names, keeps, test.is_open).applied(data)
            else:
                data, facts = data.vague(None), facts | chosen_by(condition)
    return ColumnNames(data, facts)
