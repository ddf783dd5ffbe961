"""The totals in a capture agree with the kernel's own accounting of the same program."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from support import agent, paths
from support.cli import wait_until
from support.rig import SERIAL, rig  # noqa: F401

PAGES = 30000
WORK = ["--seconds", "2", "--pages", str(PAGES), "--threads", "2", "--child"]
COUNTERS = ["-C", "process.*,thread.cpu_time"]
WORKLOAD = paths.PROGRAMS / "workload"
DENY_PERF = paths.PROGRAMS / "deny-perf"
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def check(cli, capture, kernel, tolerance):
    counters = cli.counters(capture)
    assert cli.info(capture)["complete"]
    assert kernel["cpu_ns"] >= 2e9 and kernel["page_faults"] >= kernel["pages"] == PAGES
    assert counters["process.cpu_time"]["total"] == pytest.approx(kernel["cpu_ns"], rel=tolerance)
    assert counters["process.page_faults"]["total"] == pytest.approx(kernel["page_faults"], rel=tolerance)
    assert counters["process.cpu_time"]["max"] <= 1.01e9 * os.cpu_count()
    assert counters["process.rss"]["max"] == pytest.approx(PAGES * os.sysconf("SC_PAGESIZE"), rel=0.1)
    assert counters["process.threads"]["max"] == 4

    # Without perf events, what a thread does between the last scan and its end is unknown.
    slack_ns = 60e6 if "perf-denied" in cli.warnings(capture) else 0
    assert "threads-missed" not in cli.warnings(capture)
    threads = {row["tid"]: row for row in cli.report(capture, "threads")}
    for worker in kernel["workers"]:
        row = threads[worker["tid"]]
        assert row["name"] == worker["name"]
        assert row["cpu_ns"] == pytest.approx(worker["cpu_ns"], abs=0.05 * worker["cpu_ns"] + slack_ns)
    return counters


def launch(cli, work, **options):
    command = [WORKLOAD, *WORK, "--report", "kernel.json"]
    cli.run("record", *COUNTERS, "-o", "a.plumb", "--", *command, **options)
    return json.loads((work / "kernel.json").read_text())


def attach(cli, workload, find_pid, release, *device, **options):
    """Holds the workload's threads until the capture has begun."""
    with workload:
        assert workload.stdout.readline() == "ready\n"
        pid = find_pid()
        arguments = ["record", *COUNTERS, "--live", "-o", "a.plumb", *device, "--pid", pid]
        with cli.start(*arguments, **options) as recorder:
            try:
                assert recorder.stdout.readline(), recorder.stderr.read()
            finally:
                release(pid)
            kernel = json.loads(workload.communicate(timeout=120)[0])
            complaint = recorder.communicate(timeout=120)[1]
    assert recorder.returncode == 0, complaint
    return kernel


def start_waiting(*command, env=None):
    command = [*command, *WORK, "--wait", "--report", "-"]
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)


def let_go(pid):
    os.kill(pid, signal.SIGUSR1)


def attach_directly(workload, **options):
    with workload:
        assert workload.stdout.readline() == "ready\n"
        with agent.Agent(target=agent.PROCESS, pid=workload.pid, **options) as said:
            try:
                said.started()
            finally:
                let_go(workload.pid)
            kernel = json.loads(workload.communicate(timeout=120)[0])
            assert said.finish() == agent.TARGET_EXITED
    return said, kernel


def test_launched(cli, work):
    kernel = launch(cli, work)

    counters = check(cli, "a.plumb", kernel, 0.02)
    # The program cannot count the switches of its own exit.
    expected = pytest.approx(kernel["context_switches"], rel=0.02, abs=40)
    assert counters["process.context_switches"]["total"] == expected


def test_launched_with_perf_denied(cli, work):
    kernel = launch(cli, work, wrapper=[DENY_PERF])

    counters = check(cli, "a.plumb", kernel, 0.05)
    expected = pytest.approx(kernel["context_switches"], rel=0.05, abs=40)
    assert counters["process.context_switches"]["total"] == expected
    assert "perf_event_paranoid" in cli.warnings("a.plumb")["perf-denied"]["fix"]


@pytest.mark.parametrize("wrapper, tolerance", [([], 0.02), ([DENY_PERF], 0.05)], ids=["perf", "perf-denied"])
def test_attached_to_running_threads(cli, wrapper, tolerance):
    workload = start_waiting(WORKLOAD)

    kernel = attach(cli, workload, lambda: workload.pid, let_go, wrapper=wrapper)

    check(cli, "a.plumb", kernel, tolerance)


@pytest.mark.parametrize("target", [agent.PROGRAM, agent.PROCESS], ids=["launched", "attached"])
def test_as_an_ordinary_user(work, target):
    # The build folder may be closed to other users.
    user = NOBODY if os.getuid() == 0 else []
    options = {"program": shutil.copy(agent.NATIVE, work), "wrapper": user, "counters": ["process.*"]}
    program = shutil.copy(WORKLOAD, work)

    if target == agent.PROGRAM:
        command = [program, *WORK, "--report", "kernel.json"]
        said = agent.run(target=target, command=command, folder=str(work), **options)
        kernel = json.loads((work / "kernel.json").read_text())
    else:
        said, kernel = attach_directly(start_waiting(*user, program), **options)

    assert said.records["start"][0].uid != 0
    assert said.total("process.cpu_time") == pytest.approx(kernel["cpu_ns"], rel=0.02)
    assert said.total("process.page_faults") == pytest.approx(kernel["page_faults"], rel=0.02)
    assert said.total("process.context_switches") > 0
    assert "counter-denied" not in said.warnings()


@pytest.mark.parametrize("wrapper", [[], [DENY_PERF]], ids=["perf", "perf-denied"])
def test_brief_children_and_orphans_count(work, wrapper):
    """Forty children, each too brief for a scan to see, and one that outlives its parent."""
    script = f"""
        ({WORKLOAD} --seconds 0.3 --report orphan.json &)
        for i in $(seq 40); do {WORKLOAD} --seconds 0.02 --report $i.json; done
        until [ -s orphan.json ]; do sleep 0.1; done"""

    said = agent.run(
        wrapper=wrapper, target=agent.PROGRAM, command=["sh", "-c", script], folder=str(work), counters=["*"]
    )

    reports = [json.loads(path.read_text()) for path in work.glob("*.json")]
    assert len(reports) == 41
    # The shell, and the exits, come on top of what the children report.
    assert 1 <= said.total("process.cpu_time") / sum(report["cpu_ns"] for report in reports) < 1.2


def test_cpu_time_in_no_threads_track_is_reported():
    script = "i=0; while [ $i -lt 2000 ]; do /bin/true; i=$((i + 1)); done"

    said = agent.run(target=agent.PROGRAM, command=["sh", "-c", script], counters=["*.cpu_time"])

    assert "threads-missed" in said.warnings()


def test_switches_of_brief_children_are_reported_missing_without_perf():
    script = "read go; i=0; while [ $i -lt 2000 ]; do /bin/true; i=$((i + 1)); done"

    with subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE) as shell:
        options = {"target": agent.PROCESS, "pid": shell.pid, "counters": ["process.context_switches"]}
        with agent.Agent(wrapper=[DENY_PERF], **options) as said:
            said.started()
            shell.communicate(b"\n", timeout=120)
            said.finish()

    assert "perf_event_paranoid" in said.warnings()["switches-missed"].fix


@pytest.mark.parametrize(
    "handling, warns", [("--ignore-signal=CHLD", True), ("--default-signal=CHLD", False)]
)
def test_parent_that_ignores_its_children_is_reported_without_perf(handling, warns):
    command = ["env", handling, "sleep", "0.1"]

    said = agent.run(
        wrapper=[DENY_PERF], target=agent.PROGRAM, command=command, counters=["process.cpu_time"]
    )

    assert ("children-missed" in said.warnings()) == warns


def test_io_of_a_program_and_its_children_counts_once():
    script = "for i in 1 2 3; do head -c 10000000 /dev/zero >/dev/null; (sleep 0.2); done"

    said = agent.run(target=agent.PROGRAM, command=["sh", "-c", script], counters=["process.io_*"])

    assert said.total("process.io_write") == 30000000
    assert said.total("process.io_read") == pytest.approx(30000000, rel=0.01)


@pytest.mark.skipif(os.getuid() != 0, reason="needs a process of another user")
def test_another_users_process_records_from_proc_and_its_io_is_unknown(work):
    options = {"program": shutil.copy(agent.NATIVE, work), "wrapper": NOBODY, "counters": ["process.*"]}

    said, kernel = attach_directly(start_waiting(WORKLOAD), **options)

    assert said.total("process.cpu_time") == pytest.approx(kernel["cpu_ns"], rel=0.05)
    assert set(said.warnings()) == {"perf-denied", "counter-denied"}
    assert said.values("process.io_read") == []


def test_launched_through_adbd(rig):  # noqa: F811
    report = "/data/local/tmp/kernel.json"
    command = [rig.push(WORKLOAD), *WORK, "--report", report]

    rig.cli.run("record", "-d", SERIAL, *COUNTERS, "-o", "a.plumb", "--", *command)

    check(rig.cli, "a.plumb", json.loads(rig.shell(f"cat {report}")), 0.02)


def test_attached_through_adbd(rig):  # noqa: F811
    adb = [*rig.full_wrapper, rig.adb_folder / "adb", "shell", "-n"]
    workload = start_waiting(*adb, rig.push(WORKLOAD), env=rig.cli.env)

    def find_pid():
        outer = min(wait_until(lambda: rig.processes("workload"), "the workload"))
        with open(f"/proc/{outer}/status") as status:
            return next(line for line in status if line.startswith("NSpid:")).split()[-1]

    kernel = attach(rig.cli, workload, find_pid, lambda pid: rig.shell(f"kill -USR1 {pid}"), "-d", SERIAL)

    check(rig.cli, "a.plumb", kernel, 0.02)
