"""What the project's other files say about the one that is fixed. Text is enough to decline."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from splitlint.sources.document import Document
from splitlint.sources.imports import imports_in
from splitlint.sources.inquiry import Inquiry
from splitlint.sources.mentions import words_in


class OtherModules:
    def __init__(self, document: Document, inquiry: Inquiry) -> None:
        self._document, self._inquiry = document, inquiry

    @cached_property
    def names_in_users(self) -> set[str]:
        """Every word of the files that may import this one, by whatever route."""
        users = self._inquiry.importers_of(self._document.path)
        return {word for path in users for word in words_in(self._text(path))}

    def is_mentioned_on_import(self, word: str) -> bool:
        """Whether the file holds the word, or any module of the project that it loads."""
        modules = [(self._document.path, self._document.text)]
        seen = {self._document.path}
        for path, text in modules:
            for name, level in imports_in(text):
                module = self._inquiry.find_module(path, name, level)
                if module and module.suffix == ".py" and module not in seen:
                    seen.add(module)
                    modules.append((module, self._text(module)))
        return any(word in text for _, text in modules)

    def _text(self, path: Path) -> str:
        self._inquiry.depend_on(path)
        return self._inquiry.files.text(path)
