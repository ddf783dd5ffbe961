"""Sampling apps, through real adbd with the stand-in Android behind it."""

import struct
import subprocess
import zipfile

from support import paths, stacks
from support.cli import wait_until

RACER = "com.acme.racer"
APK = "/data/app/~~Zx9==/com.acme.racer-q1==/base.apk"
GAME = paths.BUILD / "tests/rig/libgame.so"
OFFSET = 16384
LOCAL_HEADER_SIZE = 30


def install_apk(rig, work):
    """Stores the stripped library at a page boundary, as zipalign does. Returns the extras that load it."""
    subprocess.run(["strip", "-o", work / "stripped", GAME], check=True)
    path = rig.root / APK.lstrip("/")
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as apk:
        apk.writestr("AndroidManifest.xml", "<manifest/>" * 50, zipfile.ZIP_DEFLATED)
        entry = zipfile.ZipInfo("lib/x86_64/libgame.so")
        padding = OFFSET - apk.start_dir - LOCAL_HEADER_SIZE - len(entry.filename) - 4
        entry.extra = struct.pack("<HH", 0xD935, padding) + bytes(padding)
        apk.writestr(entry, (work / "stripped").read_bytes())
    (work / "stripped").unlink()
    return f"--es apk {APK} --ei apk_offset {OFFSET}"


def record(rig, *args, package=RACER):
    rig.cli.run("record", "-t", "cpu", "--package", package, "-o", "a.plumb", "--force", *args)


def hardening(rig):
    return (rig.root / "rig/state/security.perf_harden").read_text()


def test_library_in_an_apk_is_downloaded_unwound_and_named(rig, work):
    # The library has no frame pointers, and this makes DWARF the default.
    rig.set_state("app-abi", "armeabi-v7a")
    record(rig, "--args", install_apk(rig, work) + " --ei frames 40")

    images = {image["image"]: image for image in rig.cli.json("symbols", "a.plumb")}
    assert images["libgame.so"]["path"] == f"{APK}!/lib/x86_64/libgame.so"
    assert images["libgame.so"]["symbols"] == "exports"
    stripped = stacks.own_samples(rig.cli, "a.plumb")
    in_game = stacks.count(stripped, "^_start;.*;main;game_frame;")
    assert in_game > 0.4 * sum(stripped.values()) and not stacks.count(stripped, "collide")
    assert stacks.count(stripped, ";render;burn") > 0
    assert not rig.commands("setprop")

    # The developer's own build names the rest, with the phone gone.
    rig.unplug()
    rig.cli.run("symbols", "a.plumb", "--symbols", GAME.parent)
    named = stacks.own_samples(rig.cli, "a.plumb")
    assert stacks.count(named, ";main;game_frame;simulate;collide") > 0.95 * in_game
    assert rig.cli.report("a.plumb", "lines")[0]["file"].endswith("android-game.c")


def test_app_that_is_not_debuggable_says_why_it_has_no_samples(rig):
    record(rig, "--duration", "0.3", package="com.acme.upscale")

    warnings = rig.cli.warnings("a.plumb")
    assert (
        rig.cli.info("a.plumb")["samples"] == 0 and rig.cli.counters("a.plumb")["process.cpu_time"]["total"]
    )
    assert "no stack samples" in warnings["app-not-debuggable"]["message"]
    assert "android:debuggable" in warnings["app-not-debuggable"]["fix"]


def test_perf_is_unlocked_for_the_capture_alone(rig):
    rig.harden_perf()

    record(rig, "--no-download", "--args", "--ei frames 15 --ei burn_ms 100")
    assert rig.cli.info("a.plumb")["samples"] > 50
    wait_until(lambda: (rig.root / "rig/state/paranoid").read_text() == "3", "the lock to return")

    with rig.recording("killed.plumb", "-t", "cpu", "-C", "process.rss", "--package", RACER):
        assert hardening(rig) == "0"
    wait_until(
        lambda: (rig.root / "rig/state/paranoid").read_text() == "3", "the lock to return after a kill"
    )
    assert rig.shell("getprop debug.perf_event_mlock_kb") == "\n"

    rig.set_state("setprop-refusal", "yes")
    record(rig, "--duration", "0.3")
    assert rig.cli.info("a.plumb")["samples"] == 0
    refusals = [w for w in rig.cli.warnings("a.plumb").values() if "sample" in w["message"].lower()]
    assert refusals and "security.perf_harden" in refusals[0]["fix"]
