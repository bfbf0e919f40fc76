"""Estimators that change the columns of rows, or add and remove rows."""

from __future__ import annotations

from splitlint.domain.doubts import NO_DOUBTS, Doubts
from splitlint.domain.events import Learn
from splitlint.domain.facts import NO_FACTS
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.table import Copying, Data
from splitlint.interpreter.values import Const, Seq, Table, Unknown, Value, text_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.estimator import Estimator
from splitlint.libraries.estimators.folds import tune_inside
from splitlint.libraries.library_objects import State, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.sampling import copied
from splitlint.libraries.table_calls.statistics import learn
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.assignment import update
from splitlint.libraries.tables.coercion import require_data, subject_data, tables_in


class Transformer(Estimator):
    __slots__ = ()
    role = Role.TRANSFORMER

    def __init__(self, made: Invocation) -> None:
        super().__init__(made)
        if rows := made.given("features"):  # `Word2Vec(sentences)` learns at once.
            learn_from(self, made, require_data(made.context, rows, made.site), None)

    def item(self, key: Value) -> Value | None:
        """`tfidf[corpus]`"""
        return Table(key.content.influenced(self.facts())) if isinstance(key, Table) else None

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> None:
        tune_inside(self.made, invocation, data, labels)
        learn_from(self, invocation, data, labels)

    def call(self, invocation: Invocation) -> Value:
        given = tables_in(invocation.call.values)
        return Table(self.applied_to(invocation, given[0])) if given else Unknown(self.facts())


def learn_from(
    estimator: Estimator,
    invocation: Invocation,
    data: Data,
    labels: Data | None,
    doubts: Doubts = NO_DOUBTS,
) -> None:
    made, context = estimator.made, invocation.context
    if data.is_item and invocation.has(Trait.CONTINUES):  # `scaler.partial_fit(batch)` in a loop.
        data = data._replace(rows=data.rows.whole).as_item(False)
    if (
        made.has(Trait.STATELESS)
        or made.has(Trait.FROZEN)
        or made.constant("prefit")
        or data.is_item
    ):
        return
    is_fixed = made.given("fixed") and made.constant("fixed") != "auto"
    if (is_fixed or made.has(Trait.SWITCHED)) and not _is_switched_on(made):
        return
    if names := column_names.names_in(made.given("inputs"))[0]:
        data = data.selecting(names)
    step = Learn("categories" if made.has(Trait.CATEGORIES) else "transformer", data, made.name)
    step.labels = labels if made.has(Trait.SUPERVISED) else None
    step.made_at, step.by = made.site, context.groups_around(data)
    earlier = estimator.facts() if invocation.has(Trait.CONTINUES) else NO_FACTS
    estimator.update(learned=earlier | {context.record(step, invocation.site, doubts)})


def _is_switched_on(made: Invocation) -> bool:
    """For a transformer that learns only under some settings, such as an imputer's strategy."""
    settings = [made.get("switch"), *made.all_given("switch")]
    return any(
        not isinstance(s, Const) or s.value not in (False, "constant", "missing", "arbitrary")
        for s in settings
        if s
    )


class Resampler(Estimator):
    __slots__ = ()
    role = Role.RESAMPLER

    def resampled(self, invocation: Invocation, data: Data) -> Data:
        if self.made.has(Trait.REMOVES_ONLY):
            return copied(data, invocation, Copying.THINNED)
        is_new = self.made.has(Trait.MADE_UP)
        return copied(data, invocation, Copying.SYNTHESISED if is_new else Copying.RESAMPLED)

    def as_step(
        self, invocation: Invocation, data: Data, labels: Data | None, *, fits: bool
    ) -> Data:
        return self.resampled(invocation, data) if fits else data


@handles(Role.ANNOTATE)
def annotate(invocation: Invocation) -> Value | None:
    """`sc.pp.scale(cells)` learns from a table, and keeps the result in that table."""
    if (data := subject_data(invocation)) is None:
        return None
    label, member = text_of(invocation.given("label_column")), text_of(invocation.get("outputs"))
    learned = learn(invocation, data, labels=data.column(label) if label else None)
    if member:
        data = data.setting(member, data.column_facts(member) | learned)
    else:
        data = data.influenced(learned)
    if isinstance(subject := invocation.subject, Table) and not invocation.constant("copy"):
        update(invocation.context, subject, data)
    return Table(data)


@handles(Role.RESAMPLE)
def resample(invocation: Invocation) -> Value | None:
    subject, receiver = invocation.subject, object_of(invocation.subject, Estimator)
    members = [subject, *(step.value for step in (receiver.steps if receiver else ()))]
    resampler = min(
        filter(None, (object_of(each, Resampler) for each in members)),
        key=lambda each: each.made.has(Trait.REMOVES_ONLY),
        default=Resampler.holding(State(invocation)),
    )
    given = [*invocation.all_given("features"), *invocation.all_given("labels")]
    tables = [require_data(invocation.context, each, invocation.site) for each in given]
    # Rows that are held out already are only resampled, and teach the model nothing.
    may_train = len(tables) == 2 and purpose_of(tables[0].rows) not in ("test", "validation")
    if resampler.made.has(Trait.SUPERVISED) and may_train:
        learn_from(resampler, invocation, tables[0], tables[1])
        tables[0] = tables[0].influenced(resampler.facts())
    return Seq([Table(resampler.resampled(invocation, data)) for data in tables], "tuple")
