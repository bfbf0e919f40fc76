"""Loops and comprehensions that only sort column names into lists.

Their tests are run on each known name, and once on a name that stands for all others. No branch is
joined, so the cost is linear in the number of columns.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import libcst as cst

from splitlint.domain.facts import NO_FACTS, Facts, only
from splitlint.domain.rows import Source
from splitlint.domain.table import Data
from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.conditions import truth
from splitlint.interpreter.loops import known_items
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.nodes import dotted_name, small_statements, variable_name
from splitlint.interpreter.objects import Call, Scope
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Table,
    Value,
    operand,
    settled,
    text_of,
)
from splitlint.libraries.library_values import AnyColumn, ColumnNames
from splitlint.libraries.tables.column_names import chosen_by, names_in
from splitlint.libraries.tables.column_screens import fullness_test, type_test
from splitlint.libraries.tables.name_lists import is_narrowed, narrow, numbers_only, spliced
from splitlint.libraries.tables.stub_columns import known_in_full
from splitlint.syntax.descent import walk

_ANY_OTHER = "\0"
_LONG_LIST = 16  # A shorter list of constants is as well unrolled.
_REPORTERS = frozenset({"print", "log", "logger", "logging", "warnings"})


class _Undecided(Exception):
    """A test turns on data or on settings that are unknown."""


class _Perhaps(Exception):
    """A test asks whether the name is among others that are only partly known."""


def pick_names(machine: Machine, node: cst.CSTNode, iterable: Value) -> Value | None:
    """A comprehension's list, or `NONE` for a loop that has been run. None if it is no filter."""
    clause = node if isinstance(node, cst.For) else getattr(node, "for_in", None)
    if clause is None or not (variable := variable_name(clause.target)):
        return None
    source = spliced(settled(iterable))
    if isinstance(source, Table) and source.content.form == "frame":
        data = source.content
        if not data.is_item and data.by is None and not data.rows.pieces[0].source.doubts:
            source = ColumnNames(data)
    if not isinstance(source, (ColumnNames, Seq)) or not _is_filter(node, variable):
        return None
    run = _Filter(machine, variable, source)
    if isinstance(source, Seq):
        names, is_complete = names_in(source)
        tests = _tests(node.body) if isinstance(node, cst.For) else [e.test for e in _ifs(node)]
        if not is_complete or not (len(names) > _LONG_LIST or any(map(run.reads_content, tests))):
            return None
    frame, enclosing = machine.frame, machine.frame.scope
    frame.scope = Scope(enclosing)
    try:
        lists = run.sort(node)
    except _Undecided:
        return None
    finally:
        frame.scope = enclosing
    if not isinstance(node, cst.For):
        return lists[node]
    for target, picked in lists.items():
        assert isinstance(target, cst.BaseExpression)
        _extend(machine, target, picked)
    return NONE


def _extend(machine: Machine, target: cst.BaseExpression, names: Value) -> None:
    owner = operand(machine.evaluate(target))
    was_known = isinstance(owner, Seq) and names_in(spliced(owner))[1]
    machine.call_method(owner, "extend", Call(machine.site(target), [names], {}))
    if was_known and (whole := spliced(owner)) is not owner:
        machine.assign(target, whole)


def _is_filter(node: cst.CSTNode, variable: str) -> bool:
    if isinstance(node, cst.For):
        return (
            not node.orelse and _only_sorts(node.body, variable) and any(_targets(node, variable))
        )
    assert isinstance(node, cst.BaseSimpleComp)
    clause = node.for_in
    return bool(clause.ifs) and not clause.inner_for_in and variable_name(node.elt) == variable


def _ifs(comprehension: cst.CSTNode) -> Sequence[cst.CompIf]:
    assert isinstance(comprehension, cst.BaseSimpleComp)
    return comprehension.for_in.ifs


def _arms(statement: cst.If) -> Iterator[tuple[cst.BaseExpression | None, cst.BaseSuite]]:
    clause: cst.If | cst.Else | None = statement
    while isinstance(clause, cst.If):
        yield clause.test, clause.body
        clause = clause.orelse
    if clause:
        yield None, clause.body


def _statements(suite: cst.BaseSuite) -> Iterator[cst.CSTNode]:
    for statement in small_statements(suite):
        yield statement
        for _, body in _arms(statement) if isinstance(statement, cst.If) else ():
            yield from _statements(body)


def _tests(suite: cst.BaseSuite) -> list[cst.BaseExpression]:
    branches = (each for each in _statements(suite) if isinstance(each, cst.If))
    return [test for each in branches for test, _ in _arms(each) if test]


def _targets(loop: cst.For, variable: str) -> list[cst.BaseExpression]:
    return [found for each in _statements(loop.body) if (found := _appended_to(each, variable))]


def _appended_to(statement: cst.CSTNode, variable: str) -> cst.BaseExpression | None:
    """`kept` in `kept.append(name)`."""
    call = statement.value if isinstance(statement, cst.Expr) else None
    if not isinstance(call, cst.Call) or not isinstance(call.func, cst.Attribute):
        return None
    is_added = [variable_name(each.value) for each in call.args] == [variable]
    is_named = isinstance(call.func.value, (cst.Name, cst.Attribute))
    return (
        call.func.value
        if is_added and is_named and call.func.attr.value in ("append", "add")
        else None
    )


def _only_sorts(suite: cst.BaseSuite, variable: str) -> bool:
    for each in _statements(suite):
        if isinstance(each, cst.Assign):  # `lowered = name.lower()`
            is_local = len(each.targets) == 1 and variable_name(each.targets[0].target)
            if not is_local or is_local == variable or not _is_about_text(each.value, variable):
                return False
        elif isinstance(each, cst.Expr) and not _appended_to(each, variable):
            if _REPORTERS.isdisjoint(dotted_name(each.value).lower().split(".")[:2]):
                return False
        elif not isinstance(each, (cst.Expr, cst.If, cst.Continue, cst.Pass)):
            return False
    return True


def _is_about_text(node: cst.BaseExpression, variable: str) -> bool:
    parts = walk(node)
    if not any(isinstance(each, (cst.Call, cst.Comparison)) for each in parts):
        return False  # `found = True` is for the code after the loop.
    calls = (dotted_name(each).rpartition(".")[2] for each in parts if isinstance(each, cst.Call))
    is_pure = all(name in ("any", "all", "str") or hasattr(str, name) for name in calls)
    return (
        is_pure and not isinstance(node, cst.BinaryOperation) and not _indexes_by(parts, variable)
    )


def _indexes_by(parts: Sequence[cst.CSTNode], variable: str) -> bool:
    return any(isinstance(e, cst.Index) and variable_name(e.value) == variable for e in parts)


class _Filter:
    """One run of a filter over a list of names."""

    def __init__(self, machine: Machine, variable: str, source: ColumnNames | Seq) -> None:
        self.machine, self.variable, self.source = machine, variable, source
        self.data = known_in_full(source.content) if isinstance(source, ColumnNames) else None
        self.name = ""  # The one that is being tested.
        self.mentioned: dict[str, None] = {}  # Those that the tests compare it with.
        self.is_by_pattern = self.is_by_type = False
        self.has_numbers = True  # What the columns are taken to hold.
        self.facts: Facts = source.facts()
        self._reads: dict[cst.CSTNode, bool] = {}
        self._screens: dict[cst.CSTNode, tuple[bool | None, bool | None]] = {}

    def sort(self, node: cst.CSTNode) -> dict[cst.CSTNode, Value]:
        """What each list gains, by the node that names the list."""
        data = self.data
        targets = _targets(node, self.variable) if isinstance(node, cst.For) else [node]
        lists = {dotted_name(each): each for each in targets}
        names = list(data.columns) if data else names_in(self.source)[0]
        has_tail = data is not None and data.rest is not None
        goes_to = {name: self._lists_of(node, name) for name in (*names, *[_ANY_OTHER] * has_tail)}
        while data and (
            more := [e for e in self.mentioned if e not in goes_to and data.may_have(e)]
        ):
            goes_to.update({name: self._lists_of(node, name) for name in more})
        as_text: set[str] = set()
        if self.is_by_type:
            self.has_numbers = False
            for name, found in goes_to.items():
                as_text |= (self._lists_of(node, name) or set()) - (found or set())
        if as_text and not (data and len(as_text) < len(lists)):
            raise _Undecided  # It lists the columns that do not hold numbers.
        return {
            target: ColumnNames(data.vague(None), self.facts)
            if data and key in as_text
            else self._gained(key, goes_to)
            for key, target in lists.items()
        }

    def _gained(self, key: str, goes_to: dict[str, set[str] | None]) -> Value:
        data = self.data
        kept = [name for name, lists in goes_to.items() if lists and key in lists]
        unsure = [name for name, lists in goes_to.items() if lists is None]
        if data is None:
            if self.facts:
                raise _Undecided
            return Seq(map(Const, kept))
        gone = goes_to.keys() - {*kept, *unsure, _ANY_OTHER}
        is_whole = data.rest is not None and bool(only(data.rest, Source))
        sure = [e for e in kept if e != _ANY_OTHER and (e in data.columns or is_whole)]
        may_have_others = self.is_by_pattern and (data.rest is not None or not data.exact)
        has_tail = may_have_others or unsure or len(sure) < len(kept)
        if not has_tail and not self.facts and not self.is_by_type:
            return Seq(map(Const, sure))
        is_allow_list = data.rest is not None and _ANY_OTHER not in (*kept, *unsure)
        unsure = [name for name in unsure if name in data.columns]
        columns = {e: data.columns.get(e) or data.column_facts(e) for e in (*sure, *unsure)}
        result = data._replace(columns=columns).dropping(gone)
        if is_allow_list and not self.facts:  # Code that asks for columns expects them.
            result = result._replace(column_doubt=None)
        if not has_tail:
            result = result._replace(rest=None)
        elif self.is_by_pattern or unsure or _ANY_OTHER not in kept:
            result = narrow(result, unsure)
        return ColumnNames(numbers_only(result) if self.is_by_type else result, self.facts)

    def _lists_of(self, node: cst.CSTNode, name: str) -> set[str] | None:
        """The lists that a name goes into, or None if that depends on names that are unknown."""
        self.name = name
        self._bind(self.variable, Const(name))
        found: set[str] = set()
        try:
            if isinstance(node, cst.For):
                self._run(node.body, found)
            elif all(self._holds(each.test) for each in _ifs(node)):
                found.add(dotted_name(node))
        except _Perhaps:
            return None
        return found

    def _bind(self, name: str, value: Value) -> None:
        self.machine.frame.scope.cell(name).content = value

    def _run(self, suite: cst.BaseSuite, found: set[str]) -> bool:
        """Returns whether it came to `continue`."""
        for each in small_statements(suite):
            if isinstance(each, cst.Continue):
                return True
            if isinstance(each, cst.If):
                arms = (body for test, body in _arms(each) if test is None or self._holds(test))
                if (arm := next(arms, None)) and self._run(arm, found):
                    return True
            elif isinstance(each, cst.Assign):
                self.is_by_pattern = True
                self._bind(variable_name(each.targets[0].target), self._value(each.value))
            elif target := _appended_to(each, self.variable):
                found.add(dotted_name(target))
        return False

    def _value(self, node: cst.BaseExpression) -> Value:
        return settled(operand(self.machine.evaluate(node)))

    def reads_content(self, test: cst.BaseExpression) -> bool:
        if test not in self._reads:
            self._reads[test] = _indexes_by(walk(test), self.variable)
        return self._reads[test]

    def _holds(self, test: cst.BaseExpression) -> bool:
        if isinstance(test, cst.BooleanOperation):
            combine = any if isinstance(test.operator, cst.Or) else all
            return combine(map(self._holds, (test.left, test.right)))
        if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
            return not self._holds(test.expression)
        if isinstance(test, cst.Call) and variable_name(test.func) in ("any", "all") and test.args:
            if isinstance(each := test.args[0].value, (cst.GeneratorExp, cst.ListComp)):
                return (any if variable_name(test.func) == "any" else all)(self._each_holds(each))
        if self.reads_content(test):
            return self._screened(test)
        if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
            if (outcome := self._compared(test.left, test.comparisons[0])) is not None:
                return outcome
        self.is_by_pattern = True
        if (outcome := truth(self._value(test))) is None:
            raise _Undecided
        return outcome

    def _each_holds(self, tests: cst.GeneratorExp | cst.ListComp) -> Iterator[bool]:
        clause = tests.for_in
        items = known_items(self.machine, self._value(clause.iter))
        if (
            items is None
            or clause.inner_for_in
            or variable_name(clause.target) in ("", self.variable)
        ):
            raise _Undecided
        for item in items:
            self._bind(variable_name(clause.target), item)
            if all(self._holds(each.test) for each in clause.ifs):
                yield self._holds(tests.elt)

    def _screened(self, test: cst.BaseExpression) -> bool:
        machine = self.machine
        if test not in self._screens:
            by_type = type_test(machine, test)
            by_fullness = fullness_test(machine, test) if by_type is None else None
            self._screens[test] = by_type, by_fullness
            if by_fullness is not None and isinstance(self.source, ColumnNames):
                self._bind(self.variable, AnyColumn(self.source))
                self.facts |= chosen_by(self._value(test))
                self._bind(self.variable, Const(self.name))
        by_type, by_fullness = self._screens[test]
        if by_type is not None:
            self.is_by_type = True
            return by_type == self.has_numbers
        if by_fullness is None:
            raise _Undecided
        self.is_by_pattern = True
        return by_fullness

    def _compared(self, left: cst.BaseExpression, target: cst.ComparisonTarget) -> bool | None:
        """For `name in names`, `name == other` and `"_lag" in name`."""
        operator, right = target.operator, target.comparator
        is_positive = isinstance(operator, (cst.In, cst.Equal))
        is_among = isinstance(operator, (cst.In, cst.NotIn))
        if not is_positive and not isinstance(operator, (cst.NotIn, cst.NotEqual)):
            return None
        if variable_name(right) == self.variable:
            if is_among:
                return self._contains(self._value(left)) == is_positive
            left, right = right, left
        if variable_name(left) != self.variable:
            return None
        other = spliced(self._value(right))
        if isinstance(other, (ColumnNames, Table)) and is_among:
            return self._is_column_of(other.content, other) == is_positive
        if isinstance(other, Const) == is_among:
            return None
        names, is_complete = names_in(Seq(other.keys()) if isinstance(other, Dict) else other)
        if self.name == _ANY_OTHER:
            self.mentioned.update(dict.fromkeys(names))
        if not is_complete or any(GAP in name for name in names if name != self.name):
            raise _Undecided
        return (self.name in names) == is_positive

    def _contains(self, part: Value) -> bool:
        if type(part) is not Const or (text := text_of(part)) is None:
            raise _Undecided
        self.is_by_pattern = True
        if GAP in self.name and text not in self.name and any(map(str.isdigit, text)):
            raise _Perhaps  # `"_7d" in name`, for a name that is made as `f"mean_{days}d"`.
        return text in self.name

    def _is_column_of(self, other: Data, names: Value) -> bool:
        name, own = self.name, self.data
        if other.form != "frame":
            raise _Undecided
        if isinstance(names, ColumnNames):
            self.facts |= names.chosen_by
        if name == _ANY_OTHER:
            self.mentioned.update(dict.fromkeys([*other.columns, *sorted(other.dropped)]))
        if own is None or own.columns.get(name) == NO_FACTS:
            return other.may_have(name)  # Code that asks for a column by name expects it.
        if name in other.columns or not other.may_have(name):
            if not other.exact and isinstance(names, ColumnNames) and names.chosen_by:
                raise _Undecided
            return name in other.columns
        is_same_table = set(own.tables) <= set(other.tables)
        if not other.exact and not (is_same_table and (is_narrowed(own) or not own.exact)):
            raise _Undecided
        if is_narrowed(other) or not is_same_table:
            raise _Perhaps
        return True
