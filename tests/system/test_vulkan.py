"""The Vulkan layer on lavapipe. tests/programs/vulkan/scenes.c says what each scene does."""

import collections
import contextlib
import ctypes
import itertools
import re
import signal
import subprocess
import types

import pytest
from support import vulkan
from support.cli import Cli, wait_until
from support.timeline import Timeline

WORK = vulkan.PROGRAMS / "vk-work"
# In a network namespace of its own, a program finds no other capture on this machine.
ALONE = ["unshare", "--net"]
# These are correct programs for lavapipe as it is, so one validated run serves all their tests.
PLAIN_SCENES = "passes dispatches transfers labels names reuse secondaries suspended first-version".split()

pytestmark = pytest.mark.skipif(
    not (WORK.exists() and vulkan.LAVAPIPE.exists()), reason="lavapipe or Vulkan's tools are not installed"
)


@pytest.fixture(scope="module", autouse=True)
def lavapipe(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path_factory.mktemp("shaders")))
        for name, value in vulkan.ENVIRONMENT.items():
            patch.setenv(name, value)
        yield


def run(*words):
    options = {"stderr": subprocess.STDOUT, "text": True, "timeout": 120}
    return subprocess.check_output([*ALONE, "env", *words], **options)


def record(cli, *words):
    command = ["sh", "-c", 'exec env "$@" >output 2>&1', "sh", *words]
    cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", *command, wrapper=ALONE)
    output = (cli.folder / "output").read_text()
    assert cli.info("a.plumb")["target"]["exit_status"] == 0, output
    timeline = Timeline(cli)
    timeline.output = output
    return timeline


def said(output, word):
    return re.findall(f"(?m)^{word} (.*)", output)


def complaints(output):
    return collections.Counter(re.findall(r"Validation \w+(?: Warning)?: \[ (\S+) \]", output))


def own(work):
    """Leaves out what every scene does to set up and read back."""
    return [slice for slice in work if slice.name != "aside"]


def facts(work, *names):
    return [(slice.name, *map(slice.args.get, names)) for slice in work]


def submits(timeline):
    return [call for call in timeline.calls if call.name.startswith("vkQueueSubmit")]


def check_windows(timeline):
    """Of a program with one thread: each workload lies between its submit and the next wait's end."""
    by_flow = {call.flows[0]: call for call in submits(timeline) if call.flows}
    waits = timeline.named("vkWaitForFences")
    assert timeline.work
    for slice in timeline.work:
        submit = by_flow[slice.flows[0]]
        wait = next(wait for wait in waits if wait.start >= submit.end)
        assert submit.start <= slice.start <= slice.end <= wait.end, slice
    assert all(a.end <= b.start for a, b in zip(timeline.work, timeline.work[1:]))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    words = [*vulkan.sanitized(folder), *vulkan.VALIDATED, "VK_LOADER_DEBUG=layer"]
    return record(Cli(folder), *words, WORK, *PLAIN_SCENES)


@pytest.fixture(scope="module")
def scenes(plain):
    runs = itertools.groupby(plain.work, lambda slice: slice.name == "aside")
    return dict(zip(PLAIN_SCENES, (list(work) for is_aside, work in runs if not is_aside), strict=True))


def test_vkcube_has_a_pass_for_each_frame_and_passes_validation(cli):
    with vulkan.display() as display:
        timeline = record(
            cli, display, *vulkan.VALIDATED, "vkcube", "--c", "200", "--width", "64", "--height", "64"
        )
        bare = run(display, *vulkan.VALIDATED, "vkcube", "--c", "10", "--width", "64", "--height", "64")

    passes = [slice for slice in timeline.work if slice.args["kind"] == "render_pass"]
    assert facts(passes, "width", "height", "draws") == [("vkCmdBeginRenderPass", 64, 64, 1)] * 200
    presents = [call.start for call in timeline.named("vkQueuePresentKHR")]
    assert [(frame.start, frame.end) for frame in timeline.frames] == list(zip(presents, presents[1:]))
    assert len(timeline.frames) == 199 and {frame.args["source"] for frame in timeline.frames} == {"vulkan"}
    assert complaints(timeline.output).keys() <= complaints(bare).keys()
    assert not timeline.warnings


def test_results_are_the_same_and_validation_finds_nothing_new(plain):
    bare = run(*vulkan.VALIDATED, WORK, *PLAIN_SCENES)

    assert len(set(said(bare, "digest"))) == len(PLAIN_SCENES)
    assert said(plain.output, "digest") == said(bare, "digest")
    assert not complaints(plain.output) - complaints(bare), plain.output
    chain = plain.output.split("vkCreateDevice layer callstack")[1].split("<Device>")[0]
    assert re.findall(r"VK_LAYER_\w+", chain) == [
        "VK_LAYER_PLUMBLINE_timeline",
        "VK_LAYER_KHRONOS_validation",
    ]
    assert not plain.warnings


def test_work_lies_between_its_submit_and_its_fence(plain):
    check_windows(plain)
    assert not any("clock" in slice.args for slice in plain.work)
    assert sum(slice.end - slice.start for slice in plain.work) > 0


def test_every_way_to_begin_a_pass(scenes):
    assert facts(scenes["passes"], "kind", "width", "height", "draws", "indirect_draws", "views") == [
        ("vkCmdBeginRenderPass", "render_pass", 64, 64, 0, None, None),
        ("vkCmdBeginRenderPass2", "render_pass", 64, 48, 7, 2, None),
        ("vkCmdBeginRenderPass2KHR", "render_pass", 64, 48, 2, None, None),
        ("vkCmdBeginRendering", "render_pass", 64, 64, 3, None, None),
        ("vkCmdBeginRenderingKHR", "render_pass", 64, 64, 4, None, 2),
    ]


def test_dispatches_have_their_sizes(scenes):
    assert facts(scenes["dispatches"], "kind", "groups_x", "groups_y", "groups_z", "bytes") == [
        ("vkCmdUpdateBuffer", "transfer", None, None, None, 12),
        ("vkCmdDispatch", "dispatch", 5, 3, 1, None),
        ("vkCmdDispatchBase", "dispatch", 7, 2, 1, None),
        ("vkCmdDispatchIndirect", "dispatch", None, None, None, None),
    ]


def test_transfers_have_their_bytes(scenes):
    texels = dict(CopyBufferToImage=256, CopyImageToBuffer=256, CopyImage=200, ResolveImage=32, BlitImage=400)
    copies = [("vkCmdCopyBuffer", 128, None), *((f"vkCmd{name}", 4 * n, n) for name, n in texels.items())]

    assert facts(scenes["transfers"], "bytes", "texels") == [
        ("vkCmdFillBuffer", None, None),
        ("vkCmdFillBuffer", 64, None),
        *copies,
        *((name + "2", *sizes) for name, *sizes in copies),
        ("vkCmdCopyBuffer2KHR", 128, None),
    ]


def test_labels_are_those_open_on_the_queue_at_each_submit(scenes):
    level, cut = 'Level <1> "%s"', "é" * 127

    assert facts(scenes["labels"], "groups_x", "labels") == [
        ("vkCmdDispatch", 1, None),
        ("Shadows", 2, "Frame / Shadows"),
        ("Frame", 1, None),
        ("Frame", 1, f"{level} / Frame"),
        (level, 3, None),
        (cut, 4, cut[:-1] + "…"),
        ("vkCmdDispatch", 1, None),
    ]


def test_work_with_no_label_is_named_after_its_object(scenes):
    assert facts(scenes["names"], "object", "command", "command_buffer") == [
        ("Screen", "Screen", "vkCmdBeginRenderPass", "Main"),
        ("Opaque", "Opaque", "vkCmdBeginRenderPass", "Main"),
        ("Colour", "Colour", "vkCmdBeginRendering", "Main"),
        ("Spare", "Spare", "vkCmdFillBuffer", "Main"),
        ("Mix", "Mix", "vkCmdDispatch", "Main"),
        ("Bloom", "Mix", "vkCmdDispatch", "Main"),
        ("vkCmdDispatch", None, None, None),
    ]


def test_each_run_of_a_command_buffer_has_times_of_its_own(scenes, plain):
    work = scenes["reuse"]

    assert [slice.args["groups_x"] for slice in work] == [1] * 100 + [2] * 66 + [3] * 70 + [4]
    assert len({slice.start for slice in work}) == len(work)
    second_form = [call for call in submits(plain) if call.name != "vkQueueSubmit"]
    assert facts(second_form, "dispatches") == [("vkQueueSubmit2", 3), ("vkQueueSubmit2KHR", 3)]


def test_each_run_of_a_secondary_has_times_of_its_own(scenes):
    work = scenes["secondaries"]
    inner, nested = ("Inner", None, 2, None), ("Inner", None, 2, "Outer / Inner")
    once = [("vkCmdBeginRenderPass", 6, None, None), nested, ("Outer", None, 1, None), nested]

    assert (
        facts(work, "draws", "groups_x", "labels")
        == [*once, ("vkCmdDispatch", None, 3, None), inner, inner] * 3
    )
    assert len({slice.start for slice in work}) == len(work)


def test_a_suspended_pass_is_one_slice(scenes):
    assert [slice.args["draws"] for slice in scenes["suspended"]] == [3, 28, 3, 20]


def test_queues_threads_and_devices_keep_apart(cli, work):
    timeline = record(cli, *vulkan.sanitized(work), *vulkan.stand_in(work), WORK, "threads")

    labels = [(re.sub(r" \(llvmpipe.*", "", s.track["label"]), s.args["bytes"]) for s in own(timeline.work)]
    assert collections.Counter(labels) == {
        (f"{'Uploads: ' * (queue == 1)}Vulkan queue 0.{queue}{device}", 4 * (queue + 1)): 100
        for queue in range(3)
        for device in ("", " of device 2")
    }
    threads = {call.flows[0]: str(call.track) for call in submits(timeline)}
    assert len({(slice.track["label"], threads[slice.flows[0]]) for slice in own(timeline.work)}) == 6
    assert not timeline.warnings


def test_data_graphs_are_timed_where_the_queue_allows(cli, work):
    timeline = record(cli, *vulkan.stand_in(work), WORK, "graphs")

    assert said(timeline.output, "graph") == ["1"] * 6
    assert facts(own(timeline.work), "kind", "object") == [
        ("Upscaler", "data_graph", "Upscaler"),
        ("Denoise", "data_graph", "Upscaler"),
    ]
    counted = [call.args for call in submits(timeline) if "data_graphs" in call.args]
    assert counted == [{"data_graphs": 2}] + [{"data_graphs": 2, "untimed": 2}] * 2
    assert timeline.warnings == {"vulkan-queue-untimed"}


@pytest.mark.parametrize(
    "scene, warning, n_timed, n_untimed",
    [
        ("protected", "vulkan-protected", 0, 1),
        ("shared", "vulkan-simultaneous-use", 1, 1),
        ("group", "vulkan-device-group", 0, 1),
        ("tangle", "vulkan-repeated-commands", 0, 3),
    ],
)
def test_what_cannot_be_timed_runs_and_is_counted(cli, work, scene, warning, n_timed, n_untimed):
    words = [*vulkan.stand_in(work), WORK, scene]
    timeline = record(cli, *words)

    assert len(own(timeline.work)) == n_timed
    assert sum(call.args.get("untimed", 0) for call in submits(timeline)) == n_untimed
    assert timeline.warnings == {warning}
    assert said(timeline.output, "digest") == said(run(*words), "digest")


@pytest.mark.parametrize("clock", ["no-calibration", "device-clock", "narrow-clock"])
def test_other_drivers_clocks(cli, work, clock):
    timeline = record(cli, *vulkan.stand_in(work, clock), WORK, "simple")
    is_estimate = clock == "no-calibration"

    assert len(own(timeline.work)) == 10
    assert {slice.args.get("clock") for slice in timeline.work} == {"approximate" if is_estimate else None}
    assert timeline.warnings == ({"vulkan-clock-approximate"} if is_estimate else set())
    if clock != "device-clock":
        check_windows(timeline)


def test_impossible_times_are_not_shown(cli, work):
    timeline = record(cli, *vulkan.stand_in(work, "wrong-clock"), WORK, "simple")

    assert not timeline.work and "vulkan-bad-timestamps" in timeline.warnings


def test_a_failed_submit_has_no_work_and_holds_up_none(cli, work):
    timeline = record(cli, *vulkan.stand_in(work, "refusal"), WORK, "refusal")

    assert said(timeline.output, "result") == ["0", "-2", "0"]
    assert [call.args.get("result") for call in submits(timeline)] == [None, None, -2, None, None]
    assert len(own(timeline.work)) == 2


def test_frame_boundaries_make_frames(cli):
    timeline = record(cli, WORK, "boundaries")

    ends = [call.start for call in submits(timeline)[2:13:2]]
    assert [(frame.start, frame.end) for frame in timeline.frames] == list(zip(ends, ends[1:]))


def test_it_never_waits_and_counts_what_it_has_no_room_for(cli):
    timeline = record(cli, WORK, "flood")

    sizes = [slice.args["groups_x"] for slice in own(timeline.work)]
    n_untimed = sum(call.args.get("untimed", 0) for call in submits(timeline))
    assert 2000 < sizes.count(1) == 2500 - n_untimed < 2500
    assert sizes[-1] == 2 and timeline.warnings >= {"vulkan-no-room", "gpu-timeline-lost"}


@pytest.mark.parametrize("scene", ["exit", "destroy", "crash"])
def test_finished_work_outlives_the_program(cli, scene):
    timeline = record(cli, WORK, scene)

    assert len(own(timeline.work)) == 50


@contextlib.contextmanager
def running(work, scene, *words):
    """Gives the program, whose wait() returns once it has paused and whose go() lets it on."""
    command = [*ALONE, "sh", "-c", 'echo; exec env "$@"', "sh", *vulkan.with_layer(work), *words, WORK, scene]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            process.stdout.readline()
            yield types.SimpleNamespace(
                pid=process.pid,
                wait=lambda: next(line for line in process.stdout if line == b"done\n"),
                go=lambda: process.stdin.write(b"\n"),
            )
        finally:
            process.kill()


def attach(cli, program, name, act):
    beside = ["nsenter", f"--net=/proc/{program.pid}/ns/net"]
    with cli.start(
        "record", "-C", "gpu.timeline", "--pid", program.pid, "-o", name, wrapper=beside
    ) as recorder:
        try:
            wait_until(lambda: "Recording" in recorder.stderr.readline(), "the capture")
            act()
            program.wait()
        finally:
            recorder.send_signal(signal.SIGINT)
        assert recorder.wait(60) == 0
    return Timeline(cli, name)


def test_a_held_program_loses_nothing_at_the_start_or_the_stop(cli, work):
    with running(work, "linger", "PLUMBLINE_WAIT=1") as program:
        timeline = attach(cli, program, "a.plumb", lambda: None)

    assert timeline.count() == {"aside": 5, "vkCmdDispatch": 50}


def test_a_later_capture_times_what_was_recorded_during_one(cli, work):
    with running(work, "stages", "PLUMBLINE_WAIT=1") as program:
        attach(cli, program, "a.plumb", lambda: None)
        second = attach(cli, program, "b.plumb", program.go)
        program.go()
        program.wait()
        third = attach(cli, program, "c.plumb", program.go)

    assert second.count() == {"vkCmdDispatch": 2} and "vulkan-attached-late" not in second.warnings
    assert third.count() == {"vkCmdDispatch": 1} and "vulkan-attached-late" in third.warnings


def test_attaching_late_gives_submits_and_says_what_is_missing(cli, work):
    with running(work, "stages") as program:
        program.wait()
        timeline = attach(cli, program, "a.plumb", program.go)

    assert len(submits(timeline)) == 3 and not timeline.work
    assert "PLUMBLINE_WAIT=1" in cli.warnings("a.plumb")["vulkan-attached-late"]["fix"]


def test_with_no_capture_commands_go_straight_to_the_driver(cli, work):
    def ours(output):
        return {line.split()[0] for line in said(output, "owner") if "plumbline" in line.rpartition("/")[2]}

    idle = run(*vulkan.with_layer(work), "VK_LOADER_DEBUG=layer", WORK, "owners")
    recorded = record(cli, WORK, "owners").output

    assert 'Inserted device layer "VK_LAYER_PLUMBLINE_timeline"' in idle and not ours(idle)
    assert ours(recorded) == {"vkCmdDraw", "vkCmdDispatch", "vkBeginCommandBuffer", "vkWaitForFences"}
    assert "vkCmdDispatchDataGraphARM none" in said(recorded, "owner")


def test_it_serves_a_loader_that_does_not_negotiate(cli, work):
    words = vulkan.with_layer(work, functions={"vkNegotiateLoaderLayerInterfaceVersion": "absent"})

    assert len(own(record(cli, *words, WORK, "simple").work)) == 10


def test_it_answers_what_androids_loader_asks_before_any_instance():
    layer, name = ctypes.CDLL(str(vulkan.LAYER)), b"VK_LAYER_PLUMBLINE_timeline"
    count, properties = ctypes.c_uint32(9), ctypes.create_string_buffer(520)
    counted = ctypes.byref(count)
    incomplete, not_present = 5, -6

    assert (layer.vkEnumerateInstanceLayerProperties(counted, None), count.value) == (0, 1)
    assert layer.vkEnumerateDeviceLayerProperties(None, counted, properties) == 0 and properties.value == name
    assert (layer.vkEnumerateDeviceExtensionProperties(None, name, counted, None), count.value) == (0, 0)
    assert layer.vkEnumerateInstanceLayerProperties(counted, properties) == incomplete
    assert layer.vkEnumerateInstanceExtensionProperties(name, counted, None) == 0
    assert layer.vkEnumerateInstanceExtensionProperties(b"VK_LAYER_other", counted, None) == not_present
