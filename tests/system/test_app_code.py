"""Symbols, the Code page and Preferences in the real window, on real recordings."""

import contextlib
import os
import re
import shutil
import signal
import subprocess

from support import lines, paths, shell
from support.details import Panel
from support.gui import ENTRY, NO_LEAK_CHECK, Gui, text_of
from support.rig import SERIAL, Rig

OFFER = re.compile("^To name the functions")


@contextlib.contextmanager
def stalled(rig):
    """Holds any download at its start."""
    rig.freeze()
    try:
        yield
    finally:
        for pid in rig.processes("/adbd"):
            os.kill(pid, signal.SIGCONT)


def record_stripped(rig, work):
    """Returns the capture, and the folder of the unstripped program, whose source has moved."""
    program = lines.build(work / "built")
    subprocess.run(["strip", "-o", work / "lines", program], check=True)
    options = ["-d", SERIAL, "--sample-rate", 1000, "--call-stacks", "dwarf", "--no-download"]
    rig.cli.run("record", *options, "-o", "run.plumb", "--", rig.push(work / "lines"), 0.7)
    (work / "lines").unlink()
    (work / "<b>moved & co").mkdir()
    shutil.move(program.parent / "src", work / "<b>moved & co")
    return work / "run.plumb", program.parent


def begin_download(gui):
    gui.click("push button", "Download Process Images", shell.part(gui, "PlbSymbolBar"))
    gui.find("push button", "Cancel", shell.part(gui, "PlbSymbolBar"))


def download_keeps_the_place_and_the_edits(gui, rig):
    timeline = shell.Timeline(gui)
    gui.find("label", OFFER, shell.part(gui, "PlbSymbolBar"))
    gui.screenshot("symbols-offer")
    with stalled(rig):
        begin_download(gui)
        timeline.drag(0.1, 0.9)
        selection = timeline.selects()
        gui.keys("ctrl+b")
        gui.screenshot("symbols-progress")
        gui.click("push button", "Cancel", shell.part(gui, "PlbSymbolBar"))
        gui.find("label", OFFER, shell.part(gui, "PlbSymbolBar"))
        begin_download(gui)
        gui.keys("ctrl+b")
        timeline.says("^Bookmark: Bookmark 2")
        gui.keys("F2")
        with gui.dialog(re.compile("Rename")):
            gui.keys("ctrl+a")
            gui.type("renamed\n")
        shell.wait_for_title(gui, "renamed")
    gui.find("label", re.compile(r"^Added the symbols of \d"))
    assert timeline.selects() == selection
    timeline.says("^Bookmark: Bookmark 1")
    timeline.says("^Bookmark: Bookmark 2")


def add_the_unstripped_program(gui, folder):
    gui.click("push button", "Main Menu", shell.header(gui))
    shell.choose(gui, "Process Images")
    with gui.dialog("Process Images") as dialog:
        assert gui.find("list item", "lines", dialog).description.startswith("Exported names only")
        gui.screenshot("symbols-images", dialog)
        gui.click("push button", "Add Symbols…", dialog)
    gui.choose_file("Add Symbols from a Folder", folder)
    gui.find("label", "Added the symbols of 1 image")


def wait_at(gui, node, comment):
    start = f"Line {lines.line_of(comment)}: "
    return gui.wait(
        lambda: (text := node.description).startswith(start) and text, f"{start!r} in {node.name}"
    )


def locate_the_source(gui, source_file):
    Panel(gui, "Functions").choose("Code")
    page = shell.part(gui, "PlbCodePage")
    gui.find("label", "mix (inlined)", page)
    gui.find("label", re.compile(r"/src/lines\.c is not on this computer"), page)
    source = gui.find("text", "Source", page)
    figures = wait_at(gui, source, "inside")
    assert text_of(gui.find("text", "Disassembly", page)).startswith("; grind\n")
    gui.screenshot("code-missing")

    gui.click("push button", "Locate Source…", page)
    gui.choose_file("Locate “lines.c”", source_file)
    gui.wait(lambda: text_of(source).splitlines() == lines.TEXT, "the source")
    assert wait_at(gui, source, "inside") == figures
    return page


def edit_preferences(gui, page, work):
    gui.keys("ctrl+comma")
    with gui.dialog("Preferences") as dialog:
        gui.find("label", f"In place of {work}/built", dialog)
        gui.screenshot("preferences", dialog)
        gui.click("push button", f"Remove {work}/<b>moved & co", dialog)
        gui.find("label", re.compile("is not on this computer"), page)
        gui.click("push button", "Clear", dialog)
        gui.find("label", "Empty", dialog)
        gui.keys("Escape")


def test_from_a_bare_capture_to_the_source_line(work):
    with Rig(work, "--linux") as rig:
        capture, folder = record_stripped(rig, work)
        second = shutil.copy(capture, work / "second.plumb")
        with Gui(work, capture, wrapper=rig.wrapper, env=NO_LEAK_CHECK) as gui:
            download_keeps_the_place_and_the_edits(gui, rig)
            add_the_unstripped_program(gui, folder)
            page = locate_the_source(gui, work / "<b>moved & co/src/lines.c")
            edit_preferences(gui, page, work)

            subprocess.run([*rig.wrapper, paths.APP, second], env=gui.env, check=True)
            shell.wait_for_title(gui, "second")
            with stalled(rig):
                begin_download(gui)
                gui.keys("ctrl+b", "ctrl+q")
                gui.process.wait(60)

        assert not capture.exists()
        capture = capture.with_stem("renamed")
        assert any("main;fork_twice" in row["path"] for row in rig.cli.report(capture, "call-paths"))
        assert b"Bookmark 2" in capture.read_bytes() and b"Bookmark 1" in second.read_bytes()
        assert rig.cli.info(second)["complete"]
        assert rig.cli.info(second)["samples"] == rig.cli.info(capture)["samples"]


def test_a_recording_on_this_computer_is_named_at_once_and_its_code_is_linked(work, cli):
    program = lines.build(work / "built")
    cli.run("record", "--sample-rate", 2000, "--no-download", "-o", "seed.plumb", "--", program, 0.5)
    with Gui(work, work / "seed.plumb", dark=True) as gui:
        gui.keys("ctrl+r")
        capture = gui.start_capture("run")
        shell.wait_for_title(gui, "run")
        gui.tap(gui.find("label", "grind", shell.tab(gui, 1)), times=2)
        page = shell.part(gui, "PlbCodePage")
        source, disassembly = gui.find("text", "Source", page), gui.find("text", "Disassembly", page)
        whole = wait_at(gui, source, "heavy")
        wait_at(gui, disassembly, "heavy")
        rows = {row["line"]: row for row in cli.report(capture, "source", "--function", "grind")}
        assert f"samples {rows[lines.line_of('heavy')]['self']}," in whole
        gui.screenshot("code-dark")

        gui.tap(source, 0.8)
        gui.keys("ctrl+Home", *["Down"] * (lines.line_of("light") - 1))
        wait_at(gui, disassembly, "light")
        gui.click("push button", "Go to the Next Hottest", page)
        wait_at(gui, disassembly, "heavy")

        gui.tap(disassembly, 0.8)
        gui.keys("ctrl+End")
        gui.wait(
            lambda: source.description.startswith(f"Line {lines.line_of('heavy') + 2}:"), "the last line"
        )
        gui.set_text("Search code", "; mix")
        gui.find("label", re.compile(r"^\d+ matches"), shell.tab(gui, 1))
        gui.tap(gui.find(ENTRY, "Search code"))
        gui.keys("Return")
        wait_at(gui, source, "heavy")

        shell.Timeline(gui, 1).drag(0.3, 0.7)
        gui.wait(lambda: wait_at(gui, source, "heavy") != whole, "the range's figures")
        assert gui.resize(1024, 600) == (1024, 600)
        gui.screenshot("code-narrow-dark")
