"""Reads an export with protoc, and holds it to the rules by which Perfetto's trace processor drops data.

PLB_PERFETTO_PROTO may name Perfetto's own perfetto_trace.proto, to decode with in place of the one here.
"""

import ast
import collections
import os
import pathlib
import re
import subprocess

OWN_PROTO = pathlib.Path(__file__).with_name("perfetto.proto")
CLEARS_STATE, NEEDS_STATE = 1, 2
REALTIME, BOOTTIME = 1, 6


class Message(collections.defaultdict):
    """`message["field"]` lists a field's values, and `message.field` is its last, or None."""

    def __init__(self):
        super().__init__(list)

    def __getattr__(self, field):
        return self[field][-1] if self.get(field) else None


def parse_value(text):
    if text.startswith('"'):
        return ast.literal_eval("b" + text).decode(errors="replace")
    for kind in int, float:
        try:
            return kind(text)
        except ValueError:
            pass
    return text


def print_text(path):
    proto = pathlib.Path(os.environ.get("PLB_PERFETTO_PROTO", OWN_PROTO))
    message = "perfetto.Trace" if proto == OWN_PROTO else "perfetto.protos.Trace"
    with open(path, "rb") as trace:
        return subprocess.check_output(
            ["protoc", "-I", proto.parent, "--decode", message, proto], stdin=trace
        ).decode()


def list_event_types(path):
    return re.findall(r"^    type: (\w+)$", print_text(path), re.MULTILINE)


def decode(path):
    stack = [Message()]
    for line in map(str.strip, print_text(path).splitlines()):
        if line == "}":
            stack.pop()
        elif line.endswith(" {"):
            stack[-1][line[:-2]].append(inner := Message())
            stack.append(inner)
        else:
            field, value = line.split(": ", 1)
            stack[-1][field].append(parse_value(value))
    return stack[0]["packet"]


class Trace:
    def __init__(self, path):
        self.tracks = {}
        self.clocks = {}
        self.values = collections.defaultdict(list)  # by the track's name
        self.slices = []  # (name, start, duration or None)
        self.samples = []  # (weight, functions from the outermost)
        self.lines = []  # (time, text)
        self.n_bundles = 0
        self._states = {}
        self._counts = collections.Counter()
        self._events = collections.defaultdict(list)
        for packet in decode(path):
            self._take(packet)
        for events in self._events.values():
            self._pair(events)

    def _take(self, packet):
        sequence, flags = packet.trusted_packet_sequence_id, packet.sequence_flags or 0
        assert sequence
        if flags & CLEARS_STATE:
            self._states[sequence] = collections.defaultdict(dict)
        assert sequence in self._states or not flags & NEEDS_STATE
        state = self._states.get(sequence)
        for kind, entries in (packet.interned_data or {}).items():
            assert not any(entry.iid == 0 or entry.iid in state[kind] for entry in entries)
            state[kind].update((entry.iid, entry) for entry in entries)

        if packet.clock_snapshot:
            self.clocks = {clock.clock_id: clock.timestamp for clock in packet.clock_snapshot["clocks"]}
        elif packet.track_descriptor:
            self._take_descriptor(packet.track_descriptor)
        elif packet.track_event:
            assert 0 <= packet.timestamp < 2**63
            self._take_event(packet.timestamp, packet.track_event, state)
        elif packet.perf_sample:
            self._take_sample(sequence, packet.perf_sample, state)
        elif packet.android_log:
            shift = self.clocks[BOOTTIME] - self.clocks[REALTIME]
            self.lines += [(event.timestamp + shift, event.message) for event in packet.android_log["events"]]
            assert self.lines[-1][0] == packet.timestamp
        self.n_bundles += bool(packet["ftrace_events"])

    def _take_descriptor(self, track):
        assert track.uuid and (track.parent_uuid is None or track.parent_uuid in self.tracks)
        assert not track.thread or None not in (track.thread.pid, track.thread.tid)
        assert not track.process or track.process.pid is not None
        # A uuid may be described again, but as the same thing.
        assert self.tracks.setdefault(track.uuid, track).thread == track.thread

    def _take_event(self, time, event, state):
        track = self.tracks[event.track_uuid]
        assert (event.type == "TYPE_COUNTER") == (track.counter is not None)
        assert all(each.name_iid in state["debug_annotation_names"] for each in event["debug_annotations"])
        if event.type == "TYPE_COUNTER":
            (value,) = event["counter_value"] + event["double_counter_value"]
            self.values[track.name].append(value)
        else:
            name = state["event_names"][event.name_iid].name if event.name_iid else event.name
            self._events[event.track_uuid].append((time, event.type, name))

    def _pair(self, events):
        """Perfetto sorts by time, keeping the order of equals, and an end closes the latest slice."""
        begun = []
        for time, kind, name in sorted(events, key=lambda event: event[0]):
            if kind == "TYPE_SLICE_BEGIN":
                begun.append((name, time))
            elif kind == "TYPE_SLICE_END":
                name, start = begun.pop()
                self.slices.append((name, start, time - start))
            else:
                self.slices.append((name, time, 0))
        self.slices += [(name, start, None) for name, start in begun]

    def _take_sample(self, sequence, sample, state):
        functions = []
        for iid in state["callstacks"][sample.callstack_iid]["frame_ids"]:
            frame = state["frames"][iid]
            mapping = state["mappings"][frame.mapping_id]
            assert frame.rel_pc is not None and (
                not mapping.build_id or mapping.build_id in state["build_ids"]
            )
            assert all(part in state["mapping_paths"] for part in mapping["path_string_ids"])
            functions.append(
                state["function_names"][frame.function_name_id].str if frame.function_name_id else ""
            )
        core = sequence, sample.cpu or 0
        self.samples.append((sample.timebase_count - self._counts[core], functions))
        self._counts[core] = sample.timebase_count
