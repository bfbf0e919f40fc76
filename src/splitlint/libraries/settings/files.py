"""YAML, TOML and JSON files of the project, read as constants."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.sites import Site
from splitlint.hints.word_lists import has_word
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call
from splitlint.interpreter.python.file_paths import FileText, find_file, spelled_out
from splitlint.interpreter.values import Const, LibraryName, Value, text_of
from splitlint.libraries.settings.formats import Format, Refusal, parsed
from splitlint.libraries.settings.registry import Loading, handles
from splitlint.libraries.settings.trees import as_value

_FORMATS: dict[str, Format] = {".json": "json", ".toml": "toml"}
# JSON with more than this in one list or object is data, whose rows must stay unknown.
_MOST_ITEMS = 100
_MOST_RECORDS = 10


def note_unread(machine: Machine, site: Site, name: str, reason: str) -> None:
    machine.trace.note(doubt(Reason.UNREAD_SETTINGS, site, f"`{name}` ({reason})"))


def locate(machine: Machine, given: Value, site: Site) -> Path | None:
    """The settings file that a path, an open file or a file's text stands for."""
    given = given.path if isinstance(given, FileText) else given
    name = spelled_out(given)
    path = find_file(machine, name) if name else None
    if name and not path and not name.endswith(".json"):
        note_unread(machine, site, name.rpartition("/")[2], "not in the project")
    return path


def read(machine: Machine, path: Path, site: Site) -> Value | None:
    syntax = _FORMATS.get(path.suffix.lower(), "yaml")
    text = machine.workspace.read_text(path)
    data = Refusal("too large, or not a settings file") if text is None else parsed(text, syntax)
    if not isinstance(data, Refusal):
        is_data = syntax == "json" and (_is_data(data) or _may_be_output(path, site))
        return None if is_data else as_value(data)
    if syntax != "json" or data.reason.startswith("not valid"):
        note_unread(machine, site, path.name, data.reason)
    return None


def read_given(machine: Machine, given: Value, site: Site) -> Value | None:
    path = locate(machine, given, site)
    return read(machine, path, site) if path else None


def _may_be_output(path: Path, reader: Site) -> bool:
    """`if name in json.load(open("results.json")): continue` only saves the work of a past run."""
    is_named_so = has_word("/".join(path.parts[-2:]), "files", "settings")
    return not is_named_so and "json.dump" in reader.file.document.text


def _is_data(data: Any) -> bool:
    members = list(data.values()) if isinstance(data, dict) else data
    if not isinstance(members, list):
        return False
    inner = [each for each in members if isinstance(each, (dict, list))]
    has_records = isinstance(data, list) and len(inner) > _MOST_RECORDS
    return has_records or len(members) > _MOST_ITEMS or any(map(_is_data, inner))


def from_text(text: str, syntax: Format) -> Value | None:
    """For a string in the program, whose escapes the interpreter leaves as they are written."""
    data = Refusal("") if "\\" in text else parsed(text, syntax)
    return None if isinstance(data, Refusal) else as_value(data)


@handles("load loads parse safe_load full_load unsafe_load")
def _load(loading: Loading, call: Call) -> Value | None:
    given = next(iter(call.values), None)
    if given is None:
        return None
    text = text_of(given) or ""
    if isinstance(given, Const) and not text.endswith((".toml", ".yaml", ".yml")):
        return from_text(text, "json") or from_text(text, "toml") or from_text(text, "yaml")
    return read_given(loading.machine, given, call.site)


@handles("YAML")
def _ruamel(loading: Loading, call: Call) -> Value:
    return LibraryName("ruamel.yaml.YAML")


@handles("params_show")
def _dvc_parameters(loading: Loading, call: Call) -> Value | None:
    return read_given(loading.machine, (*call.args, Const("params.yaml"))[0], call.site)
