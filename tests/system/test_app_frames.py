"""Frames and the GPU Timeline in the real window."""

import re
import signal

import pytest
from support import paths, shell
from support.cli import wait_until
from support.details import Panel
from support.gpu import FRONT_END, G710, MEMORY, Gpu, mali
from support.gui import NO_LEAK_CHECK, Gui

CL_WORK = paths.PROGRAMS / "opencl/cl-work"


def test_an_apps_worst_frame_is_a_jump_away(work, rig):
    rig.set_state("frames", "game")
    with rig.recording("a.plumb", "--package", "com.acme.racer", "-C", "frame.times,process.rss") as process:
        wait_until(lambda: len(rig.cli.report("a.plumb", "frames")) > 80, "frames")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    rows = rig.cli.report("a.plumb", "worst-frames")

    with Gui(work, "a.plumb", env=NO_LEAK_CHECK) as gui:
        timeline, panel = shell.Timeline(gui), Panel(gui)
        timeline.says(r"^Frame Time: [\d.]+ ms; \d+ janks in view; 16\.7 ms budget$")
        panel.choose("Frames")
        panel.says(re.compile(r"FPS · median 16\.7 ms .* SurfaceFlinger: .*\$\(id\) <b>&\]"))
        panel.bar_says(f"{len(rows)} rows")
        panel.enter()
        panel.copies(["Home"], lambda shown: shown[0][::3] == [str(rows[0]["index"]), "Jank"])
        gui.keys("Return")
        start = rows[0]["start_ns"] / 1e9
        timeline.shows(lambda begin, end: begin <= start and start + 0.049 <= end < begin + 0.5)
        gui.screenshot("frames-worst")

        panel.choose("Frames with Counters")
        panel.enter()
        panel.copies(["Home"], lambda shown: shown[0][0] == "0" and len(shown[0]) == 5)
        gui.keys("ctrl+5", "ctrl+d")
        with gui.dialog("Add Derived Counter") as dialog:
            gui.set_text("Name", "Double", dialog)
            gui.set_text("Expression", "process.rss * 2", dialog)
            gui.click("push button", "Add", dialog)
        panel.says("Double")
        gui.screenshot("frames-counters")
        panel.choose("GPU Timeline")
        panel.says(re.compile("^This capture holds no GPU workloads. Record gpu.timeline"))


@pytest.mark.skipif(not CL_WORK.exists(), reason="OpenCL's headers and loader are not installed")
def test_a_malis_workloads_have_its_counters_and_lead_to_the_timeline(work, cli):
    gpu = Gpu(work, mali(G710), rates={(FRONT_END, 4): 425e6, (MEMORY, 32): 10e6}, idle=True)
    options = ("-t", "mali-g710", "-C", "gpu.timeline", "-o", "a.plumb", "--", CL_WORK, "kernels")
    cli.run("record", *options, wrapper=gpu.wrapper, env={"OCL_ICD_VENDORS": "pocl.icd"})
    rows = cli.report("a.plumb", "gpu-timeline")
    assert rows[0]["mali.busy_cycles"] > 0

    with Gui(work, "a.plumb", env=NO_LEAK_CHECK, dark=True) as gui:
        timeline, panel = shell.Timeline(gui), Panel(gui)
        assert gui.resize(1024, 600) == (1024, 600)
        panel.bar_says("Mali Timeline")
        panel.says(re.compile("^The counters are the whole GPU's"))
        panel.enter()
        panel.copies(["Home"], lambda shown: shown[0][:2] == [rows[0]["name"], "Kernel"])
        gui.keys("Return")
        timeline.says("^Chosen: .*OpenCL.* slices")
        gui.screenshot("gpu-timeline-narrow-dark")
        panel.choose("Frames")
        panel.says(re.compile("^This capture holds no frames. Record frame.times"))
