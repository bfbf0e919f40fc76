"""One finding for each cause, however many statistics, rules or callers show it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from splitlint.analysis.diagnosis import Diagnosis, Note
from splitlint.analysis.queries.learned_steps import saw_labels
from splitlint.base.catalog import all_rules
from splitlint.base.findings import CONFIDENCES, SEVERITIES
from splitlint.domain.events import Learn, Training, in_order
from splitlint.domain.evidence import EntitySign, TimeSign
from splitlint.domain.facts import Origin, of_type, only
from splitlint.domain.row_relations import contains, overlap
from splitlint.domain.rows import RandomSplit, Source, Split
from splitlint.domain.sites import Site
from splitlint.hints.callee_names import make_one_scale
from splitlint.hints.column_names import is_individual

_LEARNS_TOO_EARLY = ("SPL101", "SPL102", "SPL103")
_KEYED_BY_PERIOD = (TimeSign.KEYED_BY_PERIOD, EntitySign.KEYED_BY_PERIOD)


def one_for_each_cause(found: list[Diagnosis]) -> list[Diagnosis]:
    merged = _within_periods(_one_for_each_scaling(_one_for_each_place(found)))
    return [each._replace(notes=_distinct(each)) for each in _one_for_each_crossing(merged)]


def one_for_each_split(found: list[Diagnosis]) -> list[Diagnosis]:
    """A split that ignores an id and its period is one finding, and so is a three-way split.

    `found` holds only those that will be shown, so that selecting either rule still shows it.
    """
    by_split: dict[object, list[Diagnosis]] = {}
    for each in _without_second_cuts(_within_label_features(found)):
        by_split.setdefault(each.site.node if each.evidence else object(), []).append(each)
    merged = []
    for group in by_split.values():
        first, *rest = sorted(group, key=_precedence)
        for each in filter(_is_by_key, rest):
            first = _absorbing(first, each, *(n for n in each.notes if n.role != "evidence"))
        merged += [first, *(each for each in rest if not _is_by_key(each))]
    return merged


def _within_label_features(found: list[Diagnosis]) -> list[Diagnosis]:
    """A group's mean label holds held-out labels, and also the row's own, which no split cures."""
    features = {_line(each): each for each in found if each.code == "SPL602"}
    if not features:
        return found
    learned: dict[int, list[Diagnosis]] = {}
    others = []
    for each in found:
        step = each.cause.culprit
        is_of_labels = isinstance(step, Learn) and saw_labels(step, each.cause.spoiled[0])
        if is_of_labels and each.code in _LEARNS_TOO_EARLY and _line(each) in features:
            learned.setdefault(id(features[_line(each)]), []).append(each)
        else:
            others.append(each)

    def with_steps(feature: Diagnosis) -> Diagnosis:
        for step in learned.get(id(feature), ()):
            note = Note("learn", "this takes in the labels of held-out rows too", step.site)
            feature = _absorbing(feature, step, note)
        return feature

    return list(map(with_steps, others))


def _line(found: Diagnosis) -> object:
    file = found.site.file
    return file.path, file.logical_line(found.site.node), found.confidence


def _without_second_cuts(found: list[Diagnosis]) -> Iterable[Diagnosis]:
    """`train, rest = split(rows)` and `valid, test = split(rest)` are one design."""
    kept: dict[object, Diagnosis] = {}
    for each in sorted(found, key=lambda each: len(_earlier_cuts(each))):
        keys = ((each.code, split.site.node) for split in _earlier_cuts(each))
        firm_enough = (k for k in keys if k in kept and kept[k].confidence == each.confidence)
        if key := next(firm_enough, None):
            again = Note("split", "and so does this", each.site)
            kept[key] = _absorbing(kept[key], each, again, *each.notes)
        else:
            kept[(each.code, each.site.node) if each.evidence else object()] = each
    return kept.values()


def _earlier_cuts(found: Diagnosis) -> list[RandomSplit]:
    split = found.cause.culprit
    if not found.evidence or not isinstance(split, RandomSplit):
        return []
    return of_type(RandomSplit, (part.split for part in split.data.rows.parts))


def _absorbing(found: Diagnosis, other: Diagnosis, *notes: Note) -> Diagnosis:
    found = found._replace(notes=(*found.notes, *notes), absorbed=(*found.absorbed, other))
    severity = max(found.severity, other.severity, key=SEVERITIES.index)
    return found._replace(notes=_distinct(found), severity=severity)


def _is_by_key(found: Diagnosis) -> bool:
    return any(each.sign in _KEYED_BY_PERIOD for each in found.evidence)


def _precedence(found: Diagnosis) -> tuple[object, ...]:
    """Models of people are mostly for new people, and others for later periods."""
    is_of_people = is_individual(found.cause.column)
    return -CONFIDENCES.index(found.confidence), _is_by_key(found), not is_of_people, found.code


def _one_for_each_crossing(found: list[Diagnosis]) -> Iterable[Diagnosis]:
    """Parts of two splits that cross are one mistake, however many models are given them."""
    merged: dict[object, Diagnosis] = {}
    for each in found:
        key: object = object()
        if each.code == "SPL202" and isinstance(training := each.cause.culprit, Training):
            trained, scored = training.rows, each.cause.spoiled[0].rows
            if not contains(trained, scored) and not contains(scored, trained):
                cuts = frozenset(part.split.axis for part in trained.any_parts)
                key = frozenset(trained.sources), cuts, scored, each.confidence
        if (first := merged.setdefault(key, each)) is not each:
            first = _absorbing(first, each, Note("train", "and so is this", each.site), *each.notes)
            spoiled = first.cause.spoiled + each.cause.spoiled
            merged[key] = first._replace(cause=first.cause._replace(spoiled=spoiled))
    return merged.values()


def _within_periods(found: list[Diagnosis]) -> list[Diagnosis]:
    """A mean over each row's whole season sees held-out rows too, but no split would cure it."""
    periods = {_line(each): each for each in found if each.code == "SPL306"}
    others = []
    for each in (each for each in found if each.code != "SPL306"):
        if periods and each.code in _LEARNS_TOO_EARLY and (first := periods.get(_line(each))):
            periods[_line(each)] = first._replace(absorbed=(*first.absorbed, each, *each.absorbed))
        else:
            others.append(each)
    return [*others, *periods.values()]


def _one_for_each_place(found: list[Diagnosis]) -> Iterable[Diagnosis]:
    merged: dict[object, Diagnosis] = {}
    for each in sorted(found, key=lambda d: (-CONFIDENCES.index(d.confidence), d.code)):
        # One step has one fault, however many splits it precedes.
        family = all_rules()[each.code].family
        kind = family if family == "preprocessing" else each.code
        key = (kind, _place(each).node, each.cause.column if family == "target" else "")
        each = each._replace(notes=(*_call_paths(each), *each.notes))
        first = merged.setdefault(key, each)
        if first is each:
            continue
        if first.confidence == each.confidence and each.code in (first.code, *_LEARNS_TOO_EARLY):
            cause = first.cause._replace(spoiled=first.cause.spoiled + each.cause.spoiled)
            first = first._replace(notes=first.notes + each.notes, cause=cause)
        merged[key] = first._replace(absorbed=(*first.absorbed, each))
    return merged.values()


def _place(found: Diagnosis) -> Site:
    """A step that stands before a search in a pipeline is at fault once, however often it runs."""
    step, spoiled = found.cause.culprit, found.cause.spoiled
    if isinstance(step, Learn) and step.made_at and step.site == spoiled[0].evaluation.site:
        return step.made_at
    return found.site


def _one_for_each_scaling(found: Iterable[Diagnosis]) -> list[Diagnosis]:
    """`(x - x.mean()) / x.std()` is one mistake, on however many lines it is spelled."""
    others: list[Diagnosis] = []
    scalings: list[list[Diagnosis]] = []
    by_key: dict[object, list[list[Diagnosis]]] = {}
    for each in found:
        step = each.cause.culprit
        if not isinstance(step, Learn) or step.kind != "statistic":
            others.append(each)
            continue
        file, kind = each.site.file, (each.code == "SPL104", each.confidence)
        line = by_key.setdefault((kind, file.path, file.logical_line(each.site.node)), [])
        inputs = only(step.data.facts, Origin, Source)
        column = by_key.setdefault((kind, file.path, step.rows, step.by, inputs), [])
        partners = (group for group in column if _completes(step, group))
        group = next(iter(line), None) or next(partners, [])
        if not group:
            scalings.append(group)
        group.append(each)
        line.append(group)
        column.append(group)
    return [*others, *map(_as_one, scalings)]


def _completes(step: Learn, group: list[Diagnosis]) -> bool:
    """`std` after the `mean` of the same values, and not the start of another scaling."""
    steps = [each.cause.culprit for each in group if isinstance(each.cause.culprit, Learn)]
    before = only(step.data.facts, Learn).difference(steps)
    return len(steps) == 1 and any(
        (make_one_scale(other.name, step.name) or _is_same_matrix(other, step))
        and only(other.data.facts, Learn) - {step} == before
        and other.site.caller == step.site.caller
        for other in steps
    )


def _is_same_matrix(first: Learn, second: Learn) -> bool:
    """`df.corr()["a"]` and `df.corr()["b"]`"""
    return first.is_pairwise and first.name == second.name


def _as_one(group: list[Diagnosis]) -> Diagnosis:
    first, *rest = group
    notes = (n for each in rest for n in (Note("learn", "this too", each.site), *each.notes))
    return first._replace(
        cause=first.cause._replace(accomplices=tuple(each.cause for each in rest)),
        notes=(*first.notes, *notes),
        absorbed=(*first.absorbed, *rest),
    )


def _call_paths(found: Diagnosis) -> Iterator[Note]:
    """A bare `main()` explains nothing, unless it leads into another file."""
    for site in dict.fromkeys((found.site, *_other_visits(found))):
        for call in site.callers():
            if getattr(call.node, "args", True) or call.file is not site.file:
                yield Note("call", "reached through this call", call)


def _other_visits(found: Diagnosis) -> Iterator[Site]:
    """The same step or split, as each of its callers reaches it."""
    culprit, node = found.cause.culprit, found.site.node
    for each in found.cause.spoiled if found.site.caller else ():
        if isinstance(culprit, Learn):
            steps = (
                s for s in in_order(Learn, each.trained_on | each.given) if s.site.node is node
            )
            yield from (step.site for step in steps if overlap(step.rows, each.rows))
        elif isinstance(culprit, Split) and each.split and each.split.site.node is node:
            yield each.split.site


def _distinct(diagnosis: Diagnosis) -> tuple[Note, ...]:
    first: dict[object, Note] = {}
    for note in diagnosis.notes:
        if note.role == "evaluate" or note.site.node is not diagnosis.site.node:
            first.setdefault((note.role, note.site.node), note)
    return tuple(first.values())
