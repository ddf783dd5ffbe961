"""A real trace, which begins when an app starts and is sent at the stop. Its packets keep their times; its
clock snapshot is new."""

import os
import time

import device
import wire

FTRACE, PROCESS_TREE, GPU_COUNTERS, FRAME_TIMELINE = 1, 2, 52, 76
SOURCES = {
    FTRACE: "linux.ftrace",
    PROCESS_TREE: "linux.process_stats",
    GPU_COUNTERS: "gpu.counters.adreno",
    FRAME_TIMELINE: "android.surfaceflinger.frametimeline",
}


class Replayed:
    def __init__(self, path):
        with open(path, "rb") as file:
            self.packets = [wire.decode(packet) for _, packet in wire.decode(file.read())]

    def describe_gpu(self):
        events = (
            dict(wire.decode(value)) for packet in self.packets for n, value in packet if n == GPU_COUNTERS
        )
        return next((event[1] for event in events if 1 in event), b"")

    def start(self, sources):
        self.sources = sources
        self.times = []
        self.start_ns = 0
        self.packets = [kept for packet in self.packets if (kept := self.filter(packet))]
        return []

    def filter(self, packet):
        fields = dict(packet)
        kind = next((n for n in fields if SOURCES.get(n) in self.sources), None)
        if kind == FTRACE:
            fields[kind] = [field for field in wire.decode(fields[kind]) if self.wants_of_kernel(*field)]
        elif kind == GPU_COUNTERS:
            ids = self.sources[SOURCES[kind]]["gpu_counter_config"]["counter_ids"]
            event = wire.decode(fields[kind])
            fields[kind] = [(n, value) for n, value in event if n != 2 or dict(wire.decode(value))[1] in ids]
        if kind in (GPU_COUNTERS, FRAME_TIMELINE) and fields.get(8):
            self.times.append(fields[8])
        return kind and list(fields.items())

    def wants_of_kernel(self, number, value):
        config = self.sources["linux.ftrace"]["ftrace_config"]
        if number == 4:
            self.times += [wire.read_varint(times, 0)[0] for n, times in wire.decode(value) if n in (1, 7)]
            return "sched/sched_switch" in config["ftrace_events"]
        if number != 2:
            return True
        event = dict(wire.decode(value))
        self.times.append(event[1])
        kinds = {235: "task/task_newtask", 236: "task/task_rename"}
        is_marked = 3 in event and ("atrace_apps" in config or "atrace_categories" in config)
        return is_marked or any(kinds.get(n) in config["ftrace_events"] for n in event)

    def advance(self):
        if not self.start_ns and (app := device.find_app()):
            with open(f"/proc/{app[0]}/stat") as file:
                ticks = int(file.read().rsplit(")", 1)[1].split()[19]) + 1
            asleep_ns = time.clock_gettime_ns(time.CLOCK_BOOTTIME) - time.monotonic_ns()
            self.start_ns = ticks * 10**9 // os.sysconf("SC_CLK_TCK") - asleep_ns
        return []

    def backlog(self):
        """As after a stall: all of core 0, and only then the other cores."""
        heaps = [[(6, [(1, [(1, 6), (2, min(self.times))]), (1, [(1, 3), (2, self.start_ns)])])]], []
        for packet in self.packets:
            heaps[dict(dict(packet).get(FTRACE, [])).get(1, 0) > 0].append(packet)
        return filter(None, heaps)
