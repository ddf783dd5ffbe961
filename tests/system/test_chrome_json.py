"""Chrome's trace-event JSON, out and in, against readers that are not ours."""

import collections
import decimal
import json
import os
import subprocess

import pytest
from support import paths
from support.cli import Cli

BUSY = """
import time
for turn in range(4):
    print("turn", turn, flush=True)
    end = time.thread_time() + 0.05
    while time.thread_time() < end: bytearray(1 << 20)
    time.sleep(0.02)
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    Cli(folder).run("record", "-o", "a.plumb", "--sample-rate", "1000", "/usr/bin/python3", "-c", BUSY)
    return folder / "a.plumb"


def export(cli, capture, *span):
    cli.run("export", capture, "-o", "out.json", *span)
    text = (cli.folder / "out.json").read_text(encoding="utf-8")
    return json.loads(text, parse_float=decimal.Decimal, parse_constant=pytest.fail)["traceEvents"]


def count(info, kind):
    return sum(track["count"] for track in info["tracks"] if track["kind"] == kind)


def count_self(cli, capture):
    counts = collections.Counter()
    for row in cli.report(capture, "functions"):
        counts[row["function"]] += row["self"]
    return +counts


def read_leaves(events):
    """Returns how many samples each function was innermost in."""
    names, leaves = {}, collections.Counter()
    for event in (event for event in events if event["name"] == "ProfileChunk"):
        data = event["args"]["data"]
        for node in data["cpuProfile"]["nodes"]:
            assert "parent" not in node or (event["id"], node["parent"]) in names
            names[event["id"], node["id"]] = node["callFrame"]["functionName"]
        assert len(data["timeDeltas"]) == len(data["cpuProfile"]["samples"])
        leaves.update(names[event["id"], node] for node in data["cpuProfile"]["samples"])
    del leaves["(idle)"]
    return leaves


def assert_lanes_nest(events):
    lanes = collections.defaultdict(list)
    for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        ends = lanes[event["pid"], event["tid"]]
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        assert not ends or event["ts"] + event["dur"] <= ends[-1]
        ends.append(event["ts"] + event["dur"])


@pytest.mark.parametrize("name", ["recording", "format-1.plumb", "format-1-samples.plumb"])
def test_python_reads_the_right_totals(cli, recording, name):
    """It reads only what the format defines."""
    capture = recording if name == "recording" else paths.SOURCE / "tests/captures" / name
    events, info = export(cli, capture), cli.info(capture)
    lines = [event for event in events if event["cat"] == "log"]
    slices = [event for event in events if event["ph"] in "XIb" and event["cat"] not in ("log", "bookmark")]

    assert (len(slices), len(lines)) == (count(info, "slices"), count(info, "log"))
    assert read_leaves(events) == count_self(cli, capture)
    assert_lanes_nest(events)
    rows = cli.report(capture, "counters")
    for row in (row for row in rows if row["count"] > 0 and [r["id"] for r in rows].count(row["id"]) == 1):
        shown = [float(*e["args"].values()) for e in events if e["ph"] == "C" and e["name"] == row["id"]]
        assert (min(shown), max(shown)) == pytest.approx((row["min"], row["max"]), rel=1e-9), row["id"]


def test_nested_arguments_are_nested_again(cli, work):
    args = {"data": {"frames": [{"url": "a", "ids": [1, None, 2.0]}, {"url": "b"}], "n": 2}, "k": "v"}
    (work / "in.json").write_text(json.dumps([{"ph": "X", "ts": 1, "dur": 1, "name": "a", "args": args}]))
    assert [event["args"] for event in export(cli, "in.json") if event["ph"] == "X"] == [args]


@pytest.mark.parametrize("span", [[], ["--from", "0.0123", "--to", "0.2"]])
def test_a_recording_survives_export_and_import(cli, recording, span):
    cli.run("export", recording, "-o", "b.json.gz", *span)
    cli.run("import", "b.json.gz", "-o", "b.plumb")
    before, after = cli.counters(recording, *span), cli.counters("b.plumb")
    assert set(before) == set(after)
    for name, row in before.items():
        for key in ("unit", "min", "mean", "max", "total"):
            assert after[name][key] == pytest.approx(row[key], rel=1e-9), (name, key)

    def read_paths(*args):
        return sorted(json.dumps(row) for row in cli.report(args[0], "call-paths", *args[1:]))

    assert read_paths("b.plumb") == read_paths(recording, *span) != []
    if not span:
        before, after = cli.info(recording), cli.info("b.plumb")
        for key in ("duration_ns", "samples", "complete"):
            assert after[key] == before[key]
        assert [(t["id"], t["kind"], t["count"]) for t in after["tracks"]] == [
            (t["id"], t["kind"], t["count"]) for t in before["tracks"]
        ]


def test_devtools_reads_the_right_totals(cli, recording):
    engine = os.environ.get("PLB_TRACE_ENGINE")
    if engine is None:
        pytest.skip("PLB_TRACE_ENGINE does not name the folder of npm's @paulirish/trace_engine")
    for capture in [
        recording,
        paths.SOURCE / "tests/captures/format-1.plumb",
        *paths.SHARED.glob("traces/*.json"),
    ]:
        events = export(cli, capture)
        script = paths.SOURCE / "tests/system/support/devtools.mjs"
        result = subprocess.run(
            ["node", script, engine, cli.folder / "out.json"], capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        found = json.loads(result.stdout)
        phases = collections.Counter(event["ph"] for event in events if event["ph"] in "XI")

        found["self"].pop("(idle)", None)
        assert (found["samples"], found["self"]) == (cli.info(capture)["samples"], count_self(cli, capture))
        if capture.suffix == ".json":
            continue  # Of a browser's trace, it lists only the page's threads.
        assert found["events"] == phases
        assert found["duration_us"] == pytest.approx(float(sum(event.get("dur", 0) for event in events)))
