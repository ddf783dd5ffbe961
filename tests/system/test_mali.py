"""The agent, through real adbd, records from a stand-in for Arm's kbase driver (support/gpu.py)."""

import errno
import os
import signal
import statistics

import pytest
from support import agent
from support import gpu as gpus
from support.cli import wait_until
from support.gpu import CSF, FRONT_END, JM, MEMORY, NEURAL, SHADER_CORE, TILER, Capture, Gpu, mali
from support.rig import SERIAL, Rig

JM_VERSION, CSF_VERSION, PROPERTIES = 0xC0048000, 0xC0048034, 0x40108003
VINSTR_SETUP, KINSTR_SETUP = 0x40148008, 0xC0108039

# (block, index, shift), from Arm's published layouts and not from our catalogue.
COMMON_PLACES = {
    "mali.triangles": (TILER, 6, 0),
    "mali.l2_ext_read_beats": (MEMORY, 32, 0),
    "mali.frag_active": (SHADER_CORE, 4, 0),
}
JM_PLACES = {**COMMON_PLACES, "mali.gpu_active": (FRONT_END, 6, 0), "mali.cache_flush": (FRONT_END, 63, 0)}
CSF_PLACES = {**COMMON_PLACES, "mali.gpu_active": (FRONT_END, 4, 0)}
G720_PLACES = {**CSF_PLACES, "mali.frag_shader_threads": (SHADER_CORE, 69, 2)}
G2_PLACES = {
    **G720_PLACES,
    "mali.rt_ray_instance_cull": (SHADER_CORE, 127, 0),
    "mali.ne_active": (NEURAL, 4, 0),
    "mali.ne_ce_workload": (NEURAL, 6, 10),
    "mali.ne_ow_wr_beat": (NEURAL, 46, 5),
}
BOTH_READERS = pytest.mark.parametrize(
    "product, places", [(gpus.G710, CSF_PLACES), (gpus.G78, JM_PLACES)], ids=["kinstr", "vinstr"]
)


def counted(reader):
    return [
        sample for sample in reader.samples if not sample.marks & (gpus.FAILED | gpus.PROTECTED | gpus.EMPTY)
    ]


def assert_totals(capture, reader, places):
    count = len(counted(reader))
    planted = {
        id: (reader.totals[block, index] << shift, count) for id, (block, index, shift) in places.items()
    }
    assert all(total > 0 for total, _ in planted.values())
    assert capture.totals(places) == planted
    assert reader.unfetched == 0


def count_steps(reader):
    return [sample.end_ns // gpus.STEP_NS - sample.start_ns // gpus.STEP_NS for sample in reader.samples]


def troubles(capture):
    """Leaves out a full ring, which a busy machine may cause at any time."""
    return set(capture.warnings) - {"gpu-samples-stretched"}


def record(work, gpu, *args, rate=200, **options):
    return gpus.record(work, gpu, *(args or ["-C", "mali.*"]), "--rate", rate, **options)


@pytest.mark.parametrize(
    "device, kind, places",
    [
        pytest.param(mali(gpus.G52), "vinstr", JM_PLACES, id="jm-oldest"),
        pytest.param(mali(gpus.G78, max_buffers=4), "vinstr", JM_PLACES, id="jm-holes-little-memory"),
        pytest.param(mali(gpus.G78, version=(JM, 35)), "vinstr", JM_PLACES, id="jm-early-kinstr"),
        pytest.param(
            mali(gpus.G78, version=(JM, 44), core_groups=[0x7, 0xB0]), "kinstr", JM_PLACES, id="jm-groups"
        ),
        pytest.param(mali(gpus.G710, version=(CSF, 9)), "vinstr", CSF_PLACES, id="csf-no-kinstr"),
        pytest.param(
            mali(gpus.G720, item_padding=24, cores_off=[1, 6]), "kinstr", G720_PLACES, id="long-items"
        ),
        pytest.param(mali(gpus.G2), "kinstr", G2_PLACES, id="64-bit-id-neural"),
    ],
)
def test_planted_values_come_out_exactly(work, device, kind, places):
    gpu = Gpu(work, device)
    capture = record(work, gpu)

    reader = gpu.reader()
    assert (reader.kind, reader.period_ns) == (kind, 5_000_000)
    assert_totals(capture, reader, places)
    assert not troubles(capture)
    facts = [
        capture.counters[f"mali.{id}"]["max"] for id in ["cores", "l2_slices", "bus_bytes", "max_frequency"]
    ]
    assert facts == [sum(map(int.bit_count, device.core_groups)), device.l2_slices, 32, 850e6]


@BOTH_READERS
def test_each_point_is_the_sum_over_the_cores_that_are_there(work, product, places):
    gpu = Gpu(work, mali(product, core_groups=[0b100101]))
    capture = record(work, gpu, "-C", "mali.frag_active")

    reader = gpu.reader()
    per_step = sum(1 + 4 + 131 * SHADER_CORE + 7 * core for core in (0, 2, 5))
    assert capture.points("mali.frag_active") == [per_step * n for n in count_steps(reader)]
    # Only what was asked for is turned on, which these drivers do in fours.
    assert list(reader.totals) == [(SHADER_CORE, index) for index in range(4, 8)]


def test_a_template_records_after_the_wrong_handshake_is_refused(work):
    gpu = Gpu(work, mali(gpus.G710), rates={(SHADER_CORE, 4): 10**13})
    capture = record(work, gpu, "-t", "mali-g710")

    assert gpu.files()[-2].ioctls[:2] == [(JM_VERSION, -errno.EPERM), (CSF_VERSION, 0)]
    assert_totals(
        capture, gpu.reader(), {id: CSF_PLACES[id] for id in ["mali.gpu_active", "mali.frag_active"]}
    )


def test_beside_an_app_only_one_agent_reads_the_gpu(work):
    gpu = Gpu(work, mali(gpus.G710), game=True)
    with Rig(work, *gpu.rig_options) as rig:
        options = ["--package", "com.acme.racer", "-C", "mali.*,process.rss", "--duration", "1"]
        rig.cli.run("record", "-d", SERIAL, "-o", "gpu.plumb", *options)
        (reader,) = [file for file in gpu.files() if file.samples]

    capture = Capture(work)
    assert_totals(capture, reader, CSF_PLACES)
    assert not [code for code in capture.warnings if code.startswith("counter-")]


@BOTH_READERS
def test_ten_kilohertz(work, product, places):
    gpu = Gpu(work, mali(product))
    capture = record(work, gpu, rate=10000, until=lambda files: gpus.count_taken(files) >= 1000)

    assert gpu.reader().period_ns == 100_000
    assert_totals(capture, gpu.reader(), places)


@BOTH_READERS
def test_a_full_ring_stretches_a_sample_and_loses_no_count(work, product, places):
    gpu = Gpu(work, mali(product))

    def count_taken():
        return gpus.count_taken(gpu.files_so_far())

    def is_full():
        return gpu.read("ledger").split("\n")[-2].endswith(" full")

    with Rig(work, *gpu.rig_options) as rig:
        with gpus.recording(rig, "-C", "mali.*", "--rate", "200"):
            wait_until(count_taken, "a sample")
            agents = rig.agents()
            for pid in agents:
                os.kill(pid, signal.SIGSTOP)
            wait_until(is_full, "the ring to fill")
            n_before = count_taken()
            for pid in agents:
                os.kill(pid, signal.SIGCONT)
            wait_until(lambda: count_taken() > n_before + 40, "the samples after")
        reader = gpu.reader()

    capture = Capture(work)
    assert any(sample.marks & gpus.STRETCHED for sample in reader.samples)
    assert_totals(capture, reader, places)
    assert None not in capture.points("mali.gpu_active")
    assert set(capture.warnings) == {"gpu-samples-stretched"}


@pytest.mark.parametrize(
    "fault, code, resumed",
    # The sample after a failed one claims the time of both, but has only its own counts.
    [("failed", "gpu-samples-faulty", 9), ("protected", "gpu-samples-hidden", 8)],
)
def test_samples_without_counts_are_a_gap(work, fault, code, resumed):
    gpu = Gpu(work, mali(gpus.G720, **{fault: [5, 6, 7]}))
    capture = record(work, gpu)

    assert troubles(capture) == {code}
    planted = [(1 + 4) * steps for steps in count_steps(gpu.reader())]
    assert capture.points("mali.gpu_active") == [*planted[:5], None, *planted[resumed:]]


def test_a_driver_with_the_early_defects_and_no_other_reader(work):
    gpu = Gpu(work, mali(gpus.G720, version=(CSF, 14), core_groups=[0x3D], firmware=0, stream_groups=0))
    capture = record(work, gpu)

    assert any(sample.marks & gpus.EMPTY for sample in gpu.reader().samples)
    assert_totals(capture, gpu.reader("kinstr"), G720_PLACES)
    assert not troubles(capture)


def test_the_other_reader_is_used_if_one_is_refused(work):
    gpu = Gpu(work, mali(gpus.G710), refuse={KINSTR_SETUP: errno.EACCES})
    capture = record(work, gpu)

    assert_totals(capture, gpu.reader("vinstr"), CSF_PLACES)
    assert not troubles(capture)


@BOTH_READERS
def test_a_driver_that_goes_away_leaves_what_it_gave(work, product, places):
    gpu = Gpu(work, mali(product, gone_after=10))

    def is_gone(files):
        return any(file.samples and not file.is_open for file in files)

    capture = record(work, gpu, "-C", "mali.*,memory.available", until=is_gone)
    # What was still in the ring went with it.
    reader = gpu.reader()
    reader.unfetched = 0
    assert_totals(capture, reader, places)
    assert troubles(capture) == {"gpu-driver-failed"}
    assert capture.cli.info(capture.name)["complete"]


def check_clock(rig, gpu, serial, program):
    """The agent's own stream has the times of CLOCK_MONOTONIC. Returns the reader."""
    shell = [*rig.full_wrapper, rig.adb_folder / "adb", "-s", serial, "shell", "-T"]
    with agent.Agent(program, shell, {"ADB_SERVER_SOCKET": "tcp:5037"}, counters=["mali.gpu_active"]) as said:
        said.read_until(lambda: len(said.values("mali.gpu_active")) >= 20)
        said.send("stop")
        said.finish()

    reader = gpu.reader("kinstr", "vinstr")
    times = [time for time, value in said.points("mali.gpu_active") if value is not None]
    errors = [abs(time - sample.monotonic_end_ns) for time, sample in zip(times, reader.samples, strict=True)]
    assert statistics.median(errors) < 1e6
    return reader


@BOTH_READERS
def test_samples_are_put_on_the_captures_clock(work, product, places):
    gpu = Gpu(work, mali(product))
    with Rig(work, "--linux", *gpu.rig_options) as rig:
        check_clock(rig, gpu, SERIAL, rig.push(agent.NATIVE))


@pytest.mark.parametrize(
    "device, options, code, words",
    [
        (mali(gpus.G710), {"denied": True}, "counter-denied", "/dev/mali0"),
        (mali(gpus.G710), {"refuse": {PROPERTIES: errno.EACCES}}, "counter-denied", "GET_GPUPROPS"),
        (mali(gpus.G720), {"refuse": {KINSTR_SETUP: errno.EACCES}}, "counter-denied", "KINSTR_PRFCNT_SETUP"),
        (mali(gpus.G78), {"refuse": {VINSTR_SETUP: errno.EACCES}}, "counter-denied", "HWCNT_READER_SETUP"),
        (gpus.adreno(gpus.A740), {}, "counter-not-present", "/dev/mali0"),
        (mali(gpus.G52, gpu_id=0x08800020), {}, "counter-not-present", "older"),
        (mali(gpus.G710), {"idle": True}, "counter-zero", "mali.gpu_active"),
    ],
    ids=["open", "properties", "kinstr", "vinstr", "no-mali", "midgard", "idle"],
)
def test_denied_absent_and_zero_are_told_apart_and_the_rest_records(work, device, options, code, words):
    capture = record(work, Gpu(work, device, **options), "-C", "mali.gpu_active,memory.available", until=None)

    assert troubles(capture) == {code}
    assert words in capture.warnings[code]["message"] and capture.warnings[code]["fix"]
    assert capture.counters["memory.available"]["min"] > 0
    assert capture.counters.get("mali.gpu_active", {}).get("total") == (0 if code == "counter-zero" else None)


def test_a_g2_without_the_neural_accelerator(work):
    gpu = Gpu(work, mali(gpus.G2, neural=0))
    capture = record(work, gpu, "-C", "mali.ne_active,mali.gpu_active")

    assert troubles(capture) == {"counter-not-present"}
    assert "mali.ne_active" in capture.warnings["counter-not-present"]["message"]
    assert_totals(capture, gpu.reader(), {"mali.gpu_active": G2_PLACES["mali.gpu_active"]})


@pytest.mark.parametrize("changes", [{"gpu_id": 0x10000007_F0000000}, {"counter_set": 1}], ids=["id", "set"])
def test_unknown_counters_are_recorded_by_their_places(work, changes):
    gpu = Gpu(work, mali(gpus.G2, **changes))
    capture = record(work, gpu)

    places = {"mali.tiler_6": (TILER, 6, 0), "mali.neural_127": (NEURAL, 127, 0)}
    assert_totals(capture, gpu.reader(), places)
    assert "mali.gpu_active" not in capture.counters


def test_the_listing_gives_each_counters_place(work):
    gpu = Gpu(work, mali(gpus.G2, neural=0))
    counters = gpus.list_counters(work, gpu)

    assert {id: counters[id]["hardware"]["index"] for id in G2_PLACES} == {
        id: index for id, (_, index, _) in G2_PLACES.items()
    }
    assert counters["mali.frag_active"]["hardware"].items() >= {
        ("name", "FRAG_ACTIVE"),
        ("block", "Shader Core"),
    }
    assert counters["mali.frag_active"]["available"]
    assert not counters["mali.ne_active"]["available"] and counters["mali.ne_active"]["reason"]
    assert not any(file.samples for file in gpu.files())
