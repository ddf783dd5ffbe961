"""import and export, and report's ranges against a plain loop."""

import bisect
import csv
import io
import math
import os
import random
import signal
import struct
import subprocess
import xml.etree.ElementTree

import pytest
from support import paths
from support.cli import Cli, wait_until

EXAMPLE = paths.SOURCE / "tests/captures/format-1.plumb"
EPOCH_NS = 1712345678_987654321


def seconds(ns):
    return f"{ns // 10**9}.{ns % 10**9:09d}"


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Imports 120,000 rows, nanoseconds to seconds apart. Gives the capture and each column's points."""
    folder = tmp_path_factory.mktemp("uneven")
    rand = random.Random(3)
    columns = {"whole": [], "real": [], "sparse": []}
    lines = ["time,whole,real,sparse"]
    time = 0
    for _ in range(120_000):
        sparse = rand.choices([None, math.nan, rand.uniform(0, 9)], [90, 1, 9])[0]
        cells = [rand.randrange(-1000, 1000), rand.lognormvariate(0, 3), sparse]
        lines.append(",".join([seconds(EPOCH_NS + time), *("" if c is None else repr(c) for c in cells)]))
        for points, cell in zip(columns.values(), cells):
            if cell is not None:
                points.append((time, cell))
        time += round(10 ** rand.uniform(0, 9 if rand.random() < 0.01 else 6))
    (folder / "uneven.csv").write_text("\n".join(lines))
    Cli(folder).run("import", "uneven.csv")
    return folder / "uneven.plumb", columns


def measure(points, start, end, last):
    """A gauge over [start, end), in a capture that ends at `last`."""
    count, held = 0, []
    for i in range(max(bisect.bisect_left(points, (start,)) - 1, 0), bisect.bisect_left(points, (end,))):
        time, value = points[i]
        length = min(points[i + 1][0] if i + 1 < len(points) else last, end) - max(time, start)
        if not math.isnan(value) and (length > 0 or time >= start):
            count += time >= start
            held.append((value, length))
    if not held:
        return {"count": 0, "min": None, "mean": None, "max": None}
    covered = sum(length for _, length in held)
    mean = math.fsum(value * length for value, length in held) / covered if covered else held[0][0]
    return {"count": count, "min": min(held)[0], "mean": pytest.approx(mean, 1e-9), "max": max(held)[0]}


def test_any_range_agrees_with_a_plain_loop(cli, uneven):
    capture, columns = uneven
    times = [time for time, _ in columns["whole"]]
    last = times[-1]
    rand = random.Random(4)
    ranges = [(0, last), (0, last + 1), (last, last + 1), (0, 1)]
    for _ in range(36):
        first = rand.randrange(len(times) - 1)
        after = min(first + round(10 ** rand.uniform(0, 5)), len(times) - 1)
        start = max(times[first] + rand.choice([-1, 0, 1, rand.randrange(10**4)]), 0)
        ranges.append(
            (start, max(times[after] + rand.choice([-1, 0, 1, rand.randrange(10**4)]), start + 1))
        )

    for start, end in ranges:
        rows = cli.counters(capture, "--from", seconds(start), "--to", seconds(end))
        for name, points in columns.items():
            expected = measure(points, start, end, last + 1)
            assert {key: rows[name][key] for key in expected} == expected, (name, start, end)

    info = cli.info(capture)
    assert (info["complete"], info["duration_ns"], info["origin_ns"]) == (True, last + 1, EPOCH_NS)
    assert cli.counters(capture)["whole"]["count"] == len(times)


def test_export_gives_back_every_point(cli, uneven):
    capture, columns = uneven
    rows = list(csv.DictReader(io.StringIO(cli.run("export", capture, "--format", "csv").stdout)))
    for name, points in columns.items():
        exported = [(row["time"], float(row[name])) for row in rows if row[name] not in ("", "NaN")]
        assert exported == [(seconds(time), value) for time, value in points if not math.isnan(value)]


@pytest.mark.parametrize("span", [[], ["--from", "0.0123", "--to", "0.2"]])
def test_a_recording_survives_export_and_import(cli, span):
    busy = "import time\nend = time.monotonic() + 0.4\nwhile time.monotonic() < end: bytearray(1 << 20)"
    cli.run("record", "-o", "a.plumb", "--derive", "x=process.page_faults*4", "/usr/bin/python3", "-c", busy)
    cli.run("export", "a.plumb", "-o", "b.CSV", *span)
    cli.run("import", "b.CSV")
    before, after = cli.counters("a.plumb", *span), cli.counters("b.plumb")
    assert set(before) == set(after)
    assert before["x"]["max"] > 0
    for name, row in before.items():
        for key in ("min", "mean", "max"):
            assert after[name][key] == pytest.approx(row[key], rel=1e-9), (name, key)


def test_a_wide_file_round_trips(cli, work):
    lines = ["time," + ",".join(f"c{i}" for i in range(300))]
    lines += [f"{seconds(row)}," + ",".join(str(row * i) for i in range(300)) for row in range(0, 900, 3)]
    (work / "wide.csv").write_text("\n".join(lines))
    cli.run("import", "wide.csv")
    assert cli.run("export", "wide.plumb", "--format", "csv").stdout.splitlines() == lines


def test_import_explains_its_times_and_keeps_other_files(cli, work):
    (work / "fps.csv").write_text("time;fps\n100;1,500\n101;2,500\n101;3,500\n")
    assert "--decimal" in cli.run("import", "fps.csv", status=1).stderr
    result = cli.run("import", "fps.csv", "--decimal", "comma")
    assert "which the file has at 100.000000000 s" in result.stderr
    assert result.stderr.endswith(" fps.plumb\n")
    assert set(cli.warnings("fps.plumb")) == {"import-times-repeated"}
    assert cli.counters("fps.plumb", "--to", "1")["fps"]["max"] == 1.5

    kept = (work / "fps.plumb").read_bytes()
    (work / "bad.csv").write_text("time,a\n" + "".join(f"{i},1\n" for i in range(9000)) + "9000,oops\n")
    assert "--force" in cli.run("import", "fps.csv", "--decimal", "point", status=1).stderr
    assert (
        "Line 9002, column 2" in cli.run("import", "bad.csv", "-o", "fps.plumb", "--force", status=1).stderr
    )
    assert "Line 9002, column 2" in cli.run("import", "bad.csv", status=1).stderr
    assert "being imported" in cli.run("import", "fps.csv", "-o", "fps.csv", "--force", status=1).stderr
    assert "a capture already" in cli.run("import", "fps.plumb", "-o", "again.plumb", status=1).stderr
    assert (
        "is a capture" in cli.run("export", "fps.plumb", "--format=csv", "-o", "fps.plumb", status=1).stderr
    )
    assert (work / "fps.plumb").read_bytes() == kept
    assert sorted(os.listdir(work)) == ["bad.csv", "fps.csv", "fps.plumb"]

    cli.run("import", "fps.csv", "--decimal", "point", "--force")
    assert cli.counters("fps.plumb")["fps"]["max"] == 3500


def test_an_interrupted_import_leaves_no_file(cli, work):
    os.mkfifo(work / "rows")
    with cli.start("import", "rows") as process, open(work / "rows", "w") as rows:
        rows.write("time,a\n" + "".join(f"{i},1\n" for i in range(200_000)))
        rows.flush()
        wait_until((work / "rows.plumb").exists, "the capture")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
    assert os.listdir(work) == ["rows"]


def test_a_failed_write_leaves_the_old_file(cli, work, uneven):
    limit = ["prlimit", "--fsize=100000"]
    (work / "out.csv").write_text("old")
    assert "out.csv" in cli.run("export", uneven[0], "-o", "out.csv", wrapper=limit, status=1).stderr
    assert (
        "new.plumb"
        in cli.run("import", uneven[0].with_suffix(".csv"), "-o", "new.plumb", wrapper=limit, status=1).stderr
    )
    assert "folder" in cli.run("export", EXAMPLE, "-o", "no/out.png", status=1).stderr
    assert os.listdir(work) == ["out.csv"]
    assert (work / "out.csv").read_text() == "old"


def test_an_import_that_fails_at_its_index_leaves_the_old_file(cli, work):
    (work / "a.csv").write_text("time,a\n0,1\n1,2\n")
    cli.run("import", "a.csv")
    old = (work / "a.plumb").read_bytes()
    limit = ["prlimit", f"--fsize={len(old) - 60}"]
    said = cli.run("import", "a.csv", "--force", wrapper=limit, status=1).stderr
    assert "a.plumb" in said and "record" not in said
    assert sorted(os.listdir(work)) == ["a.csv", "a.plumb"]
    assert (work / "a.plumb").read_bytes() == old


def test_a_filter_that_leaves_nothing_is_pointed_out(cli):
    assert "is empty" in cli.run("export", EXAMPLE, "-o", "a.svg", "--filter", "zzz").stderr
    assert "is empty" not in cli.run("export", EXAMPLE, "-o", "a.svg", "--filter", "cpu").stderr


@pytest.mark.parametrize(
    "args, says",
    [
        ([], "Give --format, one of perfetto"),
        (["-o", "a.csv", "--thread", "1"], "--thread goes with"),
        (["--format", "gif"], "no format “gif”"),
        (["-o", "a.csv", "--theme", "dark"], "go with png and svg"),
        (["-o", "a.png", "--theme", "pink"], "light or dark"),
        (["-o", "a.png", "--width", "10"], "from 400"),
        (["-o", "a.png", "--width", "30000", "--scale", "4"], "to 8191"),
        (["-o", "a.png", "--from", "1e6"], "The capture ends at"),
        (["-o", "a.csv", "--from", "1e6"], "The capture ends at"),
        (["-o", "a.csv", "--from", "-1"], "from 0"),
        (["-o", "a.csv", "--to", "1e30"], "such as 2.5"),
        (["-o", "a.csv", "--to", "2s"], "such as 2.5"),
        (["-o", "a.csv", "--to", "0"], "later than"),
        (["-o", "a.csv", "--from", "1", "--to", "1.0000000001"], "later than"),
    ],
)
def test_bad_usage_of_export_is_explained(cli, work, args, says):
    assert says in cli.run("export", EXAMPLE, *args, status=2).stderr
    assert os.listdir(work) == []


def read_pixels(path):
    """Returns the rows of a PNG, each a list of (red, green, blue)."""
    width, _ = struct.unpack(">II", path.read_bytes()[16:24])
    data = subprocess.run(["convert", path, "-depth", "8", "rgb:-"], capture_output=True, check=True).stdout
    pixels = list(struct.iter_unpack("BBB", data))
    return [pixels[start:][:width] for start in range(0, len(pixels), width)]


@pytest.mark.parametrize("spike", [0, 61_803, 99_999])
def test_a_one_point_spike_shows_in_a_png(cli, work, spike):
    rows = (f"{i / 1000},{1000 if i == spike else 10}\n" for i in range(100_000))
    (work / "spike.csv").write_text("time,level\n" + "".join(rows))
    cli.run("import", "spike.csv")

    def find_tall_columns(*args):
        """The data is the only coloured thing, and only the spike makes it tall."""
        cli.run("export", "spike.plumb", "-o", "spike.png", "--width", "800", *args)
        columns = zip(*read_pixels(work / "spike.png"))
        return [x for x, column in enumerate(columns) if sum(max(p) - min(p) > 20 for p in column) > 30]

    tall = find_tall_columns()
    assert 1 <= len(tall) <= 4
    assert 800 * spike / 100_000 - 20 <= tall[0] <= 300 + 500 * spike / 100_000
    assert find_tall_columns("--from", max(spike / 1000 - 9, 0), "--to", spike / 1000 + 9)


def test_pictures_follow_their_options(cli, work):
    (work / "a.csv").write_text('time,"<b>&""x"""\n0,1\n1,2\n')
    cli.run("import", "a.csv")
    cli.run("export", "a.plumb", "-o", "light.png", "--width", "500", "--height", "200")
    cli.run(
        "export",
        "a.plumb",
        "-o",
        "dark.png",
        "--width",
        "500",
        "--height",
        "200",
        "--scale=2",
        "--theme=dark",
    )
    light, dark = read_pixels(work / "light.png"), read_pixels(work / "dark.png")
    assert (len(light[0]), len(light), len(dark[0]), len(dark)) == (500, 200, 1000, 400)
    assert max(dark[-1][0]) < 80 < 200 < min(light[-1][0])

    svg = xml.etree.ElementTree.fromstring(cli.run("export", "a.plumb", "--format", "svg").stdout)
    assert svg.tag.endswith("svg") and len(svg) > 0
