"""The Arm agents record under Debian's own kernel, in an emulated machine whose settings may change."""

import json
import struct

import pytest
from support import agent, guest, paths

ARCHES = ["aarch64", "armv7"]
# Long enough that the program's exit, which its own report leaves out, is well within the tolerance.
WORK = ["--seconds", "6", "--pages", "9000", "--threads", "2", "--child"]

SCRIPT = """
record aarch64 aarch64 root
record armv7 armv7 root
test $(cat /proc/sys/kernel/perf_event_paranoid) = 3
record denied aarch64 user
echo 2 >/proc/sys/kernel/perf_event_paranoid
record user-only armv7 user
record hotplug aarch64 root
record foreign aarch64 root || true
"""
HOTPLUG = "for on in 0 1; do sleep 1; echo $on >/sys/devices/system/cpu/cpu1/online; done; sleep 1"


def commands():
    def workload(arch, name):
        return [f"workload-{arch}", *WORK, "--report", f"out/{name}.json"]

    return {
        "aarch64": workload("aarch64", "aarch64"),
        "armv7": workload("armv7", "armv7"),
        "denied": workload("aarch64", "denied"),
        "user-only": workload("armv7", "user-only"),
        "hotplug": ["sh", "-c", HOTPLUG],
        "foreign": ["./plumbline-agent-x86_64"],
    }


guest.PLAIN.add(
    SCRIPT,
    files=[paths.PROGRAMS / f"workload-{arch}" for arch in ARCHES],
    requests={
        case: {"target": agent.PROGRAM, "command": command, "counters": ["*"]}
        for case, command in commands().items()
    },
)


def read(path):
    with open(path, "rb") as stream:
        return agent.Stream().read_all(stream)


@pytest.mark.parametrize(
    "case, tolerance", [("aarch64", 0.02), ("armv7", 0.02), ("user-only", 0.02), ("denied", 0.05)]
)
def test_totals_agree_with_the_guests_kernel(cli, plain_guest, case, tolerance):
    capture, kernel = plain_guest / f"{case}.plumb", json.loads((plain_guest / f"{case}.json").read_text())

    info, counters = cli.info(capture), cli.counters(capture)

    assert info["complete"] and info["device"]["arch"] == "aarch64" and info["target"]["exit_status"] == 0
    assert ("perf-denied" in cli.warnings(capture)) == (case == "denied")
    assert counters["process.page_faults"]["total"] == pytest.approx(kernel["page_faults"], rel=tolerance)
    assert counters["process.cpu_time"]["total"] == pytest.approx(kernel["cpu_ns"], rel=tolerance)
    assert counters["process.context_switches"]["total"] >= kernel["context_switches"] * (1 - tolerance) - 10
    assert counters["cpu.usage[1]"]["count"] > 0 and counters["memory.available"]["min"] > 0
    names = {row["name"] for row in cli.report(capture, "threads")}
    assert names >= {worker["name"] for worker in kernel["workers"]}


def test_offline_core_is_a_gap(plain_guest):
    said = read(plain_guest / "hotplug.plumb")

    steady, unplugged = ([value is None for _, value in said.points("cpu.usage", index)] for index in (1, 2))

    assert not any(steady)
    assert any(unplugged) and not unplugged[0] and not unplugged[-1]


def test_program_for_another_architecture_is_named(plain_guest):
    (failure,) = read(plain_guest / "foreign.plumb").records["failure"]

    assert "is built for x86_64, and this device is aarch64" in failure.message


@pytest.mark.parametrize(
    "path", sorted(paths.AGENTS.glob("plumbline-agent-*[47]")), ids=lambda path: path.name
)
def test_agent_is_static_and_fits_16_kb_pages(path):
    image = path.read_bytes()
    is_64 = image[4] == 2
    (table,) = struct.unpack_from("<Q" if is_64 else "<I", image, 32 if is_64 else 28)
    size, count = struct.unpack_from("<HH", image, 54 if is_64 else 42)
    layout = "<I44xQ" if is_64 else "<I24xI"

    segments = [struct.unpack_from(layout, image, table + i * size) for i in range(count)]

    load, dynamic, interpreter = 1, 2, 3
    assert not {kind for kind, _ in segments} & {dynamic, interpreter}
    assert {alignment for kind, alignment in segments if kind == load} == {16384}
