"""Whether two paths, of which pieces may be unknown, name one file."""

from __future__ import annotations

import re

from splitlint.domain.text_patterns import GAP, fits
from splitlint.hints.word_lists import has_word
from splitlint.interpreter.values import Quantity, Text, Unknown, Value, text_of

_DEEPEST = 8
_LEAST_KNOWN = 3  # Letters and digits of a stem with gaps. `f"{name}_a.csv"` may be any file.


def file_path(value: Value | None) -> str | None:
    """Its text. An unknown setting is a symbol: `cfg.paths.features` is `paths/${features}`."""
    text = text_of(value)
    if text is not None and base_name(text).strip(GAP):
        return text
    for _ in range(_DEEPEST):
        if isinstance(value, (Text, Quantity)) and value.inputs:  # `folder / cfg.name`
            value = value.inputs[-1]
    return _symbol(value) or text


def _symbol(value: Value | None) -> str | None:
    keys: list[str] = []
    while isinstance(value, Unknown) and isinstance(value.key, str) and len(keys) < _DEEPEST:
        keys.insert(0, value.key)
        value = value.parent
        if isinstance(value, Unknown) and _is_settings(value):
            return f"{'.'.join(keys[:-1]) or '.'}/${{{keys[-1]}}}"
    return None


def _is_settings(value: Unknown) -> bool:
    names = (value.name, value.made_by, value.key or value.qualified)
    return any(has_word(each, "files", "settings") for each in names if isinstance(each, str))


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".npy").removesuffix(".npz")


def is_telling(name: str) -> bool:
    """False for `f"{name}.csv"`, and for a placeholder such as "<your path>"."""
    if GAP not in name:
        return not name.startswith("<")
    return len(re.sub(r"[\W_]", "", name.partition(".")[0])) >= _LEAST_KNOWN


def may_be_named(written: str, read: str) -> bool:
    """Whether filling the gaps of one base name gives the other."""
    if written == read or not (is_telling(written) and is_telling(read)):
        return written == read
    return fits(read, written) or fits(written, read)


def searched_texts(path: str) -> list[str]:
    """What may stand in the code that writes it, the likeliest first."""
    name = path.replace("\\", "/").rpartition("/")[2]
    if name.startswith("${"):
        return [name[2:-1]]
    # A writer may build it, as in f"{shop}_inputs.csv".
    endings = (name[found.start() :] for found in re.finditer(r"[_-]", name))
    return [name, *(each for each in endings if GAP not in each and is_telling(GAP + each))][:3]


def folders_agree(first: str, second: str) -> bool:
    """Each path may be relative to another folder, so only the innermost ones are compared."""
    a, b = (path.replace("\\", "/").split("/")[-2::-1] for path in (first, second))
    return not a or not b or a[0] == b[0] or any(GAP in p or p in (".", "..") for p in (a[0], b[0]))
