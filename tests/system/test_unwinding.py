"""`--call-stacks dwarf` on this computer, with programs that keep no frame pointers."""

import shutil

import pytest
from support import paths, stacks


def record(cli, *command):
    cli.run("record", "--call-stacks", "dwarf", "-o", "a.plumb", *command)
    return stacks.own_samples(cli, "a.plumb")


def test_stacks_are_whole_without_frame_pointers(cli):
    found = record(cli, paths.PROGRAMS / "split-nofp", "--seconds", "1", "--depth", "20")

    callers = "^_start;.*;main;run_worker;" + "recurse;" * 20 + "work;"
    shares = [stacks.count(found, f"{callers}{leaf}(;|$)") for leaf in ("sixty", "thirty", "ten")]
    assert sum(shares) == stacks.count(found, ";(sixty|thirty|ten)(;|$)") > 0.9 * sum(found.values())
    assert [share / sum(shares) for share in shares] == pytest.approx([0.6, 0.3, 0.1], abs=0.03)


def test_hard_places(cli):
    stacks.check_tangle(record(cli, paths.PROGRAMS / "tangle", "0.1"))


def test_copies_wait_for_a_missing_program(cli, work):
    program = shutil.copy(paths.PROGRAMS / "split-nofp", work)

    before = record(cli, "sh", "-c", '"$0" --seconds 0.3; rm "$0"', program)
    size = (work / "a.plumb").stat().st_size
    cli.run("symbols", "a.plumb", "--symbols", paths.PROGRAMS / "split-nofp")
    after = stacks.own_samples(cli, "a.plumb")

    assert sum(before.values()) == sum(after.values())
    assert stacks.count(before, r"^\[not unwound\];") > 0.9 * sum(before.values())
    assert stacks.count(after, "^_start;.*;main;run_worker;work;") > 0.9 * sum(after.values())
    assert (work / "a.plumb").stat().st_size < size
