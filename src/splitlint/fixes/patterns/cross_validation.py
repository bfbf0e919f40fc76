"""Calls that cross-validate by themselves, as they are written."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.domain.rows import Split
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    has_stars,
    keywords,
    receiver,
)
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.script import Script

VALIDATORS = ("cross_val_score", "cross_validate", "cross_val_predict")
SEARCHES = ("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV")


class Validation(NamedTuple):
    """A call of `cross_val_score` or its kin, or a search and the call that fits it."""

    call: cst.Call  # It is given the rows.
    setup: cst.Call  # It is given the model and `cv`.
    features: Expression
    labels: Expression | None

    @property
    def is_search(self) -> bool:
        return self.call is not self.setup

    @property
    def model(self) -> Expression:
        return known(argument(self.setup, 0, "estimator"))

    @property
    def cv(self) -> Expression | None:
        require(len(self.setup.args) - len(keywords(self.setup)) <= 3 - self.is_search)
        return argument(self.setup, None, "cv")


def read_validation(script: Script, split: Split) -> Validation:
    script.at(split.site)
    return validation_at(script, as_a(cst.Call, split.site.node))


def validation_at(script: Script, call: cst.Call) -> Validation:
    setup = call
    if callee(call) == "fit":
        setup = as_a(cst.Call, script.outline.value(receiver(call)))
    require(script.callee(setup) in (VALIDATORS if setup is call else (*SEARCHES, "RFECV")))
    require(not has_stars(call) and not has_stars(setup))
    first = 1 if setup is call else 0
    return Validation(
        call, setup, known(argument(call, first, "X")), argument(call, first + 1, "y")
    )
