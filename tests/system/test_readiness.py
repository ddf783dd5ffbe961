"""What is ready before a capture, and the targets that need more than a launch."""

import os
import signal

import pytest
from support import paths
from support.cli import wait_until

RACER, RELEASE = "com.acme.racer", "com.acme.upscale"
ASKED = ["-C", "process.rss,process.io_read,cpu.usage,battery.level", "--sample-rate", "100"]


def readiness(cli, *target, **options):
    return {row["id"]: row for row in cli.json("record", "--dry-run", *ASKED, *target, **options)}


def states(rows, *ids):
    return [rows[id]["state"] for id in ids]


def test_each_kind_of_app_is_told_apart_and_the_capture_agrees(rig):
    rig.harden_perf()
    rig.install_tracers("simpleperf")
    rig.set_state("profileable", "com.acme.office")
    rig.inside("mount", "-t", "tmpfs", "none", f"{rig.inner_root}/sys/class")
    rig.inside("mkdir", f"{rig.inner_root}/sys/class/power_supply")
    ids = ["process.rss", "process.io_read", "cpu.samples", "cpu.usage", "battery.level"]

    debuggable, profileable, release = (
        readiness(rig.cli, "--package", app) for app in (RACER, "com.acme.office", RELEASE)
    )

    assert states(debuggable, *ids) == ["ready", "ready", "ready", "ready", "absent"]
    assert states(profileable, *ids) == ["ready", "denied", "ready", "ready", "absent"]
    assert states(release, *ids) == ["ready", "denied", "denied", "ready", "absent"]
    assert (
        "<profileable" in release["cpu.samples"]["reason"]
        and "debuggable" in release["process.io_read"]["reason"]
    )
    assert (
        not rig.commands("am", "start")
        and not rig.commands("su")
        and not list(rig.cli.folder.glob("*.plumb"))
    )
    assert rig.shell("getprop security.perf_harden") == "1\n"

    for app, rows in ((RACER, debuggable), (RELEASE, release)):
        said = rig.cli.run(
            "record", *ASKED, "--package", app, "--duration", "0.8", "-o", "a.plumb", "--force"
        ).stderr
        recorded = {track["id"] for track in rig.cli.info("a.plumb")["tracks"] if track["count"] > 0}
        assert [id in recorded for id in ids] == [state == "ready" for state in states(rows, *ids)]
        assert said.index("Absent: battery.level") < said.index("Recording to")


def test_a_perf_lock_that_does_not_move_is_denied(rig):
    rig.harden_perf()
    rig.set_state("setprop-refusal", "yes")

    row = readiness(rig.cli, "--package", RACER)["cpu.samples"]

    assert row["state"] == "denied" and "perf_harden" in row["reason"]


def test_a_broken_run_as_and_a_lock_are_found_before_the_start(rig):
    rig.set_state("run-as-refusal", "couldn't stat")
    rig.lock()

    rows = readiness(rig.cli, "--package", RACER)

    assert states(rows, "process.rss", "cpu.samples", "screen") == ["ready", "denied", "denied"]
    assert "couldn't stat" in rows["cpu.samples"]["reason"] and not rig.commands("input")


def test_another_users_process_is_tried_itself(rig):
    rows = readiness(rig.cli, "-d", "127.0.0.1:5555", "--pid", "1")

    assert states(rows, "process.rss", "process.io_read", "cpu.samples") == ["ready", "denied", "denied"]
    rig.cli.run("record", "--dry-run", "-C", "process.io_read", "--package", RELEASE, status=1)
    assert "No running process" in rig.cli.run("record", "--dry-run", "--pid", "4194303", status=1).stderr


@pytest.mark.parametrize("su", ["command", "user"])
def test_root_samples_a_release_app(rig, su):
    record = ["record", *ASKED, "--package", RELEASE, "--root", "--duration", "0.8", "-o", "a.plumb"]
    assert "Root is denied on Pixel 8: “Permission denied”" in rig.cli.run(*record, status=1).stderr
    rig.set_state("su", su)

    rig.cli.run(*record)

    assert rig.cli.info("a.plumb")["samples"] > 0 and "app-not-debuggable" not in rig.cli.warnings("a.plumb")
    wait_until(lambda: not rig.agents(), "root's agent to end")


def test_attaching_leaves_the_app_as_it_runs(rig):
    record = [
        "record",
        *ASKED,
        "--package",
        RACER,
        "--attach",
        "-C",
        "thread.*",
        "--duration",
        "0.8",
        "-o",
        "a.plumb",
    ]
    rig.shell("am start -n com.acme.racer2/.Main")
    assert "is not running" in rig.cli.run(*record, status=1).stderr
    rig.shell(f"am start -n {RACER}/.Main")
    wait_until(lambda: rig.processes(f"{RACER}:push"), "the app")
    pids = rig.processes(RACER)

    rig.cli.run(*record)

    assert rig.processes(RACER) == pids and not rig.commands("am", "force-stop")
    assert rig.cli.info("a.plumb")["samples"] > 0
    assert "RenderThread" in {row["name"] for row in rig.cli.report("a.plumb", "threads")}


def test_an_app_that_restarts_is_followed(rig):
    package = "com.acme.racer2"
    with rig.recording("a.plumb", "--package", package, "--sample-rate", "500") as process:
        os.kill(*rig.processes(package), signal.SIGKILL)
        wait_until(lambda: not rig.processes(package), "the app to end")
        rig.set_state("launch-seconds", "0.3")
        rig.shell(f"am start -n {package}/.Main --ei frames 30 --ei burn_ms 300")
        assert process.wait(60) == 0

    assert "app-restarted" in rig.cli.warnings("a.plumb")
    assert len({row["pid"] for row in rig.cli.report("a.plumb", "threads")}) == 2
    assert (
        rig.cli.counters("a.plumb")["process.cpu_time"]["total"] > 300e6
        and rig.cli.info("a.plumb")["samples"] > 100
    )


def test_a_work_profile(rig):
    record = ["record", "--package", RACER, "--user", "10", "--duration", "0.2", "-o", "a.plumb"]
    rig.set_state("profile", "paused")
    assert "“Work profile” is paused" in rig.cli.run(*record, status=1).stderr
    assert "0 (Owner), 10 (Work profile)" in rig.cli.run("apps", "--user", "11", status=1).stderr
    rig.set_state("profile", "running")

    rig.cli.run(*record)

    assert rig.commands("am", "start")[0][2:4] == ["--user", "10"]
    assert rig.cli.counters("a.plumb")["process.rss"]["max"] > 0
    assert "com.acme.racer2" not in {row["package"] for row in rig.cli.json("apps", "--user", "10")}


@pytest.mark.parametrize(
    "args, complaint",
    [
        ("--attach --pid 1", "go with --package"),
        ("--user 0 true", "go with --package"),
        ("--push --system-wide", "goes with a COMMAND"),
        ("--json true", "goes with --dry-run"),
        (f"--package {RACER} --attach --activity A", "launches nothing"),
    ],
)
def test_options_that_do_not_go_together(cli, args, complaint):
    assert complaint in cli.run("record", *args.split(), status=2).stderr


def test_a_program_to_push_must_be_here(rig):
    assert "on this computer" in rig.cli.run("record", "--push", "nowhere", status=1).stderr
    assert (
        "built for aarch64"
        in rig.cli.run("record", "--push", paths.PROGRAMS / "workload-aarch64", status=1).stderr
    )
