"""The project's own estimators, which are judged by their public calls where their code is not."""

from __future__ import annotations

from splitlint.domain.doubts import Cap
from splitlint.domain.events import Event, Learn, Training
from splitlint.domain.facts import of_type
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call, Class, Instance
from splitlint.interpreter.values import Unknown, Value
from splitlint.libraries.context import Context
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.tables.coercion import tables_in

_UNTIL_IT_LEARNS = Cap(2_500, "steps before an imported estimator learns anything")
_IN_ALL = Cap(30_000, "steps inside an imported estimator")


def predicts(cls: Class) -> bool:
    return any(map(cls.find, ("predict", "predict_proba", "decision_function")))


def follow_fit(context: Context, instance: Instance, name: str, call: Call) -> Value | None:
    """What its `fit` returns. None where its code is not worth following, and left no trace."""
    machine, cls = context.machine, instance.cls
    method = machine.attribute(instance, name, call.site)
    program = (call.site.callers() or [call.site])[0].file
    if cls.site.file is program or not call.values:
        return machine.call(method, call)
    if predicts(cls) and _keeps_to_its_rows(instance, call):
        return None
    for cap in () if cls in context.large_classes else (_UNTIL_IT_LEARNS, _IN_ALL):
        result, dropped = _within(cap, machine, method, call)
        if result:
            return result
        if cap is _IN_ALL or not of_type(Training if predicts(cls) else Learn, dropped):
            machine.trace.note(cap.doubts(cap.limit + 1, call.site))
            break
    context.large_classes.add(cls)
    return None


def _keeps_to_its_rows(instance: Instance, call: Call) -> bool:
    """A scikit-learn estimator that is given `X` and `y` alone can see no other rows."""
    bases = (each.qualified for each in instance.cls.foreign_bases() if isinstance(each, Unknown))
    return (
        any(name and name.startswith("sklearn.base.") for name in bases)
        and len(tables_in(call.values)) <= 2 <= len(call.values)
        and not tables_in(instance.call.resolved().values)
    )


def _within(
    cap: Cap, machine: Machine, method: Value, call: Call
) -> tuple[Value | None, list[Event]]:
    """The method's result; or, if it runs past the cap and is undone, the events that it had."""
    trace, withheld = machine.trace, machine.steps_left - cap.limit
    if withheld <= 0:  # The file's own budget, or an outer estimator's, is tighter.
        return machine.call(method, call), []
    events, doubts, cut_short = len(trace.events), dict(trace.doubts), trace.cut_short
    snapshot = machine.journal.snapshot()
    machine.steps_left -= withheld
    machine.steps_granted -= withheld
    result = machine.call(method, call)
    is_spent = machine.steps_left <= 0
    machine.steps_left += withheld
    machine.steps_granted += withheld
    if not is_spent:
        machine.journal.release(snapshot)
        return result, []
    machine.journal.restore(snapshot)
    dropped = trace.events[events:]
    del trace.events[events:]
    trace.doubts, trace.cut_short = doubts, cut_short
    return None, dropped


def trainings_of_members(instance: Instance) -> tuple[Training, ...]:
    """`Picker(fitted_pool)` knows all that the pool was trained on."""
    members = filter(None, (object_of(each, Predictor) for each in instance.call.resolved().values))
    return tuple(training for member in members for training in member.trainings[-1:])
