"""Who uses a file, and what a change to a settings file renews."""

import pytest
from test_project import WORDS

from splitlint.sources.document import Document
from splitlint.sources.inquiry import Indexes, Inquiry
from splitlint.sources.project import ProjectFiles
from splitlint.syntax.parsed import parse
from splitlint.syntax.workspace import Trees, Workspace


@pytest.fixture(autouse=True)
def marker(write):
    write("p/pyproject.toml", "")


def inquiry():
    return Inquiry(Indexes(ProjectFiles()), lambda: WORDS)


@pytest.mark.parametrize(
    ("used", "code"),
    [
        ("conf/base.yaml", "yaml.safe_load(open('conf/base.yaml'))"),
        ("conf/model/ridge.yaml", "@hydra.main(config_path='../conf', config_name='config')"),
        ("queries/rows.sql", "(ROOT / 'queries' / f'{name}.sql').read_text()"),
        ("conf/ridge_best.json", "load(f'conf/{name}_best.json')"),
        ("conf/base.yaml", "[load(name) for name in os.listdir('conf')]"),
        ("rows.sql", "load('settings.json')"),
        ("my-steps.ipynb", "%run ./my-steps.ipynb"),
        ("steps.py", "%run -i steps"),
        ("steps.py", "get_ipython().run_line_magic('run', 'steps.py')"),
        ("steps.py", "# Databricks notebook source\n# MAGIC %run ./steps"),
    ],
)
def test_the_users_of_a_file(write, used, code):
    write("p/settings.json", '{"query": "rows.sql"}')
    write("p/other.py", "print('a')\n")
    users = [write("p/driver.py", "import user\n"), write("p/user.py", f"{code}\n")]
    assert inquiry().users_of(write(f"p/{used}", "")) == users


def test_a_table_that_is_named_in_settings_links_its_writer_and_reader(write):
    write("p/params.yaml", "paths:\n  features: data/clean.csv  # Made by the first step.\n")
    load = "cfg = load('params.yaml')\n"
    writer = write("p/prepare.py", f"{load}df.to_csv(cfg['paths']['features'])")
    reader = write("p/train.py", f"{load}pd.read_csv(cfg['paths']['features'])")
    assert inquiry().writers_of(reader, "clean.csv") == [writer]
    assert inquiry().users_of(writer) == [reader]


def test_only_the_users_of_a_paths_own_constant_are_its_readers(write):
    write("p/paths.py", "CLEAN = 'clean.csv'\nVERSION = '1.2.0'\nLOGS = 'logs'\n")
    writer = write("p/prepare.py", "import paths\ndf.to_csv(paths.CLEAN)\nprint(paths.VERSION)")
    reader = write("p/train.py", "import paths\npd.read_csv(paths.CLEAN)")
    write("p/other.py", "import paths\nprint(paths.LOGS, paths.VERSION)")
    assert inquiry().users_of(writer) == [reader]


def test_a_script_that_writes_the_same_file_is_no_user(write):
    write("p/b.py", "df.to_csv('submission.csv')")
    assert inquiry().users_of(write("p/a.py", "df.to_csv('submission.csv')")) == []


def test_what_the_interpreter_reads_is_remembered(write):
    script = write("p/jobs/train.py", "")
    base = write("p/conf/base.yaml", "\ufeffscale: true")
    write("p/conf/model/ridge.yaml", "")
    data, outside = write("p/conf/rows.csv", "1"), write("secret.yaml", "a: 1")

    def records():
        asked = inquiry()
        workspace = Workspace(parse(Document.read(script)), asked, Trees())
        assert workspace.find_file("conf/base.yaml", script) == base
        assert workspace.find_file("../secret.yaml", script) is None
        assert workspace.read_text(base).startswith("scale")
        assert workspace.read_text(data) is workspace.read_text(outside) is None
        names = workspace.list_folder(base.parent)
        assert (names[0], names[-1], "rows.csv" in names) == ("base.yaml", "model/", False)
        return asked.records

    for name in ("p/conf/base.yaml", "p/conf/new.yaml"):
        before = records()
        assert inquiry().confirms(before)
        write(name, "scale: false")
        assert not inquiry().confirms(before)
    before = records()
    base.unlink()
    assert not inquiry().confirms(before)


@pytest.mark.parametrize(
    ("used", "code"),
    [
        ("lib/deep/steps.py", "sys.path.append(os.path.join(ROOT, 'lib', 'deep'))\nimport steps"),
        ("models/forest.py", "name = 'forest'\nimportlib.import_module(f'models.{name}')"),
        ("steps/01_clean.py", "exec(open('steps/01_clean.py').read())"),
    ],
)
def test_code_that_a_string_names_has_its_users(write, used, code):
    user = write("p/user.py", f"{code}\n")
    assert inquiry().users_of(write(f"p/{used}", "")) == [user]


def test_the_steps_of_one_runner_use_each_other(write):
    first, second = (write(f"p/{name}.py", "from dagster import asset\n") for name in "ab")
    write("p/other.py", "# dagster\n")
    assert inquiry().users_of(first) == [second]


def test_the_scripts_of_dvc_stages_use_each_other_and_their_listing(write):
    scripts = [write(f"p/src/{name}.py", "") for name in ("prepare", "train")]
    write("p/src/other.py", "")
    stages = "stages:\n  a: {cmd: python src/prepare.py}\n  b: {cmd: python -m src.train}\n"
    assert inquiry().users_of(write("p/dvc.yaml", stages)) == scripts
    assert inquiry().users_of(scripts[0]) == scripts[1:]
