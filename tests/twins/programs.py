"""Checks a small project that is given as text, in this process and without planning fixes."""

import ast
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from splitlint.config.resolver import Resolver
from splitlint.engine.core import Checker
from splitlint.engine.merging import merged

IMPORTS = Path(__file__).parent.parent / "rules/samples/imports.py"


class Found(NamedTuple):
    """A finding, at the first line of its primary location."""

    file: str
    line: int
    code: str
    severity: str
    confidence: str
    message: str

    @property
    def mark(self):
        return f"{self.code} {self.severity} {self.confidence}"

    @property
    def is_shown(self):
        """Whether the default settings report it."""
        return self.confidence != "low"

    def __str__(self):
        return f"{self.file}:{self.line} {self.mark}: {self.message}"


@cache
def _import_lines():
    lines = {}
    for node in ast.parse(IMPORTS.read_bytes()).body:
        for alias in node.names:
            origin = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            lines[alias.asname or alias.name] = f"{origin}import {ast.unparse(alias)}\n"
    return lines


def imports_for(text):
    """The lines that import those well-known names which `text` uses and does not import."""
    nodes = list(ast.walk(ast.parse(text)))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    used -= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    return "".join(line for name, line in _import_lines().items() if name in used)


def findings_in(files, only=None):
    """The findings of any confidence in every Python file of `files`, or in the file `only`."""
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, text in ({"pyproject.toml": ""} | files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        checker, resolver = Checker(plans_fixes=False), Resolver()
        findings = []
        for name in [only] if only else [name for name in files if name.endswith(".py")]:
            settings = resolver.settings_for(root / name)._replace(min_confidence="low")
            findings += checker.check(checker.files.document(root / name), settings).findings
    return [
        Found(
            Path(each.location.path).relative_to(root).as_posix(),
            each.location.line,
            each.code,
            each.severity,
            each.confidence,
            each.message,
        )
        for each in merged(findings)
    ]
