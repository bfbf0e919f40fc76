import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import PositionCodec

from splitlint.base.findings import Finding, Location
from splitlint.server.buffers import Buffer, BufferPart
from splitlint.server.positions import IndexedText
from splitlint.server.shifting import Shift, hunks_between

PATH = Path("train.py").absolute()
TEXTS = st.text("ab é😀\u2028\f\r\n", max_size=30)
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def moved(old, marked, new):
    """The text that a finding on `marked` covers after the change."""
    before, after = (
        Buffer(PATH, {None: BufferPart("u", 1, IndexedText(t), True)}) for t in (old, new)
    )
    start = old.index(marked)
    ends = (
        *IndexedText(old).line_and_column(start),
        *IndexedText(old).line_and_column(start + len(marked)),
    )
    finding = Finding("SPL101", "error", "high", "", Location(str(PATH), None, *ends), "", (), "")
    result = Shift(before, after).finding(finding)
    return result and new[slice(*IndexedText(new).span(result.location))]


def test_a_finding_keeps_to_its_code():
    old = "a = 1\nX = fit(X)\nb = 2\n"
    assert moved(old, "fit(X)", "new\na = 1\nX = fit(X)\nb = 2\nnew\n") == "fit(X)"
    assert moved(old, "fit(X)", "a = 1\nX = -fit(X)\nb = 2\n") == "fit(X)"
    assert moved(old, "fit(X)", "a = 1\nX = fit(X).T\nb = 2\n") == "fit(X)"
    assert moved(old, "fit(X)", "a = 1\nX = fit(X,\n y)\nb = 2\n") == "fit(X,\n y)"
    assert moved(old, "fit(X)", "a = 1\nX = fit(X\nb = 2\n") == "fit(X"
    assert moved(old, "fit(X)", "a = 1\nb = 2\n") is None


@SEEDED
@given(TEXTS, TEXTS)
def test_hunks_turn_the_old_text_into_the_new(old, new):
    text = old
    for hunk in reversed(hunks_between(IndexedText(old), IndexedText(new))):
        text = text[: hunk.start] + new[hunk.new_start : hunk.new_end] + text[hunk.end :]
    assert text == new


@SEEDED
@given(TEXTS, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_positions_agree_with_the_codecs(source, encoding):
    text, codec = IndexedText(source), PositionCodec(encoding)
    name, width = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}.get(
        encoding, ("utf-32-le", 4)
    )
    for offset in range(len(source) + 1):
        if source[max(offset - 1, 0) : offset + 1] != "\r\n" or not offset:
            *above, before = re.split("\r\n|\r|\n", source[:offset])
            position = types.Position(len(above), len(before.encode(name)) // width)
            assert text.client_range(offset, offset, codec).start == position
            assert text.client_offset(position, codec) == offset
