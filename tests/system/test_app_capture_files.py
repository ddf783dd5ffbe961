"""Captures from files in a real window: opening, reading, moving about in time, and the sidebar."""

import contextlib
import pathlib
import re
import shutil
import subprocess
import sys

import pytest
from gi.repository import Gio, GLib
from support import paths, shell
from support.atspi_tree import connect
from support.cli import Cli
from support.gui import NO_LEAK_CHECK, NO_NETWORK, Gui, end

# Small for its first 0.6 s and 128 MiB larger for its last, whatever the time between.
TWO_LEVELS = """
import time
open("ran", "a").write("once")
time.sleep(0.6)
kept = b"x" * (128 << 20)
time.sleep(0.6)
"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("recorded"))
    cli.run("record", "-o", "levels.plumb", "--", "/usr/bin/python3", "-c", TWO_LEVELS)
    return cli.folder / "levels.plumb"


@pytest.fixture
def capture(recorded, work):
    return pathlib.Path(shutil.copy(recorded, work))


@contextlib.contextmanager
def file_manager(gui):
    """Answers on the app's session bus as a file manager does. Gives the list of URIs it is asked to show."""
    name = "org.freedesktop.FileManager1"
    xml = f"""<node><interface name="{name}">
      <method name="ShowItems"><arg type="as"/><arg type="s"/></method></interface></node>"""
    shown = []

    def on_call(bus, sender, path, interface, method, arguments, invocation):
        shown.extend(arguments[0])
        invocation.return_value(None)

    bus = connect(gui.env["DBUS_SESSION_BUS_ADDRESS"])
    bus.register_object(
        "/" + name.replace(".", "/"), Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0], on_call
    )
    daemon = "org.freedesktop.DBus"
    bus.call_sync(daemon, "/", daemon, "RequestName", GLib.Variant("(su)", (name, 0)), None, 0, 30000)
    yield shown
    bus.close_sync()


def use_menu(gui, row, item, mnemonic):
    # After a menu has closed, GTK sends clicks nowhere until the pointer moves.
    gui.point(row, x=0.2)
    gui.tap(row, button=3)
    gui.find("menu item", item, row)
    gui.keys(mnemonic)


def test_version_needs_no_display():
    assert re.fullmatch(rb"plumbline [\d.]+\n", subprocess.check_output([paths.APP, "--version"], env={}))


def test_keys_and_pointer_move_about_in_time(work, cli, capture):
    duration = cli.info(capture)["duration_ns"] / 1e9
    mean_mib = cli.counters(capture)["process.rss"]["mean"] / 2**20

    def close(a, b):
        return abs(a - b) < duration / 100

    with Gui(work, capture) as gui:
        timeline = shell.Timeline(gui)
        timeline.leave()
        timeline.says("Mean values")
        assert float(timeline.says(r"^Resident Memory: ([\d.]+) MiB")[1]) == pytest.approx(mean_mib, rel=0.01)

        timeline.point(0.3 / duration)
        timeline.says(r"Values at 0\.(29|30)\d* s")
        timeline.says(r"^Resident Memory: \d{1,2}\.\d+ MiB")
        timeline.point(1 - 0.4 / duration)
        timeline.says(r"^Resident Memory: 1[34]\d MiB")

        gui.keys("plus")
        timeline.shows(lambda start, end: close(start, duration / 4) and close(end, duration * 3 / 4))
        gui.keys("d")
        timeline.shows(lambda start, end: close(start, duration * 0.35))
        gui.keys("ctrl+0")
        timeline.shows(lambda start, end: start == 0 and close(end, duration))

        timeline.point(0.25)
        gui.xdotool("keydown", "ctrl", "click", "--repeat", 4, 4, "keyup", "ctrl")
        start, end = timeline.shows(lambda start, end: end - start < duration * 0.3)
        assert close(start + (end - start) / 4, duration / 4)
        timeline.drag(0.25, 0.5, button=2)
        dragged, _ = timeline.shows(lambda moved, _: close(moved, start - (end - start) / 4))
        gui.xdotool("keydown", "shift", "click", 5, "keyup", "shift")
        timeline.shows(lambda moved, _: moved > dragged)

        gui.keys("Down", "Return")
        timeline.says("^Chosen: Process, folded group")
        assert "Resident Memory" not in timeline.node.description
        gui.keys("Return", "ctrl+f")
        gui.type("faults")
        timeline.says(r"s\.\nProcess, group\nPage Faults: .*\Z")
        gui.type("<")
        gui.find("label", "No Results for “faults<”", shell.tab(gui))
        gui.screenshot("no-tracks")
        gui.keys("Escape")
        timeline.says("^Resident Memory")

        tab = gui.find("label", "levels", shell.part(gui, "AdwTabBar"))
        gui.point(tab)
        gui.xdotool("mousedown", 1, "mousemove_relative", 20, 0, "mousemove_relative", 0, 300, "mouseup", 1)
        timeline.point(0.5)
        timeline.says("Values at")
        assert gui.window.name == "levels"
        assert gui.resize(800, 600) == (800, 600)
        gui.screenshot("narrow")


def test_tables_agree_with_the_command_line(work, cli, capture):
    counters = cli.counters(capture)
    (thread,) = cli.report(capture, "threads")
    with Gui(work, capture) as gui:
        details = shell.part(gui, "Details panel")

        def first_row():
            return gui.labels(gui.find("list", within=details)[0])

        assert first_row()[:2] == ["CPU Time", str(counters["process.cpu_time"]["count"])]
        counts = [row["count"] for row in counters.values()]
        for expected in (min(counts), max(counts)):
            gui.tap(gui.find("label", "Points", details))
            gui.wait(lambda: first_row()[1] == str(expected), "the sorted rows")
        gui.tap(gui.find("list", within=details)[0])
        gui.keys("ctrl+c", "ctrl+f")
        gui.wait(lambda: gui.clipboard() == "\t".join(first_row()) + "\n", "the copied row")
        gui.type("resident")
        gui.wait(lambda: first_row()[0] == "Resident Memory", "the search")

        gui.keys("Escape", "shift+Tab", "Return")
        gui.find("label", "Log", details)
        gui.keys("Down", "Return")
        gui.wait(
            lambda: first_row()[:3] == [str(thread["tid"]), str(thread["pid"]), "python3"], "the threads"
        )
        gui.keys("ctrl+j")
        gui.wait(lambda: not shell.parts(gui, "Details panel"), "the details to go")


def test_capture_again_never_runs_a_files_command_unseen(work, capture):
    with Gui(work, capture) as gui:
        gui.click("push button", "Capture Again", shell.header(gui))
        shell.wait_for_title(gui, "Plumbline")
        gui.wait_text("Path", "/usr/bin/python3")
    assert not list(work.rglob("ran")) and list(work.rglob("*.plumb")) == [capture]


def test_a_file_that_changed_is_read_again(work, cli, capture):
    with Gui(work, capture) as gui:
        gui.find("label", re.compile(" · python3 · "), shell.header(gui))
        cli.run("record", "--force", "-o", capture, "sleep", "0.1")
        subprocess.run([*NO_NETWORK, paths.APP, capture], env=gui.env, check=True, timeout=60)
        gui.find("label", re.compile(" · sleep · "), shell.header(gui))
        assert len(shell.parts(gui, "PlbCaptureTab")) == 1


def test_holding_delete_trashes_one_capture(work, capture):
    copies = [shutil.copy(capture, work / f"copy-{i}.plumb") for i in range(3)]
    (work / "data/plumbline").mkdir(parents=True)
    (work / "data/plumbline/captures.txt").write_text("".join(f"{copy.as_uri()}\n" for copy in copies))
    with Gui(work) as gui:
        sidebar = shell.sidebar(gui)
        gui.wait(lambda: len(gui.find_all("list item", within=sidebar)) == 3, "three captures")
        gui.tap(gui.find(name="Search captures", within=sidebar))
        gui.keys("Tab")
        gui.xdotool("keydown", "Delete", "sleep", 1.5, "keyup", "Delete")
        gui.find("label", re.compile("moved to the trash"))
    assert sum(copy.exists() for copy in copies) == 2


def test_bad_files_say_what_is_wrong(work, capture):
    (work / "notes.txt").write_text("Remember the milk.\n" * 10)
    (work / "cut.plumb").write_bytes(capture.read_bytes()[: capture.stat().st_size * 3 // 4])
    with Gui(work, "notes.txt", "gone.plumb", "cut.plumb") as gui:
        gui.find("label", re.compile(r"^Incomplete: the data ends at [\d.]+ m?s$"), shell.tab(gui, 2))
        shell.Timeline(gui, 2).says(r"^Resident Memory: \d")
        gui.screenshot("incomplete")
        gui.keys("ctrl+w")
        gui.find("label", "Could Not Open gone", shell.tab(gui, 1))
        gui.keys("ctrl+w")
        shell.wait_for_title(gui, "notes.txt")
        gui.find("label", re.compile("not a Plumbline capture"), shell.tab(gui))
        gui.screenshot("not-a-capture")
        gui.keys("ctrl+question")
        shortcuts = gui.wait_window("Shortcuts")
        gui.screenshot("shortcuts", shortcuts)
    assert (work / "data/plumbline/captures.txt").read_text() == (work / "cut.plumb").as_uri() + "\n"


def test_dropped_and_chosen_files_open(work, capture):
    command = [sys.executable, paths.SOURCE / "tests/system/support/drag_source.py", capture]
    # GTK 4.8 leaks the X11 stream through which it reads a drop.
    with Gui(work, env=NO_LEAK_CHECK) as gui, contextlib.ExitStack() as cleanup:
        gui.find("label", "No Captures Yet", shell.sidebar(gui))
        source = subprocess.Popen(command, env={**gui.env, "GTK_A11Y": "none"})
        cleanup.callback(end, source)
        gui.xdotool(
            "search", "--sync", "--onlyvisible", "--name", "Drag source", "windowmove", "--sync", 1300, 0
        )

        def drag_and_drop():
            gui.xdotool("mousemove", 1400, 100, "mousedown", 1, "sleep", 0.2)
            for x in range(1380, 700, -80):
                gui.xdotool("mousemove", x, 700, "sleep", 0.05)
            gui.xdotool("sleep", 0.3, "mouseup", 1, "sleep", 0.3)
            return gui.window.name == "levels"

        # A drop that comes before the two windows have agreed on it is lost, so keep trying.
        gui.wait(drag_and_drop, "the drop")
        shell.Timeline(gui).says("^Resident Memory")

        gui.focus(gui.window)
        gui.keys("ctrl+o")
        gui.choose_file("Open a Capture", shutil.copy(capture, work / "chosen.plumb"))
        shell.wait_for_title(gui, "chosen")
        subprocess.run([*NO_NETWORK, paths.APP, capture], env=gui.env, check=True, timeout=60)
        shell.wait_for_title(gui, "levels")
        assert len(shell.parts(gui, "PlbCaptureTab")) == 2


def test_the_sidebar_remembers_renames_reveals_and_trashes(work, capture):
    (work / "far away").mkdir()
    other, doomed = (
        pathlib.Path(shutil.copy(capture, work / "far away" / n)) for n in ("other.plumb", "doomed.plumb")
    )
    with Gui(work, capture, other, doomed) as gui:
        gui.keys("F9")
        gui.wait(lambda: len(gui.find_all("list item", within=shell.sidebar(gui))) == 3, "three captures")
    doomed.unlink()

    with Gui(work) as gui:
        sidebar = shell.sidebar(gui)
        row = gui.find("list item", "other", sidebar)
        assert re.match(r"python3 · This Computer\n\d\d:\d\d · [\d.]+ s\n", row.description)
        missing = gui.find("list item", "doomed", sidebar)
        assert missing.description.startswith("File not found")
        use_menu(gui, missing, "Remove from List", "l")
        gui.wait_gone("list item", "doomed", sidebar)

        gui.tap(row, x=0.3)
        shell.Timeline(gui).says("^Resident Memory")
        shutil.copy(capture, other.with_name("taken.plumb"))
        gui.keys("F2")
        with gui.dialog("Rename Capture") as dialog:
            for name, problem in [("taken", "already exists"), ("../up", "cannot contain"), (".a", "hide")]:
                gui.set_text("New name", name, dialog)
                gui.find("label", re.compile(problem), dialog)
                gui.keys("Return")
            gui.screenshot("rename", dialog)
            gui.set_text("New name", "<b>né & 100%s", dialog)
            gui.click("push button", "Rename", dialog)
        shell.wait_for_title(gui, "<b>né & 100%s")
        renamed = other.with_name("<b>né & 100%s.plumb")
        assert sorted(other.parent.iterdir()) == [renamed, other.with_name("taken.plumb")]

        gui.keys("ctrl+n")
        gui.tap(gui.find(name="Search captures", within=sidebar))
        gui.type("100 python")
        gui.wait_gone("list item", "levels", sidebar)
        row = gui.find("list item", renamed.stem, sidebar)
        with file_manager(gui) as shown:
            use_menu(gui, row, "Show in Files", "f")
            gui.wait(lambda: not GLib.MainContext.default().iteration(False) and shown, "the file manager")
        assert [Gio.File.new_for_uri(uri).get_path() for uri in shown] == [str(renamed)]

        use_menu(gui, row, "Move to Trash", "t")
        gui.wait(lambda: not shell.parts(gui, "PlbCaptureTab"), "its tab to close")
    assert (work / "data/Trash/files" / renamed.name).read_bytes() == capture.read_bytes()
    assert (work / "data/plumbline/captures.txt").read_text() == capture.as_uri() + "\n"
