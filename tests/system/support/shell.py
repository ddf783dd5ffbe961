"""The parts of the app's window around the Start view."""

import re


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

        def in_view():
            found = re.search(r"Showing ([\d.]+) s to ([\d.]+) s", self.node.description)
            seconds = found and tuple(map(float, found.groups()))
            return seconds and condition(*seconds) and seconds

        return self.gui.wait(in_view, "another range in the timeline")

    def point(self, fraction):
        """Moves the pointer over the plot, which begins after the labels."""
        width = self.gui.wait(lambda: self.gui.extents(self.node).width, "the timeline's layout")
        self.gui.point(self.node, (240 + fraction * (width - 240)) / width, 0.5)

    def leave(self):
        self.gui.xdotool("mousemove", 1590, 990)
