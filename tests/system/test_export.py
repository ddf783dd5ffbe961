"""export to stack formats and to a capture, and record straight to another format."""

import collections
import contextlib
import gzip
import os
import pathlib
import re
import shutil
import signal
import subprocess

import pytest
from support import paths
from support.cli import Cli, wait_until
from support.stacks import own_samples

CAPTURE = "split.plumb"
EXAMPLE = paths.SOURCE / "tests/captures/format-1.plumb"
SPLIT = [paths.PROGRAMS / "split", "--depth", "3", "--threads", "2", "--seconds", "0.3"]
SPAN = ["--from", "0.0501234", "--to", "0.2009876"]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("export"))
    options = ["-t", "default", "-t", "cpu", "--derive", "x=process.page_faults/process.cpu_time"]
    cli.run("record", *options, "-o", CAPTURE, "--", *SPLIT)
    return cli


def read_folded(text):
    stacks = collections.Counter()
    for line in text.splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[stack] += int(count)
    return stacks


def count_functions(stacks):
    """Returns each function's own and total samples, by a plain loop."""
    counts = collections.defaultdict(lambda: [0, 0])
    for stack, count in stacks:
        counts[stack[-1]][0] += count
        for name in set(stack):
            counts[name][1] += count
    return counts


def report_functions(cli, capture, *options, columns=("self", "total")):
    rows = cli.report(capture, "functions", *options)
    return {row["function"]: [row[column] for column in columns] for row in rows}


def test_folded_stacks_are_the_call_paths_and_come_back(recorded):
    recorded.run("export", CAPTURE, "-o", "a.folded.gz")
    stacks = read_folded(gzip.decompress((recorded.folder / "a.folded.gz").read_bytes()).decode())
    assert stacks == own_samples(recorded, CAPTURE)
    assert own_samples(recorded, "a.folded.gz") == stacks

    options = [*SPAN, "--thread", recorded.report(CAPTURE, "threads")[0]["tid"]]
    part = read_folded(recorded.run("export", CAPTURE, "--format", "folded", *options).stdout)
    assert 0 < part.total() == sum(row["self"] for row in recorded.report(CAPTURE, "functions", *options))
    assert part.total() < stacks.total()


def test_a_java_servers_stacks_import_with_their_counts(cli):
    file = paths.SHARED / "traces/vertx.folded"
    if not file.exists():
        pytest.skip(f"{file} is not there")
    cli.run("import", file)
    # One frame has a space for its name.
    stacks = read_folded(file.read_text().replace(";  ", ";[unknown] "))
    assert cli.info("vertx.plumb")["samples"] == stacks.total() == 285

    expected = count_functions((stack.split(";"), count) for stack, count in stacks.items())
    marks = {"[kernel]": "_[k]", "[jit]": "_[j]", "[imported]": ""}
    rows = cli.report("vertx.plumb", "functions")
    assert {row["function"] + marks[row["image"]]: [row["self"], row["total"]] for row in rows} == expected
    assert read_folded(cli.run("export", "vertx.plumb", "--format", "folded").stdout) == stacks


def decode_pprof(path):
    """Has protoc read the profile. Returns dictionaries, each field a list."""
    proto = paths.SOURCE / "src/exchange/stacks/pprof.proto"
    command = ["protoc", "--decode=pprof.Profile", f"--proto_path={proto.parent}", proto]
    text = subprocess.run(command, input=gzip.decompress(path.read_bytes()), capture_output=True, check=True)
    open_messages = [collections.defaultdict(list)]
    for line in map(str.strip, text.stdout.decode().splitlines()):
        if line == "}":
            open_messages.pop()
        elif field := re.fullmatch(r"(\w+): (.*)", line):
            value = int(field[2]) if field[2].isdigit() else field[2].strip('"')
            open_messages[-1][field[1]].append(value)
        else:
            open_messages[-1][line.split()[0]].append(message := collections.defaultdict(list))
            open_messages.append(message)
    return open_messages[0]


def test_protoc_reads_the_totals_of_a_pprof_file(recorded):
    recorded.run("export", CAPTURE, "-o", "a.pb.gz", *SPAN)
    profile = decode_pprof(recorded.folder / "a.pb.gz")

    def text(message, field):
        return profile["string_table"][sum(message[field])]

    functions = {function["id"][0]: function for function in profile["function"]}
    lines = {location["id"][0]: location["line"] for location in profile["location"]}

    def stack(sample):
        inner_first = (line for location in sample["location_id"] for line in lines[location])
        return [text(functions[line["function_id"][0]], "name") for line in inner_first][::-1]

    assert [(text(kind, "type"), text(kind, "unit")) for kind in profile["sample_type"]] in (
        [("samples", "count"), ("cpu", "nanoseconds")],
        [("samples", "count"), ("cycles", "count")],
    )
    for index, columns in enumerate([("self", "total"), ("self_weight", "total_weight")]):
        counts = count_functions((stack(sample), sample["value"][index]) for sample in profile["sample"])
        assert counts == report_functions(recorded, CAPTURE, *SPAN, columns=columns)
    assert profile["duration_nanos"] == [150864200]
    assert abs(profile["time_nanos"][0] / 1e9 - (recorded.folder / CAPTURE).stat().st_mtime) < 600

    images = {image["path"]: image["build_id"] for image in recorded.json("symbols", CAPTURE)}
    mappings = {text(mapping, "filename"): text(mapping, "build_id") for mapping in profile["mapping"]}
    assert mappings[str(SPLIT[0])] == images[str(SPLIT[0])] != ""
    sixty = next(id for id, function in functions.items() if text(function, "name") == "sixty")
    assert text(functions[sixty], "filename").endswith("split.c")
    assert all(line["line"] for each in lines.values() for line in each if line["function_id"] == [sixty])

    by_thread = collections.Counter()
    for sample in profile["sample"]:
        labels = {text(label, "key"): label for label in sample["label"]}
        assert text(labels["process"], "str") == "split" and text(labels["thread"], "str")
        by_thread[labels["tid"]["num"][0]] += sample["value"][0]
    tid, count = by_thread.most_common(1)[0]
    assert count == sum(
        own for own, _ in report_functions(recorded, CAPTURE, *SPAN, "--thread", tid).values()
    )


@pytest.mark.skipif(not shutil.which("go"), reason="go is not installed")
def test_go_tool_pprof_gives_the_same_functions(recorded):
    recorded.run("export", CAPTURE, "-o", "all.pprof")
    options = ["-top", "-sample_index=samples", "-nodefraction=0", "-nodecount=10000", "all.pprof"]
    said = subprocess.run(
        ["go", "tool", "pprof", *options], cwd=recorded.folder, capture_output=True, text=True, check=True
    ).stdout
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.+?)(?: \((?:partial-)?inline\))?$", said, re.M)
    assert {name: [int(own), int(total)] for own, total, name in rows} == report_functions(recorded, CAPTURE)
    assert f" of {recorded.info(CAPTURE)['samples']} total" in said


def test_a_saved_range_reports_what_the_range_does(recorded):
    recorded.run("export", CAPTURE, "-o", "part.plumb", *SPAN)
    for view in ("functions", "lines", "slices", "threads"):
        assert recorded.report("part.plumb", view) == recorded.report(CAPTURE, view, *SPAN), view
    expected, counters = recorded.counters(CAPTURE, *SPAN), recorded.counters("part.plumb")
    assert "x" in counters and list(counters) == list(expected)
    for name, row in expected.items():
        assert abs(counters[name].pop("count") - row.pop("count")) <= 1
        assert counters[name] == pytest.approx(row, rel=1e-9), name

    whole, part = recorded.info(CAPTURE), recorded.info("part.plumb")
    assert (part["complete"], part["duration_ns"]) == (True, 150864200)
    assert (part["device"], part["target"]["command"]) == (whole["device"], whole["target"]["command"])
    assert (recorded.folder / "part.plumb").stat().st_size < (recorded.folder / CAPTURE).stat().st_size


def test_a_capture_is_replaced_only_when_asked(cli, work):
    shutil.copy(EXAMPLE, work / "a.plumb")
    cli.run("export", "a.plumb", "-o", "b.plumb", "--to", "0.2")
    assert "--force" in cli.run("export", "a.plumb", "-o", "b.plumb", status=1).stderr
    assert "being exported" in cli.run("export", "a.plumb", "-o", "a.plumb", "--force", status=1).stderr
    limit = ["prlimit", "--fsize=500"]
    assert (
        "b.plumb" in cli.run("export", "a.plumb", "-o", "b.plumb", "--force", wrapper=limit, status=1).stderr
    )
    assert cli.info("b.plumb")["duration_ns"] == 200_000_000

    cli.run("export", "a.plumb", "-o", "b.plumb.gz", "--to", "0.1")
    (work / "b.plumb").write_bytes(gzip.decompress((work / "b.plumb.gz").read_bytes()))
    assert cli.info("b.plumb")["duration_ns"] == 100_000_000
    assert sorted(os.listdir(work)) == ["a.plumb", "b.plumb", "b.plumb.gz"]


def test_a_format_with_nothing_to_hold_says_so(cli, work):
    (work / "a.csv").write_text("time,a\n0,1\n1,2\n")
    (work / "a.folded").write_text("main;f 1\n")
    for args, says in [
        (["a.csv", "-o", "out.folded"], "no stack samples to export. That format holds nothing else"),
        (["a.folded", "-o", "out.csv"], "no counters"),
        ([EXAMPLE, "-o", "out.pb.gz", "--from", "0.49"], "in this range. Widen it."),
        ([EXAMPLE, "--format", "folded", "--from", "0.49"], "in this range. Widen it."),
        ([EXAMPLE, "-o", "out.folded", "--thread", "nobody"], "The busiest that do"),
    ]:
        result = cli.run("export", *args, status=1)
        assert says in result.stderr and result.stdout == ""
    assert not list(work.glob("out*")) and not list(work.glob(".plumbline*"))


def test_folded_stacks_are_drawn_as_a_flame_graph(cli, work):
    (work / "a.folded").write_text("main;shade 1\n")
    assert "shade" in cli.run("export", "a.folded", "--format", "svg").stdout


def test_record_exports_in_one_step(cli, work):
    (work / "a.plumb").write_text("another")
    said = cli.run("record", "-t", "cpu", "-o", "a.folded", "--", *SPLIT).stderr
    assert said.endswith(f" to {work}/a.folded\n")
    assert ";sixty " in (work / "a.folded").read_text()
    cli.run("record", "-C", "process.rss", "-o", "a.pftrace", "sleep", "0.1")
    assert cli.counters("a.pftrace")["process.rss"]["max"] > 0
    assert sorted(path.name for path in work.glob("a*")) == ["a.folded", "a.pftrace", "a.plumb"]
    assert (work / "a.plumb").read_text() == "another"


def test_record_checks_the_export_before_it_runs_anything(cli, work):
    (work / "old.csv").write_text("old")
    for path, status, says in [
        ("old.csv", 1, "--force"),
        ("no/a.json", 1, "folder"),
        ("a.pb.gz", 2, "-t cpu"),
    ]:
        assert says in cli.run("record", "-C", "cpu.usage", "-o", path, "touch", "ran", status=status).stderr
    assert os.listdir(work) == ["old.csv"]
    cli.run("record", "-C", "memory.available", "-o", "old.csv", "--force", "sleep", "0.05")
    assert (work / "old.csv").read_text().startswith("time,memory.available\n")


def test_record_keeps_the_capture_when_the_export_fails(cli, work):
    said = cli.run("record", "-C", "memory.available", "-o", "a.csv", "mkdir", "a.csv", status=1).stderr
    assert "was not exported" in said and said.endswith(f" to {work}/a.plumb\n")
    assert cli.info("a.plumb")["complete"] and "To try again" in said

    no_samples = ["-C", "cpu.samples", "--sample-rate", "1", "-o", "b.folded", "true"]
    said = cli.run("record", *no_samples, status=1).stderr
    assert "was not exported" in said and "To try again" not in said


def test_ctrl_c_stops_the_recording_and_still_exports(cli, work):
    with cli.start("record", "-C", "memory.available", "-o", "a.json", "sleep", "60") as process:
        wait_until(lambda: "Recording to" in process.stderr.readline(), "the recording")
        wait_until(lambda: cli.counters("a.plumb").get("memory.available", {}).get("count"), "a point")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert "memory.available" in (work / "a.json").read_text() and not (work / "a.plumb").exists()


def test_ctrl_c_during_records_export_keeps_the_capture(cli, work):
    # The export goes to a pipe that is full, so it cannot end first.
    os.mkfifo(work / "a.json")
    with open(os.open(work / "a.json", os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as pipe:
        while pipe.write(bytes(4096)):
            pass
        with cli.start("record", "-C", "memory.available", "-o", "a.json", "sleep", "0.05") as process:

            def is_exporting():
                with contextlib.suppress(FileNotFoundError):
                    files = pathlib.Path(f"/proc/{process.pid}/fd").iterdir()
                    return any(file.readlink().name == "a.json" for file in files)

            try:
                wait_until(is_exporting, "the export to begin")
                process.send_signal(signal.SIGINT)
                assert process.wait(30) == 1
            finally:
                process.kill()
            said = process.stderr.read()
    assert "The export was stopped." in said and said.endswith(f" to {work}/a.plumb\n")
    assert cli.info("a.plumb")["complete"]


def test_ctrl_c_leaves_no_partial_export(cli, work):
    subprocess.run([paths.MAKE_CAPTURE, "--points", "1000000", work / "long.plumb"], check=True)
    (work / "a.json.gz").write_text("old")
    with cli.start("export", "long.plumb", "-o", "a.json.gz") as process:
        wait_until(lambda: list(work.glob(".plumbline-*")), "the export to begin")
        process.send_signal(signal.SIGINT)
        assert "No file was written" in process.stderr.read() and process.wait(60) == 1
    assert sorted(os.listdir(work)) == ["a.json.gz", "long.plumb"]
    assert (work / "a.json.gz").read_text() == "old"
