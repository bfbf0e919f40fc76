"""Leaky programs and their clean twins, from `samples/*.twins`.

`=== name` starts a program. A line that starts with `-` is only in the leaky twin, and one that
starts with `+` only in the clean one; a program with no mark (see `marked.py`) is a lone
look-alike. `>>> path` starts another file of the same project. After the name, `silent` forbids
even low findings in the clean twin, and `only=path` checks one file, as a commit hook does.
`missed` is a real leak that splitlint does not find.
Imports of the names in `samples/imports.py` are added where they are used.
"""

import ast
import re
from functools import cache
from pathlib import Path

import pytest
from marked import MARK, mismatches, take_marks

from splitlint.config.resolver import Resolver
from splitlint.engine.run import check_files

SAMPLES = Path(__file__).parent / "samples"


@cache
def import_lines():
    lines = {}
    for node in ast.parse((SAMPLES / "imports.py").read_text()).body:
        for alias in node.names:
            origin = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            lines[alias.asname or alias.name] = f"{origin}import {ast.unparse(alias)}\n"
    return lines


def with_imports(text):
    used = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
    return "".join(line for name, line in import_lines().items() if name in used) + text


def files_of(body, own, other):
    lines = (line.removeprefix(own) for line in body.splitlines() if not line.startswith(other))
    first, *rest = re.split(r"^>>> (\S+)\n", "\n".join(lines) + "\n", flags=re.MULTILINE)
    return ({"main.py": first} if first else {}) | dict(zip(rest[::2], rest[1::2], strict=True))


def twins():
    for path in sorted(SAMPLES.glob("*.twins")):
        for program in re.split(r"^=== ", path.read_text(), flags=re.MULTILINE)[1:]:
            header, body = program.split("\n", 1)
            name, *options = header.split()
            only = [option.removeprefix("only=") for option in options if "=" in option]
            label = f"{path.stem}-{name}"
            if any(map(MARK.search, body.splitlines())):
                leaky = files_of(body, "-", "+")
                known = pytest.mark.xfail("missed" in options, reason="a known miss", strict=True)
                yield pytest.param(leaky, only, True, False, id=f"{label}-leaky", marks=known)
            clean = files_of(body, "+", "-")
            yield pytest.param(clean, only, False, "silent" in options, id=f"{label}-clean")


@pytest.mark.parametrize(("files", "only", "is_leaky", "is_silent"), list(twins()))
def test_twin(files, only, is_leaky, is_silent, tmp_path, write):
    write("pyproject.toml", "")
    marks = []
    for name, text in files.items():
        if name.endswith(".py"):
            text, found = take_marks(tmp_path / name, with_imports(text))
            marks += found if is_leaky else []
        write(name, text)
        print(f">>> {name}", *(f"{n:3} {s}" for n, s in enumerate(text.splitlines(), 1)), sep="\n")
    resolver = Resolver()
    result = check_files(
        [tmp_path / name for name in only or files if name.endswith(".py")],
        lambda path: resolver.settings_for(path)._replace(min_confidence="low"),
        jobs=1,
    )
    problems = [error.message for error in result.internal_errors]
    problems += mismatches(result.findings, marks, strict=is_silent)
    if problems:
        pytest.fail("; ".join(problems), pytrace=False)
