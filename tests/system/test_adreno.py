"""The agent, through real adbd, records from a stand-in for Qualcomm's KGSL driver (support/gpu.py)."""

import collections
import errno
import itertools

import pytest
from support import gpu as gpus
from support.gpu import CP, PC, SP, TSE, Gpu, adreno

GET, READ = 0xC0140938, 0xC018093B
SWITCH = "kgsl/kgsl-3d0/perfcounter"

# (group, countable), from the kernel's headers and not from our catalogue.
COMMON_PLACES = {
    "adreno.cp_always_count": (CP, 0),
    "adreno.cp_busy_cycles": (CP, 2),
    "adreno.tse_input_prim": (TSE, 6),
    "adreno.sp_alu_working_cycles": (SP, 1),
}
A6XX_PLACES = {**COMMON_PLACES, "adreno.pc_vs_invocations": (PC, 26)}
A7XX_PLACES = {**COMMON_PLACES, "adreno.pc_vs_invocations": (PC, 25)}
EACH = ["-C", ",".join(A7XX_PLACES)]


def get_counts(kgsl, place):
    """Returns the differences between a counter's reads, less any that the agent made to try the driver."""
    n_polls = len(kgsl.reads[CP, 2])
    return [after - before for before, after in itertools.pairwise(kgsl.reads[place][-n_polls:])]


def assert_totals(capture, kgsl, places):
    counts = {id: get_counts(kgsl, place) for id, place in places.items()}
    assert all(map(sum, counts.values()))
    assert capture.totals(places) == {id: (sum(each), len(each)) for id, each in counts.items()}


def record(work, gpu, *args, **options):
    return gpus.record(work, gpu, *(args or EACH), "--rate", "200", **options)


@pytest.mark.parametrize(
    "product, choice, places",
    [
        pytest.param(gpus.A630, EACH, A6XX_PLACES, id="630-old-kernel"),
        pytest.param(gpus.A660, ["-t", "adreno-6xx"], A6XX_PLACES, id="660"),
        pytest.param(gpus.A740, EACH, A7XX_PLACES, id="740"),
        pytest.param({**gpus.A740, "model": ""}, ["-t", "adreno-7xx"], A7XX_PLACES, id="740-no-model"),
    ],
)
def test_planted_values_come_out_exactly(work, product, choice, places):
    gpu = Gpu(work, adreno(product))
    capture = record(work, gpu, *choice)

    assert_totals(capture, gpu.reader(), places)
    assert not [warning for warning in capture.warnings.values() if "adreno" in warning["message"].lower()]
    id = "adreno.cp_busy_cycles"
    assert capture.points(id) == get_counts(gpu.reader(), places[id])


def test_a_reset_is_a_gap(work):
    gpu = Gpu(work, adreno(gpus.A740, reset=[10]))
    capture = record(work, gpu, "-C", "adreno.cp_busy_cycles,adreno.tse_input_prim")

    counts = get_counts(gpu.reader(), (CP, 2))
    assert min(counts) < 0
    assert capture.points("adreno.cp_busy_cycles") == [count if count >= 0 else None for count in counts]


def test_a_full_group_gives_only_what_it_counts_already(work):
    gpu = Gpu(work, adreno(gpus.A740, held=[(TSE, countable) for countable in (0, 1, 2, 6)]))
    capture = record(work, gpu, "-C", ",".join([*COMMON_PLACES, "adreno.tse_faceness_culled_prim"]))

    assert (GET, -errno.EBUSY) in gpu.reader().ioctls
    assert_totals(capture, gpu.reader(), COMMON_PLACES)
    assert set(capture.warnings) == {"counter-busy"}
    assert "adreno.tse_faceness_culled_prim" in capture.warnings["counter-busy"]["message"]
    assert "adreno.tse_faceness_culled_prim" not in capture.counters


def test_a_glob_records_as_many_as_there_are_slots_for(work):
    gpu = Gpu(work, adreno(gpus.A740))
    capture = record(work, gpu, "-C", "adreno.*")

    reads = gpu.reader().reads
    assert len(reads) > 100 and sum(group == TSE for group, _ in reads) == 4
    totals = collections.Counter(row["total"] for row in capture.counters.values())
    assert totals >= collections.Counter(sum(get_counts(gpu.reader(), place)) for place in reads)
    assert "counter-busy" in capture.warnings


def test_the_switch_is_set_for_the_capture_where_that_is_allowed(work):
    gpu = Gpu(work, adreno(gpus.A740, switch=0))
    capture = record(work, gpu)

    assert (READ, -errno.EPERM) in gpu.reader().ioctls
    assert_totals(capture, gpu.reader(), A7XX_PLACES)
    assert (gpu.sys_class / SWITCH).read_text().strip() == "0"


@pytest.mark.parametrize(
    "device, options, code, words",
    [
        (adreno(gpus.A740, switch=0), {}, "counter-denied", SWITCH),
        (adreno(gpus.A740), {"denied": True}, "counter-denied", "/dev/kgsl-3d0"),
        (adreno(gpus.A740), {"refuse": {GET: errno.EACCES}}, "counter-denied", "PERFCOUNTER_GET"),
        (gpus.mali(gpus.G710), {}, "counter-not-present", "/dev/kgsl-3d0"),
        (adreno(gpus.A740, chip_id=0x44050000, model="Adreno830v1"), {}, "counter-not-present", "7xx"),
        (adreno(gpus.A740), {"idle": True}, "counter-zero", "adreno.cp_busy_cycles"),
    ],
    ids=["eperm", "open", "get", "no-adreno", "8xx", "idle"],
)
def test_denied_absent_and_zero_are_told_apart_and_the_rest_records(work, device, options, code, words):
    gpu = Gpu(work, device, **options)
    for switch in gpu.sys_class.glob(SWITCH):
        switch.chmod(0o644)
    capture = record(work, gpu, "-C", "adreno.cp_busy_cycles,memory.available", until=None)

    assert set(capture.warnings) & {"counter-denied", "counter-not-present", "counter-zero"} == {code}
    assert words in capture.warnings[code]["message"] and capture.warnings[code]["fix"]
    assert capture.counters["memory.available"]["min"] > 0
    assert capture.counters.get("adreno.cp_busy_cycles", {}).get("total") == (
        0 if code == "counter-zero" else None
    )


def test_a_driver_that_fails_leaves_what_it_gave(work):
    gpu = Gpu(work, adreno(gpus.A660), refuse={READ: (errno.ETIMEDOUT, 10)})

    def has_failed(files):
        return any((READ, -errno.ETIMEDOUT) in file.ioctls for file in files)

    capture = record(work, gpu, until=has_failed)
    assert_totals(capture, gpu.reader(), A6XX_PLACES)
    assert set(capture.warnings) == {"gpu-driver-failed"}
    assert capture.cli.info(capture.name)["complete"]


def test_the_listing_changes_nothing(work):
    gpu = Gpu(work, adreno(gpus.A740, switch=0))
    before = (gpu.sys_class / SWITCH).stat().st_mtime_ns
    counters = gpus.list_counters(work, gpu)

    assert all(counters[id]["available"] for id in A7XX_PLACES)
    assert (gpu.sys_class / SWITCH).stat().st_mtime_ns == before
