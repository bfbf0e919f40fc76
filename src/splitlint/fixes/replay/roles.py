"""Tells the values in a slice that have a row for each row from those that sum the rows up."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.nodes import (
    Expression,
    argument,
    attribute_of,
    callee,
    literal,
    positional,
    receiver,
    word_set,
)
from splitlint.fixes.outline import Outline
from splitlint.fixes.preconditions import require
from splitlint.fixes.replay.slices import Line, Slice, fitted_by
from splitlint.fixes.statistics import SUMMARIES
from splitlint.fixes.steps import FITS
from splitlint.syntax.descent import walk

_SCORERS = word_set("f_classif f_regression chi2 mutual_info_classif mutual_info_regression")
_OF_ROWS = _SCORERS | {*FITS, "crosstab", "corrwith"}
_REDUCING = (
    SUMMARIES
    | _SCORERS
    | word_set(
        "fit value_counts nunique unique sum count size agg aggregate pivot_table crosstab cov kurt"
    )
)
_KEEPS_ROWS = word_set("rolling expanding ewm T transpose")
_LAYOUT = ("columns", "dtypes")
# What an estimator keeps for each row that it was fitted on.
_PER_ROW = word_set("labels_ embedding_ negative_outlier_factor_ oob_prediction_ transduction_")


class Roles:
    """`applied` are the lines that new rows must go through too. The others only learn."""

    def __init__(self, outline: Outline, lines: Slice) -> None:
        self._outline = outline
        self._row_reads: set[cst.Name] = set()
        self._learned_reads: set[cst.Name] = set()
        self.changes_rows = False  # In place.
        rows, learned = {lines.table, lines.labels}, set[str]()
        for line in lines.lines:
            nodes = walk(lines.result if line.statement is lines.at else line.statement.node)
            require(_PER_ROW.isdisjoint(map(attribute_of, nodes)))
            fitted = fitted_by(outline, line)
            self._row_reads.update(r for r in line.reads if line.meant(r.value) in rows)
            self._learned_reads.update(r for r in line.reads if r.value in learned | fitted)
            for call in (each for each in nodes if callee(each) in _OF_ROWS):
                # An object that is kept elsewhere would be shared by all folds.
                require(callee(call) not in FITS or isinstance(receiver(call), cst.Name | cst.Call))
                # Weights or labels from outside would be those of all rows.
                given = (
                    call.args
                    if callee(call) in FITS
                    else call.args[: 1 + (callee(call) != "corrwith")]
                )
                require(all(self.has_rows(arg.value) for arg in given))
            if line.statement is lines.at:
                break
            written = line.binds | line.changes
            if self.has_rows(line.statement.node) and written:
                require(learned.isdisjoint(written) and line.changes <= rows)
                rows |= written
                self.changes_rows |= bool(line.changes)
            elif line.names & (rows | learned):
                require(rows.isdisjoint(written))
                learned |= written
            learned |= fitted
        require(self.has_rows(lines.result))
        self.applied = self._applied(lines)
        self.kept = self._kept(lines)

    def _applied(self, lines: Slice) -> list[Line]:
        found, needed = [], set[str]()
        for line in reversed(lines.lines):
            if line.statement is lines.at or needed & (line.binds | line.changes):
                found.append(line)
                needed -= line.binds
                needed.update(
                    line.meant(read.value)
                    for read in line.reads
                    if read in self._row_reads and not self._is_reduced(read, lines.result)
                )
        require(needed == {lines.table})
        return found[::-1]

    def _kept(self, lines: Slice) -> set[str]:
        """What new rows need of the lines that only learn. Each must be final by then."""
        kept, made = set[str](), set[str]()
        for line in lines.lines:
            fitted = fitted_by(self._outline, line)
            if line.statement is not lines.at:
                require(kept.isdisjoint(line.binds | line.changes | fitted))
            if line in self.applied:
                kept |= line.names & made
            else:
                made |= line.binds
        return kept - {read.value for read in self._row_reads}

    def has_rows(self, node: cst.CSTNode) -> bool:
        return any(
            attribute_of(self._outline.parent(read)) not in _LAYOUT
            and not self._is_reduced(read, node)
            for read in walk(node)
            if read in self._row_reads
        )

    def sums_up(self, node: cst.CSTNode) -> bool:
        """Whether a statistic is taken somewhere in it."""
        return any(read in self._row_reads and self._is_reduced(read, node) for read in walk(node))

    def is_derived(self, node: cst.CSTNode) -> bool:
        return self.is_learned(node) or any(each in self._row_reads for each in walk(node))

    def is_learned(self, node: cst.CSTNode) -> bool:
        return self.sums_up(node) or any(each in self._learned_reads for each in walk(node))

    def _is_reduced(self, read: cst.Name, within: cst.CSTNode) -> bool:
        if _is_stack(self._outline.value(read)):
            return False
        for outer in self._outline.above(read) if read is not within else ():
            if attribute_of(outer) in _KEEPS_ROWS:
                return False
            if isinstance(outer, cst.Call) and reduces(outer):
                return True
            if outer is within:
                break
        return False


def is_across(call: cst.Call) -> bool:
    """Whether it works along each row, as `sum(axis=1)` does."""
    axis = argument(call, None, "axis")
    return axis is not None and literal(axis) not in (0, "index")


def reduces(call: cst.Call) -> bool:
    given = positional(call)
    if callee(call) not in _REDUCING or is_across(call):
        return False
    axes = given[1:] if callee(call) == "quantile" else given
    is_on_axis = any(map(_is_last_axis, given[2:] if "percentile" in callee(call) else axes))
    is_stacked = callee(call) not in ("agg", "quantile") and given and _is_stack(given[0])
    is_of_text = attribute_of(receiver(call)) == "str"
    return not (is_on_axis or is_stacked or is_of_text or _is_windowed(call))


def _is_last_axis(node: Expression) -> bool:
    number = node.expression if isinstance(node, cst.UnaryOperation) else node
    return literal(number) in (1, "columns")


def _is_stack(node: Expression | None) -> bool:
    """A sum of several columns has a value for each row."""
    return isinstance(node, cst.List | cst.Tuple | cst.ListComp | cst.GeneratorExp)


def _is_windowed(call: cst.Call) -> bool:
    table = receiver(call)
    return table is not None and not _KEEPS_ROWS.isdisjoint(map(attribute_of, walk(table)))
