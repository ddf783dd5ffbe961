"""A stored capture with an index, bookmarks and a derived counter must go on opening whole."""

import pytest
from support import paths

STORED = paths.SOURCE / "tests/captures/format-1-indexed.plumb"


def test_counters_are_what_its_points_give(cli):
    """The figures are from a reader that knows nothing of summaries."""
    rows = cli.counters(STORED, "--from", "0.5", "--to", "4.15")
    gauge, count = rows["bench.counter_0"], rows["bench.counter_2"]
    assert (gauge["count"], gauge["min"], gauge["max"]) == (3650, 102, 900)
    assert gauge["mean"] == pytest.approx(223.81691801945206, rel=1e-12)
    assert count["total"] == pytest.approx(840335.5530647925, rel=1e-12)
    assert rows["doubled"]["total"] == pytest.approx(2 * count["total"], rel=1e-12)
    assert rows["doubled"]["max"] == 2 * count["max"]


def test_slices_lines_and_bookmarks_are_all_there(cli):
    info = cli.info(STORED)
    assert info["complete"]
    assert [(mark["name"], mark["time_ns"]) for mark in info["bookmarks"]] == [
        ("Level <b>é</b> loaded", 1.5e9)
    ]

    slices = {row["name"]: row for row in cli.report(STORED, "slices")}
    assert sum(row["count"] for row in slices.values()) == 1890
    assert (slices["frame"]["count"], slices["frame"]["total_ns"]) == (270, 3127126193)
    assert [row["text"].split()[1] for row in cli.report(STORED, "log")] == [str(n) for n in range(20)]
