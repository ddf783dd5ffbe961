"""The details panel under the timeline."""

import re

from support import shell
from support.gui import ENTRY

VIEWS = ["Counters", "Threads", "Functions", "Call Paths", "Flame Graph", "Code", "Slices", "Log"]
VIEWS += ["Frames", "Frames with Counters", "Counters per Frame", "GPU Timeline"]
SEARCH = re.compile("^Search ")


class Panel:
    def __init__(self, gui, view=VIEWS[0], index=0):
        self.gui = gui
        self.node = shell.part(gui, "Details panel", index)
        self.bar = self.node[0]
        self.view = view

    def says(self, text):
        return self.gui.find("label", text, self.node)

    def bar_says(self, text):
        """Quicker than says(), which goes through every cell."""
        return self.gui.find("label", text, self.bar)

    def choose(self, view):
        # GTK 4.8 can ignore a click until the pointer has left where the list last closed over it.
        self.gui.point(self.bar)
        self.gui.tap(self.gui.find("combo box", "Table", self.bar))
        self.gui.find("label", VIEWS[1 if self.view == VIEWS[2] else 2], self.bar)
        self.gui.keys("Home", *["Down"] * VIEWS.index(view), "Return")
        self.view = view

    def search(self, text):
        self.gui.set_text(SEARCH, text, self.bar)

    def enter(self):
        """Gives the keyboard to the rows."""
        self.gui.tap(self.gui.find(ENTRY, SEARCH, self.bar))
        self.gui.keys("Down")

    def copies(self, keys, condition):
        """Presses `keys` and copies, until the rows that were copied meet the condition. Returns them."""

        def copied():
            self.gui.keys(*keys, "ctrl+c")
            rows = [line.split("\t") for line in self.gui.clipboard().splitlines()]
            return rows and len(rows[0]) > 3 and condition(rows) and rows

        return self.gui.wait(copied, "other rows to be copied")

    def shows(self, pattern):
        """Clicks and copies the lowest row in sight until it matches. AT-SPI is slow with many rows."""

        def matches():
            self.gui.tap(self.node, 0.05, 0.95)
            self.gui.keys("ctrl+c")
            return re.search(pattern, self.gui.clipboard())

        self.gui.wait(matches, f"{pattern!r} to be in sight")

    def export(self, path, button="Export Table", title="Export Table"):
        self.gui.click("push button", button, self.bar)
        self.gui.choose_file(title, path)
        self.gui.find("label", re.compile(f"^Exported .*to “{path.name}”"))
        return path.read_text()
