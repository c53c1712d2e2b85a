"""Trouble from outside never reads as a verdict. Each process here is one that the test itself started."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

COMMAND = [sys.executable, "-m", "boundkit"]


@contextmanager
def started(line, *python):
    def heeding_ctrl_c():  # a job in the background inherits deafness to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, *python, *COMMAND[1:], *line.split()]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=heeding_ctrl_c, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def soon(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (MemoryError(), "memory ran out"),
        (EOFError("cut\nshort"), "Unexpected EOFError: cut short"),
        (BrokenPipeError(32, "a worker's pipe"), "a worker's pipe"),
        (SystemExit(1), "Unexpected SystemExit"),
        (AssertionError("\x1b[31m"), "Unexpected AssertionError"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_crash_is_one_line_and_the_status_2(boundkit, monkeypatch, error, words):
    def crash(*_):
        raise error

    monkeypatch.setattr("boundkit.cli.common.theorem", crash)
    status, out, err = boundkit("show vr-3.3")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err
    assert "\x1b" not in err


def test_ctrl_c_that_a_library_wrapped_is_still_ctrl_c(boundkit, monkeypatch):
    def importing(*_):
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt:
            raise ImportError("initialization failed") from None

    monkeypatch.setattr("boundkit.cli.common.theorem", importing)
    assert boundkit("show vr-3.3") == (130, "", "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(("stream", "status"), [("stdout", 2), ("stderr", 0)])
def test_a_full_disk_fails_a_result_and_not_a_notice(stream, status):
    with open("/dev/full", "w") as full:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: full}
        done = subprocess.run([*COMMAND, "show", "rcd-7"], text=True, **streams)
    assert done.returncode == status
    assert stream == "stderr" or done.stderr.endswith(
        "Error: Cannot write to standard output: No space left on device.\n"
    )


def test_help_that_nobody_reads_is_no_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_during_the_imports_is_quiet():
    with started("list", "-Ximporttime") as process:
        next(line for line in process.stderr if "sympy" in line)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() in (130, -signal.SIGINT)


@pytest.mark.slow
def test_no_worker_outlives_a_command_that_is_killed():
    def workers():
        found = [each for each in psutil.Process(process.pid).children() if "popen_loky" in " ".join(each.cmdline())]
        return found if len(found) == 2 and all(each.num_threads() > 1 for each in found) else None

    def ended(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    with started("falsify vr-3.3 --seconds 900 --workers 3") as process:
        orphans = soon(workers)
        process.kill()
        assert soon(lambda: all(map(ended, orphans)))


@pytest.mark.slow
def test_a_lost_scheduler_is_one_line_and_the_best_is_kept():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **local
        ) as cluster,
        started(f"falsify vr-3.3 --seconds 900 --json --scheduler {cluster.scheduler_address}") as process,
    ):
        next(line for line in process.stderr if "largest ratio" in line)
        cluster.close()
        said, found = process.stderr.read(), json.loads(process.stdout.read())
        assert process.wait() == 2
    assert re.fullmatch(r"(\[.*\n)*Error: The Dask cluster lost the work.*\n", said), said
    assert (found["verdict"], found["largest_result"]["verdict"]) == ("inconclusive", "holds")
