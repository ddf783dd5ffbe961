"""Stacks that the Arm agents sample in the emulated machine are unwound and named on this computer."""

import pathlib
import shutil

import pytest
from support import agent, guest, paths, stacks

DEFAULT, FP, DWARF = 0, 2, 3
AARCH64 = pathlib.Path("/usr/aarch64-linux-gnu/lib")
ARM = pathlib.Path("/usr/arm-linux-gnueabihf/lib")
LIBRARIES = {
    "libc-aarch64.so": AARCH64 / "libc.so.6",
    "libc-arm.so": ARM / "libc.so.6",
    "ld-linux-aarch64.so.1": AARCH64 / "ld-linux-aarch64.so.1",
    "ld-linux-armhf.so.3": ARM / "ld-linux-armhf.so.3",
}
SPLIT = ["--seconds", "0.4", "--depth", "3", "--threads", "1"]
#: Each capture's agent, call stacks and command. split is static, with musl; tangle uses glibc.
CASES = {
    "split-fp": ("aarch64", DEFAULT, "split-aarch64", *SPLIT),
    "split-dwarf": ("aarch64", DWARF, "split-nofp-aarch64", *SPLIT),
    "split-armv7": ("armv7", DEFAULT, "split-nofp-armv7", *SPLIT),
    "tangle-fp": ("aarch64", FP, "tangle-signed", "0.05"),
    "tangle-aarch64": ("aarch64", DWARF, "tangle-aarch64", "0.1"),
    "tangle-thumb": ("armv7", DEFAULT, "tangle-thumb", "0.1"),
    "tangle-arm": ("aarch64", DWARF, "tangle-arm", "0.1"),
}

# Emulated interrupts are so slow that the kernel would lower the sample rate. And there will be no device to
# download the vdso from.
SCRIPT = """
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
mkdir -p /lib/aarch64-linux-gnu /lib/arm-linux-gnueabihf
cp ld-linux-* /lib
cp libc-aarch64.so /lib/aarch64-linux-gnu/libc.so.6
cp libc-arm.so /lib/arm-linux-gnueabihf/libc.so.6
vdso=$(grep vdso /proc/$$/maps | cut -d' ' -f1)
start=$((0x${vdso%-*} / 4096)) end=$((0x${vdso#*-} / 4096))
dd if=/proc/$$/mem of=out/vdso.so bs=4096 skip=$start count=$((end - start)) 2>/dev/null
"""

guest.PLAIN.add(
    SCRIPT + "".join(f"record {name} {case[0]} root\n" for name, case in CASES.items()),
    files=[paths.PROGRAMS / case[2] for case in CASES.values()],
    renamed=LIBRARIES,
    requests={
        name: {
            "stream": 1,
            "target": agent.PROGRAM,
            "command": command,
            "counters": ["cpu.samples"],
            "sample_rate_hz": 500,
            "call_stacks": call_stacks,
        }
        for name, (_, call_stacks, *command) in CASES.items()
    },
)


def name_on_host(cli, results, case):
    capture = shutil.copy(results / f"{case}.plumb", cli.folder)
    files = [paths.PROGRAMS / CASES[case][2], results / "vdso.so", *LIBRARIES.values()]
    cli.run("symbols", capture, *(f"--symbols={path}" for path in files))
    return stacks.own_samples(cli, capture)


@pytest.mark.parametrize("case", ["split-fp", "split-dwarf", "split-armv7"])
def test_callers_of_a_known_program(cli, plain_guest, case):
    found = name_on_host(cli, plain_guest, case)

    callers = r"^[^[]*run_worker;recurse;recurse;recurse;work;"
    shares = [stacks.count(found, f"{callers}{leaf}(;|$)") for leaf in ("sixty", "thirty", "ten")]
    assert shares[0] > shares[1] > shares[2] > 0, found
    assert sum(shares) == stacks.count(found, ";(sixty|thirty|ten)(;|$)"), found
    assert cli.report(f"{case}.plumb", "lines")[0]["file"].endswith("split.c")


@pytest.mark.parametrize("case", ["tangle-aarch64", "tangle-thumb", "tangle-arm"])
def test_hard_places(cli, plain_guest, case):
    stacks.check_tangle(name_on_host(cli, plain_guest, case), has_vdso=case == "tangle-aarch64")


def test_link_register_names_the_caller_of_a_leaf_without_a_frame(cli, plain_guest):
    found = name_on_host(cli, plain_guest, "tangle-fp")

    callers = [
        "visit;via_alloca",
        "visit;via_realigned",
        "visit;via_huge_frame",
        "visit;via_thread",
        "compare",
    ]
    counts = [stacks.count(found, f";{caller};spin$") for caller in [*callers, "handle"]]
    assert all(counts) and sum(counts) == stacks.count(found, ";spin$"), found
