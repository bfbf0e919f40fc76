"""OmegaConf. A config is a dictionary whose interpolations are resolved."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from splitlint.interpreter.objects import Call
from splitlint.interpreter.python.containers import entries_of
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    is_none,
    items_of,
    text_of,
)
from splitlint.libraries.settings.files import from_text, read_given
from splitlint.libraries.settings.interpolation import live, resolved, select, templates, watch
from splitlint.libraries.settings.registry import Loading, argument, handles
from splitlint.libraries.settings.trees import as_mapping, merged, nested, overridable, rebuilt


@handles("load")
def _load(loading: Loading, call: Call) -> Value | None:
    given = argument(call, 0, "file_")
    config = given and read_given(loading.machine, given, call.site)
    return config and (Dict({}) if is_none(config) else live(loading, config))


@handles("create structured DictConfig ListConfig")
def _create(loading: Loading, call: Call) -> Value | None:
    given = as_mapping(loading.machine, argument(call, 0, "obj", "content") or Dict({}), call)
    config = from_text(text, "yaml") if (text := text_of(given)) else given
    return config and live(loading, config)


@handles("from_cli")
def _from_command_line(loading: Loading, call: Call) -> Value:
    return Unknown()


@handles("from_dotlist")
def _from_assignments(loading: Loading, call: Call) -> Value | None:
    given = argument(call, 0, "dotlist")
    texts = [text_of(each) if isinstance(each, Const) else None for each in items_of(given)]
    if not isinstance(given, Seq) or given.content.is_open or None in texts:
        return None
    return live(loading, assigned(Dict({}), filter(None, texts)))


def assigned(config: Value, assignments: Iterable[str]) -> Value:
    """With each `model.depth=3` carried out."""
    for each in assignments:
        dotted, _, text = each.partition("=")
        value = from_text(text, "yaml") or Unknown()
        config = merged(config, nested(tuple(dotted.split(".")), value))
    return config


@handles("merge unsafe_merge")
def _merge(loading: Loading, call: Call) -> Value | None:
    given = [as_mapping(loading.machine, each, call) for each in call.args]
    known = [templates(each) for each in given if isinstance(each, Dict)]
    if not known:
        return None
    config = live(loading, reduce(merged, known))
    return config if len(known) == len(given) else overridable(config)


@handles("to_container to_object")
def _to_container(loading: Loading, call: Call) -> Value | None:
    config = argument(call, 0, "cfg")
    return config and rebuilt(config)


@handles("select")
def _select(loading: Loading, call: Call) -> Value | None:
    config, dotted = argument(call, 0, "cfg"), text_of(argument(call, 1, "key"))
    if not isinstance(config, Dict) or dotted is None:
        return None
    return select(config, dotted) or call.kwargs.get("default", NONE)


@handles("update")
def _update(loading: Loading, call: Call) -> Value:
    config, dotted = argument(call, 0, "cfg"), text_of(argument(call, 1, "key"))
    if isinstance(config, Dict):
        change = nested(tuple((dotted or "").split(".")), argument(call, 2, "value") or NONE)
        changed = resolved(merged(config, change)) if dotted else overridable(config)
        loading.machine.journal.write(config, entries_of(loading.machine, call.passing(changed)))
        watch(loading, config)
    return NONE
