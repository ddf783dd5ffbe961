#!/usr/bin/python3
"""Measures the memory of the real recorder and the real window.

    PLB_BUILD_DIR=_build/bench tests/system/bench_memory.py [--speed N] [FILE...]

With no file, an hour of made-up data is replayed through `plumbline-cli record` and then through the window,
by tests/bench/replay-agent.c. Resident memory is noted as the hour goes by. It is flat if the last ten
minutes' peak is within a tenth of the peak of the second ten.

Each FILE is opened in a 1600x1000 window, which then zooms all the way in and out, panning at each step. Its
peak is compared with the empty window's. The script exits 1 on a miss.
"""

import argparse
import contextlib
import pathlib
import platform
import re
import subprocess
import sys
import tempfile
import time

from support import paths, shell
from support.gui import NO_NETWORK, Gui

TARGET_MB = 200
PARTS = 6
# GLib's own allocator, which the tests turn off for the sanitizers' sake.
AS_SHIPPED = {"G_SLICE": ""}


def read_status(pid, field):
    """Returns megabytes, or 0 once the process has ended."""
    found = re.search(rf"{field}:\s+(\d+)", pathlib.Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


@contextlib.contextmanager
def workspace():
    with tempfile.TemporaryDirectory(prefix="plumbline-bench-") as folder:
        yield pathlib.Path(folder)


def stand_in(work, speed):
    (work / "agents").mkdir()
    (work / f"agents/plumbline-agent-{platform.machine()}").symlink_to(
        paths.BUILD / "tests/bench/replay-agent"
    )
    return {"PLUMBLINE_AGENT_DIR": str(work / "agents"), "PLB_REPLAY_SPEED": str(speed)}


def watch(who, pid, path, is_over):
    """The file grows evenly, so its size tells how much of the hour has passed."""
    samples = []
    while not is_over():
        samples.append((path.stat().st_size if path.exists() else 0, read_status(pid, "VmRSS")))
        time.sleep(0.1)

    size = path.stat().st_size
    peaks = [
        max(mb for at, mb in samples if min(at * PARTS // size, PARTS - 1) == part) for part in range(PARTS)
    ]
    info = subprocess.run([paths.CLI, "info", path], capture_output=True, text=True, check=True).stdout
    assert re.search(r"^Duration +1 h.*\n(.*\n)*Complete +yes", info, re.M), info

    growth = peaks[-1] / peaks[1]
    print(f"{who}: {' '.join(f'{mb:.1f}' for mb in peaks)} MB by ten minutes; ratio {growth:.2f}", end="")
    print(f"; the file has {size / 1e6:.0f} MB{'' if growth <= 1.1 else '   MISS'}")
    return growth <= 1.1


def replay_to_recorder(speed):
    with workspace() as work:
        path = work / "hour.plumb"
        command = [*NO_NETWORK, paths.CLI, "record", "-d", "local", "-C", "cpu.usage", "-o", path, "true"]
        env = {"PATH": "/usr/bin:/usr/sbin", "HOME": str(work), **stand_in(work, speed)}
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as recorder:
            return watch("Recorder", recorder.pid, path, lambda: recorder.poll() is not None)


def replay_to_window(speed):
    with workspace() as work, Gui(work, env={**stand_in(work, speed), **AS_SHIPPED}) as gui:
        path = gui.record_program("true")
        gui.find("push button", "Stop Capture and Analyze")
        children = pathlib.Path(f"/proc/{gui.process.pid}/task")

        def is_over():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                return "plb-receiver\n" not in [
                    name.read_text() for name in children.glob("*/comm")
                ] and bool(gui.find("push button", "Capture Again"))

        return watch("Window", gui.process.pid, path, is_over)


def explore(path):
    """Returns the window's peak in megabytes."""
    with workspace() as work, Gui(work, *[path] * bool(path), env=AS_SHIPPED) as gui:
        gui.resize(1600, 1000)
        if path:
            timeline = shell.Timeline(gui)
            start, end = timeline.shows(lambda start, end: end > start)
            gui.keys("ctrl+j")
            timeline.point(0.4)
            gui.xdotool("click", 1)
            for zoom in ["w"] * 30 + ["s"] * 30:
                gui.xdotool("key", "--delay", 40, zoom, *["d"] * 8, *["a"] * 8)
                if zoom == "w":
                    timeline.shows(lambda first, last: last - first < end - start)
        time.sleep(2)
        return read_status(gui.process.pid, "VmHWM")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--speed", type=int, default=60, help="of the replay, as a multiple of real time")
    parser.add_argument("files", nargs="*", type=pathlib.Path, metavar="FILE")
    options = parser.parse_args()

    if not options.files:
        return all([replay_to_recorder(options.speed), replay_to_window(options.speed)])

    empty = explore(None)
    print(f"Empty window: {empty:.0f} MB")
    extras = []
    for path in options.files:
        extras.append(explore(path.resolve()) - empty)
        print(f"{path.name}: {extras[-1]:.0f} MB more{'' if extras[-1] < TARGET_MB else '   MISS'}")
    return max(extras) < TARGET_MB


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
