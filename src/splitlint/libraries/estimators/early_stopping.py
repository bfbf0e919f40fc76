"""Rows that a training call scores as it goes, and whether it acts on those scores."""

from __future__ import annotations

from splitlint.domain.events import Choice, Score
from splitlint.domain.linear_forms import Amount
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.table import Data
from splitlint.hints.word_lists import name_pattern
from splitlint.interpreter.loops import run_loop
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import (
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    constant,
    items_of,
    key_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Invocation
from splitlint.libraries.estimators.training import Predictor, features_and_labels
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.scoring.model_selection import Callback
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Trait
from splitlint.libraries.tables.row_selection import take_span

_EPOCH_HOOK = "on_epoch_end"
_STOPPING_OPTIONS = ("early_stopping_round", "n_iter_no_change", "od_wait", "od_pval")


def hold_back_tail(invocation: Invocation, data: Data) -> tuple[Data, Data | None]:
    """`fit(X, y, validation_split=0.2)` keeps the last rows back to watch."""
    share = invocation.given("watched_share")
    if share is None or constant(share) == 0:
        return data, None
    cut, site = Amount.of(("watched share", constant(share))), invocation.site
    tail = take_span(data, cut, None, site)
    for part in tail.rows.parts[-1:]:
        part.names.append("validation_split")
    return take_span(data, None, cut, site), tail


def watched_sets(invocation: Invocation, given: Value | None) -> list[Data]:
    is_named = isinstance(given, Dict)
    sets = tuple(given.content.values()) if isinstance(given, Dict) else items_of(given)
    is_list = all(isinstance(each, Seq | Labelled) for each in map(settled, sets))
    if not is_list and not is_named and not invocation.has(Trait.WATCHES_LIST):
        sets = sets[:1]  # `validation_data=(X, y)`
    context, site = invocation.context, invocation.site
    firsts = [
        Seq(each.content.values[:1], "tuple") if isinstance(each, Seq) else each for each in sets
    ]
    watched = [features_and_labels(context, each, None, site)[0] for each in firsts]
    for data, pair in zip(watched, map(items_of, sets), strict=True):
        if len(pair) == 2 and (name := text_of(pair[1])) and not purpose_of(data.rows):
            context.machine.semantics.name(Table(data), name)
    return watched


def watch(model: Predictor, invocation: Invocation, sets: list[Data]) -> tuple[Score, ...]:
    context, site = invocation.context, invocation.site
    scores = tuple(score(context, model.evaluate(site, data, "monitoring"), site) for data in sets)
    if scores and (setting := _stopping_setting(model.made, invocation)):
        choice = Choice(
            "objective" if setting.has(Trait.TUNES) else "stopping",
            scores if model.made.has(Trait.WATCHES_ALL) else scores[-1:],
            keeps="file" if setting.has(Trait.ONLY_SAVES) else "candidate",
            made_at=setting.site,
        )
        model.update(stopped_by=context.record(choice, site))
    return scores


def log_curves(invocation: Invocation, watched: Value | None, curves: tuple[Score, ...]) -> None:
    """`train(evals=[(rows, "test")], evals_result=log)` fills `log["test"]`."""
    if isinstance(log := invocation.given("log"), Dict):
        names = (key_of(name) for each in items_of(watched) for name in items_of(each)[-1:])
        figures = (Unknown(frozenset({each})) for each in curves)
        invocation.context.write(log, dict(zip(names, figures, strict=False)))


def run_own_callbacks(
    model: Predictor, invocation: Invocation, data: Data, labels: Data | None
) -> None:
    """The project's own callbacks see the model after each further epoch."""
    context, site = invocation.context, invocation.site
    given = items_of(invocation.given("callbacks"))
    own = [each for each in given if isinstance(each, Instance) and each.cls.find(_EPOCH_HOOK)]

    def epoch(number: Value) -> None:
        model.train(site, data, labels, continues=True)
        for callback in own:
            context.write(callback.scope.cell("model"), model)
            call = invocation.call.passing(number, Unknown())
            context.machine.call_method(callback, _EPOCH_HOOK, call)

    if own:
        run_loop(context.machine, Unknown(), epoch, site)


def _stopping_setting(*calls: Invocation) -> Invocation | None:
    """The call that asks for the best iteration to be kept, if one does."""
    for call in calls:
        rounds = call.get("stopping") or _option(call, _STOPPING_OPTIONS)
        if rounds is not None and constant(rounds, True):
            return call
        listed = (each for given in call.all_given("callbacks") for each in items_of(given))
        callbacks = (each.made for value in listed if (each := object_of(value, Callback)))
        if acting := [e for e in callbacks if _acts_on_watched(e) and not _outwaits(e, call)]:
            return min(acting, key=lambda each: each.has(Trait.ONLY_SAVES))
    made = calls[0]
    switches = (call.get("keep_best") or _option(call, ("use_best_model",)) for call in calls)
    is_off = any(constant(switch) is False for switch in switches)
    return made if made.has(Trait.KEEPS_BEST) and not is_off else None


def _option(call: Invocation, prefixes: tuple[str, ...]) -> Value | None:
    """A setting in the mapping of parameters that boosters take."""
    options = call.given("options")
    entries = options.content.items() if isinstance(options, Dict) else ()
    return next((value for key, value in entries if str(key).startswith(prefixes)), None)


def _outwaits(callback: Invocation, training: Invocation) -> bool:
    """`fit(epochs=5, callbacks=[EarlyStopping(patience=10)])` can never stop early."""
    patience, epochs = callback.constant("patience"), training.constant("epochs")
    may_restore = (given := callback.given("restores")) is not None and constant(given, True)
    are_known = isinstance(patience, int) and isinstance(epochs, int)
    return are_known and patience >= epochs and not may_restore


def _acts_on_watched(callback: Invocation) -> bool:
    enabled = callback.get("enabled")
    if callback.call.is_open or (isinstance(enabled, Const) and not enabled.value):
        return False
    if not callback.has(Trait.MONITORS):
        return True
    monitored = text_of(callback.get("monitor")) or ""
    return bool(name_pattern("figures", "held-out").search(monitored))
