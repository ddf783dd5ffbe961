"""DRM drivers, their profiling switches and the GPU's files, on a made-up board behind a real adbd."""

import os
import signal

import pytest
from support import paths
from support.cli import wait_until
from support.rig import SERIAL, SHELL_UID, Rig

DEVICE = "sys/class/drm/renderD128/device"
PROFILING = f"{DEVICE}/profiling"
MIB = 1 << 20


class Board:
    """It has a panthor. The shell user may not open its node, so the agent goes by the driver's name."""

    def __init__(self, rig):
        self.rig, self.cli, self.root = rig, rig.cli, rig.root
        rig.inside("mount", "-t", "tmpfs", "-o", "mode=755", "none", f"{rig.inner_root}/sys/class")
        self.write("dev/dri/renderD128", "", mode=0o600)
        self.write(PROFILING, "0\n", owner=SHELL_UID)
        (self.root / DEVICE / "driver").symlink_to("../../../bus/platform/drivers/panthor")

    def write(self, name, text, mode=0o644, owner=0):
        """Never truncates first, so that the agent cannot read half of it."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        for folder in path.relative_to(self.root).parents[:-2]:
            (self.root / folder).chmod(0o755)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT), "w") as file:
            file.write(text)
        path.chmod(mode)
        os.chown(path, owner, owner)

    def switch(self):
        return (self.root / PROFILING).read_text().strip()

    def journals(self):
        return [*self.root.glob("*/plumbline-switches-*")]

    def offers(self):
        return {row["id"]: row for row in self.cli.json("counters", "-d", SERIAL)}

    def start_client(self, uid=SHELL_UID):
        """Returns the pid of a process that has the node twice, with a made-up fdinfo."""
        root = self.rig.inner_root
        self.set_client(0, 1)
        script = f"""
            exec 5<{root}/dev/dri/renderD128 6<&5
            setpriv --reuid {uid} --regid {uid} --clear-groups sleep 600 >/dev/null 2>&1 &
            until grep -q sleep /proc/$!/comm; do sleep 0.01; done
            mount --bind {root}/rig/fdinfo {root}/proc/$!/fdinfo
            echo $!"""
        return int(self.rig.inside("sh", "-ec", script).stdout)

    def set_client(self, busy_ns, mib):
        keys = {"driver": "panthor", "client-id": 7, "engine-panthor": f"{busy_ns:12} ns"}
        keys |= {"curfreq-panthor": "300000000 Hz", "resident-memory": f"{mib:4} MiB"}
        for fd in "56":
            self.write(f"rig/fdinfo/{fd}", "".join(f"drm-{key}:\t{value}\n" for key, value in keys.items()))

    def start_recording(self, capture, *args):
        process = self.cli.start("record", "-d", SERIAL, "-o", capture, "-C", "drm.*", *args)
        self.await_value(capture, "drm.gpu_memory", lambda row: True)
        return process

    def await_value(self, capture, counter, condition):
        def has_value():
            row = (self.cli.folder / capture).exists() and self.cli.counters(capture).get(counter)
            return row and row["count"] and condition(row)

        wait_until(has_value, counter)


@pytest.fixture
def board(work):
    with Rig(work, "--linux") as rig:
        yield Board(rig)


def stop(process):
    process.terminate()
    assert process.wait(60) == 0, process.stderr.read()
    process.communicate()


def kill(pids):
    for number in [signal.SIGSTOP, signal.SIGKILL]:
        for pid in pids:
            os.kill(pid, number)


def test_planted_work_and_memory(board):
    pid = board.start_client()
    process = board.start_recording("a.plumb", "--pid", pid)
    assert board.switch() == "3"
    board.set_client(20_000_000, 48)
    board.await_value("a.plumb", "drm.gpu_memory", lambda row: row["max"] > MIB)
    stop(process)

    rows = board.cli.counters("a.plumb")
    assert (board.switch(), board.journals()) == ("0", [])
    assert rows["drm.gpu_frequency"]["mean"] == 300e6
    for name in ["drm.gpu_memory", f"drm.gpu_process_memory[{pid}]"]:
        assert (rows[name]["min"], rows[name]["max"]) == (MIB, 48 * MIB)
    seconds = board.cli.info("a.plumb")["duration_ns"] / 1e9
    for name in ["drm.gpu_usage", "drm.gpu_engine_usage[0]", f"drm.gpu_process_usage[{pid}]"]:
        assert rows[name]["mean"] / 100 * seconds == pytest.approx(0.02, rel=0.01)


def test_a_launched_program_that_leaves_the_gpu_alone(board):
    board.cli.run("record", "-d", SERIAL, "-o", "a.plumb", "-C", "drm.gpu_*,thread.*", "--", "sleep", "0.3")

    warnings = board.cli.warnings("a.plumb")
    assert "llvmpipe" in warnings["counter-zero"]["fix"] and "children-ended" not in warnings
    assert "had the GPU open" in warnings["counter-empty"]["message"]
    assert len([name for name in board.cli.counters("a.plumb") if name.startswith("thread.")]) == 1
    assert board.switch() == "0"


def test_a_switch_that_may_not_be_set_is_denied(board):
    assert board.offers()["drm.gpu_usage"]["available"] and board.switch() == "0"

    board.write(PROFILING, "0\n")
    offers = board.offers()
    assert offers["drm.gpu_usage"]["reason"].startswith("Denied")
    assert offers["drm.gpu_usage"]["reason"].endswith(f"echo 3 | sudo tee /{PROFILING}")
    assert offers["drm.gpu_memory"]["available"]

    board.write(PROFILING, "3\n")
    assert board.offers()["drm.gpu_usage"]["available"]


def test_another_users_process_is_a_gap(board):
    pid = board.start_client(uid=1234)
    board.cli.run(
        "record", "-d", SERIAL, "-o", "a.plumb", "-C", "drm.gpu_usage", "--duration", "0.3", "--pid", pid
    )

    assert not board.cli.counters("a.plumb")["drm.gpu_usage"]["count"]
    assert "/proc/PID/fd" in board.cli.warnings("a.plumb")["counter-denied"]["message"]


def test_the_last_of_two_captures_puts_the_switch_back(board):
    pid = board.start_client()
    first = board.start_recording("a.plumb", "--pid", pid)
    second = board.start_recording("b.plumb", "--system-wide")

    stop(first)
    assert board.switch() == "3"
    stop(second)
    assert (board.switch(), board.journals()) == ("0", [])


def is_guard(pid):
    with open(f"/proc/{pid}/comm") as name:
        return name.read() == "plumbline-guard\n"


@pytest.mark.parametrize("ending", ["agent killed", "cable pulled", "guard killed too"])
def test_the_switch_comes_back_however_it_ends(board, ending):
    with board.start_recording("a.plumb", "--pid", board.start_client(), "--no-download") as process:
        assert board.switch() == "3"
        if ending == "cable pulled":
            board.rig.unplug()
        else:
            kill([pid for pid in board.rig.agents() if ending == "guard killed too" or not is_guard(pid)])
        process.communicate(timeout=60)

    if ending == "guard killed too":
        assert board.switch() == "3"
        board.offers()
    wait_until(lambda: (board.switch(), board.journals()) == ("0", []), "the switch to come back")


def test_root_with_no_host_ignores_a_planted_journal(board):
    agent = board.rig.push(paths.AGENTS / "plumbline-agent-x86_64")
    boot = (board.root / "proc/sys/kernel/random/boot_id").read_text().strip()
    board.write("sys/class/other", "1\n")
    for folder in ["tmp", "data/local/tmp"]:
        entry = "\0".join(["", "/sys/class/other", "planted", "1", boot, ""])
        board.write(f"{folder}/plumbline-switches-0", entry, mode=0o600, owner=SHELL_UID)
    said = board.rig.inside(
        "chroot", board.rig.inner_root, agent, "-o", "/tmp/a.plumb", "-C", "drm.gpu_usage",
        "-A", "cp", f"/{PROFILING}", "/tmp/seen",
    )  # fmt: skip

    assert (board.root / "tmp/seen").read_text() == "3\n", said.stderr
    assert board.switch() == "0" and (board.root / "sys/class/other").read_text() == "1\n"


def test_clocks_and_vendors_files(board):
    for name, text in {
        "devfreq/fb000000.gpu/cur_freq": "800000000",
        "devfreq/fb000000.gpu/load": "37@800000000Hz",
        "kgsl/kgsl-3d0/gpuclk": "585000000",
        "kgsl/kgsl/page_alloc": "5368709120",
        "misc/mali0/device/cur_freq": "848000",
    }.items():
        board.write(f"sys/class/{name}", f"{text}\n")
    board.write("sys/class/kgsl/kgsl-3d0/gpubusy", "0 0\n", mode=0o600)
    wanted = "devfreq.gpu_*,kgsl.frequency,kgsl.memory,kgsl.busy,kbase.frequency"
    board.cli.run("record", "-d", SERIAL, "-o", "a.plumb", "-C", wanted, "--system-wide", "--duration", "0.2")

    assert {name: row["mean"] for name, row in board.cli.counters("a.plumb").items()} == {
        "devfreq.gpu_frequency": 800e6,
        "devfreq.gpu_load": 37,
        "kgsl.frequency": 585e6,
        "kgsl.memory": 5 << 30,
        "kbase.frequency": 848e6,
    }
    assert "gpubusy" in board.cli.warnings("a.plumb")["counter-denied"]["message"]
