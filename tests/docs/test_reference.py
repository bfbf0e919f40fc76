"""The manual's tables list what the code holds."""

import re
from pathlib import Path

import click
import pytest
import yaml

from splitlint.cli.main import cli
from splitlint.config.tables import KEYS, OUTPUT_FORMATS
from splitlint.config.task import TASK_KEYS
from splitlint.sources import limits

ROOT = Path(__file__).parents[2]


def rows(page, heading):
    """The cells of the tables under a heading, less their own headings."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^##|\Z)", text, re.DOTALL | re.MULTILINE)[1]
    found = re.findall(r"^\| (.*) \|\n(?!\|-)", section, re.MULTILINE)
    return [row.split(" | ") for row in found]


def names(page, heading):
    return {name for first, *_ in rows(page, heading) for name in re.findall("`(.+?)`", first)}


def flags(command):
    parameters = cli.get_command(click.Context(cli), command).params
    return {flag for each in parameters for flag in (*each.opts, *each.secondary_opts)}


@pytest.mark.parametrize(
    ("page", "heading", "expected"),
    [
        ("configuration.md", "Keys", KEYS),
        ("configuration.md", "Declaring the task", TASK_KEYS),
        ("integrations.md", "Output formats", OUTPUT_FORMATS),
    ],
)
def test_table_is_complete(page, heading, expected):
    assert names(page, heading) == set(expected)


def test_a_key_has_a_default_in_the_manual_just_if_it_has_a_flag():
    with_default = [first for first, *rest in rows("configuration.md", "Keys") if len(rest) == 2]
    with_flag = {key for key in KEYS if f"--{key}" in flags("check")}
    assert set(re.findall("`(.+?)`", " ".join(with_default))) == with_flag


def test_each_flag_that_the_manual_names_exists():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("rules/*.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    benchmarks = "".join(each.read_text(encoding="utf-8") for each in ROOT.glob("benchmarks/*.py"))
    known = flags("check") | flags("audit") | flags("init")
    known |= set(re.findall(r'"(--[a-z-]+)"', benchmarks))
    assert set(re.findall(r"`(--[a-z-]+)", text)) <= known


def test_the_inputs_of_the_action():
    inputs = yaml.safe_load((ROOT / "action.yml").read_bytes())["inputs"]
    text = (ROOT / "docs/integrations.md").read_text(encoding="utf-8")
    table = text.partition("| Input | Default |")[2].partition("\n\n")[0]
    listed = dict(re.findall(r"^\| `(\S+)` \| (?:`(\S+)` )?\|", table, re.MULTILINE))
    assert listed == {name: each["default"] for name, each in inputs.items()}


def test_the_limits_on_a_file():
    stated = [re.match(r"[\d,]+( MB)?", limit)[0] for _, limit in rows("files.md", "Limits")]
    counts = ("CODE_CHARACTERS", "NESTED_BRACKETS", "NESTED_BLOCKS", "CHAIN_LINKS", "ELIF_BRANCHES")
    size = f"{limits.FILE_BYTES // 10**6} MB"
    assert stated == [size, *(f"{getattr(limits, name):,}" for name in counts)]
