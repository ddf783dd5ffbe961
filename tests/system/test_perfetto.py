"""Perfetto traces, in and out."""

import collections
import json
import re
import subprocess

import pytest

from support import paths, perfetto

TRACES = paths.SHARED / "traces"
ROUND_TRIP = paths.BUILD / "tests/test-exchange-perfetto-round-trip"


def shared_trace(name):
    if not (TRACES / name).exists():
        pytest.skip(f"{TRACES / name} is absent")
    return TRACES / name


def count_kinds(info):
    counts = collections.Counter()
    for track in info["tracks"]:
        counts["switches" if track["id"].startswith("sched.") else track["kind"]] += track["count"]
    return counts


def test_every_track_event_of_a_chrome_trace_is_accounted_for(cli):
    cli.run("import", shared_trace("chrome-track-events.pftrace.gz"), "-o", "chrome.plumb")
    info = cli.info("chrome.plumb")
    lines = (re.fullmatch(r"Left out: (.*) \((\d+)\)", line) for line in info["capture_log"])
    skipped = {line[1]: int(line[2]) for line in lines if line}
    counts = {track["id"]: track["count"] for track in info["tracks"]}

    # The events without a type, by their phase, as protoc counts them. Together they are the stated 4,102.
    begins, ends, instants = 496 + 374, 428 + 377, 496 + 332 + 75  # b, S; e, F; n, T, R
    contexts, objects, values, metadata = 2 * 668, 24, 18, 146
    assert begins + ends + instants + contexts + objects + values + metadata == 4102

    # Each beginning and each instant is a slice, which gives Perfetto's own count.
    assert count_kinds(info)["slices"] == 142164 + 3969 + begins + instants == 147906
    assert sum(count for id, count in counts.items() if id.startswith("process.counter.")) == values
    assert (skipped["context events"], skipped["object events"]) == (contexts, objects)
    assert skipped["metadata events"] == metadata - 98  # the others name threads and processes

    # Each end closes a slice, or is left out.
    cli.run("export", "chrome.plumb", "-o", "chrome.pftrace")
    events = collections.Counter(perfetto.list_event_types(cli.folder / "chrome.pftrace"))
    n_open = events["TYPE_SLICE_BEGIN"] - events["TYPE_SLICE_END"]
    assert 142164 + begins - n_open + skipped["ends of slices that began before the trace"] == 142091 + ends

    # One event is dated 37 s before tracing began.
    assert info["complete"] and 3e9 < info["duration_ns"] < 3.1e9
    assert counts["log.messages"] == 43


def test_a_recording_is_read_by_protoc_and_comes_back_whole(cli, work):
    command = ["sh", "-c", f"echo 'a \"line\"'; {paths.PROGRAMS / 'split'} --seconds 0.2 --threads 2"]
    cli.run("record", "--sample-rate", "1000", "-o", "own.plumb", "--", *command)
    cli.run("export", "own.plumb", "--format", "perfetto", "-o", "own.pftrace")
    trace = perfetto.Trace(work / "own.pftrace")

    counters = {track.name: track.counter for track in trace.tracks.values() if track.counter is not None}
    ours = cli.counters("own.plumb")
    for id, unit in ("process.cpu_time", "UNIT_TIME_NS"), ("process.page_faults", "UNIT_COUNT"):
        (name,) = (name for name in counters if name.endswith(f"({id})"))
        assert (counters[name].unit, counters[name].is_incremental) == (unit, "true")
        assert sum(trace.values[name]) == pytest.approx(ours[id]["total"], rel=0.01)
    (name,) = (name for name in counters if name.endswith("(process.rss)"))
    assert (counters[name].unit, max(trace.values[name])) == ("UNIT_SIZE_BYTES", ours["process.rss"]["max"])

    # Two images may each have a function of one name.
    rows = cli.report("own.plumb", "functions")
    functions = {row["function"]: row for row in rows}
    assert len(trace.samples) == sum(row["self"] for row in rows) > 50
    assert (
        sum(weight for weight, stack in trace.samples if "work" in stack) == functions["work"]["total_weight"]
    )
    assert 'a "line"' in [text for _, text in trace.lines]
    assert "split" in [track.thread.thread_name for track in trace.tracks.values() if track.thread]
    assert len(trace.clocks) == 4

    subprocess.run([ROUND_TRIP, work / "own.plumb"], check=True, stdout=subprocess.DEVNULL)
    assert cli.report("own.pftrace", "functions") == rows


def test_overlapping_slices_keep_their_lengths_in_perfetto(cli, work):
    spans = [(f"job {i}", i * 7 % 50, 1 + i * 11 % 40) for i in range(60)]
    events = [
        {"ph": phase, "name": name, "cat": "c", "id": i, "pid": 1, "tid": 1, "ts": 1000 + time}
        for i, (name, start, length) in enumerate(spans)
        for phase, time in (("b", start), ("e", start + length))
    ]
    events += [
        {"ph": "X", "name": name, "pid": 1, "tid": 2, "ts": 1000 + start, "dur": length}
        for name, start, length in spans
    ]
    (work / "jobs.json").write_text(json.dumps(events))
    cli.run("export", "jobs.json", "-o", "jobs.pftrace")

    expected = [(name, (1000 + start) * 1000, length * 1000) for name, start, length in spans]
    assert sorted(perfetto.Trace(work / "jobs.pftrace").slices) == sorted(2 * expected)


def test_a_made_up_system_trace_keeps_every_event_in_and_out(cli, work):
    written = json.loads(subprocess.check_output([paths.MAKE_TRACE, "0.5", work / "made.pftrace"]))
    cli.run("import", "made.pftrace", "-o", "made.plumb")
    info = cli.info("made.plumb")

    assert info["warnings"] == []
    assert (count_kinds(info)["slices"], count_kinds(info)["counter"]) == (
        written["slices"],
        written["points"],
    )
    assert sum(t["count"] for t in info["tracks"] if t["id"].startswith("sched.cores")) == written["switches"]
    subprocess.run([ROUND_TRIP, work / "made.plumb"], check=True, stdout=subprocess.DEVNULL)
