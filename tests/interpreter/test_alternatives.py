"""One operation sees one option of a value, however often it reads it."""

from splitlint.domain.guards import ALWAYS
from splitlint.interpreter.paths import Alternatives, OperationCase, Path


def test_two_reads_agree_when_the_diagram_fills_up_between_them():
    path = Path()
    flag = path.diagram.ask("flag")
    value = Alternatives(path, [(flag, "first"), (~flag, "second")])
    path.case = OperationCase(ALWAYS, 0, taken={flag: 1})
    assert value.pick() == "second"

    while not path.diagram.is_full:
        assert path.diagram.ask(object()).agrees(flag)

    assert value.pick() == "second"
