#!/usr/bin/python3
"""Measures how far the live charts are behind the device, from the program's work to pixels on the screen.

    PLB_BUILD_DIR=_build/release tests/system/bench_live.py [--adb] [--bursts N]

A program sleeps, and now and then notes the monotonic clock and spins. The app records it with the default
template. This script watches the right edge of the CPU Time chart in the X server's own picture, and takes
the time until the line there leaves the floor. That spans the agent, the link, the file, the app and the X
server, and the 10 ms that fill one column of the chart. With --adb the program runs behind the test rig's
real adbd.
"""

import argparse
import contextlib
import ctypes
import math
import os
import pathlib
import statistics
import tempfile
import time

from support import shell
from support.gui import NO_NETWORK, Gui
from support.rig import Rig

TARGET_MS = 250
ABOVE_CHARTS = 36 + 28 + 28  # the overview, the ruler and the first group’s header
LINE_COLOR = bytes.fromhex("b27200")  # the first series in the light style, as blue, green, red
# Reads an order, waits out a random part of the agent's flush period, and says when it began to spin.
SPINNER = """
import random, sys, time
orders, answers = open(sys.argv[1]), open(sys.argv[2], "w")
for line in orders:
    time.sleep(random.uniform(0, 0.1))
    began, spent = time.monotonic(), time.process_time()
    while time.process_time() < spent + 0.04:
        pass
    print(began, file=answers, flush=True)
"""


class Image(ctypes.Structure):
    """The start of Xlib's XImage."""

    _fields_ = [("sizes", ctypes.c_int * 4), ("data", ctypes.c_void_p)]


class Patch:
    """A rectangle of the screen."""

    def __init__(self, display, x, y, width, height):
        self.xlib = ctypes.CDLL("libX11.so.6")
        self.xlib.XOpenDisplay.restype = ctypes.c_void_p
        self.xlib.XGetImage.restype = ctypes.POINTER(Image)
        self.display = ctypes.c_void_p(self.xlib.XOpenDisplay(display.encode()))
        self.root = ctypes.c_ulong(self.xlib.XDefaultRootWindow(self.display))
        self.box = x, y, width, height

    def has_line(self):
        all_planes, z_pixmap = ctypes.c_ulong(-1), 2
        image = self.xlib.XGetImage(self.display, self.root, *self.box, all_planes, z_pixmap)
        pixels = ctypes.string_at(image.contents.data, self.box[2] * self.box[3] * 4)
        self.xlib.XDestroyImage(image)
        return LINE_COLOR in pixels

    def wait(self, has_line):
        """Returns when it came to be so. After a long stall a burst is past the patch, and never is."""
        deadline = time.monotonic() + 5
        while self.has_line() != has_line:
            if time.monotonic() > deadline:
                return math.inf
            time.sleep(0.002)
        return time.monotonic()


def watch_first_chart(gui):
    """Returns the newest half second of the first chart, above the lowest sixth or so."""
    timeline = shell.Timeline(gui)
    timeline.leave()
    timeline.says(r"^Process, group\nCPU Time")
    timeline.shows(lambda start, end: start > 0)
    box, window = gui.extents(timeline.node), gui.geometry(gui.window)
    border = (window["WIDTH"] - gui.extents(gui.window).width) // 2
    right, top = window["X"] + border + box.x + box.width, window["Y"] + border + box.y + ABOVE_CHARTS
    return Patch(gui.env["DISPLAY"], right - 50, top, 50, 51)


def cpu_seconds(pid):
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(adb, bursts):
    """Returns each burst's delay in milliseconds, and the share of a core that the app used."""
    with contextlib.ExitStack() as stack:
        work = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="plumbline-bench-")))
        rig = stack.enter_context(Rig(work)) if adb else None
        folder = rig.root / "data/local/tmp" if rig else work
        seen_as = "/data/local/tmp" if rig else work
        for name in ("orders", "answers"):
            os.mkfifo(folder / name)
            os.chmod(folder / name, 0o666)
        orders, answers = (stack.enter_context(open(folder / n, "r+b", 0)) for n in ("orders", "answers"))

        gui = stack.enter_context(Gui(work, wrapper=rig.wrapper if rig else NO_NETWORK))
        if rig:
            gui.tap(gui.find("list item", "Pixel 8"))
        gui.record_program("/usr/bin/python3", "-c", SPINNER, f"{seen_as}/orders", f"{seen_as}/answers")
        patch = watch_first_chart(gui)

        delays, cpu_before, began = [], cpu_seconds(gui.process.pid), time.monotonic()
        for _ in range(bursts):
            patch.wait(has_line=False)
            orders.write(b"\n")
            shown = patch.wait(has_line=True)
            delays.append((shown - float(answers.readline())) * 1000)
        share = (cpu_seconds(gui.process.pid) - cpu_before) / (time.monotonic() - began)
        gui.click("push button", "Stop Capture and Analyze")
        gui.find("push button", "Capture Again")
    return sorted(delays), share


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--adb", action="store_true", help="record through the rig's adb server and adbd")
    parser.add_argument("--bursts", type=int, default=60)
    options = parser.parse_args()

    delays, share = measure(options.adb, options.bursts)
    late = sum(delay >= TARGET_MS for delay in delays)
    print(f"least {delays[0]:.0f} ms, median {statistics.median(delays):.0f} ms, ", end="")
    print(f"95th percentile {delays[len(delays) * 95 // 100]:.0f} ms, most {delays[-1]:.0f} ms")
    print(f"{late} of {len(delays)} bursts took {TARGET_MS} ms or more; the app used {share:.0%} of a core")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
