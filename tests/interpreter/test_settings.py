"""What the interpreter takes a setting to be, held against what the real library gives."""

import os
import runpy
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from splitlint.domain.doubts import Reason

FILES = {
    "params.yaml": """
        base: &base {folds: 5, shuffle: yes}
        split: {<<: *base, folds: 3}
        paths: {features: data/features.csv}
        columns: [age, income]
    """,
    "conf/app.toml": '[split]\nfolds = 4\nname = "time"\n',
    "conf/app.json": '{"split": {"folds": 6, "shuffle": false, "seed": null}}',
    "conf/app.ini": "[DEFAULT]\nseed = 1\n[split]\nFolds = 7\nshuffle = no\n",
}


def plain(value):
    if isinstance(value, Path):
        return value.as_posix()
    is_list = isinstance(value, (list, tuple)) or type(value).__name__ == "ListConfig"
    return [plain(each) for each in value] if is_list else value


@pytest.fixture
def agree(ask, tmp_path, monkeypatch):
    """Interprets a program and runs it. Both must reveal the same values."""

    def compare(code, files=FILES, arguments=()):
        interpreted, real = ask(code, files), []
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(sys, "argv", ["main.py", *arguments])
        try:
            reveal = {"reveal": lambda value: real.append(plain(value))}
            runpy.run_path(str(tmp_path / "main.py"), reveal, "__main__")
        except SystemExit as ended:
            assert not ended.code
        assert real
        assert interpreted == real

    return compare


@pytest.mark.parametrize(
    "loading",
    [
        'yaml.safe_load(Path("params.yaml").read_text())',
        'yaml.load((Path(__file__).resolve().parent / "params.yaml").read_text(), yaml.FullLoader)',
        'yaml.safe_load(Path(__file__).with_name("params.yml").with_suffix(".yaml").read_bytes())',
        'yaml.safe_load((Path.cwd() / "conf" / ".." / f"{stem}.yaml").read_text())',
        'read(os.path.join(os.path.dirname(os.path.abspath(__file__)), "params.yaml"))',
        'read((Path(__file__).parent if os.getpid() else Path().cwd().parent) / "params.yaml")',
        'read("a.yaml" if os.getenv("NO_SUCH_VARIABLE", "full") == "quick" else "params.yaml")',
        'read(os.environ.get("NO_SUCH_VARIABLE", "params.yaml"))',
        'read(Path(__file__).parents[0].joinpath("conf").parent / "params.yaml")',
    ],
)
def test_yaml_is_found_by_any_path(agree, loading):
    agree(f"""
        import os, yaml
        from pathlib import Path
        def read(path):
            with Path(path).open() as file:
                return yaml.safe_load(file) or {{}}
        stem = "params"
        cfg = {loading}
        reveal([cfg["split"]["folds"], cfg["split"]["shuffle"], cfg["columns"]])
        reveal(cfg.get("other", {{}}).get("enabled", False))
    """)


def test_toml_json_and_ini(agree):
    agree("""
        import configparser, json, tomli
        from types import SimpleNamespace
        with open("conf/app.toml", "rb") as file:
            reveal(SimpleNamespace(**tomli.load(file)["split"]).name)
        with open("conf/app.json") as file:
            split = json.loads(file.read())["split"]
        reveal([split["folds"], split["shuffle"], split["seed"]])
        ini = configparser.ConfigParser()
        ini.read("conf/app.ini")
        reveal([ini["split"]["folds"], ini.getint("split", "seed"), ini.get("split", "folds")])
        reveal([ini["split"].getboolean("shuffle"), ini.getint("split", "gap", fallback=2)])
    """)


def test_wrappers_of_the_projects_own(agree):
    agree("""
        import yaml
        class Tree:
            def __init__(self, entries):
                for key, value in entries.items():
                    setattr(self, key, Tree(value) if isinstance(value, dict) else value)
        class AttrDict(dict):
            __getattr__ = dict.__getitem__
        with open("params.yaml") as file:
            raw = yaml.safe_load(file)
        reveal(Tree(raw).paths.features)
        reveal([AttrDict(raw).columns, AttrDict(raw)["split"]["folds"]])
    """)


@pytest.mark.parametrize("wrapper", ["easydict.EasyDict", "box.Box", "munch.Munch.fromDict"])
def test_wrappers_of_libraries(ask, wrapper):
    code = f"""
        import yaml, {wrapper.partition(".")[0]}
        cfg = {wrapper}(yaml.safe_load(open("params.yaml")))
        cfg.split.gap = 2
        reveal([cfg.split.folds, cfg["split"]["gap"], getattr(cfg, "seed", 1)])
    """
    assert ask(code, FILES) == [[3, 2, 1]]


def test_pydantic(agree):
    agree("""
        from pathlib import Path
        from typing import Literal, Optional
        import yaml
        from pydantic import BaseModel, Field, field_validator, model_validator
        class Split(BaseModel):
            count: int = Field(10, alias="folds")
            shuffle: bool = False
            gap: int = Field(default=2, ge=0)
        class Paths(BaseModel):
            features: Path
            folder: Optional[Path] = None
            @model_validator(mode="after")
            def locate(self):
                self.folder = self.features.parent
                return self
        class Tree(BaseModel):
            kind: Literal["tree"]
            depth: int = 3
        class Line(BaseModel):
            kind: Literal["line"]
            depth: int = 0
        class Config(BaseModel):
            split: Split
            paths: Paths | None = None
            columns: list[str]
            other: Split = Field(default_factory=Split)
            models: list[Tree | Line] = []
            named: dict[str, Split] = {}
            @field_validator("columns")
            @classmethod
            def shout(cls, names):
                return [name.upper() for name in names]
        raw = yaml.safe_load(Path("params.yaml").read_text())
        more = {"models": [{"kind": "line"}], "named": {"a": {"shuffle": "no"}}}
        for cfg in (Config(**raw, **more), Config.model_validate(raw | more)):
            reveal([cfg.split.count, cfg.split.gap, cfg.other.count, cfg.paths.folder, cfg.columns])
            reveal([cfg.models[0].depth, cfg.named["a"].shuffle, cfg.model_dump()["split"]["gap"]])
            reveal(cfg.split.model_copy(update={"gap": 9}).gap)
    """)


def test_pydantic_settings(agree):
    agree("""
        from pydantic_settings import BaseSettings, SettingsConfigDict, YamlConfigSettingsSource
        class Settings(BaseSettings):
            model_config = SettingsConfigDict(yaml_file="params.yaml", extra="ignore")
            columns: list[str] = []
            label_column: str = "churned"
            @classmethod
            def settings_customise_sources(cls, settings_cls, **sources):
                return (YamlConfigSettingsSource(settings_cls),)
        reveal([Settings().columns, Settings().label_column])
    """)


def test_omegaconf(agree):
    files = {
        "base.yaml": """
            root: data
            rate: 1e-3
            which: a
            sizes: {a: 1, b: 2}
            size: ${sizes.${which}}
            same: ${paths}
            label: ???
            paths:
              table: ${root}/${.name}.csv
              name: ${oc.env:NO_SUCH_VARIABLE,claims}
            first: ${columns[0]}
            columns: [age]
            gap: ${oc.select:absent,4}
        """
    }
    agree(
        """
        from dataclasses import dataclass
        from omegaconf import OmegaConf
        @dataclass
        class Schema:
            folds: int = 5
            seed: int = 0
        cfg = OmegaConf.load("base.yaml")
        reveal([cfg.paths.table, cfg.rate, cfg.size, cfg.same.name, cfg.first, cfg.gap])
        cfg = OmegaConf.merge(cfg, {"root": "new"}, OmegaConf.from_dotlist(["which=b", "label=y"]))
        reveal([cfg.paths.table, cfg.size, OmegaConf.select(cfg, "sizes.a")])
        OmegaConf.update(cfg, "paths.name", "other")
        reveal(OmegaConf.to_container(cfg, resolve=True)["paths"]["table"])
        reveal(OmegaConf.merge(OmegaConf.structured(Schema), {"seed": 3}).folds)
        paths = cfg.paths
        cfg.root = "newer"
        reveal(paths.table)
        cfg["paths"]["name"] = "last"
        cfg.sizes.b = 7
        reveal([cfg["paths"]["table"], cfg.size])
        """,
        files,
    )


HYDRA = {
    "conf/config.yaml": """
        defaults:
          - common
          - data: claims.yaml
          - model: ridge
          - model@baseline: ridge
          - logger: null
          - optional local: absent
          - tuning: ${model}
          - _self_
          - experiment: null
          - override hydra/job_logging: none
        data: {folds: 4}
        hydra: {output_subdir: null, run: {dir: .}}
    """,
    "conf/common.yaml": "seed: 1\nroot: data\n",
    "conf/data/base.yaml": "folds: 2\ngap: 7\n",
    "conf/data/claims.yaml": "defaults: [base, {split: time}]\npath: ${root}/claims.csv\ngap: 8\n",
    "conf/data/split/time.yaml": "shuffle: false\n",
    "conf/model/ridge.yaml": "_target_: hydra_parts.steps.Step\nname: ridge\n",
    "conf/model/chain.yaml": """
        _target_: hydra_parts.steps.Step
        name: chain
        inner:
          - {_target_: hydra_parts.steps.Step, _args_: [first]}
          - {_target_: hydra_parts.steps.Step, _partial_: true, inner: '${seed}'}
    """,
    "conf/tuning/ridge.yaml": "trials: 1\n",
    "conf/tuning/chain.yaml": "trials: 2\n",
    "conf/experiment/big.yaml": "# @package _global_\ndefaults: [override /model: chain]\nseed: 9",
    "hydra_parts/__init__.py": "",
    "hydra_parts/steps.py": """
        class Step:
            def __init__(self, name, inner=None):
                self.name, self.inner = name, inner
    """,
}


def test_hydra_main(agree):
    agree(
        """
        import hydra
        @hydra.main(version_base=None, config_path="conf", config_name="config")
        def main(cfg):
            reveal([cfg.seed, cfg.data.folds, cfg.data.gap, cfg.data.path, cfg.data.split.shuffle])
            reveal([cfg.baseline.name, cfg.tuning.trials, cfg.get("logger"), "hydra" in cfg])
            reveal(hydra.utils.instantiate(cfg.model, inner=5).inner)
        main()
        """,
        HYDRA,
    )


def test_hydra_compose_and_instantiate(agree):
    agree(
        """
        from pathlib import Path
        from hydra import compose, initialize_config_dir
        from hydra.utils import instantiate
        with initialize_config_dir(str(Path(__file__).parent / "conf"), version_base=None):
            cfg = compose("config", overrides=["experiment=big", "root=elsewhere", "+extra.a=1"])
        reveal([cfg.seed, cfg.data.path, cfg.extra.a, cfg.tuning.trials, cfg.baseline.name])
        model = instantiate(cfg.model)
        reveal([model.name, model.inner[0].name, model.inner[1]("late").inner])
        reveal(instantiate(cfg.model, _recursive_=False).inner[0]["_target_"])
        """,
        HYDRA,
    )


def test_hydra_config_store(agree):
    agree(
        """
        from dataclasses import dataclass
        import hydra
        from hydra.core.config_store import ConfigStore
        @dataclass
        class Split:
            folds: int = 5
            gap: int = 0
        ConfigStore.instance().store(group="split", name="schema", node=Split)
        @hydra.main(version_base=None, config_path=".", config_name="stored")
        def main(cfg):
            reveal([cfg.split.folds, cfg.split.gap])
        main()
        """,
        {"stored.yaml": "defaults: [{split: schema}, _self_]\nsplit: {gap: 2}\n"},
        ["hydra.run.dir=.", "hydra.output_subdir=null", "hydra/job_logging=none"],
    )


def test_click(agree):
    agree("""
        import click
        @click.command()
        @click.argument("table", default="a.csv")
        @click.option("-k", "--fold-count", default=5)
        @click.option("--out", "destination", default="b.csv", type=click.Path())
        @click.option("--shuffle/--no-shuffle", default=True)
        @click.option("--scale", is_flag=True)
        def main(table, fold_count, destination, shuffle, scale):
            reveal([table, fold_count, destination, shuffle, scale])
        main()
    """)


@pytest.mark.parametrize("start", ["typer.run(main)", "app()"])
def test_typer(agree, start):
    agree(f"""
        from typing import Annotated
        import typer
        app = typer.Typer()
        @app.command()
        def main(
            table: str = typer.Argument("a.csv"),
            folds: int = typer.Option(5, "--folds"),
            gap: Annotated[int, typer.Option()] = 2,
        ):
            reveal([table, folds, gap])
        {start}
    """)


def test_fire_leaves_both_arms_of_an_option_open(ask):
    assert ask("""
        import fire
        def main(scale=False):
            reveal("on") if scale else reveal("off")
        fire.Fire(main)
    """) == ["on", "off"]


BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{<<: [{', '.join([f'*a{n - 1}'] * 9)}]}}\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.yaml", "folds: [1,\n", "not valid YAML"),
        ("a.yaml", "folds: \0", "not valid YAML"),
        ("a.yaml", "folds: !!bool maybe", "not valid YAML"),
        ("a.yaml", "folds: !!int []", "not valid YAML"),
        ("a.yaml", "a: 1\n---\nb: 2", "not valid YAML"),
        ("a.yaml", BOMB, "too large or too deeply nested"),
        ("a.yaml", "&a {folds: *a}", "too large or too deeply nested"),
        ("a.yaml", "- " * 2000, "too large or too deeply nested"),
        ("a.yaml", "#" * 300_000, "too large or too deeply nested"),
        ("a.toml", "folds = ", "not valid TOML"),
        ("a.json", "{'folds': 1}", "not valid JSON"),
        ("other.yaml", "", "not in the project"),
    ],
    ids=lambda each: each[:20].replace("\0", ""),
)
def test_a_broken_file_is_a_doubt(run, name, text, reason):
    asked = name.replace("other", "a")
    machine = run(f'import yaml\nreveal(yaml.safe_load(open("{asked}"))["folds"])', {name: text})
    assert machine.semantics.answers == ["unknown"]
    doubts = [
        each.subject for each in machine.trace.doubts if each.reason is Reason.UNREAD_SETTINGS
    ]
    assert doubts == [f"`{asked}` ({reason})"]


def test_nothing_in_a_file_is_run(ask, tmp_path):
    text = f"a: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']\nb: !ENV X\nc: 1"
    code = 'import yaml\nreveal([*yaml.unsafe_load(open("a.yaml")).values()])'
    assert ask(code, {"a.yaml": text}) == [["unknown", "unknown", 1]]
    assert "made" not in os.listdir(tmp_path)  # noqa: PTH208


def test_settings_that_refer_to_themselves_end(ask):
    files = {
        "a.yaml": "defaults: [a, a]\nx: ${y}\ny: ${x}\nz: {w: '${z}'}\nopen: '${x'\nfolds: 3",
    }
    code = """
        import hydra
        @hydra.main(config_path=".", config_name="a")
        def main(cfg):
            reveal([cfg.x, cfg.folds])
        main()
    """
    assert ask(code, files) == [["unknown", 3]]


def test_a_deep_copy_is_changed_on_its_own(agree):
    agree("""
        import copy, pathlib, yaml
        cfg = yaml.safe_load(pathlib.Path("params.yaml").read_text())
        variant = copy.deepcopy(cfg)
        variant["split"]["folds"] = 9
        reveal([cfg["split"]["folds"], variant["split"]["folds"]])
    """)


def test_the_results_of_a_past_run_are_no_settings(ask):
    code = (
        'import json\nreveal(json.load(open("done.json")))\njson.dump({}, open("done.json", "w"))'
    )
    assert ask(code, {"done.json": '["ridge"]'}) == ["unknown"]


def test_one_of_two_files_is_unknown(ask):
    code = 'import yaml\nreveal(yaml.safe_load(open("a.yaml" if input() else "b.yaml"))["x"])'
    assert ask(code, {"a.yaml": "x: 1", "b.yaml": "x: 2"}) == ["unknown"]


def test_strings_without_variables_survive_their_expansion(ask):
    assert ask(r"""
        import os, re
        variable = re.compile(r"\$\{(\w+)\}")
        for text in ("price", "${HOME}"):
            reveal(variable.sub(lambda found: os.environ[found[1]], text))
    """) == ["price", "unknown"]


def test_records_in_json_stay_data(ask):
    code = 'import json\nreveal(json.load(open("a.json")))'
    assert ask(code, {"a.json": str([{"x": 1}] * 50).replace("'", '"')}) == ["unknown"]


@pytest.mark.parametrize(
    "encoded", [lambda text: "\ufeff" + text, lambda t: t.replace("\n", "\r\n")]
)
@pytest.mark.parametrize("name", ["params.yaml", "conf/app.toml", "conf/app.json"])
def test_files_as_windows_saves_them(ask, name, encoded):
    code = f'import yaml\nreveal(yaml.safe_load(open("{name}"))["split"]["folds"] > 0)'
    assert ask(code, {name: encoded(dedent(FILES[name]))}) == [True]
