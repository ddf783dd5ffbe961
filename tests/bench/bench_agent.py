#!/usr/bin/python3
"""Measures the agent beside its peers, and exits 1 if it misses a target. docs/performance.md has the method.

Run it as root on a quiet machine, with PLB_BUILD_DIR naming a build made with -Dtests=true and no sanitizers.
"""

import argparse
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "system"))
from support import agent, paths  # noqa: E402

COUNTERS = ["process.cpu_time", "process.page_faults", "process.context_switches"]
EVENTS = "task-clock,page-faults,context-switches"
WORKLOAD = paths.PROGRAMS / "workload"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def own_cpu_share(process, began):
    """Waits, and returns the share of a core that the process used itself, leaving its children out."""
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    elapsed = time.monotonic() - began
    cpu_ns = int(pathlib.Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])
    assert process.wait() == 0, process.args
    return cpu_ns / 1e9 / elapsed


def poll_with_agent(command, folder, counters=COUNTERS):
    """Returns the CPU share, and the share of the planned points that arrived."""
    with open(folder / "stream", "w+b") as stream:
        began = time.monotonic()
        with subprocess.Popen([agent.NATIVE, "--pipe"], stdin=subprocess.PIPE, stdout=stream) as process:
            request = {"target": agent.PROGRAM, "command": command, "counters": counters, "rate_hz": 1000}
            os.write(process.stdin.fileno(), agent.message("request", **request))
            share = own_cpu_share(process, began)
        stream.seek(0)
        said = agent.Stream().read_all(stream)
    planned = (said.records["end"][0].time_ns - said.records["start"][0].time_ns) / 1e6
    return share, min(len(said.values(name)) for name in COUNTERS) / planned


def poll_with(command):
    began = time.monotonic()
    return own_cpu_share(subprocess.Popen(command, **QUIET), began)


def poll_with_bare_loop(command):
    """Returns the same as poll_with_agent. On a busy machine the loop misses wake-ups, and so costs less."""
    began = time.monotonic()
    with subprocess.Popen(
        [paths.BUILD / "tests/bench/bare-loop", *command], stdout=subprocess.PIPE
    ) as process:
        share = own_cpu_share(process, began)
        return share, int(process.stdout.read()) / 1e3 / (time.monotonic() - began)


def measure_polling(name, command, rounds, folder):
    """Each round runs all three, so that a change in the machine's load falls on all alike."""
    runs = []
    for _ in range(rounds):
        ours, delivered = poll_with_agent(command, folder)
        perf = poll_with(["perf", "stat", "-I", "1", "-e", EVENTS, "-o", folder / "stat", "--", *command])
        bare, bare_reads = poll_with_bare_loop(command)
        runs.append((ours, perf, bare, ours / perf, ours / bare, delivered, bare_reads))
    ours, perf, bare, to_perf, to_bare, delivered, bare_reads = map(statistics.median, zip(*runs))
    everything = poll_with_agent(command, folder, ["*"])[0]
    print(f"{name} program, share of a core: agent {ours:.2%}, perf stat {perf:.2%}, bare loop {bare:.2%};")
    print(
        f"  the agent with every counter {everything:.2%}; the bare loop made {bare_reads:.1%} of its reads"
    )
    return [
        (f"CPU against perf stat -I 1, {name} program", to_perf, "<=", 0.75),
        (f"CPU against a bare read loop, {name} program", to_bare, "<=", 1.25),
        (f"Points delivered, {name} program", delivered, ">=", 0.95),
    ]


def seconds_for(command):
    began = time.monotonic()
    subprocess.run(command, check=True, **QUIET)
    return time.monotonic() - began


def measure_start(rounds, folder):
    ours = [paths.CLI, "record", "--force", "-o", folder / "true.plumb", "--", "true"]
    perf = ["perf", "record", "--no-bpf-event", "-e", "cpu-clock", "-g", "-o", folder / "perf.data", "true"]
    runs = [(seconds_for(ours), seconds_for(perf)) for _ in range(rounds * 3)]
    ours, perf = map(statistics.median, zip(*runs))
    print(f"Recording true: plumbline-cli {ours * 1e3:.0f} ms, perf record {perf * 1e3:.0f} ms")
    return [("Recording true against perf record", ours / perf, "<=", 0.25)]


def peak_mb(process):
    status = pathlib.Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure_memory(seconds):
    """A hard case: top rate, endless output, threads old and new, and a host that reads nothing."""
    script = f"{WORKLOAD} --threads 1000 --wait & "
    script += f"while :; do {WORKLOAD} --threads 50 --seconds 0.1; seq 20000; done"
    request = {"target": agent.PROGRAM, "command": ["sh", "-c", script], "counters": ["*"], "rate_hz": 10000}
    peaks = []
    with agent.Agent(agent.NATIVE, **request) as running:
        for _ in range(4):
            time.sleep(seconds / 4)
            peaks.append(peak_mb(running.process))
    print("Peak memory after each quarter of the run, MB:", ", ".join(f"{peak:.2f}" for peak in peaks))
    return [("Peak memory, MB", peaks[-1], "<=", 8)]


def judge(results):
    """Prints each (what, value, relation, target), and returns the exit status."""
    print()
    verdicts = [
        value <= target if relation == "<=" else value >= target for _, value, relation, target in results
    ]
    for (what, value, relation, target), met in zip(results, verdicts):
        print(f"{what:48} {value:6.3f}  target {relation} {target:<5} {'met' if met else 'MISSED'}")
    return 0 if all(verdicts) else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=3, help="the length of each polling run")
    parser.add_argument("--soak", type=float, default=60, help="the length of the memory run")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder, seconds = pathlib.Path(name), str(options.seconds)
        results = measure_polling("busy", [WORKLOAD, "--seconds", seconds], options.rounds, folder)
        results += measure_polling("idle", ["sleep", seconds], options.rounds, folder)
        results += measure_start(options.rounds, folder)
        results += measure_memory(options.soak)

    return judge(results)


if __name__ == "__main__":
    sys.exit(main())
