"""Android's system trace and simpleperf, through real adbd with the stand-ins of tests/rig/tracers/."""

import contextlib
import shutil
import signal
import time

import pytest
from support import paths
from support.cli import wait_until
from support.rig import SERIAL, Rig

RACER = "com.acme.racer"
RELEASE = "com.acme.upscale"
GPU_PROPERTY = "debug.graphics.gpu.profiler.perfetto"
MLOCK_PROPERTY = "debug.perf_event_mlock_kb"
JAVA_PATH = "android.os.Looper.loop;com.acme.upscale.Scaler.scale"
MS = 1_000_000
# Markers, scheduling, a property and a file on the device.
EVERY_KIND = ("--package", RELEASE, "-C", "process.rss,atrace.app,sched.*,gpu.stages,cpu.samples")


def equip(rig):
    rig.install_tracers("perfetto", "simpleperf")
    rig.set_state("profileable", RELEASE)
    return rig


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("phone")) as rig:
        yield equip(rig)


@pytest.fixture
def phone(shared):
    """One device serves every test, and is put back after each."""
    folder = shared.root / "rig/state"
    states = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    yield shared
    shared.shell(f"for app in {RACER} {RELEASE} com.acme.office; do am force-stop $app; done")
    for path in [*folder.iterdir(), *shared.root.glob("tmp/*.runs"), *shared.cli.folder.glob("*.plumb")]:
        if path in states:
            path.write_bytes(states[path])
        elif path.is_file():
            path.unlink()


def record(rig, *args, package=RACER, seconds=0.3):
    options = ("--package", package, "--duration", seconds, "--no-download", "-o", "a.plumb", "--force")
    said = rig.cli.run("record", *options, *args).stderr
    info = rig.cli.info("a.plumb")
    assert info["complete"]
    return {**info, "said": said}


def warnings(info, code):
    return [warning for warning in info["warnings"] if warning["code"] == code]


def counts(info):
    return {track["id"]: track["count"] for track in info["tracks"]}


def slices(rig, *args, capture="a.plumb"):
    return {row["name"]: row for row in rig.cli.report(capture, "slices", *args)}


def seconds(time_ns):
    return f"{time_ns / 1e9:.9f}"


def state(rig, name):
    path = rig.root / "rig/state" / name
    return path.read_text() if path.exists() else ""


def escorts(rig):
    lines = rig.inside("sh", "-c", "cat /proc/[0-9]*/cmdline 2>/dev/null; true").stdout
    return lines.count("--escort")


def is_clean(rig):
    files = [*rig.root.glob("data/local/tmp/*"), *rig.root.glob("data/misc/perfetto-traces/*")]
    return (
        not any(rig.processes(name) for name in ("perfetto", "simpleperf", "plumbline-agent"))
        and [file.name for file in files] == ["plumbline-agent"]
        and state(rig, GPU_PROPERTY) == state(rig, MLOCK_PROPERTY) == ""
    )


@contextlib.contextmanager
def tracing_everything(rig, capture):
    with rig.recording(capture, *EVERY_KIND) as process:
        assert state(rig, GPU_PROPERTY) == "1" and state(rig, MLOCK_PROPERTY)
        assert rig.processes("perfetto") and list(rig.root.glob("data/local/tmp/*.data"))
        yield process


@pytest.fixture(scope="module", autouse=True)
def silenced(tmp_path_factory):
    """A device whose link fell silent. That takes ten seconds to notice, so other tests run meanwhile."""
    with Rig(tmp_path_factory.mktemp("silenced")) as rig:
        with tracing_everything(equip(rig), "a.plumb"):
            rig.freeze()
        yield rig


def test_sources_are_offered_with_their_reasons(phone):
    def offers():
        return {offer["id"]: offer for offer in phone.cli.json("counters", "-d", SERIAL)}

    listed = offers()
    ids = ["atrace.app", "atrace.aidl", "frame.timeline", "power.rails", "gpu.stages", "gpu.counters"]
    assert all(listed[id]["available"] for id in [*ids, "sched.cores"]) and "atrace.sched" not in listed
    assert listed["gpu.counter.vertices_shaded"]["description"] == "About Vertices Shaded"
    assert [offer["unit"] for id, offer in listed.items() if id.startswith("gpu.counter.")] == ["", "%", "/s"]

    phone.set_state("perfetto-sources", "linux.ftrace")
    listed = offers()
    assert listed["atrace.app"]["available"] and "Android 12" in listed["frame.timeline"]["reason"]
    assert not listed["gpu.counters"]["available"] and "gpu.counter.vertices_shaded" not in listed

    phone.set_state("perfetto-fault", "garbled")
    assert "malformed" in offers()["atrace.app"]["reason"]

    for sdk in ("34", "29"):
        phone.set_state("ro.build.version.sdk", sdk)
        assert [app["package"] for app in phone.cli.json("apps") if app["profileable"]] == [RELEASE]


def test_trace_arrives_while_recording_on_the_agents_clock(phone):
    with phone.recording(
        "a.plumb", "-t", "system-trace", "-C", "thread.cpu_time", "--package", RACER
    ) as process:
        # They are held for longer than this, and each look costs a process.
        time.sleep(2)
        wait_until(lambda: "Frame" in slices(phone), "markers before the end")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0, process.stderr.read()
    assert is_clean(phone)

    (run,) = phone.tracer_runs("perfetto")
    ftrace = run["sources"]["linux.ftrace"]["ftrace_config"]
    assert run["path"] == "-" and not run["app_was_running"]
    assert (ftrace["atrace_apps"], ftrace["atrace_categories"]) == ([RACER, f"{RACER}:*"], ["gfx", "view"])
    gpu = run["sources"]["gpu.counters.adreno"]["gpu_counter_config"]
    assert gpu == {"counter_period_ns": 5 * MS, "counter_ids": [1, 3]}

    info = phone.cli.info("a.plumb")
    assert info["complete"] and not [w for w in info["warnings"] if not w["code"].startswith("counter-")]
    assert not [id for id in counts(info) if "~" in id]
    counters = phone.cli.counters("a.plumb")
    assert [row["mean"] for id, row in counters.items() if id.startswith("power.rail")] == [pytest.approx(2)]
    assert counters["gpu.counter.gpu_percent_utilization"]["max"] == 3

    # The agent read the log line, and perfetto the marker of the same instant.
    (beacon,) = [row["time_ns"] for row in phone.cli.report("a.plumb", "log") if row["text"] == "Beacon"]
    assert "Beacon" in slices(phone, "--from", seconds(beacon - MS // 2), "--to", seconds(beacon + MS // 2))

    # No frame is missing between the first and the capture's end, which the trace does not move.
    n_frames = (info["duration_ns"] - beacon) / (20 * MS)
    rows = slices(phone)
    for name in ("Frame", "composite", "Binning"):
        assert rows[name]["count"] == pytest.approx(n_frames, abs=1.5), name
    assert rows["Frame"]["max_ns"] == 3 * MS
    assert counts(info)["sched.cores[0]"] == pytest.approx(n_frames, abs=1.5)
    tids = [row["tid"] for row in phone.cli.report("a.plumb", "threads")]
    assert len(tids) == len(set(tids))


def test_device_that_cannot_stream_hands_over_a_file(phone):
    phone.set_state("perfetto-fault", "no-pipe")
    phone.set_state(GPU_PROPERTY, "0")
    info = record(phone, "-C", "atrace.app,gpu.stages")

    streamed, filed = phone.tracer_runs("perfetto")
    assert filed["path"].startswith("/data/misc/perfetto-traces/") and not filed["app_was_running"]
    assert sorted(filed["sources"]) == ["gpu.renderstages", "linux.ftrace", "linux.process_stats"]
    assert not info["warnings"] and set(slices(phone)) == {"Beacon", "Frame", "Binning"}
    assert state(phone, GPU_PROPERTY) == "0"
    phone.set_state(GPU_PROPERTY, None)
    assert is_clean(phone)


@pytest.mark.parametrize("name", ["android-startup.perfetto-trace", "android-gpu-counters.pftrace"])
def test_real_trace_is_replayed_into_the_capture(phone, name):
    if not (paths.SHARED / "traces" / name).exists():
        pytest.skip(f"{name} is not in the reference data")
    shutil.copyfile(paths.SHARED / "traces" / name, phone.root / "rig/replay")
    (phone.root / "rig/replay").chmod(0o644)
    phone.set_state("perfetto-replay", "/rig/replay")

    if "gpu" in name:
        info = record(phone, "-C", "gpu.counter.percent_vertex_fetch_stall")
        (row,) = phone.cli.counters("a.plumb").values()
        # The trace goes on for six seconds, at about 880 values a second.
        assert row["unit"] == "%" and 50 < row["count"] < info["duration_ns"] / MS
        return

    # It lasts 2.15 s.
    info = record(phone, "-C", "process.rss,sched.*,atrace.gfx,frame.*", seconds=2.2)
    assert not warnings(info, "trace-late")
    phone.cli.run("import", paths.SHARED / "traces" / name, "-o", "imported.plumb")

    def totals(capture):
        found = counts(phone.cli.info(capture))
        kinds = ("sched.cores[", "thread.slices", "frame.actual")
        return [sum(count for id, count in found.items() if id.startswith(kind)) for kind in kinds]

    # SOURCES.md counts 5,282 markers that begin, 2 of other kinds, and 10 + 6 actual frames.
    turns, markers, frames = totals("a.plumb")
    assert (turns, markers, frames) == (totals("imported.plumb")[0], pytest.approx(5283, abs=1), 16)


def test_what_is_not_captured_is_warned_of(phone):
    phone.set_state("perfetto-sources", "linux.ftrace linux.process_stats android.power")
    phone.set_state("perfetto-silent", "android.power")
    info = record(phone, "-C", "frame.timeline,power.rails,atrace.app,gpu.stages")
    assert [w["message"].split()[0] for w in warnings(info, "trace-source-missing")] == ["frame.timeline"]
    assert [w["message"].split()[0] for w in warnings(info, "trace-source-empty")] == [
        "power.rails",
        "gpu.stages",
    ]
    assert "Frame" in slices(phone)

    phone.set_state("perfetto-fault", "babble")
    assert "damaged" in warnings(record(phone, "-C", "atrace.app"), "perfetto-ended")[0]["message"]
    wait_until(lambda: is_clean(phone), "the end of the tracer that is no longer read")

    # The agent takes the scheduling back.
    phone.set_state("perfetto-fault", "refuse")
    info = record(phone, "-C", "sched.*,atrace.app")
    assert "the session was refused" in warnings(info, "perfetto-failed")[0]["message"]
    assert "Running" in slices(phone)

    phone.set_state("ro.build.version.sdk", "29")
    phone.set_state("init.svc.traced", "stopped")
    info = record(phone, "-C", "process.rss,atrace.app,power.rails", seconds=0.1)
    (warning,) = warnings(info, "perfetto-off")
    assert "atrace.app, power.rails" in warning["message"] and "persist.traced.enable 1" in warning["fix"]

    tool = phone.root / "system/bin/perfetto"
    hidden = tool.rename(tool.with_name("hidden"))
    info = record(phone, "-t", "system-trace", seconds=0.1)
    hidden.rename(tool)
    assert warnings(info, "perfetto-missing") and is_clean(phone)


def test_capture_outlives_its_tracers(phone):
    # Android 10's perfetto has no list of sources, and does not say when they run.
    phone.set_state("ro.build.version.sdk", "29")
    phone.set_state("perfetto-fault", "die")
    phone.set_state("simpleperf-fault", "die")
    with phone.recording(
        "a.plumb", "--package", RELEASE, "-C", "process.rss,atrace.app,cpu.samples"
    ) as process:
        wait_until(lambda: not phone.processes("perfetto"), "perfetto's death")
        wait_until(lambda: not escorts(phone), "the escorts' end")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0

    info = phone.cli.info("a.plumb")
    assert info["complete"] and "status 137" in warnings(info, "perfetto-ended")[0]["message"]
    assert "No space left" in warnings(info, "simpleperf-failed")[0]["message"]
    assert slices(phone)["Frame"]["count"] > 5 and is_clean(phone)


def test_linux_is_warned_only_of_what_was_named(cli):
    def codes(template):
        cli.run("record", "-t", template, "-o", "a.plumb", "--force", "--", "true")
        return set(cli.warnings("a.plumb"))

    assert not [offer for offer in cli.json("counters", "-d", "local") if offer["id"].startswith("atrace")]
    assert not codes("power") & {"perfetto-missing", "counter-unknown"}
    assert "perfetto-missing" not in codes("everything") and "perfetto-missing" in codes("system-trace")


def test_agent_keeps_the_whole_systems_scheduling_unless_markers_need_tracefs(phone):
    tracing = f"{phone.inner_root}/sys/kernel/tracing"
    script = f"mount -t tmpfs none {tracing}; cd {tracing}; mkdir -p events/sched/sched_switch;"
    script += "echo 0 >tracing_on; install -m 666 tracing_on events/sched/sched_switch/enable"
    phone.inside("sh", "-ec", script)

    for ids in ("sched.*", "sched.*,atrace.app"):
        phone.cli.run("record", "--system-wide", "-C", ids, "--duration", 0.1, "-o", "a.plumb", "--force")
    phone.inside("umount", tracing)
    (run,) = phone.tracer_runs("perfetto")
    ftrace = run["sources"]["linux.ftrace"]["ftrace_config"]
    assert "sched/sched_switch" in ftrace["ftrace_events"] and ftrace["atrace_apps"] == ["*"]
    assert set(phone.cli.warnings("a.plumb")) == {"trace-source-empty"}


def test_profileable_app_is_sampled_by_simpleperf(phone):
    info = record(phone, "-C", "process.rss", "--sample-rate", 500, package=RELEASE)

    (run,) = phone.tracer_runs("simpleperf")
    assert (run["f"], run["call_graph"], run["app_was_running"]) == (500, "dwarf", False)
    (path,) = [row for row in phone.cli.report("a.plumb", "call-paths") if row["self"]]
    assert path["path"].endswith(f"{JAVA_PATH};resample") and path["self"] == info["samples"]
    assert 20 < info["samples"] <= info["duration_ns"] / (2 * MS) and not info["warnings"]
    assert phone.cli.counters("a.plumb")["cpu.samples.taken"]["total"] == info["samples"]
    assert not phone.tracer_runs("perfetto") and is_clean(phone)
    assert info["said"].count("Waiting for the device's stack samples") == 1

    phone.set_state("simpleperf-fault", "idle")
    info = record(phone, "-C", "cpu.samples", package=RELEASE, seconds=0.1)
    assert "took no samples" in warnings(info, "trace-source-empty")[0]["message"]

    info = record(phone, "-C", "process.rss,cpu.samples", package="com.acme.office", seconds=0.1)
    assert "<profileable" in warnings(info, "app-not-debuggable")[0]["fix"]
    assert info["samples"] == 0 and len(phone.tracer_runs("simpleperf")) == 2


def test_simpleperf_that_never_finds_the_app_is_ended(phone):
    phone.set_state("simpleperf-fault", "blind")
    info = record(phone, "-C", "cpu.samples", package=RELEASE, seconds=0.1)
    assert "never saw the app start" in warnings(info, "simpleperf-failed")[0]["message"]
    wait_until(lambda: is_clean(phone), "the end of both its halves")


def test_perfetto_samples_where_simpleperf_cannot(phone):
    phone.set_state("simpleperf-fault", "refuse")
    info = record(phone, "-C", "process.rss", "--sample-rate", 50, package=RELEASE)

    (run,) = phone.tracer_runs("perfetto")
    assert run["sources"]["linux.perf"]["perf_event_config"]["timebase"]["frequency"] == 50
    (path,) = [row for row in phone.cli.report("a.plumb", "call-paths") if row["self"]]
    assert path["path"].endswith(JAVA_PATH) and not warnings(info, "simpleperf-failed") and is_clean(phone)


def test_device_is_left_clean_however_the_capture_ends(phone):
    with tracing_everything(phone, "killed.plumb"):
        pass
    wait_until(lambda: is_clean(phone), "the clean-up after kill -9")

    with tracing_everything(phone, "unplugged.plumb") as process:
        phone.unplug()
        assert process.wait(60) == 1
    wait_until(lambda: is_clean(phone), "the clean-up after unplugging")
    assert {"link-lost", "simpleperf-failed"} <= set(phone.cli.warnings("unplugged.plumb"))

    phone.plug()
    phone.cli.run("record", *EVERY_KIND, "--activity", ".Absent", "-o", "failed.plumb", status=1)
    wait_until(lambda: is_clean(phone), "the clean-up after a failed launch")


def test_device_is_left_clean_when_the_link_falls_silent(silenced):
    wait_until(lambda: is_clean(silenced), "the clean-up after the silence")
