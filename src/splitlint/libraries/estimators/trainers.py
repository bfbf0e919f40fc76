"""Trainer objects, which are handed a network and its loaders or its data module."""

from __future__ import annotations

from splitlint.domain.events import Usage
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import NONE, Const, Table, Unknown, Value, constant
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.early_stopping import watch, watched_sets
from splitlint.libraries.estimators.training import (
    Predictor,
    features_and_labels,
)
from splitlint.libraries.library_objects import Step, object_of
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import tables_in


def _attach(
    invocation: Invocation, trainer: Predictor, stage: str
) -> tuple[Predictor, Instance | None]:
    """The network, and the object whose methods give loaders. A trainer remembers both."""
    model, earlier = [step.value for step in trainer.steps] or (NONE, NONE)
    model = invocation.given("model") or model
    offered = [invocation.given("data_module"), invocation.given("features"), earlier, model]
    provider = next(filter(_gives_loaders, offered), None)
    trainer.update(steps=(Step(model), Step(provider or NONE)))
    if not isinstance(provider, Instance):
        return object_of(model, Predictor) or trainer, None
    _set_up(invocation, provider, stage)
    return object_of(model, Predictor) or trainer, provider


def _set_up(invocation: Invocation, provider: Instance, stage: str) -> None:
    """`setup` runs again for each stage, so a split without a seed is dealt afresh."""
    context, machine = invocation.context, invocation.context.machine
    held = [(cell, cell.content) for cell in provider.scope.cells.values()]
    conditions = len(machine.tested)
    for hook, arguments in (("prepare_data", ()), ("setup", (Const(stage),))):
        if provider.cls.find(hook):
            machine.call_method(provider, hook, invocation.call.passing(*arguments))
    # `if self.train is None:`, or any undecided test, may be there to keep the parts it has.
    if len(machine.tested) > conditions:
        for cell, content in held:
            if content is not None and tables_in([content]):
                context.write(cell, content)


def _gives_loaders(value: Value | None) -> bool:
    return isinstance(value, Instance) and any(
        value.cls.find(f"{part}_dataloader") for part in ("train", "val", "test", "predict")
    )


def _loader(
    invocation: Invocation, slot: str, provider: Instance | None, part: str
) -> Value | None:
    given, method = invocation.given(slot), f"{part}_dataloader"
    if given is not None and given is not provider:
        return given
    if provider is None or not provider.cls.find(method):
        return None
    return invocation.context.machine.call_method(provider, method, invocation.call.passing())


@handles(Role.TRAINER_FIT)
def trainer_fit(invocation: Invocation) -> Value | None:
    if (trainer := object_of(invocation.subject, Predictor)) is None:
        return None
    context, site = invocation.context, invocation.site
    network, provider = _attach(invocation, trainer, "fit")
    if given := _loader(invocation, "features", provider, "train"):
        network.train(site, *features_and_labels(context, given, None, site))
        trainer.update(trainings=network.trainings)
        watched = _loader(invocation, "watched", provider, "val")
        watch(network, invocation, watched_sets(invocation, watched), trainer.made)
        trainer.update(stopped_by=network.content.stopped_by)
    return NONE


@handles(Role.TRAINER_SCORE)
def trainer_score(invocation: Invocation) -> Value | None:
    if (trainer := object_of(invocation.subject, Predictor)) is None:
        return None
    context, site = invocation.context, invocation.site
    stage = "predict" if invocation.has(Trait.PREDICTS) else invocation.constant("stage", "test")
    part = "val" if stage == "validate" else stage
    network, provider = _attach(invocation, trainer, stage)
    if (given := _loader(invocation, "features", provider, part)) is None:
        return Unknown()
    # Given a model and no `ckpt_path`, it scores the weights as they are.
    path = invocation.given("checkpoint")
    loads_best = constant(path) != "last" if path else invocation.given("model") is None
    if loads_best and (checkpoint := trainer.content.stopped_by):
        context.use([checkpoint], Usage.LOADED, site)
    # A network that was loaded from a checkpoint is the one that this trainer trained.
    network = network if network.trainings else trainer
    evaluation = network.evaluate(site, features_and_labels(context, given, None, site)[0])
    if invocation.has(Trait.PREDICTS):
        return Table(network.predictions(evaluation))
    return Unknown(frozenset({score(context, evaluation, site)}))
