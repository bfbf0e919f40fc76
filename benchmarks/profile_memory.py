"""Measures the peak memory of `splitlint init` on a large generated CSV file.

    python benchmarks/profile_memory.py --gigabytes 5

The file is written to the temporary folder, and deleted afterwards. It needs Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

SCRIPT = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
claims = pd.read_csv("claims.csv")
print(cross_val_score(Ridge(), claims[["age"]], claims["cost"]))
"""
ROWS_A_BLOCK = 100_000


def write_table(path, size):
    """Every row has an id of its own, which is the dearest case. Gives the number of rows."""
    block = "".join(
        f"C@-{row},P@-{row // 3},2021-03-{row % 28 + 1:02},{row % 80},{row % 9973}.25,storm\n"
        for row in range(ROWS_A_BLOCK)
    ).encode()
    blocks = 0
    with path.open("wb") as file:
        file.write(b"claim_id,patient_id,claim_date,age,cost,cause\n")
        while file.tell() < size:
            file.write(block.replace(b"@", b"%d" % blocks))
            blocks += 1
    return blocks * ROWS_A_BLOCK


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gigabytes", type=float, default=5)
    size = parser.parse_args().gigabytes
    with TemporaryDirectory() as folder:
        Path(folder, "train.py").write_text(SCRIPT)
        rows = write_table(Path(folder, "claims.csv"), size * 1e9)
        started = time.monotonic()
        command = [sys.executable, "-m", "splitlint", "init", "--yes"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        print(*(line for line in process.stdout if "claims.csv:" in line), sep="", end="")
        _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(
        f"{size:g} GB, {rows:,} rows: peak {megabytes:.0f} MB,"
        f" {usage.ru_utime + usage.ru_stime:.0f} s of CPU, {time.monotonic() - started:.0f} s"
    )
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
