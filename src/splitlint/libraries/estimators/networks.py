"""Networks that are trained by a hand-written loop, and the layers inside them."""

from __future__ import annotations

from splitlint.domain.events import Learn, Score, in_order
from splitlint.domain.facts import NO_FACTS, Facts, of_type
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    NONE,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    facts_of,
    items_of,
    settled,
)
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.estimators.training import (
    evaluate,
    evaluations_in,
    predictions,
    train,
)
from splitlint.libraries.library_values import Thing, thing_of
from splitlint.libraries.scoring.metrics import scored
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data, tables_in

_STEPS = ("minimize", "apply_gradients")


def forward(context: Context, network: Thing, call: Call) -> Value:
    """Whether this pass trains or assesses shows later, by whether a gradient step follows."""
    inputs = [v for v in map(settled, call.values) if isinstance(v, Table | Unknown | Dict)]
    given = tables_in(inputs) or [d for v in inputs[:1] if (d := as_data(context, v, call.site))]
    if not given:
        return Unknown()
    return Table(predictions(network, evaluate(network, context, call.site, given[0])))


@handles(Role.FORWARD)
def forward_method(invocation: Invocation) -> Value | None:
    network = thing_of(invocation.subject)
    return network and forward(invocation.context, network, invocation.call)


@handles(Role.RUN_GRAPH)
def run_graph(invocation: Invocation) -> Value | None:
    context, site = invocation.context, invocation.site
    session, fed = thing_of(invocation.subject), invocation.given("fed")
    given = tables_in(fed.content.values()) if isinstance(fed, Dict) else []
    if session is None or not given:
        return None
    fetched = invocation.given("fetched")
    wanted = [settled(each) for each in items_of(fetched)]
    evaluation = evaluate(session, context, site, given[0])
    if any(isinstance(each, Unknown) and each.made_by in _STEPS for each in wanted):
        evaluation.is_training_pass = True
        train(session, context, site, given[0], None)
    result: Value = Table(predictions(session, evaluation))
    if len(given) > 1:  # Labels were fed too, so what comes back is a score.
        result = scored(context, invocation.call.passing(result))
    return Seq([result] * len(wanted)) if isinstance(fetched, Seq) else result


@handles(Role.AS_NETWORK)
def as_network(invocation: Invocation) -> Value:
    """A method that only networks have shows that its receiver is one."""
    subject = invocation.subject
    if isinstance(subject, Unknown) and not subject.known:
        subject.became = Thing(invocation, Role.NETWORK)
    return settled(subject) if invocation.has(Trait.RETURNS_SELF) else Unknown()


@handles(Role.RESET)
def reset(invocation: Invocation) -> Value:
    """Weights that are loaded or drawn anew may be those from before any training."""
    if thing := thing_of(invocation.subject):
        thing.is_reloaded = True
        if thing.stopped_by:
            thing.stopped_by.only_saves = False
        last = thing.trainings.content[-1:]
        is_in_folds = any(part.split.is_fold for each in last for part in each.rows.parts)
        invocation.context.write(thing.trainings, () if is_in_folds else last)
    return NONE


@handles(Role.GRADIENT_STEP)
def gradient_step(invocation: Invocation) -> Value:
    loss = Seq([invocation.subject, *invocation.call.args[:1]])
    scored = [each.evaluation for each in in_order(Score, loss.facts())]
    for evaluation in dict.fromkeys([*evaluations_in(loss), *scored]):
        if isinstance(network := evaluation.model, Thing) and not evaluation.is_training_pass:
            evaluation.is_training_pass = True
            labels = evaluation.truth if evaluation.truth and evaluation.truth.exact else None
            step = train(network, invocation.context, invocation.site, evaluation.data, labels)
            step.applied_at, step.is_stepped = evaluation.site, False
            invocation.context.gradients.append(step)
    return NONE


@handles(Role.APPLY_GRADIENTS)
def apply_gradients(invocation: Invocation) -> None:
    """Other objects have methods of these names too, so the call keeps its usual meaning."""
    pending = invocation.context.gradients
    for step in pending:  # Those that another loop left, as an attack does, are zeroed by now.
        step.is_stepped = step.loops == pending[-1].loops
    pending.clear()


@handles(Role.ADD_LAYER)
def add_layer(invocation: Invocation) -> Value:
    if model := thing_of(invocation.subject):
        model.steps += [(layer, None) for layer in invocation.call.values]
    return NONE


def learned_by_layers(model: Thing) -> Facts:
    """What the preprocessing layers inside a model have learned, wherever it is applied."""
    if not model.made.has(Trait.LAYERED):
        return NO_FACTS
    layers = facts_of([*model.made.call.values, *(layer for layer, _ in model.steps)])
    return frozenset(
        step for step in of_type(Learn, layers) if step.kind in ("transformer", "categories")
    )
