"""What is on show between keystrokes, without the session's timers."""

import gc

import pytest
from editing import CLEAN, LEAKY, SPLIT, codes

from splitlint.engine.core import Checker
from splitlint.server.analyst import Analyst
from splitlint.server.board import Board, Moment
from splitlint.server.buffers import Buffer, BufferPart
from splitlint.server.positions import IndexedText
from splitlint.syntax.workspace import Trees


@pytest.fixture
def check(tmp_path):
    """`check(text, moment)` gives the codes on show after the buffer has become `text`."""
    path, board, analyst = tmp_path / "train.py", Board(), Analyst(Trees(incremental=True))
    buffers = {}

    def run(text, moment=Moment.TYPING):
        buffer = Buffer(
            path, {None: BufferPart(path.as_uri(), 1, IndexedText(text), is_python=True)}
        )
        board.follow(buffers.get(path, buffer), buffer)
        buffers[path] = buffer
        board.accept(path, analyst.check(path, buffers), moment)
        return codes(board.shown_in(path))

    return run


@pytest.mark.parametrize("typed", ["X = pd.DataFrame(X)", "# splitlint: ignore[SPL2] -- why"])
def test_no_keystroke_of_a_line_changes_what_is_shown(check, typed):
    check(LEAKY)
    for length in range(len(typed) + 1):
        assert check(LEAKY.replace(SPLIT, f"{typed[:length]}\n{SPLIT}")) == ["SPL101"]


def test_a_pause_drops_what_is_gone_and_adds_complaints_about_comments(check):
    check(LEAKY)
    edited = LEAKY.replace(SPLIT, f"X = table  # splitlint: ignor\n{SPLIT}")
    assert check(edited) == ["SPL101"]
    assert check(edited, Moment.QUIET) == ["SPL002"]


def test_a_file_that_opens_broken_stays_marked_until_it_parses(check):
    assert check(f"{LEAKY}print(", Moment.QUIET) == ["SPL001"]
    assert check(f"{LEAKY}print(1", Moment.QUIET) == ["SPL001"]
    assert check(f"{LEAKY}print(1)", Moment.QUIET) == ["SPL101"]


def test_a_panic_in_the_analyser_is_a_finding(check, monkeypatch):
    def panic(*_):
        raise BaseException("out of bounds")  # As LibCST's parser does.

    with monkeypatch.context() as patch:
        patch.setattr(Checker, "check", panic)
        assert check(CLEAN, Moment.QUIET) == ["SPL001"]
    assert check(CLEAN, Moment.QUIET) == []


def test_edits_leave_no_objects_behind(check):
    def objects_after(edits):
        for number in edits:
            assert check(f"size_{number} = {number}\n{LEAKY}") == ["SPL101"]
        gc.collect()
        return len(gc.get_objects())

    before = objects_after(range(5))
    assert objects_after(range(5, 105)) - before < 100
