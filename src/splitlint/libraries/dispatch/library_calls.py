"""Finding the model for a call, and what to make of a call that has none."""

from __future__ import annotations

from contextlib import AbstractContextManager

import libcst as cst

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.events import Evaluation
from splitlint.domain.facts import NO_FACTS, Facts, Forecast, Sought, only
from splitlint.hints.callee_names import is_network, stops_early
from splitlint.interpreter.objects import Call, Function, Instance
from splitlint.interpreter.python.name_tests import ON_NAMES
from splitlint.interpreter.values import (
    NONE,
    Dict,
    Returned,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    key_of,
    settled,
)
from splitlint.libraries.context import HANDLERS, Context, Invocation, LibraryCall
from splitlint.libraries.dispatch.callbacks import call_back
from splitlint.libraries.dispatch.unknown_trainers import (
    method_like,
    train_or_assess,
    with_data_by_position,
)
from splitlint.libraries.estimators.hand_written_models import PRODUCTS, product, tensor_of_weights
from splitlint.libraries.estimators.networks import Network
from splitlint.libraries.estimators.unknown_estimators import UnknownEstimator
from splitlint.libraries.library_objects import LibraryObject, State, object_of
from splitlint.libraries.library_values import (
    Accessor,
    AnyColumn,
    ColumnNames,
    Deferred,
    Labelled,
    Results,
)
from splitlint.libraries.scoring import score_tables
from splitlint.libraries.scoring.model_selection import steered
from splitlint.libraries.scoring.unknown_metrics import (
    as_metric,
    is_discarded,
    reduced,
    score_rival_figures,
)
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.specs.schema import CallModel
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.arithmetic import combine
from splitlint.libraries.tables.assignment import update
from splitlint.libraries.tables.coercion import has_scores, tables_in
from splitlint.libraries.tables.concatenation import is_guessed
from splitlint.libraries.tables.interfaces import appendable, interface_of, with_interface
from splitlint.libraries.tables.loaded_rows import Loaded, may_load, set_apart

_LONGEST_CHAIN = 12
_UNMODELLED = CallModel((), Role.UNKNOWN)
# Roles that know what to do with a table of scores.
_ON_RESULTS = frozenset({Role.SUMMARY, Role.SORT, Role.FIRST_ROWS, Role.LAST_ROWS, Role.STACK})
# Roles that act on the features of a labelled dataset and keep it labelled.
_ON_ROWS = frozenset(
    {Role.SHUFFLE, Role.FIRST_ROWS, Role.SKIP_ROWS, Role.LOADER, Role.APPLY, Role.FILTER}
)


class Calling:
    context: Context
    _node: cst.CSTNode | None = None  # The call that is being made.

    def invoke(
        self, model: CallModel, name: str, call: Call, receiver: Value | None = None
    ) -> Value | None:
        node, name = call.site.node, name.rpartition(".")[2]
        outer, self._node = self._node, node
        result = self._result_of(Invocation(self.context, model, name, call, receiver))
        self._node = outer
        # `cross_val_score` calls `fit` in turn, at its own site.
        if result is not None and node is not outer and type(node) is cst.Call:
            if name not in (made := self.context.library_calls.setdefault(node, {})):
                made[name] = LibraryCall(node, name, model)
        return result

    def _result_of(self, invocation: Invocation) -> Value | None:
        model, name = invocation.model, invocation.name
        call, receiver = invocation.call, invocation.receiver
        subject = invocation.subject
        if self.context.has_expressions and any(
            isinstance(v, Deferred) for v in _flattened(call.values)
        ):
            if not isinstance(subject, Table):
                return Deferred(
                    lambda t: self.invoke(model, name, self._on(call, t), receiver) or t
                )
            return self.invoke(model, name, self._on(call, subject), receiver)
        if isinstance(subject, Labelled) and model.role in _ON_ROWS:
            return self._on_features(invocation, subject)
        result = _handled(invocation)
        if isinstance(result, Deferred):
            self.context.has_expressions = True
        if receiver is not None and isinstance(result, Table) and _is_in_place(call):
            if isinstance(table := settled(receiver), Table):
                update(self.context, table, result.content)
                return NONE
        if result and Trait.APPENDS in model.traits:
            return appendable(result)
        return with_interface(result, model.interface) if result and model.interface else result

    def _on_features(self, invocation: Invocation, subject: Labelled) -> Value | None:
        model, call = invocation.model, invocation.call
        args = [Table(subject.features) if each is subject else each for each in call.args]
        kwargs = {k: Table(subject.features) if v is subject else v for k, v in call.kwargs.items()}
        receiver = invocation.receiver and Table(subject.features)
        on_features = Invocation(
            self.context, model, invocation.name, call._replace(args=args, kwargs=kwargs), receiver
        )
        result = HANDLERS[model.role](on_features)
        if not isinstance(result, Table):
            return result
        labels = subject.labels and subject.labels._replace(rows=result.content.rows)
        return Labelled(result.content, labels)

    def _on(self, call: Call, table: Table) -> Call:
        """`call` with its column expressions computed on a table."""
        kwargs = dict(zip(call.kwargs, self.resolved([*call.kwargs.values()], table), strict=True))
        return call._replace(args=self.resolved(call.args, table), kwargs=kwargs)

    def resolved(self, values: list[Value], table: Table) -> list[Value]:
        return [
            each.compute(table)
            if isinstance(each, Deferred)
            else Seq(self.resolved([*each.content.values], table))
            if isinstance(each, Seq) and any(isinstance(v, Deferred) for v in each.content.values)
            else each
            for each in values
        ]

    def call(self, callee: Value, call: Call) -> Value:
        callee = settled(callee)
        if isinstance(callee, LibraryObject):
            return self._call_object(callee, call)
        if isinstance(callee, Table) and callee.view_of and callee.content.name:
            # What we took for a column is a method, as from `getattr(frame, name)`.
            return self.call_method(callee.view_of, callee.content.name, call)
        if not isinstance(callee, Unknown):
            return self._unmodelled("", call)
        if callee.qualified:
            on_names = ON_NAMES.get(callee.qualified) if call.args else None
            if on_names and (plain := on_names(call)):
                return plain
            model = self.context.catalogue.call(callee.qualified)
            result = model and self.invoke(model, callee.qualified, call)
            return result or self._unmodelled(callee.qualified, call)
        if callee.parent is not None and isinstance(callee.key, str):
            if self.context.catalogue.method(callee.key, "estimator", "table"):
                return self.context.machine.call_method(callee.parent, callee.key, call)
        name = callee.name or (callee.key if isinstance(callee.key, str) else "")
        if is_network(name) and tables_in(call.values):
            callee.became = Network.holding(
                State(Invocation(self.context, _UNMODELLED, name, call))
            )
            return self._call_object(callee.became, call)
        return self._unmodelled(name, call)

    def _call_object(self, callee: LibraryObject, call: Call) -> Value:
        made = callee.made
        if model := self.context.catalogue.method("__call__", made.model.interface):
            return self.invoke(model, made.name, call, callee) or Unknown()
        return callee.call(Invocation(self.context, _UNMODELLED, made.name, call, callee))

    def call_method(self, receiver: Value, name: str, call: Call) -> Value:
        catalogue, receiver = self.context.catalogue, settled(receiver)
        if isinstance(receiver, Deferred):
            if model := catalogue.method(name, "expression"):
                invocation = Invocation(self.context, model, name, call, receiver)
                return HANDLERS[model.role](invocation) or receiver
            inner = receiver
            method = self.context.machine.call_method
            return Deferred(lambda table: method(inner.compute(table), name, self._on(call, table)))
        if isinstance(receiver, ColumnNames):
            return column_names.names_method(self.context, receiver, name, call)
        if isinstance(receiver, AnyColumn) and name in column_names.NAME_TESTS:
            return column_names.names_method(self.context, receiver.names, name, call)
        if isinstance(receiver, Accessor):
            data = combine(receiver.data, [each for each in call.values if each.facts()])
            sought = call.args[:1] if name in ("find", "rfind", "count") else ()
            return Table(data.influenced(frozenset(Sought(key_of(each)) for each in sought)))
        if isinstance(receiver, Unknown) and receiver.has_member(name):
            if isinstance(stored := receiver.child(name), (Function, LibraryObject, Instance)):
                return self.context.machine.call(stored, call)
        if known := object_of(receiver, LibraryObject):
            model = catalogue.method(
                name, known.made.model.interface, known.role.value, "estimator"
            )
        elif isinstance(receiver, (Unknown, Instance)):
            model = catalogue.method(name, _maker(receiver), "unknown", "estimator", "table")
            if model and model.role is Role.TRANSFORM and _is_tabular(receiver, call):
                model = catalogue.method(name, "table")
        elif isinstance(receiver, Dict) and interface_of(receiver):  # Named parts, treated alike.
            parts = receiver.content.items()
            return Dict({key: self.call_method(part, name, call) for key, part in parts})
        else:
            model = catalogue.method(name, interface_of(receiver), "table")
        if isinstance(receiver, Results) and not (model and model.role in _ON_RESULTS):
            return score_tables.results_method(receiver, call)
        if isinstance(known or receiver, (Unknown, Instance, UnknownEstimator)):
            if model is None and (like := method_like(catalogue, name, call)):
                call = with_data_by_position(like, call)
                with self._going_by_name(name, call):
                    return self.invoke(like, name, call, receiver) or Unknown()
            call = with_data_by_position(model, call) if model and call.kwargs else call
        if model and (result := self.invoke(model, name, call, receiver)):
            return result
        if isinstance(receiver, Labelled):
            return receiver
        if known:
            return known.call_unknown_method(
                Invocation(self.context, _UNMODELLED, name, call, known)
            )
        return self._unmodelled(name, call, receiver)

    def _going_by_name(self, name: str, call: Call) -> AbstractContextManager[None]:
        return self.context.machine.trace.doubting(doubt(Reason.NAME_MATCH, call.site, name))

    def _unmodelled(self, name: str, call: Call, receiver: Value | None = None) -> Value:
        inputs = call.values if receiver is None else [receiver, *call.values]
        facts = NO_FACTS.union(*map(_what_may_pass, inputs))
        short = name.rpartition(".")[2].lower()
        if len(call.values) > 1:
            if only(facts, Evaluation, Forecast):
                if figure := as_metric(self.context, receiver, name, call):
                    return figure
            if assessed := train_or_assess(self.context, name, call):
                return assessed
        if called_back := call_back(self.context, name, call):
            facts |= _what_may_pass(called_back)
        if stops_early(short) and has_scores(Seq(call.args[:1])):
            with self._going_by_name(name, call):
                return steered(self.context, call)
        if isinstance(receiver, Loaded) and is_discarded(self.context, call):
            set_apart(self.context, receiver)  # `dataset.set_mode("test")`
        if name and tables_in(inputs):
            is_table = isinstance(receiver, Table) and not is_guessed(receiver.content)
            callee = f".{name}" if is_table else name  # A model can describe a table's method.
            facts |= self.context.machine.trace.note(doubt(Reason.UNKNOWN_CALL, call.site, callee))
        elif isinstance(receiver, Text):  # `open(path).readlines()`
            return Loaded(name, call._replace(args=[receiver, *call.args]), facts)
        elif receiver is None and may_load(call):
            return Loaded(name, call, facts)
        return Returned(name, facts, site=call.site, inputs=tuple(inputs))


def _handled(invocation: Invocation) -> Value | None:
    """The handler's result, with what the call shows of a hand-written model or metric."""
    context, role = invocation.context, invocation.model.role
    if role is Role.SUMMARY:
        if invocation.has(Trait.BEST):
            score_rival_figures(context, invocation.call.args)
        return reduced(invocation, HANDLERS[role](invocation))
    if invocation.name in PRODUCTS and len(others := invocation.others) == 1:
        if applied := product(context, [invocation.subject, *others], invocation.site):
            return applied
    if "requires_grad" in invocation.call.kwargs and (weights := tensor_of_weights(invocation)):
        return weights
    return HANDLERS[role](invocation)


def _what_may_pass(value: Value) -> Facts:
    """An unknown call may use any of a table's columns, so none is known to be used."""
    value = settled(value)
    if isinstance(value, Table) and not value.content.is_one_column:
        return value.content.blurred_facts()
    return value.facts()


def _maker(value: Value | None) -> str:
    """The owner of the methods of an unknown object that came from a library, such as a session."""
    for _ in range(_LONGEST_CHAIN):
        if not isinstance(value, Unknown):
            break
        if "." in (name := value.made_by or ""):
            return name.partition(".")[0] + "-object"
        value = value.parent or next(iter(value.inputs), None)
    return ""


def _flattened(values: list[Value]) -> list[Value]:
    return [
        item
        for each in values
        for item in (each.content.values[:20] if isinstance(each, Seq) else (each,))
    ]


def _is_in_place(call: Call) -> bool:
    return getattr(call.kwargs.get("inplace"), "value", False) is True


def _is_tabular(receiver: Value, call: Call) -> bool:
    """`transform` is a table's method too, and is then given a function or its name."""
    return bool(call.args) and not isinstance(settled(call.args[0]), (Table, Unknown, Seq, Dict))
