"""The commands of `dvc.yaml`: which script writes which files, and with which arguments."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import Any

from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.values import Const, Text, Value
from splitlint.libraries.context import Context
from splitlint.libraries.frameworks.state import Command
from splitlint.libraries.settings.formats import parsed
from splitlint.sources.discovery import STAGES_FILE

_MOST_REPEATS = 8
_LONGEST_COMMAND = 4_000
_SEPARATORS = ("&&", "||", ";", "|", ">", ">>", "2>&1")


def commands_near(machine: Machine, script: Path) -> list[Command]:
    path = machine.workspace.find_file(STAGES_FILE, script)
    if path is None:
        return []
    content = _read(machine, path, STAGES_FILE)
    variables = dict(_read(machine, path, "params.yaml"))
    for each in _listed(content.get("vars")):
        variables |= _read(machine, path, each) if isinstance(each, str) else _mapping(each)
    return [
        command
        for declared in _mapping(content.get("stages")).values()
        for stage, own in islice(_repeats(_mapping(declared), variables), _MOST_REPEATS)
        for command in _commands(machine, path, stage, variables | own)
    ]


def arguments_of_script(context: Context) -> list[Value] | None:
    script = context.machine.script
    command = context.wiring.command or next(
        (each for each in commands_near(context.machine, script) if each.script == script), None
    )
    if command is None:
        return None
    return [Text(each) if GAP in each else Const(each) for each in command.arguments]


def _read(machine: Machine, beside: Path, name: str) -> dict[Any, Any]:
    path = machine.workspace.find_file(name.partition(":")[0], beside)
    text = machine.workspace.read_text(path) if path else None
    return _mapping(parsed(text, "yaml")) if text else {}


def _mapping(data: Any) -> dict[Any, Any]:
    return data if isinstance(data, dict) else {}


def _listed(data: Any) -> list[Any]:
    return data if isinstance(data, list) else [] if data is None else [data]


def _repeats(
    stage: dict[Any, Any], variables: dict[Any, Any]
) -> Iterator[tuple[dict[Any, Any], dict[str, Any]]]:
    """A stage once, or for each of its `foreach` or `matrix` items, with their variables."""

    def items(data: Any) -> Any:
        return _variable(data[2:-1], variables) if isinstance(data, str) else data

    if "foreach" in stage:
        each = items(stage["foreach"])
        pairs = each.items() if isinstance(each, dict) else enumerate(_listed(each))
        yield from ((_mapping(stage.get("do")), {"key": k, "item": v}) for k, v in pairs)
    else:
        matrix = _mapping(stage.get("matrix"))
        for row in product(*(_listed(items(each)) for each in matrix.values())):
            yield stage, {"item": dict(zip(matrix, row, strict=True))}


def _variable(dotted: str, variables: dict[Any, Any]) -> Any:
    found: Any = variables
    for key in re.findall(r"[^.\[\]\s]+", dotted):
        members = {str(at): e for at, e in enumerate(found)} if isinstance(found, list) else found
        found = _mapping(members).get(key, GAP)
    return found


def _filled(template: Any, variables: dict[Any, Any]) -> str:
    def spelled(found: re.Match[str]) -> str:
        value = _variable(found[1], variables)
        if not isinstance(value, dict):
            return str(value)[:_LONGEST_COMMAND]
        # DVC spells a mapping as options.
        given = ((key, each) for key, each in value.items() if each is not False)
        options = (
            f"--{k}" if each is True else f"--{k} {shlex.quote(str(each))}" for k, each in given
        )
        return " ".join(options)[:_LONGEST_COMMAND]

    return re.sub(r"\$\{([^}]*)\}", spelled, str(template)[:_LONGEST_COMMAND])[:_LONGEST_COMMAND]


def _commands(
    machine: Machine, path: Path, stage: dict[Any, Any], variables: dict[Any, Any]
) -> Iterator[Command]:
    outs = (next(iter(e), "") if isinstance(e, dict) else e for e in _listed(stage.get("outs")))
    outputs = tuple(_filled(each, variables).removeprefix("./").rstrip("/") for each in outs)
    folder = _filled(stage.get("wdir", "."), variables)
    for line in _listed(stage.get("cmd")):
        for words in _simple_commands(_filled(line, variables)):
            for at, word in enumerate(words):
                script = None
                if word.endswith(".py"):
                    script = machine.workspace.find_file(f"{folder}/{word}", path)
                elif at and words[at - 1] == "-m":
                    script = machine.workspace.find_module(word, path)
                if script:
                    yield Command(script, tuple(words[at + 1 :]), outputs)
                    break


def _simple_commands(line: str) -> list[list[str]]:
    try:
        words = shlex.split(line.replace("\\\n", " ").replace("\n", " ; "))
    except ValueError:
        return []
    commands: list[list[str]] = [[]]
    for word in words:
        if word in _SEPARATORS:
            commands.append([])
        else:
            commands[-1].append(word)
    return commands
