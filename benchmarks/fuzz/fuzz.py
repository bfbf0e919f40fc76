"""Fuzzes the code that reads users' files, with atheris.

    pip install atheris
    python benchmarks/fuzz/fuzz.py magics|notebook|directives [-max_total_time=60]

Each target states what must hold for any input. A failing input is saved in the temporary folder.
"""

import dataclasses
import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["splitlint"]):
    from splitlint.base.findings import Edit, Finding
    from splitlint.base.task import Task
    from splitlint.config.settings import ConfigError
    from splitlint.config.task import task_from_directive
    from splitlint.engine import suppression
    from splitlint.engine.directives import directives_in
    from splitlint.sources.document import Document
    from splitlint.sources.errors import UnreadableError
    from splitlint.sources.imports import imports_in
    from splitlint.syntax.parsed import parse

import libcst as cst

SCRIPT, NOTEBOOK = Path("script.py"), Path("notebook.ipynb")
PYTHON = [
    *("\n", "\n", "\n    ", "\r\n", "\r", "\t", "\f", " ", "\\\n", "\\", "é", "\u2028", "#"),
    *("x", "m.fit(X)", "x = ", "if x:", "else:", "def f():", "lambda", "@", "import a", "from ."),
    *"()[]{},;:.=",
    *("'", '"', "'''", '"""', 'f"', "f'''", "rf'", "\\N{DASH}"),
]
MAGICS = [
    *("%", "!", "?", "%time ", "%%time", "%%bash", "%timeit ", "-q ", ">>> ", "... ", "pip x"),
    *("# %%", "# In[1]:", "# MAGIC ", "%python", "# Databricks notebook source", "# %time "),
    *("get_ipython().run_cell_magic('time', '', '", "get_ipython().magic('time ", "')", "\\n"),
]
DIRECTIVES = [
    *("# splitlint: ", "ignore", "-file", "[SPL101]", "[", "spl1", "time", "# noqa: ", " -- "),
    *("task ", "predicts=", "future", "time-column=", "transductive"),
]


def compose(data, fragments):
    """Most bytes pick a fragment, so that the fuzzer gets past the first keyword."""
    return "".join(fragments[b % len(fragments)] if b > 31 else chr(b) for b in data)


def descend(node):
    yield node
    for field in dataclasses.fields(node):
        value = getattr(node, field.name)
        for child in value if isinstance(value, list | tuple) else [value]:
            if isinstance(child, cst.CSTNode):
                yield from descend(child)


def names_in(file):
    return [node for top in file.body for node in descend(top) if isinstance(node, cst.Name)]


def check_positions(document):
    """Every name is located on its own spelling in the user's file."""
    imports_in(document.text)
    file = parse(document)
    for name in names_in(file):
        assert document.text[slice(*file.span(name))] == name.value
        place = file.locate(name)
        line = document.line(place.cell, place.line)
        if name.value != "get_ipython" and "\\" not in line:
            assert line[place.column - 1 : place.end_column - 1] == name.value
    return file


def magics(data):
    text = compose(data, PYTHON + MAGICS)
    check_positions(Document.from_text(SCRIPT, text))
    check_positions(Document.from_cells(NOTEBOOK, [text, None, text[::2]]))


def notebook(data):
    """Real notebooks with a few bytes damaged are refused, or else read and edited faithfully."""
    provider = atheris.FuzzedDataProvider(data)
    damage = [provider.ConsumeBytes(2) for _ in range(provider.ConsumeIntInRange(0, 2))]
    indent, is_old, is_list = (provider.ConsumeBool() for _ in range(3))
    source = "x = 1\n" + provider.ConsumeUnicode(40)
    value = source.splitlines(keepends=True) if is_list else source
    cells = {"cells": [{"cell_type": "code", "input" if is_old else "source": value}] * 2}
    raw = bytearray(
        json.dumps({"worksheets": [cells]} if is_old else cells, indent=indent or None), "ascii"
    )
    for place, byte in (pair for pair in damage if len(pair) == 2):
        raw[place % len(raw)] = byte
    try:
        document = Document.from_bytes(NOTEBOOK, bytes(raw))
    except UnreadableError:
        return
    assert document.apply([]) == raw
    file = check_positions(document)
    for name in names_in(file)[:3]:
        place = file.locate(name)
        assert 1 <= document.json_line(place.cell, place.line) <= raw.count(b"\n") + 1
        edits = [Edit(place, "é")]
        expected = Document(NOTEBOOK, document.edited_sources(edits)).lines(place.cell)
        assert document.edited(edits).lines(place.cell) == expected


def directives(data):
    """No comment raises, and an added `ignore` suppresses its finding and changes no code."""
    document = Document.from_text(SCRIPT, compose(data, PYTHON + DIRECTIVES))
    found = directives_in(document)
    list(suppression.malformed(found))
    for directive in found:
        try:
            task_from_directive(directive.rest, Task())
        except ConfigError as error:
            assert str(error)
    file = parse(document)
    if file.problems or not (names := names_in(file)):
        return
    finding = Finding("SPL301", "error", "high", "", file.locate(names[-1]), "", (), "")
    edited = parse(document.edited(suppression.add_ignore(document, [finding])))
    assert [name.value for name in names_in(edited)] == [name.value for name in names]
    comments = suppression.Suppressions(directives_in(edited.document))
    assert comments.covering(finding.code, edited.locate(names_in(edited)[-1]))


if __name__ == "__main__":
    target = {"magics": magics, "notebook": notebook, "directives": directives}[sys.argv.pop(1)]
    atheris.Setup([*sys.argv, "-max_len=64", f"-artifact_prefix={tempfile.gettempdir()}/"], target)
    atheris.Fuzz()
