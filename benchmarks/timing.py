"""Runs commands in turns and prints rows of `docs/speed.md`, for the other benchmarks. Linux."""

import os
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

SPLITLINT = str(Path(sys.executable).with_name("splitlint"))


class Command(NamedTuple):
    words: list[str]
    folder: Path
    limit: float = 3600  # Seconds, after which it is stopped.


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # Of its largest process.
    output: str
    was_stopped: bool


def run(command: Command) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.words,
            cwd=command.folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,  # So that its workers are stopped with it.
        )
        stop = threading.Timer(command.limit, os.killpg, (process.pid, signal.SIGKILL))
        stop.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            stop.cancel()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    was_stopped = seconds >= command.limit
    if process.returncode not in (0, 1) and command.words[0] == SPLITLINT and not was_stopped:
        sys.exit(f"{shlex.join(command.words[:8])} failed in {command.folder}:\n{text[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text, was_stopped)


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
