"""Objects that wrap a dataset, to batch it or to take some of its rows."""

from __future__ import annotations

from splitlint.domain.table import Data, Extent
from splitlint.interpreter.values import (
    Table,
    Unknown,
    Value,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data, labelled_items, tables_in
from splitlint.libraries.tables.loaded_rows import Loaded, set_apart


@handles(Role.LOADER)
def loader(invocation: Invocation) -> Value | None:
    """Batches of a dataset, or of the rows that its sampler picks."""
    context, subject = invocation.context, invocation.subject
    picked = invocation.given("rows")
    if picked is None or (
        isinstance(picked, Unknown) and not picked.known and invocation.has(Trait.WHOLE)
    ):
        if picked is not None and isinstance(subject, Loaded):  # Its sampler may pick any rows.
            set_apart(context, subject)
        if isinstance(subject, Unknown):
            return subject
        subject = labelled_items(context, subject, invocation.site)
        if isinstance(subject, Labelled):
            return Labelled(_batched(subject.features), subject.labels)
        data = as_data(context, subject, invocation.site)
        return Table(_batched(data)) if data else subject
    data = as_data(context, subject, invocation.site)
    if data is None:
        return None
    extent = Extent.BATCHED if invocation.has(Trait.WHOLE) else Extent.WHOLE
    array = Table(data._replace(form="array", extent=extent).as_item(data.is_item))
    return context.machine.semantics.item(array, picked, invocation.site)


def _batched(data: Data) -> Data:
    return data if data.is_item else data._replace(extent=Extent.BATCHED)


@handles(Role.WRAPPED_DATASET)
def wrapped_dataset(invocation: Invocation) -> Value:
    """A loader wraps the dataset that it was given, and a subset wraps the whole."""
    subject = invocation.subject
    for data in tables_in([subject]):
        parts = data.rows.parts
        if data.extent is not Extent.BATCHED and parts and parts[-1].split.kind == "random":
            return Table(data._replace(rows=data.rows.leaving(parts[-1])))
        return Table(data if data.is_item else data._replace(extent=Extent.WHOLE))
    return subject
