"""The Start view with adb devices: their states, their applications and how those are launched."""

import contextlib
import re
import socket

from support.gui import Gui, has_state
from support.rig import SERIAL, Rig

ODD_DEVICES = """\
ASKING                 unauthorized usb:1-2 transport_id:2
<b>a_b</b> &amp;       offline transport_id:3
DENIED                 no permissions (missing udev rules?); see [http://example.org] usb:1-4 transport_id:4
FLASHING               bootloader usb:1-5 transport_id:5
"""


def app_rows(gui):
    return [
        row.name for row in gui.find_all("list item", re.compile("^com"), gui.find("list", "Applications"))
    ]


@contextlib.contextmanager
def mock_tracker(listener):
    """Answers as an adb server does when asked to track devices. Gives a function that sends a listing."""
    with listener.accept()[0] as client, client.makefile("rb") as stream:
        assert stream.read(int(stream.read(4), 16)) == b"host:track-devices-l"
        client.sendall(b"OKAY")
        yield lambda listing: client.sendall(b"%04x%s" % (len(listing), listing.encode()))


def test_each_state_shows_its_remedy(work):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(work / "adb"))
        listener.listen()
        listener.settimeout(30)
        with Gui(work, env={"ADB_SERVER_SOCKET": f"localfilesystem:{work}/adb"}) as gui:
            with mock_tracker(listener) as announce:
                announce("")
                gui.find("list item", "No Android device found")
                gui.find("radio button", "This Computer", state="checked")

                announce(ODD_DEVICES)
                assert gui.find("list item", "ASKING").description == "Tap Allow on the device"
                assert gui.find("list item", "DENIED").description == "This USB device needs a udev rule"
                assert "normal system" in gui.find("list item", "FLASHING").description
                assert gui.labels(gui.find("list item", "<b>a_b</b> &amp;")) == [
                    "<b>a_b</b> &amp;",
                    "Reconnect the cable",
                ]
                gui.wait_gone("list item", "No Android device found")
                gui.wait_blocked("The device is not ready")
                assert "/etc/udev/rules.d/" in gui.copy_with("push button", "Copy Fix")
                gui.screenshot("start-device-states")
                listener.close()
            gui.find("list item", "Android devices cannot be listed")
            gui.wait_gone("list item", "ASKING")


def test_phone_is_allowed_unplugged_and_plugged_in(work):
    with Rig(work, "--unauthorized") as rig, Gui(work, wrapper=rig.wrapper) as gui:
        gui.find("label", "Tap Allow on the device")
        rig.allow()
        gui.choose_app("com.acme.racer")
        gui.set_text("Arguments", "--ei laps 3")
        gui.click("check box", "Override activity")
        gui.set_text("Activity class", "Bench")
        command = gui.copy_command()

        # Each application keeps what was typed for it.
        gui.choose_app("com.acme.skyline")
        assert gui.copy_command()[-1] == "com.acme.skyline"
        gui.choose_app("com.acme.racer")
        assert gui.copy_command() == command

        gui.set_text("Search applications", "skyl")
        gui.wait_gone("list item", re.compile(r"^com\.acme\.racer"))
        gui.find("label", re.compile(r"^Ready to launch com\.acme\.racer(;|$)"))
        gui.screenshot("start-chosen-hidden")

        # The capture must not go to this computer instead, and what was typed must not be lost.
        # Nor may saving the same counters replace the template.
        gui.click("check box", "Use advanced mode")
        gui.tap(gui.find("list item", "Select Counters"))
        with gui.dialog("Select Counters") as dialog:
            rig.unplug()
            gui.wait_blocked("Reconnect the device, or choose another")
            gui.click("push button", "Save", dialog)
        assert not has_state(gui.find("radio button", "This Computer"), "checked")
        gui.screenshot("start-unplugged")
        rig.plug()
        assert gui.copy_command() == command


def test_application_list(rig, work):
    rig.set_state("pm", "fail")
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.find("label", "Could Not List Applications")
        gui.screenshot("start-apps-failed")
        rig.set_state("pm", "hang")
        gui.click("push button", "Retry")
        gui.wait_blocked("Reading applications…")
        gui.screenshot("start-apps-loading")

        # The window goes on working while the device says nothing.
        gui.tap(gui.find("list item", "This Computer"))
        gui.wait_blocked("Type the path of a program")
        rig.set_state("pm", None)
        gui.tap(gui.find("list item", "Pixel 8"))
        rows = app_rows(gui)
        assert rows[0] == "com.acme.racer, Debuggable" and "com.acme.upscale" in rows
        assert rows == sorted(rows, key=lambda row: "Debuggable" not in row)
        assert "com.android.settings" not in rows

        gui.keys("ctrl+f")
        gui.type("<i>rcer")
        gui.find("label", "No Results for “<i>rcer”")
        gui.set_text("Search applications", "android SETTINGS")
        gui.find("label", "1 item is hidden.")
        gui.screenshot("start-apps-no-results")
        gui.click("push button", "Show All")
        assert app_rows(gui) == ["com.android.settings"]


def test_launch_mistakes_are_caught_before_the_launch(rig, work):
    with Gui(work, wrapper=rig.wrapper, dark=True) as gui:
        gui.choose_app("com.acme.sync")
        gui.wait_blocked(re.compile("^This application has no launch activity"))

        gui.choose_app("com.acme.skyline")
        gui.click("check box", "Override activity")
        gui.set_text("Activity class", "two words")
        gui.find("alert", re.compile("“two words” is not the name of an activity"))
        gui.wait_blocked("Correct the activity class")
        gui.click("check box", "Override activity")

        gui.set_text("Arguments", "-force-vulkan -screen-width 640")
        gui.wait_blocked("Correct the arguments")
        gui.keys("ctrl+Return")
        gui.screenshot("start-bare-words")
        gui.click("push button", re.compile("^Change to "))
        gui.wait_text("Arguments", "--es unity '-force-vulkan -screen-width 640'")
        gui.find("push button", "Start Capture", state="sensitive")
        assert not gui.windows("Name the Capture")
    assert not rig.commands("am", "start")


def test_release_app_by_keyboard_alone(rig, work):
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.find("list", "Applications")
        gui.keys("ctrl+f")
        gui.type("upscale\n")
        gui.find("label", re.compile("^com.acme.upscale is not debuggable.*android:debuggable"))
        gui.screenshot("start-not-debuggable")

        gui.keys("Escape", "Down")
        gui.find("list item", re.compile(r"^com\.acme"), state="focused")
        gui.keys("Tab")
        gui.find("check box", "Show system applications", state="focused")
        gui.keys(*["Tab"] * 7)
        gui.find("label", re.compile("^am start"), state="focused")
        gui.keys("alt+s")
        with gui.dialog("Name the Capture"):
            gui.type("release\n")
        gui.find("image", "Timeline")
        gui.keys("ctrl+Return")
        gui.find("push button", "Capture Again")

    assert rig.cli.info(gui.home / "release.plumb")["target"]["package"] == "com.acme.upscale"
    with Gui(work, wrapper=rig.wrapper) as gui:
        assert app_rows(gui)[:2] == ["com.acme.upscale", "com.acme.racer, Debuggable"]


def test_native_program_is_found_on_the_device(rig, work):
    program = rig.push("/usr/bin/false")
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.find("list", "Applications")
        gui.choose_target("Program")
        gui.click("push button", "Browse Device")
        with gui.dialog("Choose a Program") as dialog:
            gui.wait_text("Folder", "/data/local/tmp", dialog)
            gui.click("push button", "Parent Folder", dialog)
            gui.wait_text("Folder", "/data/local", dialog)
            gui.set_text("Folder", "/nowhere", dialog)
            gui.tap(gui.find(name="Folder", within=dialog))
            gui.keys("Return")
            gui.find("label", "Could Not Read the Folder", dialog)
            gui.set_text("Folder", "/data/local/tmp/", dialog)
            gui.tap(gui.find(name="Folder", within=dialog))
            gui.keys("Return")
            gui.tap(gui.find("list item", "false", dialog))
            gui.screenshot("start-browse", dialog)
            gui.click("push button", "Select", dialog)
        gui.wait_text("Path", program)
        capture = gui.start_capture("native")
        gui.find("push button", "Capture Again")

    info = rig.cli.info(capture)
    assert info["device"]["id"] == SERIAL
    assert (info["target"]["command"], info["target"]["exit_status"]) == ([program], 1)


def test_board_without_android_offers_no_applications(work):
    with Rig(work, "--linux") as rig, Gui(work, wrapper=rig.wrapper) as gui:
        gui.wait_gone("list item", re.compile("Android device"))
        gui.wait_blocked("Type the path of a program")
        assert not has_state(gui.find("push button", "Application"), "sensitive")
        gui.choose_target("All")
        assert gui.copy_command() == ["-d", SERIAL, "-t", "default", "--system-wide"]


def test_profileable_app_gets_its_stacks_from_the_same_button(rig, work):
    rig.install_tracers("perfetto", "simpleperf")
    rig.set_state("profileable", "com.acme.upscale")
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.set_text("Search applications", "upscale")
        gui.find("list item", "com.acme.upscale, Profileable")
        gui.choose_app("com.acme.upscale")
        gui.find("label", re.compile("^com.acme.upscale is profileable"))
        assert not gui.find_all("label", re.compile("not debuggable"))
        gui.screenshot("start-profileable")

        gui.tap(gui.find("combo box", "Template"))
        names = [template["name"] for template in rig.cli.json("templates")]
        gui.keys("Home", *["Down"] * names.index("system-trace"), "Return")
        gui.click("check box", "Use advanced mode")
        gui.tap(gui.find("list item", "Select Counters"))
        with gui.dialog("Select Counters") as dialog:
            gui.set_text("Search counters", "gpu", dialog)
            gui.find("check box", "Vertices Shaded", dialog)
            gui.screenshot("start-counters-traced", dialog)
            gui.set_text("Search counters", "cpu.samples", dialog)
            gui.tap(gui.find("check box", re.compile("Samples"), dialog))
            gui.click("push button", "Save", dialog)
        capture = gui.start_capture("profileable")
        gui.find("image", "Timeline")
        gui.wait(lambda: "Frame" in str(rig.cli.report(capture, "slices")), "the app's markers")
        gui.keys("ctrl+Return")
        gui.find("push button", "Capture Again")
        gui.screenshot("capture-profileable")

    functions = {row["function"]: row["total"] for row in rig.cli.report(capture, "functions")}
    assert functions["com.acme.upscale.Scaler.scale"] == rig.cli.info(capture)["samples"] > 0
