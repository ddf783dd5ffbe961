#!/usr/bin/python3
"""Measures the Vulkan layer on lavapipe during a capture, and exits 1 if it misses a target.

One process does the same work with the layer and without, in turns: bench-vulkan.c has the method.

Run it as root on a quiet machine, with PLB_BUILD_DIR naming a build made with -Dtests=true.
"""

import argparse
import collections
import pathlib
import statistics
import sys
import tempfile

from bench_agent import judge
from support import vulkan
from support.cli import Cli
from support.network import own_network

PROGRAM = vulkan.PROGRAMS / "bench-vulkan"


def measure(rounds, cli):
    """Returns each round's (bare, by hand, layered), by the kind of work."""
    command = ["sh", "-c", 'exec "$0" "$1" >costs', PROGRAM, rounds]
    cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", *command, env=vulkan.ENVIRONMENT)
    counts = {row["name"]: row["count"] for row in cli.report("a.plumb", "slices")}
    assert counts["vkCmdBeginRenderPass"] == 3 * rounds and not cli.warnings("a.plumb")
    costs = collections.defaultdict(list)
    for name, *times in map(str.split, (cli.folder / "costs").read_text().splitlines()):
        costs[name].append([float(ns) for ns in times])
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=400)
    with own_network(), tempfile.TemporaryDirectory() as folder:
        costs = measure(parser.parse_args().rounds, Cli(pathlib.Path(folder)))

    print(f"{'ns':10}{'Bare':>12}{'Calls add':>12}{'Layer adds':>12}")
    figures = []
    for name, rounds in costs.items():
        bare = statistics.median(times[0] for times in rounds)
        needed, added = (statistics.median(times[way] - times[0] for times in rounds) for way in (1, 2))
        print(f"{name:10}{bare:12.0f}{needed:12.0f}{added:12.0f}")
        if name == "frame":
            figures.append(("Slowing of a frame, in %", 100 * added / bare, "<=", 3))
        elif name == "draw":
            figures.append(("draw, against the bare call", (bare + added) / bare, "<=", 2))
        else:
            figures.append((f"{name}, against the needed calls", added / needed, "<=", 2))
    return judge(figures)


if __name__ == "__main__":
    sys.exit(main())
