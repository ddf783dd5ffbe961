"""What a real window adds to a capture: bookmarks, the layout and derived counters, and how they are kept."""

import json
import re
import subprocess

import pytest
from support import paths, shell
from support.gui import NO_LEAK_CHECK, NO_NETWORK, Gui, has_state
from support.made_up import near

# Root is held to a file's permissions only without this capability.
UNPRIVILEGED = (*NO_NETWORK, "setpriv", "--bounding-set=-dac_override")


def name_bookmark(gui, name):
    with gui.dialog("Name the Bookmark") as dialog:
        gui.set_text("Bookmark name", name, dialog)
        gui.keys("Return")


def test_bookmarks_survive_a_rename_and_reopening(work, made_up):
    with Gui(work, made_up) as gui:
        timeline = shell.Timeline(gui)
        timeline.point(0.25)
        gui.keys("ctrl+b", "n")
        name_bookmark(gui, "<b>Level_1 & é")
        timeline.point(0.9)
        gui.keys("ctrl+b")
        timeline.says(r"^Bookmark: Bookmark 2 at 1(7\.9|8\.0)")
        gui.keys("Delete")
        timeline.never_says("Bookmark 2")
        gui.click("push button", re.compile("^Undo"))
        timeline.says("^Bookmark: Bookmark 2")

        timeline.leave()
        gui.keys(*["plus"] * 4, "Home", "bracketright")
        timeline.says("^Chosen bookmark: <b>Level_1 & é at (4.9|5.0)")
        gui.keys("bracketright")
        timeline.says("^Chosen bookmark: .* at 12.0.*, for 1")
        gui.keys("ctrl+shift+b")
        rows = gui.find_all("list item", within=gui.find("list", "Bookmark list"))
        assert [len(gui.find_all("push button", within=row)) for row in rows] == [2, 0, 2]
        gui.screenshot("bookmarks")
        gui.keys("End", "Return")
        timeline.shows(lambda start, end: near(18)((start + end) / 2))

        gui.keys("F2")
        with gui.dialog("Rename Capture") as dialog:
            gui.set_text("New name", "renamed", dialog)
            gui.keys("Return")
        shell.wait_for_title(gui, "renamed")
        renamed = work / "renamed.plumb"
        size = renamed.stat().st_size
        gui.keys("Delete")
        gui.wait(lambda: renamed.stat().st_size > size, "the removal to be saved")

        # Its own saving is no reason to read the file again, which would lose the place.
        gui.keys("ctrl+n")
        shell.wait_for_title(gui, "Plumbline")
        subprocess.run([*NO_NETWORK, paths.APP, renamed], env=gui.env, check=True, timeout=60)
        shell.wait_for_title(gui, "renamed")
        shell.Timeline(gui).shows(lambda start, end: start > 17)

        gui.keys("ctrl+0", "ctrl+b", "ctrl+q")
        gui.process.wait(60)

    assert not made_up.exists()
    with Gui(work, renamed) as gui:
        shell.Timeline(gui).says(
            r"^Bookmark: <b>Level_1 & é at .*\nBookmark: Bookmark 2 at 10\.00 s\n.*, for 1.*\nMade Up"
        )


def test_the_layout_survives_reopening_and_can_be_reset(work, made_up):
    with Gui(work, made_up) as gui:
        timeline = shell.Timeline(gui)
        timeline.point_at(120, shell.FIRST_CHART)
        gui.xdotool("mousedown", 1)
        timeline.point_at(120, shell.FIRST_CHART + 118)
        gui.xdotool("mouseup", 1)
        timeline.lists("Counter 1", "Counter 0", "Counter 2")

        # Once the first chart is 100 pixels taller, it lies where the second did.
        timeline.point_at(120, shell.FIRST_CHART + 53)
        gui.xdotool("mousedown", 1)
        timeline.point_at(120, shell.FIRST_CHART + 153)
        gui.xdotool("mouseup", 1)
        timeline.point(0.5, shell.FIRST_CHART + 100)
        gui.xdotool("click", 3)
        timeline.says("^Chosen: Counter 1")
        gui.screenshot("track-menu")
        shell.choose(gui, "Heat Map")
        timeline.says(r"^Chosen: Counter 1.*\(heat map\)")

        gui.keys("Down", "alt+Down")
        timeline.lists("Counter 1", "Counter 2", "Counter 0")
        gui.keys("Menu")
        gui.find("menu item", "Pin to the Top")
        gui.keys("p")
        timeline.says("^Pinned: Counter 0")
        gui.keys("Down", "Down", "Down", "h")
        timeline.never_says("Counter 2")
        gui.keys("ctrl+z")
        timeline.lists("Counter 1", "Counter 2")
        gui.keys("ctrl+shift+z")
        timeline.never_says("Counter 2")
        gui.keys("ctrl+w")
        shell.wait_for_title(gui, "Plumbline")

    with Gui(work, made_up, dark=True) as gui:
        timeline = shell.Timeline(gui)
        timeline.says(r"^Pinned: Counter 0.*\nMade Up, group\nCounter 1.*\nSlices")
        timeline.point(0.5, shell.FIRST_CHART + 64 + 100)
        gui.xdotool("click", 1)
        timeline.says(r"^Chosen: Counter 1.*\(heat map\)")
        shell.choose_from_menu(gui, "Tracks (1 Hidden)", "Counter 2")
        timeline.lists("Counter 1", "Counter 2")
        shell.choose_from_menu(gui, "Tracks", "Reset Layout")
        timeline.lists("Made Up", "Counter 0", "Counter 1", "Counter 2")
        # A toolbar's menu gives the keys back.
        gui.keys("plus")
        timeline.shows(near(5, 15))


def test_derived_counters_and_templates(work, cli, made_up):
    template = {
        "title": "Two_of <them>",
        "counters": ["bench.counter_2", "gpu.usage", "bench.counter_0"],
        "derived": [{"id": "half", "title": "Half", "expression": "bench.counter_2 / 2"}],
    }
    (work / "config/plumbline/templates").mkdir(parents=True)
    (work / "config/plumbline/templates/two.json").write_text(json.dumps(template))
    with Gui(work, made_up) as gui:
        timeline = shell.Timeline(gui)
        gui.keys("ctrl+d")
        with gui.dialog("Add Derived Counter") as dialog:
            gui.type("Twice as Much\t2 * * ")
            gui.find("label", re.compile("^Position 5: "), dialog)
            assert not has_state(gui.find("push button", "Add", dialog), "sensitive")
            gui.screenshot("derived", dialog)
            gui.keys("BackSpace", "BackSpace")
            gui.tap(gui.find(name="Find a counter", within=dialog))
            gui.type("counter_1\n")
            gui.wait_text("Expression", "2 * bench.counter_1", dialog)
            gui.keys("Return")
        timeline.says(r"^Chosen: Twice as Much: \d")
        gui.find("label", "Twice as Much", shell.part(gui, "Details panel"))

        gui.keys("shift+F10")
        shell.choose(gui, "Edit Counter…")
        with gui.dialog("Edit Derived Counter") as dialog:
            gui.set_text("Name", "Thrice", dialog)
            gui.set_text("Expression", "3 * bench.counter_1", dialog)
            gui.keys("Return")
        timeline.says("^Chosen: Thrice")
        gui.keys("Menu")
        shell.choose(gui, "Remove Counter")
        timeline.never_says("Thrice")
        gui.keys("ctrl+z")
        timeline.says(r"^Thrice: \d")

        shell.choose_from_menu(gui, "Template", "Two_of <them>")
        gui.find("label", "“Two_of <them>” has a counter that this capture lacks: gpu.usage")
        timeline.lists("Made Up", "Counter 2", "Counter 0")
        timeline.says(r"^Half: \d")
        timeline.never_says("Counter 1")
        gui.screenshot("template")
        gui.keys("ctrl+z")
        timeline.lists("Counter 0", "Counter 1", "Counter 2")
        timeline.never_says("Half")

    counters = cli.counters(made_up)
    assert "half" not in counters
    for key in ("mean", "max"):
        assert counters["derived.twice_as_much"][key] == pytest.approx(3 * counters["bench.counter_1"][key])


def test_edits_that_cannot_be_saved_are_never_lost_in_silence(work, made_up):
    before = made_up.read_bytes()
    made_up.chmod(0o444)
    with Gui(work, made_up, wrapper=UNPRIVILEGED, env=NO_LEAK_CHECK) as gui:
        shell.Timeline(gui).says("Counter 0")
        gui.keys("ctrl+b")
        gui.find("label", re.compile("^Your changes are not saved. The file is read-only"))
        gui.screenshot("read-only")
        gui.keys("ctrl+w")
        with gui.dialog("Close Without Saving?") as dialog:
            gui.click("push button", "Keep Open", dialog)
        assert made_up.read_bytes() == before
        made_up.chmod(0o644)
        gui.click("push button", "Retry", shell.tab(gui))
        gui.wait_gone("label", re.compile("^Your changes"))
        assert len(made_up.read_bytes()) > len(before)

        made_up.chmod(0o444)
        before = made_up.read_bytes()
        gui.keys("ctrl+b")
        gui.click("push button", "Save a Copy…", shell.tab(gui))
        gui.choose_file("Save a Copy", work / "copy.plumb")
        shell.wait_for_title(gui, "copy")
        assert made_up.read_bytes() == before and b"Bookmark 2" in (work / "copy.plumb").read_bytes()

        (work / "copy.plumb").unlink()
        gui.keys("ctrl+b", "ctrl+q")
        dialog = gui.wait_window("Close Without Saving?")
        gui.find("label", re.compile("moved or deleted"), dialog)
        gui.focus(dialog)
        gui.keys("alt+d")
        gui.process.wait(60)
    assert not (work / "copy.plumb").exists()


def test_a_recording_takes_bookmarks_and_derived_counters(work, cli):
    with Gui(work) as gui:
        path = gui.record_program("sleep", 600)
        timeline = shell.Timeline(gui)
        timeline.says(r"^Resident Memory: \d")
        gui.keys(*["plus"] * 5)
        timeline.shows(lambda start, end: start > 0.5)
        timeline.drag(0.4, 0.6, button=2)
        timeline.never_says("Latest values")
        _, seen = timeline.shows()
        assert not has_state(gui.find("push button", "Follow Live"), "pressed")

        gui.keys("ctrl+b", "ctrl+d")
        with gui.dialog("Add Derived Counter"):
            gui.type("Pages\tprocess.rss / 4096\n")
        timeline.leave()
        gui.keys("ctrl+0")
        timeline.says("Latest values")
        timeline.says(r"^Pages: \d")
        bookmark = timeline.says(r"^Bookmark: Bookmark 1 at ([\d.]+) s")[1]
        assert float(bookmark) > seen

        gui.keys("F10")
        shell.choose(gui, "Copy as Command")
        gui.wait(lambda: re.match("plumbline-cli record .*sleep 600", gui.clipboard()), "the command")
        gui.process.terminate()
        gui.process.wait(60)

    assert cli.info(path)["complete"] and cli.counters(path)["derived.pages"]["max"] > 1
    with Gui(work, path) as gui:
        kept = shell.Timeline(gui).says(r"^Bookmark: Bookmark 1 at ([\d.]+) s")[1]
        assert near(float(bookmark))(float(kept))

        timeline = shell.Timeline(gui)
        rows = timeline.node.description.split("\nProcess, group\n")[1].splitlines()
        steps = next(i for i, row in enumerate(rows) if row.startswith("CPU Usage:")) + 2
        assert not any("Core 0" in row for row in rows[steps - 2 : steps])
        gui.keys(*["Down"] * steps, "Return")
        timeline.says(r"^CPU Usage: .*\n.*: Core 0 ")
