"""Speaks the agent's pipe protocol directly. It shares no code with src/format, and so checks it."""

import collections
import os
import socket
import struct
import subprocess
import types

from support import paths

NATIVE = paths.AGENTS / f"plumbline-agent-{os.uname().machine}"
SANITIZED = paths.AGENTS / "plumbline-agent-checked"

FILE_HEADER_SIZE = 16
HEADER = struct.Struct("<4sHBBIIIIqqII")
RECORDS, COUNTERS, SAMPLES, LOGS, END, COPIES, SYMBOLS = 1, 2, 4, 5, 6, 10, 12
NO_STACKS, FP, DWARF = 1, 2, 3
CUT_OFF, NOT_UNWOUND, LINK = 2**64 - 1, 2**64 - 2, 2**64 - 3
READ_IMAGE = 4
SYSTEM, PROGRAM, PROCESS, PACKAGE = range(4)
DONE, STOPPED, DURATION, TARGET_EXITED, CUT_SHORT = range(5)

KINDS = {
    "start": (1, "time_ns agent_version arch kernel n_cores agent_pid uid"),
    "end": (2, "time_ns reason"),
    "track": (3, "id parent owner kind name has_instance instance label title description group unit period"),
    "owner": (4, "id parent pid tid name start_ns end_ns"),
    "mapping": (5, "owner start_ns end_ns address length file_offset path build_id"),
    "clocks": (6, "monotonic_ns realtime_ns boottime_ns raw_ns"),
    "warning": (7, "code message fix"),
    "loss": (8, "start_ns end_ns track points slices samples lines"),
    "exit": (9, "time_ns has_status status signal by_agent"),
    "note": (10, "key value"),
    "scaling": (14, "track counted_permille"),
    "failure": (32, "code message fix"),
    "offer": (
        33,
        "name title description group unit kind needs_target available reason follows_target"
        " is_foreign product family facts",
    ),
    "process": (34, "pid uid name command is_own"),
    "file": (35, "name is_folder is_executable"),
    "contents": (36, "error size age_ns process_age_ns boot_id"),
    "request": (
        48,
        "action stream counters rate_hz duration_ns target command environment folder pid package uid logcat"
        " silence_ns sample_rate_hz call_stacks image build_id",
    ),
    "stop": (49, ""),
    "heartbeat": (50, ""),
}
NAMES = {number: name for name, (number, _) in KINDS.items()}

Chunk = collections.namedtuple("Chunk", "type flags stream sequence start_ns end_ns payload")
Sample = collections.namedtuple("Sample", "time_ns owner core event weight stack")


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(kind, **values):
    """Returns a chunk that holds one record."""
    number, fields = KINDS[kind]
    payload = varint(number)
    for name, value in values.items():
        tag = (fields.split().index(name) + 1) * 2
        if isinstance(value, int):
            payload += varint(tag) + varint(value * 2 if value >= 0 else -value * 2 - 1)
        elif text := b"".join(
            os.fsencode(word) + b"\0" for word in (value if isinstance(value, list) else [value])
        ):
            payload += varint(tag + 1) + varint(len(text)) + text
    payload += b"\0"
    size = len(payload)
    header = HEADER.pack(b"\xf5PLC", RECORDS, 1, 0, 0, 0, size, size, 0, 0, crc32c(payload), 0)[:-4]
    return header + struct.pack("<I", crc32c(header)) + payload


class Cursor:
    def __init__(self, data):
        self.data, self.at = data, 0

    def __bool__(self):
        return self.at < len(self.data)

    def varint(self):
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    def signed(self):
        value = self.varint()
        return value >> 1 ^ -(value & 1)

    def take(self, size):
        start, self.at = self.at, self.at + size
        end = self.at
        return self.data[start:end]

    def block(self):
        return Cursor(self.take(self.varint()))


class Stream:
    """What an agent has said so far. A point is (time, value), with None for a gap."""

    def __init__(self):
        self.chunks = []
        self.records = collections.defaultdict(list)
        self.samples = []
        self._points = collections.defaultdict(list)

    def read_chunk(self, file):
        header = file.read(HEADER.size)
        assert header, "the stream stopped before its end chunk"
        _, kind, flags, _, stream, sequence, size, _, start_ns, end_ns, _, _ = HEADER.unpack(header)
        chunk = Chunk(kind, flags, stream, sequence, start_ns, end_ns, file.read(size))
        assert sequence == len(self.chunks)
        self.chunks.append(chunk)
        if kind in (RECORDS, END):
            self._read_records(Cursor(chunk.payload))
        elif kind == COUNTERS:
            self._read_points(Cursor(chunk.payload))
        elif kind in (SAMPLES, COPIES):
            self._read_samples(Cursor(chunk.payload) if kind == SAMPLES else Cursor(chunk.payload).block())

    def read_all(self, file):
        file.read(FILE_HEADER_SIZE)
        while not self.records["end"]:
            self.read_chunk(file)
        return self

    def _read_records(self, cursor):
        while cursor:
            name = NAMES[cursor.varint()]
            fields = KINDS[name][1].split()
            values = dict.fromkeys(fields, 0)
            while tag := cursor.varint():
                value = os.fsdecode(cursor.block().data[:-1]) if tag & 1 else cursor.signed()
                values[fields[tag // 2 - 1]] = value
            self.records[name].append(types.SimpleNamespace(**values, chunk=len(self.chunks) - 1))

    def _read_points(self, cursor):
        while cursor:
            track, flags = cursor.varint(), cursor.varint()
            if not flags & 4:
                cursor.varint()
                if flags & 2:
                    cursor.signed()
                column = cursor.block()
                times, step = [column.signed()], 0
                while column:
                    step += column.signed()
                    times.append(times[-1] + step)
            gaps, values = cursor.block(), cursor.block()
            gap_at, value = gaps.varint() if gaps else None, 0
            for number, time in enumerate(times, 1):
                if number == gap_at:
                    gap_at = number + gaps.varint() if gaps else None
                    self._points[track].append((time, None))
                    continue
                value = struct.unpack("<d", values.take(8))[0] if flags & 1 else value + values.signed()
                self._points[track].append((time, value))

    def _read_samples(self, cursor):
        count, names, stacks, time = cursor.varint(), [], [], 0
        table = cursor.block()
        while table:
            names.append(table.block().data[:-1].decode())
        table = cursor.block()
        while table:
            entry, frames = table.block(), [0]
            while entry:
                frames.append((frames[-1] + entry.signed()) % 2**64)
            stacks.append(frames[1:])
        _, times, owners, cores, events, weights, indices = (cursor.block() for _ in range(7))
        for _ in range(count):
            time += times.signed()
            row = owners.varint(), cores.signed(), names[events.varint()], weights.varint()
            self.samples.append(Sample(time, *row, stacks[indices.varint()]))

    def tracks(self, name):
        return list({track.id: track for track in self.records["track"] if track.name == name}.values())

    def points(self, name, index=0):
        """Of one of a counter's tracks; the first is its total, if it has one."""
        tracks = self.tracks(name)
        return self._points[tracks[index].id] if tracks else []

    def values(self, name, index=0):
        return [value for _, value in self.points(name, index) if value is not None]

    def total(self, name, index=0):
        return sum(self.values(name, index))

    def warnings(self):
        return {warning.code: warning for warning in self.records["warning"]}


class Agent(Stream):
    """A running agent whose stdin and stdout are one socket, as under adb. Use as a context manager."""

    def __init__(self, program=SANITIZED, wrapper=(), env=None, **request):
        super().__init__()
        self.socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [*wrapper, program, "--pipe"],
                stdin=theirs,
                stdout=theirs,
                stderr=subprocess.PIPE,
                env={**os.environ, **(env or {})},
            )
        self.socket.settimeout(60)
        self._file = self.socket.makefile("rb")
        self.send("request", **{"rate_hz": 100, **request})

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.hang_up()
        try:
            complaint = self.process.communicate(timeout=60)[1]
        finally:
            self.process.kill()
        assert not complaint, complaint.decode()

    def send(self, kind, **values):
        self.socket.sendall(message(kind, **values))

    def hang_up(self):
        self._file.close()
        self.socket.close()

    def read_until(self, condition):
        while not condition():
            assert not self.records["end"], (self.records["failure"], self.records["end"])
            if not self.chunks:
                self._file.read(FILE_HEADER_SIZE)
            self.read_chunk(self._file)
        return self

    def started(self):
        return self.read_until(lambda: self.records["start"])

    def finish(self):
        """Reads to the end, and returns its reason."""
        return self.read_until(lambda: self.records["end"]).records["end"][0].reason


def run(**options):
    with Agent(**options) as agent:
        agent.finish()
    return agent


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] not in "ZX"
    except OSError:
        return False
