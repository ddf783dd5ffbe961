#!/usr/bin/python3
"""Measures the agent on a stand-in Mali of 16 cores at 1 kHz, and exits 1 if it misses a target.

The agent records every counter of the GPU, which is all that its template can ask for. A call to the stand-in
costs its caller far more than one to a real driver, and that flatters the ratio. So this also gives what the
agent's own work costs for each sample: its excess over a loop that makes the same calls at the same pace.

Run it as root on a quiet machine, with PLB_BUILD_DIR naming a build made with -Dtests=true and no sanitizers.
"""

import argparse
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile

from bench_agent import agent, judge, paths
from support import gpu as gpus

PRODUCTS = {"Mali-G710": gpus.G710, "Mali G2-Ultra": gpus.G2}
BARE_LOOP = paths.BUILD / "tests/bench/bare-mali"
# At 1 kHz, the agent empties the ring this often.
AGENT_PAUSE_MS = 4


def cpu_ns(process):
    """Waits, and returns the CPU time that the process used."""
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    used = int(pathlib.Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])
    assert process.wait() == 0, process.args
    return used


def make_gpu(product, folder):
    return gpus.Gpu(folder, gpus.mali(product, core_groups=[0xFFFF]), game=True)


def run_agent(product, seconds, folder):
    gpu = make_gpu(product, folder)
    request = agent.message("request", counters=["mali.*"], rate_hz=1000, duration_ns=int(seconds * 1e9))
    with open(folder / "stream", "w+b") as stream:
        with subprocess.Popen(
            [*gpu.wrapper, agent.NATIVE, "--pipe"], stdin=subprocess.PIPE, stdout=stream
        ) as process:
            os.write(process.stdin.fileno(), request)
            used = cpu_ns(process)
        stream.seek(0)
        said = agent.Stream().read_all(stream)
    reader = gpu.reader()
    stretched = sum(sample.marks & gpus.STRETCHED for sample in reader.samples)
    missing = len(reader.samples) + reader.unfetched - len(said.values("mali.gpu_active"))
    n_counters = len({track.name for track in said.records["track"]})
    return used / len(reader.samples), stretched + missing + len(said.records["loss"]), n_counters


def run_bare_loop(product, seconds, folder, pause_ms=0):
    gpu = make_gpu(product, folder)
    used = cpu_ns(subprocess.Popen([*gpu.wrapper, BARE_LOOP, str(seconds), str(pause_ms)]))
    return used / len(gpu.reader().samples)


def measure(name, options, folder):
    """Each round runs all three, so that a change in the machine's load falls on all alike."""
    runs, setting = [], (PRODUCTS[name], options.seconds, folder)
    for _ in range(options.rounds):
        ours, lost, n_counters = run_agent(*setting)
        bare, paused = run_bare_loop(*setting), run_bare_loop(*setting, AGENT_PAUSE_MS)
        runs.append((ours / 1e3, bare / 1e3, (ours - bare) / 1e3, (ours - paused) / 1e3, ours / bare, lost))
    ours, bare, extra, own, ratio, _ = map(statistics.median, zip(*runs))
    print(
        f"{name}, {n_counters} counters, µs of CPU for each sample: agent {ours:.1f}, bare loop {bare:.1f};"
    )
    print(f"  the agent's extra {extra:.1f}, or {own:.1f} over a bare loop that wakes as seldom as it does")
    return [
        (f"CPU against a bare loop, {name}", ratio, "<=", 2),
        (f"Samples lost or stretched, {name}", sum(run[-1] for run in runs), "<=", 0),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=5, help="the length of each run")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        return judge([result for name in PRODUCTS for result in measure(name, options, pathlib.Path(folder))])


if __name__ == "__main__":
    sys.exit(main())
