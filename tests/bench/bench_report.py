#!/usr/bin/python3
"""Measures `report` and `import` beside `perf report`, and exits 1 if it misses a target.

Run it as root on a quiet machine, with PLB_BUILD_DIR naming a build made with -Dtests=true and no sanitizers.
docs/performance.md has the method.
"""

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

from bench_agent import QUIET, judge, paths
from bench_sampling import output_of, perf_samples

RATE_HZ = 10000
REPEAT = """
import os, subprocess, sys
while sum(os.times()[2:4]) < float(sys.argv[1]):
    subprocess.run(sys.argv[2:], check=True)
"""


def record(command, ours, perf):
    """Both sample one and the same run."""
    sampling = ["-C", "cpu.samples", "--sample-rate", str(RATE_HZ), "--call-stacks", "fp"]
    peer = ["perf", "record", "--no-bpf-event", "-N", "-g", "-z", "-F", str(RATE_HZ), "-o", perf, "--"]
    subprocess.run([paths.CLI, "record", *sampling, "-o", ours, "--", *peer, *command], check=True, **QUIET)


def run(command):
    """Returns the seconds that it took, and its peak memory in MB."""
    began = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen(command, **QUIET).pid, 0)
    assert status == 0, command
    return time.monotonic() - began, usage.ru_maxrss * 1024 / 1e6


def measure(name, command, rounds):
    seconds, peak_mb = map(statistics.median, zip(*(run(command) for _ in range(rounds))))
    print(f"{name:24} {seconds:7.3f} s {peak_mb:6.0f} MB", flush=True)
    return seconds, peak_mb


def peer_report(perf):
    return ["perf", "report", "-i", perf, "--stdio", "--children", "-g", "none"]


def time_import(name, perf, rounds):
    """Returns the seconds for an import with its symbols, and then Functions."""
    with tempfile.TemporaryDirectory() as folder:
        capture = pathlib.Path(folder) / "imported.plumb"
        importing = measure(f"import, {name}", [paths.CLI, "import", perf, "--force", "-o", capture], rounds)
        functions = measure(
            f"functions, {name}", [paths.CLI, "report", capture, "--view", "functions"], rounds
        )
    return importing[0] + functions[0]


def compare_import(name, options, seconds, folder, rounds):
    """The workload has only a few different stacks, which suits perf."""
    perf = folder / f"{name}.data"
    if not perf.exists():
        peer = ["perf", "record", "--no-bpf-event", "-N", "-g", *options, "-o", perf, "--"]
        subprocess.run([*peer, paths.PROGRAMS / "split", "--seconds", str(seconds)], check=True, **QUIET)
    peer_seconds, _ = measure(f"perf report, {name}", peer_report(perf), rounds)
    ratio = peer_seconds / time_import(name, perf, rounds)
    return (f"Import and Functions, {name}, times faster", ratio, ">=", 1)


def compare(ours, perf, rounds):
    samples = json.loads(output_of(paths.CLI, "info", "--json", ours))["samples"]
    print(f"Samples: Plumbline {samples}, perf {perf_samples(perf)}", flush=True)

    report = [paths.CLI, "report", ours, "--view"]
    peer = measure("perf report", peer_report(perf), rounds)
    functions = measure("functions", [*report, "functions"], rounds)
    measure("lines", [*report, "lines"], rounds)
    # The whole tree is built, whatever is printed of it.
    trees = [
        measure(view, [*report, view, "--min-percent", "0.1"], rounds) for view in ("call-paths", "bottom-up")
    ]
    return [
        ("Functions, times faster than perf report", peer[0] / functions[0], ">=", 30),
        (
            "Import and Functions, varied, times faster",
            peer[0] / time_import("varied", perf, rounds),
            ">=",
            1,
        ),
        ("Functions, memory against perf report", functions[1] / peer[1], "<=", 0.5),
        ("Call tree, top-down, GB", trees[0][1] / 1000, "<=", 1),
        ("Call tree, bottom-up, GB", trees[1][1] / 1000, "<=", 1),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=100, help="the CPU time to sample, at 10 kHz")
    parser.add_argument(
        "--keep", type=pathlib.Path, help="a folder for the recordings, which are then reused"
    )
    parser.add_argument("command", nargs="*", help="another varied workload, which is repeated")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        os.environ.update(XDG_CACHE_HOME=name, ADB_SERVER_SOCKET="none", DEBUGINFOD_URLS="")
        folder = options.keep or pathlib.Path(name)
        ours, perf = folder / "report.plumb", folder / "report.data"
        if not ours.exists():
            command = options.command or [paths.PROGRAMS / "varied", "2"]
            record([sys.executable, "-c", REPEAT, str(options.seconds), *command], ours, perf)
        results = compare(ours, perf, options.rounds)
        results.append(compare_import("repetitive", ["-F", str(RATE_HZ)], 10, folder, options.rounds))
        results.append(compare_import("small", [], 0.5, folder, 5 * options.rounds))
        return judge(results)


if __name__ == "__main__":
    sys.exit(main())
