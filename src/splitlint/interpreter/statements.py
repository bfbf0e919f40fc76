"""The visitor for statements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import ClassVar

import libcst as cst

from splitlint.domain.guards import NEVER, any_of
from splitlint.domain.sites import Site
from splitlint.hints.row_names import purpose
from splitlint.hints.word_lists import has_word
from splitlint.interpreter.branches import Arm, decide, each_case, jump, run_arms, run_aside
from splitlint.interpreter.effects import has_effect
from splitlint.interpreter.expressions import Expressions
from splitlint.interpreter.imports import import_module, import_name
from splitlint.interpreter.loops import known_items, run_loop
from splitlint.interpreter.machine import Exit
from splitlint.interpreter.nodes import dotted_name, small_statements, variable_name
from splitlint.interpreter.objects import Bound, Call, Class, Function, Instance, Module, Scope
from splitlint.interpreter.python import containers
from splitlint.interpreter.values import (
    HALTED,
    NONE,
    Condition,
    Const,
    Dict,
    Either,
    Seq,
    Table,
    Unknown,
    Value,
    constant,
    each_value,
    items_of,
    operand,
    picked,
    settled,
)


class Statements(Expressions):
    runners: ClassVar[dict[str, Callable[..., Exit | None]]]

    def run_block(self, body: Sequence[cst.CSTNode]) -> Exit | None:
        runners, frame = self.runners, self.frame
        for statement in body:
            frame.statement = statement
            run = runners.get(type(statement).__name__)
            if run is not None and (ended := run(self, statement)) is not None:
                return ended
        return None

    def run_SimpleStatementLine(self, node: cst.SimpleStatementLine) -> Exit | None:
        return self.run_block(node.body)

    def run_Expr(self, node: cst.Expr) -> Exit | None:
        value = self.evaluate(node.value)
        return Exit.HALT if value is HALTED else None

    def run_Assign(self, node: cst.Assign) -> None:
        value = self.evaluate(node.value)
        for each in node.targets:
            self.assign(each.target, value)

    def run_AnnAssign(self, node: cst.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.evaluate(node.value))

    def run_AugAssign(self, node: cst.AugAssign) -> None:
        current, value = self.evaluate(node.target), self.evaluate(node.value)
        self.assign(
            node.target,
            each_case(self, lambda: self._updated(node, operand(current), operand(value))),
        )

    def _updated(self, node: cst.AugAssign, current: Value, value: Value) -> Value:
        operator = type(node.operator).__name__.removesuffix("Assign")
        if isinstance(current, Seq) and current.kind == "list" and operator == "Add":
            self.call_method(current, "extend", Call(self.site(node), [value], {}))
            return current
        result = operand(self.operate(operator, [current, value], node))
        table = settled(current)
        if isinstance(table, Table) and isinstance(result, Table) and not table.content.is_item:
            self.journal.write(table, result.content)
            return table
        return result

    def assign(self, target: cst.BaseExpression, value: Value) -> None:
        if isinstance(target, cst.Name):
            self.bind(target.value, value)
        elif isinstance(target, (cst.Tuple, cst.List)):
            each_case(self, lambda: self._unpack(target, operand(value)))
        elif isinstance(target, cst.Subscript):
            self._store_item(target, value)
        elif isinstance(target, cst.Attribute):
            owner = self.evaluate(target.value)
            each_case(self, lambda: self._store_attribute(target, operand(owner), value))

    def bind(self, name: str, value: Value) -> None:
        frame = self.frame
        self.store(frame.outer_names.get(name, frame.scope), name, value)

    def store(self, scope: Scope, name: str, value: Value) -> None:
        if type(value) is Either:
            for each in each_value(value):
                self.semantics.name(each, name)
                self.effort.note(each, self.steps_taken)
        elif type(value) is not Const:
            value = self.semantics.name(value, name)
            self.effort.note(value, self.steps_taken)
        self.journal.write(scope.cell(name), value)

    def _store_attribute(self, target: cst.Attribute, owner: Value, value: Value) -> None:
        if isinstance(owner, (Instance, Class, Module)) and owner.scope is not None:
            self.store(owner.scope, target.attr.value, value)
        else:
            self.semantics.set_attribute(owner, target.attr.value, picked(value), self.site(target))

    def _store_item(self, target: cst.Subscript, value: Value | None) -> None:
        owner, key = self.evaluate(target.value), self.subscript_key(target)
        each_case(
            self,
            lambda: self._set_item(target, operand(owner), operand(key), value and picked(value)),
        )

    def _set_item(
        self, target: cst.Subscript, owner: Value, key: Value, value: Value | None
    ) -> None:
        if value is not None and isinstance(owner, Dict):
            # It goes by its key, and by the dictionary's name if that is telling.
            holder = target.value.value if isinstance(target.value, cst.Name) else ""
            for name in (constant(key), holder if purpose(holder) else None):
                if isinstance(name, str):
                    value = self.semantics.name(value, name)
        if not containers.set_item(self, owner, key, value):
            self.semantics.set_item(owner, key, value, self.site(target))
            self.effort.note(settled(owner), self.steps_taken)
        elif type(owner) is Dict:
            self.semantics.entry_changed(owner)

    def _unpack(self, target: cst.Tuple | cst.List, value: Value) -> None:
        targets = target.elements
        if isinstance(value, Seq) and value.is_ranked:
            self.semantics.item(value, Const(0), self.site(target))  # It takes the winner.
        if isinstance(value, Instance) and value.cls.fields:
            items: list[Value] | None = [value.scope.get(name) or NONE for name in value.cls.fields]
        else:
            items = known_items(self, value) if isinstance(value, Seq) else None
        star = next((i for i, t in enumerate(targets) if type(t) is cst.StarredElement), None)
        if items is not None and star is not None and len(items) >= len(targets) - 1:
            stop = len(items) - (len(targets) - star - 1)
            items[star:stop] = [Seq(items[star:stop])]
        if items is None or len(items) != len(targets):
            items = self.semantics.unpack(value, len(targets), self.site(target))
        for each, item in zip(targets, items, strict=True):
            self.assign(each.value, item)

    def run_Del(self, node: cst.Del) -> None:
        target = node.target
        many = isinstance(target, (cst.Tuple, cst.List))
        for each in [e.value for e in getattr(target, "elements", ())] if many else [target]:
            if isinstance(each, cst.Subscript):
                self._store_item(each, None)

    def run_Import(self, node: cst.Import) -> None:
        for alias in node.names:
            dotted = dotted_name(alias.name)
            if alias.asname:
                self.assign(alias.asname.name, import_module(self, dotted))
            else:
                root = dotted.partition(".")[0]
                self.bind(root, import_module(self, root))

    def run_ImportFrom(self, node: cst.ImportFrom) -> None:
        module = import_module(self, dotted_name(node.module), len(node.relative))
        if isinstance(node.names, cst.ImportStar):
            self.frame.scope.outermost.star_imports.append(module)
            return
        for alias in node.names:
            imported = import_name(self, module, dotted_name(alias.name))
            self.assign(alias.asname.name if alias.asname else alias.name, imported)

    def run_Global(self, node: cst.Global) -> None:
        for each in node.names:
            self.frame.outer_names[each.name.value] = self.frame.scope.outermost

    def run_Nonlocal(self, node: cst.Nonlocal) -> None:
        for each in node.names:
            scope = self.frame.scope.parent
            while scope is not None and each.name.value not in scope.cells:
                scope = scope.parent
            self.frame.outer_names[each.name.value] = scope or self.frame.scope

    def run_Return(self, node: cst.Return) -> Exit:
        return self.leave(Exit.RETURN, self.evaluate(node.value) if node.value else NONE)

    def leave(self, how: Exit, value: Value | None = None) -> Exit:
        self.frame.jumps[how].append(jump(self, value))
        return how

    def run_Raise(self, node: cst.Raise) -> Exit:
        return Exit.RAISE

    def run_Break(self, node: cst.Break) -> Exit:
        return self.leave(Exit.BREAK)

    def run_Continue(self, node: cst.Continue) -> Exit:
        return self.leave(Exit.CONTINUE)

    def run_If(self, node: cst.If) -> Exit | None:
        cases: list[tuple[Callable[[], Value], cst.CSTNode, cst.BaseSuite]] = []
        clause: cst.If | cst.Else | None = node
        while isinstance(clause, cst.If):
            cases.append((partial(self.evaluate, clause.test), clause.test, clause.body))
            clause = clause.orelse
        return self._run_cases(cases, clause.body if clause else None)

    def run_Match(self, node: cst.Match) -> Exit | None:
        subject = self.evaluate(node.subject)

        def fits(pattern: cst.MatchPattern) -> Value:
            if isinstance(pattern, (cst.MatchValue, cst.MatchSingleton)):
                return self.operate("Equal", [subject, self.evaluate(pattern.value)], pattern)
            if isinstance(pattern, cst.MatchOr):
                either = (fits(each.pattern) for each in pattern.patterns)
                return reduce(lambda *pair: Condition("Or", *pair), either)
            if not isinstance(pattern, cst.MatchAs):
                return Unknown()
            if pattern.name:
                self.bind(pattern.name.value, subject)
            return fits(pattern.pattern) if pattern.pattern else Const(True)

        def matches(case: cst.MatchCase) -> Value:
            tests = (fits(case.pattern), self.evaluate(case.guard) if case.guard else Const(True))
            return Condition("And", *tests)

        cases: list[tuple[Callable[[], Value], cst.CSTNode, cst.BaseSuite]]
        cases = [(partial(matches, case), case.pattern, case.body) for case in node.cases]
        return self._run_cases(cases, None)

    def _run_cases(
        self,
        cases: list[tuple[Callable[[], Value], cst.CSTNode, cst.BaseSuite]],
        otherwise: cst.BaseSuite | None,
    ) -> Exit | None:
        arms: list[Arm] = []
        failed: tuple[tuple[Value, bool], ...] = ()
        path, entry = self.path, self.path.guard
        suites = [*(suite for _, _, suite in cases), *filter(None, [otherwise])]
        for index, (test, test_node, suite) in enumerate(cases):
            condition = test()
            holds = decide(self, condition, path.guard)
            if holds is path.guard:
                otherwise = suite
                break
            if holds is not NEVER:
                if condition.facts():
                    self._act_on(condition, test_node, suites[index:])
                condition = operand(condition)
                run = partial(self.run_block, suite.body)
                arms.append(Arm(holds, run, (*failed, (condition, True))))
                failed = (*failed[-3:], (condition, False))
                path.guard &= ~holds
        last = Arm(path.guard, partial(self.run_block, otherwise.body if otherwise else ()), failed)
        path.guard = entry if arms else path.guard
        return run_arms(self, [*arms, last])  # type: ignore[no-any-return]

    def _act_on(self, condition: Value, test: cst.CSTNode, arms: list[cst.BaseSuite]) -> None:
        statements = [each for arm in arms for each in small_statements(arm)]
        if has_effect(statements, test, self.frame):
            ends_loop = any(isinstance(each, cst.Break) for each in statements)
            self.semantics.act_on(condition, self.site(test), ends_loop=ends_loop)

    def run_For(self, node: cst.For) -> Exit | None:
        def body(item: Value) -> Exit | None:
            self.assign(node.target, item)
            return self._run_loop_body(node)

        iterable, name = self.evaluate(node.iter), variable_name(node.target)
        site = self.site(node)
        ended = each_case(self, lambda: run_loop(self, operand(iterable), body, site, name)[0])
        if ended is None and node.orelse:
            run_aside(self, partial(self.run_block, node.orelse.body.body))
        return ended

    def run_While(self, node: cst.While) -> Exit | None:
        def body(_: Value) -> Exit | None:
            self.semantics.act_on(self.evaluate(node.test), self.site(node.test))
            return self._run_loop_body(node)

        return run_loop(self, Unknown(), body, self.site(node))[0]

    def _run_loop_body(self, node: cst.For | cst.While) -> Exit | None:
        has_steps = self.has_steps(self.site(node))
        return self.run_block(node.body.body) if has_steps else self.leave(Exit.BREAK)

    def has_steps(self, site: Site) -> bool:
        if self.steps_left <= 0 and self.trace.cut_short is None:
            self.trace.cut_short = site
        return self.steps_left > 0

    def run_With(self, node: cst.With) -> Exit | None:
        for each in node.items:
            value = self.evaluate(each.item)
            if isinstance(value, Seq) and value.content.values:  # What a generator yields.
                value = value.content.values[0]
            if each.asname:
                self.assign(each.asname.name, value)
        return self.run_block(node.body.body)

    def run_Try(self, node: cst.Try | cst.TryStar) -> Exit | None:
        """A handler is an arm of its own. It starts from all that the body may have done."""
        path, entry, handlers = self.path, self.path.guard, []
        for handler in node.handlers:
            if not _is_for_imports(handler):
                fails = path.diagram.ask(object(), usual=False)
                handlers.append(Arm(path.guard & fails, partial(self.run_block, handler.body.body)))
                path.guard &= ~fails
        finished = self.run_block(node.body.body)
        if finished is None and node.orelse:
            finished = self.run_block(node.orelse.body.body)
        succeeded = Arm(path.guard, lambda: finished)
        path.guard = any_of(arm.guard for arm in (succeeded, *handlers))
        ended: Exit | None = run_arms(self, [succeeded, *handlers])
        path.guard = entry if ended else path.guard
        for handler in filter(_is_for_imports, node.handlers):
            run_aside(self, partial(self.run_block, handler.body.body))
        return (self.run_block(node.finalbody.body.body) if node.finalbody else None) or ended

    run_TryStar = run_Try

    def run_FunctionDef(self, node: cst.FunctionDef) -> None:
        function = self.make_function(node, node.name.value)
        self.defined.append(function)
        bound: Value = function
        for each in reversed(node.decorators):
            if dotted_name(each.decorator).endswith(".setter"):
                return
            decorator = operand(self.evaluate(each.decorator))
            name = _library_name(decorator)
            if has_word(name, "callees", "memoisers"):
                function.results = {}
            if name.endswith("property"):
                function.binding = "property"
            elif name in ("staticmethod", "classmethod"):
                function.binding = "static" if name == "staticmethod" else "class"
            else:
                bound = self._decorated(bound, decorator, each)
        self.bind(function.name, bound)

    def _decorated(self, defined: Value, decorator: Value, node: cst.Decorator) -> Value:
        """One that is not understood is taken to leave a definition's meaning as it is."""
        call = Call(self.site(node.decorator), [defined], {})
        if made := self.semantics.decorate(decorator, call):
            return made
        if not isinstance(decorator, (Function, Bound, Instance)):
            return defined
        wrapper = self.call(decorator, call)
        return wrapper if isinstance(wrapper, Function) and type(defined) is not Class else defined

    def run_ClassDef(self, node: cst.ClassDef) -> None:
        frame, enclosing = self.frame, self.frame.scope
        bases = [
            base for each in node.bases for base in items_of(operand(self.evaluate(each.value)))
        ]
        made = Class(node.name.value, bases, Scope(enclosing), self.site(node))
        frame.scope = made.scope
        self.run_block(node.body.body)
        frame.scope = enclosing
        for cell in made.scope.cells.values():
            if isinstance(cell.content, Function) and cell.content.closure is made.scope:
                cell.content.owner, cell.content.closure = made, enclosing
        inherited = [name for base in made.lineage()[:0:-1] for name in base.fields]
        made.fields = list(dict.fromkeys([*inherited, *_annotated_names(node.body)]))
        self.defined.append(made)
        self.bind(made.name, made)
        if isinstance(hook := made.find("__init_subclass__", after=made), Function):
            options = {e.keyword.value: self.evaluate(e.value) for e in node.keywords if e.keyword}
            self.call(hook, Call(made.site, [made], options))
        for decorator in reversed(node.decorators):  # It may put the class in a registry.
            self._decorated(made, operand(self.evaluate(decorator.decorator)), decorator)


def _library_name(decorator: Value) -> str:
    """As the library spells it, for `@cache` and `@lru_cache(8)` alike."""
    name = (decorator.qualified or decorator.made_by) if isinstance(decorator, Unknown) else None
    return (name or "").rpartition(".")[2]


def _is_for_imports(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> bool:
    """Libraries are taken to be installed."""
    return dotted_name(handler.type) in ("ImportError", "ModuleNotFoundError")


def _annotated_names(suite: cst.BaseSuite) -> list[str]:
    statements = small_statements(suite)
    return [variable_name(each.target) for each in statements if isinstance(each, cst.AnnAssign)]
