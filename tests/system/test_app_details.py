"""The details panel in the real window. Its captures are made up by tests/bench/make-capture."""

import csv
import io
import re
import subprocess
import sys

from support import paths, shell
from support.details import Panel
from support.gui import NO_LEAK_CHECK, Gui, has_state


def make_capture(work, **sizes):
    path = work / "made.plumb"
    options = [f"--{name.replace('_', '-')}={size}" for name, size in sizes.items()]
    subprocess.run([paths.BUILD / "tests/bench/make-capture", *options, path], check=True)
    return path


def parse(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_million_lines_are_searched_sorted_and_copied(work):
    with Gui(work, make_capture(work, lines=1_000_000)) as gui:
        panel = Panel(gui)
        panel.says("Nothing in This Capture")
        panel.choose("Log")
        panel.bar_says("1000000 rows")
        panel.enter()
        gui.keys("End")
        panel.shows(r"^999\.99\d s.*line 99999\d ")

        gui.keys("ctrl+2", "ctrl+2")
        panel.copies(["Home"], lambda rows: rows[0][:2] == ["500.000 s", "Error"])
        gui.screenshot("details-million")

        panel.search("LINE 77777")
        panel.bar_says("11 of 1000000 rows")
        rows = panel.copies(["ctrl+a"], lambda rows: len(rows) == 11)
        assert [int(row[4].split()[1]) for row in rows] == [77777, *range(777770, 777780)]


def test_slices_sort_from_the_menu_and_export_as_the_command_line_does(work, cli):
    capture = make_capture(work, slices=3000, names=40, slice_tracks=1)
    printed = cli.run("report", capture, "--view", "slices", "--format", "csv").stdout
    with Gui(work, capture, env=NO_LEAK_CHECK, dark=True) as gui:
        panel = Panel(gui)
        assert gui.resize(1024, 600) == (1024, 600)
        panel.choose("Slices")
        panel.bar_says("40 rows")
        gui.screenshot("details-slices-narrow-dark")
        assert panel.export(work / "all.csv") == printed

        panel.enter()
        (chosen,) = panel.copies(["Home", "Down"], lambda rows: rows[0][0] == parse(printed)[1]["name"])
        gui.click("push button", "Sort Table", panel.bar)
        gui.find(re.compile("menu item"), "Default Order", panel.bar)
        gui.keys("Home", "Down", "Return")
        gui.wait(lambda: gui.labels(gui.find("list", within=panel.node)[0])[0] == "task 0", "the sort")
        subprocess.run(["xclip", "-selection", "clipboard", "/dev/null"], env=gui.env, check=True)
        panel.enter()
        assert panel.copies([], lambda rows: True) == [chosen]

        panel.search("task 3")
        panel.bar_says("11 of 40 rows")
        by_name = {row["name"]: row for row in parse(printed)}
        assert parse(panel.export(work / "some.csv")) == [by_name[f"task {i}"] for i in (3, *range(30, 40))]

        panel.search("<b>&")
        panel.says("No Results for “<b>&”")
        assert not has_state(gui.find("push button", "Export Table", panel.bar), "sensitive")
        gui.screenshot("details-no-results")


def test_tables_follow_the_selection_and_jump_to_the_spike(work, cli):
    capture = make_capture(work, points=12000, tracks=3, lines=2)
    with Gui(work, capture, env=NO_LEAK_CHECK) as gui:
        panel, timeline = Panel(gui), shell.Timeline(gui)
        timeline.drag(0.1, 0.4)
        start, end = timeline.selects(lambda start, end: end > 1.5)
        panel.bar_says(re.compile(rf"^{start:.1f}\d\d to .* s \(1.\d\d s\)$"))
        gui.screenshot("details-selection")

        # Each counter has one spike, of 900. The second's is two sevenths of the way through.
        panel.enter()
        panel.copies(
            ["Home", "Down"], lambda rows: rows[0][0] == "Counter 1" and 1100 < int(rows[0][1]) < 1300
        )
        gui.keys("Return")
        timeline.shows(lambda start, end: start <= 1.1425 <= end and end - start < 0.5)
        assert timeline.selects() == (start, end)
        rows = parse(panel.export(work / "range.csv"))
        printed = cli.report(capture, "counters", "--from", start, "--to", end)
        assert [float(row["max"]) for row in rows] == [row["max"] for row in printed]
        assert [row["max"] == "900" for row in rows] == [True, True, False]

        panel.choose("Log")
        panel.says("Nothing in This Selection")
        assert gui.resize(1024, 600) == (1024, 600)
        gui.screenshot("details-empty-selection")
        gui.click("push button", "Clear Selection", panel.bar)
        panel.bar_says("Whole capture")

        def jumped():
            # A busy machine may take a double click for two single ones.
            gui.tap(panel.says("2.000 s"), times=2)
            return timeline.shows()[1] > 2

        gui.wait(jumped, "the jump to the line")
        timeline.shows(lambda start, end: start <= 2 <= end)
        gui.click("push button", "Collapse Details", panel.bar)
        gui.wait(lambda: not shell.parts(gui, "Details panel"), "the panel to go")


def test_live_log_keeps_to_its_newest_lines(work):
    script = (
        "import os, sys, time\n"
        "for step in range(2):\n"
        "    for i in range(60):\n"
        "        print(*(f'<i>{step}.{i}.{j}' for j in range(100)), sep='\\n', flush=True)\n"
        "        time.sleep(0.01)\n"
        "    open(sys.argv[1]).read()\n"
    )
    (work / "talk.py").write_text(script)
    gate = work / "gate"
    subprocess.run(["mkfifo", gate], check=True)
    with Gui(work) as gui:
        gui.record_program(sys.executable, work / "talk.py", gate)
        panel = Panel(gui)
        panel.choose("Log")
        panel.bar_says("Only the newest 5000 rows while recording")
        panel.shows(r"<i>0\.59\.9\d")
        gate.write_text("")
        panel.shows(r"<i>1\.59\.9\d")
        gui.screenshot("details-live")
        panel.search("<i>0.0.7")
        panel.bar_says("0 of the newest 5000 rows")
        panel.says("To search older rows while recording, select a range.")
        panel.search("")
        panel.bar_says(re.compile("^Only the newest"))

        # When the recording ends, 7000 older lines come in above this one.
        panel.enter()
        panel.copies(["Home", *["Down"] * 15], lambda rows: rows[0][4] == "<i>1.10.15")
        gui.keys("Up", "Up")
        gate.write_text("")
        panel.bar_says("12000 rows")
        panel.copies([], lambda rows: rows[0][4] == "<i>1.10.13")
        panel.shows(r"<i>1\.10\.1[4-9]")
