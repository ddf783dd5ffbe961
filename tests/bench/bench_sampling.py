#!/usr/bin/python3
"""Measures stack sampling beside `perf record -z`, and exits 1 if it misses a target.

Run it as root on a quiet machine, with PLB_BUILD_DIR naming a build made with -Dtests=true and no sanitizers.
docs/performance.md has the method.
"""

import argparse
import collections
import json
import math
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

from bench_agent import QUIET, agent, judge, paths

Case = collections.namedtuple("Case", "name command rate_hz stacks bytes_target")
STACKS = {"fp": (agent.FP, ["-g"]), "dwarf": (agent.DWARF, ["--call-graph", "dwarf"])}
# Starting up is left out of the CPU time: there perf is much the slower.
SETTLE_SECONDS = 1.5
INTERPRETED = """
import ast, inspect, json, pydoc, re, sys, time
while time.process_time() < float(sys.argv[1]):
    tree = ast.parse(inspect.getsource(pydoc))
    compile(tree, "pydoc", "exec")
    json.loads(json.dumps(sorted(re.findall(r"\\w+", ast.unparse(tree)))))
"""


def list_cases(seconds, varied):
    repetitive = [paths.PROGRAMS / "split", "--depth", "20", "--seconds", seconds]
    varied = varied or [paths.PROGRAMS / "varied", seconds]
    return [
        Case("repetitive, 10 kHz", repetitive, 10000, "fp", 0.5),
        Case("varied, 10 kHz", varied, 10000, "fp", 0.75),
        Case("varied, 1 kHz", varied, 1000, "fp", 0.75),
        Case("python, dwarf, 1 kHz", ["/usr/bin/python3", "-c", INTERPRETED, seconds], 1000, "dwarf", 0.1),
    ]


def cpu_ns(process):
    tasks = pathlib.Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks)


def steady_cpu_share(process, seconds):
    """Returns the share of a core that the process uses itself, well inside a run of that length."""
    time.sleep(SETTLE_SECONDS)
    before, began = cpu_ns(process), time.monotonic()
    time.sleep(seconds - SETTLE_SECONDS - 0.2)
    share = (cpu_ns(process) - before) / 1e9 / (time.monotonic() - began)
    assert process.wait() == 0, process.args
    return share


def run_agent(case, seconds):
    request = agent.message(
        "request",
        target=agent.PROGRAM,
        command=case.command,
        counters=["cpu.samples"],
        rate_hz=1,
        sample_rate_hz=case.rate_hz,
        call_stacks=STACKS[case.stacks][0],
    )
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **QUIET) as host:
        with subprocess.Popen([agent.NATIVE, "--pipe"], stdin=subprocess.PIPE, stdout=host.stdin) as process:
            os.write(process.stdin.fileno(), request)
            return steady_cpu_share(process, seconds)


def run_perf(case, seconds, output):
    output.unlink(missing_ok=True)
    options = ["--no-bpf-event", "-N", "-z", "-F", str(case.rate_hz), *STACKS[case.stacks][1], "-o", output]
    return steady_cpu_share(
        subprocess.Popen(["perf", "record", *options, "--", *case.command], **QUIET), seconds
    )


def output_of(*command):
    return subprocess.run(command, check=True, text=True, capture_output=True).stdout


def perf_samples(output):
    stats = output_of("perf", "report", "--stats", "-i", output)
    return int(stats.split("SAMPLE events:")[1].split()[0])


def perf_bytes(output):
    """Of the data section alone, which has no symbols."""
    header = output_of("perf", "report", "--header-only", "-i", output)
    size = int(header.split("data size")[1].split()[1])
    return size / perf_samples(output)


def our_bytes(case, output):
    """Of the whole finished file, less its symbols."""
    options = ["-C", "cpu.samples", "--sample-rate", str(case.rate_hz), "--call-stacks", case.stacks]
    output_of(paths.CLI, "record", *options, "--force", "-o", output, "--", *case.command)
    info = json.loads(output_of(paths.CLI, "info", "--json", output))
    data, at, symbols = output.read_bytes(), agent.FILE_HEADER_SIZE, 0
    while at + agent.HEADER.size <= len(data):
        _, kind, _, _, _, _, size, *_ = agent.HEADER.unpack_from(data, at)
        symbols += agent.HEADER.size + size if kind == agent.SYMBOLS else 0
        at += agent.HEADER.size + size
    assert info["lost_samples"] <= info["samples"] / 100, info
    return (len(data) - symbols) / info["samples"]


def measure(case, options, folder):
    """Each round runs both, so that a change in the machine's load falls on both alike."""
    runs = []
    for _ in range(options.rounds):
        ours, perf = run_agent(case, options.seconds), run_perf(case, options.seconds, folder / "perf.data")
        runs.append((ours, perf, ours / perf if perf else math.inf))
    ours, perf, ratio = map(statistics.median, zip(*runs))
    print(f"{case.name}: share of a core: agent {ours:.3%}, perf {perf:.3%}", flush=True)

    ours, perf = our_bytes(case, folder / "ours.plumb"), perf_bytes(folder / "perf.data")
    print(f"{case.name}: bytes a sample: Plumbline {ours:.1f}, perf {perf:.1f}", flush=True)
    return [
        (f"CPU, {case.name}", ratio, "<=", 1),
        (f"Bytes, {case.name}", ours / perf, "<=", case.bytes_target),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=10, help="the length of each run; at least 3")
    parser.add_argument("--only", default="", help="run the cases with this in their name")
    parser.add_argument("varied", nargs="*", help="another varied workload, which must outlast --seconds")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        os.environ.update(XDG_CACHE_HOME=name, ADB_SERVER_SOCKET="none", DEBUGINFOD_URLS="")
        cases = [
            case for case in list_cases(str(options.seconds), options.varied) if options.only in case.name
        ]
        return judge([result for case in cases for result in measure(case, options, pathlib.Path(name))])


if __name__ == "__main__":
    sys.exit(main())
