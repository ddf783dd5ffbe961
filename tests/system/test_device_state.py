"""A capture leaves an Android device as it was found, however it ends."""

import contextlib
import os
import signal

import pytest
from support.cli import wait_until
from support.rig import state

RACER = "com.acme.racer"
AWAKE = {"global.stay_on_while_plugged_in": "7", "system.screen_off_timeout": "2147483647"}
LAYERS = {"global.enable_gpu_debug_layers": "1", "global.gpu_debug_layers": "VK_LAYER_PLUMBLINE_timeline"}


@pytest.fixture
def before(rig):
    rig.harden_perf()
    rig.set_state("system.screen_off_timeout", "30000")
    return state(rig)


@contextlib.contextmanager
def recording(rig, name="a.plumb", package=RACER):
    # Downloading images would be a next connection, which restores by itself.
    options = ("--sample-rate", "100", "--no-download", "--gpu-layer", "on")
    with rig.recording(name, "--package", package, *options) as process:
        values, files = state(rig)
        assert values.items() >= {**AWAKE, **LAYERS, "security.perf_harden": "0"}.items()
        assert values["global.gpu_debug_app"] == package and f"wrap.{package}" in values
        assert str(rig.root / f"data/user/0/{package}/libVkLayer_plumbline.so") in files
        yield process


def kill_all(pids, number=signal.SIGKILL):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def kill_app(rig):
    wait_until(lambda: rig.processes(f"{RACER}:push"), "the app's second process")
    kill_all(rig.processes(RACER))


def kill_agents(rig):
    agents = rig.agents()
    kill_all(agents, signal.SIGSTOP)
    kill_all(agents)


ENDINGS = {
    "stop": lambda rig, process: process.terminate(),
    "the app ends": lambda rig, process: kill_app(rig),
    "force-stop": lambda rig, process: rig.shell(f"am force-stop {RACER}"),
    "the host is killed": lambda rig, process: process.kill(),
    "the host hangs": lambda rig, process: process.send_signal(signal.SIGSTOP),
    "the cable is pulled": lambda rig, process: rig.unplug(),
    "the server is killed": lambda rig, process: rig.kill_server(),
    "the agents are told to end": lambda rig, process: kill_all(rig.agents(), signal.SIGTERM),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_state_is_identical_afterwards(rig, before, ending):
    with recording(rig) as process:
        ENDINGS[ending](rig, process)

        wait_until(lambda: not rig.agents(), "the agents to end")
        wait_until(lambda: state(rig) == before, "the state to be restored")


def test_a_failed_launch_leaves_nothing(rig, before):
    rig.cli.run("record", "--package", RACER, "--activity", "Secret", "-t", "cpu", "-t", "vulkan", status=1)

    assert rig.commands("settings", "put", "global", "gpu_debug_app")
    wait_until(lambda: state(rig) == before, "the state to be restored")


def test_a_capture_that_is_cancelled_before_the_launch_leaves_nothing(rig, before):
    rig.set_state("lock", "pin")
    with rig.cli.start("record", "--package", RACER, "-t", "vulkan") as process:
        wait_until(lambda: "Unlock" in process.stderr.readline(), "the request to unlock")
        assert state(rig)[0].items() >= LAYERS.items()
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    rig.unlock()

    assert state(rig) == before


def test_the_next_connection_restores_what_the_user_has_not_changed_since(rig, before):
    with recording(rig) as process:
        kill_agents(rig)
        assert "state-not-restored" in process.communicate(timeout=60)[1]
    assert state(rig)[0].items() >= AWAKE.items()
    rig.set_state("system.screen_off_timeout", "15000")
    with open(rig.root / "data/local/tmp/plumbline-journal", "ab") as journal:
        journal.write(b"global\0cut_off\0")

    rig.cli.run("apps")

    wait_until(
        lambda: state(rig) == ({**before[0], "system.screen_off_timeout": "15000"}, before[1]), "the rest"
    )


def test_what_could_not_be_undone_is_tried_again(rig, before):
    with recording(rig) as process:
        rig.set_state("settings-refusal", "yes")
        process.terminate()
        assert "state-not-restored" in process.communicate(timeout=60)[1]
    rig.set_state("settings-refusal", None)

    rig.cli.run("apps")

    wait_until(lambda: state(rig) == before, "the state to be restored")


def test_the_last_of_two_captures_restores(rig, before):
    with recording(rig) as first, recording(rig, "b.plumb", "com.acme.racer2") as second:
        first.terminate()
        assert first.wait(60) == 0 and state(rig)[0].items() >= AWAKE.items()
        second.terminate()
        assert second.wait(60) == 0

    wait_until(lambda: state(rig) == before, "the state to be restored")


def test_a_screen_that_cannot_be_kept_on_is_a_warning(rig):
    rig.set_state("settings-refusal", "yes")
    before = state(rig)

    rig.cli.run("record", "--system-wide", "--duration", "0.1", "-o", "a.plumb")

    assert "Permission denial" in rig.cli.warnings("a.plumb")["screen-may-sleep"]["message"]
    assert state(rig) == before


def test_a_capture_is_not_locked_out_by_the_end_of_another(rig, before):
    record = ["record", "--package", RACER, "--sample-rate", "500", "--duration", "0.5", "-o"]
    rig.cli.run(*record, "none.plumb", "--dry-run")
    rig.cli.run(*record, "after.plumb")
    with recording(rig, package="com.acme.racer2") as first, rig.cli.start(*record, "beside.plumb") as second:
        assert second.stderr.readline().startswith("Ready: ")
        first.terminate()
        second.communicate(timeout=60)

    assert rig.cli.info("after.plumb")["samples"] > 0 and rig.cli.info("beside.plumb")["samples"] > 0


def test_the_shell_can_undo_roots_journal(rig, before):
    agent = rig.cli.run("install-agent").stdout.strip()
    keep = f"{agent} --keep /data/local/tmp/plumbline-journal"
    die = "until [ -e /rig/state/global.x ]; do sleep 0.05; done; pkill -9 -x plumbline-agent"
    script = f"PATH=/system/bin:$PATH; (echo global x 1; {die}) | {keep} || true"
    rig.inside("chroot", rig.inner_root, "sh", "-c", script)
    assert state(rig) != before

    rig.cli.run("apps")

    assert state(rig) == before
