"""The hooks that Lightning calls on a module and on the project's callbacks, in their order."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from splitlint.domain.events import Evaluation, Score, Usage, in_order
from splitlint.domain.facts import of_type
from splitlint.domain.row_relations import overlap
from splitlint.interpreter.conditions import guard_of
from splitlint.interpreter.loops import run_loop
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import NONE, Const, Dict, Seq, Unknown, Value, items_of, text_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.frameworks.state import Stage
from splitlint.libraries.frameworks.tasks import parameter_names
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.tables.coercion import tables_in


class Hooks:
    """For one call of a trainer's method."""

    def __init__(self, invocation: Invocation, module: Value, callbacks: list[Value]) -> None:
        self._invocation, self._machine = invocation, invocation.context.machine
        self._module, self._trainer = module, invocation.subject
        configured = self.call(module, "configure_callbacks")
        self.callbacks = [*callbacks, *items_of(configured)]

    def call(self, owner: Value | None, hook: str, *args: Value) -> Value | None:
        """A hook takes as many of the arguments as it has parameters for."""
        method = owner.cls.find(hook) if isinstance(owner, Instance) else None
        if owner is None or method is None:
            return None
        taken = args[: len(parameter_names(method)) - 1]
        return self._machine.call_method(owner, hook, self._invocation.call.passing(*taken))

    def notify(self, hook: str, *args: Value) -> None:
        for each in self.callbacks:
            self.call(each, hook, self._trainer, self._module, *args)
        self.call(self._module, hook, *args)

    def set_up(self, data_module: Value | None, stage: str) -> None:
        """`setup` runs again for each stage, so a split without a seed is dealt afresh."""
        owners = [e for e in dict.fromkeys((data_module, self._module)) if isinstance(e, Instance)]
        path, entry = self._machine.path, self._machine.path.guard
        for each in owners:
            self._invocation.context.write(each.scope.cell("trainer"), self._trainer)
            # In `if not self.train_set:`, a part that an earlier stage made is not empty.
            for held in filter(None, map(each.scope.get, list(each.scope.cells))):
                if isinstance(held, Instance) or tables_in([held]):
                    is_filled = guard_of(path.diagram, held)
                    path.guard &= is_filled if is_filled.agrees(path.guard) else path.guard
        for each in owners:
            self.call(each, "prepare_data")
        if data_module is not self._module:
            self.call(data_module, "setup", Const(stage))
        self.notify("setup", Const(stage))
        path.guard = entry

    @contextmanager
    def during(self, stage: Stage) -> Iterator[None]:
        wiring = self._invocation.context.wiring
        outer, wiring.stage = wiring.stage, stage
        yield
        wiring.stage = outer

    def train(self, network: Predictor, logs: Dict, loader: Value) -> None:
        """One epoch's batches. The loss that a step returns trains the network on all behind it."""
        context, site = self._invocation.context, self._invocation.site
        events = self._machine.trace.events
        before = len(events)
        with self.during(Stage(network, "forward", logs)):
            results = self._each_batch("train", "training_step", loader)
        passes = of_type(Evaluation, events[before:])
        losses = Seq(e.content.get("loss", e) if isinstance(e, Dict) else e for e in results)
        behind = set(in_order(Evaluation, losses.facts()))
        for each in passes:
            is_known = any(overlap(each.rows, known.rows) for known in network.trainings)
            if is_known or each in behind:
                context.use([each], Usage.TRAINED_ON, site)
            if each in behind and not is_known:
                network.train(each.site, each.data, None, continues=True)

    def assess(self, stage: Stage, part: str, loaders: list[tuple[Value, Score]]) -> None:
        """A pass over the validation or the test loaders."""
        results: list[Value] = []
        with self.during(stage):
            self.notify(f"on_{part}_start")
            self.notify(f"on_{part}_epoch_start")
        for index, (loader, score) in enumerate(loaders):
            several = [Const(index)] if len(loaders) > 1 else []
            suffix = f"/dataloader_idx_{index}" if several else ""
            with self.during(stage._replace(score=score, suffix=suffix)):
                results += self._each_batch(part, f"{part}_step", loader, *several)
        with self.during(stage._replace(score=loaders[0][1] if len(loaders) == 1 else None)):
            self.call(self._module, f"{part}_epoch_end", Seq(results, is_open=True))  # Before 2.0.
            self.notify(f"on_{part}_epoch_end")
            self.notify(f"on_{part}_end")

    def _each_batch(self, part: str, step: str, loader: Value, *index: Value) -> list[Value]:
        results: list[Value] = []

        def turn(batch: Value) -> None:
            self.notify(f"on_{part}_batch_start", batch, Unknown(), *index)
            results.append(self.call(self._module, step, batch, Unknown(), *index) or NONE)
            self.notify(f"on_{part}_batch_end", results[-1], batch, Unknown(), *index)

        if isinstance(self._module, Instance):
            run_loop(self._machine, loader, turn, self._invocation.site)
        return results


@handles(Role.LOG_FIGURE)
def log_figure(invocation: Invocation) -> Value:
    """A figure that a step logs is a score on its loader, unless it shows itself to be another."""
    context, stage = invocation.context, invocation.context.wiring.stage
    name, figure = invocation.given("name"), invocation.given("value")
    entries = name.content if isinstance(name, Dict) else {text_of(name): figure or Unknown()}
    for key, value in entries.items():
        if stage is None or not isinstance(key, str):
            continue
        scores, own = in_order(Score, value.facts()), stage.score
        if own and not scores:
            value = Unknown(frozenset({own}))
        suffix = stage.suffix if invocation.constant("numbered", True) else ""
        context.write(stage.logs, {**stage.logs.content, key + suffix: value})
    return NONE
