import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from splitlint.engine.pool import Failure, map_files, worker_count


def process_of(item):
    if item == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if item == "raise":
        raise ValueError("no good")
    return os.getpid()


def test_a_few_files_start_no_worker():
    assert dict(map_files(process_of, "ab", None)) == dict.fromkeys("ab", os.getpid())


def test_a_few_large_files_are_shared_out_like_many():
    assert worker_count(None, 2, characters=10**6) == min(worker_count(None, 100), 2)
    assert worker_count(None, 2, characters=1000) == worker_count(1, 2, characters=10**6) == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_costs_only_its_own_file(jobs):
    results = dict(map_files(process_of, ["a", "raise", "b"], jobs))
    assert results.pop("raise").message.startswith("ValueError: no good (test_pool.py:")
    assert [pid == os.getpid() for pid in results.values()] == [jobs == 1] * 2


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_a_worker_that_dies_is_replaced():
    results = list(map_files(process_of, ["die", "a", "die", "die", "b", "c"], 2))
    failures = [result for _, result in results if isinstance(result, Failure)]
    assert failures == [Failure("the worker process ended with status -9")] * 3
    assert sorted(item for item, result in results if result not in failures) == ["a", "b", "c"]


def test_stopping_early_leaves_no_worker():
    with closing(map_files(time.sleep, [0, 600, 600], 2)) as results:
        assert next(results) == (0, None)
    assert multiprocessing.active_children() == []


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_inside_the_parser_is_quiet():
    program = (
        "import os, signal, sys, threading\nfrom splitlint.engine.stack import on_deep_stack\n"
        "from pathlib import Path\nfrom splitlint.sources.document import Document\n"
        "from splitlint.syntax.parsed import parse\ndef work():\n"
        "    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()\n"
        "    while True: parse(Document.from_text(Path('a.py'), 'a = f(b)\\n' * 10_000))\n"
        "try: on_deep_stack(work)\nexcept KeyboardInterrupt: sys.exit(130)"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (run.returncode, run.stderr) == (130, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ctrl_c_is_quiet_and_leaves_no_worker():
    program = (
        "import multiprocessing, time\nfrom splitlint.engine.pool import map_files\ntry:\n"
        "    for _ in map_files(time.sleep, [0, 600, 600], 2):\n"
        "        print(*(p.pid for p in multiprocessing.active_children()), flush=True)\n"
        "except KeyboardInterrupt: pass"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], start_new_session=True, **pipes) as run:
        workers = run.stdout.readline().decode().split()
        os.killpg(run.pid, signal.SIGINT)
        assert run.communicate(timeout=60) == (b"", b"")
    assert [Path("/proc", pid).exists() for pid in workers] == [False, False]
