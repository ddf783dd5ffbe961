"""What people come to do, from start to end: a real window, a real adb server and a real adbd."""

import re
import shlex

from support.gui import Gui
from support.rig import SERIAL

RACER = "com.acme.racer"


def wait_for_charts(gui, reading):
    """Returns what the Timeline shows, once that includes some memory and CPU use of the target."""
    timeline = gui.find("image", "Timeline")
    wanted = re.compile(rf"{reading} values.*^CPU Time: [\d.]*[1-9].*^Resident Memory: [1-9]", re.S | re.M)
    return gui.wait(lambda: wanted.search(timeline.description), f"the {reading} values").string


def stop(gui):
    gui.click("push button", "Stop Capture and Analyze")
    gui.find("push button", "Capture Again")


def test_point_and_click_capture(rig, work):
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.find("radio button", "Pixel 8", state="checked")
        gui.wait_blocked("Choose an application")
        gui.choose_app(RACER)
        gui.find("label", f"{RACER}/.Main")
        gui.screenshot("journey-start")

        gui.click("push button", "Start Capture")
        with gui.dialog("Name the Capture"):
            gui.keys("Return")
        first = wait_for_charts(gui, "Latest")
        timeline = gui.find("image", "Timeline")
        gui.wait(lambda: timeline.description != first, "the charts to move")
        gui.screenshot("journey-live")
        stop(gui)
        wait_for_charts(gui, "Mean")

    (capture,) = gui.home.glob("racer*.plumb")
    info = rig.cli.info(capture)
    assert info["complete"]
    assert info["device"]["id"] == SERIAL
    assert (info["target"]["package"], info["target"]["activity"]) == (RACER, f"{RACER}/.Main")
    assert rig.cli.counters(capture)["process.cpu_time"]["total"] > 0
    assert rig.commands("am", "start") == [["am", "start", "--user", "0", "-n", f"{RACER}/.Main"]]
    assert not rig.agents()


def test_override_activity_with_arguments(rig, work):
    arguments = r"""--es scene "night city" --es note 'it'\''s $HOME; #1' --ei pages 3000"""
    words = ["--es", "scene", "night city", "--es", "note", "it's $HOME; #1", "--ei", "pages", "3000"]
    expected = ["am", "start", "--user", "0", "-n", f"{RACER}/.Main$Replay", *words]

    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.choose_app(RACER)
        gui.click("check box", "Override activity")
        gui.wait_blocked("Type or choose an activity class")
        gui.click("push button", "Choose an Activity")
        gui.find("list item", ".Main$Replay")
        gui.keys("End", "Return")
        gui.wait_text("Activity class", ".Main$Replay")
        gui.set_text("Arguments", arguments)
        assert shlex.split(gui.find("label", re.compile("^am start .* 3000$")).name) == expected
        gui.screenshot("journey-override")

        capture = gui.start_capture("replay")
        wait_for_charts(gui, "Latest")
        gui.wait(
            lambda: rig.cli.counters(capture)["process.page_faults"]["total"] >= 3000, "the extra to act"
        )
        stop(gui)

    assert rig.commands("am", "start") == [expected]
    assert rig.cli.info(capture)["target"]["activity"] == f"{RACER}/.Main$Replay"

    # The next day the same capture is one press away, and each app has choices of its own.
    with Gui(work, wrapper=rig.wrapper) as gui:
        typed = ["--package", RACER, "--activity", ".Main$Replay", "--args", arguments]
        assert gui.copy_command() == ["-d", SERIAL, "-t", "default", *typed]
        gui.choose_app("com.acme.racer2")
        assert gui.copy_command() == ["-d", SERIAL, "-t", "default", "--package", "com.acme.racer2"]
        gui.choose_app(RACER)
        gui.wait_text("Arguments", arguments)


def test_opening_offline(rig, work):
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.choose_app(RACER)
        capture = gui.start_capture("Monday")
        wait_for_charts(gui, "Latest")
        stop(gui)
        recorded = wait_for_charts(gui, "Mean")
    contents = capture.read_bytes()

    # These two runs have no adb server, let alone a device.
    with Gui(work) as gui:
        row = gui.find("list item", "Monday", gui.find("list", "Captures"))
        gui.wait(lambda: RACER in row.description and "Pixel 8" in row.description, "the capture's details")
        gui.tap(row)
        assert wait_for_charts(gui, "Mean") == recorded
        gui.screenshot("journey-offline")

        # Its device is away, so Capture Again can only get the fields ready.
        gui.click("push button", "Capture Again")
        gui.wait_blocked("Reconnect the device, or choose another")

    with Gui(work, capture) as gui:
        assert wait_for_charts(gui, "Mean") == recorded
        gui.find("label", re.compile(f"^Pixel 8 · {RACER} · [\\d.]+ m?s"))
    assert capture.read_bytes() == contents
