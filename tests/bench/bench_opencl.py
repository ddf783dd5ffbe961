#!/usr/bin/python3
"""Measures the OpenCL layer on PoCL during a capture, and exits 1 if it misses a target.

One process does the same work with the layer and without, in turns: bench-opencl.c has the method.

Run it as root on a quiet machine, with PLB_BUILD_DIR naming a build made with -Dtests=true.
"""

import argparse
import collections
import pathlib
import statistics
import sys
import tempfile

from bench_agent import judge, paths
from support.cli import Cli
from support.network import own_network

PROGRAM = paths.PROGRAMS / "opencl/bench-opencl"
#: In each round, through the layer.
N_KERNELS = 211


def measure(rounds, folder):
    """Returns each round's (bare, by hand, layered), by the kind of work."""
    cli, costs = Cli(folder), collections.defaultdict(list)
    command = ["sh", "-c", 'exec "$0" "$1" >costs', PROGRAM, rounds]
    cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", *command)
    counts = {row["name"]: row["count"] for row in cli.report("a.plumb", "slices")}
    print(f"The capture has {counts['blur']} of {rounds * N_KERNELS} kernels.")
    for what, *numbers in map(str.split, (folder / "costs").read_text().splitlines()):
        costs[what].append(list(map(float, numbers)))
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    with own_network(), tempfile.TemporaryDirectory() as folder:
        costs = measure(parser.parse_args().rounds, pathlib.Path(folder))

    bare, slowing = {}, {}
    for what, rounds in costs.items():
        # Other work on the machine only ever adds, so the quickest rounds are the steadiest.
        bare[what], by_hand, layered = (statistics.quantiles(way, n=100)[0] for way in zip(*rounds))
        slowing[what] = 100 * (layered / bare[what] - 1)
        if what == "call":
            needed, added = by_hand - bare[what], layered - bare[what]

    print(f"An enqueue, ns of its thread's CPU: bare {bare['call']:.0f};")
    print(f"  the driver calls that any layer needs add {needed:.0f}, and this one in all {added:.0f}")
    print(
        f"A program of empty kernels, {bare['empty'] / 1e3:.1f} µs each, is slower by {slowing['empty']:.0f}%"
    )
    return judge(
        [
            (
                "Call, against one with the needed calls",
                (bare["call"] + added) / (bare["call"] + needed),
                "<=",
                2,
            ),
            ("The layer's share, against the needed calls'", added / needed, "<=", 2),
            *[
                (f"Slowing in %, kernels of {bare[what] / 1e3:.0f} µs", slowing[what], "<=", 3)
                for what in ("short", "long")
            ],
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
