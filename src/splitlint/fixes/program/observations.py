"""What the interpreter makes of each expression: its table, or the library's call that it is.

A check keeps no tables. The program is interpreted again, the first time that a fix asks for one.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

import libcst as cst

from splitlint.analysis.run import Analyser, Analysis
from splitlint.domain.doubts import Doubt, Reason
from splitlint.domain.facts import of_type
from splitlint.domain.table import Data
from splitlint.fixes.program.def_use import Outline
from splitlint.interpreter.entry_points import Interpreter
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Seq, Table, Unknown, Value, each_value
from splitlint.libraries.context import Invocation, LibraryCall
from splitlint.libraries.dispatch.library_semantics import Meaning
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import CallModel
from splitlint.syntax.parsed import ParsedFile
from splitlint.syntax.workspace import Workspace

# The analysis need not know that `np.where(column, 1, 0)` is an array, and an edit must.
_MAY_BE_ARRAY = Doubt(Reason.UNKNOWN_CALL, None)
_KEEP_TYPE = (Role.READ, Role.FRAME, Role.SPLIT, Role.JOIN, Role.TIMESTAMP)


class Observations:
    """An expression that runs several times, or on several paths, has an answer for each."""

    def __init__(self, entry: ParsedFile, analysis: Analysis, analyser: Analyser) -> None:
        self._entry, self._analysis, self._analyser = entry, analysis, analyser

    @cached_property
    def _recordings(self) -> list[_Recorder]:
        recorder = _Recorder(self._analysis.study.workspace)
        runs = self._analyser.interpret(self._entry, recorder, _RecordedMeaning)
        recorder.close()
        return [each.machine for each in runs if isinstance(each.machine, _Recorder)]

    def tables(self, node: cst.CSTNode) -> list[Data]:
        """Empty unless it is a table each time."""
        values = [each for run in self._recordings for each in run.values.get(node, ())]
        tables = [each for each in values if each is not None]
        return tables if len(tables) == len(values) else []

    def subjects(self, call: LibraryCall) -> list[Data]:
        """The tables that it acts on."""
        return [each for run in self._recordings for each in run.subjects.get(call.node, ())]

    def is_pandas(self, node: cst.CSTNode) -> bool:
        """Whether it surely is, as some column has been through nothing that may give an array."""

        def is_sure(table: Data) -> bool:
            columns = [*table.columns.values(), *filter(None, [table.rest])]
            return (
                table.form in ("frame", "series")
                and not any(source.doubts for source in table.rows.sources)
                and any(not of_type(Doubt, each) for each in columns)
            )

        return bool(tables := self.tables(node)) and all(map(is_sure, tables))

    def call(self, node: object) -> LibraryCall | None:
        """None unless it always calls the same."""
        if not isinstance(node, cst.Call):
            return None
        runs = self._analysis.runs
        calls = [each for run in runs for each in run.library_calls.get(node, {}).values()]
        return calls[0] if len({each.name for each in calls}) == 1 else None

    def role(self, node: object) -> Role | None:
        call = self.call(node)
        return call.model.role if call else None

    def calls(self, *roles: Role) -> list[LibraryCall]:
        by_node = (calls for run in self._analysis.runs for calls in run.library_calls.values())
        return [each for calls in by_node for each in calls.values() if each.model.role in roles]


class Observed(Outline):
    """A file's statements, with what the interpreter makes of them."""

    def __init__(self, file: ParsedFile, seen: Observations) -> None:
        super().__init__(file.body)
        self.seen = seen


class _Recorder(Interpreter):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.values: dict[cst.CSTNode, list[Data | None]] = defaultdict(list)
        self.subjects: dict[cst.CSTNode, list[Data]] = defaultdict(list)

    def evaluate(self, node: cst.BaseExpression) -> Value:
        value = super().evaluate(node)
        if isinstance(node, cst.BaseComp) and isinstance(value, Table):
            value = _marked(value)
        self.values[node] += _contents(value)
        return value


class _RecordedMeaning(Meaning):
    def invoke(
        self, model: CallModel, name: str, call: Call, receiver: Value | None = None
    ) -> Value | None:
        machine = self.context.machine
        if isinstance(machine, _Recorder):
            subject = Invocation(self.context, model, name, call, receiver).subject
            machine.subjects[call.site.node] += filter(None, _contents(subject))
        result = super().invoke(model, name, call, receiver)
        is_function = not model.of and model.role not in _KEEP_TYPE
        may_convert = is_function or model.role in (Role.FIT, Role.TRANSFORM, Role.PREDICT)
        return _marked(result) if result and may_convert else result


def _marked(value: Value) -> Value:
    if isinstance(value, Seq) and not value.alternatives:
        items = [_marked(each) for each in value.content.values]
        return value if items == [*value.content.values] else Seq(items, "tuple")
    if isinstance(value, Table) and value.content.form in ("frame", "series"):
        return Table(value.content.influenced(frozenset({_MAY_BE_ARRAY})))
    return value


def _contents(value: Value) -> list[Data | None]:
    """Picks none of the alternatives, which would make the interpreter run more cases."""
    found: list[Data | None] = []
    for each in each_value(value):
        while isinstance(each, Unknown) and each.became:
            each = each.became
        if not isinstance(each, Table):
            found.append(None)
        elif each.alternatives:
            found += (data for _, data in each.alternatives.options)
        else:
            found.append(each.content)
    return found
