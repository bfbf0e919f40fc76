"""The project's own classes that are estimators, networks or datasets."""

from __future__ import annotations

from splitlint.domain.events import Training
from splitlint.domain.facts import of_type
from splitlint.interpreter.objects import Call, Instance
from splitlint.interpreter.values import Unknown, Value
from splitlint.libraries.dispatch.library_calls import Calling
from splitlint.libraries.estimators.networks import Network
from splitlint.libraries.estimators.unknown_estimators import UnknownEstimator
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.scoring.metrics import scored
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.specs.schema import CallModel

_INHERITED = frozenset(
    {Role.MODEL, Role.TRANSFORMER, Role.RESAMPLER, Role.SPLITTER, Role.NETWORK, Role.SCORER}
)


class Instances(Calling):
    def adopt(self, instance: Instance) -> bool:
        catalogue, cls = self.context.catalogue, instance.cls
        for base in cls.foreign_bases():
            qualified = base.qualified if isinstance(base, Unknown) else None
            if qualified and (model := catalogue.call(qualified)) and model.role in _INHERITED:
                instance.delegate = self.invoke(model, qualified, instance.call)
                break
        if object_of(instance, Network) is None:
            return True
        # `__init__` only builds layers, unless a method such as `train_dataloader` reads its work.
        methods = {name for each in cls.lineage() for name in each.scope.cells}
        return any(name != "forward" and not name.startswith("_") for name in methods)

    def call_instance(self, instance: Instance, name: str, call: Call) -> Value | None:
        known, cls = object_of(instance, LibraryObject), instance.cls
        if isinstance(known, Network) and name in ("__call__", "forward"):
            return known.forward(call.resolved())
        machine, model = self.context.machine, self.context.catalogue.method(name, "estimator")
        if model is None:
            return None
        call = call.resolved()
        if not cls.find(name):
            if model.role is Role.FIT and name != "fit" and cls.find("fit"):  # From a mixin.
                machine.call_method(instance, "fit", call)
                then = "transform" if Trait.TRANSFORMS in model.traits else "predict"
                return machine.call_method(instance, then, call.passing(*call.args[:1]))
            if model.role is Role.SCORE and cls.find("predict"):
                predicted = machine.call_method(instance, "predict", call.passing(*call.args[:1]))
                return scored(self.context, call.passing(predicted), "higher")
            return None
        is_own = known is None or isinstance(known, UnknownEstimator)
        if model.role is Role.FIT and cls.find("predict") and is_own:
            return self._fit_own_model(instance, name, call, model)
        if model.role in (Role.PREDICT, Role.SCORE) and isinstance(known, UnknownEstimator):
            return self.invoke(model, name, call, instance)
        return None

    def _fit_own_model(self, instance: Instance, name: str, call: Call, model: CallModel) -> Value:
        """A class with `fit` and `predict` that trains no model that we know is a model itself."""
        machine = self.context.machine
        events = len(machine.trace.events)
        method = machine.attribute(instance, name, call.site)
        result = machine.call(method, call)
        is_given_labels = len(call.values) > 1
        if is_given_labels and not of_type(Training, machine.trace.events[events:]):
            self.invoke(model, name, call, instance)
        return result
