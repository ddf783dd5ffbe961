"""A trace of known contents, on a BOOTTIME that is ahead of MONOTONIC: by half an hour at first, and
by an hour after a suspend just before the app starts.

While an app runs, it has a frame every 20 ms, in which it runs on core 0 for 5 ms and marks 3 ms as "Frame".
The marker "Beacon" begins at the instant of the app's log line "Beacon". A rail draws 2 W. Each GPU counter's
value is its number, and the GPU has 64 MiB."""

import fnmatch
import socket
import struct
import time

import device

MS = 1_000_000
AHEAD_NS = 3_600_000 * MS
COMPOSITOR = 30600
GPU_COUNTERS = [(1, "Clocks / Second", 1), (3, "GPU % Utilization", 1), (9, "Vertices Shaded", 0)]
# Per cent; vertices per second.
GPU_UNITS = {3: [(7, 37)], 9: [(7, 25), (8, 22)]}


def packet(time_ns, *fields, sequence=1):
    return [(8, time_ns), (10, sequence), *fields]


def snapshot(ahead_ns):
    now_ns = time.monotonic_ns()
    return [(6, [(1, [(1, 6), (2, now_ns + ahead_ns)]), (1, [(1, 3), (2, now_ns)])])]


def switch(time_ns, previous, following):
    names = [(1, "app"), (2, previous), (4, 1), (5, "app" if following else "swapper/0"), (6, following)]
    return (2, [(1, time_ns), (2, previous), (4, names)])


def marker(pid, name, time_ns, duration_ns):
    texts = {time_ns: f"B|{pid}|{name}\n", time_ns + duration_ns: f"E|{pid}\n"}
    return [(2, [(1, when), (2, pid), (3, [(2, text)])]) for when, text in texts.items()]


class Generated:
    def __init__(self):
        self.app = None
        self.n_frames = 0

    def describe_gpu(self):
        specs = [
            (1, [(1, n), (2, name), (3, f"About {name}"), (9, default), *GPU_UNITS.get(n, [])])
            for n, name, default in GPU_COUNTERS
        ]
        return [*specs, (3, 5 * MS)]

    def start(self, sources):
        self.sources = sources
        self.ftrace = sources.get("linux.ftrace", {}).get("ftrace_config", {})
        self.next_ns = time.monotonic_ns() + AHEAD_NS // 2
        return [snapshot(AHEAD_NS // 2), *self.name_process(COMPOSITOR, "/system/bin/surfaceflinger")]

    def name_process(self, pid, name):
        tree = [(1, [(1, pid), (2, 1), (3, name)])]
        return [packet(self.next_ns, (2, tree))] * ("linux.process_stats" in self.sources)

    def advance(self):
        """Returns the packets for the time since the last call."""
        packets = []
        if not self.app and (app := device.find_app()):
            self.app = app
            self.next_ns = time.monotonic_ns() + AHEAD_NS
            packets += [snapshot(AHEAD_NS)] + self.name_process(*app) + self.light_beacon()
        while self.app and self.next_ns + 10 * MS < time.monotonic_ns() + AHEAD_NS:
            packets += self.kernel(self.next_ns) + self.frame(self.next_ns) + self.hardware(self.next_ns)
            packets += self.samples(self.next_ns)
            self.next_ns += 20 * MS
            self.n_frames += 1
        return packets

    def marks_app(self):
        return any(fnmatch.fnmatch(self.app[1], glob) for glob in self.ftrace.get("atrace_apps", []))

    def light_beacon(self):
        pid = self.app[0]
        readings = [(time.monotonic_ns(), time.time_ns(), time.monotonic_ns()) for _ in range(3)]
        now_ns, wall_ns, _ = min(readings, key=lambda reading: reading[2] - reading[0])
        with open(f"/proc/{pid}/status") as status:
            uid = int(status.read().split("\nUid:")[1].split()[0])
        text = b"\4Acme\0Beacon\0"
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as logd:
            header = struct.pack("<HH6I", len(text), 28, pid, pid, *divmod(wall_ns, 1000 * MS), 0, uid)
            logd.sendto(header + text, "/dev/socket/logdw")
        self.next_ns = now_ns + AHEAD_NS + 2 * MS
        return [[(1, [(1, 0), *marker(pid, "Beacon", now_ns + AHEAD_NS, MS)])]] * self.marks_app()

    def kernel(self, now_ns):
        pid = self.app[0]
        events = marker(pid, "Frame", now_ns + MS, 3 * MS) * self.marks_app()
        if "sched/sched_switch" in self.ftrace.get("ftrace_events", []):
            events = [switch(now_ns, 0, pid), *events, switch(now_ns + 5 * MS, pid, 0)]
        if "gpu_mem/gpu_mem_total" in self.ftrace.get("ftrace_events", []):
            events.append((2, [(1, now_ns + 5 * MS), (2, pid), (340, [(1, 0), (2, 0), (3, 64 << 20)])]))
        if "gfx" in self.ftrace.get("atrace_categories", []):
            events += marker(COMPOSITOR, "composite", now_ns + 6 * MS, MS)
        return [[(1, [(1, 0), *events])]] * bool(events)

    def frame(self, now_ns):
        if "android.surfaceflinger.frametimeline" not in self.sources:
            return []
        cookie = self.n_frames + 1
        actual = [(1, cookie), (2, cookie), (3, cookie), (4, self.app[0]), (5, "Main#1"), (6, 1), (9, 1)]
        return [packet(now_ns, (76, [(4, actual)])), packet(now_ns + 8 * MS, (76, [(5, [(1, cookie)])]))]

    def hardware(self, now_ns):
        packets = []
        is_first = self.n_frames == 0
        if self.sources.get("android.power", {}).get("android_power_config", {}).get("collect_power_rails"):
            about = [(1, [(1, 0), (2, "S2S_VDD_G3D"), (3, "GPU")])] * is_first
            energy = [(1, 0), (2, now_ns // MS), (3, 40_000 * self.n_frames)]
            packets.append(packet(now_ns, (40, [*about, (2, energy)])))
        if counters := self.sources.get("gpu.counters.adreno"):
            values = [(2, [(1, n), (2, n)]) for n in counters["gpu_counter_config"]["counter_ids"]]
            packets.append(packet(now_ns, (52, [(1, self.describe_gpu())] * is_first + values)))
        if "gpu.renderstages" in self.sources:
            names = [(7, [(2, [(1, "Graphics")]), (3, [(1, "Binning")])])] * is_first
            packets.append(packet(now_ns, (53, [(1, self.n_frames), (2, 2 * MS), (3, 0), (4, 0), *names])))
        return packets

    def samples(self, now_ns):
        perf = self.sources.get("linux.perf", {}).get("perf_event_config")
        if not perf or self.app[1] not in perf["callstack_sampling"]["scope"]["target_cmdline"]:
            return []
        interned = [
            (5, [(1, 1), (2, "android.os.Looper.loop")]),
            (5, [(1, 2), (2, "com.acme.upscale.Scaler.scale")]),
            (17, [(1, 1), (2, "base.vdex")]),
            (19, [(1, 1), (4, 0x1000), (5, 0x9000), (7, 1)]),
            *((6, [(1, n), (2, n), (3, 1), (4, 0x100 * n)]) for n in (1, 2)),
            (7, [(1, 1), (2, 1), (2, 2)]),
        ]
        defaults = [(12, [(1, [(2, perf["timebase"]["frequency"]), (4, perf["timebase"]["counter"])])])]
        first = [packet(now_ns, (13, 1), (59, defaults), (12, interned), sequence=2)] * (self.n_frames == 0)
        pid = self.app[0]
        sample = [(1, 0), (2, pid), (3, pid), (4, 1), (5, 2), (6, (self.n_frames + 1) * 5 * MS)]
        return [*first, packet(now_ns, (13, 2), (66, sample), sequence=2)]
