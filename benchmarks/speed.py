"""Times splitlint side by side with a peer, and prints the table of `docs/speed.md`.

    python benchmarks/speed.py --peer "ml-leakproof check --format json" \\
        [--trees FOLDER...] [--scripts FOLDER...] [--repeats N] [--only PART...]

Run it with the Python of an environment that holds a normal install of splitlint. The commands of
one row take turns, and a ratio is that of their medians. Inputs are copied, and never run. Linux.
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from server import measure_code_action
from timing import SPLITLINT, Command, in_turns, new_folder, ratio_row, row, run, sources_in, wall

CACHED = [SPLITLINT, "check", "--output-format", "json"]
CHECK = [*CACHED, "--no-cache"]
IMPORTS = [sys.executable, "-c", "import libcst, click"]
LOAD = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

table = pd.read_csv("houses.csv")
"""
STUDY = """\
X, y = table.drop(columns="price"), table["price"]
scaler = StandardScaler()
X = scaler.fit_transform(X)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = Ridge().fit(X_train, y_train)
print(model.score(X_test, y_test))
"""
SUBMIT = 'pd.DataFrame({"price": model.predict(X_test)}).to_csv("submission.csv")\n'


def peer_in(folder, given):
    return Command([*shlex.split(given.peer), "."], folder, given.limit)


def peer_seconds(costs, folder):
    """A peer that is stopped counts with the time that it had, which can only favour it."""
    if not all('"findings"' in cost.output or cost.was_stopped for cost in costs):
        sys.exit(f"the peer gave no report in {folder}:\n{costs[0].output[-2000:]}")
    return wall(costs)


def measure_trees(given):
    ours, peers, edited, cut_short = {}, {}, {}, []
    for number, original in enumerate(given.trees):
        tree = Path(shutil.copytree(original, Path(f"tree-{number}").absolute(), symlinks=True))
        name, commands = original.name, {"peer": peer_in(tree, given)}
        commands["ours"] = Command(CHECK, tree, given.limit)
        # The last cold run fills the cache.
        costs = in_turns(commands, given.repeats - 1)
        costs["peer"].append(run(commands["peer"]))
        costs["ours"].append(filling := run(Command(CACHED, tree, given.limit)))
        if given.reports:
            report = given.reports / f"{name}.json"
            report.write_text("" if filling.was_stopped else filling.output)
        ours[name], peers[name] = wall(costs["ours"]), peer_seconds(costs["peer"], original)
        if any(cost.was_stopped or is_cut_short(cost) for cost in costs["ours"]):
            cut_short.append(name)
        # One that never ends has no cache to gain from.
        edited[name] = ours[name] if filling.was_stopped else after_an_edit(tree, given)
        times = f"{ours[name]:.2f} s, after an edit {edited[name]:.2f} s, peer {peers[name]:.2f} s"
        print(f"{name}: {times}{', cut short' * (name in cut_short)}", file=sys.stderr, flush=True)
        shutil.rmtree(tree)
    total = f"{len(ours)} real repositories, in all"
    ratio_row(total, sum(ours.values()), sum(peers.values()), "the peer", 1.0)
    worst = max(ours, key=lambda name: ours[name] / peers[name])
    ratio_row(f"The worst of them, {worst}", ours[worst], peers[worst], "the peer", 5)
    row("Repositories that were cut short", ", ".join(cut_short) or "none", "none", not cut_short)
    median = sorted(ours, key=lambda name: edited[name] / peers[name])[len(ours) // 2]
    work = "The median repository, cached, after an edit to one helper"
    ratio_row(work, edited[median], peers[median], "the peer", 0.5)


def is_cut_short(cost):
    return "the analysis was cut short" in cost.output


def after_an_edit(tree, given):
    """The helper is the median module, by how many files import it. Failing one, a script."""
    modules = [path for path in sources_in(tree) if path.suffix == ".py" and not path.is_symlink()]
    imported = Counter()
    for path in filter(Path.is_file, sources_in(tree)):
        lines = re.findall(r"(?m)^[ \t\"]*(?:from|import) .*", path.read_text(errors="replace"))
        imported.update(set(re.findall(r"\w+", " ".join(lines))))
    helpers = sorted((p for p in modules if imported[p.stem]), key=lambda p: imported[p.stem])
    choice = helpers or modules or sources_in(tree)
    helper = choice[len(choice) // 2]
    command, costs = Command(CACHED, tree, given.limit), []
    for number in range(given.repeats):
        with helper.open("a") as file:
            file.write(f"\nEDITED = {number}\n" if helper.suffix == ".py" else "\n")
        costs.append(run(command))
    return wall(costs)


def flat_copy(folder, name):
    files = {}
    for number, path in enumerate(sources_in(folder)):
        files[f"{number}_{path.name}" if path.name in files else path.name] = path
    return new_folder(name, files)


def measure_scripts(given):
    for number, original in enumerate(given.scripts):
        folder = flat_copy(original, f"scripts-{number}")
        commands = {"check": Command(CHECK, folder), "cached": Command(CACHED, folder)}
        run(commands["cached"])
        costs = in_turns({"peer": peer_in(folder, given), **commands}, given.repeats)
        peer = peer_seconds(costs["peer"], original)
        work = f"{len(sources_in(folder))} loose scripts, set {number + 1}"
        ratio_row(work, wall(costs["check"]), peer, "the peer", 0.5)
        ratio_row("The same, cached", wall(costs["cached"]), peer, "the peer", 0.05)


def measure_one_script(given):
    """The median of the five scripts of the first set whose length is nearest to 400 lines."""
    folder, empty = flat_copy(given.scripts[0], "among"), new_folder("empty")
    scripts = [path for path in sources_in(folder) if path.suffix == ".py"]
    nearest = sorted(scripts, key=lambda path: abs(path.read_bytes().count(b"\n") - 400))[:5]
    commands = {script: Command([*CHECK, script.name], folder) for script in nearest}
    costs = in_turns({"imports": Command(IMPORTS, empty), **commands}, given.repeats * 3)
    ours = statistics.median(wall(costs[script]) for script in nearest)
    work = f"One 400-line script among {len(sources_in(folder)) - 1} others"
    ratio_row(work, ours, wall(costs["imports"]), "`import libcst, click`", 1.6)


def generated(name, count, text=LOAD + STUDY + SUBMIT):
    folder = new_folder(name)
    for number in range(count):
        (folder / f"study_{number}.py").write_text(text.replace("=0", f"={number}"))
    return folder


def measure_fixes(given):
    count = round(600 * given.scale)
    folder = generated("fixes", count, LOAD + STUDY)
    commands = {"check": CHECK, "diff": [SPLITLINT, "check", "--no-cache", "--diff"]}
    costs = in_turns({k: Command(words, folder) for k, words in commands.items()}, given.repeats)
    if f"Would fix {count:,} " not in (output := costs["diff"][0].output):
        sys.exit(f"not every script got its fix:\n{output[-2000:]}")
    work = f"`--diff` on {count:,} scripts that read one file"
    ratio_row(work, wall(costs["diff"]), wall(costs["check"]), "`check`", 3)


def measure_editor(given):
    count = round(2000 * given.scale)
    script = generated("editor", count, LOAD + STUDY) / "study_0.py"
    edit, action = measure_code_action(script, given.repeats * 3)
    ratio_row(f"A code action among {count:,} scripts", action, edit, "an edit's diagnostics", 3)


def measure_growth(given):
    scripts, columns = round(200 * given.scale), round(200 * given.scale)

    def chain(name, count):
        steps = (f'table["c{n + 1}"] = table["c{n}"] * 2 + 1\n' for n in range(count))
        return generated(name, 1, "".join([LOAD, *steps, STUDY]))

    inputs = {
        f"{scripts} scripts that name one file": lambda n: generated(f"files-{n}", scripts * n),
        f"A chain of {columns} columns": lambda n: chain(f"chain-{n}", columns * n),
    }
    for work, make in inputs.items():
        costs = in_turns({n: Command(CHECK, make(n)) for n in (1, 10)}, given.repeats)
        work += ", times ten" + " (cut short)" * any(is_cut_short(costs[n][0]) for n in costs)
        ratio_row(work, wall(costs[10]), wall(costs[1]), "once", 12)
        once, tenfold = (max(cost.megabytes for cost in costs[n]) for n in (1, 10))
        measured = f"{tenfold / once:.2f} of once ({tenfold:.0f} MB, {once:.0f} MB)"
        row("The same, memory of the largest process", measured, "12", tenfold <= 12 * once)


# Each with the argument that it cannot do without.
PARTS = {
    "trees": (measure_trees, "trees"),
    "scripts": (measure_scripts, "scripts"),
    "one": (measure_one_script, "scripts"),
    "fixes": (measure_fixes, "scale"),
    "editor": (measure_editor, "scale"),
    "growth": (measure_growth, "scale"),
}


def main():
    def folder(name):
        return Path(name).resolve(strict=True)

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--peer", required=True, help="its command, without the folder")
    parser.add_argument("--trees", nargs="+", type=folder, help="real repositories")
    parser.add_argument("--scripts", nargs="+", type=folder, help="sets of loose scripts")
    parser.add_argument("--reports", type=folder, help="keeps the repositories' JSON reports")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--limit", type=float, default=600, help="seconds for one repository")
    parser.add_argument("--scale", type=float, default=1, help="for the size of generated inputs")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    given = parser.parse_args()
    print("| Work | Measured | At most | |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["SPLITLINT_CACHE_DIR"] = str(new_folder("cache"))
        for name in given.only:
            measure, argument = PARTS[name]
            if getattr(given, argument):
                measure(given)
            else:
                print(f"`{name}` is left out: it needs --{argument}", file=sys.stderr)


if __name__ == "__main__":
    main()
