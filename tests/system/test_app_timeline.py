"""Looking at a capture in a real window: selecting, moving about, exporting and importing."""

import os
import re
import subprocess
import xml.etree.ElementTree

import pytest
from support import paths, shell
from support.gui import NO_LEAK_CHECK, NO_NETWORK, Gui
from support.made_up import SECONDS, near

# Below the group's header and three charts.
SLICES = shell.FIRST_CHART + 3 * 64


def first_row(gui):
    rows = gui.find("list", within=shell.part(gui, "Details panel"))
    return gui.labels(rows[0])


def number(text):
    """Undoes the window's three figures and its prefix."""
    found = re.fullmatch(r"([\d.]+) ?([kMG]?)(/s)?", text)
    return float(found[1]) * 1000 ** ["", "k", "M", "G"].index(found[2])


def test_a_selection_gives_the_command_lines_numbers(work, cli, made_up):
    before = made_up.read_bytes()
    with Gui(work, made_up) as gui:
        gui.find("label", "Ctrl+scroll to zoom, drag to select")
        timeline = shell.Timeline(gui)
        timeline.drag(0.5, 0.25)
        timeline.selects(near(5, 10))
        timeline.drag(0.5, 0.7, shell.RULER)
        start, end = timeline.selects(near(5, 14))

        row = cli.counters(made_up, "--from", start, "--to", end)["bench.counter_0"]
        gui.wait(lambda: first_row(gui)[:2] == ["Counter 0", str(row["count"])], "the selection's points")
        for key, text in zip(("min", "mean", "max"), first_row(gui)[2:]):
            assert number(text) == pytest.approx(row[key], rel=0.005)
        gui.find("table row", ", ".join(filter(None, first_row(gui))))
        gui.screenshot("selection")

        # Escape takes back a drag that is under way, and only then clears.
        timeline.point(0.8)
        gui.xdotool("mousedown", 1)
        timeline.point(0.9)
        timeline.selects(near(16, 18))
        gui.keys("Escape")
        gui.xdotool("mouseup", 1)
        timeline.selects(lambda *selection: selection == (start, end))
        gui.keys("f")
        timeline.shows(lambda left, right: start - 2 < left < start and end < right < end + 2)
        gui.keys("Escape")
        whole = str(cli.counters(made_up)["bench.counter_0"]["count"])
        gui.wait(lambda: first_row(gui)[1] == whole, "the whole capture's points")

        gui.keys("ctrl+0", "shift+Right", "shift+Right", "shift+Right", "shift+Left")
        timeline.selects(near(10, 10.8))
        gui.click("push button", "Clear Selection")
        timeline.never_says("Selected")

        # A counter's row leads to its maximum.
        gui.tap(gui.find("label", "Counter 1", shell.part(gui, "Details panel")), times=2)
        timeline.says("^Chosen: Counter 1")
        start, end = timeline.shows(lambda start, end: end - start < SECONDS / 2)
        peaks = [
            cli.counters(made_up, *part)["bench.counter_1"]["max"]
            for part in [(), ("--from", start, "--to", end)]
        ]
        assert peaks[0] == peaks[1]
    assert made_up.read_bytes() == before


def test_the_overview_the_keys_and_slices_move_the_view(work, made_up):
    with Gui(work, made_up) as gui:
        timeline = shell.Timeline(gui)
        timeline.drag(0.25, 0.5, shell.OVERVIEW)
        timeline.shows(near(5, 10))
        timeline.drag(0.4, 0.6, shell.OVERVIEW)
        timeline.shows(near(9, 14))
        timeline.drag(0.7, 0.8, shell.OVERVIEW)
        timeline.shows(near(9, 16))
        timeline.point(0.25, shell.OVERVIEW)
        gui.xdotool("click", 1)
        timeline.shows(near(1.5, 8.5))
        timeline.point(0.5)
        gui.xdotool("click", 7)
        timeline.shows(lambda start, end: start > 1.7 and near(7)(end - start))

        # A selection that is held beyond the edge takes the view along.
        gui.xdotool("mousedown", 1)
        timeline.point(-0.1)
        timeline.selects(lambda start, end: start == 0)
        gui.xdotool("mouseup", 1)

        gui.keys("Escape", "ctrl+0")
        timeline.point(0.2)
        gui.keys("w", "w")
        timeline.shows(near(3, 8))
        gui.keys(*["w"] * 36)
        start, end = timeline.shows(lambda start, end: end - start < 1.1e-6)
        assert near(4)(start)

        gui.keys("ctrl+0")
        timeline.point(7.25 / SECONDS, SLICES)
        gui.find("label", re.compile(r"^frame\n[\d.]+ ms, from 7\.00"))
        gui.screenshot("tooltip")
        gui.xdotool("click", "--repeat", 2, "--delay", 30, 1)
        timeline.shows(lambda start, end: 6.8 < start < 7 and 7.5 < end < 8.2)

        # Keys that come straight after a filter act on its rows.
        gui.keys("ctrl+f", "underscore", "2", "Return", "Down", "Down")
        timeline.says("^Chosen: Counter 2")


def test_exports_match_the_command_lines_and_a_csv_opens(work, cli, made_up):
    def export(name):
        kind = name.split(".")[1]
        gui.keys("ctrl+e")
        dialog = gui.wait_window("Export")
        gui.focus(dialog)
        gui.screenshot("export", dialog)
        gui.tap(gui.find(re.compile("check|radio"), kind.upper(), dialog))
        gui.find(re.compile("check|radio"), kind.upper(), dialog, state="checked")
        gui.keys("Return")
        gui.choose_file("Export To", work / name)
        gui.find("label", f"Exported to “{name}”")
        return (work / name).read_bytes()

    with Gui(work, made_up, env=NO_LEAK_CHECK) as gui:
        timeline = shell.Timeline(gui)
        timeline.says("Counter 0")
        picture = xml.etree.ElementTree.fromstring(export("whole.svg"))
        assert picture.tag.endswith("svg") and len(list(picture.iter())) > 100

        timeline.drag(0.25, 0.5)
        start, end = timeline.selects(near(5, 10))
        for kind in ("png", "csv"):
            cli.run("export", made_up, "--from", start, "--to", end, "-o", f"cli.{kind}", env=NO_LEAK_CHECK)
            assert export(f"part.{kind}") == (work / f"cli.{kind}").read_bytes()

        (work / "fps.csv").write_text("time,fps\n0,60\n1,30\n2,30\n")
        (work / "bad.csv").write_text("time,fps\n0,60\nsoon,30\n")
        (work / "fps.plumb").write_text("taken")
        (work / "link.plumb").symlink_to(made_up)
        for name, title in [("fps.csv", "fps"), ("link.plumb", "made-up"), ("bad.csv", "bad.csv")]:
            subprocess.run([*NO_NETWORK, paths.APP, work / name], env=gui.env, check=True, timeout=60)
            shell.wait_for_title(gui, title)
        gui.find("label", re.compile("soon"), shell.tab(gui, 2))
        gui.keys("ctrl+w", "alt+3")
        shell.wait_for_title(gui, "fps")
        shell.Timeline(gui, 1).says("^fps: ")
        assert len(shell.parts(gui, "PlbCaptureTab")) == 2
        assert not gui.find_all("push button", "Capture Again")
    assert (work / "fps.plumb").read_text() == "taken" and not (work / "bad.plumb").exists()
    assert cli.counters(next(work.glob("**/imports/*/fps.plumb")))["fps"]["max"] == 60


def test_damage_that_the_index_hides_comes_to_light(work, cli, made_up):
    damaged = bytearray(made_up.read_bytes())
    damaged[len(damaged) // 4] ^= 0xFF
    made_up.write_bytes(damaged)
    with Gui(work, made_up) as gui:
        gui.find("label", "Incomplete: part of the file is damaged", shell.tab(gui))
        assert made_up.read_bytes() == damaged
        gui.keys("ctrl+b")
        shell.Timeline(gui).says("^Bookmark: Bookmark 1 at 10")
    with Gui(work, made_up) as gui:
        shell.Timeline(gui).says("^Bookmark: Bookmark 1 at 10")


def test_reading_a_damaged_file_again_keeps_the_place_and_the_edits(work):
    path = work / "large.plumb"
    options = f"--seconds {SECONDS} --tracks 3 --points 6000000"
    subprocess.run([paths.MAKE_CAPTURE, *options.split(), path], check=True)
    with Gui(work, path) as gui:
        timeline = shell.Timeline(gui)
        gui.keys("Down", "Down", "h", "ctrl+b")
        timeline.says("^Bookmark: Bookmark 1 at 10")
        gui.wait(lambda: b"Bookmark 1" in path.read_bytes()[-4096:], "the edits to be saved")

        # As a failing disk would: the file's time stays, and only a close look meets the damage.
        status = path.stat()
        with path.open("r+b") as file:
            file.seek(status.st_size * 2 // 10)
            file.write(bytes(status.st_size // 10))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        timeline.point(0.25)
        gui.keys(*["w"] * 10, "shift+Right")
        view = timeline.shows(lambda start, end: end - start < 0.02)
        selection = timeline.selects()

        gui.keys("ctrl+b")
        gui.find("label", re.compile("^Incomplete"), shell.tab(gui))
        gui.keys("Up")
        timeline.says("^Chosen: Made Up")
        assert (timeline.shows(), timeline.selects()) == (view, selection)
        timeline.never_says("Counter 0")
        timeline.says("^Bookmark: Bookmark 2")
        gui.keys("ctrl+z")
        timeline.never_says("Bookmark 2")
