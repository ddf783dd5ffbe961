"""Devices and native programs, through a real adb server and adbd."""

import contextlib
import os
import shutil
import signal
import stat

import pytest
from support import paths
from support.cli import wait_until
from support.rig import SERIAL, SHELL_UID, Rig, WrappedCli

AGENT = "data/local/tmp/plumbline-agent"


def states(cli):
    return [(device["id"], device["name"], device["state"]) for device in cli.json("devices")]


def test_a_device_comes_and_goes(rig):
    attached = [(SERIAL, "Pixel 8", "device"), ("local", "This Computer", "device")]
    assert states(rig.cli) == attached

    rig.unplug()
    assert states(rig.cli) == attached[1:]
    assert "not attached" in rig.cli.run("apps", "-d", SERIAL, status=1).stderr

    rig.plug()
    assert states(rig.cli) == attached


def test_an_unauthorized_device_works_once_allowed(work):
    with Rig(work, "--unauthorized") as phone:
        assert states(phone.cli)[0][2] == "unauthorized"
        assert "Tap Allow" in phone.cli.run("apps", status=1).stderr

        phone.allow()
        assert "com.acme.racer" in phone.cli.run("apps").stdout


def test_a_server_is_started_only_when_none_answers(rig, work):
    cli = WrappedCli(work, rig.full_wrapper)
    cli.env["PATH"] = f"{rig.adb_folder}:{os.environ['PATH']}"
    first = rig.servers()
    assert states(cli)[0][0] == SERIAL and rig.servers() == first

    rig.kill_server()
    assert cli.run("devices").stderr == ""
    assert len(rig.servers()) == 1


def test_the_agent_is_pushed_only_when_it_differs(rig):
    copy, ours = rig.root / AGENT, (paths.AGENTS / "plumbline-agent-x86_64").read_bytes()

    def install():
        rig.cli.run("counters")
        assert copy.read_bytes() == ours and stat.S_IMODE(copy.stat().st_mode) == 0o755
        assert os.listdir(copy.parent) == [copy.name]
        return copy.stat().st_ino

    first = install()
    assert install() == first

    # Of the same size, and running.
    copy.write_bytes(ours[:-1] + bytes([ours[-1] ^ 1]))
    rig.shell(f"trap '' HUP; (sleep 600 | /{AGENT} --pipe) >/dev/null 2>&1 &")
    old = wait_until(rig.agents, "the old agent")
    assert install() != first and set(old) <= set(rig.agents())

    copy.chmod(0o644)
    install()


def test_a_moved_prefix_pushes_its_own_agent(rig, work):
    cli, agent = work / "bin/plumbline-cli", work / "libexec/plumbline/plumbline-agent-x86_64"
    for path, source in [(cli, paths.CLI), (agent, paths.AGENTS / agent.name)]:
        path.parent.mkdir(parents=True)
        shutil.copy(source, path)
    agent.write_bytes(agent.read_bytes() + b"moved")

    rig.inside(cli, "counters")

    assert (rig.root / AGENT).read_bytes().endswith(b"moved")


def test_a_refused_push_is_quoted(rig):
    rig.inside(
        "mount", "-t", "tmpfs", "-o", f"size=4k,uid={SHELL_UID}", "none", f"{rig.inner_root}/data/local/tmp"
    )

    result = rig.cli.run("counters", status=1)

    assert "Could not copy the agent" in result.stderr and "No space left" in result.stderr
    assert os.listdir(rig.root / "data/local/tmp") == []


def test_a_native_program_gets_its_words_intact(rig):
    words = ["a b", "$HOME", "it's", "", "*", "x\ny"]
    script = 'id -u >out; printf "%s|" "$@" >>out; echo done; exit 3'

    rig.cli.run(
        "record",
        "-d",
        SERIAL,
        "-o",
        "a.plumb",
        "--cwd",
        "/data/local/tmp",
        "--",
        "sh",
        "-c",
        script,
        "sh",
        *words,
    )

    assert (rig.root / "data/local/tmp/out").read_text() == f"{SHELL_UID}\n" + "|".join(words) + "|"
    info = rig.cli.info("a.plumb")
    assert info["complete"] and info["target"]["exit_status"] == 3
    assert (info["device"]["id"], info["device"]["name"], info["device"]["arch"]) == (
        SERIAL,
        "Pixel 8",
        "x86_64",
    )


def test_a_missing_program_is_named(rig, work):
    result = rig.cli.run("record", "-d", SERIAL, "-o", "a.plumb", "no-such-program", status=1)

    assert "no-such-program" in result.stderr and not (work / "a.plumb").exists()


def test_a_plain_linux_board_records_but_has_no_apps(work):
    with Rig(work, "--linux") as board:
        board.cli.run("record", "--system-wide", "--duration", "0.3", "-o", "a.plumb")

        assert board.cli.counters("a.plumb")["memory.available"]["min"] > 0
        assert (board.root / f"tmp/plumbline-{SHELL_UID}/plumbline-agent").exists()
        assert "does not run Android" in board.cli.run("apps", status=1).stderr


def test_a_folder_that_another_user_made_is_not_trusted(work):
    with Rig(work, "--linux") as board:
        planted = board.root / f"tmp/plumbline-{SHELL_UID}"
        planted.mkdir()
        planted.chmod(0o777)

        assert "no place for the agent" in board.cli.run("counters", status=1).stderr
        assert os.listdir(planted) == []


TARGETS = {"program": ["sleep", "600"], "app": ["--package", "com.acme.racer"]}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "cut, cause",
    [(Rig.unplug, "was disconnected"), (Rig.kill_server, "adb server stopped")],
    ids=["unplug", "kill-server"],
)
def test_a_lost_link_keeps_the_capture_and_leaves_no_agent(rig, target, cut, cause):
    with rig.recording("a.plumb", *TARGETS[target]) as process:
        seen = rig.cli.info("a.plumb")["duration_ns"]
        cut(rig)
        stderr = process.communicate(timeout=60)[1]

    assert process.returncode == 1 and cause in stderr and "a.plumb" in stderr
    info = rig.cli.info("a.plumb")
    assert not info["complete"] and info["duration_ns"] >= seen
    wait_until(
        lambda: not rig.agents() and not rig.processes("sleep") and not rig.processes("logcat"), "the end"
    )


def test_a_link_that_goes_quiet_ends_both_sides(rig):
    with rig.recording("a.plumb", *TARGETS["app"]) as process:
        rig.freeze()
        stderr = process.communicate(timeout=60)[1]

    assert process.returncode == 1 and "said nothing" in stderr
    assert not rig.cli.info("a.plumb")["complete"]
    wait_until(lambda: not rig.agents(), "the agents to end", timeout=90)


@pytest.mark.parametrize("target", TARGETS)
def test_killing_the_host_leaves_no_agent(rig, target):
    with rig.recording("a.plumb", *TARGETS[target]) as process:
        process.kill()

    assert not rig.cli.info("a.plumb")["complete"]
    wait_until(
        lambda: not rig.agents() and not rig.processes("sleep") and not rig.processes("logcat"), "the end"
    )


def test_killing_the_agents_is_named(rig):
    with rig.recording("a.plumb", *TARGETS["app"]) as process:
        for pid in rig.agents():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        stderr = process.communicate(timeout=60)[1]

    assert process.returncode == 1 and "signal 9" in stderr
    assert not rig.cli.info("a.plumb")["complete"]
