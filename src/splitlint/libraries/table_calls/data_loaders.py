"""Objects that wrap a dataset, to batch it or to take some of its rows."""

from __future__ import annotations

from splitlint.interpreter.values import (
    Table,
    Unknown,
    Value,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data, labelled_items, tables_in


@handles(Role.LOADER)
def loader(invocation: Invocation) -> Value | None:
    """Batches of a dataset, or of the rows that its sampler picks."""
    context, subject = invocation.context, invocation.subject
    picked = invocation.given("rows")
    if picked is None or (
        isinstance(picked, Unknown) and not picked.known and invocation.has(Trait.WHOLE)
    ):
        if isinstance(subject, Unknown):
            return subject
        subject = labelled_items(context, subject, invocation.site)
        if isinstance(subject, Labelled):
            return Labelled(subject.features._replace(is_batched=True), subject.labels)
        data = as_data(context, subject, invocation.site)
        return Table(data._replace(is_batched=True)) if data else subject
    data = as_data(context, subject, invocation.site)
    if data is None:
        return None
    array = Table(data._replace(form="array", is_batched=invocation.has(Trait.WHOLE)))
    return context.machine.semantics.item(array, picked, invocation.site)


@handles(Role.WRAPPED_DATASET)
def wrapped_dataset(invocation: Invocation) -> Value:
    """A loader wraps the dataset that it was given, and a subset wraps the whole."""
    subject = invocation.subject
    for data in tables_in([subject]):
        parts = data.rows.parts
        if not data.is_batched and parts and parts[-1].split.kind == "random":
            return Table(data._replace(rows=data.rows.leaving(parts[-1])))
        return Table(data._replace(is_batched=False))
    return subject
