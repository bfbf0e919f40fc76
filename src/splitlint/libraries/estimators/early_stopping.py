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
from splitlint.libraries.library_values import Holdout, Labelled
from splitlint.libraries.scoring.model_selection import Callback
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Trait
from splitlint.libraries.tables.row_selection import take_span

_CURVES = ("loss", "acc", "accuracy", "auc", "mae", "mse", "f1")
_EPOCH_HOOK = "on_epoch_end"
_STOPPING_OPTIONS = (
    "early_stopping",
    "early_stopping_round",
    "early_stopping_rounds",
    "n_iter_no_change",
    "od_wait",
    "od_pval",
    "od_type",
)
_BOOSTING_OPTIONS = ("boosting", "boosting_type", "boost")


def hold_back_tail(invocation: Invocation, data: Data) -> tuple[Data, Data | None]:
    """`fit(X, y, validation_split=0.2)` keeps the last rows back to watch."""
    share = invocation.given("watched_share")
    if share is None or constant(share) == 0 or invocation.given("watched"):
        return data, None
    cut, site = Amount.of(("watched share", constant(share))), invocation.site
    tail = take_span(data, cut, None, site)
    for part in tail.rows.parts[-1:]:
        part.names.append("validation_split")
    return take_span(data, None, cut, site), tail


def watched_sets(invocation: Invocation, given: Value | None) -> list[Data]:
    if isinstance(given, Holdout):
        return [given.held_out.features]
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
    """Scores the sets during a training."""
    context, site, made = invocation.context, invocation.site, model.made
    scores = tuple(score(context, model.evaluate(site, data, "monitoring"), site) for data in sets)
    if scores and (setting := _stopping_setting(made, invocation)):
        choice = Choice(
            "objective" if setting.has(Trait.TUNES) else "stopping",
            scores if made.has(Trait.WATCHES_ALL) else (scores[_deciding(made, invocation)],),
            keeps="file" if _only_saves(setting) else "candidate",
            made_at=setting.site,
        )
        model.update(stopped_by=context.record(choice, site))
    return scores


def _deciding(made: Invocation, invocation: Invocation) -> int:
    """Which of the watched sets decides: the one that a callback names, or else the last."""
    given = invocation.given("watched") or made.given("watched")
    if isinstance(given, Dict):
        names = list(map(str, given.content))
    elif isinstance(given, Seq) and all(isinstance(each, Seq) for each in items_of(given)):
        lasts = (next(reversed(items_of(each)), None) for each in items_of(given))
        names = [text_of(last) or f"validation_{n}" for n, last in enumerate(lasts)]
    else:
        return -1
    for callback in (*_callbacks(made), *_callbacks(invocation)):
        if wanted := text_of(callback.given("watched")):  # "dev", "dev_loss" or "eval_dev_loss".
            starts = (f"{wanted}_", f"{wanted.removeprefix('eval_')}_")
            if fitting := [n for n in names if any(s.startswith(f"{n}_") for s in starts)]:
                return names.index(max(fitting, key=len))
    return -1


def log_curves(invocation: Invocation, watched: Value | None, curves: tuple[Score, ...]) -> None:
    """`train(evals=[(rows, "test")], evals_result=log)` fills `log["test"]`."""
    if isinstance(log := invocation.given("log"), Dict):
        names = (key_of(name) for each in items_of(watched) for name in items_of(each)[-1:])
        figures = (Unknown(frozenset({each})) for each in curves)
        invocation.context.write(log, dict(zip(names, figures, strict=False)))


def logged_figures(curves: tuple[Score, ...]) -> Dict:
    """Keras' figures on the watched rows, by their usual names."""
    figures = Unknown(frozenset(curves))
    return Dict({f"val_{name}": figures for name in _CURVES})


def run_own_callbacks(
    model: Predictor, invocation: Invocation, data: Data, labels: Data | None, sets: list[Data]
) -> None:
    """The project's own callbacks see the model, and its figures, after each further epoch."""
    context, site = invocation.context, invocation.site
    given = items_of(invocation.given("callbacks"))
    own = [each for each in given if isinstance(each, Instance) and each.cls.find(_EPOCH_HOOK)]

    def epoch(number: Value) -> None:
        model.train(site, data, labels, continues=True)
        watched = (model.evaluate(site, each, "monitoring") for each in sets)
        logs = logged_figures(tuple(score(context, each, site) for each in watched))
        for callback in own:
            context.write(callback.scope.cell("model"), model)
            call = invocation.call.passing(number, logs if sets else Unknown())
            context.machine.call_method(callback, _EPOCH_HOOK, call)

    if own:
        run_loop(context.machine, Unknown(), epoch, site)


def stops_early(call: Invocation) -> bool:
    return _stopping_setting(call) is not None


def _stopping_setting(*calls: Invocation) -> Invocation | None:
    """The call that asks for the best iteration to be kept, if one does."""
    if calls[-1].has(Trait.TUNES):
        return calls[-1]
    boosting = (each for call in calls for each in _settings(call, "boosting", _BOOSTING_OPTIONS))
    if "dart" in map(constant, boosting):  # LightGBM then never stops early.
        return None
    for call in calls:
        if any(map(_is_on, _settings(call, "stopping", _STOPPING_OPTIONS))):
            return call
        callbacks = _callbacks(call)
        if acting := [e for e in callbacks if acts_on_watched(e) and not _outwaits(e, call)]:
            return min(acting, key=_only_saves)
    made = calls[0]
    switches = (e for call in calls for e in _settings(call, "keep_best", ("use_best_model",)))
    return made if made.has(Trait.KEEPS_BEST) and all(map(_is_on, switches)) else None


def _settings(call: Invocation, slot: str, keys: tuple[str, ...]) -> list[Value]:
    """What fills a slot, or stands under these keys in the parameters that boosters take."""
    options = call.given("options")
    entries = options.content if isinstance(options, Dict) else {}
    own = call.all_given(slot) or filter(None, [call.get(slot)])
    return [*own, *(entries[key] for key in keys if key in entries)]


def _is_on(setting: Value) -> bool:
    """A count of rounds must be positive, and CatBoost's "IncToDec" waits for an `od_pval`."""
    value = constant(setting, True)
    return value > 0 if isinstance(value, int | float) else value not in (None, "IncToDec")


def _callbacks(call: Invocation) -> list[Invocation]:
    listed = (each for given in call.all_given("callbacks") for each in items_of(given))
    members = (each for named in listed for each in items_of(named))  # `("stop", callback)`
    return [each.made for value in members if (each := object_of(value, Callback))]


def _only_saves(callback: Invocation) -> bool:
    return callback.has(Trait.ONLY_SAVES) and not callback.constant("restores")


def _outwaits(callback: Invocation, training: Invocation) -> bool:
    """`fit(epochs=5, callbacks=[EarlyStopping(patience=10)])` can never stop early."""
    patience, epochs = callback.constant("patience"), training.constant("epochs")
    may_restore = (given := callback.given("restores")) is not None and constant(given, True)
    are_known = isinstance(patience, int) and isinstance(epochs, int)
    return are_known and patience >= epochs and not may_restore


def acts_on_watched(callback: Invocation, *, is_logged: bool = False) -> bool:
    """`is_logged`: it is known what the name that it monitors stands for."""
    enabled = callback.get("enabled")
    if callback.call.is_open or (isinstance(enabled, Const) and not enabled.value):
        return False
    if not all(map(_is_on, callback.all_given("stopping"))):
        return False
    if is_logged or not callback.has(Trait.MONITORS):
        return True
    monitored = text_of(callback.get("monitor")) or ""
    return bool(name_pattern("figures", "held-out").search(monitored))
