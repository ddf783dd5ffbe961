"""The Kernel Analyzer's tab."""

import os
import re
import shutil
import signal

import pytest
from support import kernels, paths, shell
from support.gui import NO_LEAK_CHECK, Gui
from support.kernels import BROKEN, OPTIONS, SOURCE

EDITOR = "OpenCL source"
DRAFT = " my\\n work\n"


@pytest.fixture(scope="module")
def pocl(tmp_path_factory):
    return {"POCL_CACHE_DIR": str(tmp_path_factory.mktemp("pocl"))}


@pytest.fixture
def fickle(work):
    """The environment in which the stand-in is this computer's driver."""
    (work / "scratch").mkdir()
    for name in ("libOpenCL.so.1", "libOpenCL.so"):
        shutil.copy(paths.PROGRAMS / "kernels/fickle-driver.so", work / name)
    return {"LD_LIBRARY_PATH": str(work), "TMPDIR": str(work / "scratch")}


def wait_for_cursor(gui, offset):
    gui.wait(lambda: gui.find("text", EDITOR).queryText().caretOffset == offset, f"the cursor at {offset}")


def answer(gui, button):
    with gui.dialog("Save the Source?") as dialog:
        gui.click("push button", button, dialog)


def test_errors_lead_to_their_lines(work, pocl):
    file = work / "broken.cl"
    file.write_bytes(BROKEN.replace("\n", "\r\n").encode("utf-16"))

    with Gui(work, file, env=pocl) as gui:
        gui.wait_text(EDITOR, BROKEN)
        assert gui.resize(1024, 600) == (1024, 600)
        gui.keys("ctrl+Return")
        gui.find("label", re.compile("failed with 2 errors.$"))
        error = gui.find("label", "broken.cl:4:21: error: use of undeclared identifier 'nothing'")
        gui.screenshot("kernels-errors")

        # The mark moves with the text.
        gui.type("\n")
        gui.find("label", re.compile("The source has changed since.$"))
        gui.tap(error, x=0.1)
        wait_for_cursor(gui, 1 + BROKEN.index("nothing"))
        gui.keys("F8")
        wait_for_cursor(gui, 1 + BROKEN.index("/ 0"))

        gui.keys("ctrl+f")
        gui.type("TWICE(3")
        wait_for_cursor(gui, 1 + BROKEN.index("TWICE(3"))
        gui.keys("Escape", "ctrl+w")
        answer(gui, "Keep Open")
        gui.keys("ctrl+w")
        answer(gui, "Save")
        gui.wait_gone("text", EDITOR)
    assert file.read_bytes() == ("\n" + BROKEN).replace("\n", "\r\n").encode()


def test_a_captures_program_is_compiled_with_its_options(work, cli, pocl):
    cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", *kernels.QUERY, env=pocl)

    with Gui(work, work / "a.plumb", env=pocl, dark=True) as gui:
        gui.find("push button", "Capture Again")
        gui.click("push button", "Main Menu")
        shell.choose(gui, "Kernel Analyzer")
        gui.find("label", "Not Compiled Yet")
        gui.screenshot("kernels-empty")
        gui.click("push button", "From a Capture")
        gui.screenshot("kernels-programs")
        shell.choose(gui, f"blur, paint  {OPTIONS}")
        gui.wait_text(EDITOR, SOURCE)
        gui.wait_text("Options", OPTIONS)

        gui.click("push button", "Compile")
        gui.find("label", re.compile("^Compiled 2 kernels"))
        cells = gui.labels(shell.part(gui, "PlbKernelResults"))
        assert {"blur", "192 B", "8×4×1", "write_only image2d_t picture, constant float4* colors"} <= set(
            cells
        )
        gui.screenshot("kernels-table")
        assert gui.resize(1024, 600) == (1024, 600)
        gui.screenshot("kernels-table-narrow")


def test_a_crash_is_explained_and_a_hang_cancelled(work, fickle):
    with Gui(work, env={**fickle, **NO_LEAK_CHECK}) as gui:
        gui.resize(1024, 600)
        gui.keys("ctrl+k")
        gui.find("label", "Fickle <b>GPU</b> 100%")
        gui.keys("ctrl+Return")
        gui.find("label", "Nothing to Compile")

        gui.type("crash")
        gui.keys("ctrl+Return")
        gui.find("label", re.compile(r"^The compiler for Fickle <b>GPU</b> 100% crashed \(signal 6"))
        gui.screenshot("kernels-crash")

        gui.keys("ctrl+a")
        gui.type("hang")
        gui.keys("ctrl+Return")
        gui.wait(lambda: list(work.glob("scratch/*/hanging")), "the compiler to hang")
        gui.screenshot("kernels-compiling")
        gui.click("push button", "Cancel")
        gui.find("label", "Cancelled")
        gui.wait(lambda: not list(work.glob("scratch/plumbline-analyzer-*")), "the analyzer to clear up")
        assert not kernels.analyzers(work / "scratch")

        gui.set_text(EDITOR, "fine")
        gui.tap(gui.find("combo box", "OpenCL device"))
        gui.screenshot("kernels-devices")
        gui.keys("Up", "Return")
        gui.wait_gone("label", "Fickle <b>GPU</b> 100%")
        gui.click("push button", "Compile")
        gui.find("label", re.compile("^Compiled 1 kernel for Fickle CPU"))

        # The window stays until the source has a file.
        gui.activate("quit")
        gui.click("push button", "Save", gui.wait_window("Save the Source?"))
        gui.focus(chooser := gui.wait_window("Save the Source As"))
        gui.keys("ctrl+a")
        gui.type(str(work / "new.cl"))
        gui.find("push button", re.compile("^_?Save"), chooser, state="sensitive")
        gui.keys("Return")
        gui.process.wait(60)
    assert (work / "new.cl").read_text() == "fine"


def test_unsaved_source_outlives_a_signal(work, fickle):
    env = {**fickle, "FICKLE": "no-device"}
    (work / "latin.cl").write_bytes(b"\n// \xe9\n")

    with Gui(work, env=env) as gui:
        gui.resize(1024, 600)
        gui.keys("ctrl+k")
        gui.find("label", "No OpenCL Device")
        gui.screenshot("kernels-no-device")
        gui.set_text(EDITOR, DRAFT)
        os.kill(gui.process.pid, signal.SIGTERM)
        gui.process.wait(60)

    with Gui(work, work / "latin.cl", env=env) as gui:
        with gui.dialog("Could Not Open latin.cl") as dialog:
            gui.find("label", re.compile("^Line 2 is not UTF-8"), dialog)
            gui.click("push button", "Close", dialog)
        gui.wait_text(EDITOR, DRAFT)
        gui.activate("quit")
        gui.click("push button", "Discard", gui.wait_window("Save the Source?"))
        gui.process.wait(60)
    assert not list(work.glob("state/plumbline/kernel-drafts/*"))


def test_a_phone_is_chosen_and_kept(work, rig):
    kernels.substitute(rig.cli, "bionic-x86_64", paths.AGENTS / "layers/glibc-x86_64-plumbline-analyzer")
    env = {"PLUMBLINE_AGENT_DIR": rig.cli.env["PLUMBLINE_AGENT_DIR"]}

    with Gui(work, wrapper=rig.wrapper, env=env) as gui:
        gui.keys("ctrl+k")
        chooser = gui.find("combo box", "Device")
        gui.find("label", "Pixel 8", chooser)
        gui.set_text(EDITOR, "kernel void k(void) { nothing; }")
        gui.keys("ctrl+Return")
        gui.find("label", re.compile("^<source>:1:23: error: "))
        assert list(rig.root.glob("data/local/tmp/**/plumbline-analyzer"))

        rig.unplug()
        gui.find("label", "Pixel 8 (not connected)", chooser)
        gui.keys("ctrl+Return")
        gui.find("label", "No Device")
        gui.keys("ctrl+w")
        answer(gui, "Discard")
        gui.wait_gone("text", EDITOR)
