"""Workers and the cache change how long a run takes, and nothing else."""

import os
import random
import subprocess
import sys

import pytest
from programs import CALLER, CLEAN, CLEAN_HELPER, FIT, HELPER, LEAKY, WRITER

from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.engine.run import check_files
from splitlint.engine.schedule import Schedule, schedule
from splitlint.sources.document import Document
from splitlint.sources.project import ProjectFiles
from splitlint.syntax import workspace
from splitlint.syntax.workspace import Trees


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SPLITLINT_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def analysed(monkeypatch):
    """The names of the files that were checked afresh."""
    names = []
    check = Checker.check

    def counting(self, document, *rest):
        names.append(document.path.name)
        return check(self, document, *rest)

    monkeypatch.setattr(Checker, "check", counting)
    return names


def run(*files, jobs=1, use_cache=True, **settings):
    result = check_files(files, lambda _: Settings(**settings), jobs=jobs, use_cache=use_cache)
    assert result.internal_errors == []
    return result


def codes(*files, **options):
    return [finding.code for finding in run(*files, **options).findings]


def test_the_result_is_the_same_however_it_is_reached(write):
    texts = {
        "helper": HELPER,
        "a": CALLER,
        "b": CALLER,
        "c": LEAKY,
        "d": "a = 1",
        "e": "model.fit(",
    }
    files = [write(f"{name}.py", text) for name, text in texts.items()]
    expected = run(*files, use_cache=False)
    assert [finding.code for finding in expected.findings] == ["SPL101", "SPL001", "SPL101"]
    assert run(*reversed(files), jobs=3, use_cache=False) == expected
    assert run(*files, jobs=2) == run(*files) == expected


def test_a_leak_in_a_shared_helper_is_one_finding_with_all_its_evaluations(write):
    helper = write("helper.py", HELPER)
    callers = [write(name, CALLER) for name in ("a.py", "b.py")]
    (finding,) = run(helper, *callers).findings
    assert finding.location.path == str(helper)
    spoiled = [item.location.path for item in finding.related if item.role == "evaluate"]
    assert spoiled == list(map(str, callers))


def test_a_helpers_own_settings_apply_to_findings_in_it(write):
    helper = write("helper.py", HELPER)

    def settings_for(path):
        return Settings(rules=frozenset()) if path == helper else Settings()

    assert check_files([write("a.py", CALLER)], settings_for).findings == []


def test_a_driver_that_only_imports_is_analysed(write):
    write("helper.py", HELPER)
    write("steps.py", "def main():\n" + "".join(f"    {line}\n" for line in CALLER.splitlines()))
    assert codes(write("driver.py", "import steps\nsteps.main()\n")) == ["SPL101"]


def test_only_a_change_of_content_or_settings_misses_the_cache(write, analysed):
    path = write("a.py", LEAKY)
    assert codes(path) == ["SPL101"]
    write("a.py", LEAKY)
    write("unrelated.py", "a = 1")
    assert (codes(path), len(analysed)) == (["SPL101"], 1)
    assert codes(path, rules=frozenset()) == []
    assert codes(write("a.py", CLEAN)) == []


def test_an_imported_module_that_appears_changes_or_goes(write):
    path = write("a.py", CALLER)
    assert codes(path) == []
    helper = write("helper.py", HELPER)
    assert codes(path) == ["SPL101"]
    write("helper.py", CLEAN_HELPER)
    assert codes(path) == []
    write("helper.py", HELPER)
    assert codes(path) == ["SPL101"]
    helper.unlink()
    assert codes(path) == []


def test_kept_trees_follow_edits(tmp_path):
    trees = Trees(incremental=True)
    helper = tmp_path / "helper.py"

    def check(helper_text, *cells):
        files = ProjectFiles({helper: Document.from_text(helper, helper_text)})
        document = Document.from_cells(tmp_path / "n.ipynb", cells)
        report = Checker(files, trees).check(document, Settings())
        assert report.findings == Checker(files).check(document, Settings()).findings
        return report

    first = check(HELPER, CALLER)
    twice = check(HELPER, f"# Moved down.\n{CALLER}", CALLER)
    count = len(first.file.body)
    assert twice.file.body[0] is first.file.body[0] is not twice.file.body[count]
    assert twice.findings and not check(CLEAN_HELPER, CALLER).findings


def test_a_module_that_starts_to_model(write):
    driver = write("driver.py", "from middle import model\nprint(model)")
    write("middle.py", "from steps import model")
    write("steps.py", "a = 1")
    assert codes(driver) == []
    write("steps.py", LEAKY)
    assert codes(driver) == ["SPL101"]


def test_no_writer_is_run_once_writers_have_cost_too_much(write):
    work = f"for name in {[f'c{n}' for n in range(50)]}:\n    print({'name, ' * 200})\n" * 4
    write("prepare.py", WRITER)
    write("costly.py", f"import pandas as pd\n{work}pd.read_csv('in.csv').to_csv('other.csv')\n")
    other = "import pandas as pd\npd.read_csv('other.csv')\n"
    assert codes(write("own_work.py", work + CLEAN + other)) == ["SPL101"]
    assert codes(write("too_late.py", other + CLEAN)) == []


def test_a_writer_that_appears_or_changes(write):
    path = write("a.py", CLEAN)
    assert codes(path) == []
    write("prepare.py", WRITER)
    assert codes(path) == ["SPL101"]
    write("prepare.py", WRITER.replace("StandardScaler().fit_transform", "abs"))
    assert codes(path) == []


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"101", b"102")]
)
def test_a_damaged_entry_is_ignored(write, cache, damage):
    expected = run(path := write("a.py", LEAKY))
    entries = list(cache.rglob("*.entry"))
    assert len(entries) == 2  # The file's, and the one that names this build.
    for entry in entries:
        entry.write_bytes(damage(entry.read_bytes()))
        assert run(path) == expected


def test_an_entry_that_shrinks_is_still_used(write, analysed):
    assert codes(write("a.py", LEAKY)) == ["SPL101"]
    assert codes(path := write("a.py", CLEAN)) == codes(path) == []
    assert analysed == ["a.py", "a.py"]


def test_a_changed_model_ends_the_cache_and_a_touched_one_does_not(write, analysed, monkeypatch):
    path, model = write("a.py", LEAKY), write("knowledge/model.toml", "a = 1")
    monkeypatch.setattr("splitlint.engine.cache.KNOWLEDGE", model.parent)
    counts = []
    for second, text in enumerate(["a = 1", "a = 1", "a = 2"]):
        model.write_text(text)
        os.utime(model, (second, second))
        run(path)
        counts.append(len(analysed))
    assert counts == [1, 1, 2]


def test_a_cache_that_cannot_be_written_is_no_error(write, monkeypatch):
    monkeypatch.setenv("SPLITLINT_CACHE_DIR", str(write("a file", "") / "below"))
    assert codes(write("a.py", LEAKY)) == ["SPL101"]


def test_runs_can_share_the_cache_at_once(tmp_path, write):
    for number in range(6):
        write(f"a{number}.py", LEAKY)
    command = [sys.executable, "-m", "splitlint", "check", "--output-format=concise"]
    runs = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(3)]
    (output,) = {process.communicate(timeout=120)[0] for process in runs}
    assert output.count(b"SPL101") == 6


def test_libcst_is_not_imported_for_cached_or_irrelevant_files(write, splitlint):
    def imports_libcst():
        imported = splitlint("check", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "splitlint.engine.run" in imported
        return "libcst" in imported

    write("tool.py", "import os, other\nprofit = 1  # splitlint: ignore[SPL999]\n")
    write("other.py", "a = 1")
    assert not imports_libcst()
    write("a.py", LEAKY)
    assert [imports_libcst(), imports_libcst()] == [True, False]


@pytest.fixture
def project(write):
    """Two helpers with their callers, and a script that reads what another writes."""
    texts = {
        "prepare": WRITER.replace("houses", "flats"),
        "reader": CLEAN.replace("houses", "flats"),
    }
    for name in ("first", "second"):
        texts[name] = HELPER
        texts |= {f"{n}_{name}": CALLER.replace("helper", name) for n in "ab"}
    return [write(f"{name}.py", text) for name, text in texts.items()]


def test_findings_depend_neither_on_the_order_of_files_nor_on_what_is_kept(project, monkeypatch):
    expected = run(*project, use_cache=False)
    assert len(expected.findings) == 3
    for seed in range(4):
        random.Random(seed).shuffle(project)
        plan = Schedule([list(project)], set(project[: 3 * seed]))
        monkeypatch.setattr("splitlint.engine.run.schedule", lambda *_, plan=plan: plan)
        assert run(*project, use_cache=False, jobs=1 + seed % 2) == expected
    monkeypatch.setattr(workspace, "_KEPT_CHARACTERS", 0)
    assert run(*project, use_cache=False) == expected


def test_a_module_is_parsed_once_however_many_files_import_it(project, monkeypatch):
    parsed = []
    parse = workspace.parse
    monkeypatch.setattr(workspace, "parse", lambda d, *r: parsed.append(d.path) or parse(d, *r))
    run(*project[2:], use_cache=False)
    assert sorted(parsed) == sorted(project[2:])


def test_files_with_the_same_imports_are_grouped(project):
    groups = schedule(project, ProjectFiles()).groups
    assert {"a_first.py", "b_first.py", "first.py"} in [{p.name for p in g} for g in groups]


def test_a_result_without_fixes_does_not_serve_a_run_that_shows_them(write, analysed):
    def fix(**options):
        result = check_files([path], lambda _: Settings(), use_cache=True, **options)
        return result.findings[0].fix

    path = write(
        "a.py", LEAKY.replace(FIT, "scaler = StandardScaler()\nX = scaler.fit_transform(table)")
    )
    assert fix(plans_fixes=False) is None
    assert fix() is not None
    assert (fix(plans_fixes=False), len(analysed)) == (None, 2)
