"""Rewrites a slice's lines as two kinds: those that learn, and those that treat each row alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import libcst as cst

from splitlint.fixes.bins import is_binning, read_bins
from splitlint.fixes.case import Case
from splitlint.fixes.draft import Draft
from splitlint.fixes.group_statistics import is_group_transform, read_group_statistic
from splitlint.fixes.nodes import (
    Expression,
    argument,
    callee,
    is_atom,
    listed,
    name_of,
    receiver,
    snake_case,
)
from splitlint.fixes.preconditions import as_a, known, require
from splitlint.fixes.replay.figures import Figures
from splitlint.fixes.replay.roles import Roles
from splitlint.fixes.replay.rowwise import RowWise
from splitlint.fixes.replay.slices import Slice
from splitlint.fixes.stand_ins import function_stand_in
from splitlint.fixes.statements import Statement
from splitlint.fixes.statistics import title_of
from splitlint.fixes.steps import (
    constructor,
    is_cross_fitted,
    is_plain,
    name_for,
    stand_in_code,
    takes_new_rows,
)
from splitlint.syntax.descent import children, walk


class Action(NamedTuple):
    code: str
    learns: bool
    origin: Statement


class Rewriting:
    """The last of `actions` returns the features."""

    def __init__(self, draft: Draft, case: Case, lines: Slice) -> None:
        self._draft, self._script, self._case, self._slice = draft, draft.script, case, lines
        self.roles = roles = Roles(draft.outline, lines)
        self._renamed = {name: f"self.{name.rstrip('_')}_" for name in roles.kept}
        self._renamed |= {name: f"self.{name}" for name in lines.parameters}
        self._taken = set(self._renamed.values())
        self._replaced: dict[cst.CSTNode, str] = {}
        self.actions: list[Action] = []
        figures = Figures(draft.outline, roles)
        self.check = RowWise(draft.script, roles, figures, self._rewrite)
        for line in lines.lines:
            self._line = line
            node = lines.result if line.statement is lines.at else known(line.statement.small)
            figures.require_own_rows(read := line.pair[1] if line.pair else node)
            draft.is_safe &= not figures.needs_some_value(read)
            if is_applied := line in roles.applied:
                self.check.line(read)
            code = " = ".join(map(self._code, line.pair or [node]))
            self.actions.append(Action(code, not is_applied, line.statement))
        require(any(action.learns for action in self.actions))
        draft.is_safe &= not self.check.names_varying_column
        self._end_with_return()
        self.uses_labels = any(lines.labels in line.names for line in lines.lines)

    def _end_with_return(self) -> None:
        """`X = value` and `return X` become one line."""
        actions = self.actions
        last = actions.pop()
        while last.code.isidentifier() and not actions[-1].learns:
            if not (assignment := re.match(rf"{last.code} *= *(?!=)", actions[-1].code)):
                break
            made = actions.pop()
            last = made._replace(code=made.code[assignment.end() :])
        actions.append(last._replace(code=f"return {last.code}"))

    def _code(self, node: cst.CSTNode) -> str:
        script, line = self._script, self._line
        variables = {*line.reads, *listed(line.statement.target)}
        changes, pending = {}, [node]
        for each in pending:
            if each in self._replaced:
                changes[each] = self._replaced[each]
            elif each in variables and (name := line.meant(name_of(each))):
                changes[each] = self._renamed.get(name, name)
            else:
                pending += children(each)
        return script.moved(node, changes)

    def _learn(self, title: str, code: str) -> str:
        """Adds a line that keeps something for later, and gives the attribute that holds it."""
        stem = snake_case(title)
        stem = stem if stem.isidentifier() else f"value_{stem}"
        names = (f"self.{stem}_{number}_" if number > 1 else f"self.{stem}_" for number in count(1))
        self._taken.add(name := next(each for each in names if each not in self._taken))
        self.actions.append(Action(f"{name} = {code}", True, self._line.statement))
        return name

    def _rewrite(self, node: cst.CSTNode) -> bool:
        """Splits a node that learns. False if it is of no such kind."""
        if self.roles.has_rows(node):
            split = self._splitter(node) if isinstance(node, cst.Call) else None
            if split:
                self._replaced[node] = split(as_a(cst.Call, node))
            return split is not None
        if self.roles.sums_up(node):
            kind = callee(receiver(node)) if callee(node) == "fit" else ""
            title = name_for(kind) if kind else title_of(self._script, node)
            self._replaced[node] = self._learn(title, self._code(node))
        return True

    def _splitter(self, call: cst.Call) -> Callable[[cst.Call], str] | None:
        if is_group_transform(call):
            return self._groups
        if is_binning(self._script, call):
            return self._bins
        if function_stand_in(self._script, call):
            return self._function
        by_name = {"get_dummies": self._dummies, "fit_transform": self._transformer}
        return by_name.get(callee(call))

    def _rows(self, node: Expression | None) -> str:
        self.check.rows(known(node))
        return self._code(known(node))

    def _call(self, call: cst.Call, arguments: Sequence[cst.Arg]) -> str:
        written = (f"{name_of(a.keyword)}={self._code(a.value)}".lstrip("=") for a in arguments)
        return f"{self._code(call.func)}({', '.join(written)})"

    def _transformer(self, call: cst.Call) -> str:
        worker, rows = known(receiver(call)), self._rows(argument(call, 0, "X"))
        require(is_plain(call) and takes_new_rows(self._script, self._case, call))
        require(not is_cross_fitted(self._case, call))
        fit = f"{self._code(worker)}.fit({', '.join(self._code(arg.value) for arg in call.args)})"
        kind = callee(constructor(self._script, worker))
        self.check.note_transformer(kind)
        if not name_of(worker):
            return f"{self._learn(name_for(kind), fit)}.transform({rows})"
        self.actions.append(Action(fit, True, self._line.statement))
        return f"{self._code(worker)}.transform({rows})"

    def _function(self, call: cst.Call) -> str:
        """For `scale(X)` and its kin."""
        stand_in = known(function_stand_in(self._script, call))
        require(self._script.form(stand_in.source))
        rows, made = (
            self._rows(stand_in.source),
            stand_in_code(self._draft, stand_in, self._slice.at),
        )
        return f"{self._learn(name_for(stand_in.name), f'{made}.fit({rows})')}.transform({rows})"

    def _dummies(self, call: cst.Call) -> str:
        """New rows get the columns that the training rows gave, whichever values they have."""
        require(not any(arg.star for arg in call.args))
        self._rows(argument(call, 0, "data"))
        columns = self._learn("dummy_columns", f"{self._code(call)}.columns")
        self.check.varies_columns = True
        whole = self._call(call, [arg for arg in call.args if name_of(arg.keyword) != "drop_first"])
        return f"{whole}.reindex(columns={columns}, fill_value=0)"

    def _bins(self, call: cst.Call) -> str:
        bins = read_bins(self._script, call)
        rows = self._rows(bins.values)
        rows = rows if is_atom(bins.values) else f"({rows})"
        edges = self._learn(bins.title, bins.edges(rows, self._code))
        self._draft.is_safe = False
        return bins.cut(self._draft, rows, edges, self._code)

    def _groups(self, call: cst.Call) -> str:
        inner = (n for a in call.args for n in walk(a) if callee(n) in ("mean", "median"))
        statistic = read_group_statistic(self._script, self._case, next(inner, call))
        table = self._rows(statistic.table)
        figures = self._learn(statistic.title, statistic.figures(self._script, table))
        self._draft.is_safe = False
        return statistic.spread(self._script, table, figures)
