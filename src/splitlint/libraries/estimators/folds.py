"""The folds that an estimator or a cross-validation deals by itself."""

from __future__ import annotations

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.events import Choice, Evaluation, Score
from splitlint.domain.rows import HELD_OUT, TRAIN, Part
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.values import Dict, Seq, Unknown, Value, constant, items_of
from splitlint.libraries.context import Invocation
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import LibraryObject, State, object_of
from splitlint.libraries.library_values import Folds
from splitlint.libraries.specs.roles import Trait
from splitlint.libraries.table_calls.splits import fold_split
from splitlint.libraries.tables.coercion import tables_in
from splitlint.libraries.tables.row_selection import take_like


def one_fold(
    invocation: Invocation, asked: Invocation, data: Data, *, tunes: bool
) -> tuple[Data, Data]:
    """The training and held-out rows of a fold, as the `folds` argument of `asked` deals them."""
    splitter = asked.get("folds")
    groups = _groups(invocation, splitter)
    if isinstance(splitter, Seq) and (listed := tables_in(items_of(splitter)[:1])[:2]):
        first, second = (take_like(data, each, invocation.site) for each in (listed[0], listed[-1]))
        if first.rows != second.rows:  # `cv=[(a, b)]`. If equal, we lost track of what they pick.
            return first, second
    if isinstance(splitter, Folds):
        folds = Folds(invocation, splitter.splitter, data, splitter.groups)
    else:
        folds = Folds(invocation, splitter, data, groups)
    split = fold_split(folds, None, repeats=True)
    split.tunes = tunes
    split.doubts |= doubt(
        Reason.UNKNOWN_SPLITTER, asked.site, when=splitter is None and asked.call.is_open
    )
    if split.splitter is None and asked is not invocation:
        split.splitter = asked.site
    return data.taking(Part(split, TRAIN)), data.taking(Part(split, HELD_OUT))


def _groups(invocation: Invocation, splitter: Value | None) -> Value | None:
    given, known = invocation.given("groups"), object_of(splitter, LibraryObject)
    if given or not (known and known.made.has(Trait.GROUPS)):
        return given
    options = invocation.given("options")  # With metadata routing, `params={"groups": ids}`.
    if invocation.has(Trait.GROUPS):
        return Unknown()
    return options.content.get("groups") if isinstance(options, Dict) else options


def tune_inside(
    made: Invocation, invocation: Invocation, data: Data, labels: Data | None
) -> Choice | None:
    """`RidgeCV(cv=splitter)` and `RFECV(cv=5)` run folds of their own when they are fitted."""
    folds = made.get("folds")
    is_count = isinstance(constant(folds), int) and constant(folds) > 1
    if not is_count and not object_of(folds, LibraryObject):
        return None
    context, site = invocation.context, invocation.site
    evaluation = stand_in_fold(made, site, one_fold(invocation, made, data, tunes=True), labels)
    scores = (context.record(Score(evaluation, None, "candidates"), site),)
    return context.record(Choice("search", scores, made_at=made.site), site)


def stand_in_fold(
    made: Invocation, site: Site, parts: tuple[Data, Data], labels: Data | None
) -> Evaluation:
    """A fold of a model like the one that `made` makes, which itself stays as it is."""
    stand_in = Predictor.holding(State(made))
    stand_in.train(site, parts[0], labels)
    return stand_in.evaluate(site, parts[1])
