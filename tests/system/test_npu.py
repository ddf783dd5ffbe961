"""NPUs and DSPs: made-up files and a stand-in qprof behind real adbd, and FastRPC in a real tracefs."""

import json
import os
import pathlib
import shutil
import signal

import pytest
from support import agent, guest, paths
from support.cli import wait_until
from support.rig import SERIAL, Rig

SOURCES = "rknpu.*,ivpu.*,hexagon.*"
IVPU = "sys/class/accel/accel0/device"
SLEEP = "Count: 7\nLast Entered At: {}\nLast Exited At: {}\nAccumulated Duration: 1000\n"
FASTRPC = {"counters": ["fastrpc.calls"]}

guest.PLAIN.add(
    """
    tracing=/sys/kernel/tracing
    touch /dev/fastrpc-cdsp
    record_around rpc-unmounted aarch64 root true
    mount -t tracefs nodev $tracing
    record_around rpc-untraced aarch64 root true

    ./fastrpc-caller events transport_send >$tracing/uprobe_events
    record_around rpc-denied aarch64 user true
    record_around rpc-system aarch64 root ./fastrpc-caller 0x50 20
    overflow() {
        echo 8 >$(echo $tracing/instances/*-fastrpc)/buffer_size_kb
        killall -STOP plumbline-agent-aarch64
        ./fastrpc-caller 0x50 300
        killall -CONT plumbline-agent-aarch64
    }
    record_around rpc-lost aarch64 root overflow
    kill_agent() {
        ls $tracing/instances >out/rpc-instances.txt
        for pid in $(pidof plumbline-agent-aarch64); do
            grep -q guard /proc/$pid/comm || kill -9 $pid
        done
    }
    record_around rpc-killed aarch64 root kill_agent || true
    while pidof plumbline-agent-aarch64 >/dev/null; do sleep 0.1; done

    ./fastrpc-caller events rpmsg_send >$tracing/uprobe_events
    mkfifo -m 666 rpc-go rpc-done
    (cat rpc-go; ./fastrpc-caller 0x99 3; echo >rpc-done) &
    record rpc-target armv7 root
    record_around rpc-idle aarch64 root true
    ls $tracing/instances >out/rpc-left.txt
    echo >$tracing/uprobe_events
    umount $tracing
    rm /dev/fastrpc-cdsp
    """,
    files=[paths.BUILD / "tests/rig/npu/fastrpc-caller"],
    requests={
        **{f"rpc-{case}": FASTRPC for case in ["unmounted", "untraced", "denied", "lost", "idle"]},
        **{f"rpc-{case}": {"counters": ["fastrpc.calls", "sched.*"]} for case in ["system", "killed"]},
        "rpc-target": {
            **FASTRPC,
            "target": agent.PROGRAM,
            "command": ["sh", "-c", "echo >rpc-go; ./fastrpc-caller 0x50 4; cat rpc-done"],
        },
    },
)


def calls(cli, capture):
    return {row["name"]: row for row in cli.report(capture, "slices") if row["track"] == "fastrpc.calls"}


def test_fastrpc_calls_pair_across_cores_beside_scheduling(cli, work, plain_guest):
    capture = plain_guest / "rpc-system.plumb"

    rows = calls(cli, capture)
    cli.run("export", capture, "--format", "json", "-o", "a.json")

    short, spanning = rows.pop("cDSP 0x50 method 2"), rows.pop("cDSP 0x50 method 5")
    assert (short["count"], spanning["count"], rows) == (20, 1, {})
    assert spanning["total_ns"] > short["total_ns"] > 0
    events = json.loads((work / "a.json").read_text())["traceEvents"]
    arguments = {each["name"]: each["args"] for each in events if "tid" in each.get("args", {})}
    inner, outer = arguments[short["name"]], arguments[spanning["name"]]
    assert (inner["result"], outer["result"]) == (0, -14)
    assert inner["pid"] == outer["pid"] == outer["tid"] != inner["tid"]
    assert 0 < outer["remote_ns"] < spanning["total_ns"]
    assert not cli.warnings(capture).keys() & {"sched-no-wakeups", "tracefs-busy", "fastrpc-lost"}
    assert inner["tid"] in {row["tid"] for row in cli.report(capture, "threads")}


def test_fastrpc_calls_are_the_targets_alone(cli, plain_guest):
    capture = plain_guest / "rpc-target.plumb"

    counts = {name: row["count"] for name, row in calls(cli, capture).items()}

    assert counts == {"cDSP 0x50 method 2": 4, "cDSP 0x50 method 5": 1}
    assert not cli.warnings(capture)


def test_fastrpc_overflow_is_marked(cli, plain_guest):
    capture = plain_guest / "rpc-lost.plumb"

    assert 0 < calls(cli, capture)["cDSP 0x50 method 2"]["count"] < 300
    assert "fastrpc-lost" in cli.warnings(capture)


def test_fastrpc_leaves_no_buffer_behind(plain_guest):
    assert len((plain_guest / "rpc-instances.txt").read_text().split()) == 2
    assert (plain_guest / "rpc-left.txt").read_text() == ""


@pytest.mark.parametrize(
    "case, code, words",
    [
        ("unmounted", "tracefs-unmounted", "not mounted"),
        ("untraced", "counter-not-present", "lacks the tracepoints"),
        ("denied", "counter-denied", "may not"),
        ("idle", "counter-zero", "Zero throughout"),
    ],
)
def test_missing_fastrpc_calls_are_explained(cli, plain_guest, case, code, words):
    warnings = cli.warnings(plain_guest / f"rpc-{case}.plumb")

    assert list(warnings) == [code] and words in warnings[code]["message"]


def plant(rig, files):
    for name, text in files.items():
        (rig.root / name).parent.mkdir(parents=True, exist_ok=True)
        (rig.root / name).write_text(text)


@pytest.fixture
def board(work):
    """A Linux board, with empty folders of the rig's own over its accelerators' part of /sys."""
    with Rig(work, "--linux") as rig:
        for folder in ("sys/kernel", "sys/class", "sys/bus"):
            rig.inside("mount", "-t", "tmpfs", "-o", "mode=755", "none", f"{rig.inner_root}/{folder}")
        (rig.root / "sys/kernel/debug").mkdir()
        yield rig


def offers(rig):
    return {each["id"]: each for each in rig.cli.json("counters", "-d", SERIAL)}


def test_planted_values_come_out_exactly(board):
    plant(
        board,
        {
            "sys/kernel/debug/rknpu/load": "NPU load:  Core0: 90%, Core1: 30%, Core2:  0%,\n",
            "sys/kernel/debug/qcom_stats/cdsp": SLEEP.format(1, 2),
            "sys/kernel/debug/qcom_stats/adsp": SLEEP.format(2, 1),
            f"{IVPU}/uevent": "DRIVER=intel_vpu\n",
            f"{IVPU}/npu_busy_time_us": "5000\n",
            f"{IVPU}/npu_memory_utilization": "5368709120\n",
            f"{IVPU}/npu_current_frequency_mhz": "1400\n",
        },
    )
    # To open it would be to wait for ever.
    os.mkfifo(board.root / "sys/kernel/debug/rknpu/freq")

    board.cli.run(
        "record", "-d", SERIAL, "--system-wide", "-C", SOURCES, "--duration", "0.4", "-o", "a.plumb"
    )

    assert {name: row["mean"] for name, row in board.cli.counters("a.plumb").items()} == {
        "rknpu.load": 40,
        "rknpu.load[0]": 90,
        "rknpu.load[1]": 30,
        "rknpu.load[2]": 0,
        "ivpu.usage": 0,
        "ivpu.memory": 5 << 30,
        "ivpu.frequency": 1400000000,
        "hexagon.awake": 100,
        "hexagon.others_awake[1]": 0,
    }
    assert board.cli.warnings("a.plumb")["counter-zero"]["message"] == "Zero throughout: ivpu.usage."


def test_closed_debugfs_is_a_denial_only_with_the_hardware(board):
    names = ["rknpu.load", "hexagon.awake", "fastrpc.calls"]
    (board.root / "sys/kernel/debug").chmod(0o700)
    without = offers(board)
    plant(board, {"sys/bus/platform/drivers/RKNPU/fdab0000.npu": "", "dev/adsprpc-smd": ""})

    with_hardware = offers(board)

    assert all(without[name]["reason"].startswith("Not present") for name in [*names, "qprof.npu_usage"])
    assert all(with_hardware[name]["reason"].startswith("Denied") for name in names)
    assert all("as root" in with_hardware[name]["reason"] for name in names)


def test_dsp_is_found_by_one_who_may_not_list_dev(board):
    (board.root / "sys/kernel/debug").chmod(0o700)
    plant(board, {"dev/fastrpc-cdsp": ""})
    (board.root / "dev").chmod(0o711)

    assert offers(board)["fastrpc.calls"]["reason"].startswith("Denied")


ANDROID = ("vendor/bin", "vendor/qprof/libs", "vendor/qprof/backends")
LINUX = (
    "data/shared/QualcommProfiler/bins",
    "var/QualcommProfiler/libs",
    "var/QualcommProfiler/libs/backends",
)


def install_qprof(rig, places=LINUX, **setup):
    programs, libraries, backends = places
    files = [f"{programs}/qprof", f"{libraries}/libQualcommProfilerApi.so", f"{backends}/dsp.so"]
    plant(rig, {**dict.fromkeys(files, ""), "tmp/qprof.json": json.dumps(setup)})
    shutil.copy(paths.SOURCE / "tests/rig/npu/qprof.py", rig.root / files[0])


def record_until(rig, condition, counters="qprof.npu_usage", target=("--system-wide",), kill=False):
    """Returns the capture's counters and warnings."""

    def is_met():
        assert process.poll() is None, process.stderr.read()
        return rig.tracer_runs("qprof") and (rig.cli.folder / "a.plumb").exists() and condition()

    with rig.cli.start("record", "-d", SERIAL, "-C", counters, "-o", "a.plumb", *target) as process:
        try:
            wait_until(is_met, "qprof")
            if kill:
                (pid,) = [
                    pid
                    for pid in rig.agents()
                    if "guard" not in pathlib.Path(f"/proc/{pid}/comm").read_text()
                ]
                os.kill(pid, signal.SIGKILL)
            else:
                process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        finally:
            process.kill()
    return rig.cli.counters("a.plumb"), rig.cli.warnings("a.plumb")


def has_points(rig, count=20):
    return lambda: rig.cli.counters("a.plumb").get("qprof.npu_usage", {}).get("count", 0) >= count


def has_warning(rig):
    return lambda: "qprof-failed" in rig.cli.warnings("a.plumb")


def check_nothing_is_left(rig):
    wait_until(lambda: not rig.agents(), "the agent and its guards to end")
    folders = [run["result_dir_path"] for run in rig.tracer_runs("qprof")]
    assert folders and not any(os.path.exists(f"{rig.root}{folder}") for folder in folders)
    assert "qprof" not in rig.inside("sh", "-c", "cat /proc/[0-9]*/comm || true").stdout


def test_qprof_is_recorded_beside_a_program_and_is_no_part_of_it(rig):
    install_qprof(rig, ANDROID)
    assert offers(rig)["qprof.npu_usage"]["available"] and not rig.tracer_runs("qprof")

    counters, warnings = record_until(rig, has_points(rig), "qprof.*,thread.cpu_time", ["sleep", "100"])

    assert {name: row["mean"] for name, row in counters.items() if "qprof" in name and row["count"]} == {
        "qprof.npu_usage": 37.5,
        "qprof.hmx_usage": 12.25,
        "qprof.npu_frequency": 1478.5e6,
        "qprof.packets": 250.5e6,
        "qprof.read_256": 8e9,
        "qprof.metric[4183]": 1012.25,
    }
    assert (
        list(warnings) == ["counter-not-present"]
        and "qprof.hmx_active" in warnings["counter-not-present"]["message"]
    )
    assert [row["name"] for row in rig.cli.report("a.plumb", "threads")] == ["sleep"]
    assert "MemNoc Clock Vote (MHz)" in [track.get("label") for track in rig.cli.info("a.plumb")["tracks"]]
    check_nothing_is_left(rig)


def test_qprof_that_ignores_signals_ends_with_a_killed_agent(board):
    install_qprof(board, manner="stubborn", unit_ns=10**6)

    _, warnings = record_until(board, has_points(board), kill=True)

    assert "qprof-clock" not in warnings
    assert [run["metric_id_list"] for run in board.tracer_runs("qprof")] == [[4098]]
    check_nothing_is_left(board)


def test_qprof_falls_back_to_the_second_npu_and_to_arrival_times(board):
    install_qprof(board, has="nsp1", unit_ns=0, values={4098: 0})

    counters, warnings = record_until(board, has_points(board))

    assert counters["qprof.npu_usage"]["max"] == 0
    assert set(warnings) == {"qprof-second-npu", "qprof-clock", "counter-zero"}


def test_qprof_is_started_again_when_its_time_is_up(board):
    install_qprof(board, has="cdsp", manner="brief")

    _, warnings = record_until(board, has_points(board, 50))

    assert not warnings
    assert [run["capabilities_list"] for run in board.tracer_runs("qprof")][1:3] == 2 * [
        "profiler:cdsp-dsp-metrics"
    ]
    check_nothing_is_left(board)


@pytest.mark.parametrize(
    "setup, words",
    [
        (
            {"has": "none"},
            ["missing", "status 3", "Platform Software support for NPU0 metrics is not available"],
        ),
        ({"manner": "crashing"}, ["incomplete", "status 1", "failed with error code= -2”"]),
        ({"manner": "silent"}, ["missing", "no value", "“[DRM_FE] drm fe debug is not enabled”"]),
    ],
)
def test_qprofs_failure_is_quoted(board, setup, words):
    def has_run_a_while():
        return board.cli.info("a.plumb")["duration_ns"] > 10**9

    install_qprof(board, **setup)

    _, warnings = record_until(board, has_run_a_while if "no value" in words else has_warning(board))

    assert list(warnings) == ["qprof-failed"]
    assert all(each in warnings["qprof-failed"]["message"] for each in words)
    check_nothing_is_left(board)


def test_qprof_that_may_not_run_is_denied_unless_path_has_another(board):
    install_qprof(board)
    (board.root / LINUX[0] / "qprof").chmod(0o700)
    assert offers(board)["qprof.npu_usage"]["reason"].startswith("Denied")

    install_qprof(board, ("system/bin", *LINUX[1:]))

    assert offers(board)["qprof.npu_usage"]["available"]
