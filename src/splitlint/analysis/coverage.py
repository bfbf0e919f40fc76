"""Which scores were followed from their data, and where the trail was lost."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from splitlint.analysis.assessments import Study
from splitlint.analysis.wording import quoted, subject
from splitlint.domain.doubts import NO_DOUBTS, Doubt, Doubts, Reason, has_reason
from splitlint.domain.events import Evaluation, Learn, Training, Usage, Use
from splitlint.domain.facts import of_type
from splitlint.domain.rows import Provenance, Source, Split
from splitlint.domain.sites import Site
from splitlint.domain.table import Data

if TYPE_CHECKING:
    from splitlint.syntax.workspace import Workspace

_LIGHTNING_STEPS = ("training_step", "validation_step", "test_step")


class Loss(Enum):
    """What could not be followed, as the start of a sentence about its subject."""

    CALLER = "nothing was seen to call {}, so what it is given is unknown"
    SOURCE = "where the rows of {} come from is unknown"
    CALL = "the data goes through {}, which may learn from rows or copy them"
    SPLIT = "how {} picks rows is unknown"
    SPLITTER = "how {} deals rows into folds is unknown"
    COLUMNS = "which columns {} picks is unknown"
    SETTINGS = "the settings in {} could not be read"
    QUERY = "the query was not read, since {}"
    TRAINING = "the training of {} was not seen"
    SCORE = "no score was seen for {}"
    CAP = "the analysis stopped at its limit of {}"


class LostTrail(NamedTuple):
    loss: Loss
    site: Site
    subject: str  # As a message names it.
    callee: str = ""  # Of a call that has no model: `acme.load`, or `.clean` for a table's method.

    @property
    def message(self) -> str:
        return self.loss.value.format(self.subject)


class Trail(NamedTuple):
    """The way from the data to one score, to a model that has none, or to unread settings."""

    site: Site
    is_score: bool
    lost: tuple[LostTrail, ...]


def trails(study: Study, workspace: Workspace) -> list[Trail]:
    judged = [
        each
        for each in (*study.evaluations, *study.presumed)
        if study.uses.scores(each) or (each in study.of and study.of[each].assesses)
    ]
    found = [(each.doubts, Trail(each.site, True, lost_trails(study, each))) for each in judged]
    for training in () if judged else study.trace.all(Training):
        if training.supervised and not _is_only_drawn(study, training):
            site = (training.forward_pass or training).site
            # A model that a function is given, as `self` is, is for its caller to score.
            caller = _unseen_caller(training.doubts, site.subject())
            unscored = caller or LostTrail(Loss.SCORE, site, subject(site))
            lost = _once([*_of_rows(study, training.features, training.doubts), unscored])
            found.append((training.doubts, Trail(training.site, False, lost)))
    skipped = _of_doubts(study.trace.skipped_modelling)
    found += [(NO_DOUBTS, Trail(each.site, False, (each,))) for each in skipped]
    kept = [
        trail
        for doubts, trail in found
        if not has_reason(Reason.UNIT_TEST, doubts)
        and not (trail.lost and is_called_elsewhere(doubts, workspace))
    ]
    # Settings that were not read are told of even where no score shows the want of them.
    unread = study.ask(_unread_settings) if kept else []
    return kept + [Trail(each.site, False, (each,)) for each in unread]


def _is_only_drawn(study: Study, training: Training) -> bool:
    """A curve through all the rows, which stays in this program, has no score to lose."""
    if training.features.rows.any_parts or has_reason(Reason.UNCALLED, training.doubts):
        return False
    return study.ask(_uses_of_models).get(training.site.node) == {Usage.DRAWN}


def _uses_of_models(study: Study) -> dict[object, set[Usage]]:
    """By the call that trains them."""
    found: dict[object, set[Usage]] = {}
    for use in study.trace.all(Use):
        if isinstance(use.event, Learn):
            found.setdefault(use.event.site.node, set()).add(use.how)
    return found


def is_called_elsewhere(doubts: Doubts, workspace: Workspace) -> bool:
    """A function that another file calls is followed from there, with its real arguments."""
    return any(
        workspace.is_called_elsewhere(each, site.file.path)
        for reason, site, name in doubts
        if reason is Reason.UNCALLED and site
        for each in (name, *_classes_with_hook(site, name))
    )


def _classes_with_hook(site: Site, name: str) -> list[str]:
    """`trainer.fit(Net())` calls `Net.training_step`, and names only the class."""
    classes = of_type(cst.ClassDef, site.file.body) if name in _LIGHTNING_STEPS else ()
    return [each.name.value for each in classes if site.node in each.body.body]


def lost_trails(study: Study, evaluation: Evaluation) -> tuple[LostTrail, ...]:
    """From the data to the score."""
    assessment, site, doubts = study.of.get(evaluation), evaluation.site, evaluation.doubts
    found = list(_of_rows(study, evaluation.data, doubts))
    if assessment is None:
        untrained = LostTrail(Loss.TRAINING, site, subject(site))
        found.append(_unseen_caller(doubts, site.subject()) or untrained)
    else:
        features, split = assessment.training.features, assessment.split
        found += _of_rows(study, features, doubts)
        labels = assessment.training.labels
        if features.column_doubt or (labels and labels.column_doubt):  # `df[settings["target"]]`
            found += study.ask(_unread_settings)[:1]
        vague = features.column_doubt.site if features.column_doubt else None
        cuts = {part.split.site.node for part in features.rows.any_parts}  # These pick rows.
        if vague and len(features.columns) > 1 and vague.node not in cuts:
            found.append(LostTrail(Loss.COLUMNS, vague, quoted(vague.code())))
        if split and (split.kind == "unknown" or not split.understood):
            found.append(_of_split(study, split))
        found += _of_doubts(each for each in assessment.doubts if each.reason.is_limit)
    if evaluation.occasion == "presumed":
        found.append(LostTrail(Loss.SCORE, site, "the parts that are made here"))
    return _once([*found, *_of_doubts(doubts)])


def limits_met(study: Study) -> list[LostTrail]:
    """Anywhere in the run. A path that was dropped at one of them leaves no mark on any value."""
    return _of_doubts(each for each in study.trace.doubts if each.reason is Reason.CAP)


def _once(found: list[LostTrail]) -> tuple[LostTrail, ...]:
    """Of two at one place, the later says more."""
    return tuple({each.site.node: each for each in found}.values())


def _of_split(study: Study, split: Split) -> LostTrail:
    site = split.splitter or split.site
    for reason, _, maker in split.doubts:
        if reason is Reason.UNKNOWN_SPLITTER and "." in maker:  # `cv=acme.Folds()`
            return LostTrail(Loss.SPLITTER, site, f"`{maker}`", maker)
    if split.is_fold:
        return LostTrail(Loss.SPLITTER, site, _called(site))
    return _at_call(study, Loss.SPLIT, site)


def _unseen_caller(doubts: Doubts, code: str = "") -> LostTrail | None:
    """One loss for all the arguments of a function. `code`, if given, must start with one."""
    for reason, site, name in doubts:
        if reason is Reason.UNCALLED and site and isinstance(site.node, cst.FunctionDef):
            listed = site.node.params
            names = [e.name.value for e in (*listed.params, *listed.kwonly_params)]
            if not code or re.split(r"\W", code)[0] in names:
                return LostTrail(Loss.CALLER, site._replace(node=site.node.name), f"`{name}`")
    return None


def _of_source(study: Study, source: Source, site: Site, doubts: Doubts) -> LostTrail:
    is_given = source.provenance is Provenance.PARAMETER
    if is_given or not isinstance(site.node, cst.Call):
        if caller := _unseen_caller(doubts, "" if is_given else _unpacked(site, doubts).code()):
            return caller
    if site.node in study.ask(_unknown_calls):  # It is given a table, so it is no loader.
        return _at_call(study, Loss.CALL, site)
    lost = _at_call(study, Loss.SOURCE, site, source.label)
    if isinstance(site.node, cst.Call) and "." not in lost.callee:  # `model(batch)`
        return lost._replace(subject=quoted(site.code()))
    return lost


def _unpacked(site: Site, doubts: Doubts) -> Site:
    """`batch` for the `x, y` of an uncalled function's `x, y = batch`, and otherwise `site`."""
    for reason, function, _ in doubts:
        if reason is Reason.UNCALLED and function and isinstance(function.node, cst.FunctionDef):
            for line in of_type(cst.SimpleStatementLine, function.node.body.body):
                for each in of_type(cst.Assign, line.body):
                    if each.targets[0].target is site.node:
                        return site._replace(node=each.value)
    return site


def _of_rows(study: Study, data: Data, doubts: Doubts) -> Iterator[LostTrail]:
    calls = study.ask(_unknown_calls)
    for part in data.rows.any_parts:
        if part.split.site.node in calls:
            yield _at_call(study, Loss.CALL, part.split.site)
    yield from _of_doubts({*of_type(Doubt, data.facts), *data.doubts})
    for source in (*data.rows.sources, *data.joined):
        if source.guessed and source.site:
            # `read(settings["path"])` is unknown because the settings are.
            yield from study.ask(_unread_settings)[:1]
            yield _of_source(study, source, source.site, doubts)


def _of_doubts(doubts: Iterable[Doubt]) -> list[LostTrail]:
    found = []
    for reason, site, name in doubts:
        if site and reason is Reason.UNKNOWN_CALL:
            found.append(LostTrail(Loss.CALL, site, _called(site), name))
        elif site and reason is Reason.UNREAD_SETTINGS:
            found.append(LostTrail(Loss.SETTINGS, site, name))
        elif site and reason is Reason.UNREAD_QUERY:
            found.append(LostTrail(Loss.QUERY, site, name))
        elif site and reason.is_limit:
            found.append(LostTrail(Loss.CAP, site, name))
    # Doubts come in no fixed order.
    return sorted(found, key=lambda each: (each.loss.name, each.subject, str(each.site.file.path)))


def _unknown_calls(study: Study) -> dict[object, str]:
    doubts = (each for each in study.trace.doubts if each.reason is Reason.UNKNOWN_CALL)
    return {site.node: callee for _, site, callee in doubts if site}


def _unread_settings(study: Study) -> list[LostTrail]:
    return _of_doubts(each for each in study.trace.doubts if each.reason is Reason.UNREAD_SETTINGS)


def _at_call(study: Study, loss: Loss, site: Site, label: str = "") -> LostTrail:
    function = getattr(site.node, "func", None)
    spelled = site.file.code(function).rpartition(".")[2] if function else None
    callee = label if label.rpartition(".")[2] == spelled else ""
    return LostTrail(loss, site, _called(site), study.ask(_unknown_calls).get(site.node, callee))


def _called(site: Site) -> str:
    """As the source spells it: the callee of a call, and the first line of anything else."""
    node = site.node
    if isinstance(node, cst.FunctionDef):
        node = node.name
    node = getattr(node, "func", None) or getattr(node, "iter", None) or node
    return quoted(site.file.code(node))
