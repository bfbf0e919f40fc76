"""Replaces the splitter of a cross-validation or of a loop over folds."""

from __future__ import annotations

import libcst as cst

from splitlint.analysis.assessments import Assessment
from splitlint.domain.events import Learn
from splitlint.domain.facts import Facts, of_type
from splitlint.domain.rows import Split
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import MODEL_SELECTION, drop_if_unused, imported
from splitlint.fixes.patterns.cross_validation import Validation, read_validation
from splitlint.fixes.patterns.encoders import is_open
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    name_of,
    receiver,
)
from splitlint.fixes.program.preconditions import as_a, because, known, require
from splitlint.fixes.program.script import Script
from splitlint.libraries.specs.roles import Role

_ROW_WISE = (
    *("KFold", "StratifiedKFold", "RepeatedKFold", "RepeatedStratifiedKFold"),
    *("ShuffleSplit", "StratifiedShuffleSplit"),
)
_DEFAULT_COUNT = "5"
# They raise an error on a category that they were not fitted on, unless told otherwise.
_STRICT_ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "LabelEncoder")


class Folding:
    """A call that deals folds: a cross-validation, a search's `fit`, or `splitter.split`."""

    def __init__(self, script: Script, split: Split) -> None:
        self.split = split
        self.statement = script.at(split.site)
        self.call = as_a(cst.Call, split.site.node)
        self.validation: Validation | None = None
        if callee(self.call) == "split":
            self.given = receiver(self.call)
            self.features = known(argument(self.call, 0, "X"))
            self.labels = argument(self.call, 1, "y")
        else:
            self.validation = read_validation(script, split)
            self.given = self.validation.cv
            self.features, self.labels = self.validation.features, self.validation.labels
        # `cv=splitter.split(X, y)` is where the groups have to be given.
        self.dealer = self.call
        if self.validation and isinstance(self.given, cst.Call) and callee(self.given) == "split":
            self.dealer, self.given = self.given, receiver(self.given)
        self.value = script.outline.value(self.given)
        is_splitter = split.splitter is not None and split.splitter.node is self.value
        is_made = is_splitter or script.seen.role(self.value) is Role.SPLITTER
        self.made = self.value if is_made and isinstance(self.value, cst.Call) else None

    @property
    def groups(self) -> Expression | None:
        return argument(self.dealer, 2 if callee(self.dealer) == "split" else None, "groups")


@because("the splitter serves other calls too, which are not at fault")
def sharers(draft: Draft, case: Case, folding: Folding) -> list[Folding]:
    """Every call that uses the same splitter object. All of them must have this finding."""
    if folding.made is None or folding.made is folding.given:
        return [folding]
    script, outline = draft.script, draft.outline
    splits = [
        each.cause.culprit
        for each in case.analysis.diagnoses
        if each.code == case.diagnosis.code and isinstance(each.cause.culprit, Split)
    ]
    found = [Folding(script, s) for s in splits if s.splitter and s.splitter.node is folding.made]
    for use in outline.uses(name_of(folding.given), outline.statement(folding.made)):
        parent = outline.parent(use)
        is_count = isinstance(parent, cst.Attribute) and parent.attr.value.endswith("n_splits")
        require(is_count or any(use is each.given for each in found))
    return found


def assessed_by(case: Case, split: Split) -> list[Assessment]:
    return [e for e in case.assessments if e.split and e.split.site.node is split.site.node]


def is_nested(case: Case, call: cst.Call) -> bool:
    """Whether this call cross-validates a search, which has folds of its own."""
    splits = (each.split for each in case.assessments if each.split)
    return {each.tunes for each in splits if each.site.node is call} == {True, False}


@because("the first fold may have too few rows of the rare class to resample")
def require_no_sampler(case: Case, split: Split) -> None:
    """A sampler shows that a class is rare, and a small first fold may have too few of it."""
    for each in assessed_by(case, split):
        # One that stands before the folds counts too, as the fix of SPL201 moves it into them.
        require(not any(copies.by_resampler for copies in each.training.features.copies))


@because("later rows may hold a category that the encoding of the earlier ones lacks")
def require_open_categories(case: Case, split: Split) -> None:
    """Parts that are not drawn at random may well differ in their categories."""

    def listed_by_part(facts: Facts) -> set[Learn]:
        steps = (step for step in of_type(Learn, facts) if step.kind == "categories")
        return {s for s in steps if any(p.split.axis == split.axis for p in s.rows.parts)}

    for each in assessed_by(case, split):
        given = listed_by_part(each.given)
        from_training = given & listed_by_part(each.trained_on)
        require(from_training or not given)  # Else each part has columns of its own.
        require(all(is_open(step) for step in from_training if step.name in _STRICT_ENCODERS))


def replace_splitter(draft: Draft, folding: Folding, kind: str, *keeps: str) -> None:
    """Keeps the number of folds, and the arguments named in `keeps`."""
    script, made, given = draft.script, folding.made, folding.given
    if made is not None:
        require(script.callee(made) in _ROW_WISE)
        count = argument(made, 0, "n_splits")
        arguments = [f"n_splits={script.code(count) if count else _DEFAULT_COUNT}"]
        arguments += [script.code(a).rstrip(", ") for a in made.args if name_of(a.keyword) in keeps]
        function = imported(draft, MODEL_SELECTION, kind, draft.outline.statement(made))
        draft.replace(made, f"{function}({', '.join(arguments)})")
        drop_if_unused(draft, made.func)
        return
    setup = known(folding.validation).setup
    is_default = given is None or name_of(given) == "None"
    # The interpreter knows a splitter that it has seen made, and doubts one that it has not.
    splitter = folding.split.splitter
    is_count = (splitter is None or splitter.node is setup) and folding.split.understood
    require(is_default or is_count, "the splitter is made elsewhere")
    function = imported(draft, MODEL_SELECTION, kind, draft.outline.statement(setup))
    count_code = _DEFAULT_COUNT if is_default else script.code(known(given))
    draft.set_arguments(setup, cv=f"{function}(n_splits={count_code})")
