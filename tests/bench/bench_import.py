#!/usr/bin/python3
"""Imports made-up Perfetto traces of two sizes, and exits 1 if that misses a target.

Run it on a quiet machine, with PLB_BUILD_DIR naming a build made with -Dtests=true and no sanitizers. TMPDIR
needs room for twice the larger trace. docs/perfetto.md has the method.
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


def count(capture):
    """What the capture holds, in make-trace's terms."""
    counts = {"switches": 0, "slices": 0, "points": 0}
    for track in json.loads(subprocess.check_output([paths.CLI, "info", "--json", capture]))["tracks"]:
        if track["id"].startswith("sched.cores"):
            counts["switches"] += track["count"]
        elif not track["id"].startswith("sched."):
            counts["slices" if track["kind"] == "slices" else "points"] += track["count"]
    return counts


def run(trace, capture):
    """Returns the seconds that it took, those on a core, and its peak memory in MB."""
    capture.unlink(missing_ok=True)
    began = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen([paths.CLI, "import", trace, "-o", capture], **QUIET).pid, 0)
    assert status == 0
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def make(folder, megabytes):
    trace = folder / f"{megabytes:g}.pftrace"
    return trace, json.loads(subprocess.check_output([paths.MAKE_TRACE, str(megabytes), trace]))


def measure(trace, written, times):
    capture = trace.with_suffix(".plumb")
    runs = [run(trace, capture) for _ in range(times)]
    assert count(capture) == written, (count(capture), written)
    for seconds, cpu, peak_mb in runs:
        print(
            f"{trace.stem:>6} MB, {sum(written.values()) / 1e6:5.1f} M events: "
            f"{seconds:6.2f} s ({cpu:.2f} s of CPU), {peak_mb:4.0f} MB of memory, "
            f"a capture of {capture.stat().st_size / 1e6:.0f} MB",
            flush=True,
        )
    return runs


def compare(small, large):
    """A shared machine's speed drifts, so both sizes get about as much time, the small around the large."""
    before, [(seconds, _, peak_mb)], after = measure(*small, 5), measure(*large, 1), measure(*small, 5)
    return seconds / statistics.mean(each[0] for each in before + after), peak_mb


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000, help="of the larger trace")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        os.environ.update(XDG_CACHE_HOME=name, ADB_SERVER_SOCKET="none", DEBUGINFOD_URLS="")
        small, large = (make(pathlib.Path(name), options.megabytes / part) for part in (10, 1))
        os.sync()
        ratios, peaks_mb = zip(*(compare(small, large) for _ in range(options.rounds)))
    return judge(
        [
            ("Time for ten times the trace, times", statistics.median(ratios), "<=", 12),
            ("Peak memory, MB", max(peaks_mb), "<=", 500),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
