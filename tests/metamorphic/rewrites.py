"""Rewrites of a whole file. Each takes its text, and gives the new files, the main one first."""

import ast
import re
import subprocess
import sys

import nbformat
from oracle import dress

from splitlint.hints.row_names import purpose


def _parts(text):
    """The leading comments, which may declare the task; the imports; and the other statements."""
    body = dress.statements(text)
    imports = [each for each in body if isinstance(each, ast.Import | ast.ImportFrom)]
    header = re.match(r"(#.*\n)*", text)[0]
    return header, _text(imports), [each for each in body if each not in imports]


def _text(statements):
    return "".join(f"{ast.unparse(each)}\n" for each in statements)


def _script(statements):
    definitions = [each for each in statements if isinstance(each, ast.FunctionDef | ast.ClassDef)]
    return dress.Script(definitions, [each for each in statements if each not in definitions])


def unchanged(text):
    return {"main.py": text}


def on_long_lines(text):
    return {"main.py": _parts(text)[0] + _text(dress.statements(text))}


def on_short_lines(text):
    """With tabs and Windows line ends too."""
    options = ["line-length = 24", "format.indent-style = 'tab'", "format.line-ending = 'cr-lf'"]
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "-"]
    command += [f"--config={option}" for option in options]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    return {"main.py": done.stdout.decode()}


def renamed(text):
    """Every variable of the top level gets a new name, which says only what its rows are for."""
    header, imports, statements = _parts(text)
    parameters = {node.arg for node in ast.walk(ast.parse(text)) if isinstance(node, ast.arg)}
    names = {
        name: "_".join(filter(None, [f"v{number}", purpose(name)]))
        for number, name in enumerate(dress.variables(_script(statements).body))
        if name not in parameters
    }
    return {"main.py": header + imports + _text(dress.substituted(statements, names))}


def in_main(text):
    header, imports, statements = _parts(text)
    return {"main.py": f"{header}{imports}{dress.in_main(dress.Script([], statements))}"}


def as_notebook(text):
    """A statement a cell, among prose and magics."""
    header, imports, statements = _parts(text)
    cells = [nbformat.v4.new_code_cell(f"{header}%matplotlib inline\n{imports}")]
    for statement in statements:
        cells.append(nbformat.v4.new_markdown_cell("Next:"))
        cells.append(nbformat.v4.new_code_cell(ast.unparse(statement)))
    return {"main.ipynb": nbformat.writes(nbformat.v4.new_notebook(cells=cells))}


def steps_of(text):
    """How many statements there are to move. Functions must not use the top level's variables."""
    return len(_script(_parts(text)[2]).body)


def with_helper(text, start, stop):
    header, imports, statements = _parts(text)
    return {"main.py": f"{header}{imports}{dress.in_helper(_script(statements), start, stop)}"}


def with_module(text, start, stop):
    header, imports, statements = _parts(text)
    definitions, body = dress.in_helper(_script(statements), start, stop)
    link = f"from stages import {', '.join(each.name for each in definitions)}\n"
    return {
        "main.py": header + imports + link + _text(body),
        "stages.py": imports + _text(definitions),
    }
