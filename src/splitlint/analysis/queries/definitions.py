"""Where a column was made, and where a list names it."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.facts import Facts, Origin, Written, of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.syntax.descent import walk_suite
from splitlint.syntax.parsed import ParsedFile


def writes_holding(column: Facts, labels: Data, *, of_label: bool = False) -> list[Written]:
    """The writes behind a column that stored all that the label is made from."""
    needed = {each.column for each in of_type(Origin, labels.facts)}
    writes = of_type(Written, column if of_label else column - labels.facts)
    return sorted((each for each in writes if needed <= each.inputs), key=_position)


def definitions(name: str, column: Facts, labels: Data, *, of_label: bool = False) -> list[Site]:
    """Where the label first entered the column. Each arm of a branch may have such a place."""
    writes = writes_holding(column, labels, of_label=of_label)
    own = [each for each in writes if each.column == name]
    if not own:  # It was renamed since.
        return [each.site for each in sorted(writes, key=lambda each: len(each.inputs))[-1:]]
    return [each.site for each in own if not any(other.inputs < each.inputs for other in own)]


def _position(write: Written) -> tuple[object, ...]:
    return str(write.site.file.path), write.site.file.span(write.site.node), write.column


class Listings:
    """The lists of strings that are written out in a program."""

    def __init__(self) -> None:
        self._by_file: dict[ParsedFile, dict[str, Site]] = {}

    def of(self, name: str, near: list[Site]) -> list[Site]:
        """The last list that holds the name, in each file that leads to one of the sites."""
        files = dict.fromkeys(each.file for site in near for each in (site, *site.callers()))
        return [found for file in files if (found := self._in(file).get(name))]

    def _in(self, file: ParsedFile) -> dict[str, Site]:
        if file not in self._by_file:
            self._by_file[file] = {
                each.value.raw_value: Site(file, each.value)
                for statement in file.body
                for node in walk_suite(statement)
                if isinstance(node, (cst.List, cst.Tuple, cst.Set))
                for each in node.elements
                if isinstance(each.value, cst.SimpleString)
            }
        return self._by_file[file]
