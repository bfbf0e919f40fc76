"""Built-in and standard-library functions that code tests and lists names with."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from functools import partial

from splitlint.interpreter.conditions import truth
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    NONE,
    TRUE,
    Const,
    Dict,
    Names,
    Seq,
    Value,
    constant,
    items_of,
    key_of,
    text_of,
)

# Matching takes a time that grows steeply with each repetition in a pattern.
_MOST_REPETITIONS, _LONGEST_NAME = 3, 80
_REPEATS_A_GROUP = re.compile(r"\)[*+{]")


def name_matcher(
    pattern: str, method: str = "search", *, any_case: bool = False
) -> Callable[[str], bool] | None:
    """None for a regular expression that is broken, or could be slow."""
    repetitions = max(sum(map(each.count, "*+{")) for each in pattern.split("|"))
    is_grouped = "(" in pattern and sum(map(pattern.count, "*+{?")) > _MOST_REPETITIONS
    if repetitions > _MOST_REPETITIONS or is_grouped or _REPEATS_A_GROUP.search(pattern):
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compiled = re.compile(pattern.replace("\\\\", "\\"), re.IGNORECASE * any_case)
    except (re.error, OverflowError, RecursionError):
        return None
    return lambda name: bool(getattr(compiled, method)(name[:_LONGEST_NAME]))


def _matched(method: str, call: Call) -> Value | None:
    if len(call.values) != 2 or any(type(each) is not Const for each in call.values):
        return None
    pattern, name = (text_of(each) or "" for each in call.values)
    matches = name_matcher(pattern, method) if len(name) <= _LONGEST_NAME else None
    return matches and (TRUE if matches(name) else NONE)


def _decided(deciding: bool, call: Call) -> Value | None:
    """`any` and `all`."""
    tests = call.args[0]
    if not isinstance(tests, Seq) or tests.content.is_open:
        return None
    outcomes = set(map(truth, tests.content.values))
    if deciding in outcomes:
        return Const(deciding)
    return None if None in outcomes else Const(not deciding)


def _same_names(call: Call) -> Value | None:
    given = call.args[0]
    if isinstance(given, Names):
        return given.without(Seq(()))
    if isinstance(given, Seq) and any(isinstance(each, Names) for each in given.content.values):
        return Seq(given.content.values, is_open=True) if given.content.is_open else None
    return None


def _sorted(call: Call) -> Value | None:
    given = call.args[0]
    names = [constant(each) for each in items_of(given)]
    if isinstance(given, Seq) and not call.kwargs and all(type(each) is str for each in names):
        return Seq(map(Const, sorted(names)), is_open=given.content.is_open)
    return _same_names(call)


def _from_keys(call: Call) -> Value | None:
    given, value = call.args[0], call.args[1] if len(call.args) > 1 else NONE
    if isinstance(given, Seq) and not given.content.is_open:
        if all(isinstance(each, Const) for each in given.content.values):
            return Dict(dict.fromkeys(map(key_of, given.content.values), value))
    return _same_names(call) if value is NONE else None


# Each is given a call with a positional argument, and returns None where it cannot tell.
ON_NAMES: dict[str, Callable[[Call], Value | None]] = {
    "builtins.any": partial(_decided, True),
    "builtins.all": partial(_decided, False),
    "builtins.set": _same_names,
    "builtins.frozenset": _same_names,
    "builtins.sorted": _sorted,
    "builtins.dict.fromkeys": _from_keys,
    "collections.OrderedDict.fromkeys": _from_keys,
    **{f"re.{name}": partial(_matched, name) for name in ("match", "search", "fullmatch")},
}
