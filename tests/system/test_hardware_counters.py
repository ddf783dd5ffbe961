"""Hardware counters on an emulated PMU, and what a user is told where there is none."""

import pathlib

import pytest
from support import agent, guest, paths

TURNS = 20_000_000
INSTRUCTIONS = 2 * 2 * TURNS
BASIC = ["pmu.cycles", "pmu.instructions"]
# The emulated core has seven counters and few events, so it takes a second agent to crowd it.
FOUR = [*BASIC, "pmu.event.cpu_cycles", "pmu.event.inst_retired"]


def loop(arch, counters, turns=TURNS):
    return {"target": agent.PROGRAM, "command": [f"./known-loop-{arch}", str(turns)], "counters": counters}


guest.COUNTING.add(
    f"""
    record loop aarch64 root
    record loop-armv7 armv7 root
    record_around loop-system aarch64 root ./known-loop-aarch64 {TURNS}
    (record_around rival aarch64 root record crowded aarch64 root)
    record pmu-denied aarch64 user
    echo 2 >/proc/sys/kernel/perf_event_paranoid
    record loop-user aarch64 user
    """,
    files=[paths.PROGRAMS / f"known-loop-{arch}" for arch in ["aarch64", "armv7"]],
    requests={
        "loop": loop("aarch64", ["pmu.*"]),
        "loop-armv7": loop("armv7", BASIC),
        "loop-user": loop("aarch64", BASIC),
        "loop-system": {"counters": BASIC},
        "rival": {"counters": FOUR, "rate_hz": 1},
        "crowded": loop("aarch64", FOUR, 3 * TURNS),
        "pmu-denied": loop("aarch64", BASIC, 1),
    },
)


@pytest.mark.parametrize("case", ["loop", "loop-armv7", "loop-user"])
def test_a_known_loops_instructions_are_within_one_percent(cli, counting_guest, case):
    capture = counting_guest / f"{case}.plumb"

    rows = cli.counters(capture, "--derive", "ipc=pmu.instructions/pmu.cycles")

    assert rows["pmu.instructions"]["total"] == pytest.approx(INSTRUCTIONS, rel=0.01)
    assert rows["pmu.instructions"]["scaled_from_percent"] is None
    assert rows["ipc"]["mean"] == pytest.approx(1, rel=0.01)
    assert ("pmu-user-only" in cli.warnings(capture)) == (case == "loop-user")


def test_listed_events_count_and_absent_ones_are_named(cli, counting_guest):
    capture = counting_guest / "loop.plumb"

    rows, info = cli.counters(capture, "-t", "cpu"), cli.info(capture)

    assert rows["pmu.event.inst_retired"]["total"] == pytest.approx(INSTRUCTIONS, rel=0.01)
    assert rows["pmu.ipc"]["mean"] == pytest.approx(1, rel=0.01)
    assert {track["label"] for track in info["tracks"] if track["id"] in BASIC} == {"Cortex-A72"}
    assert "pmu.cache_misses" not in rows
    assert "pmu.cache_misses" in cli.warnings(capture)["pmu-event-missing"]["message"]


def test_the_whole_system_is_counted(cli, counting_guest):
    total = cli.counters(counting_guest / "loop-system.plumb")["pmu.instructions"]["total"]

    # The shell and the agent run meanwhile too.
    assert INSTRUCTIONS < total < 1.5 * INSTRUCTIONS


def test_multiplexed_counts_are_scaled_and_flagged(cli, counting_guest):
    capture = counting_guest / "crowded.plumb"

    rows, info = cli.counters(capture, "-t", "cpu"), cli.info(capture)

    scaled = {name for name in FOUR if rows[name]["scaled_from_percent"] is not None}
    assert scaled and all(30 < rows[name]["scaled_from_percent"] < 95 for name in scaled)
    assert all(rows[name]["total"] == pytest.approx(3 * INSTRUCTIONS, rel=0.02) for name in FOUR)
    assert {track["id"] for track in info["tracks"] if track.get("scaled")} == scaled
    assert rows["pmu.ipc"]["scaled_from_percent"] is not None
    assert all(name in cli.warnings(capture)["pmu-multiplexed"]["message"] for name in scaled)
    assert "Scaled From" in cli.run("report", capture, "--view", "counters").stdout


def test_a_denial_names_the_setting(cli, counting_guest):
    assert "perf_event_paranoid" in cli.warnings(counting_guest / "pmu-denied.plumb")["pmu-denied"]["fix"]


def test_without_a_pmu_the_reason_is_given(cli):
    units = pathlib.Path("/sys/bus/event_source/devices")
    if (units / "cpu").exists() or list(units.glob("*/cpus")):
        pytest.skip("this machine has a PMU")

    cycles = next(offer for offer in cli.json("counters", "-d", "local") if offer["id"] == "pmu.cycles")
    alone = cli.run("record", "-C", "pmu.cycles", "-o", "alone.plumb", "true", status=1)
    cli.run("record", "-t", "cpu", "--sample-rate", "0", "-o", "all.plumb", "true")

    assert not cycles["available"] and "no PMU" in cycles["reason"] and "no PMU" in alone.stderr
    warnings = cli.info("all.plumb")["warnings"]
    (missing,) = [warning["message"] for warning in warnings if warning["code"] == "no-pmu"]
    (rates,) = [warning["message"] for warning in warnings if warning["code"] == "derived-input-missing"]
    assert "pmu.instructions" in missing and "pmu.ipc" in rates
