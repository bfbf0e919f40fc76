"""Words that text searches use in place of parsing, derived from the library models."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from splitlint.libraries.specs.catalogue import library_names, models_in_roles
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import CallModel

# Every finding involves a model that is trained or applied, which takes a call in one of these.
_MODELLING_ROLES = (
    Role.FIT,
    Role.PREDICT,
    Role.SCORE,
    Role.SCORE_MODEL,
    Role.ASSESS,
    Role.GRADIENT_STEP,
    Role.GRADIENT_OF,
    Role.EXPERIMENT_FIT,
    Role.CROSS_VALIDATE,
    Role.BACKTEST,
    Role.SHIFT,  # A backtest by hand has no model, but works out returns.
)
# Their names are everyday words, so the name of their library stands in.
_LIBRARY_ROLES = (Role.TRAIN, Role.NETWORK, Role.TRAINER_FIT)
# Or parts that are prepared for one.
_PREPARING_ROLES = (Role.SPLIT, Role.SPLITTER, Role.RESAMPLER)
_STEP_ROLES = (Role.NODE, Role.ASSET)
_FILE_ROLES = (Role.READ, Role.WRITE, Role.LOG_MODEL)
ROLES = (*_MODELLING_ROLES, *_LIBRARY_ROLES, *_PREPARING_ROLES, *_STEP_ROLES, *_FILE_ROLES)
_EVERYDAY = frozenset({"eval", "search", "__call__"})
_READ_OR_WRITE = frozenset({"open", "File"})


class Vocabulary(NamedTuple):
    triggers: frozenset[str]
    calls: frozenset[str]  # Fewer libraries, and their own methods: for one function's text.
    writers: frozenset[str]
    readers: frozenset[str]
    runners: frozenset[str]  # Libraries that connect steps by the names of their tables.


@cache
def vocabulary(user_models: tuple[CallModel, ...]) -> Vocabulary:
    triggers: set[str] = set()
    calls: set[str] = set()
    models = list(user_models)
    for library in library_names():
        own = models_in_roles(library, ROLES)
        if any(m.role in _LIBRARY_ROLES or (m.of and m.role in _MODELLING_ROLES) for m in own):
            triggers.add(library)
        calls |= {library} if any(m.role in _LIBRARY_ROLES for m in own) else set()
        calls.update(name for m in own if m.of and m.role in _MODELLING_ROLES for name in m.names)
        models += [model for model in own if model.of in ("", "table", "estimator", "unknown")]

    def names(among: Iterable[CallModel], *roles: Role) -> frozenset[str]:
        chosen = (name for model in among if model.role in roles for name in model.names)
        return frozenset(name.rpartition(".")[2] for name in chosen) - {"*"}

    triggers |= names(models, *_MODELLING_ROLES) | names(user_models, *_LIBRARY_ROLES)
    triggers |= names(models, *_PREPARING_ROLES) - {"split"}
    triggers.add("instantiate")  # Hydra's, whose target no import shows.
    # A method such as `.csv(...)` is spelled like the end of any path.
    readers = names((model for model in models if not model.of), Role.READ) - _READ_OR_WRITE
    calls = (calls - _EVERYDAY) | (triggers - library_names())
    writers = names(models, Role.WRITE, Role.LOG_MODEL)
    runners = frozenset(m.names[0].partition(".")[0] for m in models if m.role in _STEP_ROLES)
    return Vocabulary(frozenset(triggers), frozenset(calls), writers, readers, runners)
