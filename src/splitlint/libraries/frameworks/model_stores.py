"""Models that are logged under a name, and loaded or assessed by their address, as in MLflow."""

from __future__ import annotations

from splitlint.interpreter.values import Const, Table, Text, Unknown, Value, text_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.frameworks.tasks import own_function
from splitlint.libraries.io.written_files import Stored, handed_over, write
from splitlint.libraries.scoring.metrics import scored
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import CallModel
from splitlint.libraries.tables.coercion import as_data

_WRITE = CallModel((), Role.WRITE, parameters=("value", "path"))


@handles(Role.LOG_MODEL)
def log_model(invocation: Invocation) -> Value | None:
    model = invocation.given("model")
    if model is None:
        return None
    if isinstance(model, (Const, Text)):  # `register_model(address, "churn")`
        model = _at(invocation, model)
    for name in invocation.all_given("name"):
        write(Invocation(invocation.context, _WRITE, "", invocation.call.passing(model, name)))
    logged = Unknown(site=invocation.site)
    logged.children = {"model_uri": Stored(model)}
    return logged


@handles(Role.LOAD_MODEL)
def load_model(invocation: Invocation) -> Value:
    return _at(invocation, invocation.given("address"))


def _at(invocation: Invocation, address: Value | None) -> Value:
    """`runs:/ID/NAME`, `models:/NAME/VERSION`, `models:/NAME@ALIAS`, or a folder."""
    if isinstance(address, Stored):
        return address.value
    name = text_of(address) or ""
    if name.startswith("models:/"):
        name = name.split("/")[1].partition("@")[0]
    elif name.startswith("runs:/"):
        name = name.rpartition("/")[2]
    return (handed_over(invocation.context, Const(name)) if name else None) or Unknown(
        site=invocation.site
    )


@handles(Role.ASSESS)
def assess(invocation: Invocation) -> Value | None:
    context, call, site = invocation.context, invocation.call, invocation.site
    data = as_data(context, invocation.given("features"), site)
    model, labels = invocation.given("model"), invocation.given("labels")
    if data is None:
        return None
    if label := text_of(labels):
        data, labels = data.dropping([label]), Table(data.column(label))
    if model is None:
        predicted: Value = Table(data.column(text_of(invocation.given("predictions")) or ""))
    elif own_function(model):
        predicted = context.machine.call(model, call.passing(Table(data)))
    else:
        model = _at(invocation, model) if isinstance(model, (Const, Text)) else model
        predicted = context.machine.call_method(model, "predict", call.passing(Table(data)))
    return scored(context, call.passing(*filter(None, (predicted, labels))))
