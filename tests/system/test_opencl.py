"""The OpenCL layer on PoCL, by each route. tests/programs/opencl/work.c says what each scene does."""

import collections
import contextlib
import os
import pathlib
import shutil
import signal
import subprocess
import tempfile

import pytest
from support import agent as agents
from support import paths
from support.cli import wait_until
from support.gpu import G710, Gpu, mali
from support.network import own_network
from support.rig import SERIAL, Rig
from support.timeline import Timeline

PROGRAMS = paths.PROGRAMS / "opencl"
WORK, LOOKUP, DRIVER = PROGRAMS / "cl-work", PROGRAMS / "cl-lookup", PROGRAMS / "cl-driver.so"
LAYERS = paths.AGENTS / "layers"
LAYER = LAYERS / f"glibc-{os.uname().machine}-libplumbline-opencl.so"
LONG_NAME = "a_kernel_whose_name_is_as_long_as_those_that_template_libraries_make_up"
NOTHING_FOUND = ["OpenCL 0, error 1", "close 1, error 0", "next 1", "platforms 0, loaded 0"]
G610 = {**G710, "gpu_id": 0xA8670005, "core_groups": [0x50005]}

# `record` sets both variables. These words, before a command, leave one route.
AS_LAYER = ["env", "-u", "LD_PRELOAD"]
PRELOADED = ["env", "-u", "OPENCL_LAYERS"]

pytestmark = pytest.mark.skipif(not WORK.exists(), reason="OpenCL's headers and loader are not installed")


@pytest.fixture(scope="module", autouse=True)
def pocl():
    """PoCL is the only platform, and compiles each kernel once."""
    with tempfile.TemporaryDirectory() as cache, pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_CACHE_DIR", cache)
        patch.setenv("OCL_ICD_VENDORS", "pocl.icd")
        yield pathlib.Path(cache)


@pytest.fixture(scope="module", autouse=True)
def alone():
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(own_network())
        except PermissionError as error:
            pytest.skip(str(error))
        yield


@pytest.fixture(scope="module")
def sanitized():
    """The words that load the layer's sanitized build. PoCL's compiler leaks."""
    runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    layer = LAYERS / "checked-libplumbline-opencl.so"
    options = ["ASAN_OPTIONS=detect_leaks=0", "UBSAN_OPTIONS=halt_on_error=1"]
    return ["env", f"LD_PRELOAD={runtime}", f"OPENCL_LAYERS={layer}", *options]


@pytest.fixture
def no_loader(work):
    """The words that put the stand-in driver in the loader's place."""
    shutil.copy(DRIVER, work / "libOpenCL.so.1")
    return ["env", f"LD_LIBRARY_PATH={work}"]


def check_order(timeline):
    """Of a program with one thread: each piece of work lies between its enqueue and the next clFinish."""
    enqueues = {call.flows[0]: call for call in timeline.calls if call.flows}
    assert len(enqueues) == len(timeline.work) > 0
    for slice in timeline.work:
        enqueue = enqueues[slice.flows[0]]
        finish = next(call for call in timeline.named("clFinish") if call.start >= enqueue.end)
        assert enqueue.start <= slice.start <= slice.end <= finish.end


def record(cli, *command):
    """With "on", what `env` starts has the layer preloaded too."""
    cli.run("record", "-C", "gpu.timeline", "--gpu-layer", "on", "-o", "a.plumb", "--", *command)
    timeline = Timeline(cli)
    assert timeline.info["target"]["exit_status"] == 0, timeline.output
    return timeline


def run(*command):
    return subprocess.check_output(command, text=True, timeout=120).splitlines()


def printed_times(timeline):
    return [list(map(int, line.split()[1:])) for line in timeline.output if line.startswith("times ")]


def check_kernels(timeline):
    assert timeline.count() == {"blur": 40, LONG_NAME: 3}
    durations = [end - start for _, _, start, end in printed_times(timeline)]
    assert [slice.end - slice.start for slice in timeline.named("blur")] == durations
    assert len(timeline.named("clFinish")) == 5 and len(timeline.named("clBuildProgram")) == 1
    check_order(timeline)


@pytest.mark.parametrize("route", [[], AS_LAYER, PRELOADED], ids=["both", "layer", "preloaded"])
def test_each_kernel_is_one_slice_with_the_programs_own_times(cli, route):
    timeline = record(cli, *route, WORK, "kernels")
    check_kernels(timeline)
    assert not timeline.warnings
    for slice, (queued, submitted, start, _) in zip(timeline.named("blur"), printed_times(timeline)):
        assert slice.args == {
            "kind": "kernel",
            "since_queued_ns": start - queued,
            "since_submitted_ns": start - submitted,
            "global_size": "64x30",
            "local_size": "8x2",
            "global_offset": "0x2",
        }
    labels = sorted({slice.track["label"] for slice in timeline.work})
    assert [label.partition(" (")[0] for label in labels] == ["OpenCL queue 0", "OpenCL queue 1"]


def test_driver_that_a_plugin_loaded_is_found(cli):
    check_kernels(record(cli, *PRELOADED, LOOKUP, "plugin", PROGRAMS / "cl-work-plugin.so", "kernels"))


@pytest.mark.parametrize("clock", ["far", "terse"])
def test_driver_with_no_loader_and_a_clock_of_its_own(cli, no_loader, clock):
    timeline = record(cli, *no_loader, f"STAND_IN_QUIRK={clock}", WORK, "kernels")
    check_kernels(timeline)
    assert printed_times(timeline)[0][2] > 2**63
    assert {"since_queued_ns" in slice.args for slice in timeline.work} == {clock == "far"}


@pytest.mark.parametrize(
    "how, library, has",
    [
        ("open", "libOpenCL.so.1", "SVM 1, vendor's own 0"),
        ("open", DRIVER, "SVM 0, vendor's own 1"),
        ("apart", DRIVER, "SVM 0, vendor's own 1"),
    ],
    ids=["loader", "driver", "namespace"],
)
def test_program_that_uses_dlsym_is_served_and_finds_what_it_would_have(cli, how, library, has):
    timeline = record(cli, LOOKUP, how, library)
    assert timeline.count() == {"clEnqueueFillBuffer": 5}
    assert timeline.output == [has]
    assert timeline.warnings == {"opencl-work-unfinished"}


def test_loader_that_the_program_closes_stays_for_the_layer(cli):
    assert record(cli, *AS_LAYER, LOOKUP, "open", "libOpenCL.so.1").count() == {"clEnqueueFillBuffer": 5}


def test_newer_loader_starts_and_ends_the_layer(cli):
    assert record(cli, *AS_LAYER, LOOKUP, "load", DRIVER, LAYER).count() == {"clEnqueueFillBuffer": 5}


def test_program_with_no_opencl_finds_none(cli):
    timeline = record(cli, LOOKUP, "probe")
    assert timeline.output == run(LOOKUP, "probe") == NOTHING_FOUND
    assert "no-gpu-api" in timeline.warnings and not timeline.calls


@pytest.mark.parametrize(
    "arch, emulator, triplet",
    [("aarch64", "qemu-aarch64", "aarch64-linux-gnu"), ("armv7", "qemu-arm", "arm-linux-gnueabihf")],
)
def test_dlsym_works_through_the_arm_builds(arch, emulator, triplet):
    program, layer = PROGRAMS / f"cl-lookup-{arch}", LAYERS / f"glibc-{arch}-libplumbline-opencl.so"
    if not program.exists() or not shutil.which(emulator):
        pytest.skip(f"it needs a compiler for {arch}, and {emulator}")
    command = [emulator, "-L", f"/usr/{triplet}", "-E", f"LD_PRELOAD={layer}", program, "probe"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.stdout.splitlines(), result.stderr) == (NOTHING_FOUND, "")


def test_program_that_makes_one_call_and_exits_is_caught(cli):
    cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", WORK, "one-call")
    assert cli.info("a.plumb")["target"]["exit_status"] == 0 and "no-gpu-api" not in cli.warnings("a.plumb")


def test_transfers_have_their_bytes(cli, sanitized):
    timeline = record(cli, *sanitized, WORK, "transfers")
    assert [(slice.name.removeprefix("clEnqueue"), slice.args["bytes"]) for slice in timeline.work] == [
        *zip(["WriteBuffer", "CopyBuffer", "FillBuffer"], [100, 101, 102]),
        *zip(["WriteBufferRect", "CopyBufferRect", "ReadBufferRect"], [20, 30, 40]),
        *zip(["MigrateMemObjects", "ReadBuffer", "MapBuffer", "UnmapMemObject"], [17384, 103, 104, 104]),
        *zip(["WriteImage", "FillImage", "CopyImage", "CopyImageToBuffer"], [64, 128, 192, 256]),
        *zip(["CopyBufferToImage", "ReadImage", "MapImage", "UnmapMemObject"], [320, 384, 448, 448]),
        *zip(["SVMMemFill", "SVMMemcpy", "SVMMigrateMem", "SVMMap", "SVMUnmap"], [200, 201, 202, 203, 203]),
    ]
    assert {slice.args["kind"] for slice in timeline.work} == {"transfer"}
    blocking = [call.name for call in timeline.calls if call.args.get("blocking")]
    assert blocking == ["clEnqueueReadBuffer", "clEnqueueMapBuffer", "clEnqueueMapImage", "clFinish"]
    check_order(timeline)


def test_native_kernel_is_a_slice_and_a_command_buffer_a_warning(cli):
    timeline = record(cli, WORK, "others")
    assert timeline.count() == {"clEnqueueNativeKernel": 1} and timeline.warnings == {"opencl-command-buffer"}


@pytest.mark.parametrize(
    "fault, warning", [("failing", "opencl-command-failed"), ("stopped", "opencl-no-times")]
)
def test_commands_without_times_are_a_warning_and_no_slice(cli, no_loader, fault, warning):
    timeline = record(cli, *no_loader, f"STAND_IN_QUIRK={fault}", WORK, "kernels")
    assert not timeline.work and timeline.warnings == {warning}


def test_program_sees_the_same_with_a_capture_with_none_and_with_no_layer(cli, sanitized):
    timeline = record(cli, *sanitized, WORK, "secrets")
    assert timeline.count() == {"blur": 6, "clEnqueueReadBuffer": 1}
    assert timeline.output == run(WORK, "secrets") == run("env", f"LD_PRELOAD={LAYER}", WORK, "secrets")
    assert sum("times -7, after the queue -7" in line for line in timeline.output) == 4
    assert [call.args["error"] for call in timeline.named("clEnqueueNDRangeKernel")[6:]] == [-36, -53]


def test_out_of_order_work_is_found_behind_work_that_never_runs(cli):
    timeline = record(cli, WORK, "out-of-order")
    assert timeline.count() == {"blur": 5} and "out of order" in timeline.work[0].track["label"]
    assert len(timeline.named("clWaitForEvents")) == 1
    assert timeline.warnings == {"opencl-work-unfinished"}


def test_threads_share_a_queue(cli, sanitized):
    timeline = record(cli, *sanitized, WORK, "threads")
    per_queue = collections.Counter(slice.track["instance"] for slice in timeline.work)
    assert sorted(per_queue.values()) == [250, 250, 250, 250, 1000]
    assert len({call.track["instance"] for call in timeline.named("clEnqueueNDRangeKernel")}) == 4


@pytest.mark.parametrize("scene", ["unseen", "fork"])
def test_work_that_is_finished_at_exit_is_reported_once(cli, scene):
    timeline = record(cli, WORK, scene)
    assert timeline.count() == {"blur": 7} and not timeline.warnings


def test_work_that_is_finished_when_the_capture_stops_is_reported(work, cli):
    with cli.start("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", WORK, "linger") as process:
        wait_until((work / "done").exists, "the kernels to run")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert Timeline(cli).count() == {"blur": 7}


def test_commands_beyond_the_layers_room_are_counted_as_lost(work, cli):
    command = ["env", f"OPENCL_LAYERS={LAYER}", str(WORK), "flood"]
    request = {"target": agents.PROGRAM, "counters": ["gpu.timeline"], "command": command, "rate_hz": 10}
    with open(work / "a.plumb", "w+b") as file:
        with subprocess.Popen([agents.NATIVE, "--pipe"], stdin=subprocess.PIPE, stdout=file) as agent:
            os.write(agent.stdin.fileno(), agents.message("request", **request))
            assert agent.wait(120) == 0
        file.seek(0)
        lost = sum(loss.slices for loss in agents.Stream().read_all(file).records["loss"])
    kept = {row["name"]: row["count"] for row in cli.report("a.plumb", "slices")}
    # An enqueue and a kernel each, the build, and the clFinish.
    assert sum(kept.values()) + lost == 2 * (65536 + 100) + 2 and kept["blur"] <= 65536


def test_queues_beyond_the_layers_room_are_left_alone_and_released_ones_make_room(cli, sanitized):
    timeline = record(cli, *sanitized, WORK, "queues")
    assert timeline.count() == {"blur": 256 + 600}
    assert len({slice.track["instance"] for slice in timeline.work}) == 256
    assert timeline.warnings == {"opencl-too-many-queues"}


def read_notes(said):
    """Returns {hash: (source, options)}."""
    notes = {note.key: note.value or "" for note in said.records["note"]}
    hashes = [key.rpartition(".")[2] for key in notes if key.startswith("opencl.source.")]
    return {hash: (notes[f"opencl.source.{hash}"], notes[f"opencl.options.{hash}"]) for hash in hashes}


def test_builds_are_slices_and_their_sources_notes(work, cli):
    calls = record(cli, WORK, "builds").calls
    assert [(call.name, call.args.get("options"), call.args.get("error")) for call in calls] == [
        ("clBuildProgram", "-DSTEP=1", None),
        ("clBuildProgram", None, -11),
        ("clCompileProgram", "-DPART", None),
        ("clLinkProgram", None, None),
    ]
    command = ["env", f"OPENCL_LAYERS={LAYER}", str(WORK), "builds"]
    notes = read_notes(agents.run(target=agents.PROGRAM, counters=["gpu.timeline"], command=command))
    assert len(notes) == 3 and [notes[call.args["program"]] for call in calls[1:3]] == [
        ("kernel void broken (", ""),
        ("kernel void idle (void) {}", "-DPART"),
    ]


@contextlib.contextmanager
def started(scene, **variables):
    env = {**os.environ, "LD_PRELOAD": str(LAYER), **variables}
    with subprocess.Popen([WORK, scene], env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_program_is_held_at_its_first_call_until_a_capture_attaches(cli):
    with started("kernels", PLUMBLINE_WAIT="1") as process:
        state = pathlib.Path(f"/proc/{process.pid}/stat")
        wait_until(lambda: ") S " in state.read_text(), "the program to be held")
        assert "libpocl" not in pathlib.Path(f"/proc/{process.pid}/maps").read_text()
        cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--pid", process.pid)
        timeline = Timeline(cli)
        timeline.output = process.stdout.read().splitlines()
    check_kernels(timeline)


def test_captures_that_attach_later_get_the_source_and_are_told_of_queues_without_profiling():
    with started("for-ever") as process:
        assert process.stdout.readline() == "ready\n"
        for _ in range(2):
            request = {"target": agents.PROCESS, "pid": process.pid, "duration_ns": 60 * 10**9}
            with agents.Agent(counters=["gpu.timeline"], **request) as agent:
                agent.read_until(lambda: agent.tracks("gpu.workload") and len(agent.records["note"]) >= 2)
                agent.read_until(lambda: "opencl-queue-not-profiled" in agent.warnings())
                agent.send("stop")
                agent.finish()
            ((source, options),) = read_notes(agent).values()
            assert "kernel void blur" in source and options == "-DSTEP=1"
            assert len(agent.tracks("gpu.workload")) == 1


@pytest.mark.skipif(not shutil.which("clpeak"), reason="clpeak is not installed")
def test_clpeak_runs_under_it(cli):
    cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", "clpeak", "--kernel-latency")
    counts = {row["name"]: row["count"] for row in cli.report("a.plumb", "slices")}
    assert cli.info("a.plumb")["target"]["exit_status"] == 0
    assert counts["global_bandwidth_v1_local_offset"] == counts["clEnqueueNDRangeKernel"] > 1000


def test_kernels_lie_beside_a_mali_g610s_counters(work, cli, pocl):
    gpu = Gpu(work, mali(G610))
    with Rig(work, "--linux", *gpu.rig_options) as rig:
        shutil.copytree(pocl, rig.root / "tmp/cache")
        subprocess.run(["chmod", "-R", "a+rwX", rig.root / "tmp/cache"], check=True)
        options = ["-d", SERIAL, "-t", "G610", "--env", "POCL_CACHE_DIR=/tmp/cache", "-o", "a.plumb"]
        rig.cli.run("record", *options, "--", rig.push(WORK), "kernels")
        reader = gpu.reader()
    timeline = Timeline(cli)
    check_kernels(timeline)
    assert cli.counters("a.plumb")["mali.gpu_active"]["total"] == reader.totals[0, 4]

    during = ["--from", timeline.work[0].start / 1e9, "--to", timeline.work[-1].end / 1e9]
    assert 0 < cli.counters("a.plumb", *during)["mali.gpu_active"]["total"] < reader.totals[0, 4]
