"""Derived counters in templates and on the command line."""

import json
import os

import pytest

TEMPLATE = {
    "counters": ["memory.share", "process.cpu_time"],
    "derived": [
        {"id": "memory.share", "expression": "100 * process.rss / memory.available", "title": "Share"},
        {"id": "faulted", "expression": "process.page_faults * 4096", "unit": "bytes"},
        {"id": "ipc", "expression": "cpu.instructions / process.cpu_time"},
        {"id": "far", "expression": "cpu.usage[9999]"},
    ],
}


@pytest.fixture
def frames(cli, work):
    (work / "frames.csv").write_text("time,busy ms,jobs\n0,8,4\n1,6,0\n2,30,3\n4,90,1\n")
    cli.run("import", "frames.csv")
    return work / "frames.plumb"


def test_recording_takes_the_inputs_and_keeps_the_definitions(cli, work):
    (work / "mine.json").write_text(json.dumps(TEMPLATE))
    assert cli.run("record", "-t", "mine.json", "-o", "a.plumb", "sleep", "0.3")
    os.remove(work / "mine.json")

    rows = cli.counters("a.plumb")
    assert list(rows)[:2] == ["memory.share", "process.cpu_time"]
    assert rows["faulted"]["total"] == pytest.approx(rows["process.page_faults"]["total"] * 4096)
    assert rows["faulted"]["total"] > 0
    share = 100 * rows["process.rss"]["mean"] / rows["memory.available"]["mean"]
    assert rows["memory.share"]["mean"] == pytest.approx(share)
    assert (rows["memory.share"]["unit"], rows["memory.share"]["total"]) == ("%", None)
    assert not {"ipc", "far"} & set(rows)

    info = cli.info("a.plumb")
    track = next(track for track in info["tracks"] if track["id"] == "memory.share")
    assert (track["title"], track["expression"]) == ("Share", TEMPLATE["derived"][0]["expression"])
    missing = [warning for warning in info["warnings"] if warning["code"] == "derived-input-missing"]
    assert [warning["message"].split("“")[2].split("”")[0] for warning in missing] == [
        "cpu.instructions",
        "cpu.usage[9999]",
    ]
    assert all(warning["fix"] for warning in missing)


def test_live_output_has_derived_counters(cli):
    options = ["-C", "process.threads", "--derive", "hundreds=process.threads * 100", "--live"]
    lines = cli.run("record", *options, "-o", "a.plumb", "sleep", "0.6").stdout.splitlines()
    assert {line.split()[3] for line in lines if line.split()[2] == "hundreds"} == {"100"}


def test_a_bad_template_names_the_file_the_counter_and_the_position(cli, work):
    (work / "bad.json").write_text('{"derived": [{"id": "x", "expression": "cpu.usage * (2 +"}]}')
    said = cli.run("record", "-t", "bad.json", "-o", "a.plumb", "true", status=2).stderr
    assert "bad.json: In the derived counter “x” = cpu.usage * (2 +: Position 17" in said
    assert os.listdir(work) == ["bad.json"]


def test_derive_leaves_the_file_alone_and_a_zero_divisor_is_a_gap(cli, frames):
    before = frames.read_bytes()
    derive = ["--derive", "twice=each * 2", "--derive", 'each[ms] = "busy ms" / jobs']
    each = cli.counters(frames, *derive, "--to", "4")["each"]
    assert (each["unit"], each["min"], each["max"]) == ("ms", 2, 10)
    assert each["mean"] == pytest.approx((8 + 6 + 2 * 30) / (4 + 0 + 2 * 3))
    assert cli.counters(frames, *derive, "--from", "1", "--to", "2")["twice"]["mean"] is None

    lines = cli.run("export", frames, "--format", "csv", *derive, "--to", "3").stdout.splitlines()
    assert [line.split(",")[3:] for line in lines[:4]] == [
        ["twice", "each"],
        ["4", "2"],
        ["NaN"] * 2,
        ["20", "10"],
    ]
    assert frames.read_bytes() == before


def test_a_spike_in_the_last_row_reaches_a_derived_counter(cli, frames):
    row = cli.counters(frames, "--derive", "x='busy ms' * 2")["x"]
    assert (row["count"], row["max"]) == (4, 180)


@pytest.mark.parametrize(
    "definition, says",
    [
        ("jobs * 2", "ID=EXPRESSION"),
        ("=jobs", "needs an id"),
        ("jobs=jobs * 2", "depend on itself"),
        ("jobs='busy ms'", "Choose another id"),
        ("x=1 + busy", 'Position 5: This capture has no counter “busy”. Did you mean "busy ms"?'),
        ("x=busy ms", "Position 6: An operator is missing"),
    ],
)
def test_a_bad_definition_is_bad_usage(cli, frames, definition, says):
    result = cli.run("report", frames, "--derive", definition, status=2)
    assert says in result.stderr
    assert result.stdout == ""


def test_a_template_names_what_the_capture_lacks(cli, work, frames):
    derived = [{"id": "more", "expression": "jobs + 1"}, {"id": "ipc", "expression": "jobs / cycles"}]
    (work / "mine.json").write_text(json.dumps({"counters": ["jobs", "gpu.*"], "derived": derived}))
    for command in (["report", frames, "--format", "csv"], ["export", frames, "--format", "csv"]):
        result = cli.run(*command, "-t", "mine.json")
        assert (
            result.stderr == "The capture lacks these counters of the template “mine”: gpu.*, cycles, ipc\n"
        )
        assert "more" in result.stdout and "ipc" not in result.stdout

    plain = cli.run("export", frames, "--format", "svg").stdout
    assert cli.run("export", frames, "--format", "svg", "-t", "mine.json").stdout != plain


def test_a_derived_counter_cannot_take_a_devices_id(cli):
    derive = ["--derive", "process.threads=process.rss * 2", "--derive", "more=process.threads + 1"]
    cli.run("record", "-C", "process.threads", *derive, "-o", "a.plumb", "sleep", "0.2")
    warning = cli.warnings("a.plumb")["derived-id-taken"]
    assert "“process.threads”" in warning["message"] and warning["fix"]
    rows = cli.counters("a.plumb")
    assert (rows["process.threads"]["max"], rows["more"]["max"]) == (1, 2)


def test_one_inputs_gap_invents_no_value(cli):
    def derive(rows, expression):
        (cli.folder / "gaps.csv").write_text("time,a,b\n" + rows)
        cli.run("import", "gaps.csv", "-o", "gaps.plumb", "--force")
        row = cli.counters("gaps.plumb", "--derive", f"x={expression}")["x"]
        return row["min"], row["mean"], row["max"]

    assert derive("0,1,NaN\n1,NaN,\n2,,10\n3,,NaN\n4,,\n", "a+b") == (None, None, None)
    assert derive("0,10,10\n1,NaN,1000\n2,10,10\n3,,\n", "a-b") == (0, 0, 0)
