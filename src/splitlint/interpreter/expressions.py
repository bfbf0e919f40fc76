"""The visitor for expressions. Each method visits just the children that matter."""

from __future__ import annotations

import builtins
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar, Literal

import libcst as cst

from splitlint.domain.guards import NEVER
from splitlint.domain.loop_counters import Loop
from splitlint.domain.sites import Site
from splitlint.interpreter.branches import Arm, decide, each_case, run_arms
from splitlint.interpreter.conditions import truth
from splitlint.interpreter.imports import module_attribute, star_import
from splitlint.interpreter.joins import Join
from splitlint.interpreter.loops import element, known_items, run_loop
from splitlint.interpreter.machine import Exit, Machine
from splitlint.interpreter.nodes import variable_name
from splitlint.interpreter.objects import Call, Function, Imported, Instance, Scope
from splitlint.interpreter.python import containers
from splitlint.interpreter.python.operators import COMPARISONS, formatted, negation, plain_result
from splitlint.interpreter.values import (
    FALSE,
    NONE,
    TRUE,
    Condition,
    Const,
    Dict,
    Either,
    LibraryName,
    Seq,
    Slice,
    Text,
    Unknown,
    Value,
    each_value,
    is_tracked,
    items_of,
    key_of,
    operand,
    picked,
    settled,
)

_KEYWORDS = {"None": NONE, "True": TRUE, "False": FALSE}
_BUILTINS = frozenset(dir(builtins))


class Expressions(Machine):
    evaluators: ClassVar[dict[str, Callable[..., Value]]]

    def evaluate(self, node: cst.BaseExpression) -> Value:
        self.steps_left -= 1
        visit = self.evaluators.get(type(node).__name__)
        return visit(self, node) if visit else Unknown()

    def evaluate_Name(self, node: cst.Name) -> Value:
        name = node.value
        scope: Scope | None = self.frame.scope
        while scope is not None:
            cell = scope.cells.get(name)
            if cell is not None and (value := cell.content) is not None:
                if type(value) is Imported:
                    value = cell.content = module_attribute(self, value.module, value.name)
                elif type(value) is Either and Imported in map(type, each_value(value)):
                    return self.combine(self._imported, [value])
                return value
            scope = scope.parent
        if name in _KEYWORDS:
            return _KEYWORDS[name]
        module = self.frame.scope.outermost
        if name in _BUILTINS:
            found: Value = LibraryName(f"builtins.{name}")
        else:
            found = star_import(self, module, name) or Unknown(site=self.site(node), name=name)
            if isinstance(found, Unknown) and (library := self.semantics.customary_library(name)):
                found = LibraryName(library)
        module.cell(name).content = found
        return found

    def _imported(self, values: list[Value]) -> Value:
        (value,) = values
        return (
            module_attribute(self, value.module, value.name) if type(value) is Imported else value
        )

    def combine(self, make: Callable[[list[Value]], Value], values: list[Value]) -> Value:
        """What `make` gives for the values, which it only puts together and does not look into."""
        if Either in map(type, values):
            return each_case(self, lambda: make([picked(each) for each in values]))
        return make(values)

    def evaluate_Integer(self, node: cst.Integer) -> Value:
        return Const(int(node.value, 0)) if len(node.value) < 20 else Unknown()

    def evaluate_Float(self, node: cst.Float) -> Value:
        return Const(float(node.value))

    def evaluate_SimpleString(self, node: cst.SimpleString) -> Value:
        # Escapes are left as written: we compare strings only with each other.
        text = node.value
        if text[0] == text[-1] and text[1] != text[0]:
            return Const(text[1:-1])
        return Const(node.raw_value)

    def evaluate_ConcatenatedString(self, node: cst.ConcatenatedString) -> Value:
        return self.combine(formatted, [self.evaluate(node.left), self.evaluate(node.right)])

    def evaluate_FormattedString(self, node: cst.FormattedString) -> Value:
        return self.combine(
            formatted,
            [
                self.evaluate(part.expression)
                if isinstance(part, cst.FormattedStringExpression)
                else Const(getattr(part, "value", ""))
                for part in node.parts
            ],
        )

    def evaluate_Ellipsis(self, node: cst.Ellipsis) -> Value:
        return Slice(NONE, NONE, NONE)

    def evaluate_Tuple(self, node: cst.Tuple) -> Value:
        return self._sequence(node.elements, "tuple")

    def evaluate_List(self, node: cst.List) -> Value:
        return self._sequence(node.elements, "list")

    def evaluate_Set(self, node: cst.Set) -> Value:
        return self._sequence(node.elements, "set")

    def _sequence(
        self, elements: Sequence[cst.BaseElement], kind: Literal["tuple", "list", "set"]
    ) -> Value:
        def make(given: list[Value]) -> Value:
            values: list[Value] = []
            is_open = False
            for each, value in zip(elements, given, strict=True):
                if type(each) is cst.Element:
                    values.append(value)
                else:
                    items = known_items(self, value) if isinstance(value, (Seq, Dict)) else None
                    values.extend(items_of(value) if items is None else items)
                    is_open = is_open or items is None
            return Seq(values, kind, is_open)

        return self.combine(make, [self.evaluate(each.value) for each in elements])

    def evaluate_Dict(self, node: cst.Dict) -> Value:
        keys = [
            picked(self.evaluate(each.key)) if isinstance(each, cst.DictElement) else None
            for each in node.elements
        ]

        def make(values: list[Value]) -> Value:
            entries: dict[Hashable, Value] = {}
            for key, value in zip(keys, values, strict=True):
                if key is None:
                    entries.update(value.content if isinstance(value, Dict) else {value: value})
                    continue
                entries[name := key_of(key)] = value
                if isinstance(name, str) and type(value) is not Const:
                    entries[name] = self.semantics.name(value, name)
            return Dict(entries)

        return self.combine(make, [self.evaluate(each.value) for each in node.elements])

    def evaluate_Attribute(self, node: cst.Attribute) -> Value:
        owner, name = self.evaluate(node.value), node.attr.value
        if type(owner) is Instance and (cell := owner.scope.cells.get(name)) and cell.content:
            return cell.content
        site = self.site(node)
        return each_case(self, lambda: self.get_attribute(operand(owner), name, site))

    @abstractmethod
    def get_attribute(self, owner: Value, name: str, site: Site) -> Value:
        """As `attribute`, but the result may differ between paths."""

    @abstractmethod
    def invoke(self, target: Value, method: str | None, call: Call) -> Value:
        """As `call` or `call_method`, but arguments and result may differ between paths."""

    def evaluate_Subscript(self, node: cst.Subscript) -> Value:
        owner, key, site = self.evaluate(node.value), self.subscript_key(node), self.site(node)
        return each_case(self, lambda: self._get_item(operand(owner), operand(key), site))

    def subscript_key(self, node: cst.Subscript) -> Value:
        keys: list[Value] = []
        for each in node.slice:
            index = each.slice
            if isinstance(index, cst.Index):
                keys.append(self.evaluate(index.value))
            elif isinstance(index, cst.Slice):
                bounds = (index.lower, index.upper, index.step)
                ends = [self.evaluate(bound) if bound else NONE for bound in bounds]
                keys.append(self.combine(lambda given: Slice(given[0], given[1], given[2]), ends))
        return keys[0] if len(keys) == 1 else self.combine(lambda given: Seq(given, "tuple"), keys)

    def item(self, owner: Value, key: Value, site: Site) -> Value:
        return operand(self._get_item(owner, key, site))

    def _get_item(self, owner: Value, key: Value, site: Site) -> Value:
        if isinstance(owner, Instance) and owner.cls.find("__getitem__"):
            return self.invoke(owner, "__getitem__", Call(site, [key], {}))
        plain = containers.get_item(self, owner, key, site)
        return plain or self.semantics.item(owner, key, site)

    def operate(self, operator: str, operands: list[Value], node: cst.CSTNode) -> Value:
        # `part is None` must see the None that `part * 2` would fail on.
        resolve = picked if operator in COMPARISONS else operand

        def operation() -> Value:
            given = [resolve(each) for each in operands]
            plain = plain_result(operator, given)
            return plain or self.semantics.operate(operator, given, self.site(node))

        is_plain = type(operands[0]) is type(operands[-1]) is Const
        return operation() if is_plain else each_case(self, operation)

    def evaluate_BinaryOperation(self, node: cst.BinaryOperation) -> Value:
        operands = [self.evaluate(node.left), self.evaluate(node.right)]
        return self.operate(type(node.operator).__name__, operands, node)

    def evaluate_UnaryOperation(self, node: cst.UnaryOperation) -> Value:
        value = self.evaluate(node.expression)
        if isinstance(node.operator, cst.Not):
            return self.combine(lambda given: negation(given[0]), [value])
        return self.operate(type(node.operator).__name__, [value], node)

    def evaluate_Comparison(self, node: cst.Comparison) -> Value:
        left, results = self.evaluate(node.left), []
        for each in node.comparisons:
            right = self.evaluate(each.comparator)
            results.append(self.operate(type(each.operator).__name__, [left, right], node))
            left = right
        undecided = [result for result in results if truth(result) is not True]
        return undecided[0] if undecided else results[0]

    def evaluate_BooleanOperation(self, node: cst.BooleanOperation) -> Value:
        left, path = self.evaluate(node.left), self.path
        entry, is_or = path.guard, isinstance(node.operator, cst.Or)
        holds = decide(self, left, entry)
        goes_on = entry & ~holds if is_or else holds
        if goes_on is NEVER:
            return left
        path.guard = goes_on
        right = self.evaluate(node.right)
        path.guard = entry
        if goes_on is entry or truth(right) is (not is_or):
            return right if goes_on is entry else left
        if is_or and not isinstance(settled(left), (Unknown, Text, Const, Either)):
            return left
        if is_or and not (isinstance(left, Unknown) and isinstance(right, Unknown)):
            return Join(self).values([(entry & holds, left), (goes_on, right)])
        return Condition("Or" if is_or else "And", left, right)

    def evaluate_IfExp(self, node: cst.IfExp) -> Value:
        condition = self.evaluate(node.test)
        entry = self.path.guard
        holds = decide(self, condition, entry)
        arms = [(holds, node.body), (entry & ~holds, node.orelse)]
        value: Value = run_arms(self, [Arm(g, partial(self.evaluate, each)) for g, each in arms])
        if holds is not NEVER and holds is not entry and is_tracked(value):
            self.semantics.act_on(condition, self.site(node.test))
        return value

    def evaluate_NamedExpr(self, node: cst.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.assign(node.target, value)
        return value

    def evaluate_Await(self, node: cst.Await) -> Value:
        return self.evaluate(node.expression)

    def evaluate_Yield(self, node: cst.Yield) -> Value:
        if isinstance(node.value, cst.From):
            given = operand(self.evaluate(node.value.item))
            items = known_items(self, given)
            values = items or [element(self, given, Loop(self.site(node)))]
            self.frame.yields.extend((value, items is None) for value in values)
        else:
            value = self.evaluate(node.value) if node.value else NONE
            self.frame.yields.append((value, bool(self.loops)))
        return Unknown()

    def evaluate_Lambda(self, node: cst.Lambda) -> Value:
        return self.make_function(node, "lambda")

    def make_function(self, node: cst.FunctionDef | cst.Lambda, name: str) -> Function:
        parameters = node.params
        defaults = {
            each.name.value: self.evaluate(each.default)
            for each in (*parameters.posonly_params, *parameters.params, *parameters.kwonly_params)
            if each.default
        }
        return Function(node, name, self.frame.file, self.frame.scope, defaults)

    def evaluate_Call(self, node: cst.Call) -> Value:
        function, method = node.func, None
        if type(function) is cst.Attribute:
            method, function = function.attr.value, function.value
        target = self.evaluate(function)
        given = [self.evaluate(each.value) for each in node.args]
        return each_case(
            self, lambda: self.invoke(operand(target), method, self._arguments(node, given))
        )

    def _arguments(self, node: cst.Call, given: list[Value]) -> Call:
        args: list[Value] = []
        kwargs: dict[str, Value] = {}
        is_open = False
        for each, value in zip(node.args, given, strict=True):
            value = operand(value) if each.star else value
            if each.keyword:
                kwargs[each.keyword.value] = value
            elif not each.star:
                args.append(value)
            elif each.star == "*":
                items = known_items(self, value)
                args.extend(items_of(value) if items is None else items)
                is_open = is_open or items is None
            elif isinstance(value, Dict):
                kwargs.update((k, v) for k, v in value.content.items() if isinstance(k, str))
                if value.is_open:  # `net(**{name: batch[name] for name in names})`
                    rest = {k: v for k, v in value.content.items() if isinstance(k, Value)}
                    kwargs["**"], is_open = Dict(dict(rest.items())), True
            else:
                kwargs["**"] = value
                is_open = True
        return Call(self.site(node), args, kwargs, is_open)

    def evaluate_ListComp(self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp) -> Value:
        source, site = self.evaluate(node.for_in.iter), self.site(node)

        def operation() -> Value:
            values: list[Value] = []

            def produce(conditions: list[tuple[Value, bool]]) -> None:
                value = self.evaluate(node.elt)
                keep = self.semantics.kept_if
                values.append(self.combine(lambda one: keep(one[0], conditions, site), [value]))

            def collect() -> Value:
                items = Seq(map(operand, values), is_open=not is_exact)
                return self.semantics.collect(items, iterable, site)

            iterable = operand(source)
            if node.for_in.ifs and (names := self.semantics.pick_names(node, iterable)):
                return names
            is_exact = self._comprehend(node.for_in, iterable, produce)
            return each_case(self, collect)

        return each_case(self, operation)

    evaluate_SetComp = evaluate_GeneratorExp = evaluate_ListComp

    def evaluate_DictComp(self, node: cst.DictComp) -> Value:
        source = self.evaluate(node.for_in.iter)

        def operation() -> Value:
            entries: dict[Hashable, Value] = {}

            def produce(conditions: list[tuple[Value, bool]]) -> None:
                key = key_of(operand(self.evaluate(node.key)))
                entries[key] = self.evaluate(node.value)

            self._comprehend(node.for_in, operand(source), produce)
            values = list(entries.values())
            return self.combine(lambda given: Dict(dict(zip(entries, given, strict=True))), values)

        return each_case(self, operation)

    def _comprehend(
        self,
        outermost: cst.CompFor,
        iterable: Value,
        produce: Callable[[list[tuple[Value, bool]]], None],
    ) -> bool:
        """Returns whether each item was decided."""
        is_exact = True

        def walk(clause: cst.CompFor, iterable: Value, above: list[tuple[Value, bool]]) -> None:
            nonlocal is_exact

            def body(item: Value) -> Exit | None:
                nonlocal is_exact
                self.assign(clause.target, item)
                conditions = list(above)
                for each in clause.ifs:
                    condition = self.evaluate(each.test)
                    if (decided := truth(condition)) is False:
                        return None
                    if decided is None:
                        conditions.append((operand(condition), True))
                        is_exact = False
                if inner := clause.inner_for_in:
                    walk(inner, operand(self.evaluate(inner.iter)), conditions)
                else:
                    produce(conditions)
                return None

            _, unrolled = run_loop(
                self, iterable, body, self.site(clause), variable_name(clause.target)
            )
            is_exact = is_exact and unrolled

        frame, enclosing = self.frame, self.frame.scope
        frame.scope = Scope(enclosing)
        walk(outermost, iterable, [])
        frame.scope = enclosing
        return is_exact
