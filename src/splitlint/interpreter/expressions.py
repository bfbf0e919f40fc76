"""The visitor for expressions. Each method visits just the children that matter."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

import libcst as cst

from splitlint.domain.loop_counters import Loop
from splitlint.domain.sites import Site
from splitlint.interpreter.branches import choose, decide, is_tracked, truth
from splitlint.interpreter.imports import module_attribute, star_import
from splitlint.interpreter.loops import element, known_items, run_loop
from splitlint.interpreter.machine import Exit, Machine
from splitlint.interpreter.nodes import variable_name
from splitlint.interpreter.objects import Call, Function, Imported, Instance, Scope
from splitlint.interpreter.python import containers
from splitlint.interpreter.python.operators import formatted, negation, plain_result
from splitlint.interpreter.values import (
    FALSE,
    NONE,
    TRUE,
    Const,
    Dict,
    Seq,
    Slice,
    Unknown,
    Value,
    facts_of,
    items_of,
    key_of,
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
                return value
            scope = scope.parent
        if name in _KEYWORDS:
            return _KEYWORDS[name]
        module = self.frame.scope.outermost
        if name in _BUILTINS:
            found: Value = Unknown(qualified=f"builtins.{name}")
        else:
            found = star_import(self, module, name) or Unknown(site=self.site(node), name=name)
            if isinstance(found, Unknown) and (library := self.semantics.customary_library(name)):
                found = Unknown(qualified=library)
        module.cell(name).content = found
        return found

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
        return formatted([self.evaluate(node.left), self.evaluate(node.right)])

    def evaluate_FormattedString(self, node: cst.FormattedString) -> Value:
        return formatted(
            [
                self.evaluate(part.expression)
                if isinstance(part, cst.FormattedStringExpression)
                else Const(getattr(part, "value", ""))
                for part in node.parts
            ]
        )

    def evaluate_Ellipsis(self, node: cst.Ellipsis) -> Value:
        return Slice(NONE, NONE, NONE)

    def evaluate_Tuple(self, node: cst.Tuple) -> Value:
        values, is_open = self._elements(node.elements)
        return Seq(values, "tuple", is_open)

    def evaluate_List(self, node: cst.List) -> Value:
        values, is_open = self._elements(node.elements)
        return Seq(values, "list", is_open)

    def evaluate_Set(self, node: cst.Set) -> Value:
        values, is_open = self._elements(node.elements)
        return Seq(values, "set", is_open)

    def _elements(self, elements: Sequence[cst.BaseElement]) -> tuple[list[Value], bool]:
        values: list[Value] = []
        is_open = False
        for each in elements:
            value = self.evaluate(each.value)
            if type(each) is cst.Element:
                values.append(value)
            else:
                items = known_items(self, value) if isinstance(value, (Seq, Dict)) else None
                values.extend(items_of(value) if items is None else items)
                is_open = is_open or items is None
        return values, is_open

    def evaluate_Dict(self, node: cst.Dict) -> Value:
        entries: dict[Hashable, Value] = {}
        for each in node.elements:
            if isinstance(each, cst.DictElement):
                key = key_of(self.evaluate(each.key))
                entries[key] = value = self.evaluate(each.value)
                if isinstance(key, str) and type(value) is not Const:
                    self.semantics.name(value, key)
            else:
                value = self.evaluate(each.value)
                entries.update(value.content if isinstance(value, Dict) else {value: value})
        return Dict(entries)

    def evaluate_Attribute(self, node: cst.Attribute) -> Value:
        return self.attribute(self.evaluate(node.value), node.attr.value, self.site(node))

    def evaluate_Subscript(self, node: cst.Subscript) -> Value:
        return self.item(self.evaluate(node.value), self.subscript_key(node), self.site(node))

    def subscript_key(self, node: cst.Subscript) -> Value:
        keys: list[Value] = []
        for each in node.slice:
            index = each.slice
            if isinstance(index, cst.Index):
                keys.append(self.evaluate(index.value))
            elif isinstance(index, cst.Slice):
                bounds = (index.lower, index.upper, index.step)
                start, stop, step = (self.evaluate(b) if b else NONE for b in bounds)
                keys.append(Slice(start, stop, step))
        return keys[0] if len(keys) == 1 else Seq(keys, "tuple")

    def item(self, owner: Value, key: Value, site: Site) -> Value:
        if isinstance(owner, Instance) and owner.cls.find("__getitem__"):
            return self.call_method(owner, "__getitem__", Call(site, [key], {}))
        plain = containers.get_item(self, owner, key, site)
        return plain or self.semantics.item(owner, key, site)

    def operate(self, operator: str, operands: list[Value], node: cst.CSTNode) -> Value:
        plain = plain_result(operator, operands)
        return plain or self.semantics.operate(operator, operands, self.site(node))

    def evaluate_BinaryOperation(self, node: cst.BinaryOperation) -> Value:
        operands = [self.evaluate(node.left), self.evaluate(node.right)]
        return self.operate(type(node.operator).__name__, operands, node)

    def evaluate_UnaryOperation(self, node: cst.UnaryOperation) -> Value:
        operand = self.evaluate(node.expression)
        if isinstance(node.operator, cst.Not):
            return negation(operand)
        return self.operate(type(node.operator).__name__, [operand], node)

    def evaluate_Comparison(self, node: cst.Comparison) -> Value:
        left, results = self.evaluate(node.left), []
        for each in node.comparisons:
            right = self.evaluate(each.comparator)
            results.append(self.operate(type(each.operator).__name__, [left, right], node))
            left = right
        undecided = [result for result in results if truth(result) is not True]
        return undecided[0] if undecided else results[0]

    def evaluate_BooleanOperation(self, node: cst.BooleanOperation) -> Value:
        left = self.evaluate(node.left)
        settles = isinstance(node.operator, cst.Or)
        decided = truth(left)
        if decided is not None:
            self.decisions += 1
            return left if decided == settles else self.evaluate(node.right)
        right = self.evaluate(node.right)
        if truth(right) is (not settles):
            return left
        if settles and not isinstance(settled(left), Unknown):
            return left
        if not settles and truth(right) is False:
            return right
        if settles and is_tracked(right) and not isinstance(right, Unknown):
            return right
        return Unknown(facts_of([left, right]), inputs=(left, right), made_by="and/or")

    def evaluate_IfExp(self, node: cst.IfExp) -> Value:
        condition = self.evaluate(node.test)
        decided = decide(self, condition)
        if decided is not None:
            return self.evaluate(node.body if decided else node.orelse)
        values = [self.evaluate(node.body), self.evaluate(node.orelse)]
        if any(map(is_tracked, values)):
            self.semantics.act_on(condition, self.site(node.test))
        return choose(self, values)

    def evaluate_NamedExpr(self, node: cst.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.assign(node.target, value)
        return value

    def evaluate_Await(self, node: cst.Await) -> Value:
        return self.evaluate(node.expression)

    def evaluate_Yield(self, node: cst.Yield) -> Value:
        if isinstance(node.value, cst.From):
            given = self.evaluate(node.value.item)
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
        function = node.func
        if type(function) is cst.Attribute:
            receiver = self.evaluate(function.value)
            return self.call_method(receiver, function.attr.value, self._arguments(node))
        callee = self.evaluate(function)
        return self.call(callee, self._arguments(node))

    def _arguments(self, node: cst.Call) -> Call:
        args: list[Value] = []
        kwargs: dict[str, Value] = {}
        is_open = False
        for each in node.args:
            value = self.evaluate(each.value)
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
                is_open = is_open or value.is_open
            else:
                kwargs["**"] = value
                is_open = True
        return Call(self.site(node), args, kwargs, is_open)

    def evaluate_ListComp(self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp) -> Value:
        values: list[Value] = []

        def produce(conditions: list[tuple[Value, bool]]) -> None:
            value = self.evaluate(node.elt)
            values.append(self.semantics.kept_if(value, conditions, self.site(node)))

        iterable, is_exact = self._comprehend(node.for_in, produce)
        items = Seq(values, is_open=not is_exact)
        return self.semantics.collect(items, iterable, self.site(node))

    evaluate_SetComp = evaluate_GeneratorExp = evaluate_ListComp

    def evaluate_DictComp(self, node: cst.DictComp) -> Value:
        entries: dict[Hashable, Value] = {}

        def produce(conditions: list[tuple[Value, bool]]) -> None:
            key = key_of(self.evaluate(node.key))
            entries[key] = self.evaluate(node.value)

        self._comprehend(node.for_in, produce)
        return Dict(entries)

    def _comprehend(
        self, outermost: cst.CompFor, produce: Callable[[list[tuple[Value, bool]]], None]
    ) -> tuple[Value, bool]:
        """Returns the outermost iterable, and whether each item was decided."""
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
                        conditions.append((condition, True))
                        is_exact = False
                if inner := clause.inner_for_in:
                    walk(inner, self.evaluate(inner.iter), conditions)
                else:
                    produce(conditions)
                return None

            _, unrolled = run_loop(
                self, iterable, body, self.site(clause), variable_name(clause.target)
            )
            is_exact = is_exact and unrolled

        iterable = self.evaluate(outermost.iter)
        frame, enclosing = self.frame, self.frame.scope
        frame.scope = Scope(enclosing)
        walk(outermost, iterable, [])
        frame.scope = enclosing
        return iterable, is_exact
