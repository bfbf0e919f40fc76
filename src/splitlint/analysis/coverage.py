"""Which scores were followed from their data, and where the trail was lost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from splitlint.analysis.assessments import Study
from splitlint.analysis.wording import quoted, subject
from splitlint.domain.doubts import Doubt, Doubts, Reason, has_reason
from splitlint.domain.events import Evaluation, Training
from splitlint.domain.facts import of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data

if TYPE_CHECKING:
    from splitlint.syntax.workspace import Workspace


class Loss(Enum):
    """What could not be followed, as the start of a sentence about its subject."""

    SOURCE = "where the rows of {} come from is unknown"
    CALL = "the data goes through {}, which may learn from rows or copy them"
    SPLIT = "how {} picks rows is unknown"
    SPLITTER = "how {} deals rows into folds is unknown"
    COLUMNS = "which columns {} picks is unknown"
    SETTINGS = "the settings in {} could not be read"
    TRAINING = "the training of {} was not seen"
    SCORE = "no score was seen for {}"
    CAP = "the analysis stopped at its limit of {}"


class LostTrail(NamedTuple):
    loss: Loss
    site: Site
    subject: str  # As a message names it.
    callee: str = ""  # The dotted name of a function that has no model, or a method's name.

    @property
    def is_table_method(self) -> bool:
        """`df.clean()`, as against `cleaner.run(df)`, whose owner we cannot name."""
        node = self.site.node
        return isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute) and not node.args

    @property
    def message(self) -> str:
        return self.loss.value.format(self.subject)


class Trail(NamedTuple):
    """The way from the data to one score, or to a model that has none."""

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
        if training.supervised:
            site = (training.forward_pass or training).site
            lost = (*_of_rows(study, training.features), LostTrail(Loss.SCORE, site, subject(site)))
            found.append((training.doubts, Trail(training.site, False, lost)))
    return [trail for doubts, trail in found if _is_its_own(doubts, trail, workspace)]


def _is_its_own(doubts: Doubts, trail: Trail, workspace: Workspace) -> bool:
    """A function that another file calls is followed from there, with its real arguments."""
    if has_reason(Reason.UNIT_TEST, doubts):
        return False
    entries = (each for each in doubts if each.reason is Reason.UNCALLED) if trail.lost else ()
    return not any(
        site and workspace.is_called_elsewhere(name, site.file.path) for _, site, name in entries
    )


def lost_trails(study: Study, evaluation: Evaluation) -> tuple[LostTrail, ...]:
    """From the data to the score. Of two at one place, the later says more."""
    assessment, site = study.of.get(evaluation), evaluation.site
    found = list(_of_rows(study, evaluation.data))
    if assessment is None:
        found.append(LostTrail(Loss.TRAINING, site, subject(site)))
    else:
        features, split = assessment.training.features, assessment.split
        found += _of_rows(study, features)
        if (vague := features.column_doubt) and vague.site and len(features.columns) > 1:
            found.append(LostTrail(Loss.COLUMNS, vague.site, quoted(vague.site.code())))
        if split and (split.kind == "unknown" or not split.understood):
            loss = Loss.SPLITTER if split.is_fold else Loss.SPLIT
            found.append(_at_call(study, loss, split.splitter or split.site))
    if evaluation.occasion == "presumed":
        found.append(LostTrail(Loss.SCORE, site, "the parts that are made here"))
    found += _of_doubts(evaluation.doubts)
    return tuple({each.site.node: each for each in found}.values())


def _of_rows(study: Study, data: Data) -> Iterator[LostTrail]:
    calls = study.ask(_unknown_calls)
    for part in data.rows.any_parts:
        if part.split.site.node in calls:
            yield _at_call(study, Loss.CALL, part.split.site)
    yield from _of_doubts({*of_type(Doubt, data.facts), *data.doubts})
    for source in (*data.rows.sources, *data.joined):
        if source.guessed and source.site:
            # `read(settings["path"])` is unknown because the settings are.
            yield from study.ask(_unread_settings)[:1]
            yield _at_call(study, Loss.SOURCE, source.site, source.label)


def _of_doubts(doubts: Iterable[Doubt]) -> list[LostTrail]:
    found = []
    for reason, site, name in doubts:
        if site and reason is Reason.UNKNOWN_CALL:
            found.append(LostTrail(Loss.CALL, site, _called(site), name))
        elif site and reason is Reason.UNREAD_SETTINGS:
            found.append(LostTrail(Loss.SETTINGS, site, name))
        elif site and reason is Reason.CAP:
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
    node = getattr(node, "func", None) or getattr(node, "iter", None) or node
    return quoted(site.file.code(node))
