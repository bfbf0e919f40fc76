"""Trainer objects, which are handed a network and its loaders or its data module."""

from __future__ import annotations

from splitlint.domain.events import Choice, Occasion, Score, Usage, in_order
from splitlint.domain.row_relations import overlap
from splitlint.interpreter.loops import run_loop
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import (
    NONE,
    Dict,
    Table,
    Unknown,
    Value,
    items_of,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.early_stopping import acts_on_watched
from splitlint.libraries.estimators.training import Predictor, features_and_labels
from splitlint.libraries.frameworks.lightning_hooks import Hooks
from splitlint.libraries.frameworks.state import Stage
from splitlint.libraries.library_objects import Component, object_of
from splitlint.libraries.scoring.model_selection import Callback
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role, Trait


class _Run:
    """One call of `fit`, `validate`, `test` or `predict`."""

    def __init__(self, invocation: Invocation, trainer: Predictor, stage: str) -> None:
        self.invocation, self.trainer = invocation, trainer
        # A trainer remembers its network, and the object whose methods give loaders.
        held = members_of(trainer)
        self.module = invocation.given("model") or held.get("lightning_module", NONE)
        offered = [invocation.given("data_module"), invocation.given("features")]
        offered += [held.get("datamodule"), self.module]
        self.provider = next(filter(_gives_loaders, offered), None)
        self.network = object_of(self.module, Predictor) or trainer
        logs = held.get("callback_metrics")
        self.logs = logs if isinstance(logs, Dict) else Dict({})
        members = dict.fromkeys(("lightning_module", "model"), self.module)
        members |= dict.fromkeys(("callback_metrics", "logged_metrics"), self.logs)
        members["datamodule"] = self.provider or NONE
        trainer.update(steps=(Component(Dict(dict(members.items()))),))
        callbacks = list(items_of(trainer.made.given("callbacks")))
        self.hooks = Hooks(invocation, self.module, callbacks)
        self.hooks.set_up(self.provider, stage)

    def loader(self, slot: str, part: str) -> Value | None:
        given = self.invocation.given(slot)
        if given is not None and given is not self.provider:
            return given
        return self.hooks.call(self.provider, f"{part}_dataloader")

    def stage(self, occasion: Occasion) -> Stage:
        return Stage(self.network, occasion, self.logs)

    def assess(self, loaders: Value | None, part: str, occasion: Occasion) -> list[Score]:
        context, site = self.invocation.context, self.invocation.site
        listed = loaders.content.values() if isinstance(loaders, Dict) else items_of(loaders)
        scored = []
        for each in listed:
            data = features_and_labels(context, each, None, site)[0]
            scored.append((each, score(context, self.network.evaluate(site, data, occasion), site)))
        if scored:
            self.hooks.assess(self.stage(occasion), part, scored)
        return [each for _, each in scored]

    def choose(self, watched: list[Score]) -> None:
        """Early stopping and checkpoints go by what was logged under the name that they monitor."""
        callbacks = (object_of(each, Callback) for each in self.hooks.callbacks)
        settings = [each.made for each in callbacks if each]
        choices = []
        for setting in sorted(settings, key=lambda each: each.has(Trait.ONLY_SAVES)):
            logged = self.logs.content.get(text_of(setting.get("monitor")))
            if not acts_on_watched(setting, is_logged=logged is not None):
                continue
            scores = in_order(Score, logged.facts()) if logged else watched[-1:]
            if scores := [each for each in scores if not self._is_on_training_rows(each)]:
                choice = Choice(
                    "stopping",
                    tuple(scores[-1:]),
                    keeps="file" if setting.has(Trait.ONLY_SAVES) else "candidate",
                    made_at=setting.site,
                )
                choices.append(self.invocation.context.record(choice, self.invocation.site))
        for each in dict.fromkeys((self.trainer, self.network)) if choices else ():
            each.update(stopped_by=choices[0])

    def _is_on_training_rows(self, figure: Score) -> bool:
        rows = figure.evaluation.rows
        return any(overlap(rows, each.rows) for each in self.network.trainings[-1:])


def members_of(trainer: Predictor) -> dict[str, Value]:
    """The attributes that hooks read, such as `trainer.callback_metrics`."""
    held = trainer.steps[0].value if trainer.steps else None
    return {str(key): each for key, each in held.content.items()} if type(held) is Dict else {}


def _gives_loaders(value: Value | None) -> bool:
    return isinstance(value, Instance) and any(
        value.cls.find(f"{part}_dataloader") for part in ("train", "val", "test", "predict")
    )


@handles(Role.TRAINER_FIT)
def trainer_fit(invocation: Invocation) -> Value | None:
    if (trainer := object_of(invocation.subject, Predictor)) is None:
        return None
    context, site, run = invocation.context, invocation.site, _Run(invocation, trainer, "fit")
    hooks, watched = run.hooks, list[Score]()
    hooks.notify("on_fit_start")
    if (batches := run.loader("features", "train")) is None:
        return NONE
    data, labels = features_and_labels(context, batches, None, site)
    held_out = run.loader("watched", "val")
    hooks.notify("on_train_start")

    def epoch(_: Value) -> None:
        hooks.notify("on_train_epoch_start")
        run.network.train(site, data, labels)
        hooks.train(run.network, run.logs, batches)
        watched[:] = run.assess(held_out, "validation", "monitoring")
        with hooks.during(run.stage("monitoring")):
            hooks.notify("on_train_epoch_end")

    # Only the project's own hooks can tell one epoch from the next.
    if any(isinstance(each, Instance) for each in (run.module, *hooks.callbacks)):
        run_loop(context.machine, Unknown(), epoch, site)
    else:
        epoch(NONE)
    trainer.update(trainings=run.network.trainings)
    run.choose(watched)
    hooks.notify("on_train_end")
    hooks.notify("on_fit_end")
    return NONE


@handles(Role.TRAINER_SCORE)
def trainer_score(invocation: Invocation) -> Value | None:
    if (trainer := object_of(invocation.subject, Predictor)) is None:
        return None
    context, site = invocation.context, invocation.site
    stage = "predict" if invocation.has(Trait.PREDICTS) else invocation.constant("stage", "test")
    run = _Run(invocation, trainer, stage)
    if (given := run.loader("features", "val" if stage == "validate" else stage)) is None:
        return Unknown()
    # Without a module it loads the best checkpoint. One that it never trained came from a file.
    checkpoint = invocation.given("checkpoint")
    is_loaded = checkpoint or not invocation.given("model") or not run.network.trainings
    if is_loaded and text_of(checkpoint) != "last" and (chosen := trainer.content.stopped_by):
        context.use([chosen], Usage.LOADED, site)
    run.network = run.network if run.network.trainings else trainer
    if invocation.has(Trait.PREDICTS):
        data = features_and_labels(context, given, None, site)[0]
        return Table(run.network.predictions(run.network.evaluate(site, data)))
    scores = run.assess(given, "validation" if stage == "validate" else stage, "call")
    return Unknown(frozenset(scores))
