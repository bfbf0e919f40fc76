"""What all the fixes for one file share: its text, its outline and the names they bring in."""

from __future__ import annotations

import keyword
import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import count

import libcst as cst

from splitlint.domain.sites import Site
from splitlint.fixes.program.expressions import Expression, as_name, callee, is_atom, name_of
from splitlint.fixes.program.observations import Observations, Observed
from splitlint.fixes.program.other_modules import OtherModules
from splitlint.fixes.program.preconditions import Declined, known, require
from splitlint.fixes.program.row_identity import Lineage, lineage_of
from splitlint.fixes.program.statements import Statement
from splitlint.fixes.program.table_types import Form, form_of
from splitlint.sources.lexing import Span
from splitlint.sources.mentions import words_in
from splitlint.syntax.descent import walk
from splitlint.syntax.parsed import ParsedFile

# Comments that mark a cell or set something for the file describe no statement.
_MARKER = re.compile(r"#\s*(%%|In ?\[|COMMAND|<codecell>|!|-\*-|splitlint: (task|ignore-file))")
_MAGIC = re.compile(r"\s*(\w+\s*=\s*)?([%!]|get_ipython\()")
# Their tables look like those of pandas, and have no `iloc`.
_OTHER_TABLES = ("polars", "pyspark", "dask")


class Script:
    def __init__(self, file: ParsedFile, others: OtherModules, seen: Observations) -> None:
        self.seen = seen
        self.file = file
        self.others = others
        self.text = file.document.text
        self.outline = Observed(file, seen)
        # What a fix inserts for others to use too, so that equal edits merge.
        self.shared: dict[Hashable, Statement] = {}
        self._names: dict[str, Hashable] = {}
        self._codes: dict[cst.CSTNode, str] = {}

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Gives back the names that were claimed for a fix, if it is declined."""
        before = dict(self._names), dict(self.shared)
        try:
            yield
        except Declined:
            self._names, self.shared = before
            raise

    def at(self, site: Site) -> Statement:
        require(site.file is self.file, f"{site.file.path.name} would have to change too")
        return self.outline.statement(site.node)

    def callee(self, node: object) -> str:
        """The library's own name: `KFold` for `Folds(5)`, if that is an alias."""
        written = callee(node)
        if isinstance(node, cst.Call) and name_of(node.func) in self._aliases:
            return call.name if (call := self.seen.call(node)) else written
        return written

    @cached_property
    def _aliases(self) -> set[str]:
        """The names that `import ... as` or `name = other.name` gives."""
        statements = self.outline.statements
        given = (s.target for s in statements if isinstance(s.value, cst.Name | cst.Attribute))
        nodes = (node for each in self.outline.imports for node in walk(each.node))
        renamed = (node.name for node in nodes if isinstance(node, cst.AsName))
        return set(map(name_of, (*given, *renamed))) - {""}

    def lineage(self, node: Expression, at: Statement | None = None) -> Lineage:
        return lineage_of(self.outline, node, at)

    def form(self, node: Expression) -> Form | None:
        form = form_of(self.outline, node)
        if form == "unknown" and self.seen.is_pandas(node):  # Such as a parameter.
            form = "pandas"
        is_set = form == "matrix" and ("set_output" in self.text or "transform_output" in self.text)
        return None if is_set or form == "unknown" or self._has_other_tables else form

    @cached_property
    def _has_other_tables(self) -> bool:
        if not any(name in self.text for name in _OTHER_TABLES):
            return False
        modules = (self.code(known(each.small)).split()[1] for each in self.outline.imports)
        return any(each.startswith(_OTHER_TABLES) for each in modules)

    @cached_property
    def words_outside_outline(self) -> set[str]:
        """Those of magics and decorators, whose reads the outline does not list."""
        document = self.file.document
        lines = (
            each for sign in ("%", "!", "get_ipython") for each in document.written_lines_with(sign)
        )
        texts = [line for line in lines if _MAGIC.match(line)]
        for statement in self.outline.statements:
            texts += (
                self.file.code(d.decorator) for d in getattr(statement.node, "decorators", ())
            )
        return words_in(" ".join(texts))

    def code(self, node: cst.CSTNode) -> str:
        """The node's code on one line, to be written elsewhere."""
        if node not in self._codes:
            self._require_no_long_string(node)
            self._codes[node] = self.file.code(node)
        return self._codes[node]

    def _require_no_long_string(self, node: cst.CSTNode) -> None:
        texts = (getattr(each, "value", None) for each in walk(node))
        require(not any(isinstance(text, str) and "\n" in text for text in texts))

    def atom(self, node: Expression) -> str:
        return self.code(node) if is_atom(node) else f"({self.code(node)})"

    def rewritten(self, node: cst.CSTNode, changes: Mapping[cst.CSTNode, str]) -> str:
        """The node's code, with some of the nodes inside it replaced."""
        if node in changes or not changes:
            return changes.get(node) or self.code(node)
        code = self._spliced(node, changes)
        require("\n" not in code)
        return code

    def _spliced(self, node: cst.CSTNode, changes: Mapping[cst.CSTNode, str]) -> str:
        position, end = self.span(node)
        pieces: list[str] = []
        for (start, stop), text in sorted((self.span(n), text) for n, text in changes.items()):
            pieces += (self.text[position:start], text)
            position = stop
        return "".join([*pieces, self.text[position:end]])

    def span(self, node: cst.CSTNode) -> Span:
        """With the node's own parentheses."""
        start, end = self.file.span(node)
        own = len(getattr(node, "lpar", ())) if isinstance(node, Expression) else 0
        for _ in range(own - isinstance(node, cst.Tuple | cst.GeneratorExp)):
            opening, closing = self.text.rindex("(", 0, start), self.text.index(")", end)
            require(not (self.text[opening + 1 : start] + self.text[end:closing]).strip())
            start, end = opening, closing + 1
        return start, end

    def lines(self, statement: Statement) -> Span:
        """From the start of its first line up to the newline that ends its last."""
        start, end = self.file.span(statement.node)
        return self.text.rfind("\n", 0, start) + 1, self.text.index("\n", end)

    def indent(self, statement: Statement) -> str:
        return self.text[self.lines(statement)[0] : self.file.span(statement.node)[0]]

    def comments_start(self, statement: Statement) -> int:
        """Where the comment lines directly above the statement begin."""
        start = self.lines(statement)[0]
        floor = self.cell(start)[0]
        if statement.index:
            above = self.outline.statements[statement.index - 1]
            floor = max(floor, self.lines(above)[1 if above.small else 0])
        while start > floor:
            previous = self.text.rfind("\n", 0, start - 1) + 1
            line = self.text[previous:start].strip()
            if previous < floor or not line.startswith("#") or _MARKER.match(line):
                break
            if not self.file.document.is_verbatim(previous, start - 1):
                break
            start = previous
        return start

    def cell(self, offset: int) -> Span:
        document = self.file.document
        cells = document.cells if document.is_notebook else [(0, len(self.text))]
        return next(cell for cell in reversed(cells) if cell[0] <= offset)

    def new_name(self, wanted: str, owner: Hashable) -> str:
        """A name that the file does not use; the same one whenever `owner` asks."""
        wanted = as_name(wanted)
        if not wanted.isidentifier() or keyword.iskeyword(wanted):
            wanted = f"value_{wanted}"
        names = (f"{wanted}_{number}" if number > 1 else wanted for number in count(1))
        return next(name for name in names if self.claim(name, owner))

    def claim(self, name: str, owner: Hashable) -> bool:
        return not self.outline.is_taken(name) and self._names.setdefault(name, owner) == owner

    def quoted(self, text: str) -> str:
        """A string literal in the quotes that the file mostly uses."""
        written = repr(text)
        is_plain = written[0] == "'" and '"' not in text
        return f'"{written[1:-1]}"' if is_plain and self._prefers_double_quotes else written

    @cached_property
    def _prefers_double_quotes(self) -> bool:
        openings = re.findall(r"[(\[=,]\s?(['\"])(?!['\"])", self.text)
        return openings.count('"') >= openings.count("'")
