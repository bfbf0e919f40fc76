import ast
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

from splitlint.sources import contents, search
from splitlint.sources.document import Document
from splitlint.sources.imports import imports_in
from splitlint.sources.inquiry import Indexes, Inquiry
from splitlint.sources.project import ProjectFiles

WORDS = SimpleNamespace(
    runners=frozenset({"dagster"}),
    triggers=frozenset({"fit"}),
    writers=frozenset({"to_csv", "save", "dump"}),
    readers=frozenset({"read_csv", "load"}),
)


@pytest.fixture(params=[0, 10_000], ids=["indexed", "scanned"])
def inquiry(request, monkeypatch):
    monkeypatch.setattr(search, "_PASSES_BEFORE_INDEXING", request.param)
    return Inquiry(Indexes(ProjectFiles()), lambda: WORDS)


@pytest.mark.parametrize(
    ("importer", "name", "level", "module"),
    [
        ("jobs/run.py", "near", 0, "jobs/near.py"),
        ("jobs/run.py", "top", 0, "top.py"),
        ("jobs/run.py", "pkg", 0, "src/pkg/__init__.py"),
        ("jobs/run.py", "src.pkg.a", 0, "src/pkg/a.py"),
        ("jobs/run.py", "pkg.space", 0, "src/pkg/space"),
        ("jobs/run.py", "pkg.space.b", 0, "src/pkg/space/b.py"),
        ("src/pkg/space/b.py", "a", 2, "src/pkg/a.py"),
        ("src/pkg/a.py", "", 1, "src/pkg/__init__.py"),
        ("src/pkg/a.py", "top", 1, None),
        ("src/pkg/a.py", "a", 99, None),
        ("jobs/run.py", "datasets", 0, None),
        ("jobs/run.py", "outside", 0, None),
        ("jobs/run.py", "sklearn.svm", 0, None),
    ],
)
def test_the_projects_own_modules(tmp_path, write, importer, name, level, module):
    for file in (
        *("pyproject.toml", "top.py", "near.py", "jobs/near.py", "jobs/top/x.py", "../outside.py"),
        *("src/pkg/__init__.py", "src/pkg/a.py", "src/pkg/space/b.py", "datasets/train.csv"),
    ):
        write(f"p/{file}", "")
    root = tmp_path / "p"
    assert ProjectFiles().find_module(name, root / importer, level) == (module and root / module)


def test_a_module_named_after_the_library_it_wraps_does_not_hide_it(write):
    wrapper = write("xgboost.py", "from xgboost import XGBRegressor")
    assert ProjectFiles().find_module("xgboost", write("train.py", "")) is None
    assert ProjectFiles().find_module("xgboost", write("train.py", ""), 1) == wrapper


def test_an_unsaved_buffer_stands_in_for_its_file(tmp_path):
    path = tmp_path / "new.py"
    files = ProjectFiles({path: Document.from_text(path, "x = 1\n")})
    assert files.find_module("new", tmp_path / "a.py") == path
    assert files.text(path) == "x = 1\n"


def test_the_text_search_misses_no_import():
    odd = "if a: import b.c as d, e; from .f import (g,  # (no)\n h as i)\nfrom\\\n . import\\\n j"
    library = sorted(Path(sysconfig.get_path("stdlib"), "asyncio").glob("*.py"))
    for text in [odd, "from.k import*", *(path.read_text(encoding="utf-8") for path in library)]:
        expected = set()
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                expected |= {(alias.name, 0) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module or ''}.{alias.name}" for alias in node.names)
                expected |= {(name.strip(".*"), node.level) for name in names}
        assert expected <= set(imports_in(text))


def test_modelling_code_is_found_through_cyclic_imports(write, inquiry):
    write("a.py", "import b")
    write("b.py", "import a\nfrom c import go")
    write("c.py", "def go(m): m.fit()")
    write("d.py", "import e\nprofit = fit = 1  # fit\n'fit'")
    write("e.py", "import d")
    driver = write("driver.py", "")
    assert inquiry.is_modelling(driver, "import d, a")
    assert not inquiry.is_modelling(driver, "import e")


def test_the_candidates_for_writing_a_file(write, inquiry):
    write("pyproject.toml", "")
    write("paths.py", "CLEAN: str = ROOT / 'clean.csv'\n")
    direct = write("a/direct.py", "df.to_csv(f'{out}/clean.csv')")
    indirect = write("indirect.py", "import paths\ndf.to_csv(paths.CLEAN)")
    write("saving.py", "def keep(df, name): df.to_csv(name)")
    helped = write("uses_helper.py", "from saving import keep\nkeep(df, 'clean.csv')")
    write("reads.py", "pd.read_csv('clean.csv').to_other()\nx.to_csv('unclean.csv')")
    write("remarks.py", "# df.to_csv('clean.csv')\n")
    array = write("array.py", "np.save('out/features', X)")
    pickled = write("pickled.py", "with open('table', 'wb') as f:\n    pickle.dump(X, f)")
    reader = write("train.py", "pd.read_csv('clean.csv').to_csv('clean.csv')")
    assert inquiry.writers_of(reader, "clean.csv") == [direct, indirect, helped]
    assert inquiry.writers_of(reader, "features.npy") == [array]
    assert inquiry.writers_of(reader, "table") == [pickled]
    assert inquiry.writers_of(reader, "raw.csv") == []


def test_without_a_marker_only_the_files_own_folder_is_searched(write, inquiry):
    sibling = write("prepare.py", "df.to_csv('clean.csv')")
    write("below/prepare.py", "df.to_csv('clean.csv')")
    assert inquiry.writers_of(write("train.py", ""), "clean.csv") == [sibling]


def test_callers_and_users_of_a_module(write, inquiry):
    helper = write("helper.py", "def used(): df.to_csv('t.csv')\ndef idle(): ...")
    caller = write("caller.py", "from helper import used")
    driver = write("driver.py", "import caller")
    reader = write("reader.py", "pd.read_csv('t.csv')\nidle()")
    assert inquiry.is_called_elsewhere(helper, "used")
    assert not inquiry.is_called_elsewhere(helper, "idle")
    assert inquiry.users_of(helper) == [caller, driver, reader]


@pytest.mark.parametrize(
    ("importer", "name", "level", "module"),
    [
        ("ours/a.py", "ours.b", 0, "ours/b.py"),
        ("ours/a.py", "other", 0, None),
        ("ours/a.py", "pandas", 0, None),
        ("pandas/a.py", "pandas.b", 0, None),
        ("pandas/a.py", "b", 1, "pandas/b.py"),
    ],
)
def test_installed_packages_are_libraries(tmp_path, importer, name, level, module):
    root = tmp_path / "site-packages"
    for package in ("ours", "other", "pandas"):
        (root / package).mkdir(parents=True)
        for file in ("__init__.py", "a.py", "b.py"):
            (root / package / file).touch()
    assert ProjectFiles().find_module(name, root / importer, level) == (module and root / module)


def test_searches_do_not_keep_reading_a_file_that_is_too_large_to_keep(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_KEPT_BYTES", 0)
    path = tmp_path / "prepare.py"
    path.write_text("table.to_csv('clean.csv')\n")
    files = ProjectFiles()
    assert files.lines_with(path, ".csv") == ["table.to_csv('clean.csv')"]
    assert not files.lines_with(path, ".npy")
    path.unlink()
    assert files.lines_with(path, ".csv") == ["table.to_csv('clean.csv')"]
    assert files.text(path) == "table.to_csv('clean.csv')\n"


@pytest.mark.parametrize(
    ("text", "writes"),
    [
        ("%time a.to_csv('clean.csv')", True),
        ("# %%\n# %time a.to_csv('clean.csv')", True),
        ("# Databricks notebook source\n# MAGIC %python\n# MAGIC a.to_csv('clean.csv')", True),
        (r"get_ipython().run_cell_magic('time', '', 'a.to_csv(\'clean.csv\')')", True),
        ("# a.to_csv('clean.csv')", False),
        ("!cp 'clean.csv' old\na.to_csv('other.csv')", False),
        ("%time a = read_csv('clean.csv')\na.to_csv('other.csv')", False),
    ],
)
def test_a_writer_counts_only_in_code_that_runs(tmp_path, write, inquiry, text, writes):
    write("prepare.py", f"{text}\n")
    found = inquiry.writers_of(tmp_path / "train.py", "clean.csv")
    assert found == ([tmp_path / "prepare.py"] if writes else [])


def test_a_file_name_may_be_empty(tmp_path, write, inquiry):
    write("prepare.py", "a.to_csv('clean.csv')\n")
    assert inquiry.writers_of(tmp_path / "train.py", "data (1)") == []
