import json
import os
from pathlib import Path

import nbformat
import pytest

from splitlint.base.findings import Edit
from splitlint.sources import limits
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError
from splitlint.sources.writing import FileChangedError, write_atomically

SCRIPT, NOTEBOOK = Path("s.py"), Path("n.ipynb")


def replacing(document, old, new):
    start = document.text.index(old)
    return Edit(document.locate(start, start + len(old)), new)


def notebook(*sources):
    cells = [nbformat.v4.new_markdown_cell("# é"), *map(nbformat.v4.new_code_cell, sources)]
    return nbformat.v4.new_notebook(cells=cells)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "encoding"), [("", "utf-8"), ("", "utf-8-sig"), ("# é coding: latin-1\n", "latin-1")]
)
def test_an_edit_keeps_encoding_and_line_ends(header, encoding, newline):
    def saved(text):
        return (header + text).replace("\n", newline).encode(encoding)

    document = Document.from_bytes(SCRIPT, saved("é = 1\n\fé = old\nz = 3"))
    edit = replacing(document, "old", "new\nmore")
    assert edit.location[2:] == (2 + bool(header), 6, 2 + bool(header), 9)
    assert document.apply([edit]) == saved("é = 1\n\fé = new\nmore\nz = 3")


def test_a_span_that_ends_with_its_newline_removes_the_line():
    document = Document.from_text(SCRIPT, "a\r\nb\r\nc\r\n")
    assert document.apply([replacing(document, "b\n", "")]) == b"a\r\nc\r\n"


def test_equal_edits_merge_and_overlapping_ones_are_refused():
    document = Document.from_text(SCRIPT, "abc\n")
    assert document.apply([replacing(document, "ab", "x")] * 2) == b"xc\n"
    with pytest.raises(ValueError, match="overlap"):
        document.apply([replacing(document, "ab", "x"), replacing(document, "bc", "y")])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edited_notebook_is_what_jupyter_would_have_saved(newline):
    content = notebook("a = 'é'\nb = old", "c = 3")
    document = Document.from_text(NOTEBOOK, nbformat.writes(content).replace("\n", newline))
    edits = [replacing(document, "old", '"é"\nd = 4'), replacing(document, "3", "5\ne")]
    content.cells[1].source, content.cells[2].source = "a = 'é'\nb = \"é\"\nd = 4", "c = 5\ne"
    assert document.apply(edits) == nbformat.writes(content).replace("\n", newline).encode()


@pytest.mark.parametrize("indent", [None, 4])
def test_a_source_that_is_one_string_stays_one(indent):
    text = json.dumps(notebook("a = 'é'\nb = old"), indent=indent)
    document = Document.from_text(NOTEBOOK, text)
    assert (
        document.apply([replacing(document, "old", "new")]) == text.replace("old", "new").encode()
    )


@pytest.mark.parametrize("version", [3, 4])
def test_each_line_of_a_cell_maps_to_its_json_line(version):
    text = nbformat.writes(notebook("one\ntwo", "%%time\n\nthree"), version)
    document = Document.from_text(NOTEBOOK, text)
    for word, cell, line in [("one", 2, 1), ("two", 2, 2), ("three", 3, 3)]:
        assert replacing(document, word, "").location[1:3] == (cell, line)
        assert f'"{word}' in text.split("\n")[document.json_line(cell, line) - 1]


@pytest.mark.parametrize(
    ("metadata", "is_python"),
    [
        ({}, True),
        ({"kernelspec": {"language": "R"}}, False),
        ({"kernelspec": {"name": "ir"}}, False),
        ({"language_info": {"name": "julia"}}, False),
        ({"language_info": {"name": "python"}, "kernelspec": {"language": "R"}}, True),
    ],
)
def test_the_language_of_a_notebook(metadata, is_python):
    document = Document.from_text(NOTEBOOK, json.dumps({**notebook("x"), "metadata": metadata}))
    assert (document.is_python, document.text) == (is_python, "x\n" * is_python)


def test_in_databricks_a_language_magic_holds_for_its_whole_cell():
    content = notebook("%sql select *\nfrom a", "x")
    content.metadata["application/vnd.databricks.v1+notebook"] = {"language": "python"}
    assert Document.from_text(NOTEBOOK, json.dumps(content)).text == "x\n"


def test_a_cell_may_name_another_language():
    content = notebook("select 1", "x")
    content.cells[1].metadata = {"vscode": {"languageId": "sql"}}
    assert Document.from_text(NOTEBOOK, json.dumps(content)).text == "x\n"


@pytest.mark.parametrize(
    ("path", "data", "cause", "line"),
    [
        (SCRIPT, b"a\nb = '\xe9'\n", "not valid UTF-8", 2),
        (SCRIPT, "a".encode("utf-16"), "not valid UTF-8", 1),
        (SCRIPT, "a".encode("utf-16-le"), "it is UTF-16", 1),
        (NOTEBOOK, b"version https://git-lfs.github.com/spec/v1\noid sha256:", "git lfs pull", 1),
        (SCRIPT, b"# coding: klingon\n", "unknown encoding: klingon", 1),
        (SCRIPT, b"# coding: hex\n", "coding line", 1),
        (NOTEBOOK, b'{\n"cells": [\n{"cell_', "not valid JSON", 3),
        (NOTEBOOK, b"[]", "no list of notebook cells", 1),
        (NOTEBOOK, b'{"cells": [3]}', "cell 1 has no `cell_type`", 1),
        (NOTEBOOK, b'{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1 has no text", 1),
        pytest.param(NOTEBOOK, b"[" * 10**6, "cannot be read", 1, id="deep"),
    ],
)
def test_unreadable_content_names_its_cause(path, data, cause, line):
    with pytest.raises(UnreadableError, match=cause) as raised:
        Document.from_bytes(path, data)
    assert raised.value.line == line


@pytest.mark.skipif(os.name == "nt", reason="makes a named pipe")
def test_a_huge_file_and_a_pipe_are_refused_without_being_read(tmp_path, write):
    os.truncate(huge := write("huge.py", ""), limits.FILE_BYTES + 1)
    os.mkfifo(pipe := tmp_path / "pipe.py")
    for path, cause in [(huge, "larger than 200 MB"), (pipe, "not a regular file")]:
        with pytest.raises(UnreadableError, match=cause):
            Document.read(path)


@pytest.mark.skipif(os.name == "nt", reason="sets POSIX permissions")
def test_writing_keeps_permissions_and_links(tmp_path, write):
    (target := write("real.py", "old")).chmod(0o751)
    (link := tmp_path / "link.py").symlink_to(target)
    write_atomically(link, b"new", expected=b"old")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o751)


def test_writing_leaves_a_changed_file_alone(tmp_path, write):
    path = write("a.py", "changed")
    with pytest.raises(FileChangedError):
        write_atomically(path, b"new", expected=b"old")
    assert path.read_bytes() == b"changed"
    assert list(tmp_path.iterdir()) == [path]
