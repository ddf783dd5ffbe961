"""The source and disassembly views of plumbline-cli, on one real recording."""

import csv
import io
import os
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest
from support import lines
from support.cli import Cli


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    cli = Cli(folder)
    cli.env["XDG_CACHE_HOME"] = str(folder / "cache")
    program = lines.build(folder / "built")
    cli.run("record", "--sample-rate", 2000, "-o", "run.plumb", "--", program, 1)
    return SimpleNamespace(cli=cli, folder=folder, program=program, source=program.parent / "src/lines.c")


def report(run, view, function, *args):
    return run.cli.report("run.plumb", view, "--function", function, *args)


def attempt(run, view, *args, **options):
    return run.cli.run("report", "run.plumb", "--view", view, "--function", "grind", *args, **options)


def by_line(rows):
    return {row["line"]: row for row in rows}


def test_lines_have_their_text_and_their_known_shares(run):
    rows = by_line(report(run, "source", "grind"))
    assert all(row["source"] == lines.TEXT[line - 1] for line, row in rows.items())
    assert rows[lines.line_of("heavy")]["self_percent"] == pytest.approx(75, abs=8)
    assert rows[lines.line_of("light")]["self_percent"] == pytest.approx(25, abs=8)
    assert by_line(report(run, "source", "mix"))[lines.line_of("inside")]["self"] == pytest.approx(
        rows[lines.line_of("heavy")]["self"], abs=10
    )


def test_two_recursive_calls_on_one_line_count_a_sample_once(run):
    (function,) = [f for f in run.cli.report("run.plumb", "functions") if f["function"] == "fork_twice"]
    both = lines.line_of("both")
    total = by_line(report(run, "source", "fork_twice"))[both]["total"]
    calls = [row["total"] for row in report(run, "disassembly", "fork_twice") if row["line"] == both]
    assert 0.95 * function["total"] < total <= function["total"]
    assert sum(calls) > 1.5 * total


def test_instructions_agree_with_binutils_and_with_the_lines(run):
    rows = report(run, "disassembly", "grind")
    listing = subprocess.check_output(["objdump", "--disassemble=grind", "-w", run.program], text=True)
    addresses = ["0x" + line.split(":")[0].strip() for line in listing.splitlines() if ":\t" in line]
    assert [row["address"] for row in rows] == addresses

    places = subprocess.check_output(["addr2line", "-aie", run.program, *addresses], text=True).split("\n0x")
    assert [row["line"] for row in rows] == [int(p.split(":")[-1].split()[0]) for p in places]
    for line in report(run, "source", "grind"):
        assert line["self"] == sum(row["self"] for row in rows if row["line"] == line["line"])

    inlined = report(run, "disassembly", "mix")
    assert {row["host"] for row in inlined} == {"grind"}
    assert [row["address"] for row in inlined] == [row["address"] for row in rows if row["inlined"] == "mix"]


def test_the_range_and_the_thread_are_followed(run):
    def samples(*args):
        return sum(row["self"] for row in report(run, "disassembly", "grind", *args))

    assert 0 < samples("--to", 0.5) == samples() - samples("--from", 0.5) < samples("--thread", "lines")


def test_text_and_csv(run):
    heavy = lines.TEXT[lines.line_of("heavy") - 1]
    assert heavy in attempt(run, "source").stdout
    assert "imull" in attempt(run, "disassembly").stdout or os.uname().machine != "x86_64"
    assert heavy in [
        r["source"] for r in csv.DictReader(io.StringIO(attempt(run, "source", "--format=csv").stdout))
    ]


def test_moved_and_changed_source(run):
    moved = run.folder / "moved = here"
    moved.mkdir()
    shutil.move(run.source.parent, moved)
    try:
        missing = attempt(run, "source", "--format", "json")
        assert "source-missing" in missing.stderr and '"source": null' in missing.stdout
        for option in (["--source-dir", moved], ["--source-map", f"{run.program.parent}={moved}"]):
            found = attempt(run, "source", *option)
            assert "/* heavy */" in found.stdout and "source-" not in found.stderr

        shutil.copytree(moved, run.folder / "changed")
        changed = run.folder / "changed/src/lines.c"
        os.utime(changed, (time.time() + 60,) * 2)
        assert "source-newer" in attempt(run, "source", "--source-dir", changed.parent).stderr
        changed.write_text("short\n")
        assert "source-differs" in attempt(run, "source", "--source-dir", changed.parent).stderr
    finally:
        shutil.move(moved / "src", run.program.parent)
    assert "FROM=TO" in attempt(run, "source", "--source-map", "nowhere", status=2).stderr
    assert "nowhere" in attempt(run, "source", "--source-dir", "nowhere", status=2).stderr


def test_what_disassembly_lacks_is_named(run):
    assert "llvm" in attempt(run, "disassembly", env={"PATH": "/nonexistent"}, status=1).stderr

    kept = run.folder / "-kept $(x)"
    kept.mkdir()
    shutil.move(run.program, kept)
    try:
        elsewhere = {"XDG_CACHE_HOME": str(run.folder / "other-cache")}
        assert "not on this computer" in attempt(run, "disassembly", env=elsewhere, status=1).stderr
        assert "/* heavy */" in attempt(run, "source", env=elsewhere).stdout
        assert "ret" in attempt(run, "disassembly", f"--symbols={kept.name}", env=elsewhere).stdout
    finally:
        shutil.move(kept / "lines", run.program)


def test_a_stripped_program_shows_the_code_around_its_samples(run):
    subprocess.run(["strip", "-R", ".note.gnu.build-id", "-o", run.folder / "bare", run.program], check=True)
    run.cli.run("record", "--sample-rate", 2000, "-o", "bare.plumb", "--", "./bare", 0.2)
    function = run.cli.report("bare.plumb", "functions")[0]
    rows = run.cli.report("bare.plumb", "disassembly")
    assert function["function"] == "[bare]" and sum(row["self"] for row in rows) == function["self"]

    known = {row["address"]: row["instruction"].split()[0] for row in report(run, "disassembly", "grind")}
    hottest = max(rows, key=lambda row: row["self"])
    assert hottest["instruction"].split()[0] == known[hottest["address"]]
    assert "source-no-lines" in run.cli.run("report", "bare.plumb", "--view", "source", status=1).stderr
