"""A recording that is cut short keeps what it had, and leaves no process behind."""

import itertools
import os
import pathlib
import signal
import statistics
import struct
import subprocess

import pytest
from support.cli import wait_until

# The program names itself and its parent, which is the agent.
PROGRAM = ["sh", "-c", "echo $$ $PPID >pids.new; mv pids.new pids; exec sleep 600"]


def is_running(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def read_pids(work):
    wait_until((work / "pids").exists, "the program to start")
    return [int(word) for word in (work / "pids").read_text().split()]


def assert_kept(cli, pids, seconds):
    wait_until(lambda: not any(map(is_running, pids)), "the agent and the program to end")
    info = cli.info("a.plumb")
    assert not info["complete"] and info["duration_ns"] >= seconds * 1e9
    assert "capture-incomplete" in cli.warnings("a.plumb")
    assert cli.counters("a.plumb", "--from", max(seconds - 0.1, 0))["process.cpu_time"]["count"] > 0


@pytest.mark.parametrize("victim, number", [("host", 9), ("agent", 9), ("agent", signal.SIGTERM)])
def test_a_kill_keeps_everything_that_was_shown(cli, work, victim, number):
    with cli.start("record", "--live", "-o", "a.plumb", "-C", "process.cpu_time", *PROGRAM) as process:
        pids = read_pids(work)
        while (shown := float(process.stdout.readline().split()[0])) < 1:
            pass
        os.kill(process.pid if victim == "host" else pids[1], number)
        _, stderr = process.communicate(timeout=60)

    assert_kept(cli, pids, shown - 0.001)
    if victim == "agent":
        assert process.returncode == 1
        assert "incomplete" in stderr and str(work / "a.plumb") in stderr
        assert "agent-ended" in cli.warnings("a.plumb")


def test_data_reaches_the_file_several_times_a_second(cli, work):
    """A kill loses what has not been flushed. The median is what a busy machine cannot disturb."""
    cli.run("record", "-o", "a.plumb", "-C", "process.cpu_time", "sleep", "2")
    data = (work / "a.plumb").read_bytes()
    offset, ends = 16, []
    while offset < len(data):
        kind, size, end_ns = struct.unpack_from("<4xH10xI12xq", data, offset)
        ends += [end_ns] * (kind == 2)
        offset += 48 + size
    assert statistics.median(b - a for a, b in itertools.pairwise(ends)) < 250e6


def test_a_file_deleted_meanwhile_comes_back_but_overwrites_nothing(cli, work):
    cli.run("record", "-o", "a.plumb", "mv", "a.plumb", "b.plumb")
    assert (work / "a.plumb").read_bytes() == (work / "b.plumb").read_bytes()

    cli.run("record", "-o", "c.plumb", "rm", "c.plumb")
    assert cli.info("c.plumb")["complete"]

    result = cli.run("record", "-o", "d.plumb", "sh", "-c", "rm d.plumb; echo mine >d.plumb", status=1)
    assert "another took its name" in result.stderr and (work / "d.plumb").read_text() == "mine\n"


def test_a_file_size_limit_is_explained(cli, work):
    result = cli.run("record", "-o", "a.plumb", *PROGRAM, wrapper=["prlimit", "--fsize=12000"], status=1)
    assert "File too large" in result.stderr
    assert_kept(cli, read_pids(work), 0.1)


def test_a_full_disk_is_explained(cli, work):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode != 0:
        pytest.skip("a small disk takes a mount namespace, and this user cannot make one")
    (work / "disk").mkdir()
    script = 'mount -t tmpfs -o size=16k none disk || exit 99; "$@"; status=$?; cp disk/* .; exit $status'
    wrapper = ["unshare", "--mount", "sh", "-c", script, "sh"]

    result = cli.run("record", "-o", "disk/a.plumb", *PROGRAM, wrapper=wrapper, status=1)
    assert "No space left" in result.stderr and "Free some space" in result.stderr
    assert (work / "a.plumb").stat().st_size == 16384
    assert_kept(cli, read_pids(work), 0.1)


def test_an_agent_that_freezes_is_named(cli, work):
    with cli.start("record", "--live", "-o", "a.plumb", *PROGRAM) as process:
        pids = read_pids(work)
        process.stdout.readline()
        os.kill(pids[1], signal.SIGSTOP)
        try:
            process.wait(timeout=60)
        finally:
            if is_running(pids[1]):
                os.kill(pids[1], signal.SIGCONT)
    assert process.returncode == 1
    assert "link-lost" in cli.warnings("a.plumb")
    assert_kept(cli, pids, 0)
