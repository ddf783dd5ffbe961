"""Listing and recording apps, through real adbd with the stand-in Android behind it."""

import os
import pathlib
import re
import signal

import pytest
from support.cli import wait_until

RACER = "com.acme.racer"
APPS = {
    RACER: (f"{RACER}/.Main", True),
    "com.acme.racer2": ("com.acme.racer2/.Main", True),
    "com.acme.upscale": ("com.acme.upscale/.ui.Home", False),
    "com.acme.skyline": ("com.acme.skyline/com.unity3d.player.UnityPlayerActivity", True),
    "com.acme.sync": (None, True),
    "com.acme.office": ("com.acme.office/.Text", False),
    "com.acme.twins": ("com.acme.twins/.Left", False),
    "com.acme.tv": ("com.acme.tv/.Browse", False),
}


def list_apps(rig):
    apps = rig.cli.json("apps")
    return {
        app["package"]: (app["activity"] or None, app["debuggable"])
        for app in apps
        if "acme" in app["package"]
    }


def record(rig, *args, package=RACER, **options):
    return rig.cli.run("record", "--package", package, "-o", "a.plumb", "--force", *args, **options)


def log_text(rig):
    return rig.cli.run("report", "a.plumb", "--view", "log").stdout


def own_accounts(rig):
    """Returns the CPU time and faults that the app's processes logged as they ended."""
    accounts = re.findall(r"finished cpu_ns=(\d+) faults=(\d+)", rig.shell("logcat -d"))
    return [sum(map(int, column)) for column in zip(*accounts)]


def stolen_ns():
    return int(pathlib.Path("/proc/stat").read_text().split()[8]) * 10**9 / os.sysconf("SC_CLK_TCK")


def test_the_stand_in_refuses_what_a_phone_refuses(rig):
    program = rig.push("/bin/true")

    for command, refusal in [
        (f"run-as {RACER} {program}", "exec failed"),
        (f"run-as {RACER} sh -c {program}", "Permission denied"),
        (f"run-as {RACER} touch /data/local/tmp/new", "cannot touch"),
        (f"run-as {RACER} cat /proc/stat", "Permission denied"),
        ("run-as com.acme.upscale true", "not debuggable"),
        (f"ls /data/user/0/{RACER}", "Permission denied"),
        (f"am start -n {RACER}/.Main -force-vulkan", "NumberFormatException"),
    ]:
        assert refusal in rig.shell(f"! {command} 2>&1")
    assert "does not exist" in rig.shell(f"am start -n {RACER}/.Nope 2>&1")
    assert rig.shell(f"run-as {RACER} sh -c 'cp {program} . && ./true && id -u'") == "10101\n"


def test_apps_are_listed_in_a_few_commands(rig):
    assert list_apps(rig) == APPS
    assert len(rig.commands()) < 15


def test_apps_are_listed_without_the_quick_tools(rig):
    rig.set_state("old-tools", "yes")

    # Without the query, two equal launchers give only the system's chooser.
    assert list_apps(rig) == APPS | {"com.acme.twins": (None, False), "com.acme.tv": (None, False)}


def test_a_failed_listing_is_not_an_empty_one(rig):
    rig.set_state("pm", "fail")

    assert "permission to access user 150" in rig.cli.run("apps", status=1).stderr


def test_the_current_user_is_listed_and_recorded(rig):
    rig.set_state("user", "10")
    assert set(list_apps(rig)) == set(APPS) - {"com.acme.racer2"}

    record(rig, "--args", "--ei frames 30")

    assert rig.commands("am", "start")[0][:4] == ["am", "start", "--user", "10"]
    assert rig.commands("run-as")[-1][:4] == ["run-as", RACER, "--user", "10"]
    assert rig.cli.counters("a.plumb")["process.cpu_time"]["total"] > 0


def test_all_of_the_app_and_nothing_else_is_recorded(rig):
    rig.shell("am start -n com.acme.racer2/.Main --ei burn_ms 1000")
    rig.shell(f"am start -n {RACER}/.BenchActivity")

    before = stolen_ns()
    record(rig, "--args", "--ei frames 45 --ei burn_ms 1000 --ei pages 20000")
    stolen = stolen_ns() - before

    info = rig.cli.info("a.plumb")
    assert info["complete"] and (info["target"]["package"], info["target"]["activity"]) == (
        RACER,
        f"{RACER}/.Main",
    )
    assert not {"app-not-debuggable", "run-as-failed"} & set(rig.cli.warnings("a.plumb"))
    counters, (cpu_ns, faults) = rig.cli.counters("a.plumb"), own_accounts(rig)
    # Perf events count time that a hypervisor took, and under run-as the agent cannot read how much.
    assert 0.98 * cpu_ns <= counters["process.cpu_time"]["total"] <= 1.02 * cpu_ns + stolen
    assert counters["process.page_faults"]["total"] == pytest.approx(faults, rel=0.02)
    assert counters["cpu.usage"]["max"] > 0

    threads = rig.cli.report("a.plumb", "threads")
    assert len({thread["pid"] for thread in threads}) == 2
    assert "RenderThread" in {thread["name"] for thread in threads}
    log = log_text(rig)
    assert f"{RACER} started {RACER}.Main" in log and f"{RACER}:push frame 30" in log
    assert "racer2" not in log and "BenchActivity" not in log
    wait_until(lambda: not rig.agents(), "the agents to end")


def test_stopping_leaves_the_app_running(rig):
    with rig.recording("a.plumb", "--package", RACER) as process:
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)

    assert process.returncode == 0 and rig.cli.info("a.plumb")["complete"]
    wait_until(lambda: not rig.agents() and not rig.processes("logcat"), "the agents to end")
    assert rig.processes(RACER)


def test_a_crash_is_in_the_log(rig):
    record(rig, "--args", "--ez crash true --ei frames 40")

    assert "Fatal signal 6 (SIGABRT)" in log_text(rig)


def test_a_crash_is_reported_while_another_process_lives(rig):
    with rig.recording("a.plumb", "--package", RACER, "--args", "--ez crash true --ei frames 90"):
        wait_until(lambda: rig.cli.info("a.plumb")["target"]["crashed"], "the crash")
        assert not rig.cli.info("a.plumb")["target"]["ended"]


def test_a_force_stop_is_named(rig):
    with rig.recording("a.plumb", "--package", RACER) as process:
        rig.shell(f"am force-stop {RACER}")
        _, stderr = process.communicate(timeout=60)

    assert process.returncode == 1 and "force-stopped" in stderr
    assert "app-force-stopped" in rig.cli.warnings("a.plumb")


def test_a_slow_launch_does_not_use_up_the_duration(rig):
    rig.set_state("launch-seconds", "1.5")
    record(rig, "--duration", "1")

    assert rig.cli.info("a.plumb")["duration_ns"] >= 2.5e9
    assert rig.cli.counters("a.plumb")["process.cpu_time"]["total"] > 0


def test_activity_and_arguments_reach_am_intact(rig):
    text = 'it\'s "$HOME" `id`; * #1 é'
    arguments = (
        "--es scene 'night city' --es text 'it'\\''s \"$HOME\" `id`; * #1 é' --es none '' --ei frames 5"
    )
    words = ["--es", "scene", "night city", "--es", "text", text, "--es", "none", "", "--ei", "frames", "5"]

    for typed, component in [
        ("BenchActivity", f"{RACER}/.BenchActivity"),
        (".Main$Replay", f"{RACER}/.Main$Replay"),
        (f"{RACER}.Unlisted", f"{RACER}/{RACER}.Unlisted"),
        (f"{RACER}/.Main", f"{RACER}/.Main"),
    ]:
        record(rig, "--activity", typed, "--args", arguments, "--duration", "0.3")

        assert rig.commands("am", "start")[-1] == ["am", "start", "--user", "0", "-n", component, *words]
        assert rig.cli.info("a.plumb")["target"]["activity"] == component


def test_failed_launches_say_why_and_leave_nothing(rig, work):
    for args, phrases in [
        (["--activity", "Nope"], ["is unknown", "does not exist", ".BenchActivity, .Main, .Main$Replay."]),
        (["--activity", "Nope", "--args", "-W"], ["is unknown"]),
        (["--activity", "Secret"], ["is not exported", 'android:exported="true"']),
        (["--args", "--ed ratio 0.5"], ["were refused", "Unknown option: --ed"]),
    ]:
        stderr = record(rig, *args, status=1).stderr

        assert all(phrase in stderr for phrase in phrases), stderr
        assert not (work / "a.plumb").exists()
        wait_until(lambda: not rig.agents(), "the agents to end")


def test_mistakes_are_caught_before_the_launch(rig):
    for package, args, status, phrase in [
        ("com.acme.skyline", ["--args", "-force-vulkan"], 2, "--es unity -force-vulkan"),
        (RACER, ["--activity", "com.acme.racer2/.Main"], 2, "the application is com.acme.racer."),
        ("com.acme.sync", [], 1, "--activity"),
        ("com.acme.racre", [], 1, "Did you mean com.acme.racer"),
        ("com.acme", [], 1, "is not installed"),
    ]:
        assert phrase in record(rig, *args, package=package, status=status).stderr

    assert rig.commands("am", "start") == rig.commands("am", "force-stop") == []


def test_an_app_that_is_not_debuggable_records_after_a_warning(rig):
    stderr = record(rig, "--args", "--ei frames 40 --ei burn_ms 1500", package="com.acme.upscale").stderr

    assert stderr.index("android:debuggable") < stderr.index("Recording")
    assert "app-not-debuggable" in rig.cli.warnings("a.plumb")
    counters = rig.cli.counters("a.plumb")
    assert counters["process.cpu_time"]["total"] == pytest.approx(own_accounts(rig)[0], rel=0.05)
    assert counters["process.rss"]["max"] > 0 and "com.acme.upscale started" in log_text(rig)


def test_a_broken_run_as_is_quoted_and_the_rest_records(rig):
    rig.set_state("run-as-refusal", "couldn't stat")

    record(rig, "--args", "--ei frames 30 --ei burn_ms 100")

    assert "couldn't stat" in rig.cli.warnings("a.plumb")["run-as-failed"]["fix"]
    assert rig.cli.counters("a.plumb")["process.cpu_time"]["total"] > 0


def test_the_apps_folder_keeps_no_agent(rig):
    rig.shell(f"run-as {RACER} sh -c 'touch own-file plumbline-agent-99999'")

    record(rig, "--duration", "0.1")

    assert "run-as-failed" not in rig.cli.warnings("a.plumb")
    assert [path.name for path in (rig.root / f"data/user/0/{RACER}").iterdir()] == ["own-file"]


def test_a_locked_phone_waits_to_be_unlocked(rig):
    rig.lock()

    with rig.cli.start("record", "--package", RACER, "--duration", "0.2", "-o", "a.plumb") as process:
        try:
            wait_until(lambda: len(rig.commands("wm", "dismiss-keyguard")) > 1, "a second look at the lock")
            assert rig.commands("am", "start") == []
        finally:
            rig.unlock()
        stderr = process.communicate(timeout=60)[1]

    assert process.returncode == 0 and stderr.count("Unlock") == 1
    assert len(rig.commands("am", "start")) == 1


def test_a_swipe_lock_is_dismissed(rig):
    rig.lock()
    rig.set_state("lock", "swipe")

    assert "Unlock" not in record(rig, "--duration", "0.1").stderr
    assert "isKeyguardShowing=false" in rig.shell("dumpsys window")
