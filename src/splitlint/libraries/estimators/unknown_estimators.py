"""Objects that only their use shows to be estimators."""

from __future__ import annotations

from splitlint.domain.doubts import Doubts, Reason, doubt
from splitlint.domain.events import Choice, Training
from splitlint.domain.facts import only
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.rows import HELD_OUT
from splitlint.domain.table import Data
from splitlint.hints.callee_names import is_learning_step, is_training
from splitlint.hints.row_names import is_bound
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import Unknown, Value
from splitlint.libraries.context import Invocation
from splitlint.libraries.estimators.estimator import Estimator
from splitlint.libraries.estimators.models import Model
from splitlint.libraries.estimators.transformers import learn_from
from splitlint.libraries.library_objects import LibraryObject, State, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import tables_in


class UnknownEstimator(Model):
    """It is taken for a model until it transforms. Its first method's call counts as `made`."""

    __slots__ = ()
    role = Role.UNKNOWN

    @classmethod
    def initial_state(cls, made: Invocation) -> State:
        return State(made)

    @property
    def doubts(self) -> Doubts:
        return doubt(Reason.UNKNOWN_MODEL, self.made.site)

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> Value | None:
        if invocation.has(Trait.TRANSFORMS):
            self._learn(invocation, data, labels)
            return None
        # `model.fit(X, y, start, stop)` or `fit(X, y, idx_train=...)` may use only some rows.
        call = invocation.call
        is_told_more = len(call.args) > 3 or any(map(is_bound, call.kwargs))
        doubts = doubt(Reason.UNKNOWN_PICK, call.site, invocation.name, when=is_told_more)
        return self.fit_weights(invocation, data, labels, doubts)

    def transform(self, invocation: Invocation, data: Data) -> Value:
        for last in self.trainings[-1:]:  # `step.fit(X)`, and only now `step.transform(X)`.
            call = invocation.call._replace(site=last.site)
            self._learn(
                Invocation(invocation.context, invocation.model, "fit", call), last.features, None
            )
            self.update(trainings=())
        return super().transform(invocation, data)

    def _learn(self, invocation: Invocation, data: Data, labels: Data | None) -> None:
        name = invocation.site.subject()
        reason = Reason.NAME_MATCH if is_learning_step(name) else Reason.MAY_LEARN_NOTHING
        learn_from(self, invocation, data, labels, doubt(reason, invocation.site, name))

    def assumed_trainings(self, data: Data) -> tuple[Training, ...]:
        """`load(path).predict(X_test)`, after a random split, was trained on the other part."""
        part = next(reversed(data.rows.parts), None)
        if part is None or not part.split.by_chance or part.side != HELD_OUT:
            return ()
        copies = data.copies & part.split.data.copies
        rest = data._replace(rows=data.rows.leaving(part, part.complement()), copies=copies)
        rest = rest.changing(lambda facts: facts & part.split.data.facts)
        made = self.made
        return (made.context.record(Training(made.name, rest, None, self), part.split.site),)


def _train_as_made(model: UnknownEstimator, made: Unknown) -> None:
    """`model = train_forest(X, y)`, which now predicts, learned from what that call was given."""
    name = (made.made_by or "").rpartition(".")[2]
    given = tables_in(made.inputs) if name and made.site else []
    if made.site and given and not given[0].is_item:
        features, *others = given
        labels = next((e for e in others[:1] if e.rows.parts == features.rows.parts), None)
        # A function that is given a whole table may split it itself.
        if purpose_of(features.rows) == "train" or (labels and is_training(name)):
            doubts = doubt(Reason.GUESSED_TRAINING, made.site, name)
            model.train(made.site, features, labels, doubts=doubts)


def estimator_of(invocation: Invocation) -> Estimator | None:
    """The receiver, which is taken to be an estimator of some kind if it is unknown."""
    subject = invocation.subject
    if object_of(subject, LibraryObject):
        return object_of(subject, Estimator)
    if isinstance(subject, Unknown):
        state = State(invocation, settings=only(subject.known, Choice))
        subject.became = guessed = UnknownEstimator.holding(state)
        if invocation.model.role in (Role.PREDICT, Role.SCORE):
            _train_as_made(guessed, subject)
    elif isinstance(subject, Instance):
        subject.delegate = guessed = UnknownEstimator(invocation)
    else:
        return None
    return guessed
