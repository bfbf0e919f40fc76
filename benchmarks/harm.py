"""Measures each rule's harm by running the examples on its page, on synthetic tables.

python benchmarks/harm.py [CODE...]           prints the scores with the leak and without
python benchmarks/harm.py --write [CODE...]   also puts them on the pages
"""

import argparse
import contextlib
import io
import os
import re
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

RULES = Path(__file__).parent.parent / "rules"
DRAWS = 40
HARM_TABLE = re.compile(r"(?<=## Measured harm\n\n)(?:\|.*\n)+")


class Page(NamedTuple):
    path: Path
    reported: str
    corrected: str
    look_alikes: list[str]
    is_measured: bool

    @property
    def code(self):
        return self.path.name.split("-")[0]


def read_page(path):
    """Later examples get the set-up of the reported one: all but its last paragraph."""
    text = path.read_text(encoding="utf-8")
    blocks = {
        section.split("\n")[0]: re.findall(r"```python\n(.*?)```", section, re.DOTALL)
        for section in text.split("\n## ")
    }
    (reported,), (corrected,) = blocks["Reported"], blocks["Corrected"]
    setup = reported.rsplit("\n\n", 1)[0] + "\n\n"
    look_alikes = [setup + block for block in blocks.get("Not reported", [])]
    return Page(path, reported, setup + corrected, look_alikes, "Measured harm" in blocks)


def pages():
    return [read_page(path) for path in sorted(RULES.glob("SPL[1-9]*.md"))]


def genes(rng):
    """Far more columns than rows, and a label that none of them predicts."""
    table = pd.DataFrame(rng.normal(size=(100, 500))).add_prefix("g")
    return pd.concat([table, pd.Series(rng.permutation(100) % 2, name="relapse")], axis=1)


def homes(rng, rows=300):
    area, garden = rng.lognormal(4.6, 0.35, rows), rng.exponential(60, rows)
    rooms, town = rng.poisson(area / 40) + 1, rng.geometric(0.15, rows) % 40
    price = 2 * area + 10 * rooms + 0.4 * garden + rng.normal(0, 20, 40)[town]
    return pd.DataFrame(
        {
            "area": area,
            "rooms": rooms,
            "garden": np.where(rng.random(rows) < 0.2, np.nan, garden),
            "town": [f"town {number}" for number in town],
            "price": price + rng.normal(0, 45, rows),
        }
    )


def loans(rng, rows=600):
    """A rare label, weakly predictable, and one column that is filled in after it."""
    table = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("ratio")
    defaulted = (table["ratio0"] + table["ratio1"] + rng.normal(0, 2, rows) > 2).astype(int)
    return table.assign(defaulted=defaulted, reminders=rng.poisson(0.3 + 3 * defaulted))


def demand(rng, rows=500):
    """Three independent random walks."""
    walks = 100 + rng.normal(size=(rows, 3)).cumsum(axis=0)
    table = pd.DataFrame(walks, columns=["price", "temperature", "units"])
    return table.assign(date=pd.date_range("2022-01-01", periods=rows))


def stores(rng):
    days = demand(rng, 240)
    return pd.concat(
        days.assign(store=store, units=days["units"] + rng.normal(size=len(days)))
        for store in range(6)
    )


def visits(rng, patients=60, rounds=6):
    """Each patient's markers stay near their own level, which illness shifts a little."""
    ill = rng.permutation(patients) % 2
    levels = rng.normal(size=(patients, 6)) + 0.3 * ill[:, None]
    return pd.concat(
        pd.DataFrame(levels + rng.normal(0, 0.4, levels.shape))
        .add_prefix("marker")
        .assign(patient_id=range(patients), visit=visit, ill=ill)
        for visit in range(rounds)
    )


def write_tables(folder, seed):
    for make in (genes, homes, loans, demand, stores, visits):
        table = make(np.random.default_rng(seed))
        table.to_csv(folder / f"{make.__name__}.csv", index=False, float_format="%.4f")


def run(program, folder):
    """What the program prints, when it runs beside the tables in `folder`."""
    printed, before = io.StringIO(), Path.cwd()
    os.chdir(folder)
    try:
        # Threads only slow down work this small.
        with contextlib.redirect_stdout(printed), warnings.catch_warnings(), threadpool_limits(1):
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # SPL402's point.
            exec(program, {})
    finally:
        os.chdir(before)
    return printed.getvalue()


def score(program, folder):
    """The metric's name and value, from the last line printed."""
    name, value = run(program, folder).splitlines()[-1].rsplit(" ", 1)
    return name, float(value)


def harm_table(page, folders):
    names, leaky = zip(*(score(page.reported, folder) for folder in folders), strict=True)
    corrected = [score(page.corrected, folder)[1] for folder in folders]
    difference = np.subtract(leaky, corrected)
    error = difference.std(ddof=1) / np.sqrt(len(folders))
    return (
        f"| `benchmarks/harm.py`, mean of {len(folders)} synthetic tables "
        "| As reported | Corrected | Difference |\n"
        "|---|---|---|---|\n"
        f"| {names[0]} | {np.mean(leaky):.3f} | {np.mean(corrected):.3f} "
        f"| {round(difference.mean(), 3) + 0:+.3f} ± {error:.3f} |\n"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("codes", nargs="*", metavar="CODE", type=str.upper)
    parser.add_argument("--write", action="store_true", help="put the figures on the pages")
    options = parser.parse_args()
    measured = {page.code: page for page in pages() if page.is_measured}
    if unknown := set(options.codes) - set(measured):
        parser.error(f"no measured example for {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(seed)) for seed in range(DRAWS)]
        for seed, folder in enumerate(folders):
            folder.mkdir()
            write_tables(folder, seed)
        for code in options.codes or measured:
            page = measured[code]
            table = harm_table(page, folders)
            print(code, table.splitlines()[-1], flush=True)
            if options.write:
                text = page.path.read_text(encoding="utf-8")
                page.path.write_text(HARM_TABLE.sub(table, text), encoding="utf-8")


if __name__ == "__main__":
    main()
