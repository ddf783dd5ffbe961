"""A stand-in for Android's perfetto. It gives only what its config asks for. These states steer it:

perfetto-sources  the data sources that it has
perfetto-silent   those of them that give nothing
perfetto-replay   the path of a trace to replay when an app starts, instead of a generated one
perfetto-fault    "no-pipe" (it cannot stream), "refuse", "die" (in a packet) or "babble" once the app has
                  run, "garbled" (its answer to --query-raw)
"""

import os
import stat
import sys
import time

import device
import wire
from generated import Generated
from replayed import Replayed

SOURCES = (
    "linux.ftrace linux.process_stats linux.perf android.power android.surfaceflinger.frametimeline "
    "gpu.counters.adreno gpu.renderstages android.gpu.memory"
)
CATEGORIES = {"gfx": "Graphics", "view": "View System", "sched": "CPU Scheduling", "aidl": "AIDL calls"}

# From protos/perfetto/config/perfetto_config.proto.
FTRACE = {
    1: ("ftrace_events", [str]),
    2: ("atrace_categories", [str]),
    3: ("atrace_apps", [str]),
    10: ("buffer_size_kb", int),
    11: ("drain_period_ms", int),
    12: ("compact_sched", {1: ("enabled", int)}),
}
PERF = {
    1: ("all_cpus", int),
    2: ("sampling_frequency", int),
    5: ("target_cmdline", [str]),
    15: ("timebase", {2: ("frequency", int), 4: ("counter", int)}),
    16: ("callstack_sampling", {1: ("scope", {2: ("target_cmdline", [str])})}),
}
SOURCE = {
    1: ("name", str),
    100: ("ftrace_config", FTRACE),
    103: ("process_stats_config", {2: ("scan_all_processes_on_start", int), 3: ("record_thread_names", int)}),
    106: ("android_power_config", {1: ("battery_poll_ms", int), 3: ("collect_power_rails", int)}),
    108: ("gpu_counter_config", {1: ("counter_period_ns", int), 2: ("counter_ids", [int])}),
    111: ("perf_event_config", PERF),
}
BUILTIN = {6: ("snapshot_interval_ms", int), 7: ("prefer_suspend_clock_for_snapshot", int)}
CONFIG = {
    1: ("buffers", [{1: ("size_kb", int)}]),
    2: ("data_sources", [{1: ("config", SOURCE)}]),
    8: ("write_into_file", int),
    9: ("file_write_period_ms", int),
    13: ("flush_period_ms", int),
    20: ("builtin_data_sources", BUILTIN),
}

fault = device.state("perfetto-fault")
present = device.state("perfetto-sources", SOURCES).split()
is_old = int(device.state("ro.build.version.sdk", "34")) < 30
replay = device.state("perfetto-replay")
trace = Replayed(replay) if replay else Generated()


def say(text):
    print(f"[001.000] perfetto_cmd.cc:999 {text}", file=sys.stderr, flush=True)


def query():
    details = {
        "linux.ftrace": [(8, [(1, [(1, name), (2, title)]) for name, title in CATEGORIES.items()])],
        "gpu.counters.adreno": [(5, trace.describe_gpu())],
    }
    entries = [(2, [(1, [(1, name), *details.get(name, [])]), (2, 1)]) for name in present]
    answer = wire.encode((1, [(1, 1), (2, "perfetto.traced_probes")]), *entries)
    sys.stdout.buffer.write(answer[:-3] if fault == "garbled" else answer)


def open_output(path):
    """Returns None where Android's policy would keep the service from writing."""
    if path != "-":
        return open(path, "wb") if os.path.dirname(path) == "/data/misc/perfetto-traces" else None
    return sys.stdout.buffer if stat.S_ISFIFO(os.fstat(1).st_mode) and fault != "no-pipe" else None


def record(path):
    data = sys.stdin.buffer.read()
    config = wire.parse(data, CONFIG)
    asked = {source["config"]["name"]: source["config"] for source in config["data_sources"]}
    gpu_property = device.state("debug.graphics.gpu.profiler.perfetto")
    silent = device.state("perfetto-silent").split() + ["gpu.renderstages"] * (gpu_property != "1")
    is_stopped = device.catch_stop()

    device.note_run("perfetto", path=path, sources=asked, gpu_property=gpu_property, config=data.hex())
    say("Connected to the Perfetto traced service, starting tracing")
    if fault == "refuse" or not config["buffers"] or not (out := open_output(path)):
        # The real one exits with 0 here too.
        return say("Service error: the session was refused")

    sources = {name: asked[name] for name in asked if name in present and name not in silent}
    pending = trace.start(sources) + [[(69, [(1, 1)])]] * (not is_old)
    written = 0.0
    has_stopped = False
    while not has_stopped:
        has_stopped = is_stopped(0.02)
        pending += trace.advance()
        is_due = time.monotonic() - written >= config["file_write_period_ms"] / 1000
        if has_stopped or (config["write_into_file"] and config["flush_period_ms"] and is_due):
            out.write(b"".join(wire.encode((1, packet)) for packet in pending))
            pending, written = [], time.monotonic()
            if fault == "die" and trace.n_frames > 5:
                out.write(b"\x0a\x20half")
                out.flush()
                os.kill(os.getpid(), 9)
            out.write(b"no packet" * (fault == "babble" and trace.n_frames > 5))
            out.flush()
    for heap in trace.backlog() if replay else []:
        out.write(b"".join(wire.encode((1, packet)) for packet in heap))
        out.flush()
        time.sleep(0.3)
    say("Trace written into the output file")


def main(words):
    if words == ["--query-raw"] and is_old:
        return "perfetto: unrecognized option `--query-raw'"
    if device.state("init.svc.traced") != "running":
        return "Could not connect to the traced socket /dev/socket/traced_consumer."
    if words == ["--query-raw"]:
        return query()
    assert words[:3] == ["-c", "-", "-o"], words
    return record(*words[3:])


sys.exit(main(sys.argv[1:]))
