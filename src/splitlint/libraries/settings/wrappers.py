"""Dictionaries whose keys are attributes. Any dictionary is taken to allow that."""

from __future__ import annotations

from splitlint.interpreter.objects import Call
from splitlint.interpreter.python.containers import entries_of
from splitlint.interpreter.values import Dict, Value
from splitlint.libraries.settings.files import read_given
from splitlint.libraries.settings.registry import Loading, argument, handles


@handles(
    "EasyDict Box ConfigBox Munch munchify unmunchify fromDict Dict AttrDict DotMap ConfigDict"
)
def _wrap(loading: Loading, call: Call) -> Value | None:
    if call.args and not isinstance(call.args[0], Dict):
        return call.args[0]
    return Dict(entries_of(loading.machine, call._replace(args=call.args[:1])))


@handles("from_yaml from_json from_toml fromYAML")
def _load(loading: Loading, call: Call) -> Value | None:
    given = argument(call, 0, "filename")
    return given and read_given(loading.machine, given, call.site)
