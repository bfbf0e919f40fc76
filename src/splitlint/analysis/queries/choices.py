"""Choices that rest on the rows of the final score: the question behind SPL501 to SPL503."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.confidence import is_firm
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.queries.misnamed_sets import alias_for, alias_notes, captioned_as
from splitlint.analysis.queries.set_aside import set_aside
from splitlint.analysis.wording import called
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Choice, Evaluation, Usage
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import of_type
from splitlint.domain.linear_forms import ONE
from splitlint.domain.row_purposes import names_of, purpose_of
from splitlint.domain.row_relations import contains, overlap
from splitlint.domain.rows import TRAIN, Rows, Source
from splitlint.hints.row_names import purpose
from splitlint.libraries.tables.row_selection import length


class Spent(NamedTuple):
    """A choice that used up the test rows of `evaluation`."""

    choice: Choice
    evaluation: Evaluation
    grounds: Grounds
    repeats: tuple[Choice, ...] = ()  # Other lines that choose by the same evaluations.

    @property
    def rows(self) -> str:
        return called(self.evaluation.rows, "the test set", self.evaluation.site)

    def diagnosis(
        self, study: Study, code: str, message: str, label: str, suggestion: str
    ) -> Diagnosis:
        choice, rows = self.choice, self.evaluation.rows
        used = [score.evaluation for score in choice.scores if overlap(score.evaluation.rows, rows)]
        later = [e for e in study.evaluations if e.when > choice.when and overlap(e.rows, rows)]
        later = [each for each in later if _may_be_shaped(study, choice, each)]
        notes = [Note("select", "this asks for the best", choice.made_at)] if choice.made_at else []
        notes += [Note("select", "and here", each.site) for each in self.repeats]
        notes += _comparisons(study, (choice, *self.repeats))
        notes += [note for each in later for note in alias_notes(each.data)]
        notes += [Note("evaluate", "this score decides the choice", each.site) for each in used]
        notes += [Note("evaluate", "so this score is optimistic", each.site) for each in later]
        spoiled = tuple(study.of[each] for each in (*used, *later) if each in study.of)
        return Diagnosis(
            code,
            self.grounds.with_doubts(min((score.doubts for score in choice.scores), key=len)),
            message,
            choice.site,
            label,
            suggestion,
            tuple(notes),
            Cause(choice, spoiled),
        )


def _comparisons(study: Study, choices: tuple[Choice, ...]) -> list[Note]:
    """`is_best = acc > best` is the line to change, wherever the flag is acted on."""
    evaluations = dict.fromkeys(score.evaluation for each in choices for score in each.scores)
    return [
        Note("select", "scores are compared here", use.site)
        for evaluation in evaluations
        for score in study.uses.scores(evaluation)
        for use in study.uses.of(score, Usage.COMPARED)
        if not set(use.loops).isdisjoint(choices[0].loops)
        and all(use.site.node is not each.site.node for each in choices)
    ]


def _may_be_shaped(study: Study, choice: Choice, evaluation: Evaluation) -> bool:
    """Whether the choice may have made this model, and not just one that has fixed settings."""
    later = study.of.get(evaluation)
    if later is None or later.training.made_at is None:
        return True  # `load(path)` may give the chosen one.
    candidates = {t.made_at for score in choice.scores for t in score.evaluation.trainings[-1:]}
    behind = of_type(Choice, later.training.settings | later.trained_on | later.given)
    is_rebuilt = any(each.site.node is choice.site.node for each in behind)
    return later.is_held_out and (is_rebuilt or later.training.made_at in candidates)


class _Set:
    """The evaluations of one set of rows, and the choices that they decide."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.meant_for = rows, purpose_of(rows)
        self.scored: list[Evaluation] = []
        self.assessing: list[Evaluation] = []  # Scored, and held out from their model.
        self.tables: set[Source] = set()  # What those models were trained on.
        self.decides = False
        self.neighbours: list[_Set] = []  # The sets that share rows with it, itself included.


def _sets(study: Study) -> dict[Rows, _Set]:
    sets = {rows: _Set(rows) for rows in dict.fromkeys(each.rows for each in study.evaluations)}
    unseen = set(study.ask(set_aside))
    for each in filter(study.uses.scores, study.evaluations):
        own, assessment = sets[each.rows], study.of.get(each)
        own.scored.append(each)
        if assessment is None:  # `load(path).score(X_test, y_test)` counts by the rows' name.
            own.assessing += [each] if own.meant_for else []
        elif assessment in unseen and not _is_cross_validation(assessment):
            own.assessing.append(each)
            own.tables.update(assessment.training.rows.sources)
    for choice in study.trace.all(Choice):
        for rows in {score.evaluation.rows for score in choice.scores} & sets.keys():
            sets[rows].decides = True
    by_source: dict[Source, list[_Set]] = {}
    for own in filter(lambda each: each.assessing or each.decides, sets.values()):
        for source in own.rows.sources:
            by_source.setdefault(source, []).append(own)
    for own, other in (pair for group in by_source.values() for pair in product(group, group)):
        own.neighbours += [other] if overlap(own.rows, other.rows) else []
    return sets


def _is_cross_validation(assessment: Assessment) -> bool:
    split = assessment.split
    return split is not None and split.site.node is assessment.evaluation.site.node


def spent_tests(study: Study) -> list[Spent]:
    found: dict[object, Spent] = {}
    first_sites: dict[object, object] = {}
    choices = study.trace.all(Choice)
    ends = {(each.scores, each.prefers) for each in choices if each.keeps == "figure"}
    picks = {score for each in choices if each.keeps != "figure" for score in each.scores}
    for choice in choices:
        is_range = {(choice.scores, "lower"), (choice.scores, "higher")} <= ends
        is_range = is_range or all(study.uses.of(score, Usage.SPREAD) for score in choice.scores)
        is_of_curve = all(score.ranges_over == "thresholds" for score in choice.scores)
        is_idle = is_of_curve and not study.uses.of(choice, Usage.APPLIED)
        # `max(s)` picks nothing beside `min(s)` or `std(s)`, nor adds to an `argmax(s)`.
        # `max(tpr - fpr)` is a metric, until predictions are cut at its threshold.
        is_redundant = is_range or is_idle or not picks.isdisjoint(choice.scores)
        if study.uses.of(choice, Usage.DESCRIBED) or (choice.keeps == "figure" and is_redundant):
            continue
        for evaluation in {s.evaluation.rows: s.evaluation for s in choice.scores}.values():
            bases = _bases(choice, evaluation)
            node = next((first_sites[e] for e in bases if e in first_sites), choice.site.node)
            first_sites |= {each: first_sites.get(each, node) for each in bases}
            earlier = found.get(node)
            if earlier and is_firm(earlier.grounds):
                if all(
                    e.site.node is not choice.site.node for e in (earlier.choice, *earlier.repeats)
                ):
                    found[node] = earlier._replace(repeats=(*earlier.repeats, choice))
            else:
                if grounds := _is_final(study, choice, evaluation):
                    spent = Spent(
                        choice,
                        evaluation,
                        grounds.doubted(Reason.MAY_DESCRIBE, choice.site, when=is_idle),
                    )
                    found[node] = spent
    covered = {each.site.node for spent in found.values() for each in spent.repeats}
    return [each for each in found.values() if each.repeats or each.choice.site.node not in covered]


def _bases(choice: Choice, deciding: Evaluation) -> list[object]:
    """Choices that share a basis are one, as are the links of a chain of `if acc > best`."""
    if choice.how == "stopping" and choice.made_at:  # A callback that serves several stages.
        return [frozenset(choice.scores), (choice.made_at, deciding.model, deciding.rows)]
    if choice.how != "best":
        return [frozenset(choice.scores)]
    compared = dict.fromkeys(score.evaluation for score in choice.scores)
    links = [(each, choice.site.caller) for each in compared if each.rows == deciding.rows]
    return [frozenset(compared) if choice.loops else frozenset(choice.scores), *links]


def _is_final(study: Study, choice: Choice, evaluation: Evaluation) -> Grounds | None:
    """What shows that these rows, which decided a choice, also give the final score."""
    assessment, meant_for = study.of.get(evaluation), purpose_of(evaluation.rows)
    split = assessment.split if assessment else None
    if not assessment.is_held_out if assessment else meant_for != "test":
        return None
    if meant_for == "train" and split is None:
        return None
    cuts = [split] if split else [] if assessment else [p.split for p in evaluation.rows.parts]
    if any(each.is_fold and each.loop not in choice.loops for each in cuts):
        return None  # `max(cross_val_score(m, X, y).mean() for m in models)`
    shared = assessment.training.rows.parts if assessment else []
    parts = (part for part in evaluation.rows.parts if part not in shared)
    if any(part.split.kind == "item" and part.split.loop in choice.loops for part in parts):
        return None  # `for x in X_test: argmin(errors(x))` is a prediction.
    if _is_one_of_several_folds(evaluation, choice):
        return None
    is_by_index = split is not None and (split.is_fold or split.kind == "unknown")
    if is_by_index and "validation" in map(purpose, names_of(evaluation.rows)):
        meant_for = "validation"  # `X_val = X[test_index]`: the splitter's word does not count.
    sets = study.ask(_sets)
    used = sets.get(evaluation.rows) or _Set(evaluation.rows)
    others = [
        other
        for other in sets.values()
        if any(each.guard.agrees(choice.guard) for each in other.assessing)
        and other.meant_for != "train"
        and other not in used.neighbours
        and not (used.tables and other.tables and used.tables.isdisjoint(other.tables))
    ]
    held_out, site = Grounds.of(FlowSign.CHOSEN_ON_HELD_OUT), evaluation.site
    if meant_for in ("validation", "train"):
        is_shown = meant_for == "validation" and _is_then_shown_as_test(study, choice, evaluation)
        reason = Reason.NAME_MATCH if is_shown else Reason.MAY_BE_VALIDATION
        return None if others else held_out.doubted(reason, site)
    if any(_assesses_choice(other, choice, used) for other in others):
        return None
    is_unnamed_watch = meant_for is None and assessment is not None and assessment.is_watched
    is_stopped = (
        choice.how == "stopping" and evaluation.is_monitoring
    ) or choice.how == "calibration"
    if (is_unnamed_watch or is_stopped) and not _is_reported(study, choice, evaluation):
        return held_out.doubted(Reason.ONLY_WATCHED, site)
    if meant_for is None and (split is None or not split.by_chance):
        is_cut = split is not None and (split.kind == "position" or split.by_time)
        return held_out.doubted(Reason.UNKNOWN_PURPOSE, site, when=not is_cut)
    if assessment is None and choice.how in ("best", "objective"):
        return held_out.doubted(Reason.MAY_NOT_TRAIN, site)
    return Grounds.of(FlowSign.CHOSEN_ON_TEST) if meant_for == "test" and split else held_out


def _is_then_shown_as_test(study: Study, choice: Choice, deciding: Evaluation) -> bool:
    """`holdout_loader = DataLoader(val_set)`, once the validation rows have picked a checkpoint."""

    def is_called_test(each: Assessment) -> bool:
        return bool(alias_for(each.data, "test")) or captioned_as(each) - {None} == {"test"}

    # A helper that prints "Test loss" for whatever it is given claims nothing.
    if deciding in study.of and is_called_test(study.of[deciding]):
        return False
    return any(
        each.evaluation.when > choice.when
        and each.scores
        and not each.is_watched
        and is_called_test(each)
        and overlap(each.rows, deciding.rows)
        and each.evaluation.guard.agrees(choice.guard)
        and _may_be_shaped(study, choice, each.evaluation)
        for each in study.held_out
    )


def _is_one_of_several_folds(evaluation: Evaluation, choice: Choice) -> bool:
    """`for year in (2019, 2020): score(df[df.year == year])` shows folds by taking turns."""
    others = {score.evaluation for score in choice.scores}
    is_unnamed = purpose_of(evaluation.rows) is None
    return any(
        other.site == evaluation.site
        and other.trainings != evaluation.trainings
        and not overlap(other.rows, evaluation.rows)
        and (is_unnamed or other.rows.sources == evaluation.rows.sources)
        for other in others
    )


def _is_reported(study: Study, choice: Choice, watched: Evaluation) -> bool:
    """Whether rows that were watched during a training go on to judge what it chose."""
    is_read = watched.is_monitoring and bool(study.uses.captions(watched))
    only_saves = choice.keeps == "file" and not study.uses.of(choice, Usage.LOADED)
    return (is_read and not only_saves) or any(
        each.when > watched.when
        and not each.is_monitoring
        and not (each in study.of and study.of[each].is_watched)
        and not (only_saves and each.model is watched.model)
        and (study.uses.scores(each) or (purpose_of(each.rows) and length(each.data) != ONE))
        and overlap(each.rows, watched.rows)
        and _may_be_shaped(study, choice, each)
        and not any(contains(each.rows, training.rows) for training in watched.trainings[-1:])
        for each in study.evaluations
    )


def _assesses_choice(other: _Set, choice: Choice, used: _Set) -> bool:
    """Whether `other` gives the final score, after the choice that `used` decided."""
    last = other.assessing[-1]
    decides_too = any(each.decides for each in other.neighbours)
    if used.meant_for is None and other.meant_for == "test":
        return True
    outer = {part.complement() for part in used.rows.parts[:-1] if part.side == TRAIN}
    is_inner_choice = last.when > choice.when and not outer.isdisjoint(other.rows.parts)
    if decides_too:  # Each outer fold is among the inner parts of the others.
        return is_inner_choice and not other.decides and other.rows.parts[-1].split.is_fold
    if is_inner_choice or (used.meant_for is None and other.meant_for is None):
        return True
    uses = [each for near in other.neighbours for each in near.scored]
    loops = choice.loops
    if other.meant_for == "test":
        # `for seed in seeds: choose(valid); score(test)` has one final score for each seed.
        afterwards = {each.site for each in uses if each.when > choice.when}
        uses = [each for each in uses if each.when > choice.when or each.site not in afterwards]
        loops = loops[-1:]
    if any(each.when < choice.when or set(each.loops) & set(loops) for each in uses):
        return False
    is_scored_again = any(each.when > last.when for each in used.scored)
    return not last.is_monitoring and not (other.meant_for == "validation" and is_scored_again)
