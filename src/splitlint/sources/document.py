"""One file as Python text, with the map back to what the user wrote."""

from __future__ import annotations

import codecs
import io
import re
import stat
import tokenize
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from splitlint.base.findings import Edit, Location
from splitlint.sources import limits
from splitlint.sources.errors import UnreadableError
from splitlint.sources.lexing import Span
from splitlint.sources.magics import Fragment, cell_starts, rewrite_cell, rewrite_script
from splitlint.sources.markdown import HEAD_BYTES, is_markdown, is_prose, rewrite_markdown
from splitlint.sources.notebook import Notebook

_LINE_END = re.compile(r"\r\n?|\n")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class _Run(NamedTuple):
    """From `start` on, the Python text follows the source of `cell` from `origin` on."""

    start: int
    cell: int | None
    origin: int


class _Python(NamedTuple):
    text: str
    runs: list[_Run]
    cell_starts: list[int]


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file")
        if status.st_size > limits.FILE_BYTES:
            raise UnreadableError(f"the file is larger than {limits.FILE_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"the file cannot be read: {error.strerror}") from error


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


class Document:
    """A script or a notebook. The constructors raise `UnreadableError`.

    `text` is what gets parsed: line ends are `\\n`, magics are rewritten as Python, and a
    notebook's cells are joined. A Markdown notebook counts as a script, less its prose.
    Offsets count in `text`; a `Location` is in the user's file.
    """

    def __init__(
        self,
        path: Path,
        sources: Mapping[int | None, str],
        encoding: str = "utf-8",
        notebook: Notebook | None = None,
        headings: Sequence[str] = (),
    ) -> None:
        self.headings = list(notebook.headings if notebook else headings)  # Of Markdown cells.
        self.path = path.absolute()
        self.is_notebook = None not in sources
        head = sources.get(None, "")[:HEAD_BYTES].encode(errors="replace")
        self.is_python = notebook.is_python if notebook else not is_prose(path, head)
        self._sources = sources
        self._encoding = encoding
        self._notebook = notebook
        self._lines: dict[int | None, list[str]] = {}
        self._line_starts: dict[int | None, list[int]] = {}

    @classmethod
    def read(cls, path: Path) -> Document:
        return cls.from_bytes(path, read_bytes(path))

    @classmethod
    def from_bytes(cls, path: Path, data: bytes) -> Document:
        if is_prose(path, data):
            return cls.from_text(path, data.decode(errors="replace"))
        if data.startswith(_LFS_POINTER):
            raise UnreadableError("it is only a Git LFS pointer; `git lfs pull` fetches the file")
        if b"\0" in data[:4]:
            raise UnreadableError("the file is not valid UTF-8: it is UTF-16, UTF-32 or binary")
        try:
            # Python's own rule: a byte order mark, else a coding line, else UTF-8.
            # In Markdown, `# Decoding: beam search` is a heading.
            size = len(codecs.BOM_UTF8) if is_markdown(path) else io.DEFAULT_BUFFER_SIZE
            head = iter(data[:size].splitlines(keepends=True))
            encoding, _ = tokenize.detect_encoding(
                lambda: next(head, b"").decode("utf-8", "ignore").replace("\0", "").encode()
            )
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            cause = f"the file is not valid {error.encoding.upper()}: {error.reason}"
            raise UnreadableError(cause, data.count(b"\n", 0, error.start) + 1) from error
        except (SyntaxError, LookupError, UnicodeError) as error:
            raise UnreadableError(f"the coding line is wrong: {error}") from error
        return cls.from_text(path, text, encoding)

    @classmethod
    def from_text(cls, path: Path, text: str, encoding: str = "utf-8") -> Document:
        """`text` is the whole file: JSON, if `path` names a notebook."""
        if text.startswith("\ufeff"):
            text, encoding = text[1:], "utf-8-sig"
        if not is_notebook(path):
            return cls(path, {None: text}, encoding)
        notebook = Notebook(text)
        return cls(path, dict(notebook.cells.items()), encoding, notebook)

    @classmethod
    def from_cells(cls, path: Path, cells: Sequence[str | None]) -> Document:
        """A notebook that is open in an editor. `None` stands for a cell that is not Python."""
        return cls(path, {n: cell for n, cell in enumerate(cells, 1) if cell is not None})

    @property
    def text(self) -> str:
        return self._python.text

    @property
    def cells(self) -> list[Span]:
        """The parts of `text` that can be run one at a time; one, for a plain script."""
        starts = self._python.cell_starts if self.is_notebook else cell_starts(self.text)
        return list(pairwise([*starts, len(self.text)]))

    def has_same_source(self, other: Document) -> bool:
        return self._sources == other._sources and self.headings == other.headings

    def lines(self, cell: int | None) -> list[str]:
        """The user's own lines, without their ends."""
        if cell not in self._lines:
            self._lines[cell] = _plain(self._sources.get(cell, "")).split("\n")
        return self._lines[cell]

    def line(self, cell: int | None, line: int) -> str:
        """One of the user's own lines; empty where there is no such line."""
        lines = self.lines(cell)
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def written_lines_with(self, word: str) -> list[str]:
        """Those of the user's own lines that hold the word."""
        if is_markdown(self.path):  # Its prose may mention anything.
            return [line for line in self.text.split("\n") if word in line]
        near = [run for text in self._sources.values() for run in text.split("\n") if word in run]
        return [line for run in near for line in _plain(run).split("\n") if word in line]

    def json_line(self, cell: int | None, line: int) -> int:
        """The line of the file on disk, which for a notebook is a line of JSON."""
        if self._notebook is None or cell is None or cell not in self._sources:
            return line
        return self._notebook.json_line(cell, line)

    def locate(self, start: int, end: int) -> Location:
        cell, line, column = self._position(start)
        end_cell, end_line, end_column = self._position(max(start, end - 1))
        if end <= start or end_cell != cell:
            return Location(str(self.path), cell, line, column, line, column)
        end_column = min(end_column, len(self.line(cell, end_line))) + 1
        if self.text[end - 1] == "\n" and end_line < len(self.lines(cell)):
            end_line, end_column = end_line + 1, 1
        return Location(str(self.path), cell, line, column, end_line, end_column)

    def is_verbatim(self, start: int, end: int) -> bool:
        """Whether the lines around these offsets are the user's own, and so safe to edit."""
        place = self.locate(start, end)
        written = "\n".join(self.lines(place.cell)[place.line - 1 : place.end_line])
        return self.text.startswith(f"{written}\n", self.text.rfind("\n", 0, start) + 1)

    def edited_sources(self, edits: Iterable[Edit]) -> dict[int | None, str]:
        """The new text of each cell that `edits` touch. Raises `ValueError` if they overlap."""
        by_cell: dict[int | None, list[Edit]] = {}
        for edit in dict.fromkeys(edits):
            by_cell.setdefault(edit.location.cell, []).append(edit)
        return {cell: _splice(self._sources[cell], own) for cell, own in by_cell.items()}

    def apply(self, edits: Iterable[Edit]) -> bytes:
        """The whole file after `edits`, with its encoding, line ends and JSON layout kept."""
        edited = self.edited_sources(edits)
        if self._notebook is None:
            return edited.get(None, self._sources[None]).encode(self._encoding)
        cells = {cell: source for cell, source in edited.items() if cell is not None}
        return self._notebook.with_sources(cells).encode(self._encoding, "backslashreplace")

    def edited(self, edits: Iterable[Edit]) -> Document:
        if self._notebook is not None:
            return Document.from_bytes(self.path, self.apply(edits))
        sources = {**self._sources, **self.edited_sources(edits)}
        return Document(self.path, sources, self._encoding, headings=self.headings)

    @cached_property
    def _python(self) -> _Python:
        parts: list[str] = []
        runs: list[_Run] = []
        starts: list[int] = []
        length = 0
        for cell, source in self._sources.items():
            starts.append(length)
            expected = None
            for text, origin in self._rewrite(cell, _plain(source).removesuffix("\n") + "\n"):
                if text:
                    if origin != expected:
                        runs.append(_Run(length, cell, origin))
                    parts.append(text)
                    length += len(text)
                    expected = origin + len(text)
        return _Python("".join(parts), runs or [_Run(0, None, 0)], starts)

    def _rewrite(self, cell: int | None, source: str) -> Iterable[Fragment]:
        if cell is not None:
            return rewrite_cell(source)
        if is_markdown(self.path):
            return rewrite_markdown(self.path, source) if self.is_python else ()
        return rewrite_script(source)

    def _position(self, offset: int) -> tuple[int | None, int, int]:
        runs = self._python.runs
        run = runs[bisect_right(runs, offset, key=lambda run: run.start) - 1]
        lines = self.lines(run.cell)
        if run.cell not in self._line_starts:
            self._line_starts[run.cell] = [0, *accumulate(len(line) + 1 for line in lines[:-1])]
        starts = self._line_starts[run.cell]
        origin = run.origin + offset - run.start
        index = bisect_right(starts, origin) - 1
        return run.cell, index + 1, min(origin - starts[index], len(lines[index])) + 1


def _plain(source: str) -> str:
    """With `\\n` line ends, and without the lone surrogates that JSON can smuggle in."""
    if not source.isascii():
        source = re.sub("[\ud800-\udfff]", "\ufffd", source)
    return source.replace("\r\n", "\n").replace("\r", "\n")


def _splice(source: str, edits: list[Edit]) -> str:
    ends = list(_LINE_END.finditer(source))
    newline = ends[0][0] if ends else "\n"
    starts = [0, *(end.end() for end in ends), len(source)]
    parts: list[str] = []
    position = 0
    for place, text in sorted(edits, key=lambda edit: edit.location[2:]):
        start = starts[place.line - 1] + place.column - 1
        if start < position:
            raise ValueError("the edits overlap")
        parts += (source[position:start], _LINE_END.sub(newline, text))
        position = starts[place.end_line - 1] + place.end_column - 1
    return "".join([*parts, source[position:]])
