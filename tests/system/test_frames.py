"""Frames from an Android app through real adbd (tests/rig/android/frames.py), and from a real trace."""

import contextlib
import signal

import pytest
from support import paths
from support.cli import wait_until
from support.gui import NO_NETWORK
from support.rig import SERIAL

ANNOTATED = paths.PROGRAMS / "annotated/annotated"
REFRESH_NS = 16666667
GAME = "9b2c1e0 SurfaceView[com.acme.racer/com.acme.racer.Main$(id) <b>&](BLAST)#74"
RECORD = ("--package", "com.acme.racer", "-C", "frame.times,process.rss")


@contextlib.contextmanager
def recording(rig):
    with rig.recording("a.plumb", *RECORD) as process:
        yield
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def record_frames(rig, count):
    with recording(rig):
        wait_until(lambda: len(rig.commands("dumpsys")) > 12, "several dumps")
        wait_until(lambda: len(rig.cli.report("a.plumb", "frames")) >= count, "frames")
    return rig.cli.report("a.plumb", "frames")


def stats(cli, capture, *args):
    return {row["metric"]: row["value"] for row in cli.report(capture, "frame-stats", *args)}


def gaps(frames):
    """Returns the time between each frame and the next, where there is any."""
    pauses = (b["start_ns"] - a["start_ns"] - a["duration_ns"] for a, b in zip(frames, frames[1:]))
    return [pause for pause in pauses if pause != 0]


@pytest.mark.parametrize("mode, sdk", [("game", "35"), ("views", "34")])
def test_each_frame_of_the_app_counts_once(rig, mode, sdk):
    rig.set_state("frames", mode)
    rig.set_state("ro.build.version.sdk", sdk)
    frames = record_frames(rig, 60)
    figures = stats(rig.cli, "a.plumb")

    assert {(row["duration_ns"], row["verdict"]) for row in frames} == {
        (REFRESH_NS, "ok"),
        (3 * REFRESH_NS, "jank"),
    }
    assert sum(gaps(frames)) == 0 or 0 < sum(gaps(frames)) <= figures["lost_ns"] + 3 * REFRESH_NS
    assert (figures["budget_ns"], figures["budget_inferred"]) == (REFRESH_NS, 0)
    summary = rig.cli.run("report", "a.plumb", "--view", "frame-stats").stderr
    assert (f"SurfaceFlinger: {GAME}" if mode == "game" else "gfxinfo: com.acme.racer") in summary
    assert "frames-missing" not in rig.cli.warnings("a.plumb")
    assert not [words for words in rig.commands("dumpsys") if "racer2" in words[-1]]
    wait_until(lambda: not rig.agents(), "the watcher to end")


def test_a_saved_range_has_only_whole_frames(rig):
    rig.set_state("frames", "game")
    frames = record_frames(rig, 20)
    start, end = (f"{(frames[i]['start_ns'] + 5e6) / 1e9:.6f}" for i in (2, 9))
    rig.cli.run("export", "a.plumb", "--from", start, "--to", end, "-o", "b.plumb")

    kept = rig.cli.report("b.plumb", "frames")
    assert [row["duration_ns"] for row in kept] == [row["duration_ns"] for row in frames[3:9]]


def test_a_history_that_was_outrun_is_a_loss_and_not_a_long_frame(rig):
    rig.set_state("frames", "game")
    rig.set_state("refresh-ns", "2000000")
    rig.set_state("frames-stall", "0.6")
    frames = record_frames(rig, 400)
    warnings = rig.cli.warnings("a.plumb")

    assert max(row["duration_ns"] for row in frames) == 6000000
    assert min(gaps(frames)) > 0
    assert stats(rig.cli, "a.plumb")["lost_ns"] >= sum(gaps(frames))
    assert "frames-lost" in warnings and "data-lost" not in warnings


@pytest.mark.parametrize(
    "mode, cause", [("", "No layer of com.acme.racer advanced"), ("hang", "failed: It did not answer")]
)
def test_without_frames_one_warning_says_why(rig, mode, cause):
    rig.set_state("frames", mode)
    with recording(rig):
        wait_until(lambda: rig.commands("dumpsys", "SurfaceFlinger"), "a dump")

    (warning,) = [each for each in rig.cli.info("a.plumb")["warnings"] if "frame" in each["code"]]
    assert warning["code"] == "frames-missing" and "screen on" in warning["fix"]
    # On a loaded machine the last look may run out of time too.
    assert cause in warning["message"] or "did not answer" in warning["message"]
    assert "holds no frames" in rig.cli.run("report", "a.plumb", "--view", "frames").stderr
    wait_until(lambda: not rig.agents() and not rig.processes("dumpsys"), "the watcher to end")


def test_a_native_program_is_offered_frames_and_told_where_they_come_from(rig):
    offers = {offer["id"]: offer for offer in rig.cli.json("counters", "-d", "local")}
    assert offers["frame.times"]["available"]

    rig.cli.run("record", "-d", SERIAL, "-C", "frame.times", "-o", "a.plumb", "--", "true")
    assert "frame marks" in rig.cli.warnings("a.plumb")["frames-missing"]["fix"]
    assert not rig.commands("dumpsys", "SurfaceFlinger")
    rig.cli.run("record", "-d", SERIAL, "-C", "frame.*", "-o", "b.plumb", "--", "true")
    assert "frames-missing" not in rig.cli.warnings("b.plumb")


def test_naming_frames_is_enough_for_marks(cli):
    cli.run("record", "-C", "frame.times", "-o", "a.plumb", "--", ANNOTATED, "tour", wrapper=NO_NETWORK)
    assert "Frame marks" in cli.run("report", "a.plumb", "--view", "frames").stderr


def test_a_real_trace_gives_an_apps_frames_with_androids_verdicts(cli):
    trace = paths.SHARED / "traces/android-startup.perfetto-trace"
    if not trace.exists():
        pytest.skip("../shared is absent")
    cli.run("import", trace, "-o", "a.plumb")
    frames = cli.report("a.plumb", "frames")
    display = cli.report("a.plumb", "frames", "--frames", "frame.actual[513]")

    # SurfaceFlinger worked for 10 to 16 ms on each of these. The others follow a pause.
    assert [display[i]["duration_ns"] for i in (2, 3, 4, 5, 7, 8)] == pytest.approx(
        [REFRESH_NS] * 6, rel=0.01
    )
    assert len(gaps(display)) == 2 and not gaps(frames)
    assert "jank" in {row["verdict"] for row in frames}
    assert "· Frame timeline: " in cli.run("report", "a.plumb", "--view", "frames").stderr
    assert "frame.actual[7663]" in cli.run("report", "a.plumb", "--frames", "typo", status=1).stderr
