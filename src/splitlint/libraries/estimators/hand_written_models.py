"""Models that are only arrays of weights, which a loop updates."""

from __future__ import annotations

from splitlint.domain.clock import now
from splitlint.domain.doubts import Doubts, Reason, doubt
from splitlint.domain.events import Evaluation, Score, Training, Usage, in_order
from splitlint.domain.facts import Facts, Noise, Weighted, of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Seq, Table, Unknown, Value, constant, items_of, settled
from splitlint.libraries.context import Context, Invocation
from splitlint.libraries.estimators.networks import Network, take_step
from splitlint.libraries.library_objects import State
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import CallModel
from splitlint.libraries.tables.coercion import tables_in

PRODUCTS = frozenset({"dot", "matmul", "mm", "inner"})
_BLANKS = ("zeros", "ones", "empty", "rand", "randn", "normal")
_WEIGHTS = CallModel((), Role.NETWORK)


class WeightArrays(Network):
    """As a fact, each of its trainings marks the arrays that hold its weights."""

    __slots__ = ()

    @property
    def doubts(self) -> Doubts:
        return doubt(Reason.UNKNOWN_MODEL, self.made.site)


def tensor_of_weights(invocation: Invocation) -> Value | None:
    """`torch.randn(8, requires_grad=True)` is a network of one layer."""
    is_tracked = constant(invocation.call.kwargs.get("requires_grad")) is True
    if is_tracked and invocation.name in _BLANKS:
        return WeightArrays.holding(State(invocation))
    return None


def looked_up(context: Context, weights: Value, key: Value, site: Site) -> Value | None:
    """`factors[user]` is the embedding of a row. None for any other subscript."""
    if (rows := _ids_in(key)) is None:
        return None
    if model := _model_in(weights):
        return Table(model.predictions(model.evaluate(site, rows)))
    if context.machine.repeats and isinstance(weights, Table) and _are_blank(weights):
        return Table(rows.series(weights.facts() | {Weighted(rows, now())}).vague(site))
    return None


def stored_in(context: Context, weights: Value, key: Value, value: Value, site: Site) -> bool:
    """Whether it is a step of training, as `factors[user] += rate * error * other[item]` is."""
    if not context.machine.repeats or not isinstance(weights, Table) or _ids_in(key) is None:
        return False
    trained = _updated(context, weights, value.facts(), site) if _are_weights(weights) else None
    if trained:
        context.write(weights, weights.content.influenced(trained.facts()))
    return trained is not None


def _ids_in(key: Value) -> Data | None:
    first = settled(next(iter(items_of(key)), key))
    data = first.content if isinstance(first, Table) else None
    return data if data and not data.mask and data.form != "positions" else None


def product(context: Context, operands: list[Value], site: Site) -> Value | None:
    """`X @ w` applies the model, once a loop has trained `w`. None for any other product."""
    inputs, weights = settled(operands[0]), settled(operands[-1])
    if _are_weights(inputs):
        inputs, weights = weights, inputs
    if not isinstance(inputs, Table) or _are_weights(inputs):
        return None
    data = inputs.content
    if isinstance(weights, WeightArrays):
        return weights.forward(Call(site, [inputs], {}))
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
    if isinstance(left, WeightArrays) and not isinstance(right, Table):  # `w - rate * w.grad`
        take_step(context, site)
        return left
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
        data = passes[-1].data
        context.use((each for each in passes if each.rows == data.rows), Usage.TRAINED_ON, site)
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
    if isinstance(weights, WeightArrays):
        return weights
    is_array = isinstance(weights, Table) and weights.content.rows.pieces[0].source.numbers_rows
    holds_weights = is_array or isinstance(weights, Unknown)
    trainings = in_order(Training, weights.facts()) if holds_weights else []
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
