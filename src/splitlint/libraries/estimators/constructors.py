"""Which class of object each role makes, and setting its options afterwards."""

from __future__ import annotations

from splitlint.domain.events import Choice
from splitlint.domain.facts import only
from splitlint.interpreter.values import Value, facts_of
from splitlint.libraries.context import HANDLERS, Invocation, handles
from splitlint.libraries.estimators.graphs import LinkSplitter
from splitlint.libraries.estimators.models import Model, PlainObject
from splitlint.libraries.estimators.networks import Network
from splitlint.libraries.estimators.pipelines import Pipeline, SideBySide
from splitlint.libraries.estimators.searches import Calibrator, Search
from splitlint.libraries.estimators.transformers import Resampler, Transformer
from splitlint.libraries.library_objects import LibraryObject, Splitter, object_of
from splitlint.libraries.scoring.metrics import Scorer
from splitlint.libraries.scoring.model_selection import Callback
from splitlint.libraries.specs.roles import Role

_CLASSES: tuple[type[LibraryObject], ...] = (
    Calibrator,
    Callback,
    LinkSplitter,
    Model,
    Network,
    Pipeline,
    PlainObject,
    Resampler,
    Scorer,
    Search,
    SideBySide,
    Splitter,
    Transformer,
)
HANDLERS.update({each.role: each for each in _CLASSES})


@handles(Role.SET_OPTIONS)
def set_options(invocation: Invocation) -> Value:
    """`set_params(max_depth=3)` or `setMaxDepth(3)`: as if it had been made with that option."""
    if target := object_of(invocation.subject, LibraryObject):
        call, made, name = invocation.call, target.made, invocation.name.removeprefix("set")
        options = dict(call.kwargs)
        if name[:1].isupper() and call.values:
            options = {name[0].lower() + name[1:]: call.values[0]}
        amended = made.call._replace(kwargs=made.call.kwargs | options)
        remade = Invocation(made.context, made.model, made.name, amended)
        gets_steps = not options.keys().isdisjoint(made.parameters_of("steps"))
        target.update(
            made=remade,
            steps=(target.initial_state(remade) if gets_steps else target.content).steps,
            settings=target.content.settings | only(facts_of(call.values), Choice),
        )
    return invocation.subject
