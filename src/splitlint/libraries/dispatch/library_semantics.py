"""The interpreter's questions, answered from the library models."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache

from splitlint.base.stubs import Stub
from splitlint.base.task import Task
from splitlint.domain.events import Choice, Score, Usage, in_order
from splitlint.domain.facts import Rivalry, of_type
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.sites import Site
from splitlint.hints.row_names import purpose
from splitlint.interpreter.effects import only_feeds_itself
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import (
    Seq,
    Table,
    Unknown,
    Value,
    settled,
)
from splitlint.libraries.context import Context
from splitlint.libraries.dispatch import operators
from splitlint.libraries.dispatch.iteration import Walking
from splitlint.libraries.io.exports import export
from splitlint.libraries.io.other_runs import KeptRuns, OtherRuns
from splitlint.libraries.library_values import Deferred, Labelled
from splitlint.libraries.scoring import score_tables
from splitlint.libraries.settings.semantics import Configured
from splitlint.libraries.specs.catalogue import Catalogue, library_names, load_toml
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.libraries.tables.loaded_rows import repeats_training_call
from splitlint.libraries.tables.naming import named_inputs, named_table
from splitlint.syntax.workspace import Workspace


class Meaning(Configured, Walking):
    def __init__(
        self,
        machine: Machine,
        catalogue: Catalogue,
        task: Task,
        stubs: tuple[Stub, ...],
        kept: KeptRuns[Context],
    ) -> None:
        others = OtherRuns(kept, self._another)
        self.context = Context(machine, catalogue, task, stubs, others)
        machine.semantics = self

    def _another(self, workspace: Workspace) -> Context:
        own = self.context
        machine = type(own.machine)(workspace)
        return type(self)(machine, own.catalogue, own.task, own.stubs, own.others.kept).context

    def is_known(self, qualified: str) -> bool:
        return self.context.catalogue.lists(qualified)

    def customary_library(self, name: str) -> str | None:
        return _customary_names().get(name)

    def is_library(self, module: str) -> bool:
        return module.partition(".")[0] in library_names()

    def operate(self, operator: str, operands: list[Value], site: Site) -> Value:
        if any(isinstance(operand, Deferred) for operand in operands):
            return Deferred(
                lambda table: self.operate(operator, self.resolved(operands, table), site)
            )
        return operators.operate(self.context, operator, operands, site)

    def name(self, value: Value, name: str) -> Value:
        given, value = value, settled(value)
        if purpose(name) and (table := self._training_rows_in(value, name)):
            value = table
        if isinstance(value, Unknown):
            value.name = value.name or name
            for score in in_order(Score, value.known):
                self.context.use([score], Usage.NAMED, score.site, name)
            for choice in in_order(Choice, value.known):
                if only_feeds_itself(name, choice.site):
                    self.context.use([choice], Usage.DESCRIBED, choice.site)
        elif isinstance(value, Instance):
            if not value.name and purpose(name):
                value.name = name
        elif isinstance(value, (Table, Labelled)):
            named = named_table(self.context.machine, value, name)
            return given if named is value else named
        elif isinstance(value, Seq):
            return named_inputs(self.context.machine, value, name)
        return given

    def _training_rows_in(self, value: Value, name: str) -> Table | None:
        """`X_test = load("train")` is misnamed here, before any use shows it to be a table."""
        context, statement = self.context, self.context.machine.frame.statement
        if isinstance(value, Unknown) and not value.name:
            value.name = name
            are_named = repeats_training_call(context, value, name)
        elif isinstance(value, Seq) and value.kind == "array":
            are_named = {purpose_of(each.rows) for each in tables_in([value])} == {"train"}
        else:
            return None
        site = context.machine.site(statement) if statement and are_named else None
        data = site and as_data(context, value, site)
        return Table(data) if data else None

    def export(self, value: Value, name: str, outlet: Hashable, site: Site) -> None:
        export(self.context, value, name, outlet, site)

    def act_on(self, condition: Value, site: Site, *, ends_loop: bool = False) -> None:
        context, facts = self.context, condition.facts()
        rivalries = of_type(Rivalry, facts)
        for each in rivalries:
            score_tables.choice(context, each.scores, each.facts, site, each.prefers)
        # `while True: fit(); if score > 0.9: break` picks the best so far.
        loops = context.machine.repeats
        scores = tuple(
            each
            for each in in_order(Score, facts)
            if loops and any(loops[-1] in t.loops for t in each.evaluation.trainings[-1:])
        )
        if ends_loop and scores and not rivalries and not of_type(Choice, facts):
            context.record(Choice("stopping", scores, facts), site)


@cache
def _customary_names() -> dict[str, str]:
    return dict(load_toml("builtins")["customary"])
