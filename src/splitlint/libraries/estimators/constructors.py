"""Which class of object each role makes, and setting its options afterwards."""

from __future__ import annotations

from splitlint.domain.events import Choice
from splitlint.domain.facts import only
from splitlint.interpreter.values import Value, facts_of
from splitlint.libraries.context import HANDLERS, Invocation, handles
from splitlint.libraries.estimators.models import Model, PlainObject
from splitlint.libraries.estimators.networks import Network
from splitlint.libraries.estimators.pipelines import Pipeline, SideBySide
from splitlint.libraries.estimators.searches import Calibrator, Search
from splitlint.libraries.estimators.transformers import Resampler, Transformer
from splitlint.libraries.library_objects import LibraryObject, Splitter, object_of
from splitlint.libraries.scoring.metrics import Scorer
from splitlint.libraries.scoring.model_selection import Callback, Scheduler, Tuner
from splitlint.libraries.specs.roles import Role

_CLASSES: tuple[type[LibraryObject], ...] = (
    Calibrator,
    Callback,
    Model,
    Network,
    Pipeline,
    PlainObject,
    Resampler,
    Scheduler,
    Scorer,
    Search,
    SideBySide,
    Splitter,
    Tuner,
    Transformer,
)
HANDLERS.update({each.role: each for each in _CLASSES})


@handles(Role.SET_OPTIONS)
def set_options(invocation: Invocation) -> Value | None:
    if target := object_of(invocation.subject, LibraryObject):
        chosen = only(facts_of(invocation.call.values), Choice)
        made = _with_options(target.made, invocation.call.kwargs)
        target.update(made=made, settings=target.content.settings | chosen)
    return invocation.subject


@handles(Role.SETTER)
def setter(invocation: Invocation) -> Value | None:
    target, name = object_of(invocation.subject, LibraryObject), invocation.name.removeprefix("set")
    if target is None or not invocation.call.values:
        return None
    made = _with_options(target.made, {name[:1].lower() + name[1:]: invocation.call.values[0]})
    target.update(made=made, steps=target.initial_state(made).steps or target.content.steps)
    return invocation.subject


def _with_options(made: Invocation, options: dict[str, Value]) -> Invocation:
    call = made.call._replace(kwargs=made.call.kwargs | options)
    return Invocation(made.context, made.model, made.name, call)
