"""What one file's text says about data files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from splitlint.sources.discovery import SETTINGS_SUFFIXES
from splitlint.sources.lexing import lines_matching

_NON_WORD = bytes(c if c > 127 or chr(c).isalnum() or c == ord("_") else 32 for c in range(256))
_EXTENSION = r"""\.\w+["']"""
_STRING_END = r"""\w["']"""
_BOUND_NAME = r"""\b(\w+)(?:["'\]]*\s*(?::[^=:]*)?=(?!=)|["']\s*:)"""
_LONGEST_NAME = 255
_DATA_FILE = re.compile(
    r"(?i)\.(?:[ct]sv|txt|dat|data|jsonl?|parquet|pq|feather|ftr|arrow|orc|xlsx?|np[yz]|mat|h5|hdf5?"
    r"|h5ad|nc|zarr|p|pkl|pickle|joblib|sav|model|bin|pth?|dta|gz|bz2|xz|zip)$"
)
_SETTINGS_SUFFIX = rf"\.(?i:{'|'.join(suffix[1:] for suffix in SETTINGS_SUFFIXES)})\b"
_SETTINGS_FILE = rf"([}}*]?(?<![\w.-])[\w.-]*?({_SETTINGS_SUFFIX}))"
_SETTING = (
    r"(?:cfg|conf|settings|params|CFG|CONF|SETTINGS|PARAMS)\w{0,30}"
    r"""(?:\.(\w+)\b(?!\()|\[["'](\w+)["']\])+"""
)
_TEMPORARY_FOLDERS = r"tmp_path|tmpdir|tmp_path_factory|tempfile|mkdtemp|gettempdir"
_TEMPORARY_NAME = r"TemporaryDirectory\(.*\) as (\w+)|(\w+) *=.*\b(?:mkdtemp|TemporaryDirectory)\("
_TEST_CODE = r"(?m)^\s*(?:(?:import|from) (?:pytest|unittest)\b|assert\b)"


class Words(Protocol):
    """The identifiers that the library models give a meaning to."""

    @property
    def triggers(self) -> frozenset[str]: ...
    @property
    def calls(self) -> frozenset[str]: ...
    @property
    def runners(self) -> frozenset[str]: ...
    @property
    def writers(self) -> frozenset[str]: ...
    @property
    def readers(self) -> frozenset[str]: ...


class Mentions(NamedTuple):
    has_writer: bool
    names: frozenset[str]  # Of all the data files that it names.
    # Those on a line that is not plainly a read, each with the variables that may hold it.
    unread: dict[str, set[str]]
    unwritten: frozenset[str]  # Those that may be read: not plainly written, and no `"1.2.0"`.


def words_in(text: str) -> set[str]:
    return set(text.encode().translate(_NON_WORD).decode().split())


def name_key(file_name: str) -> str:
    """The last run of name characters. NumPy adds its own suffix to a name that lacks it."""
    name = re.split(r"[^\w.-]", file_name)[-1]
    return name.removesuffix(".npy").removesuffix(".npz")


def mentions_in(text: str, words: Words) -> Mentions:
    writers = words.writers & words_in(text)
    temporary = _temporary_folders(text)
    names, unwritten = set(), set()
    unread: dict[str, set[str]] = {}
    for before in _possible_names(text, writers):
        if temporary and re.search(temporary, before):
            continue
        names.add(name := name_key(before))
        on_line = words_in(before)
        if not writers.isdisjoint(on_line):
            unread.setdefault(name, set())
            continue
        if _DATA_FILE.search(before) or _is_opened(before, words):
            unwritten.add(name)
        if words.readers.isdisjoint(on_line):
            unread.setdefault(name, set()).update(re.findall(_BOUND_NAME, before))
    # A path whose value is unknown goes by its key: `to_csv(cfg.paths.features)`.
    for key, on_line in _settings_in_calls(text):
        if not writers.isdisjoint(on_line):
            unread.setdefault(key, set())
        elif not words.readers.isdisjoint(on_line):
            unwritten.add(key)
    names.update(unread, unwritten)
    return Mentions(bool(writers), frozenset(names), unread, frozenset(unwritten))


def _settings_in_calls(text: str) -> Iterator[tuple[str, set[str]]]:
    """The last key of each chain such as `cfg.paths.features`, and the words before it."""
    for found in re.finditer(_SETTING, text):
        before = text[max(found.start() - _LONGEST_NAME, 0) : found.start()].rpartition("\n")[2]
        if "(" in before:
            yield found[found.lastindex or 0], words_in(before)


def modules_named_in(settings: str) -> set[str]:
    """The parts of each dotted name that Hydra would import."""
    targets = re.findall(r"""_target_["']?:[ \t]*["']?([\w.]+)""", settings)
    return {part for target in targets for part in target.split(".")[:-1]}


def settings_mentions(text: str) -> Mentions:
    """Each file that a YAML, TOML or JSON file names, with the key that holds it."""
    keys: dict[str, set[str]] = {}
    data_files = set()
    for key, value in re.findall(r"""\b(\w+)["']?[ \t]*[:=][ \t]*([^\n,]{1,255})""", text):
        if path := re.search(r"\S\.[a-z]\w*(?=[\s\"'}]*(?:#.*)?$)", value):
            keys.setdefault(name := name_key(value[: path.end()]), set()).add(key)
            if _DATA_FILE.search(value[: path.end()]):
                data_files.add(name)
    return Mentions(False, frozenset(keys), keys, frozenset(data_files))


def settings_named_in(text: str) -> set[str]:
    """Names of files; a suffix, for any such file; and with a `/`, folders that may be listed."""
    names = set()
    for name, suffix in re.findall(_SETTINGS_FILE, lines_matching(_SETTINGS_SUFFIX, text)):
        # As in `f"{name}_best.json"`, `name + ".sql"` or `glob("*.yaml")`.
        names.add(suffix.lower() if name[0] in "}*._-" else name)
    if "hydra" in text:  # It puts a configuration together from whole folders.
        names |= {".yaml", ".yml"}
    if "params_show" in text:  # DVC's.
        names.add("params.yaml")
    if "kedro" in text:  # Its catalog and parameters are found by their names alone.
        names |= {".yaml", ".yml"}
    if any(call in text for call in ("listdir(", "iterdir(", "glob(")):
        strings = " ".join(re.findall(r"""["'].*["']""", text))
        names |= {f"{word}/" for word in re.findall(r"[\w.-]+", strings)}
    return names


def constants_in(text: str, *, is_settings: bool) -> set[str]:
    """The names that may be options: every key, or what code binds to a plain value."""
    if is_settings:
        return set(re.findall(r"""\b(\w+)["']?[ \t]*[:=]""", text))
    bound = r"""(?m)^[ \t]*["']?(?:self\.)?(\w+)(?:["']:|(?::[^=\n]*)? *=)"""
    return set(re.findall(rf"""{bound} *(?:True|False|None|["'\d])""", text))


def is_test(path: Path, text: str) -> bool:
    """Whether a test runner would collect or load it. `test_model.py` may also be a script."""
    if path.name == "conftest.py" or path.parent.name == "tests":
        return True
    is_named = path.stem.startswith("test") or path.stem.endswith(("_test", "_tests"))
    return is_named and "def test" in text and bool(re.search(_TEST_CODE, text))


def _is_opened(before: str, words: Words) -> bool:
    """Whether the string that ends here is the first argument of a call that reads."""
    calls = re.findall(r"(\w+)\(", before.rpartition(",")[2])
    return "open" in calls or not words.readers.isdisjoint(calls)


def _temporary_folders(text: str) -> str:
    """A pattern for the use of one, as in `tmp_path / "clean.csv"`; empty if there is none."""
    if not any(hint in text for hint in ("tmp_path", "tmpdir", "tempfile")):
        return ""
    lines = "\n".join(line for line in text.split("\n") if "mkdtemp" in line or "Tempor" in line)
    names = ["".join(groups) for groups in re.findall(_TEMPORARY_NAME, lines)]
    return rf"\b(?:{'|'.join([_TEMPORARY_FOLDERS, *names])})\b(?!\s*=)"


def _possible_names(text: str, writers: frozenset[str]) -> Iterator[str]:
    """Each string that may name a file, with the line's text before it.

    It ends in an extension, or stands on a line that writes or opens something.
    """
    markers = [*writers, "open"] if writers else []
    extension, string_end = re.compile(_EXTENSION), re.compile(_STRING_END)
    for line in text.split("\n"):
        if ('"' in line or "'" in line) and not line.lstrip().startswith("#"):
            pattern = string_end if any(word in line for word in markers) else extension
            for found in pattern.finditer(line):
                yield line[max(found.end() - _LONGEST_NAME, 0) : found.end() - 1]
