"""SPL602: a feature is computed from the same row's label, or the label from features."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Diagnosis, Grounds, Note
from splitlint.analysis.queries.definitions import Listings, definitions, writes_holding
from splitlint.analysis.queries.label_aliases import in_other_units, label_as_read, other_dummies
from splitlint.analysis.queries.targets import (
    by_feature,
    diagnosis,
    label_in_feature,
    origins,
    revealing_columns,
    shown,
)
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Learn
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import NO_FACTS, SUMMARISED, Facts, of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data

_MOST_NAMED = 3


class _Leak(NamedTuple):
    """A feature, and the assessments of the models that are given it to predict one label."""

    name: str
    facts: Facts
    labels: Data
    spoiled: list[Assessment]

    @property
    def inputs(self) -> list[str]:
        return sorted(column for column, _ in origins(self.labels.facts))

    @property
    def label(self) -> str:
        return shown(self.labels.name) if self.labels.name else "the label"

    @property
    def grounds(self) -> Grounds:
        site, is_unsure = self.spoiled[0].training.site, not _is_sure(self.facts, self.labels)
        is_written = bool(writes_holding(self.facts, self.labels))
        sign = FlowSign.MADE_FROM_LABEL if is_written else FlowSign.LABEL_IN_FEATURE
        grounds = label_in_feature(self.spoiled, sign)
        return grounds.doubted(Reason.MAY_NOT_REVEAL, site, self.name, when=is_unsure)


def _is_sure(feature: Facts, labels: Data) -> bool:
    needed = origins(labels.facts)
    if SUMMARISED in labels.facts and (labels.name, 0) not in needed:
        return False  # All columns of `groupby("id").mean()` come from `id`, and say no more.
    own = (step for step in of_type(Learn, labels.facts - feature) if step.kind == "statistic")
    if any(not origins(step.data.facts) <= needed for step in own):
        return False  # The label also sums up a column that the feature knows nothing of.
    # `groupby("id").y.transform("sum") - df.y` is a total of the other rows.
    steps = [step for step in of_type(Learn, feature) if step.by and labels.name not in step.by]
    has_total = any(step.is_total for step in steps)
    return not has_total or not any(needed <= origins(step.data.facts) for step in steps)


def _leaks(study: Study) -> Iterator[_Leak]:
    for name, spoiled in by_feature(study, revealing_columns):
        by_label: dict[object, _Leak] = {}
        for each in spoiled:
            features = each.training.features
            labels, facts = each.training.labels or features, features.columns.get(name, NO_FACTS)
            leak = by_label.setdefault((facts, labels.facts), _Leak(name, facts, labels, []))
            leak.spoiled.append(each)
        yield from by_label.values()


def check(study: Study) -> Iterator[Diagnosis]:
    by_line: dict[object, list[tuple[_Leak, Site | None]]] = {}
    for leak in _leaks(study):
        sites: list[Site | None] = [*definitions(leak.name, leak.facts, leak.labels)]
        if leak.name in leak.inputs and not sites:
            yield _label_from_features(leak)
            continue
        for site in sites or [None]:
            by_line.setdefault(site.node if site else leak.name, []).append((leak, site))
    listings = Listings()
    for made in by_line.values():
        message, remedy = _wording([leak for leak, _ in made])
        for leak, site in made:
            found = diagnosis("SPL602", leak.grounds, (leak.name, leak.spoiled), message, remedy)
            yield _at_definition(found, leak, site, listings) if site else found
    yield from _by_name(study, listings)


def _by_name(study: Study, listings: Listings) -> Iterator[Diagnosis]:
    for name, spoiled in by_feature(study, lambda each: in_other_units(each) + other_dummies(each)):
        training = spoiled[0].training
        label, feature = shown(label_as_read(training)), shown(name)
        if name.endswith("_*"):
            message = f"the label, {label}, is one dummy of a column whose others are features"
            remedy = f"Drop all of {feature} from the features."
        else:
            message = f"feature {feature} is named as the label, {label}, in another unit or scale"
            remedy = f"Drop {feature}, if it is the same quantity at the same time."
        grounds = label_in_feature(spoiled, FlowSign.NAMED_AS_LABEL)
        listed = listings.of(name, [training.site])
        notes = (Note("evidence", f"{feature} is listed here", each) for each in listed)
        yield diagnosis("SPL602", grounds, (name, spoiled), message, remedy, *notes)


def _label_from_features(leak: _Leak) -> Diagnosis:
    listed = " and ".join(map(shown, leak.inputs))
    made = definitions(leak.labels.name, leak.labels.facts, leak.labels, of_label=True)
    return diagnosis(
        "SPL602",
        leak.grounds,
        (leak.name, leak.spoiled),
        f"{leak.label} is computed from {listed}, which the model is given",
        f"Drop {listed} from the features.",
        *(Note("evidence", "computed here", site) for site in made),
    )


def _wording(leaks: list[_Leak]) -> tuple[str, str]:
    """A loop makes many features with one line, which is one mistake."""
    first = min(leaks, key=lambda leak: (leak.inputs, leak.label))
    names = sorted({shown(leak.name) for leak in leaks if leak.inputs == first.inputs})
    source = f"computed from the same row's {shown(first.inputs[0])}"
    is_label = first.inputs == [first.labels.name]
    source += ", which is the label" if is_label else f", as {first.label} is"
    if len(names) == 1:
        remedy = f"Drop {names[0]}, or compute it from earlier rows only."
        return f"feature {names[0]} is {source}", remedy
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    message = f"features {', '.join(names[:-1])} and {names[-1]} are {source}"
    return message, "Drop them, or compute them from earlier rows only."


def _at_definition(found: Diagnosis, leak: _Leak, site: Site, listings: Listings) -> Diagnosis:
    trainings = list(dict.fromkeys(each.training.site for each in leak.spoiled))
    notes = [
        Note("evidence", f"the label reaches it through {shown(each.column)}", each.site)
        for each in writes_holding(leak.facts, leak.labels)
        if each.column != leak.name
    ]
    listed = listings.of(leak.name, [*trainings, site])
    notes += [Note("evidence", f"{shown(leak.name)} is listed here", each) for each in listed]
    notes += [Note("train", "the model is given it here", each) for each in trainings]
    # A comment or a baseline entry at a training covers each feature that it is given.
    absorbed = tuple(found._replace(site=each) for each in trainings)
    return found._replace(
        site=site, label="made from the label", notes=(*notes, *found.notes), absorbed=absorbed
    )
