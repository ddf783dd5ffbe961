"""Imports what perf records here, and compares it with what perf says of the same file."""

import collections
import os
import pathlib
import shutil
import struct
import subprocess

import pytest
from support import paths

SPLIT = paths.PROGRAMS / "split"
NO_POINTERS = paths.PROGRAMS / "split-nofp"
FAMILY = ["--seconds", "0.1", "--threads", "2", "--child", "--depth", "3"]
BRIEF = ["--seconds", "0.05"]
IN_KERNEL = ["dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=20", "status=none"]


@pytest.fixture(autouse=True)
def home(cli, work):
    """perf's cache is in the test's own folder."""
    cli.env["HOME"] = str(work)
    cli.env.pop("PERF_BUILDID_DIR", None)


def perf(cli, *args, **options):
    command = ["perf", *map(str, args)]
    done = subprocess.run(
        command, cwd=cli.folder, env=cli.env, stdin=subprocess.DEVNULL, capture_output=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def record(cli, options, *command, output="perf.data"):
    common = ["-q", "-N", "--no-bpf-event", "-o", output]
    event = [] if "-e" in options else ["-e", "cpu-clock"]
    rate = [] if "-c" in options or "-F" in options else ["-F", "2000"]
    data = perf(cli, "record", *common, *event, *rate, *options, "--", *command)
    if output == "-":
        (cli.folder / "perf.data").write_bytes(data)


def functions(cli, *options):
    cli.run("import", "perf.data", "-o", "a.plumb", "--force", *options)
    return {(row["image"], row["function"]): row for row in cli.report("a.plumb", "functions")}


def perf_functions(cli):
    """Returns (self, total) in samples. perf gives no totals for the pipe form."""
    report = [
        "report",
        "--stdio",
        "-q",
        "--children",
        "-g",
        "none",
        "--no-inline",
        "-t",
        "\t",
    ]
    lines = perf(cli, *report, "-F", "overhead_children,sample,dso,sym", text=True).split("\n")
    rows = [[field.strip() for field in line.split("\t")] for line in lines if line]
    n_samples = sum(int(row[1]) for row in rows)
    return n_samples, {
        ("[kernel]" if name.startswith("[k]") else image, name[4:]): (
            int(own),
            round(float(share.rstrip("%")) * n_samples / 100) if share != "N/A" else None,
        )
        for share, own, image, name in rows
    }


def by_image(counts):
    images = collections.Counter()
    for (image, _), own in counts:
        images[image] += own
    return +images


@pytest.mark.parametrize(
    "program, options, output",
    [
        (SPLIT, ["-g"], "perf.data"),
        (SPLIT, ["-g", "-z"], "perf.data"),
        (SPLIT, ["-g", "-c", "500000", "--switch-events", "--sample-cpu", "--buildid-mmap"], "-"),
        (NO_POINTERS, ["--call-graph", "dwarf", "-F", "500"], "perf.data"),
    ],
    ids=["plain", "zstd", "pipe", "dwarf"],
)
def test_functions_have_the_counts_of_perf_report(cli, program, options, output):
    # Without DWARF, no function is known to be inlined, which perf would not show.
    subprocess.run(["objcopy", "--strip-debug", program, cli.folder / program.name], check=True)
    record(cli, options, cli.folder / program.name, *FAMILY, output=output)
    n_samples, theirs = perf_functions(cli)
    ours = functions(cli)

    assert sum(row["self"] for row in ours.values()) == n_samples > 50
    assert by_image((key, row["self"]) for key, row in ours.items()) == by_image(
        (key, own) for key, (own, _) in theirs.items()
    )
    # Where a function has several names, as many in the kernel and the C library do, each tool picks its own.
    shared = [key for key in theirs if key in ours and key[0] == program.name and "@plt" not in key[1]]
    assert {"sixty", "thirty", "ten"} <= {name for _, name in shared}
    assert {key: ours[key]["self"] for key in shared} == {key: theirs[key][0] for key in shared}
    if output != "-":
        assert {"work", "recurse"} <= {name for _, name in shared}
        # Without frame pointers, perf's stacks may end in the vdso, where ours go on.
        stacks = perf(cli, "script", "-F", "ip,dso", "--no-inline", text=True).split("\n\n")
        spare = sum(stack.rstrip().endswith("([vdso])") for stack in stacks) if "dwarf" in options else 0
        extra = {key: ours[key]["total"] - theirs[key][1] for key in shared}
        assert all(0 <= count <= spare for count in extra.values()), (extra, spare)
    child = cli.report("a.plumb", "functions", "--thread", "split-child")
    lines = perf(cli, "script", "-G", "-F", "comm,tid", text=True).split()
    tids = lines[1::2]
    assert sum(row["self"] for row in child) == tids.count(tids[lines[::2].index("split-child")])
    assert ("", "[not unwound]") not in ours


def test_the_running_kernel_is_named_and_a_moved_one_is_not(cli, work):
    record(cli, ["-g"], *IN_KERNEL)
    _, theirs = perf_functions(cli)
    ours = functions(cli)
    for key in max(theirs, key=theirs.get), ("[kernel]", "vfs_read"):
        assert key[0] == "[kernel]"
        assert (ours[key]["self"], ours[key]["total"]) == theirs[key]

    data = bytearray((work / "perf.data").read_bytes())
    at = data.index(b"[kernel.kallsyms]_") - 8
    (address,) = struct.unpack_from("<Q", data, at)
    struct.pack_into("<Q", data, at, address + 0x200000)
    (work / "perf.data").write_bytes(data)
    assert [name for image, name in functions(cli) if image == "[kernel]"] == ["[kernel]"]
    assert "kernel-symbols-missing" in cli.warnings("a.plumb")

    # The file now claims another build, for which perf's cache has a list.
    (build_id,) = [
        line.split()[0] for line in perf(cli, "buildid-list", text=True).split("\n") if "kallsyms" in line
    ]
    entry = work / ".debug/.build-id" / build_id[:2] / build_id[2:]
    entry.mkdir(parents=True)
    shutil.copyfile("/proc/kallsyms", entry / "kallsyms")
    struct.pack_into("<Q", data, at, address)
    data[data.index(bytes.fromhex(build_id)) + 19] ^= 1
    entry.rename(entry.with_name(f"{build_id[2:-2]}{int(build_id[-2:], 16) ^ 1:02x}"))
    (work / "perf.data").write_bytes(data)
    assert functions(cli)["[kernel]", "vfs_read"]["total"] == theirs["[kernel]", "vfs_read"][1]
    assert any(
        ".debug" in image["origin"]
        for image in cli.json("symbols", "a.plumb")
        if image["image"] == "[kernel]"
    )


@pytest.mark.parametrize("options", [[], ["-z"]], ids=["build-id", "inode"])
def test_another_file_at_the_same_path_gives_no_names(cli, work, options):
    program = shutil.copy(SPLIT, work / "game")
    record(cli, options, program, *BRIEF)
    shutil.copy(NO_POINTERS, program)

    assert [name for image, name in functions(cli) if image == "game"] == ["[game]"]
    assert "game" in cli.warnings("a.plumb")["image-missing"]["message"]


def test_perfs_cache_stands_in_for_a_deleted_program(cli, work):
    program = pathlib.Path(shutil.copy(SPLIT, work / "game"))
    record(cli, [], program, *BRIEF)
    perf(cli, "buildid-cache", "--add", program)
    program.unlink()
    assert ("game", "sixty") in functions(cli)


def test_a_program_without_a_build_id_is_known_by_its_inode(cli, work):
    subprocess.run(["objcopy", "-R", ".note.gnu.build-id", SPLIT, work / "game"], check=True)
    record(cli, [], work / "game", *BRIEF)
    assert ("game", "sixty") in functions(cli)
    assert "image-unverified" not in cli.warnings("a.plumb")


GENERATING = """
import ctypes, mmap, os, struct
code = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
code.write(b"\\xb9" + struct.pack("<I", 100_000_000) + b"\\xff\\xc9\\x75\\xfc\\xc3")
address = ctypes.addressof(ctypes.c_char.from_buffer(code))
open(f"/tmp/perf-{os.getpid()}.map", "w").write(f"{address:x} 10 count_down\\n")
open("pid", "w").write(str(os.getpid()))
ctypes.CFUNCTYPE(None)(address)()
"""


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the generated code is x86-64's")
def test_a_perf_map_is_used_only_if_it_is_of_that_run(cli, work):
    record(cli, [], "/usr/bin/python3", "-c", GENERATING)
    path = pathlib.Path(f"/tmp/perf-{(work / 'pid').read_text()}.map")
    try:
        assert (path.name, "count_down") in functions(cli)
        for seconds in 1000, path.stat().st_mtime + 100:
            os.utime(path, (seconds, seconds))
            assert (path.name, "count_down") not in functions(cli)
        assert "perf-map-missing" in cli.warnings("a.plumb")
    finally:
        path.unlink()


def test_names_that_a_file_brought_survive_adding_symbols(cli):
    traces = [
        paths.SHARED / "traces" / name
        for name in ("simpleperf-bitmaps.perf.data", "simpleperf-cpu-clock.trace.gz")
    ]
    if not traces[0].exists():
        pytest.skip("../shared/traces is absent")
    for trace in traces:
        cli.run("import", trace, "-o", "a.plumb", "--force", "--no-symbols")
        before = cli.report("a.plumb", "functions")
        images = {image["image"]: image for image in cli.json("symbols", "a.plumb", "--symbols", SPLIT)}
        assert cli.report("a.plumb", "functions") == before
        assert (images["libart.so"]["symbols"], images["libart.so"]["problem"]) == ("names", None)
        assert "symbols-unfinished" not in cli.warnings("a.plumb")

    assert images["libart.so"]["build_id"] is None
    function = next(row["function"] for row in before if row["image"] == "libart.so")
    for view in "source", "disassembly":
        failure = cli.run("report", "a.plumb", "--view", view, "--function", function, status=1)
        assert "only names" in failure.stderr
