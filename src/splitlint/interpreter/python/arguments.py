"""What argparse makes of a command line that the project spells out."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Const, Seq, Unknown, Value, constant, text_of

_SWITCHES = {"store_true": True, "store_false": False}
_NUMBERS = {"builtins.int": int, "builtins.float": float}


class Declared(Value):
    """A call of `add_argument`."""

    __slots__ = ("flags", "name", "settings")

    def __init__(self, name: str, flags: list[str], call: Call) -> None:
        self.name, self.flags, self.settings = name, flags, call.kwargs

    @property
    def when_given(self) -> bool | None:
        """For a switch, which takes no word."""
        return _SWITCHES.get(text_of(self.settings.get("action")) or "")

    def take(self, words: list[Value]) -> Value:
        """Its value, whose words it removes."""
        if self.when_given is not None:
            return Const(self.when_given)
        if "action" in self.settings:
            return Unknown()
        count = constant(self.settings.get("nargs"), "?")
        taken = list(takewhile(lambda each: not _is_flag(each), words))
        taken = taken[: count if isinstance(count, int) else 1 if count == "?" else None]
        del words[: len(taken)]
        values = list(map(self._converted, taken))
        return next(iter(values), Unknown()) if count == "?" else Seq(values)

    def _converted(self, word: Value) -> Value:
        kind = getattr(self.settings.get("type"), "qualified", None)
        if "type" not in self.settings or kind in ("builtins.str", "pathlib.Path"):
            return word
        try:
            return Const(_NUMBERS[kind or ""](text_of(word) or ""))
        except (KeyError, ValueError):
            return Unknown()


def given_options(declared: Iterable[Value], words: list[Value]) -> dict[str, Value]:
    options = [each for each in declared if isinstance(each, Declared)]
    by_flag = {flag: each for each in options for flag in each.flags if flag.startswith("-")}
    positional = [each for each in options if each not in by_flag.values()]
    given: dict[str, Value] = {}
    words = list(words)
    while words:
        if _is_flag(words[0]):
            flag, _, joined = (text_of(words.pop(0)) or "").partition("=")
            if option := by_flag.get(flag):
                given[option.name] = option.take([Const(joined)] if joined else words)
        elif positional:
            option = positional.pop(0)
            given[option.name] = option.take(words)
        else:
            del words[0]
    return given


def _is_flag(word: Value) -> bool:
    text = text_of(word) or ""
    return text.startswith("-") and not text[1:2].isdigit()
