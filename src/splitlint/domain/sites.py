"""Places in a program, with the calls that led to them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

if TYPE_CHECKING:
    from splitlint.syntax.parsed import ParsedFile


class Site(NamedTuple):
    file: ParsedFile
    node: cst.CSTNode
    caller: Site | None = None

    def callers(self) -> list[Site]:
        """The calls that led here, outermost first."""
        return [*self.caller.callers(), self.caller] if self.caller else []

    def code(self) -> str:
        node = self.node
        return self.file.code(
            node.with_changes(lpar=(), rpar=()) if isinstance(node, cst.Call) else node
        )

    def subject(self) -> str:
        """What the user calls the object at work here: `scaler` in `scaler.fit(X)`."""
        function = getattr(self.node, "func", self.node)
        receiver = function.value if isinstance(function, cst.Attribute) else function
        # `model.set_params(alpha=1).fit(X)` is at work on `model`.
        while isinstance(setter := getattr(receiver, "func", None), cst.Attribute):
            if not setter.attr.value.startswith("set_"):
                break
            receiver = setter.value
        subject = self.file.code(getattr(receiver, "func", receiver))
        # An object that calls its own method is named where it is itself called.
        return self.caller.subject() if subject == "self" and self.caller else subject
