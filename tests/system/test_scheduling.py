"""Which thread ran where, and in what state each was. Tracefs is used only inside the guest."""

import collections
import json
import os
import pathlib
import subprocess

import pytest
from support import guest, paths, tracefs

WORKLOAD = paths.PROGRAMS / "workload"
STATES = ["running_ns", "waiting_ns", "sleeping_ns"]
SCHED = {"counters": ["sched.*"]}

# What Android's shell may do: write to some of the shared buffer's files, but make no instance.
guest.PLAIN.add(
    """
    tracing=/sys/kernel/tracing
    work() { taskset 2 ./workload-aarch64 --seconds 0.4 --threads 2 --report out/$1.json; }
    settings() { (cd $tracing; cat tracing_on trace_clock events/enable; ls instances) >out/$1.txt; }

    record_around sched-denied aarch64 user true
    record_around sched-unmounted aarch64 root work sched-unmounted
    mount -t tracefs nodev $tracing
    settings before
    mkdir $tracing/instances/plumbline-99999
    record_around sched-root aarch64 root work sched-root

    chmod a+rx $tracing
    (
        cd $tracing
        chmod a+rx events events/sched events/sched/*/ events/task events/task/*/ per_cpu per_cpu/*/
        chmod a+r current_tracer events/enable events/header_page per_cpu/*/trace_pipe_raw
        chmod a+r events/sched/*/format events/task/*/format
        chmod a+rw tracing_on trace_clock events/sched/*/enable events/task/*/enable
    )
    record_around sched-shell armv7 user work sched-shell
    settings after

    # The guard holds the agent's output open until it is done.
    kill_tracer() {
        mkfifo $1.in $1.out
        exec 4<>$1.in
        cat sched-root.request >&4
        su $1 -c "echo \\$\\$; exec ./plumbline-agent-aarch64 --pipe" <&4 >$1.out &
        (read pid; head -c 17; settings tracing-as-$1; kill -9 $pid; cat) <$1.out >/dev/null
        settings killed-as-$1
    }
    (kill_tracer root; kill_tracer user)

    # With the guard dead too, the journal is left for the next connection.
    mkdir -p -m 777 /data/local/tmp
    orphan() {
        for signal in STOP KILL; do killall -$signal plumbline-agent-aarch64 plumbline-guard || true; done
        settings orphaned
    }
    cp sched-root.request sched-orphan.request
    record_around sched-orphan aarch64 user orphan || true
    while pidof plumbline-agent-aarch64; do sleep 0.1; done
    su user -c "./plumbline-agent-armv7 --keep /data/local/tmp/plumbline-journal" </dev/null
    settings recovered
    rmdir -p /data/local/tmp 2>/dev/null || test ! -e /data

    echo 1 >$tracing/events/task/task_rename/enable
    record_around sched-busy aarch64 user true
    echo 0 >$tracing/events/task/task_rename/enable
    umount $tracing
    """,
    files=[paths.PROGRAMS / "workload-aarch64"],
    requests={f"sched-{case}": SCHED for case in ["denied", "unmounted", "root", "shell", "busy"]},
)


def threads(cli, capture, *args):
    return {row["tid"]: row for row in cli.report(capture, "threads", *args)}


def check_workers(cli, capture, report, core):
    """Two workers shared one core, so each waited while the other ran."""
    rows, slices = threads(cli, capture), cli.report(capture, "slices")
    for worker in report["workers"]:
        row = rows[worker["tid"]]
        turns = {
            each["track"]: each["total_ns"]
            for each in slices
            if each["name"] == f"{row['name']} ({row['tid']})"
        }

        assert row["name"] == worker["name"] and row["pid"] != row["tid"]
        # A hypervisor's pauses count as running, but not as CPU time.
        assert 0.95 * worker["cpu_ns"] < row["running_ns"] < 1.5 * worker["cpu_ns"]
        assert row["waiting_ns"] > 0.5 * worker["cpu_ns"]
        assert list(turns) == [f"sched.cores[{core}]"]
        assert 0.9 * row["running_ns"] < turns[f"sched.cores[{core}]"] <= row["running_ns"]


def test_a_programs_threads_run_wait_and_sleep(cli, work):
    core = max(os.sched_getaffinity(0))
    script = f"{WORKLOAD} --seconds 0.4 --threads 2 --report report.json; sleep 0.5"

    cli.run(
        "record", "-C", "sched.*,thread.cpu_time", "-o", "a.plumb", "taskset", "-c", core, "sh", "-c", script
    )

    check_workers(cli, "a.plumb", json.loads((work / "report.json").read_text()), core)
    duration_ns, rows = cli.info("a.plumb")["duration_ns"], cli.report("a.plumb", "threads")
    assert len({row["tid"] for row in rows}) == len(rows)
    assert next(row for row in rows if row["name"] == "sleep")["sleeping_ns"] > 0.45e9
    # The first process lives throughout, so its states fill any range in the middle.
    start = duration_ns // 2_500_000
    rows = cli.report("a.plumb", "threads", "--from", f"{start / 1000}", "--to", f"{(start + 200) / 1000}")
    assert max(sum(row[state] or 0 for state in STATES) for row in rows) == 200_000_000


def test_threads_that_never_switch_have_a_state_when_attached(cli):
    with subprocess.Popen([WORKLOAD, "--threads", "2", "--wait"], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            cli.run(
                "record", "-C", "sched.threads", "--pid", process.pid, "--duration", "0.4", "-o", "a.plumb"
            )
        finally:
            process.kill()

    rows, duration_ns = threads(cli, "a.plumb"), cli.info("a.plumb")["duration_ns"]

    assert len(rows) == 3
    assert all(0.39e9 < row["sleeping_ns"] <= duration_ns for row in rows.values())


@pytest.mark.skipif(os.getuid() != 0, reason="needs root")
def test_this_machines_tracefs_is_hidden_from_the_tests(cli):
    mounts = [line.split()[:2] for line in pathlib.Path("/proc/self/mounts").read_text().splitlines()]
    assert all(["hidden", folder] in mounts for folder in filter(os.path.isdir, tracefs.FOLDERS))
    assert not tracefs.is_in_reach()

    cli.run("record", "-d", "local", "--system-wide", "-C", "sched.*", "--duration", "0.3", "-o", "a.plumb")

    assert "is not mounted" in cli.warnings("a.plumb")["sched-no-wakeups"]["message"]
    assert any(
        row["name"].startswith("plumbline-agent") and row["running_ns"]
        for row in cli.report("a.plumb", "threads")
    )


@pytest.mark.parametrize("case", ["root", "shell", "unmounted"])
def test_the_whole_systems_threads_are_followed(cli, plain_guest, case):
    capture = plain_guest / f"sched-{case}.plumb"

    check_workers(cli, capture, json.loads(capture.with_suffix(".json").read_text()), core=1)

    assert set(cli.warnings(capture)) == ({"sched-no-wakeups"} if case == "unmounted" else set())
    assert ("Sleeping or Woken" in cli.run("report", capture, "--view", "threads").stdout) == (
        case == "unmounted"
    )
    assert "Core 1, Cortex-A72" in {track.get("label") for track in cli.info(capture)["tracks"]}
    # With wake-ups, a wait comes before every turn but that of a thread which was already running.
    counts = collections.Counter()
    for row in cli.report(capture, "slices"):
        counts[row["name"]] += row["count"]
    assert (counts["Waiting"] > 0.9 * counts["Running"]) == (case != "unmounted")


def test_tracefs_is_left_as_it_was_found(plain_guest):
    before = (plain_guest / "before.txt").read_text()

    assert (plain_guest / "after.txt").read_text() == before
    for user in ["root", "user"]:
        assert (plain_guest / f"tracing-as-{user}.txt").read_text() != before
        assert (plain_guest / f"killed-as-{user}.txt").read_text() == before
    assert (plain_guest / "orphaned.txt").read_text() != before
    assert (plain_guest / "recovered.txt").read_text() == before


@pytest.mark.parametrize("case, code", [("denied", "sched-denied"), ("busy", "tracefs-busy")])
def test_a_refusal_is_explained(cli, plain_guest, case, code):
    assert set(cli.warnings(plain_guest / f"sched-{case}.plumb")) == {code}
