"""Functions, Call Paths and Flame Graph, in the real window and as pictures, from real samples."""

import csv
import io
import re
import xml.etree.ElementTree

from support import paths, shell
from support.details import Panel
from support.gui import NO_LEAK_CHECK, Gui, has_state

SPLIT = paths.PROGRAMS / "split"
# Heights within the timeline.
FIRST_LANE, LANE = 187, 20
SVG = "{http://www.w3.org/2000/svg}"


def record(cli, work):
    cli.run("record", "-t", "cpu", "-o", "split.plumb", "--", SPLIT, "--seconds=0.3", "--threads=2")
    return work / "split.plumb"


def count_functions(cli, capture, *options):
    return {row["function"]: row for row in cli.report(capture, "functions", *options)}


def read_boxes(text):
    """Returns the width and the tooltip of the widest box of each name."""
    boxes = xml.etree.ElementTree.fromstring(text).findall(SVG + "svg")
    found = sorted((int(box.get("width")), box.findtext(SVG + "title")) for box in boxes)
    return {tooltip.split("\n")[0]: (width, tooltip) for width, tooltip in found}


def test_a_flame_graph_is_exported(cli, work):
    capture = record(cli, work)

    def export(*options, **more):
        return cli.run("export", capture, "--view", "flame-graph", *options, **more)

    options = ["--thread", "split-1", "--to", str(cli.info(capture)["duration_ns"] * 0.7e-9)]
    functions = count_functions(cli, capture, *options)
    svg = export("--format=svg", "--width=1000", "--filter=THIRTY", *options).stdout
    for name in "sixty", "thirty":
        width, tooltip = read_boxes(svg)[name]
        assert abs(width + 1 - 10 * functions[name]["total_percent"]) <= 1
        assert f" {functions[name]['total']} samples" in tooltip
    assert f"“THIRTY”: {functions['thirty']['total_percent']:.1f} % in 1 call path" in svg

    export("--bottom-up", "-o", "up.png", "--width=500", "--height=200", "--scale=2")
    assert (work / "up.png").read_bytes()[16:24] == (1000).to_bytes(4) + (400).to_bytes(4)
    assert "split-0" in export("--thread=nobody", "-o", "no.svg", status=1).stderr
    assert "is a picture" in export("-o", "no.csv", status=2).stderr
    assert not list(work.glob("no.*"))


def a_lane_leads_to_its_thread(gui, panel, samples):
    timeline = shell.Timeline(gui)
    timeline.says(r"^Core Activity: Core \d+ [\d.]+ %")
    lanes = re.findall(r"(\S+) \(\d+\) [\d.]+ %", timeline.says("^Thread Activity: (.*)")[1])
    assert sorted(lanes) == ["split", "split-0", "split-1"]
    gui.wait(lambda: gui.extents(timeline.node).height > FIRST_LANE + 3 * LANE, "the lanes to be in sight")
    timeline.point(0.5, FIRST_LANE + LANE * lanes.index("split-1"))
    gui.xdotool("click", 3)
    shell.choose(gui, "Show This Thread’s Profile")
    gui.find("push button", re.compile("^Thread: split-1 "), panel.bar)
    panel.bar_says(f"{samples} samples")


def test_the_pages_follow_the_function_the_thread_and_the_range(cli, work):
    capture = record(cli, work)
    functions = count_functions(cli, capture)

    def row(table, name):
        return gui.find(None, re.compile(f"^{name}, "), gui.find(re.compile("table"), table, panel.node))

    with Gui(work, capture) as gui:
        panel = Panel(gui, "Functions")
        panel.bar_says(f"{cli.info(capture)['samples']} samples")
        gui.wait(lambda: gui.extents(panel.node).height > 300, "the profile to get its room")
        gui.click("push button", "Enlarge Details", panel.bar)
        panel.search("thirty")
        panel.bar_says(f"1 of {len(cli.report(capture, 'functions'))} functions")
        gui.tap(row("Functions", "thirty"), 0.1)
        assert row("Callers", "work").name == f"work, {functions['thirty']['total_percent']:.1f} %"
        gui.screenshot("functions")

        gui.keys("Menu")
        shell.choose(gui, "Show in Call Paths")
        panel.view = "Call Paths"
        thirty = [str(functions["thirty"][column]) for column in ("self", "total")]
        panel.copies([], lambda rows: rows[0][:4] == ["thirty", "split", *thirty])
        gui.keys("shift+Left", "shift+Right")
        panel.copies([], lambda rows: rows[0][0] == "sixty")
        gui.keys("Down")
        panel.copies([], lambda rows: rows[0][0] == "thirty")
        gui.screenshot("call-paths")

        panel.choose("Flame Graph")
        flame = gui.find("image", "Flame graph", panel.node)
        reset = gui.find("push button", "Reset Zoom", panel.bar)
        gui.wait(lambda: flame.description.startswith("thirty\n"), "the cursor to be on thirty")
        panel.enter()
        gui.keys("Left", "Return")
        gui.wait(lambda: has_state(reset, "sensitive"), "a zoom")
        assert f"{functions['sixty']['total']} samples" in flame.description

        gui.click("push button", "Thread: All Threads", panel.bar)
        shell.choose(gui, re.compile("^split-1 "))
        own = count_functions(cli, capture, "--thread", "split-1")
        gui.wait(lambda: f" {own['sixty']['total']} samples" in flame.description, "the thread's figures")
        assert has_state(reset, "sensitive")
        panel.search("sixty")
        panel.bar_says(f"{own['sixty']['total_percent']:.1f} % in 1 call path")
        gui.screenshot("flame-graph")

        panel.search("")
        shell.Timeline(gui).drag(0.3, 0.7, shell.RULER)
        gui.wait(
            lambda: int(re.search(r"(\d+) samples", flame.description)[1]) < own["sixty"]["total"],
            "the selection's figures",
        )

        gui.click("push button", "Clear Selection", panel.bar)
        panel.choose("Threads")
        panel.bar_says("Whole capture")
        gui.tap(row("Threads", r"\d+, \d+, split-0"), 0.3, button=3)
        shell.choose(gui, "Show This Thread’s Profile")
        other = cli.report(capture, "functions", "--thread", "split-0")
        gui.find("push button", re.compile("^Thread: split-0 "), panel.bar)
        panel.bar_says(f"{sum(function['self'] for function in other)} samples")

        gui.click("push button", "Enlarge Details", panel.bar)
        a_lane_leads_to_its_thread(gui, panel, sum(function["self"] for function in own.values()))


def test_a_capture_without_samples_leads_to_one_with_them(cli, work):
    cli.run("record", "-o", "plain.plumb", "--", SPLIT, "--seconds=0.01")
    assert "-t cpu" in cli.run("export", "plain.plumb", "--view=flame-graph", "--format=svg", status=1).stderr

    with Gui(work, work / "plain.plumb", env=NO_LEAK_CHECK) as gui:
        Panel(gui).choose("Functions")
        gui.click("push button", "Capture Again with CPU")
        gui.wait_text("Arguments", "--seconds=0.01")
        gui.set_text("Arguments", "--seconds=600")
        capture = gui.start_capture("again")

        panel = Panel(gui, index=1)
        panel.choose("Functions")
        first = panel.bar_says(re.compile(r"^\d+ samples$")).name
        gui.wait_gone("label", first, panel.bar)
        gui.keys("ctrl+Return")
        gui.find("push button", "Capture Again")
        panel.bar_says(f"{cli.info(capture)['samples']} samples")
        rows = list(csv.DictReader(io.StringIO(panel.export(work / "functions.csv"))))
        assert rows[0]["image"] == "split"

        panel.choose("Flame Graph")
        boxes = read_boxes(panel.export(work / "flame.svg", "Export Flame Graph", "Export as SVG or PNG"))
        assert f"{cli.info(capture)['samples']} samples" in boxes["All samples"][1]
