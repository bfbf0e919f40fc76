"""Times splitlint side by side with a peer, and prints the table of `docs/speed.md`.

    python benchmarks/speed.py SCRIPTS --peer "ml-leakproof check --format json" \\
        --others FOLDER --project FOLDER [--repeats N] [--only PART ...]

Run it with the Python of an environment that holds a normal install of splitlint. The commands of
one part take turns, and a ratio is that of their medians. Inputs are copied, and never run. Linux.
"""

import argparse
import ast
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

SPLITLINT = str(Path(sys.executable).with_name("splitlint"))
CACHED = [SPLITLINT, "check", "--output-format", "json"]
CHECK = [*CACHED, "--no-cache"]
IMPORTS = [sys.executable, "-c", "import libcst, click"]
# Prints the CPU time of the parse itself, without start-up and reading.
PARSE = """
import libcst, pathlib, time
sources = [path.read_bytes() for path in pathlib.Path().glob("*.py")]
start = time.process_time()
for source in sources:
    libcst.parse_module(source)
print(time.process_time() - start)
"""
STUDY_START = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

table = pd.read_csv("houses.csv")
X, y = table.drop(columns="price"), table["price"]
X = StandardScaler().fit_transform(X)
X_train, X_test, y_train, y_test = train_test_split(X, y)
scores = {}
"""
STUDY_MODEL = """\
model_{n} = Ridge(alpha={n})
model_{n}.fit(X_train, y_train)
scores["ridge {n}"] = r2_score(y_test, model_{n}.predict(X_test))
print(model_{n}.score(X_train, y_train))
"""


class Command(NamedTuple):
    words: list[str]
    folder: Path
    stdin: Path = Path(os.devnull)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # Of its largest process.
    output: str


def run(command: Command) -> Cost:
    with command.stdin.open("rb") as stdin, tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.words, cwd=command.folder, stdin=stdin, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode not in (0, 1) and command.words[0] == SPLITLINT:
        sys.exit(f"{shlex.join(command.words[:8])} failed:\n{text[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text)


def in_turns(commands: dict[object, Command], repeats: int) -> dict[object, list[Cost]]:
    costs = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            costs[name].append(run(command))
    return costs


def wall(costs: list[Cost]) -> float:
    return statistics.median(cost.seconds for cost in costs)


def row(work: str, measured: str, target: str, is_met: bool) -> None:
    print(f"| {work} | {measured} | {target} | {'met' if is_met else '**missed**'} |", flush=True)


def ratio_row(work: str, ours: float, theirs: float, against: str, most: float) -> None:
    ratio = ours / theirs
    measured = f"{ratio:.{3 if ratio < 0.1 else 2}f} of {against} ({ours:.3g} s, {theirs:.3g} s)"
    row(work, measured, f"{most}", ratio <= most)


def new_folder(name: str, files: dict[str, Path] | None = None) -> Path:
    folder = Path(name).absolute()
    folder.mkdir()
    for copy, original in (files or {}).items():
        (folder / copy).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, folder / copy)
    return folder


def sources_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".ipynb"))


def measure_scripts(given: argparse.Namespace) -> None:
    names = [path.name for path in sources_in(given.flat)]
    commands = {
        "peer": [*shlex.split(given.peer), "."],
        "check": CHECK,
        "cached": CACHED,
        "hook": [*CHECK, *names],
        "parse": [sys.executable, "-c", PARSE],
        "--diff": [SPLITLINT, "check", "--no-cache", "--diff"],
        "audit": [SPLITLINT, "audit"],
    }
    run(Command(CACHED, given.flat))
    costs = in_turns({k: Command(v, given.flat) for k, v in commands.items()}, given.repeats)
    if any('"findings"' not in cost.output for cost in costs["peer"]):
        sys.exit(f"the peer gave no report:\n{costs['peer'][0].output[-2000:]}")
    peer, check = wall(costs["peer"]), wall(costs["check"])
    ratio_row(f"{len(names)} real scripts, no cache", check, peer, "the peer", 0.5)
    ratio_row("The same, each named, as by a hook", wall(costs["hook"]), peer, "the peer", 0.5)
    ratio_row("The same, cached", wall(costs["cached"]), peer, "the peer", 0.05)
    cpu = statistics.median(cost.cpu_seconds for cost in costs["check"])
    parse = statistics.median(float(cost.output) for cost in costs["parse"])
    ratio_row("The same, no cache, CPU time", cpu, parse, "LibCST's parse", 2)
    for name in ("--diff", "audit"):
        ratio_row(f"The same, `{name}`", wall(costs[name]), check, "`check`", 3)


def measure_one_script(given: argparse.Namespace) -> None:
    """Each row is the median of the five scripts whose length is nearest to 400 lines."""
    by_length = sorted(sources_in(given.flat), key=lambda p: abs(p.read_bytes().count(b"\n") - 400))
    scripts, empty = by_length[:5], new_folder("empty")
    commands = {}
    for script in scripts:
        alone = new_folder(f"alone-{script.stem}", {script.name: script})
        commands["imports", script] = Command(IMPORTS, empty)
        commands["no cache", script] = Command([*CHECK, script.name], alone)
        commands["on stdin", script] = Command([*CHECK, "-"], empty, script)
        commands["among the others", script] = Command([*CHECK, script.name], given.flat)
    costs = in_turns(commands, given.repeats * 3)
    imports = wall([cost for script in scripts for cost in costs["imports", script]])
    for way in ("no cache", "on stdin", "among the others"):
        ours = statistics.median(wall(costs[way, script]) for script in scripts)
        ratio_row(f"One 400-line script, {way}", ours, imports, "`import libcst, click`", 1.3)


def measure_other_code(_: argparse.Namespace) -> None:
    package = Path(sysconfig.get_path("stdlib"), "email")
    folder = new_folder("email", {str(p.relative_to(package)): p for p in sources_in(package)})
    imported = run(Command([sys.executable, "-X", "importtime", *CHECK], folder)).output
    is_met = "splitlint.engine" in imported and "libcst" not in imported
    measured = "LibCST is not imported" if is_met else "LibCST is imported"
    row("No modelling code (Python's `email` package)", measured, "never", is_met)


def measure_growth(given: argparse.Namespace) -> None:
    others = sources_in(given.others)
    sample = {f"{n}/{path.name}": path for n, path in enumerate(others[:: len(others) // 40])}
    project = {str(path.relative_to(given.project)): path for path in sources_in(given.project)}
    real = _joined_scripts(others, lines=2000)

    def copies(files: dict[str, Path], name: str, times: int) -> Path:
        folder = new_folder(name, {f"{n}/{k}": v for n in range(times) for k, v in files.items()})
        (folder / "pyproject.toml").touch()
        return folder

    def one_file(text: str, name: str) -> Path:
        (new_folder(name) / "long.py").write_text(text, encoding="utf-8")
        return Path(name).absolute()

    def study(models: int) -> str:
        steps = (STUDY_MODEL.format(n=n) for n in range(models))
        return "".join([STUDY_START, *steps, "best = max(scores, key=scores.get)\n"])

    inputs = {
        f"{len(sample)} other scripts and notebooks": lambda n: copies(sample, f"files-{n}", n),
        f"A `src/` project of {len(project)} files": lambda n: copies(project, f"src-{n}", n),
        "One file, 2,000 lines of other scripts": lambda n: one_file(real * n, f"long-{n}"),
        "One file, 200 models and 400 scores": lambda n: one_file(study(200 * n), f"study-{n}"),
    }
    for work, make in inputs.items():
        costs = in_turns({n: Command(CHECK, make(n)) for n in (1, 10)}, given.repeats)
        is_cut = any("cut short" in costs[n][0].output for n in costs)
        work += ", times ten" + (" (an analysis was cut short)" if is_cut else "")
        ratio_row(work, wall(costs[10]), wall(costs[1]), "once", 12)


def _joined_scripts(paths: list[Path], lines: int) -> str:
    """Short scripts that fit a model, one after another."""
    joined = ""
    warnings.simplefilter("ignore")
    for path in (path for path in paths if path.suffix == ".py"):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if ".fit(" in text and text.count("\n") < 300 and joined.count("\n") < lines:
            try:
                ast.parse(text)
            except SyntaxError:
                continue
            joined += f"{text}\n"
    return joined


def measure_memory(given: argparse.Namespace) -> None:
    scripts = sources_in(given.flat)
    chosen = enumerate(islice(cycle(scripts), 10_000))
    folder = new_folder("many", {f"{n // len(scripts)}/{path.name}": path for n, path in chosen})
    cost = run(Command(CHECK, folder))
    measured = f"{cost.megabytes:.0f} MB in the largest process"
    row("10,000 copies of the real scripts", measured, "300 MB", cost.megabytes < 300)


PARTS = {
    "scripts": measure_scripts,
    "one": measure_one_script,
    "other": measure_other_code,
    "growth": measure_growth,
    "memory": measure_memory,
}


def main() -> None:
    def folder(name: str) -> Path:
        return Path(name).resolve(strict=True)

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("scripts", type=folder, help="real scripts, each with a name of its own")
    parser.add_argument("--peer", required=True, help="its command, without the folder")
    parser.add_argument("--others", type=folder, required=True, help="other modelling code")
    parser.add_argument("--project", type=folder, required=True, help="a project with a src/")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    given = parser.parse_args()
    print("| Work | Measured | At most | |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["SPLITLINT_CACHE_DIR"] = str(new_folder("cache"))
        given.flat = new_folder("flat", {path.name: path for path in sources_in(given.scripts)})
        for name in given.only:
            PARTS[name](given)


if __name__ == "__main__":
    main()
