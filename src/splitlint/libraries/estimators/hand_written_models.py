"""Models that are only arrays of weights, which a loop updates."""

from __future__ import annotations

from splitlint.domain.clock import now
from splitlint.domain.doubts import Doubts, Reason, doubt
from splitlint.domain.events import Evaluation, Score, Training, Usage, in_order
from splitlint.domain.facts import Facts, Noise, Weighted, of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Seq, Table, Unknown, Value, settled
from splitlint.libraries.context import Context, Invocation
from splitlint.libraries.estimators.networks import Network
from splitlint.libraries.library_objects import State
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import CallModel
from splitlint.libraries.tables.coercion import tables_in

PRODUCTS = frozenset({"dot", "matmul", "mm", "inner"})
_WEIGHTS = CallModel((), Role.NETWORK)


class WeightArrays(Network):
    """As a fact, each of its trainings marks the arrays that hold its weights."""

    __slots__ = ()

    @property
    def doubts(self) -> Doubts:
        return doubt(Reason.UNKNOWN_MODEL, self.made.site)


def product(context: Context, operands: list[Value], site: Site) -> Value | None:
    """`X @ w` applies the model, once a loop has trained `w`. None for any other product."""
    inputs, weights = settled(operands[0]), settled(operands[-1])
    if _are_weights(inputs):
        inputs, weights = weights, inputs
    if not isinstance(inputs, Table) or _are_weights(inputs):
        return None
    data = inputs.content
    if of_type(Weighted, data.facts) or _passes(data.facts):  # A further layer.
        return inputs if _are_weights(weights) else None
    if model := _model_in(weights):
        return Table(model.predictions(model.evaluate(site, data)))
    if context.machine.repeats and _are_blank(weights):
        return Table(data.influenced(weights.facts() | {Weighted(data, now())}))
    return None


def shifted(context: Context, operands: list[Value], site: Site) -> Value | None:
    """A sum or difference that is a step of training, or that adds a bias. None for any other."""
    left, right = settled(operands[0]), settled(operands[-1])
    if isinstance(right, Table) and context.machine.repeats and _are_weights(left):
        return _updated(context, left, right.facts(), site)
    for outputs, bias in ((left, right), (right, left)):
        if isinstance(outputs, Table) and isinstance(bias, Unknown) and bias.known:
            models = {_model_in(bias), *(each.model for each in _passes(bias.known))} - {None}
            if models and any(each.model in models for each in _passes(outputs.facts())):
                return outputs
    return None


def _updated(context: Context, weights: Value, gradient: Facts, site: Site) -> Value | None:
    """`w - rate * X.T @ (X @ w - y)`: weights change by what their own product gave."""
    model = _model_in(weights)
    passes = [each for each in _passes(gradient) if each.model is model]
    if model and passes:
        context.use(passes[-1:], Usage.TRAINED_ON, site)
        data = passes[-1].data
    elif not model and (first := of_type(Weighted, gradient)):
        data = max(first, key=lambda each: each.when).data
        model = _model_of_pass(context, data, site)
    else:
        return None
    if not model.trainings or model.trainings[-1].features is not data or passes:
        truths = (each.truth for each in in_order(Score, gradient) if each.truth)
        model.train(site, data, next((each for each in truths if each.exact), None))
    return Unknown(frozenset(model.trainings[-1:]))


def _model_of_pass(context: Context, data: Data, site: Site) -> WeightArrays:
    """All the arrays that one pass updates are one model."""
    events = reversed(context.machine.trace.events)
    last = next((each for each in events if isinstance(each, Training)), None)
    if last and last.features.rows == data.rows and last.loops == context.machine.repeats:
        if isinstance(last.model, WeightArrays):
            return last.model
    return WeightArrays.holding(State(Invocation(context, _WEIGHTS, "weights", Call(site, [], {}))))


def _passes(facts: Facts) -> list[Evaluation]:
    return [each for each in in_order(Evaluation, facts) if isinstance(each.model, WeightArrays)]


def _model_in(weights: Value) -> WeightArrays | None:
    trainings = in_order(Training, weights.known) if isinstance(weights, Unknown) else []
    return next((e.model for e in reversed(trainings) if isinstance(e.model, WeightArrays)), None)


def _are_weights(value: Value) -> bool:
    return _are_blank(value) or _model_in(value) is not None


def _are_blank(value: Value) -> bool:
    """As `np.zeros(n)` or `np.random.randn(n)` leaves them."""
    if isinstance(value, Seq):
        return value.kind == "array" and not tables_in([value])
    if isinstance(value, Table) and not value.content.rows.pieces[0].source.numbers_rows:
        return False
    facts = value.facts()
    return bool(of_type(Noise, facts)) and not of_type(Weighted, facts)
