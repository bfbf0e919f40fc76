"""Networks that are trained by a hand-written loop."""

from __future__ import annotations

from splitlint.domain.events import Evaluation, Learn, Occasion, Score, Training, Usage, in_order
from splitlint.domain.facts import NO_FACTS, Facts, of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    NONE,
    Dict,
    Member,
    Seq,
    Table,
    Unknown,
    Value,
    facts_of,
    items_of,
    settled,
)
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.estimators.graphs import with_messages
from splitlint.libraries.estimators.models import Model
from splitlint.libraries.estimators.training import Predictor, evaluations_in
from splitlint.libraries.library_objects import State, object_of
from splitlint.libraries.scoring.metrics import scored
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import tables_in

_STEPS = ("minimize", "apply_gradients")


class Network(Model):
    __slots__ = ()
    role = Role.NETWORK

    @property
    def keeps_weights(self) -> bool:
        return True

    def steps_behind(self, data: Data) -> Facts:
        return NO_FACTS

    def evaluate(self, site: Site, data: Data, occasion: Occasion = "call") -> Evaluation:
        return super().evaluate(site, data, "forward" if occasion == "call" else occasion)

    def call_unknown_method(self, invocation: Invocation) -> Value:
        if tables_in(invocation.call.values):  # `net.encode(batch)`
            return self.forward(invocation.call)
        return Member(self, None, self.facts(), invocation.site)

    def forward(self, call: Call) -> Value:
        if not call.values:  # `users, items = net()` gives its embeddings.
            return Member(self, None, site=call.site)
        return with_messages(self.made.context, call, super().forward(call))


def embedding_of(owner: Value, key: Value, site: Site) -> Value | None:
    """`net.users.weight[batch]` applies the network to the batch."""
    if not isinstance(key, Table) or not isinstance(owner, Member):
        return None
    while isinstance(owner, Member) and owner.parent is not None:
        owner = settled(owner.parent)
    network = object_of(owner, Network)
    if network is None or key.content.mask or evaluations_in(key):
        return None
    return network.forward(Call(site, [key], {}))


@handles(Role.FORWARD)
def forward(invocation: Invocation) -> Value | None:
    network = object_of(invocation.subject, Model)
    return network and network.forward(invocation.call)


@handles(Role.RUN_GRAPH)
def run_graph(invocation: Invocation) -> Value | None:
    context, site = invocation.context, invocation.site
    session, fed = object_of(invocation.subject, Predictor), invocation.given("fed")
    given = tables_in(fed.content.values()) if isinstance(fed, Dict) else []
    if session is None or not given:
        return None
    fetched = invocation.given("fetched")
    wanted = [settled(each) for each in items_of(fetched)]
    evaluation = session.evaluate(site, given[0])
    if any(isinstance(each, Unknown) and each.made_by in _STEPS for each in wanted):
        context.use([evaluation], Usage.TRAINED_ON, site)
        session.train(site, given[0], None)
    result: Value = Table(session.predictions(evaluation))
    if len(given) > 1:  # Labels were fed too, so what comes back is a score.
        result = scored(context, invocation.call.passing(result))
    return Seq([result] * len(wanted)) if isinstance(fetched, Seq) else result


@handles(Role.AS_NETWORK)
def as_network(invocation: Invocation) -> Value:
    """A method that only networks have shows that its receiver is one."""
    subject = invocation.subject
    if isinstance(subject, Unknown) and not subject.known:
        subject.became = Network.holding(State(invocation))
    return settled(subject) if invocation.has(Trait.RETURNS_SELF) else Unknown()


@handles(Role.RESET)
def reset(invocation: Invocation) -> Value:
    """Weights that are loaded or drawn anew may be those from before any training."""
    given = (object_of(each, Predictor) for each in (invocation.subject, *invocation.call.values))
    if model := next(filter(None, given), None):
        if not model.trainings and (source := _training_behind(invocation, model)):
            model.update(trainings=(source,))
        if checkpoint := model.content.stopped_by:
            invocation.context.use([checkpoint], Usage.LOADED, invocation.site)
        for last in model.trainings[-1:]:
            # In a loop over folds, `net.load_state_dict(initial)` starts the next fold afresh.
            is_in_folds = any(part.split.is_fold for part in last.rows.parts)
            model.update(trainings=() if is_in_folds else (last,), reloaded_after=last)
    return NONE


def _training_behind(invocation: Invocation, model: Predictor) -> Training | None:
    """What made the weights that a new network is given, if this run did."""
    trainings = invocation.context.machine.trace.all(Training)
    if _is_session(model):  # `saver.restore(session, path)`: sessions share their graph.
        return next((each for each in reversed(trainings) if _is_session(each.model)), None)
    steps = of_type(Learn, facts_of(invocation.call.values))
    saved = [each for each in trainings if any(step.data is each.features for step in steps)]
    return saved[-1] if saved else None


def _is_session(model: object) -> bool:
    return isinstance(model, Network) and model.made.model.interface == "tensorflow"


@handles(Role.GRADIENT_STEP)
def gradient_step(invocation: Invocation) -> Value:
    context, site = invocation.context, invocation.site
    loss = Seq([invocation.subject, *invocation.call.args[:1]])
    scores = in_order(Score, loss.facts())
    for evaluation in dict.fromkeys([*evaluations_in(loss), *(s.evaluation for s in scores)]):
        network = evaluation.model
        if isinstance(network, Predictor) and all(
            t.forward_pass is not evaluation for t in network.trainings
        ):
            context.use([evaluation], Usage.TRAINED_ON, site)
            truth = next((s.truth for s in scores if s.evaluation is evaluation and s.truth), None)
            labels = truth if truth and truth.exact else None
            step = network.train(site, evaluation.data, labels, forward_pass=evaluation)
            context.write(context.gradients, context.gradients.content | {step})
    return NONE


@handles(Role.APPLY_GRADIENTS)
def apply_gradients(invocation: Invocation) -> None:
    """Other objects have a `step` too, so the call keeps its usual meaning."""
    take_step(invocation.context, invocation.site)


def take_step(context: Context, site: Site) -> None:
    if pending := sorted(context.gradients.content, key=lambda each: each.when):
        # An attack's `for _ in range(k): loss.backward()` is zeroed before the training's own.
        applied = [each for each in pending if each.loops == pending[-1].loops]
        context.use(applied, Usage.APPLIED, site)
        context.write(context.gradients, frozenset())
