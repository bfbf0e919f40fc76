"""Follows each value that an edit changes, and declines at a use that is not known to be harmless.

It is a forward taint analysis of the program as it was before the edit.
"""

from __future__ import annotations

from collections import defaultdict

import libcst as cst

from splitlint.domain.events import Learn, Training
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.cross_validation import VALIDATORS
from splitlint.fixes.patterns.split_calls import is_split_call
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    indexed,
    indices,
    keywords,
    literal,
    name_of,
    positional,
    receiver,
    root,
    string,
    strings,
)
from splitlint.fixes.program.preconditions import Declined, as_a, known, require
from splitlint.fixes.program.statements import Statement
from splitlint.fixes.safety import harmless_uses as harmless
from splitlint.fixes.safety.shapes import counts_on_shape, partners
from splitlint.fixes.safety.taint import SCORE, Aspect, Kind, Propagation, Taint
from splitlint.syntax.descent import walk

# Their value holds that of each of their parts.
_CARRIERS = (
    *(cst.Element, cst.StarredElement, cst.DictElement, cst.List, cst.Tuple, cst.Dict, cst.Index),
    *(cst.Slice, cst.SubscriptElement, cst.UnaryOperation, cst.BooleanOperation, cst.Comparison),
    *(cst.ComparisonTarget, cst.FormattedString, cst.FormattedStringExpression, cst.Lambda),
    *(cst.ConcatenatedString, cst.ListComp, cst.DictComp, cst.GeneratorExp),
)


_CHANGED_BY_FAMILY = {"preprocessing": Aspect.NONE, "target": Aspect.COLUMNS}


class Uses:
    def __init__(self, draft: Draft, case: Case) -> None:
        self._draft, self._outline = draft, draft.outline
        self._flow = Propagation(draft.script)
        self._rule = case.rule
        self._trainings = {each.site.node for each in case.events(Training)}
        self._steps: dict[cst.CSTNode, list[Learn]] = defaultdict(list)
        for step in case.events(Learn):
            if step.site.node not in self._trainings:  # What a model holds stays inside it.
                self._steps[step.site.node].append(step)
        self._scored: set[cst.Call | None] = {None}
        self._shown: set[cst.Call | None] = set()
        # Calls such as `model.predict(X)`, whose model has other columns, or whose rows changed.
        self._with_new_model: set[cst.Call] = set()
        self._with_new_rows: set[cst.Call] = set()

    def judge_all(self, also: Aspect = Aspect.NONE) -> None:
        taint = Taint(Kind.VALUE, _CHANGED_BY_FAMILY.get(self._rule.family, Aspect.ROWS) | also)
        for node in self._draft.edited:
            self._start_at(node, taint)
        for name, statement in self._draft.reordered:
            self._flow.rebind_before(name, statement, taint)
        reshaped: list[tuple[cst.CSTNode, Taint]] = []
        while self._flow.pending:
            node, taint = self._flow.pending.pop()
            if taint.changes & Aspect.SHAPE:
                reshaped.append((node, taint))
            try:
                self._judge(node, taint)
            except Declined as declined:
                self._tolerate(declined, node, taint)
        self._require_shapes_to_fit(reshaped)
        require(self._with_new_model <= self._with_new_rows, "other rows keep the old columns")
        if not self._shown <= self._scored:
            require(self._draft.reach is Reach.VARIABLES, "predictions for new rows would change")
            self._draft.is_safe = False

    def _require_shapes_to_fit(self, reshaped: list[tuple[cst.CSTNode, Taint]]) -> None:
        outline, nodes = self._outline, {node for node, _ in reshaped}
        for node, taint in reshaped:
            if outline.statement(node) in self._draft.gone:
                continue
            is_matched = nodes.issuperset(partners(outline, node, taint.changes))
            if not is_matched or counts_on_shape(outline, node, taint.changes):
                raise Declined(self._reason_at(node))

    def _tolerate(self, declined: Declined, node: cst.CSTNode, taint: Taint) -> None:
        """Code that is not understood copes with other numbers, in the same columns and range."""
        is_alike = not taint.changes & (Aspect.COLUMNS | Aspect.RANGE) and not declined.reason
        is_resampled = Aspect.ROWS in taint.changes and taint.kind is Kind.VALUE
        is_tolerated = is_alike and not (is_resampled and self._draft.script.seen.tables(node))
        if not (is_tolerated and self._draft.reach is Reach.VARIABLES):
            raise Declined(declined.reason or self._reason_at(node))
        self._draft.is_safe = False

    def _reason_at(self, node: cst.CSTNode) -> str:
        place = self._draft.script.file.locate(node)
        where = f"line {place.line}" + (f" of cell {place.cell}" if place.cell else "")
        changed = name_of(root(node)) or "a value"
        changed = f"`{changed}`" if changed.isidentifier() else changed
        return f"the edit would change {changed}, and {where} may count on it as it is"

    def _start_at(self, node: cst.CSTNode, taint: Taint) -> None:
        for each in walk(node):
            if callee(each) in harmless.FITS:
                self._fit(each, taint)
        first = taint
        for each in walk(node):
            taint = self._after_steps(each, taint)
        if not isinstance(node, cst.Call):
            self._flow.add(node, taint)
        elif self._is_in_place(node):
            self._flow.mutate(known(receiver(node)), taint, written=receiver(node))
        elif not self._modelling_call(node, first, None):
            self._flow.add(node, taint)

    def _is_in_place(self, call: cst.Call) -> bool:
        return any(change is call for _, change in self._outline.statement(call).changes)

    def _after_steps(self, call: cst.CSTNode, taint: Taint) -> Taint:
        """With what else may change where this call learns from other rows than before."""
        for step in self._steps.get(call, ()) if taint.kind is Kind.VALUE else ():
            name = step.name.rpartition(".")[2]
            if not harmless.UNBOUNDED_STEP.fullmatch(name):
                taint = taint.and_also(Aspect.RANGE)
            if step.kind != "statistic" and not harmless.COLUMN_KEEPING_STEP.fullmatch(name):
                taint = taint.and_also(Aspect.COLUMNS)
        return taint

    def _judge(self, node: cst.CSTNode, taint: Taint) -> None:
        flow, statement = self._flow, self._outline.statement(node)
        parent = known(self._outline.parent(node))
        if isinstance(parent, cst.Element) and statement.value is self._outline.parent(parent):
            pairs = dict(zip(elements(statement.value), elements(statement.target), strict=False))
            if len(pairs) == len(elements(statement.value)) > 0:  # `a, b = changed, other`
                flow.assign(pairs[parent.value], taint)
                return
        if isinstance(parent, _CARRIERS):
            flow.add(parent, taint)
        elif isinstance(parent, cst.Arg):
            self._given(as_a(cst.Call, self._outline.parent(parent)), parent, taint)
        elif isinstance(parent, cst.Attribute):
            self._attribute(parent, taint)
        elif isinstance(parent, cst.Subscript):
            self._subscript(parent, node, taint)
        elif isinstance(parent, cst.BinaryOperation):
            self._arithmetic(parent, node, taint)
            flow.add(parent, taint)
        elif isinstance(parent, cst.AugAssign):
            self._arithmetic(parent, node, taint)
            flow.assign(parent.target, taint)
            flow.mutate(parent.target, taint)
        elif isinstance(parent, cst.Assign):
            for each in parent.targets:
                flow.assign(each.target, taint)
        elif isinstance(parent, cst.AnnAssign | cst.For):
            require(taint.kind is not Kind.LEARNED)
            flow.assign(parent.target, taint)
        elif isinstance(parent, cst.CompFor):
            self._iterated(parent, taint)
        elif isinstance(parent, cst.IfExp):
            flow.add(parent, taint.as_value if parent.test is node and taint is SCORE else taint)
        elif isinstance(parent, cst.If):
            self._decides(statement, taint)
        elif isinstance(parent, cst.Return):
            flow.give_back(statement, taint)
        elif isinstance(parent, cst.Expr):  # A notebook shows it.
            self._shown.add(taint.predicted_by)
        else:
            require(isinstance(parent, cst.AssignTarget | cst.Del))  # It is written, not read.

    def _arithmetic(
        self, operation: cst.BinaryOperation | cst.AugAssign, node: cst.CSTNode, taint: Taint
    ) -> None:
        is_update = isinstance(operation, cst.AugAssign)
        right = operation.value if isinstance(operation, cst.AugAssign) else operation.right
        name = type(operation.operator).__name__.removesuffix("Assign" * is_update)
        if taint is SCORE or name in ("Add", "Subtract", "Multiply", "BitAnd", "BitOr", "Modulo"):
            return
        require(name == "Divide" or (name == "Power" and isinstance(right, cst.Integer)))
        # The spread of fewer rows may be zero. SPL104 reuses one that the program divides by.
        if node is right and self._outline.statement(node) not in self._draft.gone:
            self._draft.is_safe &= self._rule.code == "SPL104"

    def _iterated(self, clause: cst.CompFor, taint: Taint) -> None:
        require(taint.kind is not Kind.LEARNED)
        whole = next(n for n in self._outline.above(clause) if isinstance(n, cst.BaseComp))
        targets = walk(clause.target)
        names = set(map(name_of, targets)) - {""}
        for each in walk(whole):
            parent = self._outline.parent(each)
            is_keyword = isinstance(parent, cst.Arg) and parent.keyword is each
            if name_of(each) in names and each not in targets and parent and not is_keyword:
                self._flow.add(each, taint)

    def _decides(self, header: Statement, taint: Taint) -> None:
        """For `if score > top:`. What its arms assign changes, and they may do nothing else."""
        require(taint.kind in (Kind.SCORE, Kind.VALUE))
        statements, last = self._outline.statements, header
        while getattr(last.node, "orelse", None):
            last = statements[last.last + 1]
        require(isinstance(header.node.body, cst.IndentedBlock))
        for each in statements[header.index + 1 : last.last + 1]:
            if isinstance(each.node, cst.If | cst.Else):
                require(isinstance(each.node.body, cst.IndentedBlock))
            elif callee(each.value) not in harmless.SHOWS:
                self._flow.assign(known(each.target), taint.as_value)

    def _subscript(self, node: cst.Subscript, part: cst.CSTNode, taint: Taint) -> None:
        if part is not node.value:  # It says which rows or columns are taken.
            # Such as `df[df.a < cap]`, where `cap` has changed.
            if self._rule.family == "preprocessing" and taint.kind is Kind.VALUE:
                taint = taint.and_also(Aspect.SHAPE)
            if isinstance(self._outline.parent(node), cst.AssignTarget):
                self._flow.assign(node, taint.as_value)
            taint = taint.as_value if taint is SCORE else taint
        elif taint.kind is Kind.LEARNED:
            require(harmless.SCORE_KEY.fullmatch(string(indices(node)[0]) or ""))
            taint = SCORE
        elif taint.kind is Kind.VALUE and (len(node.slice) > 1 or self._is_by_name(node)):
            require(not taint.changes & Aspect.COLUMNS)
        self._flow.add(node, taint)

    def _is_by_name(self, node: cst.Subscript) -> bool:
        is_parameter = attribute_of(node.value) == "best_params_"
        names = strings(self._outline.value(indices(node)[0]))
        return indexed(node) is node.value and names is not None and not is_parameter

    def _attribute(self, node: cst.Attribute, taint: Taint) -> None:
        name, call = node.attr.value, self._outline.parent(node)
        if isinstance(call, cst.Call) and call.func is node:
            self._method(call, taint)
        elif name in harmless.SIZES:
            if taint.changes & Aspect.SHAPE:
                self._flow.add(node, taint.as_value)
        elif name == "best_score_":
            self._flow.add(node, SCORE)
        elif name.endswith("_") and name not in harmless.SEARCH_RESULTS:
            require(name == "cv_results_" or Aspect.COLUMNS not in taint.changes)
            self._flow.add(node, taint._replace(kind=Kind.LEARNED))
        else:
            self._flow.add(node, taint)

    def _method(self, call: cst.Call, taint: Taint) -> None:
        """For a method of the changed value."""
        name = callee(call)
        if self._modelling_call(call, taint, None) or name in harmless.COLLECTS:
            return
        if name in harmless.CHARTS or name in ("barh", "summary"):
            self._chart(call, taint)
        elif taint is SCORE:
            self._flow.add(call, SCORE if name in harmless.SCORE_SUMMARIES else taint.as_value)
        else:
            require(name in harmless.METHODS)
            self._flow.add(call, self._after_steps(call, taint))

    def _given(self, call: cst.Call, given: cst.Arg, taint: Taint) -> None:
        flow, outline, name = self._flow, self._outline, self._draft.script.callee(call)
        owner, library = receiver(call), harmless.library_of(outline, call.func)
        is_builtin = owner is None and not library and name not in outline.binders
        if outline.is_own_function(call):
            flow.pass_to(call, given, taint)
        elif name in (harmless.LOGS if owner else harmless.SHOWS):
            require(taint is SCORE or "file" not in keywords(call))
            self._shown.add(taint.predicted_by)
        elif library in harmless.CHART_LIBRARIES or (owner and name in harmless.CHARTS):
            self._chart(call, taint)
        elif is_builtin and name == "len":
            if taint.changes & Aspect.SHAPE:
                flow.add(call, taint.as_value)
        elif self._modelling_call(call, taint, given):
            pass
        elif owner and not library and name in harmless.COLLECTS:
            flow.mutate(owner, taint)
        elif taint is SCORE:
            is_extreme = name in ("min", "max") and not keywords(call)
            flow.add(
                call, SCORE if is_extreme or name in harmless.SCORE_SUMMARIES else taint.as_value
            )
        elif library in harmless.TABLE_LIBRARIES:
            require(name in harmless.FUNCTIONS | harmless.BUILDERS)
            self._joined(call, taint)
            flow.add(call, self._after_steps(call, taint))
        elif owner and not library:
            require(name in harmless.METHODS_GIVEN)
            if self._is_in_place(call):
                flow.mutate(owner, taint, written=owner)
            flow.add(call, taint)
        else:
            require(is_builtin and name in harmless.BUILTINS)
            flow.add(call, taint)

    def _chart(self, call: cst.Call, taint: Taint) -> None:
        """Its other data, such as a list of names, has to match the value in length."""
        self._shown.add(taint.predicted_by)
        data = [arg for arg in call.args if literal(arg.value) is None]
        is_alone = len(data) == 1 and harmless.library_of(self._outline, call.func)
        require(is_alone or not taint.changes & Aspect.SHAPE)

    def _joined(self, call: cst.Call, taint: Taint) -> None:
        """For `DataFrame(values, columns=names)`, where the names stay as they were."""
        if callee(call) in harmless.BUILDERS:
            if argument(call, 1, "index"):
                require(not taint.changes & Aspect.SHAPE)
            if argument(call, 2, "columns"):
                require(not taint.changes & Aspect.COLUMNS)
        elif callee(call) in ("hstack", "column_stack") or "axis" in keywords(call):
            is_join = callee(call) in ("concat", "concatenate", "hstack", "column_stack")
            require(not is_join or Aspect.ROWS not in taint.changes)

    def _modelling_call(self, call: cst.Call, taint: Taint, given: cst.Arg | None) -> bool:
        """Judges a call that makes, fits, applies or scores a model; False for any other."""
        flow, outline, name = self._flow, self._outline, callee(call)
        if harmless.library_of(outline, call.func) in harmless.MODEL_LIBRARIES:
            self._library_function(call, taint, given)
        elif not receiver(call) or harmless.library_of(outline, call.func):
            return False
        elif name in harmless.FITS:
            self._fit(call, taint)
        elif name in harmless.TRANSFORMS | harmless.PREDICTS | harmless.SCORES:
            if given:
                self._with_new_rows.add(call)
            elif Aspect.COLUMNS in taint.changes:
                self._with_new_model.add(call)
            if name in harmless.PREDICTS:
                # A model that learned from other rows still gives one answer for each row.
                rows = taint.changes & Aspect.ROWS if given else Aspect.NONE
                taint = Taint(Kind.PREDICTION, rows, call)
            elif name in harmless.TRANSFORMS and given:
                self._accepts(known(receiver(call)), taint)
            flow.add(call, SCORE if name in harmless.SCORES else taint)
        else:
            return False
        return True

    def _library_function(self, call: cst.Call, taint: Taint, given: cst.Arg | None) -> None:
        flow, outline, name = self._flow, self._outline, self._draft.script.callee(call)
        if is_split_call(self._draft.script, call):
            tables, targets = positional(call), elements(outline.statement(call).target)
            is_unpacked = outline.statement(call).value is call and len(targets) == 2 * len(tables)
            if given and given.value in tables and is_unpacked:
                first = 2 * tables.index(given.value)
                for target in targets[first : first + 2]:
                    flow.assign(target, taint)
            else:
                flow.add(call, taint)
        elif name in VALIDATORS:
            require(harmless.is_plain_validation(outline, call))
            self._accepts(known(argument(call, 0, "estimator")), taint)
            flow.add(
                call,
                Taint(Kind.PREDICTION, taint.changes & Aspect.ROWS, call)
                if name.endswith("predict")
                else SCORE,
            )
        elif harmless.METRIC.fullmatch(name):
            self._scored.add(taint.predicted_by)
            flow.add(call, SCORE)
        elif name[:1].isupper() or name in harmless.COMPOSERS or given is None:
            require(harmless.has_plain_scoring(outline, call))
            flow.add(call, taint.as_value)
        else:
            raise Declined

    def _fit(self, call: cst.Call, taint: Taint) -> None:
        estimator = known(receiver(call))
        require(taint.kind is not Kind.PREDICTION and harmless.is_plain_fit(self._outline, call))
        # The `fit` of a class of the user's own may do anything.
        is_seen = call in self._trainings or call in self._steps or "sample" in callee(call)
        require(is_seen or harmless.takes_any_value(self._outline, estimator))
        self._accepts(estimator, taint)
        taint = self._after_steps(call, taint.as_value)
        if "sample" not in callee(call):
            self._flow.mutate(estimator, taint)
        self._flow.add(call, taint)

    def _accepts(self, estimator: Expression, taint: Taint) -> None:
        if Aspect.RANGE in taint.changes:
            require(harmless.takes_any_value(self._outline, estimator))
