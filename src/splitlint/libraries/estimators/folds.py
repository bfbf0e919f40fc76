"""The folds that an estimator or a cross-validation deals by itself."""

from __future__ import annotations

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.rows import HELD_OUT, TRAIN, Part
from splitlint.domain.table import Data
from splitlint.interpreter.values import Seq, constant, items_of
from splitlint.libraries.context import Invocation
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import LibraryObject, State, object_of
from splitlint.libraries.library_values import Folds
from splitlint.libraries.table_calls.splits import fold_split
from splitlint.libraries.tables.coercion import tables_in
from splitlint.libraries.tables.row_selection import take_like


def one_fold(
    invocation: Invocation, asked: Invocation, data: Data, *, tunes: bool
) -> tuple[Data, Data]:
    """The training and held-out rows of a fold, as the `folds` argument of `asked` deals them."""
    splitter, groups = asked.get("folds"), invocation.given("groups")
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


def tune_inside(made: Invocation, invocation: Invocation, data: Data, labels: Data | None) -> None:
    """`RidgeCV(cv=splitter)` and `RFECV(cv=5)` run folds of their own when they are fitted."""
    folds = made.given("folds")
    if object_of(folds, LibraryObject) or (
        isinstance(constant(folds), int) and constant(folds) > 1
    ):
        trained, held_out = one_fold(invocation, made, data, tunes=True)
        stand_in = Predictor.holding(State(made))
        stand_in.train(invocation.site, trained, labels)
        stand_in.evaluate(invocation.site, held_out)
