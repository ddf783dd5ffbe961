"""A stand-in for `simpleperf record --app`. Every sample is of the same stack, with Java frames in it.

The state simpleperf-fault steers it: "refuse", "die" (once the app runs), "idle" (no samples), "blind"
(it never finds the app)."""

import argparse
import os
import pathlib
import select
import signal
import struct
import subprocess
import sys
import time

import device

ELF, DEX = 2, 3
# Innermost first: path, kind, address, function.
STACK = [
    ("/data/app/upscale/lib/x86_64/libscale.so", ELF, 0x70000000, "resample"),
    ("/data/app/upscale/oat/x86_64/base.vdex", DEX, 0x71000000, "com.acme.upscale.Scaler.scale"),
    ("/system/framework/framework.jar", DEX, 0x72000000, "android.os.Looper.loop"),
]
MMAP, COMM, SAMPLE = 1, 3, 9
# IP, TID, TIME, CALLCHAIN, CPU and PERIOD.
SAMPLE_TYPE = 0x1A7
USER = 2
FEATURE_FILE, FEATURE_META_INFO = 128, 129


def say(text):
    print(f"simpleperf I environment.cpp:557] {text}", file=sys.stderr, flush=True)


def padded(text):
    return text.encode().ljust((len(text) + 8) // 8 * 8, b"\0")


def record(kind, body):
    return struct.pack("<IHH", kind, USER, 8 + len(body)) + body


def describe_file(path, kind, function):
    body = path.encode() + b"\0" + struct.pack("<IQIQI", kind, 0, 1, 0x100, 0x100) + function.encode() + b"\0"
    body += struct.pack("<IQ", 1, 0) if kind == DEX else struct.pack("<Q", 0)
    return struct.pack("<I", len(body)) + body


def write_file(out, options, pid, times):
    chain = [address + 0x110 for _, _, address, _ in STACK][: len(STACK) if options.call_graph else 1]
    records = [record(COMM, struct.pack("<II", pid, pid) + padded(options.app))]
    records += [
        record(MMAP, struct.pack("<IIQQQ", pid, pid, at, 4096, 0) + padded(path)) for path, _, at, _ in STACK
    ]
    for when in times:
        fields = struct.pack("<QIIQQQ", chain[0], pid, pid, when, 0, times.step)
        records.append(record(SAMPLE, fields + struct.pack(f"<{len(chain) + 1}Q", len(chain), *chain)))
    data = b"".join(records)

    # The software event cpu-clock, by frequency, with the clock named.
    attr = struct.pack("<IIQQQQQ", 1, 112, 0, options.f, SAMPLE_TYPE, 0, 1 << 10 | 1 << 25).ljust(92, b"\0")
    attr = (attr + struct.pack("<i", time.CLOCK_MONOTONIC)).ljust(128, b"\0")
    files = b"".join(describe_file(path, kind, function) for path, kind, _, function in STACK)
    meta = b"simpleperf_version\0001.build\0clockid\0monotonic\0event_type_info\0cpu-clock,1,0\0"
    data_at = 104 + len(attr)
    files_at = data_at + len(data) + 32
    out.write(b"PERFILE2" + struct.pack("<8Q", 104, len(attr), 104, len(attr), data_at, len(data), 0, 0))
    out.write((1 << FEATURE_FILE | 1 << FEATURE_META_INFO).to_bytes(32, "little") + attr + data)
    out.write(struct.pack("<4Q", files_at, len(files), files_at + len(files), len(meta)) + files + meta)


def run_in_app(options, fault, stop):
    with open(options.o, "wb") as out:
        # As in the real one, no stop is heeded yet.
        say(f"Waiting for process of app {options.app}")
        while fault == "blind" or not (app := device.find_app()):
            time.sleep(0.02)
        start_ns = time.monotonic_ns()
        say(f"Got process {app[0]} for package {options.app}")
        if fault == "die":
            return "simpleperf E] failed to write to the record file: No space left on device"
        while os.path.exists(f"/proc/{app[0]}") and not select.select([stop], [], [], 0.02)[0]:
            pass
        end_ns = start_ns if fault == "idle" else time.monotonic_ns()
        write_file(out, options, app[0], range(start_ns, end_ns, 1_000_000_000 // options.f))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["record"])
    parser.add_argument("--app", required=True)
    parser.add_argument("-e", choices=["cpu-clock"], required=True)
    parser.add_argument("-f", type=int, default=4000)
    parser.add_argument("--clockid", choices=["monotonic"], required=True)
    parser.add_argument("--call-graph", choices=["fp", "dwarf"])
    parser.add_argument("-o", required=True)
    options = parser.parse_args()
    fault = device.state("simpleperf-fault")
    device.catch_stop()

    device.note_run("simpleperf", **vars(options))
    subprocess.run(["setprop", "debug.perf_event_mlock_kb", "32800"], check=True)
    if fault == "refuse" or options.app not in device.state("profileable").split():
        return f"simpleperf E] Package {options.app} doesn't exist or isn't debuggable/profileable."

    # The real one runs again as the app's user, and passes a stop on by closing a pipe.
    events = pathlib.Path("/data/local/tmp/tracepoint_events")
    events.touch()
    stop_read, stop_write = os.pipe()
    if (child := os.fork()) == 0:
        os.close(stop_write)
        return run_in_app(options, fault, stop_read)
    signals = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD}
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if signal.sigwait(signals) != signal.SIGCHLD:
            os.dup2(stop_read, stop_write)
    events.unlink()
    return int(ended[1] != 0)


sys.exit(main())
