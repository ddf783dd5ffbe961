"""Recording in a real window: set-up, the live view, and each way in which a capture ends."""

import os
import re
import signal

from support import shell
from support.cli import wait_until
from support.gui import Gui, has_state, text_of
from support.rig import children

# Grows by 64 MiB for each line that it reads.
GROWER = """
import sys
kept = [b"x" * (64 << 20) for line in open(sys.argv[1])]
"""


def agents_of(gui):
    """Returns the pids of the app's children, whichever of its threads started them."""
    tasks = os.listdir(f"/proc/{gui.process.pid}/task")
    return [pid for task in tasks for pid in children(task)]


def test_live_charts_follow_the_program_and_stay_open(work, cli):
    os.mkfifo(work / "orders")
    with Gui(work) as gui, open(work / "orders", "r+b", buffering=0) as orders:
        path = gui.record_program("/usr/bin/python3", "-c", GROWER, work / "orders", name="a <b> & c")
        timeline, header = shell.Timeline(gui), shell.header(gui)
        timeline.leave()
        timeline.says(r"Latest values")
        timeline.says(r"^Resident Memory: \d{1,2}\.\d+ MiB")
        orders.write(b"\n\n")
        timeline.says(r"^Resident Memory: 1[34]\d MiB")
        gui.find("label", re.compile(r"^This Computer · python3 · [\d.]+ m?s · [\d.]+ (B|KiB)$"), header)
        gui.screenshot("live")

        gui.keys("w", "w", "w", "w")
        start, _ = timeline.shows(lambda start, end: start > 0 and end - start < 0.7)
        timeline.shows(lambda later, end: later > start)
        gui.keys("Home")
        timeline.shows(lambda start, end: start == 0)
        follow = gui.find("push button", "Follow Live", shell.tab(gui))
        assert not has_state(follow, "pressed")
        gui.keys("End")
        timeline.says("Latest values")
        assert has_state(follow, "pressed")

        gui.keys("ctrl+w")
        with gui.dialog("Stop the Capture?") as dialog:
            gui.click("push button", "Keep Recording", dialog)
        assert not cli.info(path)["complete"]

        gui.click("push button", "Stop Capture and Analyze", header)
        gui.find("push button", "Capture Again", header)
        info = cli.info(path)
        assert info["complete"]
        timeline.shows(lambda start, end: start == 0 and abs(end - info["duration_ns"] / 1e9) < 0.02)

        gui.click("push button", "Capture Log", header)
        with gui.dialog("Capture Log") as log:
            assert "An agent stopped when asked." in text_of(gui.find("text", "Capture Log", log))
            gui.keys("Escape")

        gui.keys("ctrl+r")
        shell.Timeline(gui, 1).says("Latest values")
        gui.activate("quit")
        gui.activate("quit")
        with gui.dialog("Stop the Capture?") as dialog:
            gui.click("push button", "Keep Recording", dialog)
        gui.keys("ctrl+q")
        dialog = gui.wait_window("Stop the Capture?")
        gui.focus(dialog)
        gui.keys("alt+s")
        gui.process.wait(60)

    (again,) = set(gui.home.glob("*.plumb")) - {path}
    assert cli.info(again)["complete"]
    assert cli.info(again)["target"]["command"] == info["target"]["command"]


def test_a_failed_launch_is_explained_and_a_crash_shows_its_log(work):
    program = work / "flaky"
    program.write_text("#!/bin/sh\nseq 3000\necho '<last> words'\nkill -SEGV $$\n")
    with Gui(work) as gui:
        path = gui.record_program(program)
        tab = shell.tab(gui)
        gui.find("label", "Could Not Launch flaky", tab)
        assert gui.find("list item", "Launching flaky", tab).description == "Failed"
        gui.find("label", re.compile("chmod"), tab)
        assert not path.exists()
        gui.screenshot("setup-failed")

        program.chmod(0o755)
        gui.click("push button", "Retry", tab)
        gui.find("label", re.compile(r"^flaky crashed at [\d.]+ .?s$"), tab)
        gui.click("push button", "Show Log", tab)
        details = shell.part(gui, "Details panel")
        last = gui.find("label", "<last> words", details)
        _, top, _, height = gui.extents(details)
        gui.wait(lambda: top < gui.extents(last)[1] < top + height, "the last line to be in view")
        gui.screenshot("crashed")


def test_a_killed_agent_and_a_terminated_app_keep_their_data(work, cli):
    with Gui(work, dark=True) as gui:
        cut = gui.record_program("sleep", 600, name="cut")
        shell.Timeline(gui).says(r"^Resident Memory: \d")
        (agent,) = agents_of(gui)
        os.kill(agent, signal.SIGKILL)
        gui.find("label", re.compile(r"The first [\d.]+ m?s were saved\.$"), shell.tab(gui))
        gui.keys("F9")
        gui.find("label", "Incomplete", shell.sidebar(gui))
        gui.screenshot("cut-short")

        gui.click("push button", "Capture Again", shell.tab(gui))
        shell.Timeline(gui, 1).says(r"^Resident Memory: \d")
        (agent,) = agents_of(gui)
        gui.process.terminate()
        gui.process.wait(60)

    (second,) = set(gui.home.glob("*.plumb")) - {cut}
    assert [cli.info(path)["complete"] for path in (cut, second)] == [False, True]
    wait_until(lambda: not os.path.exists(f"/proc/{agent}"), "the agent to end")


def test_a_locked_phone_waits_and_a_lost_link_is_told(work, rig):
    rig.lock()
    with Gui(work, wrapper=rig.wrapper) as gui:
        gui.choose_app("com.acme.upscale")
        path = gui.start_capture("phone")
        tab = shell.tab(gui)
        gui.find("label", "Unlock Pixel 8 to continue", tab)
        gui.find("label", re.compile("not debuggable"), tab)
        steps = gui.find_all("list item", within=gui.find("list", "Steps", tab))
        assert [step.description for step in steps] == ["Done", "Done", "In progress", "Not begun"]
        gui.resize(1024, 600)
        gui.screenshot("locked")

        gui.click("push button", "Cancel", tab)
        shell.wait_for_title(gui, "Plumbline")
        assert not path.exists() and not rig.commands("am", "start")

        rig.unlock()
        gui.start_capture("phone")
        shell.Timeline(gui).says(r"^Resident Memory: \d")
        gui.keys("ctrl+n")
        gui.start_capture("rival")
        gui.find("label", re.compile("Stop this capture first"))
        assert len(rig.commands("am", "start")) == 1
        rig.unplug()
        gui.find("label", re.compile(r"The first [\d.]+ m?s were saved\.$"), shell.tab(gui))
        gui.click("push button", "Warnings", shell.header(gui))
        gui.find("label", re.compile("not debuggable"), shell.header(gui))
        gui.screenshot("link-lost")
    assert not rig.cli.info(path)["complete"]
