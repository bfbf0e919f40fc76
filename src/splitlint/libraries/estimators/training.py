"""Recording that a model was trained or applied."""

from __future__ import annotations

import re

from splitlint.domain.events import Evaluation, Learn, Score, Training
from splitlint.domain.facts import Facts, Origin, of_type, only, without
from splitlint.domain.rows import HELD_OUT, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.values import Seq, Value, settled
from splitlint.libraries.context import Context
from splitlint.libraries.library_values import Labelled, Thing
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data, require_data

_REGRESSION = re.compile(r"Regressor$|^(LinearRegression|OLS|(Ridge|Lasso|ElasticNet)(CV)?)$|SVR$")


def features_and_labels(
    context: Context, given: Value | None, labels: Value | None, site: Site
) -> tuple[Data, Data | None]:
    given = None if given is None else settled(given)
    if isinstance(given, Labelled):
        return given.features, given.labels
    if (
        isinstance(given, Seq)
        and given.kind == "tuple"
        and labels is None
        and not given.content.is_open
    ):
        given, labels, *_ = *given.content.values, None, None
    return require_data(context, given, site), as_data(context, labels, site)


def train(
    thing: Thing,
    context: Context,
    site: Site,
    data: Data,
    labels: Data | None,
    *,
    continues: bool = False,
) -> Training:
    made = thing.made
    training = Training(made.name, data, labels, thing, made.site, thing.settings)
    training.forecasts = made.has(Trait.FORECASTS)
    training.supervised = not made.has(Trait.UNSUPERVISED)
    training.by_hand = thing.role is Role.NETWORK
    training.is_known = thing.role is not Role.UNKNOWN
    training.predicts_numbers = bool(_REGRESSION.search(made.name))
    context.record(training, site)
    keeps_weights = (
        made.has(Trait.KEEPS_WEIGHTS) or thing.role is Role.NETWORK or made.constant("warm_start")
    )
    earlier = thing.trainings.content[-7:] if keeps_weights or continues else ()
    if thing.is_reloaded:
        earlier, thing.is_reloaded = (), False
    context.write(thing.trainings, (*earlier, training))
    step = context.record(Learn("model", data, made.name, labels, made_at=made.site), site)
    upstream = only(data.facts, Learn) if thing.role is not Role.NETWORK else frozenset()
    context.write(thing.learned, upstream | {step})
    return training


def evaluate(thing: Thing, context: Context, site: Site, data: Data) -> Evaluation:
    trainings = thing.trainings.content or _assumed_training(thing, context, data)
    evaluation = Evaluation(trainings, data, thing, conditions=tuple(context.machine.conditions))
    evaluation.is_in_unit_test = context.machine.is_in_unit_test
    return context.record(evaluation, site)


def _assumed_training(thing: Thing, context: Context, data: Data) -> tuple[Training, ...]:
    """A model of unknown past that is given a split's held-out part was trained on the rest."""
    part = next(reversed(data.rows.parts), None)
    if (
        thing.role is not Role.UNKNOWN
        or part is None
        or not part.split.by_chance
        or part.side != HELD_OUT
    ):
        return ()
    copies = data.copies & part.split.data.copies
    rest = data._replace(rows=data.rows.leaving(part, part.complement()), copies=copies)
    rest = rest.changing(lambda facts: facts & part.split.data.facts)
    return (context.record(Training(thing.made.name, rest, None, thing), part.split.site),)


def predictions(thing: Thing, evaluation: Evaluation) -> Data:
    data = evaluation.data
    inherited = without(data.facts, Origin, Source, Score)
    if thing.role is not Role.NETWORK:
        inherited = without(inherited, Evaluation)
    facts: Facts = inherited | thing.learned.content | {evaluation}
    return data.series(facts)._replace(form="array", exact=False, copies=data.copies)


def evaluations_in(value: Value) -> list[Evaluation]:
    return sorted(of_type(Evaluation, value.facts()), key=lambda each: each.when)
