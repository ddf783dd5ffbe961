"""One capture over every route, against real peers. test_usb.py makes it over USB."""

import contextlib
import json
import shutil
import subprocess

import pytest
from support import paths, peers, routes
from support.cli import wait_until
from support.rig import SERIAL, Rig


@contextlib.contextmanager
def adb_server(work):
    with Rig(work, "--linux") as rig:
        yield rig, SERIAL


@contextlib.contextmanager
def remote_server(work):
    with Rig(work, "--linux") as rig:
        rig.cli.env["ADB_SERVER_SOCKET"] = "none"
        yield rig, f"server:127.0.0.1:5037/{SERIAL}"


@contextlib.contextmanager
def direct(work):
    with Rig(work, "--no-server", "--unauthorized") as rig:
        with rig.cli.start("counters", "-d", f"adb:{SERIAL}") as first:
            assert "Tap Allow" in first.stderr.readline()
            rig.allow()
            assert "cpu.usage" in first.stdout.read()
        yield rig, f"adb:{SERIAL}"


@contextlib.contextmanager
def tls(work):
    with Rig(work, "--linux", "--no-server") as rig:
        with peers.Peer(
            peers.wireless_debugging(rig, lambda key: key == peers.own_public_key(rig.cli)), rig
        ) as peer:
            yield rig, f"adb:{peer.address}"


@contextlib.contextmanager
def ssh(work):
    with Rig(work, "--linux", "--no-server") as rig:
        peers.start_sshd(rig)
        yield rig, "ssh:board"


@contextlib.contextmanager
def agent_server(work):
    with Rig(work, "--linux", "--no-server") as rig, peers.Agent(work, rig.wrapper) as agent:
        rig.cli.env["PLUMBLINE_TOKEN"] = "sesame"
        yield rig, f"tcp:127.0.0.1:{agent.serve()}"


@contextlib.contextmanager
def discovered(work):
    with Rig(work, "--linux") as rig:
        rig.cli.run("install-agent", "--start-server")
        yield rig, f"tcp:@{SERIAL}"


@pytest.mark.parametrize("route", [adb_server, remote_server, direct, tls, ssh, agent_server, discovered])
def test_a_capture(work, route):
    with route(work) as (rig, device):
        rig.cli.run("record", "-d", device, "-o", "a.plumb", *routes.RECORD, routes.WORKLOAD, *routes.WORK)
        tool = [
            *rig.wrapper,
            paths.PROGRAMS / "device-tool",
            "echo",
            device,
            "1",
            "4091",
            "70000",
            "3000000",
            "3000001",
        ]
        subprocess.run(tool, env=rig.cli.env, check=True, timeout=120)

        routes.check(rig.cli, "a.plumb", device)


@pytest.mark.parametrize("route", [adb_server, ssh, agent_server])
def test_words_and_status_pass_intact(work, route):
    words = ["a b", "", "'\"\\", "$(id) `id` *", "é\n#", "-x"]
    with route(work) as (rig, device):
        script = 'printf "[%s]" "$@"; exit 255'
        said = rig.cli.run(
            "record", "-d", device, "-o", "a.plumb", "--", "sh", "-c", script, "sh", *words
        ).stdout

        assert said == "".join(f"[{word}]" for word in words)
        assert rig.cli.info("a.plumb")["target"]["exit_status"] == 255


@pytest.mark.parametrize("route, peer", [(direct, "/adbd"), (ssh, "sshd: pi")])
def test_a_lost_link_keeps_the_capture(work, route, peer):
    with route(work) as (rig, device), rig.recording("a.plumb", "-d", device, "sleep", "60") as process:
        subprocess.run(["kill", "-9", *map(str, rig.processes(peer))], check=True)

        assert "connection to" in process.communicate(timeout=30)[1] and process.returncode == 1
        assert "link-lost" in rig.cli.warnings("a.plumb") and not rig.cli.info("a.plumb")["complete"]
        wait_until(lambda: not rig.agents() and not rig.processes("sleep"), "the device to be left alone")


def test_ssh_says_what_to_do(work):
    with Rig(work, "--linux", "--no-server") as rig:
        folder = peers.start_sshd(rig)

        def complaint(device):
            return rig.cli.run("counters", "-d", device, status=1).stderr

        assert "Connection refused" in complaint("ssh:board:2223")
        assert "ssh-copy-id nobody@board" in complaint("ssh:nobody@board")
        with peers.Peer(peers.stay_mute, rig) as peer:
            assert "timed out" in complaint(f"ssh:{peer.address}")
        (folder / "known").write_text("")
        assert "Run “ssh board” once" in complaint("ssh:board")


def test_added_devices_are_remembered(work):
    with Rig(work, "--linux") as rig, peers.Agent(work, rig.wrapper) as agent:
        peers.start_sshd(rig)
        served = f"tcp:127.0.0.1:{agent.serve()}"
        rig.cli.run("devices", "--add", "adb:127.0.0.1:1", status=1)
        rig.cli.run("devices", "--add", SERIAL, status=2)
        for device in ("adb:127.0.0.1", "server:127.0.0.1", "ssh:board", served):
            rig.cli.run("devices", "--add", device, env={"PLUMBLINE_TOKEN": "sesame"})

        listed = [SERIAL, f"adb:{SERIAL}", f"server:127.0.0.1:5037/{SERIAL}", "ssh:board", served, "local"]
        assert [(row["id"], row["state"]) for row in rig.cli.json("devices")] == [
            (id, "device") for id in listed
        ]
        assert (work / "config/plumbline/devices.ini").stat().st_mode & 0o077 == 0
        # They do not make the choice of a device ambiguous.
        rig.cli.run("counters")

        agent.run("--stop-server")
        rig.cli.run("devices", "--forget", "adb:127.0.0.1")
        rows = {row["id"]: row for row in rig.cli.json("devices")}
        assert f"adb:{SERIAL}" not in rows
        assert rows[served]["state"] == "offline" and "--start-server" in rows[served]["fix"]


def test_a_damaged_list_is_named_and_kept(cli, work):
    path = work / "config/plumbline/devices.ini"
    path.parent.mkdir(parents=True)
    path.write_text("[ssh:board\n")

    listing = cli.run("devices", "--json")
    assert str(path) in listing.stderr and json.loads(listing.stdout)[0]["id"] == "local"
    assert str(path) in cli.run("devices", "--forget", "ssh:board", status=1).stderr
    assert path.read_text() == "[ssh:board\n"


def test_a_strangers_capture_does_not_choose_an_address(work):
    with agent_server(work) as (rig, device):
        program = shutil.copy(routes.WORKLOAD, work)
        # As another computer, which is known by its machine id.
        (work / "id").write_text("0" * 31 + "1\n")
        other = [
            "unshare",
            "--mount",
            "--uts",
            "sh",
            "-c",
            'hostname other; mount --bind id /etc/machine-id; exec "$@"',
            "sh",
        ]
        options = ["-d", device, "-o", "a.plumb", "-t", "cpu", "--no-download"]
        rig.cli.run("record", *options, program, "--seconds", "0.2", wrapper=other)
        (work / "workload").unlink()

        assert (
            "recorded on another computer" in rig.cli.run("symbols", "--download", "a.plumb", status=1).stderr
        )


def test_recordings_that_start_together_get_a_file_each(cli, work):
    processes = [
        cli.start("record", "-d", "local", "--system-wide", "--duration", "0.1", "-o", work) for _ in range(8)
    ]
    paths_said = {process.communicate(timeout=60)[1].split()[-1] for process in processes}

    assert [process.returncode for process in processes] == [0] * 8
    assert paths_said == {str(path) for path in work.glob("*.plumb")} and len(paths_said) == 8


def test_a_noexec_tmp_is_passed_over(work):
    with ssh(work) as (rig, device):
        (sshd,) = rig.processes("sshd")
        home = work / "ssh/home"
        scratch = home / f"plumbline-{peers.BOARD_UID}"
        scratch.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"noexec,uid={peers.BOARD_UID}", "none", scratch]
        subprocess.run(["nsenter", "-t", str(sshd), "--mount", "--pid", *mount], check=True)

        assert rig.cli.run("install-agent", "-d", device).stdout == f"{home}/.plumbline/plumbline-agent\n"
