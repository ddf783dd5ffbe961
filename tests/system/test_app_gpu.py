"""A Mali GPU in the window: its template, its counters, and its charts."""

import json
import re

from support import shell
from support.gpu import FRONT_END, G2, MEMORY, NEURAL, Gpu, mali
from support.gui import NO_LEAK_CHECK, NO_NETWORK, Gui

TEMPLATE = "Mali G2-Ultra - 5th Generation (detected)"
RATES = {(FRONT_END, 4): 425e6, (MEMORY, 32): 10e6, (NEURAL, 4): 340e6, (NEURAL, 20): 255e6}


def test_detected_template_records_its_charts_in_order(work):
    gpu = Gpu(work, mali(G2), rates=RATES, idle=True)
    with Gui(work, wrapper=[*gpu.wrapper, *NO_NETWORK]) as gui:
        gui.find("label", TEMPLATE)
        gui.click("check box", "Use advanced mode")
        gui.tap(gui.find("list item", "Select Counters"))
        with gui.dialog("Select Counters") as dialog:
            gui.click("push button", "Clear", dialog)
            gui.find("label", "Events to Collect (0)", dialog)
            gui.click("push button", "Add Counters from a Template", dialog)
            assert gui.find("menu item", within=dialog).name == TEMPLATE
            gui.click("menu item", TEMPLATE, dialog)
            gui.find("label", re.compile(r"^Added \d\d counters; 1 unavailable$"), dialog)
            gui.find("label", "Mali Timeline events: Perfetto", dialog)
            gui.screenshot("start-mali-events", dialog)
            gui.click("push button", "Save", dialog)

        gui.record_program("sleep", "0.5")
        gui.find("push button", "Capture Again")
        timeline = shell.Timeline(gui)
        timeline.says(r"^GPU Usage[:,].*50\.0 %")
        gui.set_text("Filter tracks", "Neural Accelerator Overview")
        timeline.lists("Mali Neural Accelerator Overview", "Neural Accelerator Usage")
        timeline.says(r"^Neural Accelerator Usage[:,].*75\.0 %")
        gui.set_text("Filter tracks", "bandwidth")
        timeline.says(r"Read Bandwidth.*1\.28 GB/s.*Write Bandwidth")
        gui.set_text("Filter tracks", "")
        timeline.says(r"^GPU Usage")


def test_template_for_another_gpu_is_pointed_out(work, cli):
    cli.run("record", "-t", "mali-g710", "-o", "other.plumb", "--", "true")
    gpu = Gpu(work, mali(G2))
    with Gui(work, "other.plumb", wrapper=[*gpu.wrapper, *NO_NETWORK]) as gui:
        gui.click("push button", "Capture Again")
        gui.find("label", re.compile("^Ready; the template is for another GPU"))
        gui.find("label", re.compile("^The template “Mali-G710” .* has Mali G2-Ultra. Use its own"))
        gui.screenshot("start-wrong-gpu")


def test_imported_files_are_collected(work):
    clock = {"id": "gpu.frequency", "path": "/proc/uptime"}
    (work / "board.json").write_text(
        json.dumps({"counters": ["/proc/loadavg", clock["id"]], "files": [clock]})
    )
    with Gui(work, env=NO_LEAK_CHECK) as gui:
        gui.set_text("Path", "true")
        gui.click("check box", "Use advanced mode")
        gui.tap(gui.find("list item", "Select Counters"))
        with gui.dialog("Select Counters") as dialog:
            gui.click("push button", "Clear", dialog)
            gui.find("label", "Events to Collect (0)", dialog)
            gui.click("push button", "More", dialog)
            gui.click("menu item", re.compile("Import"), dialog)
            gui.choose_file("Import Counters", work / "board.json")
            gui.find("label", "Added 2 counters", dialog)
            gui.find("label", "/proc/loadavg", gui.find("list", "Events to Collect", dialog))
            gui.click("push button", "Save", dialog)
        gui.find("label", "2 selected")
        assert "/proc/loadavg" in gui.copy_command()
