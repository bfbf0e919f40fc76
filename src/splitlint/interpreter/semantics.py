"""What the interpreter asks when an operation involves more than plain Python."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import AbstractContextManager
from typing import Protocol

import libcst as cst

from splitlint.domain.loop_counters import Loop
from splitlint.domain.sites import Site
from splitlint.interpreter.objects import Call, Instance
from splitlint.interpreter.values import Value


class Semantics(Protocol):
    def call(self, callee: Value, call: Call) -> Value: ...

    def call_method(self, receiver: Value, name: str, call: Call) -> Value: ...

    def attribute(self, owner: Value, name: str, site: Site) -> Value: ...

    def entry_changed(self, owner: Value) -> None: ...

    def set_attribute(self, owner: Value, name: str, value: Value, site: Site) -> None: ...

    def item(self, owner: Value, key: Value, site: Site) -> Value: ...

    def set_item(self, owner: Value, key: Value, value: Value | None, site: Site) -> None:
        """A value of None deletes the item."""

    def operate(self, operator: str, operands: list[Value], site: Site) -> Value:
        """Arithmetic, comparison or negation; `operator` is LibCST's class name for it."""

    def element(self, iterable: Value, loop: Loop) -> Value:
        """What `iterable` gives at this turn of the loop."""

    def known_items(self, iterable: Value) -> list[Value] | None:
        """Every item, for something that is best walked one item at a time."""

    def unpack(self, value: Value, count: int, site: Site) -> list[Value]: ...

    def collect(self, items: Value, iterable: Value, site: Site) -> Value:
        """The value of a comprehension over `iterable` that gave `items`."""

    def pick_names(self, loop: cst.CSTNode, iterable: Value) -> Value | None:
        """Runs a loop or comprehension if it only sorts column names into lists."""

    def kept_if(self, value: Value, conditions: list[tuple[Value, bool]], site: Site) -> Value:
        """`value` as it is put in a list only where the conditions came out so."""

    def gathered(self, value: Value, loops: list[Loop], site: Site) -> Value:
        """`value` as it is put in a list at each turn of these nested loops."""

    def name(self, value: Value, name: str) -> Value:
        """The program binds `value` to this name, which then holds what this returns."""

    def export(self, value: Value, name: str, outlet: Hashable, site: Site) -> None:
        """`value` goes to code that we do not see, with the others of its outlet."""

    def act_on(self, condition: Value, site: Site, *, ends_loop: bool = False) -> None:
        """The program does more than print, depending on `condition`."""

    def deferring(self) -> AbstractContextManager[None]:
        """Around an entry point. The steps that it declares for a runner are run at its end."""

    def decorate(self, decorator: Value, call: Call) -> Value | None:
        """What a library's decorator makes of a function, or None where that stays as it is."""

    def command_line(self) -> list[Value] | None:
        """The arguments that the project runs the main script with, if it says."""

    def adopt(self, instance: Instance) -> bool:
        """Gives a new instance the meaning of its library base. False to skip `__init__`."""

    def call_instance(self, instance: Instance, name: str, call: Call) -> Value | None:
        """The result of a method that the project defines, or None to follow its code."""

    def is_known(self, qualified: str) -> bool: ...

    def is_library(self, module: str) -> bool: ...

    def customary_library(self, name: str) -> str | None:
        """The library that this name stands for, where the program never binds it."""
