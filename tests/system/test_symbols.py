"""Where symbols come from, and that they stay in the capture."""

import contextlib
import fcntl
import functools
import http.server
import json
import os
import pathlib
import shutil
import signal
import socket
import subprocess
import threading
import types
import zipfile

import pytest
from support import elf, paths
from support.cli import Cli

STEP = "game::World::step(double)"
MIX = "game::mix(unsigned int)"
SAMPLE = ("--sample-rate", "1000")


def images(cli, *args, capture="a.plumb", **options):
    return {row["image"]: row for row in cli.json("symbols", capture, *args, **options)}


def functions(cli, capture="a.plumb"):
    return {row["function"]: row for row in cli.report(capture, "functions")}


def outcome(image):
    return image["symbols"], image["problem"] and image["problem"]["code"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Builds of one program, and a capture of it that has none of its symbols, since it was gone at once."""
    folder = tmp_path_factory.mktemp("symbols")
    full = elf.build(folder / "build/game", "-static")
    stripped, debug = folder / "stripped", folder / "build/game.debug"
    elf.run("objcopy", "--only-keep-debug", full, debug)
    elf.run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", full, stripped)
    shutil.copy(stripped, folder / "game")
    Cli(folder).run("record", *SAMPLE, "-o", "bare.plumb", "--", "sh", "-c", "./game; rm game")
    other = elf.build(folder / "other/game", "-static", "-O1")
    return types.SimpleNamespace(
        capture=folder / "bare.plumb", full=full, stripped=stripped, debug=debug, other=other
    )


@pytest.fixture
def bare(made, work):
    shutil.copy(made.capture, work / "a.plumb")
    (work / "given/deep").mkdir(parents=True)
    return made


def test_a_capture_reads_the_same_with_binaries_and_cache_gone(cli, work, made):
    shutil.copy(made.full, work / "game")
    cli.run("record", *SAMPLE, "-o", "a.plumb", "--", "./game")
    assert (work / "cache/plumbline/images" / elf.build_id(made.full)).read_bytes() == made.full.read_bytes()
    before = [cli.report("a.plumb", view) for view in ("functions", "call-paths", "lines")]
    assert any(f"main;{STEP};" in row["path"] and row["path"].endswith(MIX) for row in before[1])

    (work / "game").unlink()
    shutil.rmtree(work / "cache")
    stored = (work / "a.plumb").read_bytes()
    assert outcome(images(cli)["game"]) == ("lines", None)
    shutil.copy(made.other, work / "game")
    assert outcome(images(cli)["game"]) == ("lines", None)
    assert (work / "a.plumb").read_bytes() == stored
    assert [cli.report("a.plumb", view) for view in ("functions", "call-paths", "lines")] == before

    everywhere = elf.functions(made.full)["_ZN4game5World4stepEd"]
    theirs = {frames[0] for frames in elf.look_up(everywhere, "addr2line", "-afiC", "-e", made.full).values()}
    ours = {(row["function"], row["file"], row["line"]) for row in before[2] if "game::" in row["function"]}
    assert len(ours) >= 2 and ours <= theirs


def test_symbols_are_added_later_and_never_get_worse(cli, work, bare):
    assert "game" in cli.warnings("a.plumb")["image-missing"]["message"]
    assert STEP not in functions(cli)

    shutil.copy(bare.stripped, work / "given/game")
    assert outcome(images(cli, "--symbols", "given")["game"]) == ("exports", "image-stripped")

    shutil.copy(bare.full, work / "given/deep/any name")
    game = images(cli, "--symbols", "given")["game"]
    assert (*outcome(game), game["origin"]) == ("lines", None, str(work / "given/deep/any name"))
    assert not [code for code in cli.warnings("a.plumb") if code.startswith("image-")]
    named = functions(cli)
    assert named[STEP]["total"] > 200
    callees = cli.report("a.plumb", "callees", "--function", "step")
    assert "stir<100000>" in callees[0]["function"]

    elf.run("strip", "--strip-debug", work / "given/deep/any name")
    assert outcome(images(cli, "--symbols", "given")["game"]) == ("lines", None)
    assert functions(cli) == named


def test_the_wrong_build_is_refused_by_name(cli, bare):
    said = cli.run("symbols", "a.plumb", "--symbols", bare.other.parent)
    for word in ("wrong-build-id", str(bare.other), elf.build_id(bare.other), elf.build_id(bare.full)):
        assert word in said.stderr
    assert STEP not in functions(cli)

    both = images(cli, "--symbols", bare.other, "--symbols", bare.full)
    assert outcome(both["game"]) == ("lines", None)


def test_a_debug_file_alone_is_enough(cli, work, bare):
    assert outcome(images(cli, "--symbols", bare.debug)["game"]) == ("lines", None)
    alone = cli.report("a.plumb", "lines")

    shutil.copy(bare.capture, work / "a.plumb")
    shutil.rmtree(work / "cache")
    images(cli, "--symbols", bare.full)
    assert cli.report("a.plumb", "lines") == alone and any(row["function"] == MIX for row in alone)


def test_gnu_debugdata_gives_names(cli, work, bare):
    elf.run("objcopy", "--strip-debug", bare.debug, work / "mini")
    elf.run("xz", "-0", work / "mini")
    elf.run("objcopy", f"--add-section=.gnu_debugdata={work}/mini.xz", bare.stripped, work / "given/game")

    assert outcome(images(cli, "--symbols", "given")["game"]) == ("names", None)
    assert functions(cli)[STEP]["self"] > 200


def test_dwz_files_are_found_or_missed_aloud(cli, work, bare):
    for name in ("game", "twin"):
        shutil.copy(bare.debug, work / name)
    elf.run("dwz", "-m", "shared.dwz", "-M", "/nowhere/shared.dwz", "game", "twin", cwd=work)

    # As Debian strips its programs.
    elf.run("objcopy", "--dump-section=.gnu_debugaltlink=link", "game", "unused", cwd=work)
    elf.run("objcopy", "--add-section=.gnu_debugaltlink=link", bare.stripped, "given/game", cwd=work)
    assert outcome(images(cli, "--symbols", "given")["game"]) == ("exports", "image-stripped")

    game = images(cli, "--symbols", "game")["game"]
    assert outcome(game) == ("names", "debug-file-incomplete") and "shared.dwz" in game["problem"]["message"]
    assert outcome(images(cli, "--symbols", "shared.dwz")["game"]) == ("lines", None)
    assert MIX in functions(cli)


@contextlib.contextmanager
def debuginfod(folder):
    """A server's answers are plain files."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        finally:
            server.shutdown()


def test_debuginfod_is_asked_when_configured(cli, work, bare):
    served = work / "served/buildid" / elf.build_id(bare.full)
    served.mkdir(parents=True)
    shutil.copy(bare.debug, served / "debuginfo")

    with debuginfod(work / "served") as env:
        assert outcome(images(cli)["game"]) == ("none", "image-missing")
        game = images(cli, env=env)["game"]
    assert (*outcome(game), game["origin"]) == ("lines", None, "debuginfod")
    assert MIX in functions(cli)


def test_a_silent_debuginfod_can_be_interrupted_and_loses_no_recording(cli, work, made):
    shutil.copy(made.stripped, work / "game")
    with socket.create_server(("127.0.0.1", 0)) as server:
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}", "no_proxy": "127.0.0.1"}
        server.settimeout(60)
        with cli.start("record", *SAMPLE, "-o", "a.plumb", "--", "./game", env=env) as record:
            with server.accept()[0]:
                record.send_signal(signal.SIGINT)
                said = record.communicate(timeout=60)[1]
    assert record.returncode == 0 and "symbols-unfinished" in said and said.endswith("a.plumb\n")
    assert cli.info("a.plumb")["complete"]
    assert outcome(images(cli, "--symbols", made.debug)["game"]) == ("lines", None)


def test_an_image_without_a_build_id(cli, work):
    flags = ("-static", "-Wl,--build-id=none")
    game = elf.build(work / "game", *flags)
    (work / ".debug").mkdir()
    elf.run("objcopy", "--only-keep-debug", game, work / ".debug/game.dbg")
    elf.run("objcopy", "--strip-all", f"--add-gnu-debuglink={work}/.debug/game.dbg", game)
    cli.run("record", *SAMPLE, "--no-download", "-o", "a.plumb", "--", game)
    assert "image-missing" in cli.warnings("a.plumb")
    shutil.copy(work / "a.plumb", work / "late.plumb")

    found = images(cli)["game"]
    assert (*outcome(found), found["origin"]) == ("lines", None, str(work / ".debug/game.dbg"))
    named = functions(cli)

    elf.build(game, *flags, "-O1")
    assert outcome(images(cli, "--symbols", game)["game"]) == ("lines", "wrong-build-id")
    shutil.rmtree(work / "cache")
    assert outcome(images(cli, "--symbols", game)["game"]) == ("lines", "wrong-build-id")
    assert functions(cli) == named

    late = images(cli, capture="late.plumb")["game"]
    assert late["symbols"] == "none" and "changed since the capture" in late["problem"]["message"]
    guessed = images(cli, "--symbols", game, capture="late.plumb")["game"]
    assert outcome(guessed) == ("lines", "image-unverified") and functions(cli, "late.plumb") != named
    images(cli, "--symbols", elf.build(work / "again/game", *flags), capture="late.plumb")
    assert functions(cli, "late.plumb") == named


def test_a_running_program_that_was_replaced(cli, work, made):
    shutil.copy(paths.PROGRAMS / "split", work / "split")
    with subprocess.Popen([work / "split", "--seconds", "100"]) as running:
        try:
            os.replace(shutil.copy(made.other, work), work / "split")
            cli.run("record", *SAMPLE, "--pid", running.pid, "--duration", 0.3, "-o", "a.plumb")
        finally:
            running.kill()
    assert "sixty" in functions(cli) and "wrong-build-id" not in cli.warnings("a.plumb")


def test_more_images_than_descriptors(cli, work):
    names = [f"split{number}" for number in range(30)]
    for name in names:
        shutil.copy(paths.PROGRAMS / "split", work / name)
    each = "for program in split*; do ./$program --seconds 0.01; done"
    options = ["--call-stacks", "dwarf", "--no-download"]
    cli.run("record", *SAMPLE, *options, "-o", "a.plumb", "--", "sh", "-c", each)
    (work / "away").mkdir()
    for name in names:
        (work / name).rename(work / "away" / name)

    found = images(cli, "--symbols", "away", wrapper=("prlimit", "--nofile=30"))
    assert {outcome(found[name]) for name in names} == {("lines", None)}
    assert "[not unwound]" not in functions(cli)


def test_record_warns_of_a_few_images_and_symbols_of_all(cli, work):
    os.mkdir(os.fsencode(work) + b"/caf\xe9")
    for name in "abcde":
        shutil.copy(paths.PROGRAMS / "split", os.fsencode(work) + b"/caf\xe9/" + name.encode())
    each = "for program in caf*/*; do $program --seconds 0.03; done"

    said = cli.run("record", *SAMPLE, "-o", "a.plumb", "--", "sh", "-c", each).stderr
    assert said.count("(image-missing)") == 3 and "2 more images" in said and "is not UTF-8" in said
    assert cli.run("symbols", "a.plumb").stderr.count("(image-missing)") == 5


@pytest.fixture(scope="module")
def loose(tmp_path_factory):
    """A capture that has been through a pipe, and so was neither compacted nor named."""
    folder = tmp_path_factory.mktemp("loose")
    os.mkfifo(folder / "pipe")
    with open(folder / "a.plumb", "wb") as file:
        with subprocess.Popen(["cat", folder / "pipe"], stdout=file) as cat:
            try:
                split = (paths.PROGRAMS / "split", "--seconds", 0.1)
                said = Cli(folder).run("record", *SAMPLE, "--force", "-o", "pipe", "--", *split).stderr
                cat.wait(60)
            finally:
                cat.kill()
    assert "cannot be added to a pipe" in said
    return folder / "a.plumb"


def test_compaction_keeps_the_owner_and_the_mode(cli, work, loose):
    capture = pathlib.Path(shutil.copy(loose, work))
    capture.chmod(0o662)
    with contextlib.suppress(OSError):
        os.chown(capture, 65534, 65534)
    before = capture.stat()

    assert outcome(images(cli)["split"]) == ("lines", None)
    after = capture.stat()
    assert after.st_ino != before.st_ino
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def test_a_capture_that_cannot_be_written_is_still_listed(cli, work, loose):
    capture = pathlib.Path(shutil.copy(loose, work))
    with open(capture) as held:
        fcntl.flock(held, fcntl.LOCK_SH)
        said = cli.run("symbols", "a.plumb", "--json", status=1)
    assert "Could not add all" in said.stderr and "split" in [row["image"] for row in json.loads(said.stdout)]
    assert capture.read_bytes() == loose.read_bytes()


def test_the_kernel_and_the_vdso(cli):
    loop = "import os, time\nwhile time.process_time() < .3: os.stat('/'), [time.time() for _ in range(9)]"
    cli.run("record", *SAMPLE, "-o", "a.plumb", "--", "/usr/bin/python3", "-Sc", loop)
    found = images(cli)

    assert outcome(found["[vdso]"]) == ("exports", None)
    if "[kernel]" not in found:
        pytest.skip("this kernel cannot be sampled")
    listed = [line.split() for line in pathlib.Path("/proc/kallsyms").read_text().splitlines()]
    if not any(int(words[0], 16) for words in listed):
        assert outcome(found["[kernel]"]) == ("none", "kernel-symbols-missing")
    else:
        named = {name for name, row in functions(cli).items() if row["image"] == "[kernel]"}
        assert found["[kernel]"]["symbols"] == "names"
        assert any("stat" in name for name in named & {words[2] for words in listed})


def build_library(path, *flags):
    """Its addresses are not its offsets. Returns the offset of game_frame()."""
    source = paths.SOURCE / "tests/rig/android-game.c"
    elf.build(
        path,
        "-shared",
        "-nostdlib",
        "-Wl,-e,game_frame,-Ttext-segment=0x70000",
        *flags,
        compiler="gcc",
        source=source,
    )
    return elf.functions(path)["game_frame"].start - 0x70000


def test_generated_code_is_named_by_its_perf_map(cli, work):
    entry = build_library(work / "libgame.so")
    load = (*SAMPLE, "--", paths.PROGRAMS / "loader")

    said = cli.run("record", "-o", "unnamed.plumb", *load, "copy", "libgame.so", 0, entry)
    assert "perf-map-missing" in said.stderr

    said = cli.run("record", "--no-download", "-o", "a.plumb", *load, "announce", "libgame.so", 0, entry)
    map_file = pathlib.Path(said.stdout.strip())
    try:
        shutil.copy(work / "a.plumb", work / "b.plumb")
        shutil.copy(map_file, work)
        uncached = images(cli, env={"XDG_CACHE_HOME": str(work / "libgame.so")})[map_file.name]["problem"]
        assert outcome(images(cli)[map_file.name]) == ("names", None)
    finally:
        map_file.unlink()
    assert outcome(images(cli)[map_file.name]) == ("names", None)
    assert outcome(images(cli, "--symbols", map_file.name, capture="b.plumb")[map_file.name]) == (
        "names",
        None,
    )
    assert "XDG_CACHE_HOME" in uncached["message"] and "--download" in uncached["fix"]
    for capture in ("a.plumb", "b.plumb"):
        assert functions(cli, capture)["JS:*hot <script>:1"]["self"] > 200


def test_the_agent_sends_no_file_but_an_image(cli, work):
    entry = build_library(work / "secret")
    (work / "secret").write_bytes(b"key=" + (work / "secret").read_bytes()[4:])
    cli.run("record", *SAMPLE, "-o", "a.plumb", "--", paths.PROGRAMS / "loader", "map", "secret", 0, entry)

    assert "not a file with symbols" in cli.warnings("a.plumb")["image-missing"]["message"]
    assert not [
        file for file in (work / "cache/plumbline/images").iterdir() if file.read_bytes()[:4] == b"key="
    ]


def pack(apk, library, method=zipfile.ZIP_STORED):
    """Returns where the library's bytes begin, which is on a page."""
    entry = zipfile.ZipInfo("lib/x86_64/libgame.so")
    padding = 4096 - 30 - len(entry.filename) - 4
    entry.extra = b"\x35\xd9" + padding.to_bytes(2, "little") + bytes(padding)
    with zipfile.ZipFile(apk, "w") as archive:
        archive.writestr(entry, library.read_bytes(), method)
    return 4096


def test_a_library_in_an_apk_on_a_device(rig, work):
    cli = rig.cli
    entry = build_library(work / "right/libgame.so")
    build_library(work / "wrong/libgame.so", "-O0")
    elf.run("strip", work / "right/libgame.so", "-o", work / "stripped.so")
    start = pack(work / "base.apk", work / "stripped.so")
    command = (rig.push(paths.PROGRAMS / "loader"), "map", rig.push(work / "base.apk"), start, entry)
    cli.run("record", "-d", "127.0.0.1:5555", *SAMPLE, "--no-download", "-o", "a.plumb", "--", *command)
    assert "base.apk!/lib/x86_64/libgame.so" in json.dumps(cli.info("a.plumb")["warnings"])
    shutil.copy(work / "a.plumb", work / "b.plumb")

    assert outcome(images(cli, "--download")["libgame.so"]) == ("exports", "image-stripped")
    cached = work / "cache/plumbline/images" / elf.build_id(work / "stripped.so")
    assert cached.read_bytes() == (work / "stripped.so").read_bytes()
    assert outcome(images(cli, "--symbols", "wrong")["libgame.so"]) == ("exports", "wrong-build-id")
    assert outcome(images(cli, "--symbols", "wrong", "--symbols", "right")["libgame.so"]) == ("lines", None)
    assert functions(cli)["collide"]["self"] > 200

    shutil.rmtree(work / "cache")
    rig.unplug()
    assert "The download failed" in cli.run("symbols", "b.plumb", "--download", status=1).stderr
    pack(work / "debug.apk", work / "right/libgame.so", zipfile.ZIP_DEFLATED)
    assert outcome(images(cli, "--symbols", "debug.apk", capture="b.plumb")["libgame.so"]) == ("lines", None)
    assert functions(cli, "b.plumb")["collide"] == functions(cli)["collide"]


def test_an_apps_own_library_is_read_as_the_app(rig, work):
    build_library(work / "libgame.so")
    private = "/data/user/0/com.acme.racer/libgame.so"
    shutil.copy(work / "libgame.so", f"{rig.root}{private}")
    # The rig's run-as has a mount namespace of its own, from which /proc shows paths with this in front.
    seen = pathlib.Path(f"{rig.root}{rig.inner_root}")
    seen.parent.mkdir()
    seen.symlink_to("/")
    assert rig.shell(f"cat {private} 2>&1 || true").strip().endswith("Permission denied")

    extras = f"--es apk {private} --ei frames 30"
    rig.cli.run(
        "record", "--package", "com.acme.racer", "--args", extras, "--duration", 2, *SAMPLE, "-o", "a.plumb"
    )
    assert functions(rig.cli)["collide"]["image"] == "libgame.so"


def test_bad_input_is_named(cli, work, bare):
    for command in (("symbols", "a.plumb"), ("record", "-o", "b.plumb", "--system-wide")):
        assert "“nowhere”" in cli.run(*command, "--symbols", "nowhere", status=2).stderr
    assert not (work / "b.plumb").exists()

    os.mkfifo(work / "given/game")
    (work / "given/loop").symlink_to(".")
    (work / "given/game.apk").write_bytes(b"PK\x05\x06" + bytes(9))
    (work / "given/deep/game").write_bytes(bare.full.read_bytes()[:40])
    assert outcome(images(cli, "--symbols", "given")["game"]) == ("none", "image-missing")

    (work / "file").touch()
    found = images(cli, "--symbols", bare.full, env={"XDG_CACHE_HOME": str(work / "file")})
    assert outcome(found["game"]) == ("lines", None)
