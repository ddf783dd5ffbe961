"""The Start view with this computer: programs, processes, counters, and the capture's name and place."""

import json
import re
import subprocess

from support import paths
from support.gui import NO_LEAK_CHECK, NO_NETWORK, Gui, has_state


def open_advanced(gui, row):
    gui.tap(gui.find("list item", row))
    return gui.dialog(row)


def collected(gui, dialog, count):
    """Returns the titles in Events to Collect, groups too, once it has that many counters."""
    gui.find("label", f"Events to Collect ({count})", dialog)
    return [
        row.name for row in gui.find_all("list item", within=gui.find("list", "Events to Collect", dialog))
    ]


def clear(gui, dialog):
    gui.click("push button", "Clear", dialog)
    gui.find("label", "Events to Collect (0)", dialog)


def choose_from_menu(gui, dialog, button, item):
    gui.click("push button", button, dialog)
    gui.click("menu item", item, dialog)


def test_program_gets_its_words_folder_and_environment(work, cli):
    (work / "state/plumbline").mkdir(parents=True)
    (work / "state/plumbline/choices.ini").write_bytes(b"[Device local]\nlatest=program\nprogram={\n\xff\0[")
    script = 'printf "%s|%s" "$COLOUR" "$0" >seen'

    with Gui(work) as gui:
        gui.wait_blocked("Type the path of a program")
        gui.set_text("Path", "sh")
        gui.set_text("Arguments", f"-c '{script}")
        gui.wait_blocked("Correct the arguments")
        gui.set_text("Arguments", f"-c '{script}' #1")
        gui.set_text("Working folder", "~")
        gui.set_text("Environment", "COLOUR=dark red")
        gui.find("alert", re.compile("^“red” is not NAME=value"))
        gui.screenshot("start-program")
        gui.set_text("Environment", "COLOUR='dark red'")
        command = gui.copy_command()
        gui.start_capture("words")
        gui.find("push button", "Capture Again")
    assert (gui.home / "seen").read_text() == "dark red|#1"

    # The copied command does the same, and the fields come back as they were.
    (gui.home / "seen").unlink()
    cli.run("record", "-o", "copied.plumb", "-C", "disk.*", "--rate", "37", *command)
    assert (gui.home / "seen").read_text() == "dark red|#1"
    with Gui(work, "copied.plumb") as gui:
        gui.find("push button", "Capture Again")
        gui.wait_text("Environment", "'COLOUR=dark red'")

        # What the command line mixed becomes one selection of counters.
        gui.click("push button", "Capture Again")
        gui.find("label", "37 Hz, no limit")
        repeated = gui.copy_command()
        assert re.fullmatch(r"-d local -C app\.annotations,\S+,disk\.\* --rate 37", " ".join(repeated[:6]))
        assert repeated[6:] == command[4:]


def test_name_and_location_never_replace_a_file(work):
    (work / "elsewhere").mkdir()
    # So the file chooser draws itself before it has read its folder, which GTK 4.8 does badly.
    slow_disk = (*NO_NETWORK, "env", f"LD_PRELOAD={paths.PROGRAMS / 'slow-disk.so'}")
    options = NO_LEAK_CHECK["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
    with Gui(work, wrapper=slow_disk, env={"ASAN_OPTIONS": options}) as gui:
        (gui.home / "old.plumb").write_text("precious")
        gui.set_text("Path", "true")
        gui.keys("ctrl+Return")
        with gui.dialog("Name the Capture") as dialog:
            gui.type("old\n")
            gui.find("alert", "“old.plumb” already exists. Choose another name.", dialog)
            gui.screenshot("start-name", dialog)
            gui.set_text("Name", "late", dialog)
            gui.find("push button", "Start", dialog, state="sensitive")
            (gui.home / "late.plumb").write_text("precious")
            gui.click("push button", "Start", dialog)
        with gui.dialog("Could Not Start the Capture") as dialog:
            gui.click("push button", "Close", dialog)

        gui.click("push button", "Start Capture")
        with gui.dialog("Name the Capture") as dialog:
            gui.set_text("Name", "old", dialog)
            gui.click("push button", "Choose a Location", dialog)
            gui.choose_file("Choose a Location", work / "elsewhere")
            gui.find("label", str(work / "elsewhere"), dialog)
            gui.click("push button", "Start", dialog)
        gui.find("push button", "Capture Again")
        gui.keys("ctrl+n", "ctrl+Return")
        with gui.dialog("Name the Capture") as dialog:
            gui.find("label", str(work / "elsewhere"), dialog)
            gui.keys("Escape")

    assert [path.name for path in (work / "elsewhere").iterdir()] == ["old.plumb"]
    assert [path.read_text() for path in gui.home.glob("*.plumb")] == ["precious"] * 2


def test_process_is_recorded_with_the_chosen_settings(work, cli):
    with subprocess.Popen([f"<waiter> {work.name}"], executable="cat", stdin=subprocess.PIPE) as waiter:
        with Gui(work) as gui:
            gui.choose_target("Process")
            gui.set_text("Search processes", f"<waiter> {work.name}")
            gui.wait_blocked("Choose a process")
            gui.tap(gui.find("list item", f"cat, {waiter.pid}"))
            gui.find("label", re.compile(rf"^Ready to record cat \({waiter.pid}\)"))

            gui.tap(gui.find("combo box", "Template"))
            gui.keys("Down", "Return")
            gui.click("check box", "Use advanced mode")
            with open_advanced(gui, "Capture Settings") as dialog:
                gui.tap(gui.find("combo box", "Rate", dialog))
                gui.keys("Home", "Down", "Down", "Down", "Return")
                gui.tap(gui.find("combo box", "Sample rate", dialog))
                gui.keys("End", "Up", "Up", "Return")
                gui.tap(gui.find("combo box", "Call stacks", dialog))
                gui.keys("Down", "Down", "Return")
                gui.find("label", re.compile("^Needs no frame pointers"), dialog)
                gui.tap(gui.find("combo box", "GPU Timeline layer driver", dialog))
                gui.keys("End", "Return")
                gui.find("label", re.compile("^Adds nothing"), dialog)
                gui.click("check box", "Limit the duration", dialog)
                gui.screenshot("start-settings", dialog)
                gui.keys("alt+s", "ctrl+a")
                gui.type("0.5")
                gui.keys("Escape")
            gui.find("label", "50 Hz, stacks at 2 kHz, 500 ms, layer driver off")
            gui.screenshot("start-process")
            settings = "--rate 50 --sample-rate 2000 --call-stacks dwarf --gpu-layer off --duration 0.5"
            assert gui.copy_command() == f"-d local -t cpu {settings} --pid {waiter.pid}".split()
            with open_advanced(gui, "Select Counters") as dialog:
                choose_from_menu(gui, dialog, "More", re.compile("Save as Template"))
                with gui.dialog("Save as Template"):
                    gui.type("Deep\n")
                gui.click("push button", "Cancel", dialog)
            capture = gui.start_capture("attached")
            gui.find("push button", "Capture Again")

        # A file cannot tell whose that pid is now.
        with Gui(work, capture) as gui:
            gui.click("push button", "Capture Again")
            gui.find("list", "Processes")
            gui.wait_blocked("Choose a process")
            gui.find("label", "50 Hz, stacks at 2 kHz, 500 ms, layer driver off")
    saved = json.loads((work / "config/plumbline/templates/deep.json").read_text())
    assert (saved["sample_rate_hz"], saved["call_stacks"]) == (2000, "dwarf")
    assert cli.info(capture)["complete"]
    assert cli.counters(capture)["process.threads"]["max"] == 1


def test_select_counters(work, cli):
    with Gui(work) as gui:
        gui.choose_target("All")
        gui.click("check box", "Use advanced mode")
        untouched = gui.copy_command()
        with open_advanced(gui, "Select Counters") as dialog:
            clear(gui, dialog)
            assert not has_state(gui.find("push button", "Save", dialog), "sensitive")
            gui.click("push button", "Cancel", dialog)
        assert gui.copy_command() == untouched

        with open_advanced(gui, "Select Counters") as dialog:
            clear(gui, dialog)
            gui.keys("ctrl+f")
            gui.type("process.rss")
            gui.keys("Down", "Down", "space")
            assert collected(gui, dialog, 1) == ["Process", "Resident Memory"]
            offer = next(c for c in cli.json("counters", "-d", "local") if c["id"] == "process.rss")
            gui.find("label", offer["description"], dialog)

            choose_from_menu(gui, dialog, "Add Counters from a Template", "Memory")
            gui.find("label", "Added 5 counters", dialog)
            assert "Available Memory" in collected(gui, dialog, 6)
            gui.screenshot("start-counters", dialog)
            gui.click("push button", re.compile("Undo"), dialog)
            assert collected(gui, dialog, 1) == ["Process", "Resident Memory"]
            gui.click("push button", "Save", dialog)
        gui.wait_blocked("Choose some counters of the system, or a target for these")

        with open_advanced(gui, "Select Counters") as dialog:
            gui.set_text("Search counters", "memory.used", dialog)
            gui.tap(gui.find("check box", "Used Memory", dialog))
            gui.click("push button", "Remove Process", dialog)
            assert collected(gui, dialog, 1) == ["Memory", "Used Memory"]
            gui.click("push button", "Save", dialog)
        capture = gui.start_capture("chosen")
        gui.click("push button", "Stop Capture and Analyze")
        gui.find("push button", "Capture Again")
    assert [track["id"] for track in cli.info(capture)["tracks"]] == ["memory.used"]


def test_unavailable_counters_say_why(work):
    hide_sensors = 'mount -t tmpfs none /sys/class && ip link set lo up && exec "$@"'
    with Gui(work, wrapper=("unshare", "--net", "--mount", "sh", "-c", hide_sensors, "sh"), dark=True) as gui:
        gui.choose_target("All")
        gui.find("label", re.compile(r"^Ready; \d+ sources? absent$"))
        gui.click("push button", "Details")
        gui.find("label", re.compile("^Temperature\nNot present", re.M))
        gui.screenshot("start-details")
        gui.keys("Escape")

        gui.click("check box", "Use advanced mode")
        with open_advanced(gui, "Select Counters") as dialog:
            before = gui.find("label", re.compile("^Events to Collect"), dialog).name
            gui.type("battery.level")
            gui.keys("Down", "Down", "space")
            gui.find("label", re.compile("^Not present: .*battery"), dialog)
            gui.find("label", before, dialog)
            gui.screenshot("start-counters-unavailable", dialog)
            gui.keys("alt+v")
            gui.find("label", "No Results for “battery.level”", dialog)
            gui.keys("Escape")


def test_templates_are_saved_exported_and_imported(work, cli):
    (work / "config/plumbline/templates").mkdir(parents=True)
    (work / "config/plumbline/templates/broken.json").write_text("{")
    (work / "disks.json").write_text('{"counters": ["memory.used", "npu.usage"]}')

    with Gui(work, env=NO_LEAK_CHECK) as gui:
        gui.set_text("Path", "true")
        gui.find("label", re.compile("^Ready.*; 1 template unreadable$"))
        gui.click("check box", "Use advanced mode")
        with open_advanced(gui, "Select Counters") as dialog:
            clear(gui, dialog)
            choose_from_menu(gui, dialog, "More", re.compile("Import"))
            gui.choose_file("Import Counters", work / "disks.json")
            gui.find("label", "Added 1 counter; 1 unavailable", dialog)

            choose_from_menu(gui, dialog, "More", re.compile("Export"))
            gui.choose_file("Export Counters", work / "out.json")
            gui.find("label", "Exported to “out.json”", dialog)

            choose_from_menu(gui, dialog, "More", re.compile("Save as Template"))
            with gui.dialog("Save as Template") as question:
                gui.type("CPU")
                gui.find("push button", "Replace", question)
                gui.screenshot("start-save-template", question)
                gui.type(" <&> Mine\n")
            gui.find("label", "Saved the template “CPU <&> Mine”", dialog)
            gui.click("push button", "Save", dialog)
        assert gui.copy_command() == ["-d", "local", "-C", "memory.used", "--", "true"]

        gui.tap(gui.find("combo box", "Template"))
        gui.keys("Down", "Down", "Return")
        assert gui.copy_command() == ["-d", "local", "-t", "cpu-mine", "--", "true"]
    assert json.loads((work / "out.json").read_text())["counters"] == ["memory.used"]
    assert "CPU <&> Mine" in [template["title"] for template in cli.json("templates", "-d", "local")]


def test_derived_counters_outlive_a_change_to_their_template(work, cli):
    templates = work / "config/plumbline/templates"
    templates.mkdir(parents=True)
    free = {"id": "my.free", "expression": "memory.available / 2"}
    twice = {"id": "my.twice", "expression": "cpu.usage * 2"}
    (templates / "default.json").write_text(json.dumps({"counters": ["my.free"], "derived": [free]}))
    (work / "more.json").write_text(json.dumps({"counters": ["memory.used"], "derived": [twice]}))

    with Gui(work, env=NO_LEAK_CHECK) as gui:
        gui.set_text("Path", "sleep")
        gui.set_text("Arguments", "0.3")
        gui.click("check box", "Use advanced mode")
        gui.find("label", "1 selected")
        gui.find("label", re.compile("^Ready[^;]*$"))
        with open_advanced(gui, "Select Counters") as dialog:
            choose_from_menu(gui, dialog, "More", re.compile("Import"))
            gui.choose_file("Import Counters", work / "more.json")
            gui.find("label", "Added 2 counters", dialog)
            clear(gui, dialog)
            gui.click("push button", re.compile("Undo"), dialog)
            gui.find("label", "Events to Collect (1, and 2 derived)", dialog)
            choose_from_menu(gui, dialog, "More", re.compile("Save as Template"))
            with gui.dialog("Save as Template"):
                gui.type("Both\n")
            gui.click("push button", "Save", dialog)
        capture = gui.start_capture("derived")
        gui.find("push button", "Capture Again")
        gui.keys("ctrl+n")
        gui.find("label", "3 selected")

    saved = json.loads((templates / "both.json").read_text())
    assert (saved["counters"], saved["derived"]) == (["memory.used"], [free, twice])
    counters = cli.counters(capture)
    assert {"memory.used", "my.twice"} <= counters.keys()
    assert counters["my.free"]["max"] == counters["memory.available"]["max"] / 2


def test_columns_stack_when_narrow_and_start_stays_in_sight(work):
    with Gui(work) as gui:
        gui.click("check box", "Use advanced mode")
        device, counters = gui.find("label", "Device"), gui.find("label", "Counters")
        start = gui.find("push button", "Start Capture")
        for width, height, stacked in ((1024, 600, False), (600, 600, True)):
            assert gui.resize(width, height) == (width, height)
            gui.wait(lambda: (gui.extents(counters).y > gui.extents(device).y + 50) == stacked, "the columns")
            box = gui.extents(start)
            assert box.x + box.width <= width and box.y + box.height <= height
            gui.screenshot(f"start-{width}")
