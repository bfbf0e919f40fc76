"""Networks that are trained by a hand-written loop, or by a trainer object."""

from __future__ import annotations

from splitlint.flow.objects import Call, Instance
from splitlint.flow.trace import Score, in_order
from splitlint.flow.values import NONE, Dict, Seq, Table, Unknown, Value, settled
from splitlint.libraries.coercion import as_data, tables_in
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.kinds import Thing, thing_of
from splitlint.libraries.scores import score
from splitlint.libraries.training import (
    evaluate,
    evaluations_in,
    features_and_labels,
    predictions,
    train,
)
from splitlint.libraries.watching import watch, watched_sets


def forward(context: Context, network: Thing, call: Call) -> Value:
    """Whether this pass trains or assesses shows later, by whether a gradient step follows."""
    inputs = [v for v in map(settled, call.values) if isinstance(v, Table | Unknown | Dict)]
    given = tables_in(inputs) or [d for v in inputs[:1] if (d := as_data(context, v, call.site))]
    if not given:
        return Unknown()
    return Table(predictions(network, evaluate(network, context, call.site, given[0])))


@handles("forward")
def forward_method(invocation: Invocation) -> Value | None:
    network = thing_of(invocation.subject)
    return network and forward(invocation.context, network, invocation.call)


@handles("as-network")
def as_network(invocation: Invocation) -> Value:
    """A method that only networks have shows that its receiver is one."""
    subject = invocation.subject
    if isinstance(subject, Unknown) and not subject.known:
        subject.became = Thing(invocation, "network")
    return settled(subject) if invocation.has("returns-self") else Unknown()


@handles("reset")
def reset(invocation: Invocation) -> Value:
    """Weights that are loaded or drawn anew may be those from before any training."""
    if thing := thing_of(invocation.subject):
        last = thing.trainings.content[-1:]
        is_in_folds = any(part.split.is_fold for each in last for part in each.rows.parts)
        invocation.context.write(thing.trainings, () if is_in_folds else last)
    return NONE


@handles("gradient-step")
def gradient_step(invocation: Invocation) -> Value:
    loss = Seq([invocation.subject, *invocation.call.args[:1]])
    scored = [each.evaluation for each in in_order(Score, loss.facts())]
    for evaluation in dict.fromkeys([*evaluations_in(loss), *scored]):
        if isinstance(network := evaluation.model, Thing) and not evaluation.is_training_pass:
            evaluation.is_training_pass = True
            train(network, invocation.context, invocation.site, evaluation.data, None)
    return NONE


def _loader(invocation: Invocation, slot: str, method: str) -> Value | None:
    """Rows given to a trainer directly, or by a method of its data module or model."""
    given = invocation.given(slot)
    owners = [
        given,
        invocation.given("data_module"),
        invocation.given("features"),
        invocation.given("model"),
    ]
    for owner in owners:
        if isinstance(owner, Instance) and owner.cls.find(method):
            machine, call = invocation.context.machine, invocation.call
            if owner.scope.get("<set up>") is None:
                owner.scope.cell("<set up>").content = NONE
                for stage in ("prepare_data", "setup"):
                    machine.call_method(owner, stage, call.passing()._replace(is_open=True))
            return machine.call_method(owner, method, call.passing())
    return given


def _network(invocation: Invocation, trainer: Thing) -> Thing:
    if network := thing_of(invocation.given("model")):
        trainer.steps = [(network, None)]
    return next((thing for step, _ in trainer.steps if (thing := thing_of(step))), trainer)


@handles("trainer-fit")
def trainer_fit(invocation: Invocation) -> Value | None:
    context, trainer = invocation.context, thing_of(invocation.subject)
    given = _loader(invocation, "features", "train_dataloader")
    if trainer is None or given is None:
        return None
    network = _network(invocation, trainer)
    train(
        network,
        context,
        invocation.site,
        *features_and_labels(context, given, None, invocation.site),
    )
    context.write(trainer.trainings, network.trainings.content)
    watch(
        trainer,
        invocation,
        watched_sets(invocation, _loader(invocation, "watched", "val_dataloader")),
    )
    return NONE


@handles("trainer-score")
def trainer_score(invocation: Invocation) -> Value | None:
    context, site, trainer = invocation.context, invocation.site, thing_of(invocation.subject)
    method = "val_dataloader" if invocation.has("validation") else "test_dataloader"
    given = _loader(invocation, "features", method)
    if trainer is None or given is None:
        return None
    data, _ = features_and_labels(context, given, None, site)
    evaluation = evaluate(_network(invocation, trainer), context, site, data)
    return Unknown(frozenset({score(context, evaluation, site)}))
