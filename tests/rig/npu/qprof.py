#!/usr/bin/python3 -BS
"""Stands in for Qualcomm's qprof, with the options and live lines that its users' scripts show.

/tmp/qprof.json may set: "has" (its one capability), "manner" ("silent", "stubborn", "brief" or "crashing"),
"unit_ns" (of its timestamps; 0 for a time of day) and "values" (by id). Each run adds a line to
/tmp/qprof.runs.
"""

import argparse
import json
import os
import pathlib
import signal
import sys
import time

METRICS = {
    4096: ("MPPS", 250.5, "MPackets/sec"),
    4098: ("QDSP6 Utilization", 37.5, "Percentage"),
    4144: ("AXI 256 Byte read request", 8000.0, "MBps"),
    4182: ("QDSP Clock", 1478.5, "MHz"),
    4183: ("MemNoc Clock Vote", 1012.25, "MHz"),
    4480: ("HMX Utilization", 12.25, "Percentage"),
}
ORIGIN_NS = 3600 * 10**9


def parse_options():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("profile", "live"):
        parser.add_argument(f"--{name}", action="store_true", required=True)
    for name in ("profile-type", "file-format", "result-format", "capabilities-list", "result-dir-path"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--profile-time", type=int, required=True)
    parser.add_argument("--sampling-rate", type=int, choices=[1, 10], required=True)
    parser.add_argument("--streaming-rate", type=int, choices=[200, 1000], required=True)
    parser.add_argument("--metric-id-list", type=int, nargs="+", default=list(METRICS))
    return parser.parse_args()


def print_sample(options, setup, time_ns):
    unit_ns = setup.get("unit_ns", 1000)
    stamp = (ORIGIN_NS + time_ns) // unit_ns if unit_ns else time.strftime("%T")
    for metric in sorted(METRICS.keys() & options.metric_id_list):
        name, value, unit = METRICS[metric]
        value = setup.get("values", {}).get(str(metric), value)
        print(
            f"\033[32mTimestamp:{stamp}\033[0m  Metric ID:{metric}  \033[1m{name}:{value:.3f} {unit}\033[0m"
        )


def stream(options, setup):
    manner, time_ns = setup.get("manner"), time.monotonic_ns()
    for _ in range(
        2 if manner in ("brief", "crashing") else options.profile_time * 1000 // options.streaming_rate
    ):
        time.sleep(max(0, time_ns + options.streaming_rate * 10**6 - time.monotonic_ns()) / 1e9)
        for _ in range(options.streaming_rate // options.sampling_rate):
            time_ns += options.sampling_rate * 10**6
            if manner != "silent":
                print_sample(options, setup, time_ns)
        sys.stdout.flush()
    if manner == "crashing":
        sys.exit("sysmon profiler query metrics failed with error code= -2")


def main():
    options, settings = parse_options(), pathlib.Path("/tmp/qprof.json")
    setup = json.loads(settings.read_text()) if settings.exists() else {}
    libraries = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    if not any(os.path.exists(f"{folder}/libQualcommProfilerApi.so") for folder in libraries):
        sys.exit("CANNOT LINK EXECUTABLE")
    if not os.path.isdir(os.environ.get("QMONITOR_BACKEND_LIB_PATH", "")):
        sys.exit("No backends")
    if setup.get("manner") == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    results = pathlib.Path(options.result_dir_path, "results")
    results.mkdir()
    (results / "metrics.json").write_text("[]")
    print("[DRM_FE] drm fe debug is not enabled", file=sys.stderr)
    with open("/tmp/qprof.runs", "a") as runs:
        print(json.dumps(vars(options)), file=runs)
    if options.capabilities_list != f"profiler:{setup.get('has', 'nsp')}-dsp-metrics":
        print("\033[31mPlatform Software support for NPU0 metrics is not available on this product.\033[0m")
        sys.exit(3)
    stream(options, setup)


main()
