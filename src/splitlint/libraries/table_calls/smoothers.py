"""Filters, smoothers and decompositions, which work out each value from the whole series."""

from __future__ import annotations

from splitlint.domain.facts import LookAhead
from splitlint.domain.table import Data
from splitlint.interpreter.values import Seq, Table, Unknown, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.elementwise import elementwise
from splitlint.libraries.table_calls.time_series import shifted
from splitlint.libraries.tables.coercion import as_data, subject_data
from splitlint.libraries.tables.look_ahead import looking_ahead

_COMPONENTS = 4  # They are all alike to us, so a few stand for however many there are.


@handles(Role.TWO_SIDED)
def two_sided(invocation: Invocation) -> Value | None:
    if invocation.has(Trait.OF_FITTED_ROWS):
        model = object_of(invocation.subject, Predictor)
        data = model.trainings[-1].features if model and model.trainings else None
    else:
        data = subject_data(invocation)
    if data is None:
        return None
    is_along_row = invocation.constant("axis", 0) != 0 and data.rest is not None
    is_off = invocation.constant("enabled", True) in (False, "full", "valid")
    smooth = data if data.is_item or is_along_row else _smoothed(invocation, data)
    if is_off and invocation.has(Trait.SEASONAL):  # The season is a mean over all of the cycles.
        parts = Unknown()
        parts.children = {name: Table(data) for name in ("trend", "observed")}
        parts.children |= {name: Table(smooth) for name in ("seasonal", "resid")}
        return parts
    result: Value = Table(data if is_off else smooth)
    if invocation.has(Trait.COMPONENTS):
        result = Seq([result] * _COMPONENTS, "array")
    if invocation.has(Trait.IN_TUPLE):
        result = Seq([result, Unknown(), Unknown()][: invocation.constant("outputs", 2)], "tuple")
    return result


def _smoothed(invocation: Invocation, data: Data) -> Data:
    # `smooth(x[: i + 1])[-1]` knows nothing of the rows after `i`.
    if any(p.split.kind == "position" and p.split.loop for p in data.rows.parts[-1:]):
        loop = data.rows.parts[-1].split.loop
        if loop and not loop.is_over:
            return data
    return looking_ahead(invocation.context.task, data, LookAhead(invocation.site, "filter", None))


@handles(Role.DIFFERENCES)
def differences(invocation: Invocation) -> Value | None:
    """`np.diff(x)` is a row short. Padding at the end sets each step beside the row before it."""
    is_padded_at_end = invocation.given("after") and not invocation.given("before")
    data = (
        as_data(invocation.context, invocation.subject, invocation.site)
        if is_padded_at_end
        else None
    )
    if data is None or data.is_item or (invocation.constant("axis") != 0 and data.rest is not None):
        return elementwise(invocation)
    return Table(shifted(invocation, data, 1 if data.order.kind == "descending" else -1, 1))
