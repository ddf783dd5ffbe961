"""The app's Export dialog, and Save Selection as Capture."""

import re

import pytest
from support import shell
from support.gui import NO_LEAK_CHECK, Gui, has_state
from support.made_up import near

RADIO = re.compile("check|radio")


def test_a_selection_is_exported_and_saved(work, cli, made_up):
    with Gui(work, made_up, env=NO_LEAK_CHECK) as gui:
        timeline = shell.Timeline(gui)
        timeline.says("Counter 0")
        timeline.drag(0.25, 0.5)
        start, end = timeline.selects(near(5, 10))
        span = ["--from", start, "--to", end]

        gui.keys("ctrl+e")
        dialog = gui.wait_window("Export")
        gui.focus(dialog)
        gui.screenshot("export-formats")
        gui.find(RADIO, "Perfetto Trace", dialog, state="checked")
        assert not has_state(gui.find(RADIO, "pprof", dialog), "sensitive")
        assert gui.find(RADIO, "pprof", dialog).description == "There are no stack samples to export."
        gui.keys("Return")
        gui.choose_file("Export To", work / "part.pftrace")
        gui.find("label", "Exported to “part.pftrace”")
        cli.run("export", made_up, *span, "-o", "cli.pftrace")
        assert (work / "part.pftrace").read_bytes() == (work / "cli.pftrace").read_bytes()

        timeline.point(0.4, shell.RULER)
        gui.xdotool("click", 3)
        gui.screenshot("export-menu")
        shell.choose(gui, "Save Selection as Capture…")
        gui.choose_file("Save Selection As", work / "part.plumb")
        gui.find("label", "Saved to “part.plumb”")
        gui.screenshot("export-saved")
        gui.click("push button", re.compile("^Open( Open)?$"))
        shell.wait_for_title(gui, "part")
        shell.Timeline(gui, 1).shows(near(0, end - start))
        gui.screenshot("export-opened")

    expected = cli.counters(made_up, *span)["bench.counter_0"]
    assert cli.counters("part.plumb")["bench.counter_0"]["mean"] == pytest.approx(expected["mean"], rel=1e-9)
