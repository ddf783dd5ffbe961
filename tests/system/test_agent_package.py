"""Following an app by its processes' names, and collecting its log. Plain processes stand in for the app."""

import contextlib
import os
import signal
import struct
import subprocess
import time

import pytest
from support import agent, paths
from support.cli import wait_until

# Unique, so that two runs on one machine do not follow each other's processes.
PACKAGE = f"org.example.app{os.getpid()}"


@pytest.fixture
def spawn():
    """Starts a held workload under a name."""
    with contextlib.ExitStack() as stack:

        def start(name, *args):
            command = [name, "--wait", *args]
            process = subprocess.Popen(
                command, executable=paths.PROGRAMS / "workload", stdout=subprocess.PIPE
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            process.stdout.readline()
            return process

        yield start


def followed(running):
    return {owner.pid for owner in running.records["owner"]}


def test_follows_the_package_and_its_suffixes_but_no_namesake(spawn):
    with agent.Agent(target=agent.PACKAGE, package=PACKAGE, counters=["process.*", "thread.*"]) as running:
        running.started()
        namesake = spawn(f"{PACKAGE}2", "--seconds", "0.5")
        main, push = (spawn(name, "--seconds", "0.5") for name in (PACKAGE, f"{PACKAGE}:push"))
        running.read_until(lambda: followed(running) >= {main.pid, push.pid})
        for process in (namesake, main):
            process.send_signal(signal.SIGUSR1)
            process.wait()
        # The capture goes on while any of the app's processes does.
        running.read_until(lambda: any(owner.end_ns for owner in running.records["owner"] if not owner.tid))
        push.send_signal(signal.SIGUSR1)
        assert running.finish() == agent.TARGET_EXITED

    assert followed(running) == {main.pid, push.pid}
    assert running.total("process.cpu_time") == pytest.approx(1e9, rel=0.05)
    assert running.points("process.rss")[0][1] is None
    assert len(running.records["exit"]) == 1


def test_processes_that_come_and_go_leave_nothing_open(spawn):
    counters = ["process.*", "thread.*"]

    with agent.Agent(target=agent.PACKAGE, package=PACKAGE, counters=counters) as running:
        running.started()
        spawn(PACKAGE)
        n_open = []
        for _ in range(6):
            service = spawn(f"{PACKAGE}:service", "--seconds", "0.1")
            running.read_until(lambda: service.pid in followed(running))
            n_open.append(len(os.listdir(f"/proc/{running.process.pid}/fd")))
            service.send_signal(signal.SIGUSR1)
            service.wait()
        running.send("stop")
        running.finish()

    # A scan holds a descriptor or two for a moment; each process kept would add six.
    assert n_open[-1] <= n_open[0] + 10
    assert running.total("process.cpu_time") == pytest.approx(0.6e9, rel=0.1)


def test_stop_leaves_the_app_running(spawn):
    app = spawn(PACKAGE)

    with agent.Agent(target=agent.PACKAGE, package=PACKAGE, counters=["thread.*"]) as running:
        running.read_until(lambda: followed(running)).send("stop")
        assert running.finish() == agent.STOPPED

    assert app.poll() is None


def test_app_that_never_appears_is_named():
    said = agent.run(target=agent.PACKAGE, package=PACKAGE, counters=["process.*"], duration_ns=1)

    assert PACKAGE in said.warnings()["app-not-seen"].message
    assert not said.records["exit"]


def entry(pid, text, header_size=28, uid=0, age=0, level=4):
    seconds, nanoseconds = divmod(time.time_ns() - int(age * 1e9), 10**9)
    payload = bytes([level]) + b"Tag\0" + text
    header = struct.pack("<HHiIIIII", len(payload), header_size, pid, pid + 1, seconds, nanoseconds, 0, uid)
    return header[: header_size or 20] + payload


def install_logcat(work, text):
    (work / "logcat").write_text(f"#!/bin/sh\ncd {work}\n{text}\n")
    (work / "logcat").chmod(0o755)
    return {"PATH": f"{work}:{os.environ['PATH']}"}


def test_logcat_keeps_the_apps_lines_on_the_captures_clock(cli, work, spawn):
    os.mkfifo(work / "entries")
    env = install_logcat(work, "exec cat entries")
    request = {"target": agent.PACKAGE, "package": PACKAGE, "uid": 10123, "logcat": 1, "rate_hz": 100}
    app = spawn(PACKAGE)

    with (
        open(work / "a.plumb", "wb") as capture,
        subprocess.Popen(
            [agent.SANITIZED, "--pipe"], stdin=subprocess.PIPE, stdout=capture, env=env
        ) as process,
    ):
        os.write(process.stdin.fileno(), agent.message("request", **request))
        wait_until(lambda: (work / "a.plumb").stat().st_size, "the start")
        with open(work / "entries", "wb", buffering=0) as entries:
            before_ns = time.monotonic_ns()
            data = entry(app.pid, b"before the capture\0", age=3600)
            data += entry(app.pid, b"newest header\n\0") + entry(app.pid, b"older header\0", 24)
            data += entry(app.pid, b"oldest header, no NUL", 0) + entry(1, b"another app\0", uid=10124)
            data += entry(1, b"the app's uid\0", uid=10123)
            after_ns = time.monotonic_ns()
            for byte in data:
                entries.write(bytes([byte]))
            wait_until(lambda: b"the app's uid" in (work / "a.plumb").read_bytes(), "the last line")
            os.write(process.stdin.fileno(), agent.message("stop"))
            assert process.wait(timeout=60) == 0

    with open(work / "a.plumb", "rb") as stream:
        start_ns = agent.Stream().read_all(stream).records["start"][0].time_ns
    lines = cli.report("a.plumb", "log")
    expected = ["newest header", "older header", "oldest header, no NUL", "the app's uid"]
    assert [(line["tag"], line["text"]) for line in lines] == [("Tag", text) for text in expected]
    assert all(before_ns - 1e6 < start_ns + line["time_ns"] < after_ns + 1e6 for line in lines)


@pytest.mark.parametrize(
    "text, words",
    [
        ("echo 'Unable to open log device' >&2", "Unable to open log device"),
        ("echo '--------- beginning of main, as text'; exec sleep 600", "other than log entries"),
        (None, "was not found"),
    ],
)
def test_broken_logcat_is_a_warning(work, text, words):
    env = install_logcat(work, text) if text else {"PATH": str(work)}

    with agent.Agent(target=agent.PACKAGE, package=PACKAGE, logcat=1, env=env) as running:
        running.read_until(running.warnings).send("stop")
        assert running.finish() == agent.STOPPED

    assert words in running.warnings()["logcat-failed"].message


def test_logcat_does_not_outlive_a_killed_agent(work):
    env = install_logcat(work, "echo $$ >pid; exec sleep 600")

    with agent.Agent(target=agent.PACKAGE, package=PACKAGE, logcat=1, env=env) as running:
        pid = int(wait_until(lambda: (work / "pid").exists() and (work / "pid").read_text(), "logcat"))
        running.process.kill()
        wait_until(lambda: not agent.is_running(pid), "logcat to end")
