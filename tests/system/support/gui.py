"""Runs the app in a real window, and drives it as a user would: through AT-SPI, the pointer and the keyboard.

    with Gui(work) as gui:
        gui.click("push button", "Start Capture")
        gui.find("label", re.compile("^Ready"))

A name is a string, which must match whole, or a compiled pattern, which is searched for. Every look-up waits.
Leaving the block quits the app, and fails on a bad exit status, a GLib warning or a sanitizer's report.
When PLB_SCREENSHOTS names a folder, Gui.screenshot() and failed tests leave pictures there.
"""

import atexit
import contextlib
import functools
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile
import time

import pyatspi
from gi.repository import GLib
from support import paths
from support.atspi_tree import connect, survey
from support.cli import wait_until

APP_ID = "org.plumbline.Plumbline"
# The app looks for an adb server, and must never find the developer's.
NO_NETWORK = ("unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
SUPPRESSIONS = pathlib.Path(__file__).with_suffix(".supp")
ENTRY = re.compile("^(text|entry)$")
UNNAMED = re.compile(r"((Gtk|Adw|Plb)\w+)?$")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# GLib drops its first table of quarks on purpose, and a suppression cannot see past g_malloc() to name it.
QUARK_TABLE = re.compile(r"==\d+==ERROR: LeakSanitizer.*: 16384 byte\(s\) leaked in 1 allocation", re.S)
# GTK 4.8 lets a tooltip's timer run on after its window has gone.
LATE_TOOLTIP = re.compile(
    r".*(gdk_surface_get_device_position|_gtk_widget_find_at_coords): assertion 'GDK_IS_SURFACE.*"
)
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}
COMPLAINT = re.compile(r"-(CRITICAL|WARNING|ERROR) \*\*|Sanitizer|runtime error:")
# With no service folders, nothing of the developer's desktop can be activated. A search has
# thousands of questions open at once, and the default limit would refuse all but 128.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={path}</listen><auth>EXTERNAL</auth>
<limit name="max_replies_per_connection">100000</limit>
<policy context="default"><allow user="*"/><allow own="*"/>
<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


def end(process):
    process.terminate()
    process.wait()


def start_bus(folder, cleanup):
    """Returns the address of a new message bus."""
    config = folder / "bus.conf"
    config.write_text(BUS_CONFIG.format(path=folder / "bus"))
    command = ["dbus-daemon", f"--config-file={config}", "--print-address"]
    daemon = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    cleanup.callback(end, daemon)
    with daemon.stdout:
        return daemon.stdout.readline().strip()


def call(address, name, path, interface, method, arguments):
    bus = connect(address)
    try:
        return bus.call_sync(name, path, interface, method, arguments, None, 0, 30000).unpack()
    finally:
        bus.close_sync()


def has_owner(address, name):
    bus = "org.freedesktop.DBus"
    return call(address, bus, "/", bus, "NameHasOwner", GLib.Variant("(s)", (name,)))[0]


@functools.cache
def desktop():
    """Starts the screen and the accessibility bus, once: libatspi cannot move to another bus."""
    cleanup = contextlib.ExitStack()
    atexit.register(cleanup.close)
    folder = pathlib.Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="plumbline-desktop-")))

    command = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1600x1000x24".split()
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    cleanup.callback(end, server)
    bus = start_bus(folder, cleanup)
    env = {"DISPLAY": f":{server.stdout.readline().strip()}", "AT_SPI_BUS_ADDRESS": bus}

    program = shutil.which("at-spi2-registryd", path="/usr/libexec:/usr/lib:/usr/lib/at-spi2-core")
    assert program, "at-spi2-core is not installed"
    cleanup.callback(end, subprocess.Popen(program, env={**env, "DBUS_SESSION_BUS_ADDRESS": bus}, **QUIET))
    wait_until(lambda: has_owner(bus, "org.a11y.atspi.Registry"), "the AT-SPI registry")

    os.environ["AT_SPI_BUS_ADDRESS"] = bus
    pyatspi.setTimeout(30000, 30000)
    return env


def matches(wanted, text):
    return wanted is None or (wanted == text if isinstance(wanted, str) else bool(wanted.search(text)))


def walk(node, depth=0):
    yield node, depth
    for index in range(node.childCount):
        if (child := node.getChildAtIndex(index)) is not None:
            yield from walk(child, depth + 1)


def has_state(node, state):
    """Takes the name of an AT-SPI state: "sensitive", "checked", "pressed", "focused", "selected"."""
    return node.getState().contains(getattr(pyatspi, f"STATE_{state.upper()}"))


def text_of(node):
    text = node.queryText()
    return text.getText(0, text.characterCount)


def ancestor(node, role):
    while node.getRoleName() != role:
        node = node.parent
    return node


def window_of(node):
    while node.parent.getRoleName() != "application":
        node = node.parent
    return node


class Gui:
    """One run of the app. Its home is folder/home, and it shares folder/config with the `cli` fixture, so a
    second run in the same folder finds what the first one left. `wrapper` must isolate the network."""

    def __init__(self, folder, *args, wrapper=NO_NETWORK, env=None, dark=False, program=paths.APP):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir(exist_ok=True)
        self.command = [*map(str, (*wrapper, program, *args))]
        self.cleanup = contextlib.ExitStack()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "LC_ALL": "C.UTF-8",
            **{
                f"XDG_{kind}_HOME": str(folder / kind.lower())
                for kind in ("CONFIG", "STATE", "DATA", "CACHE")
            },
            **desktop(),
            "ADB_USB": "0",
            "ADW_DEBUG_COLOR_SCHEME": "prefer-dark" if dark else "prefer-light",
            "ADW_DISABLE_PORTAL": "1",
            "GDK_BACKEND": "x11",
            "GDK_DEBUG": "gl-disable",
            "GIO_USE_VFS": "local",
            "GSETTINGS_BACKEND": "keyfile",
            "GSK_RENDERER": "cairo",
            "G_SLICE": "always-malloc",
            "LSAN_OPTIONS": f"suppressions={SUPPRESSIONS}:print_suppressions=0",
            **(env or {}),
        }
        settings = folder / "config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(
            "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\ngtk-font-name=Cantarell 11\n"
        )

    def __enter__(self):
        with contextlib.ExitStack() as cleanup:
            runtime = pathlib.Path(
                cleanup.enter_context(tempfile.TemporaryDirectory(prefix="plumbline-run-"))
            )
            self.env.update(
                XDG_RUNTIME_DIR=str(runtime), DBUS_SESSION_BUS_ADDRESS=start_bus(runtime, cleanup)
            )
            self.log_path = runtime / "log"
            others = list(pyatspi.Registry.getDesktop(0))
            with self.log_path.open("w") as log:
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                self.process = subprocess.Popen(self.command, cwd=self.folder, env=self.env, **streams)
            cleanup.callback(self.kill)
            self.app = None
            self.app = self.wait(
                lambda: next((a for a in pyatspi.Registry.getDesktop(0) if a and a not in others), None),
                "the app to start",
            )
            self.window = self.wait_window(None)
            self.focus(self.window)
            self.cleanup = cleanup.pop_all()
        return self

    def __exit__(self, kind, error, traceback):
        with self.cleanup:
            if error is not None:
                self.screenshot("failed-" + re.sub(r"\W+", "-", os.environ.get("PYTEST_CURRENT_TEST", "")))
                print(self.log())
            elif self.process.returncode != -9:
                self.quit()

    def log(self):
        return self.log_path.read_text(errors="replace")

    def quit(self):
        if self.process.poll() is None:
            # The app may be gone before it replies.
            with contextlib.suppress(GLib.Error):
                self.activate("quit")
        status = self.process.wait(60)
        log, excused = QUARK_TABLE.subn("", LATE_TOOLTIP.sub("", self.log()))
        assert status == excused and not COMPLAINT.search(log), f"exit status {status}\n{self.log()}"

    def kill(self):
        """Ends the app as `kill -9` does."""
        self.process.kill()
        self.process.wait()

    def activate(self, action):
        """Activates one of the application's actions."""
        arguments = GLib.Variant("(sava{sv})", (action, [], {}))
        path = "/" + APP_ID.replace(".", "/")
        call(self.env["DBUS_SESSION_BUS_ADDRESS"], APP_ID, path, "org.gtk.Actions", "Activate", arguments)

    # Looking

    def wait(self, condition, what):
        """As wait_until(), but widgets may vanish under condition(), and a failure shows what was there."""

        def attempt():
            assert self.process.poll() is None, f"the app ended while waiting for {what}\n{self.log()}"
            with contextlib.suppress(GLib.Error):
                return condition()

        try:
            return wait_until(attempt, what)
        except AssertionError:
            if self.app is not None and self.process.poll() is None:
                print(self.dump())
            raise

    def search(self, role, name, within):
        for entry in survey(self.app if within is None else within):
            if matches(name, entry.name):
                if (node := entry.node()) is None:
                    raise GLib.Error(f"{entry.name!r} moved during the search")
                if matches(role, node.getRoleName()):
                    yield node

    def find_all(self, role=None, name=None, within=None):
        """Returns what is there now, which may be nothing."""
        return self.wait(lambda: [list(self.search(role, name, within))], "the widgets to hold still")[0]

    def find(self, role=None, name=None, within=None, state=None):
        def first():
            found = (n for n in self.search(role, name, within) if state is None or has_state(n, state))
            return next(found, None)

        return self.wait(first, f"a {state or 'visible'} {role or 'widget'} named {name!r}")

    def windows(self, title):
        """Returns an Entry for each: GTK 4.8 can crash when asked by index for a window that is closing."""
        return [entry for entry in survey(self.app, depth=1)[1:] if matches(title, entry.name)]

    def wait_window(self, title):
        """Returns the newest window with this title."""
        return self.wait(lambda: (found := self.windows(title)) and found[-1].node(), f"the window {title!r}")

    @contextlib.contextmanager
    def dialog(self, title):
        """Gives a dialog the keyboard. The block must close it, and the keyboard then goes back."""
        window = self.wait_window(title)
        self.focus(window)
        yield window
        self.wait(lambda: not self.windows(title), f"the window {title!r} to close")
        self.focus(self.wait_window(None))

    def wait_gone(self, role=None, name=None, within=None):
        self.wait(lambda: next(self.search(role, name, within), None) is None, f"{role} {name!r} to go")

    def labels(self, within=None):
        return [node.name for node in self.find_all("label", within=within)]

    def clipboard(self):
        command = ["xclip", "-selection", "clipboard", "-out"]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=60).stdout

    def dump(self):
        named = (entry for entry in survey(self.app) if not UNNAMED.match(entry.name))
        return "\n".join(f"{' ' * (entry.depth // 2)}{entry.name!r}" for entry in named)

    def screenshot(self, name, window=None):
        """Saves the main window's part of the screen, or another window's, if pictures are wanted."""
        if not (folder := os.environ.get("PLB_SCREENSHOTS")):
            return
        os.makedirs(folder, exist_ok=True)
        crop = []
        if self.process.poll() is None:
            place = self.geometry(window or self.window)
            crop = ["-crop", "{WIDTH}x{HEIGHT}+{X}+{Y}".format(**place), "+repage"]
        # Nothing tells when a frame has been painted.
        command = ["import", "-pause", "1", "-window", "root", *crop, f"{folder}/{name}.png"]
        subprocess.run(command, env=self.env, check=True)

    # Acting

    def click(self, role, name=None, within=None):
        """Presses a button or a switch through AT-SPI, once it is sensitive. GTK acts on a button's press a
        quarter of a second later, so wait for the effect before doing anything that depends on it."""

        def actions():
            # A menu button is two widgets of one name, and only the inner one can be pressed.
            found = [n for n in self.search(role, name, within) if has_state(n, "sensitive")]
            return [action for action in (n.queryAction() for n in found) if action.nActions > 0]

        assert self.wait(actions, f"a sensitive {role} named {name!r}")[0].doAction(0)

    def copy_with(self, role, name):
        """Presses a button that copies, and returns the text that it put on the clipboard."""
        self.click(role, name)
        # Once the press's timer is due, the app answers no question before it has run it.
        time.sleep(0.3)
        self.window.getState()
        return self.clipboard()

    def set_text(self, name, text, within=None):
        self.find(ENTRY, name, within).queryEditableText().setTextContents(str(text))

    def wait_text(self, name, text, within=None):
        self.wait(lambda: text_of(self.find(ENTRY, name, within)) == str(text), f"{text!r} in {name}")

    def xdotool(self, *args, check=True):
        command = ["xdotool", *map(str, args)]
        return subprocess.run(command, env=self.env, check=check, capture_output=True, text=True).stdout

    def x_window(self, node):
        window = window_of(node)

        def look_up():
            shown = self.xdotool("search", "--onlyvisible", "--name", ".", check=False).split()
            # A popover has the application's name too, but is made later than the main window.
            shown.sort(key=int, reverse=True)
            titles = {self.xdotool("getwindowname", x, check=False).rstrip("\n"): x for x in shown}
            return titles.get(window.name)

        return self.wait(look_up, f"the X window {window.name!r}")

    def geometry(self, node):
        lines = self.xdotool("getwindowgeometry", "--shell", self.x_window(node)).split()
        return {key: int(value) for key, value in (line.split("=") for line in lines)}

    def focus(self, node):
        """Gives the keyboard to the window of `node`. With no window manager, a dialog does not take it."""
        self.xdotool("windowfocus", "--sync", self.x_window(node))

    def resize(self, width, height, window=None):
        """Returns the size that the window took, which is larger when its contents need more."""
        window = window or self.window
        before = self.geometry(window)
        if (before["WIDTH"], before["HEIGHT"]) != (width, height):
            self.xdotool("windowsize", "--sync", self.x_window(window), width, height)
        self.wait(
            lambda: self.geometry(window)["WIDTH"] - self.extents(window).width in range(32), "the layout"
        )
        after = self.geometry(window)
        return after["WIDTH"], after["HEIGHT"]

    def extents(self, node):
        """Returns x, y, width and height within the node's window."""
        return node.queryComponent().getExtents(pyatspi.WINDOW_COORDS)

    def point(self, node, x=0.5, y=0.5):
        """Moves the pointer to a place in `node`, given in fractions of its size."""
        self.wait(lambda: self.extents(node).width > 0, f"{node.name!r} to be laid out")
        box, frame, place = self.extents(node), self.extents(window_of(node)), self.geometry(node)
        border = (place["WIDTH"] - frame.width) // 2
        left, top = place["X"] + border + box.x, place["Y"] + border + box.y
        self.xdotool("mousemove", round(left + x * box.width), round(top + y * box.height))

    def tap(self, node, x=0.5, y=0.5, button=1, times=1):
        """Clicks with the pointer: for rows and check buttons, which offer AT-SPI no action."""
        self.focus(node)
        self.point(node, x, y)
        self.xdotool("click", "--repeat", times, button)

    def keys(self, *keys):
        """Takes xdotool's names: "ctrl+Return", "Escape"."""
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--", text.replace("\n", "\r"))

    def choose_file(self, title, path):
        """Types a path into GTK's own file chooser. That leaks, so run the app with env=NO_LEAK_CHECK."""
        with self.dialog(title) as chooser:
            self.keys("ctrl+l", "ctrl+a")
            self.type(str(path))
            # When opening, Enter does nothing until the chooser has noticed the text.
            self.find("push button", re.compile("^_?(Open|Save|Select)"), chooser, state="sensitive")
            self.keys("Return")

    # The Start view

    def start_capture(self, name):
        """Presses Start Capture and names the capture. Returns its path, if the location is the home."""
        self.click("push button", "Start Capture")
        with self.dialog("Name the Capture") as dialog:
            self.set_text("Name", name, dialog)
            self.click("push button", "Start", dialog)
        return self.home / f"{name}.plumb"

    def choose_target(self, kind):
        self.click("push button", kind)
        self.find("push button", kind, state="pressed")

    def choose_app(self, package):
        """Clicks an application's row, which must be in sight."""
        self.tap(self.find("label", package, self.find("list", "Applications")))
        self.find("list item", re.compile(f"^{re.escape(package)}(,|$)"), state="selected")

    def wait_blocked(self, reason):
        """Waits for the action bar to say why Start Capture is insensitive."""
        self.find("label", reason)
        assert not has_state(self.find("push button", "Start Capture"), "sensitive")

    def copy_command(self):
        """Returns the options of `plumbline-cli record` that the Start view's fields amount to."""
        words = shlex.split(self.copy_with("push button", "Copy as Command"))
        assert words[:2] == ["plumbline-cli", "record"]
        return words[2:]

    def record_program(self, program, *args, name="capture"):
        """Starts a capture of a program on the chosen device. Returns the capture's path."""
        self.choose_target("Program")
        self.set_text("Path", program)
        self.set_text("Arguments", shlex.join(map(str, args)))
        return self.start_capture(name)
