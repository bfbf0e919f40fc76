"""A change to a text file that keeps its byte order mark and its line ends."""

from __future__ import annotations

import codecs
import difflib
from pathlib import Path

from splitlint.base.paths import shown_path
from splitlint.config.tables import within
from splitlint.config.values import read_file
from splitlint.sources.writing import FileChangedError, write_atomically


class TextFile:
    """`text` has Unix line ends, and is empty for a file that does not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._content = path.read_bytes() if path.exists() else None
        with within(shown_path(path)):
            self.text = "" if self._content is None else read_file(path)

    def diff(self, text: str) -> list[str]:
        lines = difflib.unified_diff(self.text.splitlines(), text.splitlines(), n=1, lineterm="")
        return ["..." if line.startswith("@@") else line for line in list(lines)[3:]]

    def write(self, text: str) -> None:
        """Raises `OSError`, also if the file has changed since it was read."""
        old = self._content or b""
        if self._content is None and self.path.exists():
            raise FileChangedError(f"{shown_path(self.path)}: the file was made in the meantime")
        is_windows = old.count(b"\r\n") * 2 > old.count(b"\n")
        start = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
        content = start + (text.replace("\n", "\r\n") if is_windows else text).encode()
        write_atomically(self.path, content, expected=self._content)
