from pathlib import Path

import pytest

from splitlint.sources.document import Document


def cell(source):
    return Document.from_cells(Path("n.ipynb"), [source])


def script(source):
    return Document.from_text(Path("s.py"), source)


def statements(document):
    return [line for line in document.text.split("\n") if line and not line.startswith("#")]


@pytest.mark.parametrize(
    ("source", "python"),
    [
        ("%matplotlib inline", ["pass"]),
        ("!echo it's (open\nx = 1", ["pass", "x = 1"]),
        ("if a:\n    !ls \\\n -l\nb", ["if a:", "    pass", "b"]),
        ("df?\n??df.head\nnp.*load*?", ["pass"] * 3),
        ("files = !ls", ["files = get_ipython()"]),
        ("d['a'] = %env HOME", ["d['a'] = get_ipython()"]),
        ("%time m.fit(X,\n  y)", ["m.fit(X,", "  y)"]),
        ("a, b = %time f()", ["a, b = f()"]),
        ("%prun -l 5 -q f()", ["f()"]),
        ("%time for a in b: f(a)", ["for a in b: f(a)"]),
        ("%time\nx = 1", ["pass", "x = 1"]),
        ("%timeit m.fit(X)", ["pass"]),
        ("plt.show()\n; # it's quiet\n,print a b\n/print a", ["plt.show()", *["pass"] * 3]),
        ("\n%%time\nx = 1", ["x = 1"]),
        ("%%capture out\n%%time\nx = 1", ["x = 1"]),
        ("%%bash\necho 'a", []),
        ("%%timeit\nx = 1", []),
        ("pip install pandas\ncd ..\ncd /content\ncd/My Drive", ["pass"] * 4),
        ("  a = 1\n  if a:\n      b", ["a = 1", "if a:", "    b"]),
        ("uv pip install a\npylab inline\nconfig A.b = 1\nload a.py", ["pass"] * 4),
        ("whos DataFrame\nrmdir a\ntimeit f()\nls *.py", ["pass"] * 4),
        ("time a = f(b)", ["a = f(b)"]),
        (
            "x: int = %time f()\ny: list[str] = !ls",
            ["x: int = f()", "y: list[str] = get_ipython()"],
        ),
        ("In [1]: f(a,\n   ...:   b)\n\nIn [2]: %time c", ["f(a,", "  b)", "c"]),
        ("%sql\nselect * from a", []),
        ("%md # It's a title\nand text", []),
        ("%scala\nval a = 1", []),
        ("%sql select 1\nx = 1", ["pass", "x = 1"]),
        ("%python\nx = 1", ["pass", "x = 1"]),
        ("%%pyspark\nx = 1", ["x = 1"]),
        (">>> if a:\n...     b", ["if a:", "    b"]),
    ],
)
def test_a_cell_becomes_the_python_that_it_runs(source, python):
    assert statements(cell(source)) == python


@pytest.mark.parametrize(
    "source",
    [
        "x = (a\n% b\n!= c)\n",
        "x = a \\\n% b\n",
        "x = (a\n/ b\n, c)\n",
        's = """\n%time x\n!ls\n"""\n',
        "x = 'a=%d' % b\n",
        "f('a=%d' % b)\n",
        "print('why?')  # why?\n",
        "x = y  # a = !b\n",
        "time = 1\ntime (a)\nconfig [a]\nload , b = c\nsave *= 2\ntime .a\n",
        "run = 1\nls if a else b\ncat -= 1\ncd /= 2\nenv = a != b\n",
    ],
)
def test_python_that_looks_like_a_magic_is_left_alone(source):
    assert cell(source).text == source
    assert script(source).text == source


@pytest.mark.parametrize(
    "source",
    [
        "%time m.fit(X)\n",
        "# %%\n# %time m.fit(X)\n",
        "# %%\n%%bash\necho (\n# %%\nm.fit(X)\n",
        "get_ipython().run_line_magic('time', 'm.fit(X)')\n",
        "get_ipython().magic(u'time m.fit(X)')\n",
        "get_ipython().run_cell_magic('time', '', '# it\\'s slow\\nm.fit(X)\\n')\n",
        "# Databricks notebook source\n# MAGIC %python\n# MAGIC m.fit(X)\n",
        "# Databricks notebook source\n# MAGIC %sql\n# MAGIC a\n# COMMAND ----------\nm.fit(X)\n",
    ],
)
def test_code_inside_a_magic_is_kept_and_located(source):
    document = script(source)
    assert statements(document) == ["m.fit(X)"]
    start = document.text.index("m.fit(X)")
    place = document.locate(start, start + len("m.fit(X)"))
    assert document.line(None, place.line)[place.column - 1 : place.end_column - 1] == "m.fit(X)"


def test_a_commented_magic_in_a_plain_script_is_a_comment():
    assert statements(script("# %time m.fit(X)\n")) == []


def test_rewritten_lines_are_not_verbatim():
    document = cell("a = 1\n%time b = 2\nc = 3")
    verbatim = [document.is_verbatim(start := document.text.index(n), start + 1) for n in "abc"]
    assert verbatim == [True, False, True]
