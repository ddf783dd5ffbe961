"""Other tools' files in a real window."""

import gzip
import json
import os
import re
import subprocess

from support import paths, shell
from support.details import Panel
from support.gui import NO_LEAK_CHECK, NO_NETWORK, Gui, has_state


def crowd(n_processes):
    """A Chrome trace in which process N has N slices, and a counter."""
    events = []
    for pid in range(1, n_processes + 1):
        ids = {"pid": pid, "tid": pid}
        events.append({"ph": "M", "name": "process_name", "args": {"name": f"app{pid}"}, **ids})
        events.append({"ph": "M", "name": "thread_name", "args": {"name": f"main{pid}"}, **ids})
        events.append({"ph": "C", "name": "queue", "ts": 0, "args": {"value": pid}, **ids})
        events += [{"ph": "X", "name": "work", "ts": i * 1000, "dur": 900, **ids} for i in range(pid)]
    return json.dumps(events).encode()


def open_too(gui, path):
    subprocess.run([*NO_NETWORK, paths.APP, path], env=gui.env, check=True, timeout=60)


def imports(work):
    return sorted(path.name for path in work.glob("data/plumbline/imports/*/*"))


def test_a_trace_opens_on_its_busiest_process_and_keeps_its_edits(work, cli):
    (work / "traces").mkdir()
    trace = work / "traces/crowd.json.gz"
    trace.write_bytes(gzip.compress(crowd(40)))
    with Gui(work, trace, env=NO_LEAK_CHECK) as gui:
        shell.wait_for_title(gui, "crowd")
        timeline = shell.Timeline(gui)
        timeline.says(r"^Showing.*\napp40 \(40\), group\nmain40 \(40\): 40 slices\nqueue.*: 40")
        timeline.says(r"^app1 \(1\), folded group")
        gui.find("label", "Slices", Panel(gui).bar)
        assert not gui.find_all("push button", "Capture Again", shell.header(gui))
        gui.keys("ctrl+b")
        timeline.says("^Bookmark: Bookmark 1")
        gui.keys("ctrl+f")
        gui.type("main7 \n")
        timeline.says(r"^app7 \(7\), group\nmain7 \(7\): 7 slices")

        moved = trace.rename(work / trace.name)
        gui.keys("ctrl+n")
        shell.wait_for_title(gui, "Plumbline")
        open_too(gui, moved)
        shell.wait_for_title(gui, "crowd")
        gui.wait(lambda: len(shell.parts(gui, "PlbCaptureTab")) == 1, "one tab for the trace")

        gui.click("push button", "Main Menu", shell.header(gui))
        shell.choose(gui, "Save a Copy…")
        (work / "kept.plumb").write_text("an older copy")
        with gui.dialog("Save a Copy"):
            gui.keys("ctrl+l", "ctrl+a")
            gui.type(f"{work}/kept.plumb\n")
            gui.click("push button", re.compile("Replace"))
        shell.wait_for_title(gui, "kept")

    assert imports(work) == ["crowd.plumb"] and not os.listdir(work / "traces")
    for capture in (work / "kept.plumb", *work.glob("data/plumbline/imports/*/*")):
        assert [bookmark["name"] for bookmark in cli.info(capture)["bookmarks"]] == ["Bookmark 1"]


def test_a_profile_opens_and_what_is_refused_or_cancelled_leaves_nothing(work):
    (work / "run").mkdir()
    (work / "run/stacks.txt").write_text("main;draw 30\nmain;load;parse 12\n")
    (work / "game.apc").mkdir()
    (work / "game.apc/captured.xml").write_text("<captured/>")
    # A gigabyte of blank lines, from a few megabytes on disk.
    block = gzip.compress(b"".join(b"\n" * (200 + i * 7919 % 97) + b" " for i in range(4000)))
    (work / "long.csv.gz").write_bytes(gzip.compress(b"time,a\n0,1\n") + block * 1000)

    with Gui(work, work / "run") as gui:
        shell.wait_for_title(gui, "stacks")
        panel = Panel(gui)
        panel.bar_says("Flame Graph")
        panel.bar_says("42 samples")
        gui.keys("ctrl+e")
        with gui.dialog("Export") as dialog:
            rows = gui.find_all(re.compile("check|radio"), within=dialog)
            dimmed = {row.name: row.description for row in rows if not has_state(row, "sensitive")}
            assert {"CSV", "PNG", "SVG"} <= set(dimmed) and not {"Folded Stacks", "pprof"} & set(dimmed)
            assert dimmed["PNG"] == "There is no timeline. Export the flame graph from its page."
            assert [row.name in dimmed for row in rows if has_state(row, "checked")] == [False]
            gui.keys("Escape")
        open_too(gui, work / "game.apc")
        gui.find("label", re.compile("Arm Streamline"), shell.tab(gui, 1))

        open_too(gui, work / "long.csv.gz")
        gui.wait(lambda: len(imports(work)) == 2, "the import to begin")
        gui.click("push button", "Cancel", shell.tab(gui, 2))
        shell.wait_for_title(gui, "game.apc")
    assert imports(work) == ["stacks.plumb"] and len(os.listdir(work / "data/plumbline/imports")) == 1


def test_kept_imports_are_deleted_in_preferences_and_edits_only_when_asked(work):
    (work / "traces").mkdir()
    for name in ("plain", "<b>&marked"):
        (work / f"traces/{name}.json").write_bytes(crowd(2))
    with Gui(work, work / "traces/plain.json") as gui:
        shell.wait_for_title(gui, "plain")
        gui.keys("ctrl+w")
        open_too(gui, work / "traces/<b>&marked.json")
        shell.wait_for_title(gui, "<b>&marked")
        gui.keys("ctrl+b")
        shell.Timeline(gui).says("^Bookmark: Bookmark 1")
        gui.keys("ctrl+w")
        shell.wait_for_title(gui, "Plumbline")
        (work / "data/plumbline/imports/crashed").mkdir()
        (left := work / "data/plumbline/imports/crashed/.unfinished-1").touch()
        os.utime(left, (0, 0))

        gui.keys("ctrl+comma")
        with gui.dialog("Preferences") as preferences:
            gui.find("label", re.compile("B · Has your changes$"), preferences)
            gui.click("push button", "Delete Unchanged…", preferences)
            with gui.dialog("Delete Unchanged Imports?") as question:
                gui.click("push button", "Delete", question)
            gui.wait_gone("label", "plain")
            assert imports(work) == ["<b>&marked.plumb"]

            gui.click("push button", "Delete <b>&marked", preferences)
            with gui.dialog("Delete the Import?") as question:
                gui.find("label", re.compile("of “<b>&marked” will be lost"), question)
                gui.click("push button", "Delete", question)
            gui.find("label", "No Captures Yet", shell.sidebar(gui))
            gui.keys("Escape")
    assert not imports(work) and len(os.listdir(work / "traces")) == 2
