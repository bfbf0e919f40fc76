"""Where the analysis lost track of the rows of a score, and how to help it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import libcst as cst

from splitlint.analysis.assessments import Study
from splitlint.analysis.wording import quoted
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at, source_name
from splitlint.audit.records import BlindSpot
from splitlint.domain.doubts import Doubt, Reason
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site

_ANY_SPLITTER = "your_package.YourSplitter"
_ROLE_ADVICE = {
    "splitter": "If its splitter is a class of your own, describe it like this, by its full name, "
    "with the trait `groups` or `forward` if either applies.",
    "read": "If it reads a table, describe it like this.",
    "split": "If it deals rows at random into a training and a test part, describe it like this.",
    "elementwise": "If it learns nothing across rows, describe it like this; if it does, see the "
    "`rescale` and `transformer` roles.",
}


class Gap(NamedTuple):
    kind: Literal["origin", "call", "split", "splitter"]
    site: Site
    name: str  # Quoted.
    callee: str = ""

    @property
    def text(self) -> str:
        if self.kind == "origin":
            return (
                f"Where the rows of {self.name} come from, and what was done to them, is unknown."
            )
        if self.kind == "call":
            return f"The data goes through {self.name}, which may learn from rows or copy them."
        return f"How {self.name} picks rows is unknown."

    def spot(self) -> BlindSpot:
        role = {
            "origin": "read",
            "call": "elementwise",
        }.get(self.kind, self.kind)
        advice, configuration = _ROLE_ADVICE[role], _configuration(self, role)
        if configuration:
            return BlindSpot(self.text, at(self.site)[0], advice, configuration)
        if self.kind == "split":
            advice = "Read this line yourself, or take the rows with a splitter, slice or mask."
        elif isinstance(self.site.node, cst.Call):
            advice = "Import what is called here by name, so that it can be followed or described."
        else:
            advice = "Audit the script that passes it in, or describe its call as a `read`."
        return BlindSpot(self.text, at(self.site)[0], advice)


def _configuration(gap: Gap, role: str) -> str:
    if not all(word.isidentifier() for word in gap.callee.split(".")):
        return ""
    entry = f'names = [{json.dumps(gap.callee, ensure_ascii=False)}]\nrole = "{role}"'
    if "." in gap.callee:
        return f"[[tool.splitlint.calls]]\n{entry}"
    if isinstance(getattr(gap.site.node, "func", None), cst.Attribute):
        return f'[[tool.splitlint.methods]]\nof = "table"\n{entry}'
    return ""


def _lost_by_node(study: Study) -> dict[object, Gap]:
    return {gap.site.node: gap for gap in reversed(_unknown_calls(study.trace.doubts))}


def _unknown_calls(doubts: Iterable[Doubt]) -> list[Gap]:
    return [
        Gap("call", site, f"`{callee}`", callee.lstrip("."))
        for reason, site, callee in doubts
        if reason is Reason.UNKNOWN_CALL and site
    ]


def gaps_of(case: AuditCase) -> list[Gap]:
    return list({gap.site.node: gap for gap in _gaps(case)}.values())


def _gaps(case: AuditCase) -> Iterator[Gap]:
    """Of two gaps at one place, the later says more."""
    lost, split = case.study.ask(_lost_by_node), case.split
    tables = [case.evaluation.data, *([case.training.features] if case.training else [])]
    nodes = [part.split.site.node for data in tables for part in data.rows.any_parts]
    yield from filter(None, map(lost.get, nodes))
    for facts in (data.facts for data in tables):
        yield from _unknown_calls(each for each in case.study.trace.doubts if each in facts)
    for data in tables:
        for source in (*data.rows.sources, *data.joined):
            if source.guessed and source.site:
                yield _origin(source, source.site, lost.get(source.site.node))
    if split and (split.kind == "unknown" or not split.understood):
        site = split.splitter or split.site
        called = lost.get(site.node)
        name = f"`{called.callee}`" if called else quoted(site.code())
        if split.is_fold and not split.splitter:
            yield Gap("splitter", site, name, _ANY_SPLITTER)
        else:
            yield Gap("split", site, name, called.callee if called else "")


def _origin(source: Source, site: Site, lost: Gap | None) -> Gap:
    if lost:
        return lost._replace(site=site)
    callee = getattr(site.node, "func", None)
    last_name = site.file.code(callee).rpartition(".")[2] if callee else None
    is_callee = source.label.rpartition(".")[2] == last_name
    return Gap("origin", site, source_name(source), source.label if is_callee else "")
