"""The parts of the app's window around the Start view."""

import re

LABEL_WIDTH = 240
# Heights within the timeline.
OVERVIEW, RULER, FIRST_GROUP, FIRST_CHART = 18, 54, 78, 102


def parts(gui, name):
    return list(gui.search(None, name, gui.window))


def part(gui, name, index=0):
    return gui.wait(lambda: parts(gui, name)[index:], f"{name} number {index}")[0]


def header(gui):
    return part(gui, "PlbHeader")


def sidebar(gui):
    return part(gui, "Captures sidebar")


def tab(gui, index=0):
    """Takes a tab's place among the captures, in the order in which they were opened."""
    return part(gui, "PlbCaptureTab", index)


def choose_from_menu(gui, button, item):
    """Opens the menu of one of the first tab's buttons, and activates an item."""
    gui.click("push button", button, tab(gui))
    choose(gui, item)


def choose(gui, item):
    """Activates an item of the menu that is open."""
    gui.click(re.compile("menu item"), item, gui.window)


def wait_for_title(gui, title):
    gui.wait(lambda: gui.window.name == title, f"the tab {title!r} to be selected")


class Timeline:
    """What the charts show, as they tell it to a screen reader."""

    def __init__(self, gui, index=0):
        self.gui = gui
        self.node = gui.find("image", "Timeline", tab(gui, index))

    def says(self, pattern):
        """Waits for a line that matches. Returns the match."""
        return self.gui.wait(
            lambda: re.search(pattern, self.node.description, re.M), f"the timeline to say {pattern!r}"
        )

    def shows(self, condition=lambda start, end: True):
        """Waits for the range in view, in seconds, to meet the condition. Returns it."""
        return self.wait_range("Showing", condition)

    def wait_range(self, verb, condition):
        def look():
            found = re.search(verb + r" ([\d.]+) s to ([\d.]+) s", self.node.description)
            seconds = found and tuple(map(float, found.groups()))
            return seconds and condition(*seconds) and seconds

        return self.gui.wait(look, f"another range after {verb!r} in {self.node.description[:200]!r}")

    def never_says(self, pattern):
        """Waits until no line matches."""
        self.gui.wait(
            lambda: not re.search(pattern, self.node.description, re.M), f"the timeline to drop {pattern!r}"
        )

    def selects(self, condition=lambda start, end: True):
        """Waits for a selection, in seconds, that meets the condition. Returns it."""
        return self.wait_range("Selected", condition)

    def lists(self, *titles):
        """Waits for rows with these titles to follow each other."""
        self.says("^" + r"[:,].*\n".join(map(re.escape, titles)) + "[:,]")

    def point(self, fraction, y=None):
        """Moves the pointer over the plot, which begins after the labels, `y` pixels below the top."""
        width = self.gui.wait(lambda: self.gui.extents(self.node).width, "the timeline's layout")
        self.point_at(LABEL_WIDTH + fraction * (width - LABEL_WIDTH), y)

    def point_at(self, x, y=None):
        self.gui.wait(lambda: self.gui.extents(self.node).width, "the timeline's layout")
        box = self.gui.extents(self.node)
        self.gui.point(self.node, x / box.width, 0.5 if y is None else y / box.height)

    def drag(self, start, end, y=None, button=1):
        """Drags between two fractions of the plot's width."""
        self.point(start, y)
        self.gui.xdotool("mousedown", button)
        self.point(end, y)
        self.gui.xdotool("mouseup", button)

    def leave(self):
        self.gui.xdotool("mousemove", 1590, 990)
