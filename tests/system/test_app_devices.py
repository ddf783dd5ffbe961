"""The window with devices on every route: adding them, what is ready, and what they hold."""

import contextlib
import os
import re
import shutil
import threading

import test_direct
from support import apk, peers
from support.cli import wait_until
from support.gui import NO_LEAK_CHECK, Gui, ancestor
from support.rig import SERIAL, Rig

KINDS = ["adb address", "Pair by code", "ssh", "Agent server", "Remote adb server"]
CUTS = ["at the greeting", "at the signature", "at the question", "in TLS"]


def choose(gui, control, steps):
    """Moves down a drop-down list."""
    gui.tap(control)
    gui.find("list item", state="focused")
    gui.keys(*["Down"] * steps, "Return")


@contextlib.contextmanager
def adding(gui, kind, address):
    gui.click("push button", "Add Device…")
    with gui.dialog("Add Device") as dialog:
        if kind != KINDS[0]:
            choose(gui, gui.find(name="Connection", within=dialog), KINDS.index(kind))
            gui.wait_gone("label", re.compile("^The address on the phone"), dialog)
        gui.set_text("Address", address, dialog)
        yield dialog


def test_adding_waits_for_allow_and_is_remembered(work):
    with Rig(work, "--no-server", "--unauthorized") as rig:
        with Gui(work, wrapper=rig.wrapper) as gui:
            with adding(gui, "adb address", "a b") as dialog:
                gui.click("push button", "Add", dialog)
                gui.find(name=re.compile("is not a device. Write it as adb:HOST"), within=dialog)
                gui.set_text("Address", SERIAL, dialog)
                gui.click("push button", "Add", dialog)
                gui.find("label", "Tap Allow on the device", dialog)
                gui.screenshot("add-device-allow", dialog)
                rig.allow()
            gui.find("radio button", "Pixel 8", state="checked")
            gui.choose_app("com.acme.racer")
            assert gui.copy_command()[:2] == ["-d", f"adb:{SERIAL}"]

        with Gui(work, wrapper=rig.wrapper) as gui:
            gui.find("list item", "Pixel 8")
            gui.click("push button", "Forget Device")
            gui.wait_gone("list item", "Pixel 8")
            gui.click("push button", re.compile("Undo"))
            gui.find("list item", "Pixel 8")


def test_the_window_answers_while_a_peer_does_not(rig, work):
    with peers.Peer(peers.stay_mute, rig) as mute, Gui(work, wrapper=rig.wrapper, dark=True) as gui:
        with adding(gui, "Agent server", mute.address) as dialog:
            gui.click("push button", "Add", dialog)
            gui.find("label", "Connecting…", dialog)
            gui.find(name=re.compile("does not answer"), within=dialog)
            gui.screenshot("add-device-failed", dialog)
            gui.click("push button", "Add", dialog)
            wait_until(lambda: len(mute.connections) == 2, "a second try")
            gui.click("push button", "Cancel", dialog)

        with adding(gui, "Pair by code", "127.0.0.1:1") as dialog:
            gui.set_text("Pairing code", "123456", dialog)
            gui.click("push button", "Pair", dialog)
            gui.find(name=re.compile("^Could not pair with 127.0.0.1:1"), within=dialog)
            gui.screenshot("add-device-pairing", dialog)
            gui.keys("Escape")

        # Quitting in mid-attempt.
        gui.click("push button", "Add Device…")
        gui.set_text("Address", mute.address, gui.wait_window("Add Device"))
        gui.click("push button", "Add")
        wait_until(lambda: len(mute.connections) == 3, "a third try")
    assert not (work / "config/plumbline/devices.ini").exists()


def test_each_broken_handshake_is_named_in_the_dialog(rig, work):
    names = ["bad magic", "oversized", *(f"cut {step}" for step in CUTS)]
    with Gui(work, wrapper=rig.wrapper) as gui, adding(gui, "adb address", "none") as dialog:
        for serve, complaint in map(test_direct.MISBEHAVIOUR.get, names):
            may_go_on = threading.Event()
            with peers.Peer(lambda connection: may_go_on.wait(60) and serve(connection), rig) as peer:
                gui.set_text("Address", peer.address, dialog)
                gui.click("push button", "Add", dialog)
                # Only a window that is running can answer this.
                gui.find("label", "Connecting…", dialog)
                may_go_on.set()
                gui.find(name=re.compile(f"^{peer.address} .*{complaint}"), within=dialog)
        gui.click("push button", "Cancel", dialog)


def test_an_agent_server_and_a_remote_adb_server_are_added(rig, work):
    with peers.Agent(work, rig.wrapper) as agent, Gui(work, wrapper=rig.wrapper) as gui:
        address = f"127.0.0.1:{agent.serve()}"
        with adding(gui, "Agent server", address) as dialog:
            gui.set_text("Token", "wrong", dialog)
            gui.click("push button", "Add", dialog)
            gui.find(name=re.compile("token is wrong"), within=dialog)
            gui.set_text("Token", "sesame", dialog)
            gui.click("push button", "Add", dialog)
        gui.find("radio button", os.uname().nodename, state="checked")
        with adding(gui, "Remote adb server", "127.0.0.1") as dialog:
            gui.click("push button", "Add", dialog)
        gui.choose_app("com.acme.racer")
        assert gui.copy_command()[:2] == ["-d", f"server:127.0.0.1:5037/{SERIAL}"]
        assert {row["id"]: row["state"] for row in rig.cli.json("devices")}[f"tcp:{address}"] == "device"


def test_pairing_leads_on_to_the_address(work):
    def server(connection):
        if peers.read(connection, int(peers.read(connection, 4), 16)) == b"host:pair:123456:127.0.0.1:4000":
            connection.sendall(b"OKAY0018Successfully paired to x")

    with Rig(work, "--linux", "--no-server") as rig, peers.Peer(server, rig) as peer:
        with Gui(work, wrapper=rig.wrapper, env={"ADB_SERVER_SOCKET": f"tcp:{peer.address}"}) as gui:
            with adding(gui, "Pair by code", "127.0.0.1:4000") as dialog:
                gui.set_text("Pairing code", "123456", dialog)
                gui.click("push button", "Pair", dialog)
                gui.find("label", re.compile("^Paired"), dialog)
                gui.wait_text("Address", "127.0.0.1:", dialog)
                gui.screenshot("add-device-paired", dialog)
                gui.click("push button", "Cancel", dialog)


def test_the_list_does_not_wait_for_labels(rig, work):
    apk.install(rig, "com.acme.upscale", "Sharpener")
    rig.set_state("pm", "hang-paths")
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.choose_app("com.acme.upscale")
        assert not gui.find_all("label", "Sharpener")
        rig.set_state("pm", None)
        gui.find("label", "Sharpener")


def test_three_devices_record_at_once(work):
    with Rig(work) as rig, peers.Agent(work, rig.wrapper) as agent:
        peers.start_sshd(rig)
        served = f"tcp:127.0.0.1:{agent.serve('-A', 'sleep', '600')}"
        rig.cli.run("devices", "--add", served, env={"PLUMBLINE_TOKEN": "sesame"})
        program = shutil.copy("/bin/sleep", work / "from here")
        with Gui(work, wrapper=rig.wrapper, env={"PATH": rig.cli.env["PATH"]}) as gui:

            def start(name):
                path = gui.start_capture(name)
                gui.find("image", "Timeline")
                gui.keys("ctrl+n")
                return path

            gui.choose_app("com.acme.racer")
            captures = [start("phone")]

            gui.tap(gui.find("list item", os.uname().nodename))
            gui.wait_text("Path", "sleep")
            gui.screenshot("start-fixed-program")
            captures.append(start("served"))

            with adding(gui, "ssh", "board") as dialog:
                gui.click("push button", "Add", dialog)
            gui.find("radio button", "board", state="checked")
            gui.click("check box", "Copy the program from this computer")
            gui.set_text("Path", program)
            gui.set_text("Arguments", "600")
            gui.find("label", re.compile("^Ready; "))
            gui.screenshot("start-push")
            captures.append(start("board"))

            assert not any(rig.cli.info(path)["complete"] for path in captures)
            gui.process.terminate()
            gui.process.wait(60)

        infos = [rig.cli.info(path) for path in captures]
        assert [(info["device"]["id"], info["complete"]) for info in infos] == [
            (SERIAL, True),
            (served, True),
            ("ssh:board", True),
        ]
        assert (work / f"ssh/home/plumbline-{peers.BOARD_UID}/plumbline-programs/from here").exists()


def test_servers_come_and_go_by_themselves(rig, work):
    agent = rig.cli.run("install-agent").stdout.strip()
    (work / "config/plumbline").mkdir(parents=True)
    (work / "config/plumbline/devices.ini").write_text("[tcp:127.0.0.1:62472]\ntoken=old\n")
    with Gui(work, wrapper=rig.wrapper, dark=True) as gui:
        gui.find("label", re.compile("^Could not reach an agent server"))
        rig.shell(f"{agent} --start-server")
        gui.find("label", "TCP/IP")
        gui.click("push button", "Try Again")
        gui.find("label", re.compile("token is wrong"))
        gui.resize(1024, 600)
        gui.screenshot("start-served-narrow")
        rig.shell(f"{agent} --stop-server")
        gui.wait_gone("label", "TCP/IP")

        (work / "config/plumbline/devices.ini").write_text("[tcp:")
        gui.find("list item", "Added devices cannot be listed")


def test_a_long_list_shows_the_choice_and_leaves_others_alone(rig, work):
    (work / "config/plumbline").mkdir(parents=True)
    (work / "config/plumbline/devices.ini").write_text("".join(f"[ssh:board{n}]\n" for n in range(5)))
    (work / "ssh").write_text(
        f'#!/bin/sh\necho >>{work}/logins\necho "Permission denied (publickey)." >&2\nexit 255\n'
    )
    (work / "ssh").chmod(0o755)
    with Gui(work, wrapper=rig.wrapper, env={"PATH": f"{work}:{os.environ['PATH']}"}) as gui:
        gui.wait(lambda: len(gui.find_all("push button", "Try Again")) == 5, "the refusals")
        logins = (work / "logins").read_text()
        with adding(gui, "adb address", SERIAL) as dialog:
            gui.click("push button", "Add", dialog)

        row = ancestor(gui.find("label", f"Network (adb), {SERIAL}"), "list item")
        gui.wait(
            lambda: gui.extents(row).y < gui.extents(gui.find("label", "Target")).y - 40, "the row to show"
        )
        gui.screenshot("start-long-list")
        assert (work / "logins").read_text() == logins


def test_root_is_asked_for_only_on_request(rig, work):
    rig.lock()
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.choose_app("com.acme.upscale")
        gui.click("check box", "Record as root")
        gui.find("label", re.compile("^Root is denied"))
        rig.set_state("su", "command")
        gui.click("push button", "Details")
        gui.screenshot("start-root-denied")
        gui.click("push button", "Check Again")
        gui.find("label", re.compile("as root; the device is locked"))

        asked, looks = len(rig.commands("su")), len(rig.commands("dumpsys", "window"))
        wait_until(lambda: len(rig.commands("dumpsys", "window")) > looks + 1, "two more looks at the lock")
        assert len(rig.commands("su")) == asked

        rig.unlock()
        gui.start_capture("rooted")
        gui.find("image", "Timeline")
        gui.keys("ctrl+n")
        assert "--root" not in gui.copy_command()
        gui.process.terminate()
        gui.process.wait(60)


def test_labels_profiles_and_readiness(rig, work):
    apk.install(rig, "com.acme.racer", "Racer &lt;b&gt;")
    apk.install(rig, "com.acme.upscale", "@string/name", {"values": {"name": "Sharpener"}})
    rig.set_state("profile", "running")
    rig.set_state("su", "command")
    rig.lock()
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.find("list item", "Racer <b>, Debuggable")
        gui.tap(gui.find("list item", "Sharpener"))
        gui.find("label", re.compile("the device is locked; 3 sources denied"))
        gui.click("push button", "Details")
        gui.find("label", re.compile("^Denied: com.acme.upscale is not debuggable.*^Ready.$", re.M | re.S))
        gui.screenshot("start-readiness")
        gui.keys("Escape")
        rig.unlock()
        gui.find("label", re.compile("debuggable; 3 sources denied"))
        assert not rig.commands("su")

        gui.click("check box", "Record as root")
        gui.find("label", re.compile(r"^Ready to launch com.acme.upscale, as root(; \d sources? absent)?$"))
        gui.wait_gone("label", re.compile("so it will have no stack samples"))
        gui.click("check box", "Attach to the running application")
        gui.find("label", re.compile("^com.acme.upscale is not running"))
        choose(gui, gui.find(name="Profile"), 1)
        gui.wait_gone("label", "com.acme.racer2")
        rig.shell("am start --user 10 -n com.acme.upscale/.ui.Home")
        gui.find("label", re.compile("^Ready to attach to com.acme.upscale, as root; "))
        assert gui.copy_command()[-6:] == [
            "--root",
            "--package",
            "com.acme.upscale",
            "--user",
            "10",
            "--attach",
        ]
        gui.screenshot("start-attach")

        gui.tap(gui.find("label", "Racer <b>"))
        gui.click("check box", "Override activity")
        gui.click("push button", "Choose an Activity")
        gui.find("list item", ".Unlisted")
        gui.keys("Escape")


def test_a_left_capture_goes_to_the_preferred_folder(rig, work):
    agent = rig.cli.run("install-agent").stdout.strip()
    rig.shell(f"{agent} -o /data/local/tmp/night.plumb --system-wide --duration 0.3")
    (work / "chosen").mkdir()
    with Gui(work, wrapper=rig.wrapper, env=NO_LEAK_CHECK) as gui:
        gui.keys("ctrl+comma")
        with gui.dialog("Preferences") as dialog:
            gui.click("push button", "Choose the Capture Folder", dialog)
            gui.choose_file("Choose the Capture Folder", work / "chosen")
            gui.find("label", str(work / "chosen"), dialog)
            gui.screenshot("preferences-places", dialog)
            gui.focus(dialog)
            gui.keys("Escape")
        gui.screenshot("start-left-captures")
        gui.click("push button", "Fetch night.plumb")
        gui.find("image", "Timeline")

    assert rig.cli.info(work / "chosen/night.plumb")["complete"]


def test_the_preferred_adb_starts_the_server(work):
    adb = work / "my adb"
    adb.write_text(f'#!/bin/sh\necho "$@" >{work}/ran\n')
    adb.chmod(0o755)
    settings = work / "config/glib-2.0/settings/keyfile"
    settings.parent.mkdir(parents=True)
    settings.write_text(f"[org/plumbline/Plumbline]\nadb-path=b'{adb}'\n")

    with Gui(work, dark=True) as gui:
        gui.find("label", re.compile("^Could not start an adb server with .*my adb"))
        gui.keys("ctrl+comma")
        with gui.dialog("Preferences") as dialog:
            gui.screenshot("preferences-adb", dialog)
            gui.click("push button", "Look for adb Again", dialog)
            gui.wait_gone("label", str(adb), dialog)
            gui.keys("Escape")

    assert (work / "ran").read_text() == "start-server\n"
