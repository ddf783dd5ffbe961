"""What import finds in compressed files, archives and folders, and other commands given a foreign file."""

import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pytest
from support import paths

EXAMPLE = paths.SOURCE / "tests/captures/format-1.plumb"
CSV = ("time,fps\n" + "".join(f"{i},{i * 7919 % 61}\n" for i in range(20_000))).encode()
JUNK = {"__MACOSX/run/._fps.csv": CSV, "run/.DS_Store": b"\0", "run/notes.txt": b"Dear diary\n"}


class Unseekable(io.BytesIO):
    """Makes zipfile put each entry's sizes after its data."""

    def seek(self, *args):
        raise OSError


def zip_of(files, method=zipfile.ZIP_DEFLATED, out=io.BytesIO, zip64=False):
    buffer = out()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            with archive.open(name, "w", force_zip64=zip64) as entry:
                entry.write(data)
    return buffer.getvalue()


def tar_of(files, mode):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def folder_of(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


PACKINGS = {
    "gzip": gzip.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zip": lambda data: zip_of({**JUNK, "../../run/data": data}),
    "stored-zip64": lambda data: zip_of({"data": data}, zipfile.ZIP_STORED, zip64=True),
    "streamed-zip": lambda data: zip_of({"data": data}, out=Unseekable),
    "gzip-in-zip": lambda data: zip_of({"data.gz": gzip.compress(data)}),
    "tar.gz": lambda data: tar_of({**JUNK, "run/" + "long" * 40: data}, "w:gz"),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_packed_files_import_whole_or_cut(cli, work, packing):
    (work / "capture").write_bytes(PACKINGS[packing](EXAMPLE.read_bytes()))
    cli.run("import", "capture")
    assert (work / "capture.plumb").read_bytes() == EXAMPLE.read_bytes()

    packed = PACKINGS[packing](CSV)
    (work / "whole").write_bytes(packed)
    (work / "cut").write_bytes(packed[: len(packed) * 3 // 4])
    whole, cut = cli.info("whole"), cli.info("cut")
    assert whole["complete"] and whole["tracks"][0]["count"] == 20_000
    assert not cut["complete"] and 5_000 < cut["tracks"][0]["count"] < 20_000
    assert sorted(os.listdir(work)) == ["capture", "capture.plumb", "cut", "whole"]


@pytest.mark.parametrize("out", [io.BytesIO, Unseekable])
def test_a_wrong_checksum_makes_the_import_incomplete(cli, work, out):
    (work / "a.zip").write_bytes(
        zip_of({"a": CSV}, zipfile.ZIP_STORED, out).replace(b"\n1,50\n", b"\n1,51\n")
    )
    assert not cli.info("a.zip")["complete"]


def test_a_folder_leads_to_its_capture(cli, work):
    folder_of(work / "run", {**JUNK, "deep/a.plumb": EXAMPLE.read_bytes(), "fps.csv": CSV})
    assert cli.info("run") == cli.info(EXAMPLE)


def test_notes_that_look_like_csv_give_way_to_a_csv_file(cli, work):
    folder_of(work / "run", {"README": b"Recorded twice, at noon\n1,2\n3,4\n", "fps.csv": CSV})
    assert cli.info("run")["imported_file"] == "fps.csv"


def encrypt(archive):
    """Sets the flag in both headers of the only entry."""
    flagged = bytearray(archive)
    flagged[6] |= 1
    flagged[archive.index(b"PK\1\2") + 8] |= 1
    return flagged


def claim_a_huge_size(archive):
    at = archive.index(b"PK\1\2") + 24
    return archive[:at] + b"\0\0\0\xf0" + archive[at + 4 :]


APC = {"game.apc/captured.xml": b"<captured/>", "game.apc/0000000000": b"\1\2\3", "game.apc/a.csv": CSV}
UPROF = {"session.uprof": b"{}", "cpu/a.caperf": b"\1", "timechart.csv": CSV}


@pytest.mark.parametrize(
    "content, says",
    [
        (APC, "Streamline"),
        (zip_of(APC), "Streamline"),
        (UPROF, "uProf"),
        ({"a.csv": CSV, "b/c.csv": CSV}, "2 captures or traces: “a.csv”, “b/c.csv”"),
        ({"notes.txt": b"Dear diary\n"}, "only “notes.txt”"),
        (zip_of({"xl/workbook.xml": b"<a/>"}), "spreadsheet"),
        (zip_of({"a.csv": CSV}, zipfile.ZIP_BZIP2), "another method"),
        (encrypt(zip_of({"a.csv": CSV})), "encrypted"),
        (claim_a_huge_size(zip_of({"a.csv": CSV})), "bomb"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(cli, work, content, says):
    if isinstance(content, dict):
        folder_of(work / "thing", content)
    else:
        (work / "thing").write_bytes(content)
    assert says in cli.run("import", "thing", status=1).stderr
    assert os.listdir(work) == ["thing"]


def test_other_commands_take_a_foreign_file_and_leave_nothing(cli, work):
    (work / "tmp").mkdir()
    cli.env["TMPDIR"] = str(work / "tmp")
    (work / "a.csv").write_text("time,fps\n0,60\n1,30\n")
    info = cli.info("a.csv")
    assert (info["imported_file"], info["imported_format"]) == ("a.csv", "csv")
    assert cli.counters("a.csv")["fps"]["max"] == 60
    assert cli.run("export", "a.csv", "--format", "csv").stdout.splitlines()[0] == "time,fps"
    assert "plumbline-cli import" in cli.run("symbols", "a.csv", status=1).stderr
    assert sorted(os.listdir(work)) == ["a.csv", "tmp"] and not os.listdir(work / "tmp")


def test_samples_are_counted_for_the_timeline(cli):
    trace = paths.SHARED / "traces/linux-callgraph.perf.data"
    if not trace.exists():
        pytest.skip("../shared/traces is absent")
    cli.run("import", trace, "-o", "a.plumb", "--no-symbols")
    assert cli.counters("a.plumb")["cpu.samples.taken"]["total"] == 1768


def test_a_picture_of_folded_stacks_is_their_flame_graph(cli, work):
    (work / "a.folded").write_text("main;draw_frame 3\n")
    assert "draw_frame" in cli.run("export", "a.folded", "--format", "svg").stdout
