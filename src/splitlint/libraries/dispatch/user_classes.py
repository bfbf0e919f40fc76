"""The project's own classes that are estimators, networks or datasets."""

from __future__ import annotations

from splitlint.domain.events import Evaluation, Training, Usage
from splitlint.domain.facts import of_type
from splitlint.interpreter.objects import Call, Instance
from splitlint.interpreter.values import Unknown, Value
from splitlint.libraries.dispatch.library_calls import Calling
from splitlint.libraries.dispatch.own_estimators import follow_fit, predicts, trainings_of_members
from splitlint.libraries.dispatch.unknown_trainers import method_like, with_data_by_position
from splitlint.libraries.estimators.extra_inputs import note_extra_inputs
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
            output = known.forward(call := call.resolved())
            note_extra_inputs(self.context, instance, call, output)
            return output
        machine, catalogue = self.context.machine, self.context.catalogue
        model = catalogue.method(name, "estimator")
        if model is None and (isinstance(known, UnknownEstimator) or name == "train"):
            model = method_like(catalogue, name, call.resolved()) if cls.find(name) else None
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
        is_public = isinstance(known, UnknownEstimator)
        if model.role is Role.FIT and (known is None or is_public):
            if predicts(cls) or cls.find("transform"):
                return self._fit_own(instance, name, call, model)
        is_transform = model.role is Role.TRANSFORM and cls in self.context.large_classes
        if is_public and (is_transform or model.role in (Role.PREDICT, Role.SCORE)):
            return self.invoke(model, name, with_data_by_position(model, call), instance)
        return None

    def _fit_own(self, instance: Instance, name: str, call: Call, model: CallModel) -> Value:
        """A class with `fit` and `predict` that trains no model that we know is a model itself."""
        events = self.context.machine.trace.events
        before = len(events)
        result = follow_fit(self.context, instance, name, call)
        is_model = predicts(instance.cls) and len(call.values) > 1
        if result and (not is_model or of_type(Training, events[before:])):
            return result
        # What it works out about its members on the way is part of its training.
        self.context.use(of_type(Evaluation, events[before:]), Usage.TRAINED_ON, call.site)
        public = self.invoke(model, name, with_data_by_position(model, call), instance)
        if own := object_of(instance, UnknownEstimator):
            own.update(trainings=(*trainings_of_members(instance), *own.trainings))
        return result or public or instance
