"""The edits of one fix, while a strategy writes them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum

import libcst as cst

from splitlint.base.findings import Edit, Fix
from splitlint.fixes.program.expressions import Expression, is_atom, keywords
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement

_WIDTH = 88


class Reach(Enum):
    """What an edit does to the program besides mending the leak, from most to least."""

    STRUCTURE = 0  # A model, a table's columns or a final fit may be others than later code needs.
    VARIABLES = 1  # What is trained and saved changes together, and a variable may be left raw.
    NUMBERS = 2  # Each variable keeps its type and its columns.


class Draft:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.outline = script.outline
        self.is_safe = True
        self.reach = Reach.STRUCTURE
        self.imports: list[tuple[str, str, Statement]] = []  # A module, a name, and its user.
        self.spare_imports: dict[cst.ImportAlias, Statement] = {}
        self.gone: set[Statement] = set()  # Those that `remove` was given.
        # The expressions that will have other values, and the tables that get sorted, with where.
        self.edited: list[cst.CSTNode] = []
        self.reordered: list[tuple[str, Statement]] = []
        self.narrowed: list[cst.CSTNode] = []  # The calls that will learn from fewer rows.
        self.adds_imputer = False  # In place of a fill that is written by hand.
        self._edits: list[tuple[int, int, str]] = []
        self._removed: list[tuple[int, int]] = []

    def splice(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text))

    def adopt(self, other: Draft) -> None:
        """Takes over the edits of an attempt that went through."""
        self.imports += other.imports
        self.spare_imports |= other.spare_imports
        self.gone |= other.gone
        self.edited += other.edited
        self.reordered += other.reordered
        self.narrowed += other.narrowed
        self.adds_imputer |= other.adds_imputer
        self._edits += other._edits
        self._removed += other._removed
        self.is_safe &= other.is_safe
        self.reach = other.reach

    def edits_inside(self, node: cst.CSTNode) -> bool:
        first, last = self.script.span(node)
        return any(first <= start < last for start, _, _ in self._edits)

    def replace(self, node: cst.CSTNode, text: str) -> None:
        self.edited.append(node)
        self.splice(*self.script.span(node), text)

    def replace_method(self, call: cst.Call, text: str) -> None:
        self.edited.append(call)
        self.splice(*self.script.span(as_a(cst.Attribute, call.func).attr), text)

    def append(self, node: Expression, suffix: str) -> None:
        """Puts an attribute or a subscript after the expression."""
        self.edited.append(node)
        start, end = self.script.span(node)
        if not is_atom(node):
            self.splice(start, start, "(")
            suffix = f"){suffix}"
        self.splice(end, end, suffix)

    def insert_before(self, statement: Statement, lines: Iterable[str]) -> None:
        """Above the comments that describe the statement."""
        is_clause = isinstance(statement.node, cst.Else | cst.ExceptHandler | cst.Finally)
        start = self.script.lines(statement)[0]
        require(not is_clause and not self.script.text[start:].lstrip().startswith("elif"))
        start = self.script.comments_start(statement)
        self.splice(start, start, self._block(statement, lines) + "\n")

    def open_block(self, first: Statement, lines: Iterable[str]) -> None:
        """At the top of a block. As a replacement, so that another fix that does so waits."""
        start, indent = self.script.comments_start(first), self.script.indent(first)
        require(self.script.text.startswith(indent, start))
        self.splice(start, start + 1, f"{self._block(first, lines)}\n{indent[0]}")

    def insert_into(self, statement: Statement, lines: Iterable[str]) -> None:
        """Directly above the statement, for lines that are split off from it."""
        require(statement.small)
        start = self.script.lines(statement)[0]
        self.splice(start, start, self._block(statement, lines) + "\n")

    def insert_after(self, statement: Statement, lines: Iterable[str]) -> None:
        require(statement.small)
        end = self.script.lines(statement)[1]
        self.splice(end, end, "\n" + self._block(statement, lines))

    def replace_statement(self, statement: Statement, lines: Iterable[str]) -> None:
        self.edited.append(known(statement.value))
        self.splice(*self.script.file.span(statement.node), self._block(statement, lines).lstrip())

    def _block(self, statement: Statement, lines: Iterable[str]) -> str:
        indent = self.script.indent(statement)
        require(not indent.strip())
        return "\n".join(line and indent + line for text in lines for line in text.split("\n"))

    def call(self, at: Statement, head: str, arguments: Sequence[str], tail: str = "") -> str:
        """`head(arguments)tail`, on three lines if one would be too long."""
        listed, indent = ", ".join(arguments), self.script.indent(at)
        if len(f"{indent}{head}({listed}){tail}") <= _WIDTH:
            return f"{head}({listed}){tail}"
        step = "\t" if "\t" in indent else "    "
        return f"{head}(\n{step}{listed}\n){tail}"

    def take(self, statement: Statement) -> tuple[list[str], str]:
        """Removes the statement. Gives the comments above it and the one after it, to move."""
        self.edited.append(known(statement.value))
        script = self.script
        (start, end), top = script.lines(statement), script.comments_start(statement)
        self._removed.append((top, end + 1))
        above = [line.strip() for line in script.text[top:start].splitlines()]
        return above, script.text[script.file.span(statement.node)[1] : end].rstrip()

    def remove(self, statement: Statement) -> None:
        """Its comments stay."""
        siblings = [s for s in self.outline.statements if s.parent is statement.parent]
        require(statement.small and len(siblings) > 1)
        self.gone.add(statement)
        self.edited += [statement.value] if statement.value else []
        start, end = self.script.lines(statement)
        first, last = self.script.file.span(statement.node)
        if comment := self.script.text[last:end].strip():
            self.splice(first, end, comment)
        else:
            self._removed.append((start, end + 1))

    def set_arguments(self, call: cst.Call, **values: str | None) -> None:
        """Sets keyword arguments, and removes those that are None."""
        self.edited.append(call)
        present, span = keywords(call), self.script.span
        gone = [present[name] for name in present if values.get(name, "") is None]
        added = [f"{k}={v}" for k, v in values.items() if v is not None and k not in present]
        for name, value in values.items():
            if value is not None and name in present:
                self.splice(*span(present[name].value), value)
        if gone and added:
            self.splice(span(gone[0])[0], span(gone.pop(0).value)[1], ", ".join(added))
        elif added and call.args:
            self._add_items(call.args[-1], call.args[-1].value, added)
        elif added:
            end = self.script.file.span(call)[1] - 1
            self.splice(end, end, ", ".join(added))
        self.remove_items(call.args, gone)

    def add_element(self, sequence: cst.List | cst.Tuple, code: str) -> None:
        require(sequence.elements)
        self.edited.append(sequence)
        self._add_items(sequence.elements[-1], sequence.elements[-1].value, [code])

    def _add_items(self, last: cst.CSTNode, value: Expression, items: list[str]) -> None:
        text, start, end = self.script.text, self.script.span(last)[0], self.script.span(value)[1]
        lead = text[text.rfind("\n", 0, start) + 1 : start]
        has_own_line = not lead.strip() and "," not in text[end + 1 : text.index("\n", end)]
        separator = (
            f",\n{lead}" if has_own_line and "#" not in text[end : text.index("\n", end)] else ", "
        )
        self.splice(end, end, "".join(separator + item for item in items))

    def remove_items(
        self, items: Sequence[cst.Arg | cst.BaseElement], gone: Sequence[object]
    ) -> None:
        span, has_kept = self.script.span, False
        for number, item in enumerate(items):
            if item not in gone:
                has_kept = True
                continue
            self.edited.append(known(self.outline.parent(item)))
            start, end = span(item)[0], span(item.value)[1]
            if has_kept:
                start = span(items[number - 1].value)[1]
            elif number + 1 < len(items):
                end = span(items[number + 1])[0]
            else:
                require(not isinstance(item.comma, cst.Comma))
            require("#" not in self.script.text[start:end])
            self.splice(start, end, "")

    def finish(self, title: str) -> Fix:
        document = self.script.file.document
        changes = [*dict.fromkeys(self._edits), *((*span, "") for span in self._removals())]
        changes.sort(key=lambda change: change[:2])
        edits, position = [], 0
        for start, end, text in changes:
            last = end - 1 if end > start else end
            require(start >= position and document.is_verbatim(start, last))
            edits.append(Edit(document.locate(start, end), text))
            position = end
        require(edits)
        return Fix("safe" if self.is_safe else "unsafe", title, tuple(edits))

    def _removals(self) -> list[tuple[int, int]]:
        """Runs of removed lines, each with the blank line that would be left over."""
        text, runs = self.script.text, list[tuple[int, int]]()
        for start, end in sorted(set(self._removed)):
            if runs and runs[-1][1] == start and self.script.cell(start)[0] != start:
                start = runs.pop()[0]
            runs.append((start, end))
        inserted = {start for start, _, _ in self._edits}
        return [
            (start, end + 1)
            if text[max(start - 2, 0) : start] == "\n\n"
            and text[end : end + 1] == "\n"
            and start not in inserted
            and end < self.script.cell(start)[1]
            else (start, end)
            for start, end in runs
        ]
